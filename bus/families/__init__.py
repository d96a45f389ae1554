"""The vocabulary: a module for each family, holding its events, replies and operations."""

from mindbus.families.affect import AffectOperations
from mindbus.families.agents import AgentOperations
from mindbus.families.aliases import AliasOperations
from mindbus.families.backups import BackupOperations
from mindbus.families.beliefs import BeliefOperations
from mindbus.families.catalog import CatalogOperations
from mindbus.families.code import CodeOperations
from mindbus.families.continuity import ContinuityOperations
from mindbus.families.dreams import DreamOperations
from mindbus.families.entities import EntityOperations
from mindbus.families.episodes import EpisodeOperations
from mindbus.families.erasure import ErasureOperations
from mindbus.families.failures import FailureOperations
from mindbus.families.graph import GraphOperations
from mindbus.families.handoffs import HandoffOperations
from mindbus.families.history import HistoryOperations
from mindbus.families.hooks import HookOperations
from mindbus.families.ingest import IngestOperations
from mindbus.families.journal import JournalOperations
from mindbus.families.knowledge import KnowledgeOperations
from mindbus.families.learning import LearningOperations
from mindbus.families.leases import LeaseOperations
from mindbus.families.links import LinkOperations
from mindbus.families.memories import MemoryOperations
from mindbus.families.messages import MessageOperations
from mindbus.families.overview import OverviewOperations
from mindbus.families.recall import RecallOperations
from mindbus.families.reports import ReportOperations
from mindbus.families.status import StatusOperations
from mindbus.families.tasks import TaskOperations
from mindbus.families.threads import ThreadOperations
from mindbus.families.triggers import TriggerOperations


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
    AffectOperations,
    BeliefOperations,
    CatalogOperations,
    EntityOperations,
    HandoffOperations,
    JournalOperations,
    LeaseOperations,
    ReportOperations,
    TaskOperations,
    TriggerOperations,
    FailureOperations,
    CodeOperations,
    LearningOperations,
    HookOperations,
    DreamOperations,
    HistoryOperations,
    ErasureOperations,
    BackupOperations,
    StatusOperations,
):
    """Every operation, as methods for a client to inherit."""
