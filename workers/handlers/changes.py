"""A memory's history, what changed between two points, and taking back what one agent wrote."""

import json
import sqlite3
from collections import deque

from mindbus.core.replies import Receipt
from mindbus.core.times import from_millis, to_millis
from mindbus.errors import InvalidInput
from mindbus.families import history as declared
from mindbus.families.history import (
    Difference,
    Differences,
    MemoryHistory,
    Reader,
    Reversal,
    Reverted,
    StrengthAt,
    Version,
)
from mindbus.families.memories import UNSEARCHED_KINDS, visibility_of
from mindbus.families.records import Brief
from mindbus.families.tasks import TaskClaimed, TaskPlanned
from mindbus.log.event_log import EventLog
from mindbus.projections.families import agents, history, tasks
from mindbus.projections.families.history import keys_in
from mindbus.projections.reads import lookup
from mindbus.projections.reads.forgetting import USE_WEIGHTS, Trace
from mindbus.projections.store.view import View
from mindbus.workers.history import undoing
from mindbus.workers.history.versions import VERSION_ROW, changed_fields, first_seen, restore_text, versions_of
from mindbus.workers.rules.deciding import State, no_such_memory
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles

SHOWN_CHARACTERS = 300
MOST_RELATED = 50
MOST_USES = 1000
# An edit that changed nothing is no version.
SPARE_EDITS = 50
STRENGTH_POINTS = 40
MOST_REVERSALS = 200


@handles
def memory_history(call: Call, request: declared.History, log: EventLog) -> MemoryHistory:
    with call.view() as view:
        row = lookup.find(view, request.memory_id, or_deleted=True)
        if row is None:
            raise no_such_memory(request.memory_id)
        passed_over = history.edits_overtaken(view, row["key"], request.limit + SPARE_EDITS)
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
                status=state["status"],
                holder=(record.event.seat or record.agent) if isinstance(record.event, TaskClaimed) else None,
                assignee=record.event.assignee if isinstance(record.event, TaskPlanned) else None,
                is_deleted=state["deleted_at"] is not None,
                is_archived=state["archived"],
                is_superseded=state["superseded"],
                is_locked=state["locked"],
            )
            for record, state, changed in versions_of(log, view, row, passed_over)
        ]
        readers = view.rows(
            """SELECT agent, count(*), max(at) FROM mentions CROSS JOIN events USING (position)
            WHERE memory = :key AND position >= :first AND type IN ('memory.accessed', 'message.read')
            GROUP BY agent ORDER BY 3 DESC""",
            key=row["key"],
            first=first_seen(view, row),
        )
        return MemoryHistory(
            id=row["id"],
            versions=versions[-request.limit :],
            omitted=len(versions[: -request.limit]) + sum(map(first_seen(view, row).__le__, passed_over)),
            readers=[Reader(agent_id=agent, times=times, last_at=from_millis(at)) for agent, times, at in readers],
            sources=_related(view, row["key"], "derived", "source"),
            derived=_related(view, row["key"], "source", "derived"),
            strength=_strength(log, view, row),
            lapses=tasks.lapses_of(view, [row["key"]])[row["key"]],
        )


def _related(view: View, key: int, here: str, there: str) -> list[Brief]:
    rows = view.rows(
        f"""SELECT id, author AS agent_id, substr(content, 1, {SHOWN_CHARACTERS}) AS content FROM derivations
        CROSS JOIN visible m ON m.key = {there} JOIN texts ON memory = m.key
        WHERE {here} = :key LIMIT {MOST_RELATED}""",
        key=key,
    )
    return [Brief(**row) for row in rows]


def _strength(log: EventLog, view: View, row: sqlite3.Row) -> list[StrengthAt]:
    """The forgetting curve, drawn again from the memory's latest uses."""
    rows = view.rows(
        f"""SELECT position FROM mentions CROSS JOIN events USING (position) WHERE memory = :key
        AND type IN ('memory.accessed', 'memory.repeated') ORDER BY position DESC LIMIT {MOST_USES}""",
        key=row["key"],
    )
    uses = deque(log.records_at([each[0] for each in rows]))
    began = min(row["occurred_at"], row["created_at"])
    trace, points = Trace.begin(began, row["salience"]), []
    for step in range(STRENGTH_POINTS + 1):
        at = began + max(view.now - began, 0) * step // STRENGTH_POINTS
        while uses and uses[0].at <= at:
            use = uses.popleft()
            trace.use(max(use.at, int(trace.uses[-1][0])), USE_WEIGHTS[getattr(use.event, "how", "repeated")])
        points.append(StrengthAt(at=from_millis(at), retrievability=round(trace.retrievability(at), 3)))
    return points


@handles
def restore_version(call: Call, request: declared.RestoreVersion, log: EventLog) -> Receipt:
    return call.commit(restore_text, request, log)


@handles
def diff(call: Call, request: declared.Diff) -> Differences:
    with call.caught_up() as live, live.view(call.agent, call.now()) as present:
        start, end = (history.position_at(present, each) for each in (request.start, request.end))
        keys = sorted(keys_in(present, range(min(start, end) + 1, max(start, end) + 1)))
        with live.view(call.agent, call.now(), start) as earlier, live.view(call.agent, call.now(), end) as later:
            found = [
                each
                for key in keys
                if (
                    each := _difference(
                        *(view.row(VERSION_ROW.format("visible"), key=key) for view in (earlier, later))
                    )
                )
            ]
    shown = found[request.offset :]
    return Differences(
        items=shown[: request.limit], omitted=len(shown[request.limit :]), from_position=start, to_position=end
    )


def _difference(before: sqlite3.Row | None, after: sqlite3.Row | None) -> Difference | None:
    row, changed = after or before, changed_fields(before, after) if before and after else []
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
def revert(call: Call, request: declared.Revert, log: EventLog) -> Reverted:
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
    items: list[Reversal] = []
    for keys in parts:
        if request.dry_run:
            with call.view() as view:
                state = State(view)
                items += state.run(undoing.reverse(state, log, keys, positions)).items
        else:
            items += call.commit(undoing.reverse, log, keys, positions, part=str(keys[0])).items
    return Reverted(items=items[:MOST_REVERSALS], omitted=len(items[MOST_REVERSALS:]), is_done=not request.dry_run)
