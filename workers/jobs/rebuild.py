"""Replay: fill a new generation from the log. It appends nothing, and touches nothing that is serving."""

from contextlib import closing, suppress

from mindbus.log.connection import redis_url
from mindbus.log.event_log import EventLog
from mindbus.projections.generation import Generation
from mindbus.projections.vectors.embedder import Embedder, ModelSpec, ModelUnavailable
from mindbus.workers.jobs.queues import JobContext, job
from mindbus.workers.projector import read_on


def rebuild(context: JobContext, generation: str) -> None:
    home, settings = context.home, context.settings
    target = Generation(home, settings, generation)
    log = EventLog(redis_url(home, settings), settings.redis_prefix)
    with closing(log), closing(target.database) as database:
        head = log.head().position
        while database.checkpoint.position < head:
            context.report("events", database.checkpoint.position, head)
            database.apply(read_on(log, database).entries)
        # Without the model the vectors are left to the server's own worker, which reports the cause and retries.
        embedder = Embedder(ModelSpec.of(settings, home.path), settings.cache_dir)
        with suppress(ModelUnavailable), closing(target.vectors(embedder)) as vectors:
            total = vectors.backlog()
            context.report("vectors", 0, total)
            vectors.open()
            while vectors.step():
                home.require_free_space()
                context.report("vectors", total - vectors.backlog(), total)


@job
def rebuild_job(context: JobContext, generation: str) -> None:
    rebuild(context, generation)
