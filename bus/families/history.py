"""Reading the log, and rebuilding from it."""

from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Any

from mindbus.core.fields import AgentName, Count, Limit, Name, Names, Seconds, When, about
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model, Reply


class LoggedEvent(Model):
    position: int
    type: str
    at: datetime
    agent_id: str
    data: dict[str, Any]


class LoggedEvents(Listing[LoggedEvent]):
    """To read on from here, pass `position` as `after`."""

    position: int


class StateDigest(Reply):
    digest: str
    position: int


class Replayed(StateDigest):
    seconds: float


class Log(Request[LoggedEvents]):
    """Read the events that you may see, oldest first: the latest ones, or those after a position."""

    _: KW_ONLY
    types: Annotated[Names, about("Only these events, such as memory.stored, or families, such as message.")] = ()
    agent_filter: Annotated[AgentName | None, about("Only what this agent did.")] = None
    memory_id: Annotated[Name | None, about("Only events about this memory.")] = None
    since: Annotated[When | None, about("Only events at or after this time (ISO 8601).")] = None
    until: Annotated[When | None, about("Only events before this time (ISO 8601).")] = None
    after: Annotated[Count | None, about("Start after this position; 0 is the beginning.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 50
    wait: Annotated[Seconds, about("Seconds to wait when there is none.")] = 0


class Digest(Request[StateDigest]):
    """Hash the projected state, once it has caught up. The same log always gives the same digest."""


class Replay(Request[Replayed]):
    """Rebuild the projections from the log beside the live ones, then switch. Agents keep working meanwhile."""

    _: KW_ONLY
    force: Annotated[bool, about("Go ahead even if the log is not the one that they were built from.")] = False


class HistoryOperations:
    log = Operation(Log, "read")
    digest = Operation(Digest, "read", lengthy=True)
    replay = Operation(Replay, "destroy", lengthy=True)
