"""The server's report on itself. It answers even when Redis or a projection is down."""

from mindbus.client.processes import list_processes
from mindbus.errors import MindbusError, NotAllowed
from mindbus.families.status import DashboardLink, OpenDashboard, ProjectionStatus, SetAside, Status, StoreStatus
from mindbus.log.connection import (
    durability_warnings,
    memory_use,
    memory_warnings,
    translated_errors,
    without_credentials,
)
from mindbus.version import VERSION
from mindbus.workers.call import Call, handles
from mindbus.workers.indexer import Indexer
from mindbus.workers.serving import Serving

SET_ASIDE_SHOWN = 10
PING_SECONDS = 2


@handles
def status(call: Call, request: Status) -> StoreStatus:
    service, settings = call.service, call.service.settings
    report = StoreStatus(
        state="running",
        home=str(service.home.path),
        version=VERSION,
        redis=without_credentials(settings.redis_url) if settings.redis_url else "embedded",
        qdrant=without_credentials(settings.qdrant_url) if settings.qdrant_url else "embedded",
        model=service.projector.embedder.spec.name,
        processes=list_processes(service.home),
        jobs=[job for each in (service.jobs, service.vector_jobs, service.dreams.jobs) for job in each.running()],
    )
    head = 0
    try:
        service.log.ping(PING_SECONDS)
        head = service.log.head().position
        report.log_length = service.log.length()
        with translated_errors(service.log.url):
            report.redis_bytes, report.redis_limit_bytes = memory_use(service.log.redis)
            report.warnings += durability_warnings(service.log.redis)
        report.warnings += memory_warnings(report.redis_bytes, report.redis_limit_bytes)
        service.home.require_free_space()
    except MindbusError as error:
        report.state = "degraded"
        report.warnings.append(str(error))
    if service.upkeep.problem and not service.projector.problem:
        report.warnings.append(
            f"An erasure or a repair may be unfinished, and is tried again: {service.upkeep.problem}"
        )
    with service.projector.using() as serving:
        rows = _rows_status(serving, head, service.projector.problem)
        report.projections = [rows, *(_vectors_status(serving, each, rows) for each in serving.indexers)]
    if any(projection.problem for projection in report.projections):
        report.state = "degraded"
    return report


@handles
def open_dashboard(call: Call, request: OpenDashboard) -> DashboardLink:
    call.require_owner()
    if call.service.dashboard is None or call.caller.is_remote:
        raise NotAllowed("A link to the dashboard comes only from `mindbus ui`, on the server's host.")
    return DashboardLink(url=call.service.dashboard(request.port))


def _rows_status(serving: Serving, head: int, problem: str | None) -> ProjectionStatus:
    position = serving.database.checkpoint.position
    with serving.database.snapshot() as db:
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


def _vectors_status(serving: Serving, indexer: Indexer, rows: ProjectionStatus) -> ProjectionStatus:
    vectors = indexer.vectors
    backlog = vectors.backlog()
    # Events that change no memory leave the vectors nothing to do.
    position = min(vectors.position, rows.position) if backlog else rows.position
    set_aside = sorted(vectors.set_aside.copy().items(), reverse=True)
    return ProjectionStatus(
        name="vectors" if indexer is serving.indexer else "vectors (earlier model)",
        position=position,
        lag=rows.position + rows.lag - position,
        backlog=backlog,
        problem=indexer.problem,
        set_aside_count=len(set_aside),
        set_aside=[SetAside(position=key, reason=reason) for key, reason in set_aside[:SET_ASIDE_SHOWN]],
    )
