"""A handler for each operation, by family. Importing this package registers them all."""

from mindbus.workers.handlers import (
    agents,
    continuity,
    episodes,
    graph,
    history,
    ingest,
    knowledge,
    links,
    memories,
    messages,
    overview,
    recall,
    remembering,
    status,
    threads,
)

__all__ = [
    "agents",
    "continuity",
    "episodes",
    "graph",
    "history",
    "ingest",
    "knowledge",
    "links",
    "memories",
    "messages",
    "overview",
    "recall",
    "remembering",
    "status",
    "threads",
]
