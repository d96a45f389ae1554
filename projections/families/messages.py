"""Replies, and who has been given or has read each message."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from mindbus.core.events import Record
from mindbus.core.replies import Listing
from mindbus.core.times import from_millis
from mindbus.families.memories import agent_audience
from mindbus.families.messages import (
    Delivery,
    InboxEvent,
    Message,
    MessagesDelivered,
    MessageSent,
    MessagesRead,
    MessagesReturned,
    SeatWoken,
    SentMessage,
    address_of,
    is_direct,
)
from mindbus.families.seats import SeatEnded
from mindbus.projections.reads import lookup
from mindbus.projections.store.folding import folds, key_of, table
from mindbus.projections.store.view import AMONG_KEYS, IN_AUDIENCE, View

table("replies", "message INTEGER PRIMARY KEY, answers INTEGER NOT NULL", "(answers)", rowid=True)
table(
    "receipts",
    "message INTEGER, agent TEXT, delivered_at INTEGER NOT NULL, read_at INTEGER, PRIMARY KEY (message, agent)",
)

table("seat_reads", "seat TEXT, message INTEGER, at INTEGER NOT NULL, PRIMARY KEY (seat, message)")
# For direct mail, which has a `recipient`, and for whatever a seat sent. `taken_by` is the seat that was given it.
table(
    "envelopes",
    """message INTEGER PRIMARY KEY, recipient TEXT, from_seat TEXT, to_seat TEXT, taken_by TEXT,
    unread INTEGER NOT NULL DEFAULT 1""",
    "(recipient)",
    "(recipient) WHERE unread",
    "(to_seat) WHERE to_seat NOT NULL AND unread",
    rowid=True,
)

_LIVE = "(SELECT address FROM seats WHERE address = {} AND ended_at IS NULL)"
# Mail waits for a seat that has yet to begin.
_ADDRESSEE = "iif(EXISTS (SELECT 1 FROM seats WHERE address = e.to_seat AND ended_at NOT NULL), NULL, e.to_seat)"
# Mail for an agent goes to no subagent, to another window than the sender, and to one in the sender's project first.
_FOR_THIS_WINDOW = """:parent IS NULL AND NOT EXISTS (
    SELECT 1 FROM seats w WHERE w.ended_at IS NULL AND w.agent = :viewer AND w.parent IS NULL
    AND w.address != :seat AND w.address IS NOT e.from_seat
    AND (e.from_seat = :seat OR (w.project = m.project AND m.project IS NOT :here))
)"""
_DIRECT = f"""iif(:seat = '', {_ADDRESSEE} IS NULL, coalesce(
    coalesce({_LIVE.format("e.taken_by")}, {_ADDRESSEE}) = :seat, {_FOR_THIS_WINDOW}
))"""
# A seat gets each broadcast and thread message of its own time, and earlier ones only if its agent has not read them.
_IN_SEATS_TIME = "(:seat != '' AND m.key > :began)"
# What one says to everyone or to a thread is no mail to oneself; a note addressed to oneself is.
_SHARED = f"iif({_IN_SEATS_TIME}, e.from_seat IS NOT :seat, owner != :viewer AND :parent IS NULL)"
_FOR_VIEWER = f"""kind IN ('message', 'notice') AND {IN_AUDIENCE.format(m="m")}
    AND iif(m.audience = :own, {_DIRECT}, {_SHARED}) AND (kind = 'message' OR EXISTS (
        SELECT 1 FROM replies CROSS JOIN visible o ON o.key = answers WHERE replies.message = m.key
    ))"""
_READ_AT = f"""iif({_IN_SEATS_TIME} AND m.audience != :own,
    (SELECT at FROM seat_reads WHERE seat = :seat AND seat_reads.message = m.key), receipts.read_at)"""
_MATCHES = "(:sender IS NULL OR :sender IN (author, e.from_seat)) AND (:since IS NULL OR created_at >= :since)"
_ENVELOPE = "LEFT JOIN envelopes e ON e.message = m.key"
_RECEIPT = "LEFT JOIN receipts ON receipts.message = m.key AND receipts.agent = :viewer"
_AS_MAIL = f"m.key, m.id, m.audience, delivered_at, {_READ_AT} AS read_at, e.taken_by"
# A hook looks no further back than this many direct messages, so that it takes the same time with any backlog.
LATEST_DIRECT = 50
MOST_ANSWERS = 5
_REPLIES = "replies CROSS JOIN visible r ON r.key = replies.message WHERE answers = {} AND r.kind = 'message'"
# It was put by `ask`, or it is direct mail that ends in a question mark and that nobody has read.
IS_OPEN_QUESTION = f"""m.key IN (
    SELECT memory FROM texts WHERE json_extract(details, '$.awaits_reply') UNION ALL
    SELECT message FROM envelopes CROSS JOIN traits ON memory = message WHERE unread AND recipient > '' AND asks
) AND NOT EXISTS (SELECT 1 FROM {_REPLIES.format("m.key")})"""


@folds
def send(db: sqlite3.Connection, record: Record, event: MessageSent) -> None:
    if event.in_reply_to:
        db.execute("INSERT INTO replies VALUES (?, ?)", (record.position, key_of(db, event.in_reply_to)))
    recipient = address_of(event.audience) if is_direct(event.audience) and event.kind == "message" else None
    if recipient or event.seat:
        db.execute(
            "INSERT INTO envelopes (message, recipient, from_seat, to_seat) VALUES (?, ?, ?, ?)",
            (record.position, recipient, event.seat, event.to_seat),
        )


@folds
def take(db: sqlite3.Connection, record: Record, event: InboxEvent) -> None:
    is_returned = isinstance(event, MessagesReturned)
    unread = 1 if is_returned else 0 if isinstance(event, MessagesRead) else None
    db.executemany(
        "UPDATE envelopes SET taken_by = ?, unread = coalesce(?, unread) WHERE message = ? AND recipient NOT NULL",
        [(None if is_returned else event.seat, unread, message.position) for message in event.messages],
    )


@folds
def wake(db: sqlite3.Connection, record: Record, event: SeatWoken) -> None:
    db.execute("UPDATE seats SET wakes = wakes + 1 WHERE address = ?", (event.seat,))


@folds
def pass_on(db: sqlite3.Connection, record: Record, event: SeatEnded) -> None:
    """A subagent's mail goes to its parent. A window's goes to its agent, by its being ended."""
    db.execute(
        """UPDATE envelopes SET taken_by = (SELECT parent FROM seats WHERE address = ?1)
        WHERE to_seat = ?1 AND unread AND coalesce(taken_by, ?1) = ?1""",
        (event.seat,),
    )
    db.execute("DELETE FROM seat_reads WHERE seat = ?", (event.seat,))


@folds
def deliver(db: sqlite3.Connection, record: Record, event: MessagesDelivered) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO receipts VALUES (?, ?, ?, NULL)",
        [(key_of(db, message.id), record.agent, record.at) for message in event.messages],
    )


@folds
def read(db: sqlite3.Connection, record: Record, event: MessagesRead) -> None:
    db.executemany(
        """INSERT INTO receipts VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET read_at = coalesce(read_at, excluded.read_at)""",
        [(key_of(db, message.id), record.agent, record.at, record.at) for message in event.messages],
    )
    db.executemany(
        "INSERT OR IGNORE INTO seat_reads VALUES (?, ?, ?)",
        [
            (event.seat, each.position, record.at)
            for each in event.messages
            if event.seat and not is_direct(each.audience)
        ],
    )


@folds
def give_back(db: sqlite3.Connection, record: Record, event: MessagesReturned) -> None:
    for message in event.messages:
        db.execute("DELETE FROM receipts WHERE message = ? AND agent = ?", (message.position, record.agent))
        db.execute("DELETE FROM seat_reads WHERE seat = ? AND message = ?", (event.seat, message.position))


def _reader(view: View) -> dict[str, Any]:
    seat = view.seat
    return {"own": agent_audience(view.agent), "parent": seat.parent, "here": seat.project, "began": seat.since}


def among(view: View, keys: Sequence[int], sender: str | None = None, since: int | None = None) -> list[sqlite3.Row]:
    """Those of the keys that are mail for the viewer, oldest first, each with its receipt."""
    return view.rows(
        f"""SELECT {_AS_MAIL} FROM {AMONG_KEYS} {_ENVELOPE} {_RECEIPT}
        WHERE {_FOR_VIEWER} AND {_MATCHES} ORDER BY m.key""",
        keys=list(keys),
        sender=sender,
        since=since,
        **_reader(view),
    )


def latest(view: View, sender: str | None, since: int | None, limit: int) -> tuple[list[int], int]:
    rows, omitted = view.page(
        "key",
        f"visible m {_ENVELOPE} WHERE {_FOR_VIEWER} AND {_MATCHES}",
        "key DESC",
        limit=limit,
        sender=sender,
        since=since,
        **_reader(view),
    )
    return [row[0] for row in rows], omitted


def unread_direct(view: View) -> list[sqlite3.Row]:
    """The latest of what others have sent to the viewer alone, oldest first."""
    return _latest_direct(view, "AND unread", "e.from_seat IS NOT :seat")


def unanswered(view: View, since: int) -> list[sqlite3.Row]:
    """Questions put to the viewer alone."""
    return _latest_direct(
        view,
        "",
        f"""m.created_at >= {since:d} AND e.from_seat IS NOT :seat AND (e.unread OR e.taken_by = :seat)
        AND (SELECT json_extract(details, '$.awaits_reply') FROM texts WHERE memory = m.key) AND NOT EXISTS (
            SELECT 1 FROM replies CROSS JOIN visible r ON r.key = replies.message WHERE answers = m.key
        )""",
    )


def _latest_direct(view: View, among: str, wanted: str) -> list[sqlite3.Row]:
    latest = f"SELECT * FROM envelopes WHERE recipient = :viewer {among} ORDER BY message DESC LIMIT {LATEST_DIRECT}"
    return view.rows(
        f"""SELECT {_AS_MAIL} FROM ({latest}) e CROSS JOIN visible m ON m.key = e.message {_RECEIPT}
        WHERE {_FOR_VIEWER} AND {wanted} ORDER BY m.key""",
        **_reader(view),
    )


def seat_that_sent(view: View, key: int) -> str | None:
    return next(iter(view.column("SELECT from_seat FROM envelopes WHERE message = :key", key=key)), None)


def replies_to(view: View, key: int) -> dict[int, bool]:
    """Others' replies, each with whether the viewer has yet to read it."""
    rows = view.rows(
        f"""SELECT m.key, read_at IS NULL FROM replies CROSS JOIN visible m ON m.key = replies.message {_RECEIPT}
        {_ENVELOPE} WHERE answers = :key AND kind = 'message'
        AND (owner != :viewer OR coalesce(e.from_seat, '') != :seat)""",
        key=key,
    )
    return {row[0]: bool(row[1]) for row in rows}


