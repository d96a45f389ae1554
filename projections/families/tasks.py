"""Tasks, their dependencies and their claims."""

import json
import sqlite3
from collections import defaultdict
from typing import Any

from mindbus.core.events import Record
from mindbus.core.replies import Listing
from mindbus.core.times import from_millis
from mindbus.families.memories import Filters
from mindbus.families.records import URGENCIES
from mindbus.families.tasks import ClaimLapsed, LapsedClaim, Task, TaskClaimed, TaskList, TaskMoved, TaskPlanned
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.projections.store.folding import SCHEMA, folds, key_of, table
from mindbus.projections.store.view import View, reads

FINISHED = ("completed", "cancelled")
# A holder that only reads is noted as active once this share of its lease has gone.
RENEWAL_SHARE = 0.1
MOST_LAPSES = 10

table(
    "tasks",
    """memory INTEGER PRIMARY KEY, urgency INTEGER NOT NULL, assignee TEXT, claims INTEGER NOT NULL DEFAULT 0,
    is_open INTEGER NOT NULL""",
    "(urgency) WHERE is_open",
    rowid=True,
)
table("dependencies", "task INTEGER, needs INTEGER, PRIMARY KEY (task, needs)")
# A claim that its holder did not end itself stays here, expired, so that a late word from that holder is refused.
# It expires at 0 once an event has ended it. `seat` is empty if the agent has none.
table(
    "claims",
    """task INTEGER, agent TEXT, seat TEXT, lease INTEGER NOT NULL, expires_at INTEGER NOT NULL,
    PRIMARY KEY (task, agent, seat)""",
    "(agent, expires_at)",
    "(seat) WHERE seat != '' AND expires_at > 0",
)
table("lapsed_claims", "seat TEXT, position INTEGER, task INTEGER, reason TEXT NOT NULL, PRIMARY KEY (seat, position)")
# A claim in an agent's own name runs out with no event, and comes here when its task is next claimed or moved.
table(
    "lost_claims",
    "task INTEGER, at INTEGER, holder TEXT, reason TEXT NOT NULL, taken_by TEXT, PRIMARY KEY (task, at, holder)",
    "(at)",
)
_RUN_OUT = """SELECT task, expires_at, iif(seat = '', agent, seat), 'expired', NULL FROM claims
    WHERE expires_at BETWEEN 1 AND :now"""
_LOST = f"(SELECT * FROM lost_claims UNION ALL {_RUN_OUT})"
# Every event renews its agent's claims, but not those of its seats. A trigger does that at a fraction of a fold's cost.
SCHEMA.append(
    """CREATE TRIGGER renew_claims AFTER UPDATE OF last_seen ON agents BEGIN
    UPDATE claims SET expires_at = max(expires_at, NEW.last_seen + lease)
    WHERE agent = NEW.id AND seat = '' AND expires_at > NEW.last_seen; END"""
)

_TASKS = """tasks t CROSS JOIN visible m ON m.key = t.memory
    LEFT JOIN claims c ON c.task = t.memory AND c.expires_at > :now"""
_STATUS = "iif(m.status = 'in_progress' AND c.agent IS NULL, 'pending', m.status)"
# A dependency holds a task back even from those who cannot see it.
_UNMET = """dependencies JOIN memories d ON d.key = needs
    WHERE dependencies.task = t.memory AND d.deleted_at IS NULL AND d.status != 'completed'"""
_READY = f"(t.is_open AND {_STATUS} = 'pending' AND NOT EXISTS (SELECT 1 FROM {_UNMET}))"
# What was assigned to a seat goes to its agent when the seat ends.
_FOR_VIEWER = """(t.assignee IN (:viewer, nullif(:seat, '')) OR EXISTS (
    SELECT 1 FROM seats WHERE address = t.assignee AND agent = :viewer AND ended_at NOT NULL
))"""
_MINE_TO_TAKE = f"t.is_open AND {_READY} AND (t.assignee IS NULL OR {_FOR_VIEWER})"
_IN_REACH = "(:only IS NULL OR coalesce(m.project, :only) = :only)"


@folds
def plan(db: sqlite3.Connection, record: Record, event: TaskPlanned) -> None:
    key = key_of(db, event.id)
    db.execute(
        """INSERT INTO tasks SELECT key, ?, ?, 0, status NOT IN (?, ?) FROM memories WHERE key = ?
        ON CONFLICT DO UPDATE SET urgency = excluded.urgency, assignee = excluded.assignee""",
        (URGENCIES.index(event.priority), event.assignee, *FINISHED, key),
    )
    db.execute("DELETE FROM dependencies WHERE task = ?", (key,))
    db.executemany("INSERT INTO dependencies VALUES (?, ?)", [(key, key_of(db, id_)) for id_ in event.depends_on])


