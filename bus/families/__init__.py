"""The vocabulary: a module for each family, holding its events, replies and operations."""

from mindbus.families.agents import AgentOperations
from mindbus.families.aliases import AliasOperations
from mindbus.families.continuity import ContinuityOperations
from mindbus.families.episodes import EpisodeOperations
from mindbus.families.graph import GraphOperations
from mindbus.families.history import HistoryOperations
from mindbus.families.ingest import IngestOperations
from mindbus.families.knowledge import KnowledgeOperations
from mindbus.families.links import LinkOperations
from mindbus.families.memories import MemoryOperations
from mindbus.families.messages import MessageOperations
from mindbus.families.overview import OverviewOperations
from mindbus.families.recall import RecallOperations
from mindbus.families.status import StatusOperations
from mindbus.families.threads import ThreadOperations


class AllOperations(
    MemoryOperations,
    RecallOperations,
    LinkOperations,
    MessageOperations,
    ThreadOperations,
    AgentOperations,
    AliasOperations,
    ContinuityOperations,
    EpisodeOperations,
    GraphOperations,
    IngestOperations,
    KnowledgeOperations,
    OverviewOperations,
    HistoryOperations,
    StatusOperations,
):
    """Every operation, as methods for a client to inherit."""
