"""The vocabulary: a module for each family, holding its events, replies and operations."""

from mindbus.families.agents import AgentOperations
from mindbus.families.backups import BackupOperations
from mindbus.families.dreams import DreamOperations
from mindbus.families.erasure import ErasureOperations
from mindbus.families.failures import FailureOperations
from mindbus.families.handoffs import HandoffOperations
from mindbus.families.history import HistoryOperations
from mindbus.families.hooks import HookOperations
from mindbus.families.ingest import IngestOperations
from mindbus.families.leases import LeaseOperations
from mindbus.families.memories import MemoryOperations
from mindbus.families.messages import MessageOperations
from mindbus.families.projects import ProjectOperations
from mindbus.families.recall import RecallOperations
from mindbus.families.status import StatusOperations
from mindbus.families.supervision import SupervisionOperations
from mindbus.families.tasks import TaskOperations
from mindbus.families.threads import ThreadOperations
from mindbus.families.truth import TruthOperations
from mindbus.families.watches import WatchOperations


class OwnOperations(
    MemoryOperations,
    RecallOperations,
    TruthOperations,
    MessageOperations,
    ThreadOperations,
    AgentOperations,
    ProjectOperations,
    TaskOperations,
    LeaseOperations,
    HandoffOperations,
    WatchOperations,
    FailureOperations,
    IngestOperations,
    HookOperations,
    DreamOperations,
    HistoryOperations,
    ErasureOperations,
    BackupOperations,
    StatusOperations,
    SupervisionOperations,
):
    """Our own operations, as methods for a client to inherit."""
