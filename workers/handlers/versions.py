"""A memory's versions, what changed between two points, and taking back what one agent wrote."""

import json
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from mindbus.core.events import Record
from mindbus.core.replies import Receipt
from mindbus.core.times import from_millis, to_millis
from mindbus.errors import InvalidInput, NotAllowed, NotFound
from mindbus.families.history import (
    Diff,
    Difference,
    Differences,
    History,
    MemoryHistory,
    Reader,
    RestoreVersion,
    Reversal,
    Revert,
    Reverted,
    StrengthAt,
    Version,
)
from mindbus.families.memories import EDITABLE_KINDS, UNSEARCHED_KINDS, MemoryUpdated, visibility_of
from mindbus.families.records import Brief
from mindbus.projections import lookup
from mindbus.projections.families import agents, history
from mindbus.projections.forgetting import USE_WEIGHTS, Trace
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision, no_such_memory
from mindbus.workers.history import undoing
from mindbus.workers.history.scratch import Scratch, keys_in, positions_about, read_records

SHOWN_CHARACTERS = 300
MOST_RELATED = 50
MOST_USES = 1000
STRENGTH_POINTS = 40
MOST_REVERSALS = 200
_COMPARED = (
    "content",
    "tags",
    "details",
    "salience",
    "memory_type",
    "audience",
    "status",
    "deleted_at",
    "archived",
    "locked",
    "superseded",
)
_NAMES = {"audience": "visibility", "deleted_at": "deleted"}
_ROW = """SELECT *,
    EXISTS (SELECT 1 FROM supersessions CROSS JOIN visible n ON n.key = new WHERE old = m.key) AS superseded
    FROM {} m JOIN texts ON memory = m.key WHERE m.key = :key"""


@handles
def memory_history(call: Call, request: History) -> MemoryHistory:
    with call.view() as view:
        row = lookup.find(view, request.memory_id, or_deleted=True)
        if row is None:
            raise no_such_memory(request.memory_id)
        versions = [
            Version(
                position=record.position,
                type=record.event.name,
                at=from_millis(record.at),
                agent_id=record.agent,
                changed=changed,
                content=state["content"],
                tags=json.loads(state["tags"]),
                visibility=visibility_of(state["audience"]),
            )
            for record, state, changed in _versions(call, view, row)
        ]
        readers = view.rows(
            """SELECT agent, count(*), max(at) FROM mentions CROSS JOIN events USING (position)
            WHERE memory = :key AND position >= :first AND type IN ('memory.accessed', 'message.read')
            GROUP BY agent ORDER BY 3 DESC""",
            key=row["key"],
            first=_first_seen(view, row),
        )
        return MemoryHistory(
            id=row["id"],
            versions=versions[-request.limit :],
            omitted=len(versions[: -request.limit]),
            readers=[Reader(agent_id=agent, times=times, last_at=from_millis(at)) for agent, times, at in readers],
            sources=_related(view, row["key"], "derived", "source"),
            derived=_related(view, row["key"], "source", "derived"),
            strength=_strength(call, view, row),
        )


def _first_seen(view: View, row: sqlite3.Row) -> int:
    """What a memory was before it had its present audience stays its owner's."""
    return 0 if view.sees_all or row["owner"] == view.agent else int(row["audience_since"])


def _versions(call: Call, view: View, row: sqlite3.Row) -> Iterator[tuple[Record, sqlite3.Row, list[str]]]:
    positions = positions_about(view, [row["key"]])
    others = {each["key"] for each in lookup.describe(view, list(keys_in(view, positions)), 0)}
    before = None
    with closing(Scratch()) as scratch:
        for record in read_records(call.service.log, positions | others):
            scratch.apply(record)
            state = scratch.view.row(_ROW.format("permitted"), key=row["key"])
            if state and record.position >= _first_seen(view, row):
                changed: list[str] = _changed(before, state) if before else []
                if changed or not before:
                    yield record, state, changed
                before = state


def _changed(before: sqlite3.Row, after: sqlite3.Row) -> list[str]:
    return [_NAMES.get(name, name) for name in _COMPARED if before[name] != after[name]]


def _related(view: View, key: int, here: str, there: str) -> list[Brief]:
    rows = view.rows(
        f"""SELECT id, author AS agent_id, substr(content, 1, {SHOWN_CHARACTERS}) AS content FROM derivations
        CROSS JOIN visible m ON m.key = {there} JOIN texts ON memory = m.key
        WHERE {here} = :key LIMIT {MOST_RELATED}""",
        key=key,
    )
    return [Brief(**row) for row in rows]


