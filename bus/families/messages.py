"""Messages: memories that are also posted to a mail stream, named after their audience."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from mindbus.core.events import Event, Route
from mindbus.core.fields import Count, Limit, Name, Names, Seconds, Text, When, about
from mindbus.core.filters import AgentFilter
from mindbus.core.limits import EVERYONE, THREAD_PREFIXES, check_agent_name, check_thread_name
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model, Receipt, Reply
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.memories import SHARED_AUDIENCE, MemoryStored, agent_audience, thread_audience
from mindbus.families.records import Brief
from mindbus.families.seats import seat_group

THREAD_ADDRESS = thread_audience("")


def check_address(address: str) -> str:
    address = address.strip()
    if address.lower() == EVERYONE:
        return EVERYONE
    if address.startswith(THREAD_PREFIXES):
        return thread_audience(check_thread_name(address))
    return check_agent_name(address)


def audience_of(address: str) -> str:
    if address == EVERYONE:
        return SHARED_AUDIENCE
    return address if address.startswith(THREAD_ADDRESS) else agent_audience(address)


def address_of(audience: str) -> str:
    return EVERYONE if audience == SHARED_AUDIENCE else audience.removeprefix(agent_audience(""))


def is_direct(audience: str) -> bool:
    return audience.startswith(agent_audience(""))


def groups_of(agent: str, seat: str | None, audience: str) -> list[str]:
    """An agent has one queue of direct mail. In broadcasts and threads, each seat has a place of its own as well."""
    return [agent, seat_group(seat)] if seat and not is_direct(audience) else [agent]


def inbox_subject(agent: str) -> str:
    return f"inbox:{agent}"


class MessageSent(MemoryStored):
    name = "message.sent"

    in_reply_to: str | None = None
    seat: str | None = None
    to_seat: str | None = None

    def routes(self, agent: str) -> Sequence[Route]:
        senders = [] if is_direct(self.audience) else groups_of(agent, self.seat, self.audience)
        return [Route("post", self.audience), *(Route("acknowledge", self.audience, group) for group in senders)]

    def memory_ids(self) -> Sequence[str]:
        return [self.id, *([self.in_reply_to] if self.in_reply_to else [])]


class WatchMatched(MessageSent):
    """A notice to oneself that points, by `in_reply_to`, at a memory. It holds none of that memory's text."""

    name = "watch.matched"


class Posting(Model):
    """Where a message lies in the mail streams."""

    id: str
    audience: str
    position: int


class InboxEvent(Event):
    messages: list[Posting]
    seat: str | None = None

    def subjects(self, agent: str) -> Sequence[str]:
        return sorted({inbox_subject(groups_of(agent, self.seat, each.audience)[-1]) for each in self.messages})

    def _each_group(self, action: Literal["acknowledge", "return"], agent: str) -> Sequence[Route]:
        return [
            Route(action, message.audience, group, [message.position])
            for message in self.messages
            for group in groups_of(agent, self.seat, message.audience)
        ]

    def memory_ids(self) -> Sequence[str]:
        return [message.id for message in self.messages]


class MessagesDelivered(InboxEvent):
    name = "message.delivered"
    is_relief = True

    def routes(self, agent: str) -> Sequence[Route]:
        return [Route("deliver", stream, agent) for stream in sorted({m.audience for m in self.messages})]


class MessagesRead(InboxEvent):
    name = "message.read"
    is_relief = True

    def routes(self, agent: str) -> Sequence[Route]:
        return self._each_group("acknowledge", agent)


class MessagesReturned(InboxEvent):
    """They never reached their reader, and are unread again."""

    name = "message.returned"
    is_relief = True

    def routes(self, agent: str) -> Sequence[Route]:
        return self._each_group("return", agent)


class SeatWoken(InboxEvent):
    """An idle seat is woken for this mail, which is now its own."""

    name = "seat.woken"