def receipts_of(view: View, key: int) -> list[Delivery]:
    rows = view.rows("SELECT agent, delivered_at, read_at FROM receipts WHERE message = :key ORDER BY 2, 1", key=key)
    return [
        Delivery(agent=agent, delivered_at=from_millis(given), read_at=None if read is None else from_millis(read))
        for agent, given, read in rows
    ]


def listed(view: View, where: str, limit: int, offset: int, order: str = lookup.NEWEST) -> Listing[SentMessage]:
    keys, omitted = lookup.select(view, "message", where, order, limit=limit, offset=offset)
    unread = {row["key"] for row in among(view, keys) if row["read_at"] is None}
    items = {}
    for key, each in zip(sorted(keys), describe(view, {key: key in unread for key in keys}), strict=True):
        asked = lookup.briefs(view, view.column("SELECT answers FROM replies WHERE message = :key", key=key))
        replies = view.column(f"SELECT r.key FROM {_REPLIES.format(':key')} ORDER BY 1 LIMIT {MOST_ANSWERS}", key=key)
        receipts = receipts_of(view, key) if view.sees_all or each.sender == view.agent else []
        items[key] = SentMessage(
            **vars(each), receipts=receipts, question=next(iter(asked), None), answers=lookup.briefs(view, replies)
        )
    return Listing[SentMessage](items=[items[key] for key in keys], omitted=omitted)


