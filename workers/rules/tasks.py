"""Adding, claiming and updating tasks. Every change relies on the task's subject, so Redis lets only one through."""

import sqlite3
from collections.abc import Sequence

from mindbus.core.limits import OWNER
from mindbus.errors import Conflict, InvalidInput
from mindbus.families.memories import Filters, memory_subject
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
    TaskMoved,
    TaskPlanned,
    TaskReceipt,
    TaskRewired,
    TaskUpdate,
)
from mindbus.projections.families import seats, tasks
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.workers.rules.agents import doubt_about_agent
from mindbus.workers.rules.deciding import Events, State, rule
from mindbus.workers.rules.keeping import details_of, keep, paragraphs, record_of, rewrite
from mindbus.workers.rules.messages import post
from mindbus.workers.rules.remembering import Draft


class Finished(Conflict):
    """Waiting for the task would not help."""


@rule
def task_add(state: State, request: TaskAdd, project: str | None) -> Events[TaskReceipt]:
    is_claimed = request.status == "in_progress"
    needed = [record_of(state, task_id, "task") for task_id in request.depends_on]
    if is_claimed and any(row["status"] != "completed" for row in needed):
        raise Conflict("A task cannot start before its dependencies are completed. Add it as pending.")
    if is_claimed and request.assignee not in (None, state.agent, state.seat):
        raise InvalidInput(f"Only {request.assignee} may claim what is assigned to it. Add the task as pending.")
    details = {"title": request.title, "description": request.description}
    draft = Draft("task", _text(details), details, status="pending" if is_claimed else request.status)
    task = yield from keep(
        state, request, project, draft, tags=request.tags, salience=SALIENCE_BY_URGENCY[request.priority]
    )
    plan = {"priority": request.priority, "assignee": request.assignee, "depends_on": request.depends_on}
    yield TaskPlanned.model_validate({"id": task.id, **plan})
    if is_claimed:
        yield TaskClaimed(id=task.id, lease=DEFAULT_LEASE_SECONDS * 1000, seat=state.seat)
    warnings = _doubts(state, request.assignee, is_private=task.visibility == "private")
    return TaskReceipt(id=task.id, status=request.status, warnings=warnings)


def claim_task(state: State, request: TaskClaim, project: str | None) -> Events[Claim]:
    """The named task, or the best that is ready, first in `project`. A later view must fill in the reply's `task`."""
    selection = Selection.of(Filters(project=request.project, tags=request.tags))
    only = project if state.view.seat.keeps_to_project and not (request.project or request.any_project) else None
    task_id = request.task_id or tasks.best_ready(state.view, selection, project, only)
    if task_id is None:
        elsewhere = only and tasks.best_ready(state.view, selection, project, None)
        return Claim(warnings=["Only other projects have a task ready. any_project takes one."] if elsewhere else [])
    row, task = _task(state, task_id)
    yield from _claim(state, row, task, request.lease)
    return Claim(id=task_id, claim=task.claims + 1)


@rule
def task_update(state: State, request: TaskUpdate) -> Events[TaskReceipt]:
    if all(value is None for name, value in vars(request).items() if name not in ("task_id", "claim")):
        raise InvalidInput("There is nothing to update. Give a status, result, priority, assignee or other part.")
    row, task = _task(state, request.task_id)
    is_holder = tasks.is_viewers_to_finish(state.view, row["key"])
    if request.claim is not None and (request.claim != task.claims or not is_holder):
        raise Conflict(f"Claim {request.claim} on {task.id} has ended{_where_it_stands(task)}. Take another task.")
    if request.status == "in_progress":
        if request.claim is None and not (is_holder and task.holder == state.view.seat.parent):
            yield from _claim(state, row, task, DEFAULT_LEASE_SECONDS)
    elif (request.status or request.result) and not is_holder:
        _require_standing(state, row, task, request.status)
    texts = {"title": request.title, "description": request.description, "result": request.result}
    details = details_of(row) | {name: text for name, text in texts.items() if text}
    if request.status == "pending" and not request.result:
        details.pop("result", None)
    yield from rewrite(state, row, _text(details), details)
    warnings = yield from _replan(state, row, task, request)
    if request.status not in (None, "in_progress", task.status):
        yield TaskMoved(id=task.id, status=str(request.status), seat=state.seat)
        if task.holder and not is_holder:
            notice = f"I have set the task {task.id} to {request.status}, so your claim on it has ended."
            yield from post(state, SendMessage(task.holder, notice), task.project)
    assignee = None if request.assignee == NOBODY else request.assignee
    warnings += _doubts(state, assignee, is_private=task.visibility == "private")
    return TaskReceipt(id=task.id, status=request.status or task.status, warnings=warnings)


