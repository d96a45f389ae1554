"""How the server and its projections are doing."""

from dataclasses import KW_ONLY
from typing import Annotated

from pydantic import Field

from mindbus.core.fields import about
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Model, Reply

SWITCH_MODEL = "Run `mindbus model multilingual` to search by meaning in any language."


class ProcessStatus(Model):
    role: str
    pid: int
    state: str


class SetAside(Model):
    position: int
    reason: str


class ProjectionStatus(Model):
    """`lag` counts events; `backlog` counts memories waiting to be embedded."""

    name: str
    position: int
    lag: int
    backlog: int = 0
    problem: str | None = None
    set_aside_count: int = 0
    set_aside: list[SetAside] = Field(default_factory=list)


class JobStatus(Model):
    name: str
    step: str
    done: int
    total: int


class StoreStatus(Reply):
    """`state` is running or degraded; the command line also reports stopped and unresponsive.

    The first `sealed` events are in segments, and the rest in Redis.
    """

    state: str
    home: str
    version: str | None = None
    redis: str | None = None
    qdrant: str | None = None
    model: str | None = None
    log_length: int | None = None
    sealed: int | None = None
    redis_bytes: int | None = None
    redis_limit_bytes: int | None = None
    waiting_calls: int | None = None
    processes: list[ProcessStatus] = Field(default_factory=list)
    projections: list[ProjectionStatus] = Field(default_factory=list)
    jobs: list[JobStatus] = Field(default_factory=list)


class Status(Request[StoreStatus]):
    """Show the processes, the log's length, and each projection's lag and what it set aside."""


class DashboardLink(Reply):
    url: str


class OpenDashboard(Request[DashboardLink]):
    """Have the server serve the dashboard on loopback, and give a link that signs in once. Only for the owner."""

    _: KW_ONLY
    port: Annotated[
        int,
        Field(ge=0, le=65535),
        about("The port, if it is not served yet. 0 keeps the last one, or picks a free one."),
    ] = 0


class StatusOperations:
    open_dashboard = Operation(OpenDashboard, "write", owner_only=True)
    status = Operation(Status, "read", tools="brain", keeps_claims=False)
