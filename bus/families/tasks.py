"""Tasks, and the claims that give each to one agent at a time."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from mindbus.core.fields import AgentName, Count, Duration, Limit, Name, Names, Seconds, Text, about
from mindbus.core.filters import AgentFilter, ProjectFilter, TagFilter
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model, Receipt, Reply
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.memories import MemoryEvent, Storing
from mindbus.families.records import MemoryMarked, Stored, Urgency

TaskStatus = Literal["pending", "in_progress", "blocked", "completed", "cancelled"]
Lapse = Literal["expired", "ended"]
DEFAULT_LEASE_SECONDS = 900
NOBODY = "none"
DEPENDENCIES_SUBJECT = "dependencies"


class TaskPlanned(MemoryEvent):
    """A task's whole plan, given when it is added and again when any of it changes."""

    name = "task.planned"

    priority: str
    assignee: str | None = None
    depends_on: list[str]

    def memory_ids(self) -> Sequence[str]:
        return [self.id, *self.depends_on]


class TaskRewired(TaskPlanned):
    """A plan that changes a task's dependencies. Two at once could close a circle, so they share a subject."""

    name = "task.rewired"

    def subjects(self, agent: str) -> Sequence[str]:
        return [*super().subjects(agent), DEPENDENCIES_SUBJECT]


class TaskClaimed(MemoryEvent):
    """The claim lasts until its seat, or else its agent, has not been active for `lease` milliseconds."""

    name = "task.claimed"

    lease: int
    seat: str | None = None


class TaskMoved(MemoryMarked):
    """Ends any claim."""

    name = "task.moved"

    seat: str | None = None


class ClaimLapsed(MemoryEvent):
    """A seat's claim ran out, or the seat ended."""

    name = "task.lapsed"

    seat: str
    reason: Lapse


class LapsedClaim(Model):
    """A claim that ran out, or whose seat ended. `taken_by` made the next one."""

    holder: str
    at: datetime
    reason: Lapse
    taken_by: str | None = None


class Task(Stored):
    """`waiting_on` lists the dependencies that are not completed. `claims` counts how often it was claimed."""

    title: str
    description: str | None = None
    result: str | None = None
    status: str
    priority: str
    assignee: str | None
    holder: str | None
    lease_expires_at: datetime | None
    claims: int
    completed_by: str | None
    depends_on: list[str]
    waiting_on: list[str]
    ready: bool
    lapses: list[LapsedClaim] = Field(default_factory=list)


class TaskReceipt(Receipt):
    status: str


class Claim(Reply):
    """False, and without `id`, if no task was ready. `claim` numbers this claim among the task's."""

    id: str | None = None
    claim: int | None = None
    task: Task | None = None

    def __bool__(self) -> bool:
        return self.id is not None


class TaskAdd(Storing, Request[TaskReceipt]):
    """Add a task to the pool, for any agent to claim once its dependencies are completed."""

    title: Annotated[Text, about("What is to be done, in a line.")]
    _: KW_ONLY
    description: Annotated[Text | None, about("All that another agent needs to do it.")] = None
    priority: Annotated[Urgency, about("Higher ones are claimed first.")] = "medium"
    assignee: Annotated[AgentName | None, about("Only this agent may claim it.")] = None
    depends_on: Annotated[Names, about("Ids of tasks that must be completed first.")] = ()
    status: Annotated[TaskStatus, about("in_progress claims it for you at once.", rare=True)] = "pending"
    tags: Annotated[Names, about("Labels to claim and filter by.", rare=True)] = ()


class TaskList(AsOf, Request[Listing[Task]]):
    """List tasks by priority, with who holds each and what it waits for."""

    _: KW_ONLY
    status: Annotated[
        TaskStatus | Literal["open", "waiting", "finished"] | None,
        about(
            "Only this status. open is any unfinished one, waiting is held back, and finished gives the latest first."
        ),
    ] = None
    ready: Annotated[bool, about("Only those that can be claimed now.")] = False
    priority: Annotated[Urgency | None, about("Only this priority.")] = None
    assignee: Annotated[AgentFilter, about("Only those assigned to or held by this agent.")] = None
    project: Annotated[ProjectFilter, about("Only this project's.")] = None
    tags: Annotated[TagFilter, about("Only those with all of these tags.")] = ()
    task_ids: Annotated[Names, about("Only these tasks.")] = ()
    limit: Annotated[Limit, about("At most this many.")] = 50
    offset: Annotated[Count, about("Skip this many.")] = 0


class TaskClaim(Request[Claim]):
    """Take a task; one agent wins. Any call of yours renews the claim, and silence returns the task to the pool."""

    task_id: Annotated[Name | None, about("Default: the best ready task.")] = None
    _: KW_ONLY
    wait: Annotated[Seconds, about("Seconds to wait when none is ready.")] = 0
    lease: Annotated[Duration, about("Seconds of silence after which the claim ends.")] = DEFAULT_LEASE_SECONDS
    project: Annotated[ProjectFilter, about("Only this project's. Default: any, or in a window, its own.")] = None
    any_project: Annotated[bool, about("Take from other projects too.")] = False
    tags: Annotated[TagFilter, about("Only one with all of these tags.", rare=True)] = ()


class TaskUpdate(MayHoldSecrets, Request[TaskReceipt]):
    """Complete a task that you hold, give it back (pending), or change it."""

    task_id: Annotated[Name, about("The task's id.")]
    _: KW_ONLY
    status: Annotated[TaskStatus | None, about("in_progress claims it.")] = None
    result: Annotated[Text | None, about("What came of it, or what blocks it.")] = None
    title: Annotated[Text | None, about("The new title.", rare=True)] = None
    description: Annotated[Text | None, about("The new description.", rare=True)] = None
    priority: Annotated[Urgency | None, about("The new priority.", rare=True)] = None
    assignee: Annotated[AgentName | None, about(f"Who may claim it; {NOBODY} opens it to all.", rare=True)] = None
    depends_on: Annotated[Names | None, about("Replaces its dependencies.", rare=True)] = None
    claim: Annotated[
        Count | None, about("Refuse unless this claim still stands. For processes that share a name.", rare=True)
    ] = None


class TaskOperations:
    task_add = Operation(TaskAdd, "write", tools="core brainctl")
    task_list = Operation(TaskList, "read", tools="brainctl")
    task_claim = Operation(TaskClaim, "write", tools="core brainctl")
    task_update = Operation(TaskUpdate, "write", tools="core brainctl")
