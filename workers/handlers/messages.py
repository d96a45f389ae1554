"""Sending and reading mail."""

import itertools
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mindbus.core.events import Event, Record
from mindbus.core.limits import EVERYONE
from mindbus.core.replies import Listing, Receipt
from mindbus.core.times import optional_millis
from mindbus.errors import NotFound
from mindbus.families.links import LinkSet
from mindbus.families.memories import (
    MemoryRestored,
    MemoryShared,
    MemoryStored,
    MemoryUpdated,
    agent_audience,
    memory_subject,
)
from mindbus.families.messages import (
    THREAD_ADDRESS,
    AckMessage,
    CheckInbox,
    Inbox,
    Message,
    MessagesDelivered,
    MessageSent,
    MessagesRead,
    Posting,
    Sending,
    SendMessage,
    Sent,
    audience_of,
)
from mindbus.families.threads import ThreadJoined
from mindbus.log.event_log import EventLog
from mindbus.projections import lookup
from mindbus.projections.families import messages, threads
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.encoding import text_readings
from mindbus.workers.handlers.agents import doubt_about_agent
from mindbus.workers.handlers.watches import deliver_matches

MESSAGE_SALIENCE = 0.8
REPLY_LINK_WEIGHT = 0.8


class Handed(Listing[tuple[int, bool]]):
    """The keys of the messages that a call hands over, each with whether it was unread."""


@handles
def send_message(call: Call, request: SendMessage) -> Sent:
    return send(call, request)


def send(call: Call, request: Sending, details: dict[str, Any] | None = None) -> Sent:
    project = call.default_project()
    sent = call.commit(Sent, lambda decision: post(decision, request, project, details), hopeful=True)
    if request.to != EVERYONE:
        # An old snapshot is enough to be reassured by, but not to warn from.
        with call.view(catch_up=False) as view:
            doubt = _doubt_about(view, request.to)
        if doubt:
            with call.view() as view:
                sent.warnings += filter(None, [_doubt_about(view, request.to)])
    return sent


def post(decision: Decision, request: Sending, project: str | None, details: dict[str, Any] | None = None) -> Sent:
    thread = _thread_in(request.to)
    if request.in_reply_to:
        decision.memory(request.in_reply_to)
    if thread:
        decision.enter_thread(thread)
    message_id = decision.new_id()
    decision.emit(
        MessageSent(
            id=message_id,
            kind="message",
            content=request.content,
            tags=list(request.tags),
            memory_type="episodic",
            salience=MESSAGE_SALIENCE,
            audience=audience_of(request.to),
            occurred_at=decision.now,
            project=project,
            thread=thread,
            in_reply_to=request.in_reply_to,
            details=details,
            **text_readings(request.content),
        )
    )
    if request.in_reply_to:
        decision.emit(
            LinkSet(source_id=message_id, target_id=request.in_reply_to, link_type="supports", weight=REPLY_LINK_WEIGHT)
        )
    return Sent(id=message_id, to=request.to)


def _thread_in(to: str) -> str | None:
    return to.removeprefix(THREAD_ADDRESS) if to.startswith(THREAD_ADDRESS) else None


def _doubt_about(view: View, to: str) -> str | None:
    if thread := _thread_in(to):
        alone = not threads.has_others(view, thread)
        return f"Nobody else is in the thread {thread!r} yet. The message waits for whoever joins." if alone else None
    doubt = doubt_about_agent(view, to, "message")
    if doubt and (standing := threads.standing(view, to)) and standing["known"]:
        return f"{doubt} To reach the thread, send to '{THREAD_ADDRESS}{to}'."
    return doubt


