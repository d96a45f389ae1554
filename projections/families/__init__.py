"""Each family's tables, folds and reads. Importing this package registers them all."""

# Memories come first: the other folds of an event expect its memory's row to be there.
from mindbus.projections.families import memories  # noqa: F401  # isort: skip
from mindbus.projections.families import (  # noqa: F401
    agents,
    backups,
    consolidation,
    continuity,
    counts,
    dreams,
    episodes,
    erasure,
    failures,
    history,
    knowledge,
    leases,
    links,
    messages,
    sources,
    strength,
    tasks,
    threads,
    traits,
    triggers,
)