def _text(details: dict[str, str | None]) -> str:
    return paragraphs(details["title"], details.get("description"), result=details.get("result"))


def _task(state: State, task_id: str) -> tuple[sqlite3.Row, Task]:
    row = record_of(state, task_id, "task")
    return row, tasks.describe(state.view, [row["key"]])[0]


def _where_it_stands(task: Task) -> str:
    if task.holder:
        return f", and {task.holder} holds it"
    return f", and {task.completed_by} completed it" if task.completed_by else f", and it is {task.status}"


def _held(task: Task, state: State) -> Conflict:
    agent = state.seat or state.agent
    who = f"{agent} (you, or another process with your name)" if task.holder == agent else task.holder
    until = f"{task.lease_expires_at:%Y-%m-%dT%H:%M:%SZ}"
    return Conflict(f"{task.id} is held by {who}, until {until} unless renewed. Take another with task_claim.")


def _claim(state: State, row: sqlite3.Row, task: Task, seconds: float) -> Events[None]:
    if task.holder:
        raise _held(task, state)
    if task.status in tasks.FINISHED:
        raise Finished(f"{task.id} was {task.status} by {row['status_by'] or row['owner']}. Take another task.")
    if not tasks.is_for_viewer(state.view, row["key"]):
        raise Conflict(f"{task.id} is assigned to {task.assignee}. Take another, or reassign it with task_update.")
    if task.status == "blocked":
        raise Conflict(f"{task.id} is blocked. Set it to pending with task_update once it can go on.")
    if not task.ready:
        waits_for = ", ".join(task.waiting_on) or "a task that you cannot see"
        raise Conflict(f"{task.id} waits for {waits_for:.200}. Take another, pass `wait`, or change its depends_on.")
    state.relied_on.update(map(memory_subject, tasks.dependency_ids(state.view, row["key"])))
    yield TaskClaimed(id=task.id, lease=round(seconds * 1000), seat=state.seat)


def _require_standing(state: State, row: sqlite3.Row, task: Task, status: str | None) -> None:
    """The holder speaks for a held task, though its owner may take it back. One that lost its claim does not."""
    is_taking_back = state.agent in (row["owner"], OWNER) and status in ("pending", "blocked", "cancelled")
    if is_taking_back and task.status not in tasks.FINISHED:
        return
    if task.status in tasks.FINISHED and status == "pending" and state.agent in (row["owner"], row["status_by"], OWNER):
        return
    if tasks.has_lost_claim(state.view, row["key"]):
        remedy = "Claim it again" if task.status == "pending" else "Take another task"
        raise Conflict(f"Your claim on {task.id} has ended{_where_it_stands(task)}. {remedy}.")
    if task.holder:
        raise _held(task, state)
    if task.status in tasks.FINISHED and status:
        by = row["status_by"] or row["owner"]
        raise Conflict(f"{task.id} was {task.status} by {by} already. {by} or its owner may set it to pending again.")
    if status == "completed" and state.agent != row["owner"] and not tasks.is_for_viewer(state.view, row["key"]):
        raise Conflict(f"{task.id} is assigned to {task.assignee}. Reassign it first, with task_update.")
    if status == "completed" and task.status == "pending" and not task.ready:
        raise Conflict(f"{task.id} waits for other tasks. Complete those first, or change depends_on.")


def _replan(state: State, row: sqlite3.Row, task: Task, request: TaskUpdate) -> Events[list[str]]:
    if request.priority is None and request.assignee is None and request.depends_on is None:
        return []
    hidden = []
    depends_on: Sequence[str] = tasks.dependency_ids(state.view, row["key"])
    if request.depends_on is not None:
        needed = [record_of(state, task_id, "task")["key"] for task_id in request.depends_on]
        if tasks.is_needed_by(state.view, row["key"], needed):
            raise Conflict(f"That would make {task.id} wait for itself. Leave out the task that depends on it.")
        # What the caller cannot see, it cannot mean to drop.
        hidden = [id_ for id_ in depends_on if not lookup.find(state.view, id_, or_deleted=True)]
        depends_on = [*request.depends_on, *hidden]
    yield (TaskPlanned if request.depends_on is None else TaskRewired)(
        id=task.id,
        priority=request.priority or task.priority,
        assignee=None if request.assignee == NOBODY else request.assignee or task.assignee,
        depends_on=list(depends_on),
    )
    return ["It still depends on a task that you cannot see. Ask its owner to change that."] if hidden else []


def _doubts(state: State, assignee: str | None, *, is_private: bool) -> list[str]:
    if assignee is None or assignee == state.agent or seats.at_address(state.view, assignee):
        return []
    if is_private:
        return [f"The task is private, so {assignee} may not see it. Share it with share_memory."]
    return list(filter(None, [doubt_about_agent(state.view, assignee, "task")]))
