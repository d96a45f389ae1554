"""The queues, and what a job can use while it runs. Jobs take and give plain JSON values; nothing is pickled."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any

from redis import Redis, RedisError
from rq import Queue, SimpleWorker, get_current_job
from rq.serializers import JSONSerializer

from mindbus.client.processes import show_stacks_on_request
from mindbus.errors import MindbusError, describe
from mindbus.home import Home
from mindbus.log.connection import open_redis, redis_url, translated_errors
from mindbus.settings import Settings, load_settings

PROGRESS_EVERY_SECONDS = 0.1
# Long enough for a job that holds the interpreter for a while, as building an index does.
PULSE_SECONDS = 60
WORKER_ROLES = ("worker", "indexer", "dreamer")
# A server starts no worker for this role, but makes use of those that are there.
EMBEDDER = "embedder"
_SHARED_QUEUES = {"dreamer": "dreams", EMBEDDER: "embedding"}


class JobContext:
    """A job's surroundings: the worker's own home and settings, and a way to tell how far it is."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self.home = home
        self.settings = settings
        self._step, self._reported_at = "", 0.0

    def report(self, step: str, done: int, total: int) -> None:
        job = get_current_job()
        if job and (step != self._step or time.monotonic() - self._reported_at > PROGRESS_EVERY_SECONDS):
            self._step, self._reported_at = step, time.monotonic()
            job.meta["progress"] = {"step": step, "done": done, "total": total}
            job.save_meta()  # type: ignore[no-untyped-call]


def pulse_key(job_id: str) -> str:
    return f"rq:pulse:{job_id}"


@contextmanager
def _beating() -> Iterator[None]:
    """A key that expires soon after this process ends tells any host that the job is no longer being run."""
    running, done = get_current_job(), threading.Event()

    def beat() -> None:
        while running:
            with suppress(RedisError):
                running.connection.set(pulse_key(running.id), 1, ex=PULSE_SECONDS)
            if done.wait(PULSE_SECONDS / 4):
                return

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def job(work: Callable[..., Any]) -> Callable[..., dict[str, Any]]:
    """Make `work(context, **values)` an RQ job whose result, or error, can be told to the caller."""

    @wraps(work)
    def run(**values: Any) -> dict[str, Any]:
        try:
            home = Home()
            with _beating():
                return {"result": work(JobContext(home, load_settings(home)), **values)}
        except Exception as error:
            code = error.code if isinstance(error, MindbusError) else MindbusError.code
            return {"error": {"code": code, "message": describe(error)}}

    return run


def queue_of(role: str, home: Home, settings: Settings, connection: Redis) -> Queue:
    """Workers on every host share the dreams and the embedding. Other jobs need a worker with this home's files."""
    name = _SHARED_QUEUES.get(role) or f"{home.identity()}-{role}"
    return Queue(f"{settings.redis_prefix}-{name}", connection=connection, serializer=JSONSerializer)


class Worker(SimpleWorker):
    def subscribe(self) -> None:
        """Take no commands by pub/sub. Leaving that channel can block for a minute, while the next job waits."""


def work(home: Home, settings: Settings, *, burst: bool, only: str | None = None) -> None:
    """Run jobs in this process. Nothing forks, since a fork beside the model's threads is not safe."""
    show_stacks_on_request()
    os.environ["MINDBUS_HOME"] = str(home.path)
    url = redis_url(home, settings)
    with translated_errors(url), open_redis(url, timeout=None, decode=False) as connection:
        worker = Worker(
            [queue_of(role, home, settings, connection) for role in (*WORKER_ROLES, EMBEDDER) if only in (None, role)],
            connection=connection,
            serializer=JSONSerializer,
            log_job_description=False,
        )
        worker.work(burst=burst, logging_level="WARNING" if burst else "INFO")
