"""Adding, claiming and updating tasks. Every change relies on the task's subject, so Redis lets only one through."""

import sqlite3
from collections.abc import Sequence

from mindbus.core.events import Event
from mindbus.core.replies import Receipt
from mindbus.errors import Conflict, InvalidInput
from mindbus.families.memories import Filters, MemoryEvent, memory_subject
from mindbus.families.messages import SendMessage
from mindbus.families.records import SALIENCE_BY_URGENCY
from mindbus.families.tasks import (
    DEFAULT_LEASE_SECONDS,
    NOBODY,
    Claim,
    Task,
    TaskAdd,
    TaskClaim,
    TaskClaimed,
    TaskList,
    TaskMoved,
    TaskPlanned,
    TaskReceipt,
    TaskRewired,
    Tasks,
    TaskUpdate,
)
from mindbus.projections import lookup
from mindbus.projections.families import tasks
from mindbus.projections.search.selection import Selection
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision, visible_key
from mindbus.workers.handlers.agents import doubt_about_agent
from mindbus.workers.handlers.messages import post
from mindbus.workers.records import details_of, keep, paragraphs, record_of, rewrite
from mindbus.workers.remembering import Parts

# No event tells that a claim has run out.
LOOK_EVERY_SECONDS = 0.5


class Won(Receipt):
    claim: int = 0


@handles
def task_add(call: Call, request: TaskAdd) -> TaskReceipt:
    project = request.project or call.default_project()
    is_claimed = request.status == "in_progress"

    def decide(decision: Decision) -> TaskReceipt:
        needed = [record_of(decision, task_id, "task") for task_id in request.depends_on]
        if is_claimed and any(row["status"] != "completed" for row in needed):
            raise Conflict("A task cannot start before its dependencies are completed. Add it as pending.")
        if is_claimed and request.assignee not in (None, call.agent):
            raise InvalidInput(f"Only {request.assignee} may claim what is assigned to it. Add the task as pending.")
        details = {"title": request.title, "description": request.description}
        task = keep(
            decision,
            request,
            project,
            "task",
            _text(details),
            Parts(details, status="pending" if is_claimed else request.status),
            tags=request.tags,
            memory_type="prospective",
            salience=SALIENCE_BY_URGENCY[request.priority],
        )
        plan = {"priority": request.priority, "assignee": request.assignee, "depends_on": request.depends_on}
        decision.emit(TaskPlanned.model_validate({"id": task.id, **plan}))
        if is_claimed:
            decision.emit(TaskClaimed(id=task.id, lease=DEFAULT_LEASE_SECONDS * 1000))
        warnings = _doubts(decision, request.assignee, is_private=task.visibility == "private")
        return TaskReceipt(id=task.id, status=request.status, warnings=warnings)

    return call.commit(TaskReceipt, decide)


@handles
def task_list(call: Call, request: TaskList) -> Tasks:
    with call.view() as view:
        keys, omitted = tasks.listed(view, request, now := call.now())
        return Tasks(items=tasks.describe(view, keys, now), omitted=omitted)


@handles
def task_claim(call: Call, request: TaskClaim) -> Claim:
    here = call.default_project()
    selection = Selection.of(Filters(project=request.project, tags=request.tags))
    refusal: Conflict | None = None

    def decide(decision: Decision) -> Won:
        task_id = request.task_id or tasks.best_ready(decision.view, selection, here, decision.now)
        if task_id is None:
            return Won(id="")
        row, task = _task(decision, task_id)
        _claim(decision, row, task, request.lease)
        return Won(id=task_id, claim=task.claims + 1)

    def attempt() -> Claim:
        nonlocal refusal
        try:
            # Redis decides who wins. Taking turns on this host only spares the others deciding in vain.
            with call.service.claim_turns:
                call.check_interruption()
                won = call.commit(Won, decide)
        except Conflict as error:
            if isinstance(error, _Finished) or not request.task_id:
                raise
            refusal = error
            return Claim()
        return Claim(id=won.id, claim=won.claim) if won.id else Claim()

    claim = call.wait_for(attempt, _may_free_a_task, request.wait, every=LOOK_EVERY_SECONDS)
    if claim.id:
        with call.view() as view:
            (claim.task,) = tasks.describe(view, [visible_key(view, claim.id)], call.now())
    elif refusal:
        raise refusal
    return claim


@handles
def task_update(call: Call, request: TaskUpdate) -> TaskReceipt:
    if all(value is None for name, value in vars(request).items() if name not in ("task_id", "claim")):
        raise InvalidInput("There is nothing to update. Give a status, result, priority, assignee or other part.")

    def decide(decision: Decision) -> TaskReceipt:
        row, task = _task(decision, request.task_id)
        if request.claim is not None and (request.claim != task.claims or task.holder != call.agent):
            raise Conflict(f"Claim {request.claim} on {task.id} has ended{_where_it_stands(task)}. Take another task.")
        if request.status == "in_progress":
            if request.claim is None:
                _claim(decision, row, task, DEFAULT_LEASE_SECONDS)
        elif request.status or request.result:
            _require_standing(decision, row, task, request.status)
        texts = {"title": request.title, "description": request.description, "result": request.result}
        details = details_of(row) | {name: text for name, text in texts.items() if text}
        if request.status == "pending" and not request.result:
            details.pop("result", None)
        rewrite(decision, row, _text(details), details)
        warnings = _replan(decision, row, task, request)
        if request.status not in (None, "in_progress", task.status):
            decision.emit(TaskMoved(id=task.id, status=str(request.status)))
            if task.holder and task.holder != call.agent:
                notice = f"I have set the task {task.id} to {request.status}, so your claim on it has ended."
                post(decision, SendMessage(task.holder, notice), task.project)
        assignee = None if request.assignee == NOBODY else request.assignee
        warnings += _doubts(decision, assignee, is_private=task.visibility == "private")
        return TaskReceipt(id=task.id, status=request.status or task.status, warnings=warnings)

    return call.commit(TaskReceipt, decide)


