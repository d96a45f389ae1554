"""Leases on paths, so that two agents do not edit one file."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from mindbus.core.events import Event
from mindbus.core.fields import Count, Duration, Limit, Name, Paths, Seconds, about
from mindbus.core.filters import AgentFilter, ProjectFilter
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model
from mindbus.families.tasks import DEFAULT_LEASE_SECONDS, Lapse


def leases_subject(project: str) -> str:
    return f"leases:{project}"


class Place(Model):
    """A path or glob from a project's root. Outside any project, `project` is empty.

    `repository` is the repository's own project, if the caller gave it another name. `is_file` is set if known.
    """

    project: str
    path: str
    repository: str | None = None
    is_file: bool | None = None

    @property
    def roots(self) -> set[str]:
        return {self.project, self.repository or self.project}


class LeaseEvent(Event):
    places: list[Place]
    seat: str | None = None

    def subjects(self, agent: str) -> Sequence[str]:
        return sorted({leases_subject(root) for place in self.places for root in place.roots})


class LeaseAcquired(LeaseEvent):
    name = "lease.acquired"

    expires_at: int


class LeaseReleased(LeaseEvent):
    """`holder` is the agent whose leases these were, if the store's owner broke them."""

    name = "lease.released"
    is_relief = True

    holder: str | None = None


class LeaseLapsed(LeaseEvent):
    """A seat's leases ran out, or the seat ended."""

    name = "lease.lapsed"
    is_relief = True

    reason: Lapse


class EditStopped(Event):
    """An edit or a commit met another's lease. With `warned`, it was let through."""

    name = "lease.enforced"

    seat: str | None = None
    holder: str
    project: str
    paths: list[str]
    action: Literal["edit", "commit"]
    warned: bool = False


class Lease(Model):
    """`holder` is a seat's address, or the name of an agent that has no seat."""

    path: str
    project: str | None
    holder: str
    expires_at: datetime


class LeaseAcquire(Request[Listing[Lease]]):
    """Reserve files before you edit them: all of them, or none and an error that names the holder. Repeat to renew."""

    paths: Annotated[Paths, Field(min_length=1), about("Files, folders or globs such as src/**/*.py.")]
    _: KW_ONLY
    seconds: Annotated[Duration, about("How long to hold them.")] = DEFAULT_LEASE_SECONDS
    wait: Annotated[Seconds, about("Seconds to wait for another's lease to end.")] = 0
    project: Annotated[
        Name | None, about("Take the paths from this project's root. Default: your repository.", rare=True)
    ] = None


class LeaseRelease(Request[Listing[Lease]]):
    """Give up leases of yours on files. Gives those that were released."""

    paths: Annotated[Paths, about("As you acquired them, or a glob over them. Default: all of yours.")] = ()
    _: KW_ONLY
    project: Annotated[
        Name | None, about("Take the paths from this project's root. Default: your repository.", rare=True)
    ] = None
    holder: Annotated[
        Name | None, about("Break this holder's, named as lease_list does. Only for the store's owner.", rare=True)
    ] = None


class LeaseList(AsOf, Request[Listing[Lease]]):
    """List the leases on files, or find out who holds some."""

    paths: Annotated[Paths, about("Only leases that overlap these.")] = ()
    _: KW_ONLY
    project: Annotated[ProjectFilter, about("Only this project's.")] = None
    agent_filter: Annotated[AgentFilter, about("Only this agent's.")] = None
    limit: Annotated[Limit, about("At most this many.")] = 100
    offset: Annotated[Count, about("Skip this many.")] = 0


class LeaseOperations:
    lease_acquire = Operation(LeaseAcquire, "write", tools="team")
    lease_release = Operation(LeaseRelease, "write", tools="team")
    lease_list = Operation(LeaseList, "read")