def _strength(call: Call, view: View, row: sqlite3.Row) -> list[StrengthAt]:
    """The forgetting curve, drawn again from the memory's latest uses."""
    rows = view.rows(
        f"""SELECT position FROM mentions CROSS JOIN events USING (position) WHERE memory = :key
        AND type IN ('memory.accessed', 'memory.repeated') ORDER BY position DESC LIMIT {MOST_USES}""",
        key=row["key"],
    )
    uses = deque(read_records(call.service.log, [each[0] for each in rows]))
    began = min(row["occurred_at"], row["created_at"])
    trace, points = Trace.begin(began, row["salience"]), []
    for step in range(STRENGTH_POINTS + 1):
        at = began + max(call.now() - began, 0) * step // STRENGTH_POINTS
        while uses and uses[0].at <= at:
            use = uses.popleft()
            trace.use(max(use.at, int(trace.uses[-1][0])), USE_WEIGHTS[getattr(use.event, "how", "repeated")])
        points.append(StrengthAt(at=from_millis(at), retrievability=round(trace.retrievability(at), 3)))
    return points


@handles
def restore_version(call: Call, request: RestoreVersion) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        row = decision.memory(request.memory_id)
        if row["kind"] not in EDITABLE_KINDS:
            raise NotAllowed(f"The text of {row['id']} is fixed, or made from its parts. Use the {row['kind']} tools.")
        versions = {record.position: state for record, state, _ in _versions(call, decision.view, row)}
        if request.position not in versions:
            raise NotFound(f"{row['id']} has no version at position {request.position}. See history.")
        if changes := undoing.text_changes(row, versions[request.position], with_audience=False):
            decision.emit(MemoryUpdated(id=row["id"], **changes))
        return Receipt(id=row["id"])

    return call.commit(Receipt, decide)


@handles
def diff(call: Call, request: Diff) -> Differences:
    with call.caught_up() as serving, call.view_of(serving, None) as present:
        start, end = (history.position_at(present, each) for each in (request.start, request.end))
        keys = sorted(keys_in(present, range(min(start, end) + 1, max(start, end) + 1)))
        with call.view_of(serving, start) as earlier, call.view_of(serving, end) as later:
            found = [
                each
                for key in keys
                if (each := _difference(*(view.row(_ROW.format("visible"), key=key) for view in (earlier, later))))
            ]
    shown = found[request.offset :]
    return Differences(
        items=shown[: request.limit], omitted=len(shown[request.limit :]), from_position=start, to_position=end
    )


def _difference(before: sqlite3.Row | None, after: sqlite3.Row | None) -> Difference | None:
    row, changed = after or before, _changed(before, after) if before and after else []
    if row is None or row["kind"] in UNSEARCHED_KINDS or (before and after and not changed):
        return None
    return Difference(
        change="changed" if changed else "added" if after else "removed",
        id=row["id"],
        kind=row["kind"],
        agent_id=row["author"],
        changed=changed,
        before=before["content"] if before and (not after or "content" in changed) else None,
        after=after["content"] if after else None,
    )


@handles
def revert(call: Call, request: Revert) -> Reverted:
    call.require_owner()
    since = request.since
    is_since = "position >" if isinstance(since, int) else "at >="
    with call.view() as view:
        rows = view.rows(
            f"SELECT position FROM events WHERE agent = :agent AND {is_since} :since",
            agent=request.agent_filter,
            since=since if isinstance(since, int) else to_millis(since),
        )
        if not rows and not agents.exists(view, request.agent_filter):
            raise InvalidInput(f"No agent {request.agent_filter!r} has written anything. See list_agents.")
        positions = {row[0] for row in rows}
        parts = undoing.parts_of(view, positions)
    reversals: dict[int, list[Reversal]] = {}

    def undo(keys: list[int], decision: Decision) -> Receipt:
        undoing.undo(decision, call.service.log, keys, positions)
        rows = [
            (event, lookup.find(decision.view, event.memory_ids()[0], or_deleted=True)) for event in decision.events
        ]
        reversals[keys[0]] = [
            Reversal(
                type=event.name,
                id=row["id"],
                content=(getattr(event, "content", None) or row["content"])[:SHOWN_CHARACTERS],
            )
            for event, row in rows
            if row
        ]
        if request.dry_run:
            decision.events.clear()
        return Receipt(id="")

    for keys in parts:
        call.commit(Receipt, partial(undo, keys), part=str(keys[0]))
    items = [each for part in reversals.values() for each in part]
    return Reverted(items=items[:MOST_REVERSALS], omitted=len(items[MOST_REVERSALS:]), is_done=not request.dry_run)
