"""Running, reading and undoing dreams."""

import sqlite3
from functools import partial

from mindbus.core.limits import DREAMER, MAX_WAIT_SECONDS
from mindbus.core.replies import Receipt
from mindbus.core.times import HOUR, from_millis
from mindbus.errors import Conflict, NotFound
from mindbus.families.dreams import (
    DEFAULT_LLM_CALLS,
    Change,
    Consolidate,
    DreamAnswer,
    DreamEnded,
    Dreaming,
    DreamPending,
    DreamReport,
    DreamRun,
    Dreams,
    DreamStatus,
    DreamUndo,
    DreamUndone,
    GetDreamReport,
    Pending,
    Undone,
)
from mindbus.projections import lookup
from mindbus.projections.families import dreams
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.dreams import questions, supervisor
from mindbus.workers.dreams.night import Changing
from mindbus.workers.history import undoing

SHOWN = 20
SHOWN_CHARACTERS = 160


@handles
def dream_run(call: Call, request: DreamRun) -> DreamReport:
    return _run(call, request, "cycle", request.max_llm_calls, wait=request.wait)


@handles
def consolidate(call: Call, request: Consolidate) -> DreamReport:
    return _run(call, request, request.passes, DEFAULT_LLM_CALLS, wait=True)


def _run(call: Call, request: Dreaming, passes: str, max_llm_calls: int, *, wait: bool) -> DreamReport:
    if request.dry_run:
        return _rehearsed(call, passes, request.full)

    def decide(decision: Decision) -> Receipt:
        latest = dreams.find(decision.view)
        is_rested = (
            latest and latest["ended_position"] == decision.seen.position and decision.now - latest["started_at"] < HOUR
        )
        if (
            latest
            and is_rested
            and latest["passes"] in (passes, "cycle")
            and latest["problems"] == "[]"
            and not request.full
        ):
            return Receipt(id="", warnings=[f"Nothing has happened since {latest['id']}, so no dream was begun."])
        return supervisor.begin(decision, passes, full=request.full, max_llm_calls=max_llm_calls)

    begun = call.commit(Receipt, decide)
    if not begun.id:
        return _empty(call, "finished", passes).model_copy(update={"warnings": begun.warnings})
    call.service.dreams.wake()

    def has_ended() -> bool:
        with call.view() as view:
            return bool(_found(view, begun.id)["state"] != "running")

    call.wait_for(has_ended, lambda event, _: isinstance(event, DreamEnded), MAX_WAIT_SECONDS * wait)
    return dream_report(call, GetDreamReport(begun.id, limit=SHOWN)).model_copy(update={"warnings": begun.warnings})


def _empty(call: Call, state: str, passes: str) -> DreamReport:
    now = from_millis(call.now())
    return DreamReport(
        id="", state=state, passes=passes, agent_id=call.agent, started_at=now, ended_at=now, success=True
    )


def _rehearsed(call: Call, passes: str, full: bool) -> DreamReport:
    found = call.service.dreams.rehearse(call, passes, full)
    changes = []
    with call.view() as view:
        for change in found:
            # A memory that the dream would make has no id yet, and is seen by whoever sees its source.
            rows = [
                lookup.find(view, id_)
                for id_ in (change["id"], change["other_id"])
                if id_ and lookup.is_taken(view, id_)
            ]
            if rows and rows[0] and all(rows):
                is_made = rows[0]["id"] != change["id"]
                changes.append(
                    change | {"id": "" if is_made else change["id"], "content": rows[0]["content"][:SHOWN_CHARACTERS]}
                )
    shown = [Change.model_validate(each) for each in changes[: 10 * SHOWN]]
    update = dreams.totals(changes) | {"changes": shown, "omitted": len(changes) - len(shown)}
    return _empty(call, "dry run", passes).model_copy(update=update)


@handles
def dream_status(call: Call, request: DreamStatus) -> Dreams:
    with call.view() as view:
        rows, omitted = view.page("*", "dreams", "position DESC", limit=request.limit)
        items = [dreams.describe(view, row) for row in rows]
    for job in call.service.dreams.jobs.running() if items and items[0].state == "running" else ():
        items[0].phase = job.step
    return Dreams(items=items, omitted=omitted)


@handles
def dream_report(call: Call, request: GetDreamReport) -> DreamReport:
    with call.view() as view:
        run = _found(view, request.run)
        rows, omitted = view.page(
            f"""phase, action, m.id, o.id AS other_id, reason,
            (SELECT substr(content, 1, {SHOWN_CHARACTERS}) FROM texts WHERE memory = m.key) AS content,
            (SELECT substr(content, 1, {SHOWN_CHARACTERS}) FROM texts WHERE memory = o.key) AS other_content""",
            dreams.CHANGES,
            "c.position",
            limit=request.limit,
            offset=request.offset,
            run=run["id"],
        )
        return DreamReport(**vars(dreams.describe(view, run)), changes=[Change(**row) for row in rows], omitted=omitted)


@handles
def dream_undo(call: Call, request: DreamUndo) -> Undone:
    with call.view() as view:
        if _found(view, request.run)["state"] == "running":
            raise Conflict(f"{request.run} is still running. Undo it when `mindbus dream status` shows it ended.")
        positions = set(dreams.positions_of(view, request.run))
        parts = undoing.parts_of(view, positions)

    def undo(keys: list[int], decision: Decision) -> Undone:
        undoing.undo(decision, call.service.log, keys, positions)
        return Undone(events=len(decision.events))

    def finish(decision: Decision) -> Undone:
        if _found(decision.view, request.run)["state"] != "undone":
            decision.emit(DreamUndone(run=request.run))
        return Undone(events=0)

    # In the dream's own name, since it reaches memories that the caller may not see.
    acting = call.acting_as(DREAMER)
    events = sum(acting.commit(Undone, partial(undo, keys), part=str(keys[0])).events for keys in parts)
    call.commit(Undone, finish)
    return Undone(events=events)


@handles
def dream_pending(call: Call, request: DreamPending) -> Pending:
    with call.view() as view:
        return Pending(
            clusters=questions.clusters(view, request.limit),
            links=questions.links(view, request.limit),
            contradictions=questions.contradictions(view, request.limit),
        )


@handles
def dream_answer(call: Call, request: DreamAnswer) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        run = _found(decision.view, request.run)["id"] if request.run else ""
        changing = Changing(decision, run, questions.phase_of(request.question_id))
        action, memory_id, other_id = questions.take_answer(changing, request.question_id, request.answer)
        if run:
            changing.explain(action, memory_id, f"As {call.agent} answered", other_id)
        return Receipt(id=memory_id)

    return call.commit(Receipt, decide)


def _found(view: View, run: str | None) -> sqlite3.Row:
    if row := dreams.find(view, run):
        return row
    raise NotFound(
        f"There is no dream {run!r}. See dream_status." if run else "There has been no dream yet. See dream_run."
    )
