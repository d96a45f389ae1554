"""Handing part of a long load to the RQ workers that are there, on any host. What they embed goes into the cache."""

import logging
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from mindbus.errors import MindbusError, describe
from mindbus.log.connection import open_redis, redis_url
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.settings import Settings
from mindbus.workers.runtime.projector import Projector

if TYPE_CHECKING:
    from rq import Queue
    from rq.job import Job

LOOK_EVERY_SECONDS, COLLECT_EVERY_SECONDS = 1.0, 0.05
MEMORIES_A_JOB, JOBS_A_WORKER = 64, 2
# A job that takes longer is given up. The server comes to its memories anyway.
JOB_SECONDS = 60

logger = logging.getLogger(__name__)


class Delegator:
    """The server works from the start of its backlog, and the workers from the end, until they meet."""

    def __init__(self, settings: Settings, projector: Projector) -> None:
        self._settings, self._projector = settings, projector
        self._redis = open_redis(redis_url(projector.home, settings), decode=False)
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._watch, name="delegator", daemon=True).start()

    def close(self) -> None:
        self._stopping.set()
        self._redis.close()

    def _watch(self) -> None:
        pause = LOOK_EVERY_SECONDS
        while not self._stopping.wait(pause):
            pause = LOOK_EVERY_SECONDS
            try:
                if self._projector.live.indexer.is_in_bulk:
                    self._delegate()
            except Exception as error:
                pause = JOB_SECONDS
                if not self._stopping.is_set():
                    logger.warning("Workers do not help with embedding: %s", describe(error))

    def _delegate(self) -> None:
        from mindbus.workers.jobs.embedding import embedding_job
        from mindbus.workers.jobs.queues import EMBEDDER, Worker, queue_of

        queue: Queue = queue_of(EMBEDDER, self._projector.home, self._settings, self._redis)
        jobs: dict[Job, float] = {}
        before = None
        try:
            while (workers := Worker.count(queue=queue)) and not self._stopping.wait(COLLECT_EVERY_SECONDS):
                with self._projector.using() as live:
                    vectors = live.indexer.vectors
                    jobs = {job: due for job, due in jobs.items() if not _collect(job, due, vectors)}
                    while len(jobs) < JOBS_A_WORKER * workers and (waiting := vectors.latest(MEMORIES_A_JOB, before)):
                        before = min(waiting)
                        if not (keys := [key for key, is_cached in waiting.items() if not is_cached]):
                            continue
                        values = {"model": vectors.embedder.spec.key, "positions": keys}
                        job = queue.enqueue_call(
                            embedding_job, kwargs=values, timeout=-1, ttl=JOB_SECONDS, result_ttl=JOB_SECONDS
                        )
                        jobs[job] = time.monotonic() + JOB_SECONDS
                if not jobs:
                    return
        finally:
            for job in jobs:
                with suppress(Exception):
                    job.delete()


def _collect(job: "Job", due: float, vectors: VectorProjection) -> bool:
    """Tells whether the job is over."""
    from mindbus.workers.jobs.embedding import unpacked

    if not job.is_finished:
        if time.monotonic() > due:
            raise MindbusError("a job was not done in time.")
        return False
    outcome = job.return_value(refresh=True) or {}
    job.delete()
    if "error" in outcome or not outcome.get("result"):
        raise MindbusError(outcome.get("error", {}).get("message", "a worker is set to another model."))
    vectors.take_in(job.kwargs["positions"], unpacked(outcome["result"]))
    return True
