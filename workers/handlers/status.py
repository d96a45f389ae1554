"""The server's report on itself. It answers even when Redis or a projection is down."""

from collections.abc import Callable
from typing import NamedTuple

from mindbus.client.processes import list_processes
from mindbus.core.limits import MOST_COUNTED
from mindbus.errors import MindbusError, NotAllowed
from mindbus.families.status import (
    SWITCH_MODEL,
    DashboardLink,
    JobStatus,
    OpenDashboard,
    ProjectionStatus,
    SetAside,
    Status,
    StoreStatus,
)
from mindbus.log import connection
from mindbus.log.connection import translated_errors, without_credentials
from mindbus.projections.families import traits
from mindbus.settings import Settings
from mindbus.version import VERSION
from mindbus.workers.jobs.runner import JobRunner
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.indexer import Indexer
from mindbus.workers.runtime.judge import Judge
from mindbus.workers.runtime.live import Live
from mindbus.workers.runtime.projector import Projector
from mindbus.workers.upkeep.archivist import Archivist
from mindbus.workers.upkeep.rebuilding import Upkeep
from mindbus.workers.upkeep.supervisor import DreamSupervisor

SET_ASIDE_SHOWN = 10
PING_SECONDS = 2


class DashboardStarter(NamedTuple):
    """`start` takes a port and gives a link. A server that the command line did not start has none."""

    start: Callable[[int], str] | None


@handles
def status(
    call: Call,
    request: Status,
    settings: Settings,
    projector: Projector,
    jobs: JobRunner,
    upkeep: Upkeep,
    dreams: DreamSupervisor,
    judge: Judge,
    archivist: Archivist,
) -> StoreStatus:
    home, log = projector.home, projector.log
    report = StoreStatus(
        state="running",
        home=str(home.path),
        version=VERSION,
        redis=without_credentials(settings.redis_url) if settings.redis_url else "embedded",
        qdrant=without_credentials(settings.qdrant_url) if settings.qdrant_url else "embedded",
        model=projector.embedder.spec.name,
        waiting_calls=projector.waiting_calls,
        processes=list_processes(home),
        jobs=[job for each in (jobs, upkeep.vector_jobs, dreams.jobs) for job in each.running()],
    )
    head = 0
    try:
        log.ping(PING_SECONDS)
        report.log_length = head = log.length()
        report.sealed = log.sealed().position
        with translated_errors(log.url):
            report.redis_bytes, report.redis_limit_bytes = connection.memory_use(log.redis)
            report.warnings += connection.durability_warnings(log.redis)
            report.warnings += connection.failover_warnings(log.redis, settings.redis_replicas)
        report.warnings += connection.memory_warnings(report.redis_bytes, report.redis_limit_bytes)
        home.require_free_space()
    except MindbusError as error:
        report.state = "degraded"
        report.warnings.append(str(error))
    if archivist.problem and report.state != "degraded":
        report.state = "degraded"
        report.warnings.append(archivist.problem)
    if upkeep.problem and not projector.problem:
        report.warnings.append(f"An erasure or a repair may be unfinished, and is tried again: {upkeep.problem}")
    with projector.using() as live:
        rows = _rows_status(live, head, projector.problem)
        report.projections = [rows, *(_vectors_status(live, each, rows, judge) for each in live.indexers)]
        if not rows.problem and judge.is_far_behind:
            report.jobs.append(JobStatus(name="corrections", step="events", done=judge.position, total=rows.position))
        if projector.embedder.spec.is_default and not rows.problem:
            report.warnings += _unreadable(call, live)
    if any(projection.problem for projection in report.projections):
        report.state = "degraded"
    return report


@handles
def open_dashboard(call: Call, request: OpenDashboard, starter: DashboardStarter) -> DashboardLink:
    if starter.start is None or call.caller.is_remote:
        raise NotAllowed("A link to the dashboard comes only from `mindbus ui`, on the server's host.")
    return DashboardLink(url=starter.start(request.port))


def _unreadable(call: Call, live: Live) -> list[str]:
    with live.view(call.agent, call.now()) as view:
        count = traits.count_foreign(view, MOST_COUNTED)
    some = "1 memory is" if count == 1 else f"{count:,}{' or more' * (count == MOST_COUNTED)} memories are"
    return [f"{some} not in English, which is all that the model reads. {SWITCH_MODEL}"] if count else []


def _rows_status(live: Live, head: int, problem: str | None) -> ProjectionStatus:
    position = live.database.checkpoint.position
    with live.database.snapshot() as db:
        latest = db.execute("SELECT * FROM set_aside ORDER BY position DESC LIMIT ?", (SET_ASIDE_SHOWN,)).fetchall()
        (count,) = db.execute("SELECT count(*) FROM set_aside").fetchone()
    return ProjectionStatus(
        name="sqlite",
        position=position,
        lag=max(head - position, 0),
        problem=problem,
        set_aside_count=count,
        set_aside=[SetAside(**row) for row in latest],
    )


def _vectors_status(live: Live, indexer: Indexer, rows: ProjectionStatus, judge: Judge) -> ProjectionStatus:
    vectors = indexer.vectors
    backlog = vectors.backlog()
    # Events that change no memory leave the vectors nothing to do.
    position = min(vectors.position, rows.position) if backlog else rows.position
    position = (
        min(position, judge.position) if not rows.problem and judge.backlog() and not judge.is_far_behind else position
    )
    set_aside = sorted(vectors.set_aside.copy().items(), reverse=True)
    return ProjectionStatus(
        name="vectors" if indexer is live.indexer else "vectors (earlier model)",
        position=position,
        lag=rows.position + rows.lag - position,
        backlog=backlog,
        problem=indexer.problem,
        set_aside_count=len(set_aside),
        set_aside=[SetAside(position=key, reason=reason) for key, reason in set_aside[:SET_ASIDE_SHOWN]],
    )