class _Finished(Conflict):
    """Waiting would not help."""


def _text(details: dict[str, str | None]) -> str:
    return paragraphs(details["title"], details.get("description"), result=details.get("result"))


def _task(decision: Decision, task_id: str) -> tuple[sqlite3.Row, Task]:
    row = record_of(decision, task_id, "task")
    return row, tasks.describe(decision.view, [row["key"]], decision.now)[0]


def _may_free_a_task(event: Event, agent: str) -> bool:
    return isinstance(event, TaskPlanned | TaskMoved) or (isinstance(event, MemoryEvent) and event.critical)


def _where_it_stands(task: Task) -> str:
    if task.holder:
        return f", and {task.holder} holds it"
    return f", and {task.completed_by} completed it" if task.completed_by else f", and it is {task.status}"


def _held(task: Task, agent: str) -> Conflict:
    who = f"{agent} (you, or another process with your name)" if task.holder == agent else task.holder
    until = f"{task.lease_expires_at:%Y-%m-%dT%H:%M:%SZ}"
    return Conflict(f"{task.id} is held by {who}, until {until} unless renewed. Take another with task_claim.")


def _claim(decision: Decision, row: sqlite3.Row, task: Task, seconds: float) -> None:
    if task.holder:
        raise _held(task, decision.agent)
    if task.status in tasks.FINISHED:
        raise _Finished(f"{task.id} was {task.status} by {row['status_by'] or row['owner']}. Take another task.")
    if task.assignee not in (None, decision.agent):
        raise Conflict(f"{task.id} is assigned to {task.assignee}. Take another, or reassign it with task_update.")
    if task.status == "blocked":
        raise Conflict(f"{task.id} is blocked. Set it to pending with task_update once it can go on.")
    if not task.ready:
        waits_for = ", ".join(task.waiting_on) or "a task that you cannot see"
        raise Conflict(f"{task.id} waits for {waits_for:.200}. Take another, pass `wait`, or change its depends_on.")
    decision.relied_on.update(map(memory_subject, tasks.dependency_ids(decision.view, row["key"])))
    decision.emit(TaskClaimed(id=task.id, lease=round(seconds * 1000)))


def _require_standing(decision: Decision, row: sqlite3.Row, task: Task, status: str | None) -> None:
    """The holder speaks for a held task, though its owner may take it back. One that lost its claim does not."""
    if task.holder == decision.agent:
        return
    is_taking_back = row["owner"] == decision.agent and status in ("pending", "blocked", "cancelled")
    if is_taking_back and task.status not in tasks.FINISHED:
        return
    if task.status in tasks.FINISHED and status == "pending" and decision.agent in (row["owner"], row["status_by"]):
        return
    if tasks.has_lost_claim(decision.view, row["key"], decision.now):
        remedy = "Claim it again" if task.status == "pending" else "Take another task"
        raise Conflict(f"Your claim on {task.id} has ended{_where_it_stands(task)}. {remedy}.")
    if task.holder:
        raise _held(task, decision.agent)
    if task.status in tasks.FINISHED and status:
        by = row["status_by"] or row["owner"]
        raise Conflict(f"{task.id} was {task.status} by {by} already. {by} or its owner may set it to pending again.")
    if status == "completed" and task.assignee and decision.agent not in (task.assignee, row["owner"]):
        raise Conflict(f"{task.id} is assigned to {task.assignee}. Reassign it first, with task_update.")
    if status == "completed" and task.status == "pending" and not task.ready:
        raise Conflict(f"{task.id} waits for other tasks. Complete those first, or change depends_on.")


def _replan(decision: Decision, row: sqlite3.Row, task: Task, request: TaskUpdate) -> list[str]:
    if request.priority is None and request.assignee is None and request.depends_on is None:
        return []
    hidden = []
    depends_on: Sequence[str] = tasks.dependency_ids(decision.view, row["key"])
    if request.depends_on is not None:
        needed = [record_of(decision, task_id, "task")["key"] for task_id in request.depends_on]
        if tasks.is_needed_by(decision.view, row["key"], needed):
            raise Conflict(f"That would make {task.id} wait for itself. Leave out the task that depends on it.")
        # What the caller cannot see, it cannot mean to drop.
        hidden = [id_ for id_ in depends_on if not lookup.find(decision.view, id_, or_deleted=True)]
        depends_on = [*request.depends_on, *hidden]
    decision.emit(
        (TaskPlanned if request.depends_on is None else TaskRewired)(
            id=task.id,
            priority=request.priority or task.priority,
            assignee=None if request.assignee == NOBODY else request.assignee or task.assignee,
            depends_on=list(depends_on),
        )
    )
    return ["It still depends on a task that you cannot see. Ask its owner to change that."] if hidden else []


def _doubts(decision: Decision, assignee: str | None, *, is_private: bool) -> list[str]:
    if assignee is None or assignee == decision.agent:
        return []
    if is_private:
        return [f"The task is private, so {assignee} may not see it. Share it with share_memory."]
    return list(filter(None, [doubt_about_agent(decision.view, assignee, "task")]))
