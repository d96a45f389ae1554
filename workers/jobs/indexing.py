"""Building Qdrant Edge's search graph. It holds the interpreter until it ends, so a worker does it, on a copy."""

from contextlib import closing
from pathlib import Path

from mindbus.projections.vectors.edge import EdgeIndex
from mindbus.workers.jobs.queues import JobContext, job


@job
def index_job(context: JobContext, shard: str) -> None:
    with closing(EdgeIndex(context.home.projections / Path(shard))) as index:
        context.report("vectors", 0, index.unindexed())
        index.optimize()