class Message(Model):
    """`unread` tells whether it was unread when this call began. With `watch_id`, it shows the memory `memory_id`.

    `seat` is the address of the sender's seat, and `to_seat` that of the one that it is for.
    """

    id: str
    sender: str
    to: str
    content: str
    tags: list[str]
    thread: str | None
    project: str | None
    in_reply_to: str | None
    sent_at: datetime
    unread: bool
    awaits_reply: bool = False
    watch_id: str | None = None
    memory_id: str | None = None
    seat: str | None = None
    to_seat: str | None = None


class Sent(Receipt):
    to: str


class Delivery(Model):
    agent: str
    delivered_at: datetime
    read_at: datetime | None


class SentMessage(Message):
    """`question` is the message that it replies to, and `answers` are the first that reply to it."""

    receipts: list[Delivery]
    question: Brief | None = None
    answers: list[Brief] = Field(default_factory=list)


class MessageState(Reply):
    """`delivered` and `read` are true once that holds for any recipient."""

    id: str
    to: str
    delivered: bool
    read: bool
    receipts: list[Delivery]
    replies: list[Message]


class Answer(Reply):
    """`id` is the question's. It is false, and without `reply`, if none came in time."""

    id: str
    delivered: bool
    read: bool
    reply: Message | None = None

    def __bool__(self) -> bool:
        return self.reply is not None


class Sending(MayHoldSecrets):
    to: Annotated[str, AfterValidator(check_address), about("An agent's name, AGENT/SEAT, all, or thread:NAME.")]
    content: Annotated[Text, about("The message.")]
    _: KW_ONLY
    in_reply_to: Annotated[Name | None, about("Id of the message that this answers; its sender may be waiting.")] = None
    tags: Annotated[Names, about("Labels to filter by.", rare=True)] = ()


class SendMessage(Sending, Request[Sent]):
    """Send a message. It waits in the inbox of an agent that is not running."""


class Ask(Sending, Request[Answer]):
    """Send a question and wait for a message in reply to it. Other mail stays unread."""

    _: KW_ONLY
    wait: Annotated[Seconds, about("Seconds to wait for the reply.")] = 50


class MessageStatus(Request[MessageState]):
    """See who has been given and has read a message that you sent, and its replies. Can wait for one."""

    message_id: Annotated[Name, about("The message's id.")]
    _: KW_ONLY
    wait: Annotated[Seconds, about("Seconds to wait when there is no reply.")] = 0


class CheckInbox(Request[Listing[Message]]):
    """Read your unread messages, oldest first, and mark them read. Can wait for one to arrive."""

    _: KW_ONLY
    from_agent: Annotated[AgentFilter, about("Only from this agent; other mail stays unread.")] = None
    since: Annotated[
        When | None, about("Only mail sent at or after this time (ISO 8601, yesterday, 3d).", rare=True)
    ] = None
    limit: Annotated[Limit, about("At most this many.")] = 10
    wait: Annotated[Seconds, about("Seconds to wait when there is none.")] = 0
    ack: Annotated[bool, about("Mark as read. If false, mail comes again until ack_message.", rare=True)] = True
    include_read: Annotated[bool, about("Give the latest messages, read or not.")] = False


class ListMessages(AsOf, Request[Listing[SentMessage]]):
    """List the messages that you may see, the latest first, with who has read each of your own. Marks nothing read."""

    _: KW_ONLY
    message_id: Annotated[Name | None, about("Only this one.", rare=True)] = None
    limit: Annotated[Limit, about("At most this many.")] = 50
    offset: Annotated[Count, about("Skip this many.")] = 0


class AckMessage(Request[Receipt]):
    """Mark a message as read, once you have dealt with it. Safe to repeat."""

    message_id: Annotated[Name, about("The message's id.")]
    _: KW_ONLY
    undo: Annotated[bool, about("Mark it unread again.")] = False


class MessageOperations:
    send_message = Operation(SendMessage, "write", tools="core cerebro")
    check_inbox = Operation(CheckInbox, "write", tools="core cerebro")
    ask = Operation(Ask, "write", tools="team")
    message_status = Operation(MessageStatus, "read")
    list_messages = Operation(ListMessages, "read")
    ack_message = Operation(AckMessage, "write")