def describe(view: View, unread_by_key: dict[int, bool]) -> list[Message]:
    """A notice shows the memory that it points to, as that is now."""
    rows = view.rows(
        f"""SELECT m.key, m.id, m.author AS sender, m.audience, m.created_at, own.details, shown.content, shown.tags,
            e.from_seat AS seat, e.to_seat,
            iif(m.kind = 'notice', o.project, m.project) AS project,
            iif(m.kind = 'notice', o.thread, m.thread) AS thread,
            iif(m.kind = 'notice', NULL, o.id) AS in_reply_to, iif(m.kind = 'notice', o.id, NULL) AS memory_id
        FROM {AMONG_KEYS} JOIN texts own ON own.memory = m.key {_ENVELOPE}
        LEFT JOIN replies ON replies.message = m.key
        LEFT JOIN memories o ON o.key = answers AND EXISTS (SELECT 1 FROM visible WHERE key = answers)
        JOIN texts shown ON shown.memory = iif(m.kind = 'notice', o.key, m.key) ORDER BY m.key""",
        keys=list(unread_by_key),
    )
    return [
        Message.model_validate(
            dict(row)
            | json.loads(row["details"] or "{}")
            | {"to": address_of(row["audience"]), "tags": json.loads(row["tags"])}
            | {"sent_at": from_millis(row["created_at"]), "unread": unread_by_key[row["key"]]}
        )
        for row in rows
    ]


def describe_unfolded(view: View, record: Record) -> Message:
    """The same for a message that is still on its way into the view."""
    event = record.event
    assert isinstance(event, MessageSent)
    may_see_original = event.in_reply_to and view.row("SELECT 1 FROM visible WHERE id = :id", id=event.in_reply_to)
    return Message.model_validate(
        vars(event)
        | (event.details or {})
        | {"sender": record.agent, "to": address_of(event.audience), "sent_at": from_millis(record.at), "unread": True}
        | {"in_reply_to": event.in_reply_to if may_see_original else None}
    )
