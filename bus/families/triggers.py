"""Triggers, which speak up when their words are searched for, and watches, which send new memories to an inbox."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from mindbus.core.fields import CommaList, Fraction, Limit, Name, Names, Text, When, about
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Receipt
from mindbus.families.memories import ClaimedIdentity, MemoryEvent, Storing
from mindbus.families.records import Stored, Urgency

TriggerStatus = Literal["active", "fired", "expired", "cancelled"]


class WatchAdvanced(MemoryEvent):
    """The watch has looked at every change up to the position `through`."""

    name = "watch.advanced"

    through: int


class Trigger(Stored):
    condition: str
    keywords: list[str]
    action: str
    priority: str
    status: str
    due_at: datetime | None = None
    expires_at: datetime | None = None
    matched_keywords: list[str] = Field(default_factory=list)


class Triggers(Listing[Trigger]):
    pass


class Watch(Stored):
    query: str | None = None
    watched_tags: Sequence[str] = ()
    watched_project: str | None = None
    min_score: float


class Watches(Listing[Watch]):
    pass


class TriggerCreate(Storing, Request[Receipt]):
    """Set a reminder that comes with any recall or search whose query holds one of its keywords as a whole word."""

    condition: Annotated[Text, about("When it applies.")]
    keywords: Annotated[CommaList, Field(min_length=1), about("Words or phrases that set it off.")]
    action: Annotated[Text, about("What to do then.")]
    _: KW_ONLY
    priority: Annotated[Urgency, about("Higher ones come first.")] = "medium"
    due_at: Annotated[When | None, about("From this time, orient shows it whatever the words (ISO 8601).")] = None
    expires_at: Annotated[When | None, about("When it ends (ISO 8601).")] = None


class TriggerCheck(ClaimedIdentity, Request[Triggers]):
    """List the active triggers that a text sets off, by priority."""

    query: Annotated[Text, about("The text.")]


class TriggerList(Request[Triggers]):
    """List triggers, newest first."""

    _: KW_ONLY
    status: Annotated[TriggerStatus | None, about("Only this status.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 50


class TriggerUpdate(Request[Receipt]):
    """End a trigger that has served (fired) or is not wanted (cancelled), or make it active again."""

    trigger_id: Annotated[Name, about("The trigger's id.")]
    status: Annotated[TriggerStatus, about("Its new status.")]


class WatchAdd(Request[Receipt]):
    """Subscribe to a tag, project or query. Other agents' new memories that match all you give arrive in your inbox."""

    query: Annotated[Text | None, about("A subject, matched as recall would.")] = None
    _: KW_ONLY
    tags: Annotated[Names, about("Only memories with all of these tags.")] = ()
    project: Annotated[Name | None, about("Only this project's.")] = None
    min_score: Annotated[Fraction, about("How well a memory must match the query.")] = 0.5


class WatchList(Request[Watches]):
    """List your watches."""

    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many.")] = 100


class WatchRemove(Request[Receipt]):
    """End a watch of yours."""

    watch_id: Annotated[Name, about("The watch's id.")]


class TriggerOperations:
    trigger_create = Operation(TriggerCreate, "write", tools="brainctl")
    trigger_check = Operation(TriggerCheck, "read", tools="brainctl")
    trigger_list = Operation(TriggerList, "read")
    trigger_update = Operation(TriggerUpdate, "write")
    watch_add = Operation(WatchAdd, "write")
    watch_list = Operation(WatchList, "read")
    watch_remove = Operation(WatchRemove, "write")
