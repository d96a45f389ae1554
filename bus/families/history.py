"""Reading the log, going back in it, and rebuilding from it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from mindbus.core.fields import LENIENT_LIST, AgentName, Count, Limit, Name, Names, Seconds, When, about
from mindbus.core.filters import AgentFilter, ProjectFilter
from mindbus.core.moments import AsOf, Moment
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model, Receipt, Reply
from mindbus.families.memories import Kind, MemoryId
from mindbus.families.records import Brief
from mindbus.families.tasks import LapsedClaim


class LoggedEvent(Model):
    """`about` is the first memory that it tells of, as that is now."""

    position: int
    type: str
    at: datetime
    agent_id: str
    data: dict[str, Any]
    about: Brief | None = None


class LoggedEvents(Listing[LoggedEvent]):
    """To read on from here, pass `position` as `after`."""

    position: int


class StateDigest(Reply):
    digest: str
    position: int


class Replayed(StateDigest):
    seconds: float


class Log(AsOf, Request[LoggedEvents]):
    """Read the events that you may see, oldest first: the latest ones, or those after a position."""

    _: KW_ONLY
    types: Annotated[Names, about("Only these events, such as memory.stored, or families, such as message.")] = ()
    agent_filter: Annotated[AgentFilter, about("Only what this agent did.")] = None
    memory_id: Annotated[Name | None, about("Only events about this memory.")] = None
    project: Annotated[ProjectFilter, about("Only events about this project's memories.")] = None
    kinds: Annotated[Sequence[Kind], LENIENT_LIST, about("Only events about memories of these kinds.")] = ()
    since: Annotated[When | None, about("Only events at or after this time (ISO 8601, yesterday, 3d).")] = None
    until: Annotated[When | None, about("Only events before this time (ISO 8601, yesterday, 3d).")] = None
    after: Annotated[Count | None, about("Start after this position; 0 is the beginning.")] = None
    before: Annotated[Count | None, about("Only events before this position.", rare=True)] = None
    limit: Annotated[Limit, about("At most this many.")] = 50
    wait: Annotated[Seconds, about("Seconds to wait when there is none.")] = 0


class Digest(Request[StateDigest]):
    """Hash the projected state, once it has caught up. The same log always gives the same digest."""


class Replay(Request[Replayed]):
    """Rebuild the projections from the log beside the live ones, then switch. Agents keep working meanwhile."""

    _: KW_ONLY
    force: Annotated[bool, about("Go ahead even if the log is not the one that they were built from.")] = False


class Version(Model):
    """A memory just after the event at `position`. `changed` names what that altered."""

    position: int
    type: str
    at: datetime
    agent_id: str
    changed: list[str]
    content: str
    tags: list[str]
    visibility: str
    status: str | None = None
    # Who claimed a task by this event.
    holder: str | None = None
    # Whom a task is for, where `changed` names that.
    assignee: str | None = None
    is_deleted: bool = False
    is_archived: bool = False
    is_superseded: bool = False
    is_locked: bool = False


class Reader(Model):
    agent_id: str
    times: int
    last_at: datetime


class StrengthAt(Model):
    at: datetime
    retrievability: float


class MemoryHistory(Reply):
    """Versions come oldest first. `omitted` counts the earlier ones that the limit left out."""

    id: str
    versions: list[Version]
    omitted: int
    readers: list[Reader]
    sources: list[Brief]
    derived: list[Brief]
    strength: list[StrengthAt]
    lapses: list[LapsedClaim] = Field(default_factory=list)


class Difference(Model):
    """`change` is added, removed or changed."""

    change: str
    id: str
    kind: str
    agent_id: str
    changed: list[str]
    before: str | None
    after: str | None


class Differences(Listing[Difference]):
    from_position: int
    to_position: int


class Reversal(Model):
    """An event that takes something back."""

    type: str
    id: str
    content: str


class Reverted(Listing[Reversal]):
    is_done: bool


class Verified(Reply):
    """`differences` names each way in which the projections were not what the log gives."""

    is_sound: bool
    position: int
    differences: list[str]
    is_repaired: bool = False


class History(AsOf, Request[MemoryHistory]):
    """Show a memory's versions with who changed each, who has read it, and what it was derived from."""

    memory_id: MemoryId
    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many versions, the latest.")] = 50


class RestoreVersion(Request[Receipt]):
    """Give a memory the text and tags of an earlier version. That is a new version, so nothing is lost."""

    memory_id: MemoryId
    position: Annotated[Count, about("The version's position, from history.")]


class Diff(Request[Differences]):
    """List the memories that were added, changed or removed between two times or log positions."""

    start: Annotated[Moment, about("A time (ISO 8601, yesterday, 3d) or a log position.")]
    end: Annotated[Moment | None, about("Another. Default: now.")] = None
    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many.")] = 50
    offset: Annotated[Count, about("Skip this many.")] = 0


class Revert(Request[Reverted]):
    """Undo, by new events, what one agent has written since some time. Only for the store's owner."""

    _: KW_ONLY
    agent_filter: Annotated[AgentName, about("The agent.")]
    since: Annotated[Moment, about("From this time (ISO 8601, yesterday, 3d), or after this log position.")]
    dry_run: Annotated[bool, about("Only say what would change.")] = False


class Verify(Request[Verified]):
    """Check the projections against a fresh replay of the log, and name any difference."""

    _: KW_ONLY
    repair: Annotated[bool, about("If they differ, serve from the fresh replay.")] = False


class HistoryOperations:
    history = Operation(History, "read")
    restore_version = Operation(RestoreVersion, "write")
    diff = Operation(Diff, "read", lengthy=True)
    revert = Operation(Revert, "destroy", lengthy=True, owner_only=True)
    verify = Operation(Verify, "write", lengthy=True, keeps_claims=False)
    log = Operation(Log, "read", keeps_claims=False)
    digest = Operation(Digest, "read", lengthy=True, keeps_claims=False)
    replay = Operation(Replay, "destroy", lengthy=True, keeps_claims=False)
