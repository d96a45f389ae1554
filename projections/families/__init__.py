"""Each family's tables, folds and reads. Importing this package registers them all."""

# Memories come first: the other folds of an event expect its memory's row to be there.
from mindbus.projections.families import memories  # isort: skip
from mindbus.projections.families import (
    agents,
    continuity,
    episodes,
    history,
    knowledge,
    links,
    messages,
    sources,
    strength,
    threads,
    traits,
)

__all__ = [
    "agents",
    "continuity",
    "episodes",
    "history",
    "knowledge",
    "links",
    "memories",
    "messages",
    "sources",
    "strength",
    "threads",
    "traits",
]