@folds
def claim(db: sqlite3.Connection, record: Record, event: TaskClaimed) -> None:
    key = key_of(db, event.id)
    _end_claims(db, key, record, event.seat)
    db.execute(
        "UPDATE lost_claims SET taken_by = ? WHERE task = ? AND taken_by IS NULL", (event.seat or record.agent, key)
    )
    db.execute(
        "INSERT INTO claims VALUES (?, ?, ?, ?, ?)",
        (key, record.agent, event.seat or "", event.lease, record.at + event.lease),
    )
    db.execute("UPDATE tasks SET claims = claims + 1, is_open = 1 WHERE memory = ?", (key,))
    db.execute(
        "UPDATE memories SET status = 'in_progress', status_by = ?, updated_at = ? WHERE key = ?",
        (record.agent, record.at, key),
    )


@folds
def move(db: sqlite3.Connection, record: Record, event: TaskMoved) -> None:
    key = key_of(db, event.id)
    _end_claims(db, key, record, event.seat)
    db.execute("UPDATE tasks SET is_open = ? WHERE memory = ?", (event.status not in FINISHED, key))


@folds
def lapse(db: sqlite3.Connection, record: Record, event: ClaimLapsed) -> None:
    key = key_of(db, event.id)
    db.execute("UPDATE claims SET expires_at = 0 WHERE task = ? AND seat = ?", (key, event.seat))
    db.execute("INSERT INTO lapsed_claims VALUES (?, ?, ?, ?)", (event.seat, record.position, key, event.reason))
    db.execute(
        "INSERT OR IGNORE INTO lost_claims VALUES (?, ?, ?, ?, NULL)", (key, record.at, event.seat, event.reason)
    )


def _end_claims(db: sqlite3.Connection, key: int, record: Record, seat: str | None) -> None:
    db.execute(f"INSERT OR IGNORE INTO lost_claims {_RUN_OUT} AND task = :key", {"key": key, "now": record.at})
    db.execute(
        """DELETE FROM claims WHERE task = ?1 AND agent = ?2
        AND seat IN (?3, (SELECT parent FROM seats WHERE address = ?3))""",
        (key, record.agent, seat or ""),
    )
    db.execute("UPDATE claims SET expires_at = 0 WHERE task = ?", (key,))


@reads
def task_list(view: View, request: TaskList) -> Listing[Task]:
    keys, omitted = listed(view, request)
    return Listing[Task](items=describe(view, keys), omitted=omitted)


def listed(view: View, request: TaskList, *, own: bool = False) -> tuple[list[int], int]:
    """`own` keeps to those that the viewer holds, or that are assigned to it and no seat of its holds."""
    selection = Selection.of(Filters(project=request.project, tags=request.tags))
    filters = {
        "t.is_open": request.ready or request.status not in (None, "finished", *FINISHED),
        "NOT t.is_open": request.status == "finished",
        f"NOT {_READY} AND {_STATUS} != 'in_progress'": request.status == "waiting",
        f"{_STATUS} = :status": request.status not in (None, "open", "waiting", "finished"),
        _READY: request.ready,
        "t.urgency = :urgency": request.priority,
        "(:assignee IN (t.assignee, c.agent, c.seat))": request.assignee,
        f"iif(c.agent IS :viewer, c.seat = :seat, {_FOR_VIEWER})": own,
        "m.id IN (SELECT value FROM json_each(:ids))": request.task_ids,
    }
    conditions = [selection.sql, *(condition for condition, wanted in filters.items() if wanted)]
    rows, omitted = view.page(
        "m.key",
        f"{_TASKS} WHERE {' AND '.join(conditions)}",
        "m.updated_at DESC, t.memory DESC" if request.status == "finished" else "t.is_open DESC, t.urgency, t.memory",
        limit=request.limit,
        offset=request.offset,
        status=request.status,
        urgency=URGENCIES.index(request.priority or "low"),
        assignee=request.assignee,
        ids=list(request.task_ids),
        **selection.values,
    )
    return [row[0] for row in rows], omitted


def lapsed(view: View, since: int, limit: int, offset: int) -> tuple[list[int], int]:
    """Open tasks whose claim has lapsed: any that nobody has taken since, and then those taken over after a time."""
    rows, omitted = view.page(
        "task",
        f"""(SELECT task, max(at) AS at, min(taken_by NOT NULL) AS is_taken FROM {_LOST} lost
        CROSS JOIN tasks t ON t.memory = task CROSS JOIN visible m ON m.key = task WHERE is_open GROUP BY task)
        WHERE NOT is_taken OR at > :since""",
        "is_taken, at DESC",
        limit=limit,
        offset=offset,
        since=since,
    )
    return [row[0] for row in rows], omitted


def lapses_of(view: View, keys: list[int]) -> defaultdict[int, list[LapsedClaim]]:
    """Each task's latest, the earliest of them first."""
    found: defaultdict[int, list[LapsedClaim]] = defaultdict(list)
    for row in view.rows(
        f"SELECT * FROM {_LOST} WHERE task IN (SELECT value FROM json_each(:keys)) ORDER BY at", keys=keys
    ):
        lapse = LapsedClaim.model_validate(dict(row) | {"at": from_millis(row["at"])})
        found[row["task"]] = [*found[row["task"]], lapse][-MOST_LAPSES:]
    return found


