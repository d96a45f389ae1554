"""The vocabulary: a module for each family, holding its events, replies and operations."""

from mindbus.families.agents import AgentOperations
from mindbus.families.history import HistoryOperations
from mindbus.families.links import LinkOperations
from mindbus.families.memories import MemoryOperations
from mindbus.families.messages import MessageOperations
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
    HistoryOperations,
    StatusOperations,
):
    """Every operation, as methods for a client to inherit."""
