"""What a person who looks after the agents needs to see."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Literal

from mindbus.core.fields import LENIENT_LIST, Count, Limit, about
from mindbus.core.filters import AgentFilter, ProjectFilter
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model, Reply
from mindbus.families.failures import KnownError
from mindbus.families.leases import Lease
from mindbus.families.memories import Memory
from mindbus.families.messages import SentMessage
from mindbus.families.records import Brief
from mindbus.families.tasks import Task

Section = Literal["present", "questions", "mail", "lapsed", "stopped", "corrections", "drifted", "errors"]


class Presence(Model):
    """A live seat, or an agent without one that is at work. `edited` has the files that it was the last to edit."""

    id: str
    agent_id: str
    client: str | None = None
    parent: str | None = None
    project: str | None = None
    branch: str | None = None
    state: str | None = None
    seen_at: datetime
    tasks: list[Brief]
    leases: list[str]
    edited: list[str]


class Stop(Model):
    """An edit or a commit that met a lease, which is still held. With `warned`, it was let through."""

    id: str
    at: datetime
    action: str
    paths: list[str]
    warned: bool
    lease: Lease


class Correction(Model):
    older: Memory
    newer: Memory


class Matters(Reply):
    """A section that was not asked for is none."""

    present: Listing[Presence] | None = None
    questions: Listing[SentMessage] | None = None
    mail: Listing[SentMessage] | None = None
    lapsed: Listing[Task] | None = None
    stopped: Listing[Stop] | None = None
    corrections: Listing[Correction] | None = None
    drifted: Listing[Memory] | None = None
    errors: Listing[KnownError] | None = None


class Briefing(Model):
    """What a hook gave at one step: the memories as they are now. `gone` counts those that cannot be shown."""

    position: int
    at: datetime
    seat: str
    step: str
    tokens: int
    memories: list[Brief]
    gone: int


class Cost(Model):
    agent_id: str
    times: int
    tokens: int


class Briefings(Listing[Briefing]):
    """`costs` are those of the last seven days. Tokens are estimated from bytes, on the high side."""

    costs: list[Cost]


class CapturedConversation(Model):
    """`opening` is the beginning of its first exchange. Its exchanges have the tag conversation:ID."""

    id: str
    client: str
    agent_id: str
    project: str | None
    started_at: datetime
    exchanges: int
    opening: Brief


class Attention(AsOf, Request[Matters]):
    """Show what needs a person: who is here, open questions, lapsed claims, stopped edits, doubtful notes and errors.

    Only for the store's owner.
    """

    _: KW_ONLY
    sections: Annotated[Sequence[Section], LENIENT_LIST, about("Only these. Default: all.")] = ()
    limit: Annotated[Limit, about("At most this many in each.")] = 20
    offset: Annotated[Count, about("Skip this many in each.")] = 0


class ListBriefings(AsOf, Request[Briefings]):
    """List what the hooks told each seat, the latest first, and its cost in tokens. Only for the store's owner."""

    _: KW_ONLY
    agent_filter: Annotated[AgentFilter, about("Only this agent's, or this seat's.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 20
    offset: Annotated[Count, about("Skip this many.")] = 0


class ListConversations(AsOf, Request[Listing[CapturedConversation]]):
    """List the captured conversations, the latest first."""

    _: KW_ONLY
    project: Annotated[ProjectFilter, about("Only this project's.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 20
    offset: Annotated[Count, about("Skip this many.")] = 0


class SupervisionOperations:
    attention = Operation(Attention, "read", owner_only=True)
    list_briefings = Operation(ListBriefings, "read", owner_only=True)
    list_conversations = Operation(ListConversations, "read")