@handles
def check_inbox(call: Call, request: CheckInbox) -> Inbox:
    since = optional_millis(request.since)
    woken_by: list[Event] = []
    early: list[Message] = []
    looks = itertools.count()
    is_watching = True

    def decide(decision: Decision) -> Handed:
        view = decision.view
        early.clear()
        if request.include_read and not decision.may_lag:
            keys, omitted = messages.latest(view, request.from_agent, since, request.limit)
            return _hand_over(decision, request, messages.among(view, keys), omitted)
        if decision.may_lag and (record := _lone_arrival(decision, request, woken_by)):
            early.append(messages.describe_unfolded(view, record))
            posting = Posting(id=early[0].id, audience=audience_of(early[0].to), position=record.position)
            decision.emit((MessagesRead if request.ack else MessagesDelivered)(messages=[posting]))
            return Handed(items=[(record.position, True)])
        if decision.may_lag:
            # Deciding on nothing makes the commit catch up and ask again.
            return Handed(items=[])
        # This look covers whatever has been folded; only what is still on its way can be the next arrival.
        covered = woken_by[:]
        woken_by[: len(covered)] = [
            event for event in covered if any(each.event is event for each in decision.unfolded)
        ]
        unread = unread_mail(call.service.log, view, request.from_agent, since)
        return _hand_over(decision, request, unread[: request.limit], len(unread[request.limit :]))

    def may_bring_mail(event: Event, agent: str) -> bool:
        nonlocal is_watching
        is_watching = is_watching or (isinstance(event, MemoryStored) and event.kind == "watch" and agent == call.agent)
        if is_watching and agent != call.agent and isinstance(event, MemoryStored | MemoryShared | MemoryUpdated):
            wakes = True
        elif isinstance(event, MessageSent):
            wakes = event.audience == agent_audience(call.agent) or not event.audience.startswith(agent_audience(""))
        else:
            wakes = isinstance(event, MemoryRestored) or (isinstance(event, ThreadJoined) and agent == call.agent)
        woken_by.extend([event] * wakes)
        return wakes

    def look() -> Handed:
        nonlocal is_watching
        is_watching = is_watching and deliver_matches(call)
        return call.commit(Handed, decide, hopeful=next(looks) > 0 and len(woken_by) == 1 and not is_watching)

    handed = call.wait_for(look, may_bring_mail, request.wait)
    if early:
        return Inbox(items=early)
    with call.view(catch_up=False) as view:
        return Inbox(items=messages.describe(view, dict(handed.items)), omitted=handed.omitted)


def _lone_arrival(decision: Decision, request: CheckInbox, woken_by: list[Event]) -> Record | None:
    """The one message that has come to an empty inbox, taken straight from its sender without waiting for the fold."""
    event = woken_by[0] if len(woken_by) == 1 else None
    record = next((each for each in decision.unfolded if each.event is event), None) if event else None
    if (
        not (record and isinstance(event, MessageSent))
        or record.agent == decision.agent
        or request.since
        or request.include_read
    ):
        return None
    is_answerable = not event.in_reply_to or lookup.is_taken(decision.view, event.in_reply_to)
    return record if is_answerable and request.from_agent in (None, record.agent) else None


def _hand_over(decision: Decision, request: CheckInbox, rows: list[sqlite3.Row], omitted: int) -> Handed:
    decision.relied_on.update(memory_subject(row["id"]) for row in rows)
    if request.ack and (read := [row for row in rows if row["read_at"] is None]):
        decision.emit(MessagesRead(messages=_postings(read)))
    elif delivered := [row for row in rows if row["delivered_at"] is None]:
        decision.emit(MessagesDelivered(messages=_postings(delivered)))
    return Handed(items=[(row["key"], row["read_at"] is None) for row in rows], omitted=omitted)


def unread_mail(log: EventLog, view: View, sender: str | None, since: int | None) -> list[sqlite3.Row]:
    rows = messages.among(view, log.pending(view.agent, view.audiences), sender, since)
    # A group that was made anew, as on rejoining a thread, does not know what the log says was read.
    read_already = defaultdict(list)
    for row in rows:
        if row["read_at"] is not None:
            read_already[row["audience"]].append(row["key"])
    for stream, positions in read_already.items():
        log.settle(view.agent, stream, positions)
    return [row for row in rows if row["read_at"] is None]


@handles
def ack_message(call: Call, request: AckMessage) -> Receipt:
    return acknowledge(call, request.message_id)


def acknowledge(call: Call, message_id: str) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        rows = messages.among(decision.view, [decision.memory(message_id)["key"]])
        if not rows:
            raise NotFound(f"{message_id} is not a message to you. Take the id from check_inbox.")
        if rows[0]["read_at"] is None:
            decision.emit(MessagesRead(messages=_postings(rows)))
        return Receipt(id=message_id)

    return call.commit(Receipt, decide, part="acknowledge")


def _postings(rows: Sequence[sqlite3.Row]) -> list[Posting]:
    return [Posting(id=row["id"], audience=row["audience"], position=row["key"]) for row in rows]
