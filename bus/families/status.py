"""How the server and its projections are doing."""

from pydantic import Field

from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Model, Reply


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
    """`state` is running or degraded; the command line also reports stopped and unresponsive."""

    state: str
    home: str
    version: str | None = None
    redis: str | None = None
    qdrant: str | None = None
    model: str | None = None
    log_length: int | None = None
    processes: list[ProcessStatus] = Field(default_factory=list)
    projections: list[ProjectionStatus] = Field(default_factory=list)
    jobs: list[JobStatus] = Field(default_factory=list)


class Status(Request[StoreStatus]):
    """Show the processes, the log's length, and each projection's lag and what it set aside."""


class StatusOperations:
    status = Operation(Status, "read", tools="brain")
