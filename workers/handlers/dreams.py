"""Running, reading and undoing dreams."""

from dataclasses import replace

from mindbus.core.limits import DREAMER, MAX_WAIT_SECONDS
from mindbus.core.replies import Listing, Receipt
from mindbus.core.times import from_millis
from mindbus.errors import Conflict
from mindbus.families import dreams as declared
from mindbus.families.dreams import Change, Dream, DreamEnded, Dreaming, DreamReport, Pending, Undone
from mindbus.log.event_log import EventLog
from mindbus.projections.families import dreams
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View, reads
from mindbus.workers.dreams import questions
from mindbus.workers.history import undoing
from mindbus.workers.rules.deciding import Events, State, rule
from mindbus.workers.rules.dreams import begin_unless_rested, dream_named, mark_undone
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.judge import Judge
from mindbus.workers.runtime.projector import Interest
from mindbus.workers.upkeep.supervisor import DreamSupervisor

SHOWN = 20
SHOWN_CHARACTERS = 160


@handles
def dream_run(call: Call, request: declared.DreamRun, supervisor: DreamSupervisor, judge: Judge) -> DreamReport:
    report = run_dream(call, supervisor, request, "cycle", request.max_llm_calls, wait=request.wait)
    if request.full and not request.dry_run:
        judge.reconsider()
    return report


def run_dream(
    call: Call, supervisor: DreamSupervisor, request: Dreaming, passes: str, max_llm_calls: int, *, wait: bool
) -> DreamReport:
    if request.dry_run:
        return _rehearsed(call, supervisor, passes, request.full)

    begun = call.commit(begin_unless_rested, passes, request.full, max_llm_calls)
    if not begun.id:
        return _empty(call, "finished", passes).model_copy(update={"warnings": begun.warnings})
    supervisor.wake()

    def has_ended() -> bool:
        with call.view() as view:
            return bool(dream_named(view, begun.id)["state"] != "running")

    call.wait_for(has_ended, Interest((DreamEnded,)), MAX_WAIT_SECONDS * wait)
    with call.view() as view:
        report = dream_report(view, declared.GetDreamReport(begun.id, limit=SHOWN))
    return report.model_copy(update={"warnings": begun.warnings})


def _empty(call: Call, state: str, passes: str) -> DreamReport:
    now = from_millis(call.now())
    return DreamReport(
        id="", state=state, passes=passes, agent_id=call.agent, started_at=now, ended_at=now, success=True
    )


def _rehearsed(call: Call, supervisor: DreamSupervisor, passes: str, full: bool) -> DreamReport:
    found = supervisor.rehearse(call, passes, full)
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
def dream_status(call: Call, request: declared.DreamStatus, supervisor: DreamSupervisor) -> Listing[Dream]:
    with call.view() as view:
        rows, omitted = view.page("*", "dreams", "position DESC", limit=request.limit, offset=request.offset)
        items = [dreams.describe(view, row) for row in rows]
    for job in supervisor.jobs.running() if items and items[0].state == "running" else ():
        items[0].phase = job.step
    return Listing[Dream](items=items, omitted=omitted)


@reads
def dream_report(view: View, request: declared.GetDreamReport) -> DreamReport:
    run = dream_named(view, request.run)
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
def dream_undo(call: Call, request: declared.DreamUndo, log: EventLog) -> Undone:
    with call.view() as view:
        if dream_named(view, request.run)["state"] == "running":
            raise Conflict(f"{request.run} is still running. Undo it when `mindbus dream status` shows it ended.")
        positions = set(dreams.positions_of(view, request.run))
        parts = undoing.parts_of(view, positions)
    # In the dream's own name, since it reaches memories that the caller may not see.
    acting = call.on_behalf_of(replace(call.caller, agent=DREAMER))
    events = sum(acting.commit(undoing.undo, log, keys, positions, part=str(keys[0])).events for keys in parts)
    call.commit(mark_undone, request.run)
    return Undone(events=events)


@reads
def dream_pending(view: View, request: declared.DreamPending) -> Pending:
    return Pending(
        clusters=questions.clusters(view, request.limit),
        links=questions.links(view, request.limit),
        contradictions=questions.contradictions(view, request.limit),
    )


@rule
def dream_answer(state: State, request: declared.DreamAnswer) -> Events[Receipt]:
    run = dream_named(state.view, request.run)["id"] if request.run else ""
    return questions.answer_question(state, run, request.question_id, request.answer, state.agent)