def best_ready(view: View, selection: Selection, here: str | None, only: str | None) -> str | None:
    """By priority; then one assigned to the viewer, one in its project, and the oldest.

    With `only`, one in that project or in none.
    """
    row = view.row(
        f"""SELECT m.id FROM {_TASKS} WHERE {_MINE_TO_TAKE} AND {_IN_REACH} AND {selection.sql}
        ORDER BY t.urgency, t.assignee IS NULL, m.project IS NOT :here, t.memory LIMIT 1""",
        here=here,
        only=only,
        **selection.values,
    )
    return row["id"] if row else None


def count_ready(view: View, only: str | None) -> int:
    return view.count(f"{_TASKS} WHERE {_MINE_TO_TAKE} AND {_IN_REACH} AND {Selection().sql}", only=only)


def is_for_viewer(view: View, key: int) -> bool:
    return bool(view.count(f"tasks t WHERE memory = :key AND (assignee IS NULL OR {_FOR_VIEWER})", key=key))


def is_viewers_to_finish(view: View, key: int) -> bool:
    """A subagent may work under its parent's claim, and any seat under one in its agent's own name."""
    held = "claims WHERE task = :key AND agent = :viewer AND seat IN (:seat, :parent, '') AND expires_at > :now"
    return bool(view.count(held, key=key, parent=view.seat.parent))


def held(view: View, agents: list[str]) -> list[sqlite3.Row]:
    return view.rows(
        """SELECT agent, seat, m.id FROM json_each(:agents) wanted CROSS JOIN claims ON agent = wanted.value
        CROSS JOIN visible m ON m.key = task WHERE expires_at > :now ORDER BY m.key""",
        agents=agents,
    )


def has_lost_claim(view: View, key: int) -> bool:
    return bool(
        view.count("claims WHERE task = :key AND agent = :viewer AND seat = :seat AND expires_at <= :now", key=key)
    )


def next_renewal(view: View) -> tuple[float | None, float]:
    """When the viewer should next be noted as active, if it holds anything; and the time between such notes."""
    due, interval = view.db.execute(
        f"""SELECT min(expires_at - lease * {1 - RENEWAL_SHARE}), min(lease) * {RENEWAL_SHARE} FROM claims
        WHERE agent = ? AND seat IN (?, ?) AND expires_at > ?""",
        (view.agent, view.seat.address, view.seat.parent, view.now),
    ).fetchone()
    return due, interval or 0


# These look past visibility. What they give must not reach a reply.
def claims_of_seats(view: View) -> list[sqlite3.Row]:
    """With those that have run out, until that is recorded."""
    return view.rows(
        "SELECT seat, expires_at, id FROM claims CROSS JOIN memories ON key = task WHERE seat != '' AND expires_at > 0"
    )


def dependency_ids(view: View, key: int) -> list[str]:
    return view.column(
        "SELECT id FROM dependencies JOIN memories ON key = needs WHERE task = :key ORDER BY key", key=key
    )


def is_needed_by(view: View, key: int, others: list[int]) -> bool:
    """Whether the task is one of the others, or something that they depend on, however far down."""
    return bool(
        view.db.execute(
            """WITH RECURSIVE below(key) AS (
                SELECT value FROM json_each(?) UNION SELECT needs FROM below JOIN dependencies ON task = below.key
            ) SELECT 1 FROM below WHERE key = ?""",
            (json.dumps(others), key),
        ).fetchone()
    )


def describe(view: View, keys: list[int]) -> list[Task]:
    rows = view.rows(
        f"""SELECT t.*, {_STATUS} AS status, coalesce(nullif(c.seat, ''), c.agent) AS holder, c.expires_at,
            {_READY} AS ready,
            (SELECT json_group_array(json_array(d.id, d.status)) FROM dependencies JOIN visible d ON d.key = needs
                WHERE dependencies.task = t.memory) AS needed
        FROM json_each(:keys) wanted CROSS JOIN {_TASKS} WHERE t.memory = wanted.value""",
        keys=keys,
    )
    standing = {row["memory"]: row for row in rows}
    lapses = lapses_of(view, keys)
    return [
        _task(fields | {"lapses": lapses[fields["key"]]}, standing[fields["key"]])
        for fields in lookup.with_details(view, list(standing))
    ]


def _task(fields: dict[str, Any], row: sqlite3.Row) -> Task:
    needed = dict(json.loads(row["needed"]))
    return Task.model_validate(
        fields
        | dict(row)
        | {"priority": URGENCIES[row["urgency"]], "lease_expires_at": row["holder"] and from_millis(row["expires_at"])}
        | {"completed_by": fields["status_by"] if row["status"] == "completed" else None}
        | {"depends_on": list(needed), "waiting_on": [id_ for id_, status in needed.items() if status != "completed"]}
    )
