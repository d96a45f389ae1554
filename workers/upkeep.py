"""Building the projections anew: on request, after damage, and after an erasure on any host. And indexing."""

import logging
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mindbus.errors import Unavailable, describe
from mindbus.files import write_atomically
from mindbus.projections.database import is_damage
from mindbus.projections.families import erasure
from mindbus.projections.generation import Generation
from mindbus.workers.history import purging
from mindbus.workers.jobs.indexing import index_job
from mindbus.workers.jobs.rebuild import events_job, vectors_job

if TYPE_CHECKING:
    from mindbus.workers.service import Service

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1, 300
BETWEEN_STALLS_SECONDS = 0.1

logger = logging.getLogger(__name__)


class Rebuilt(NamedTuple):
    """A generation, and its digest at the position up to which it was filled."""

    name: str
    position: int
    digest: str


class Upkeep:
    def __init__(self, service: "Service") -> None:
        self._service = service
        self.problem: str | None = None
        # Held from the making of a generation until it serves or is dropped, since a switch removes all others.
        self.turn = threading.RLock()
        self._stopping = threading.Event()

    def start(self) -> None:
        self._service.projector.needs_upkeep.set()
        threading.Thread(target=self._keep_up, name="upkeep", daemon=True).start()

    def close(self) -> None:
        self._stopping.set()
        self._service.projector.needs_upkeep.set()

    @contextmanager
    def fresh_generation(self, check: Callable[[], None]) -> Iterator[Rebuilt]:
        """A replay of the log, which is dropped unless the block switches to it."""
        home = self._service.home
        with self.turn:
            home.require_free_space()
            name = Generation.prepare(home, self._service.log.identify())
            try:
                through = self._service.log.head().position
                yield Rebuilt(name, through, self.fill(name, through, check))
            finally:
                with self._service.projector.using() as serving:
                    if serving.generation.name != name:
                        shutil.rmtree(home.projections / name, ignore_errors=True)

    def fill(self, generation: str, through: int, check: Callable[[], None]) -> str:
        """Gives the digest."""
        service, has_failed = self._service, threading.Event()
        values = {"generation": generation, "through": through}

        def check_both() -> None:
            check()
            if has_failed.is_set():
                raise Unavailable("The replay has failed.")

        with ThreadPoolExecutor(1) as beside:
            vectors = beside.submit(service.vector_jobs.run, "replay", vectors_job, check_both, **values)
            try:
                digest: str = service.jobs.run("replay", events_job, check, **values)
            except BaseException:
                has_failed.set()
                raise
            vectors.result()
        return digest

    def rebuild(self, check: Callable[[], None]) -> Rebuilt:
        with self.fresh_generation(check) as fresh:
            self._service.projector.switch_to(fresh.name)
        return fresh

    def repair(self) -> None:
        with self._service.projector.using() as serving:
            damaged = serving.generation.name
        with self.turn:
            with self._service.projector.using() as serving:
                is_replaced = serving.generation.name != damaged
            if not is_replaced:
                logger.warning("SQLite is damaged, and is rebuilt from the log")
                self.rebuild(self._check)

    def purge(self) -> None:
        """When this returns, no file of the home holds what has been erased so far."""
        service = self._service
        with service.projector.using() as serving:
            service.projector.catch_up(serving)
            with serving.database.snapshot() as db:
                latest, log_id = erasure.latest(db), serving.database.checkpoint.log_id
        if self._purged(log_id) >= latest:
            return
        with self.turn:
            if (purged := self._purged(log_id)) >= latest:
                return
            purging.purge_redis(service, after=purged)
            # Text can linger in a free page, a merged keyword segment or a vector file. New files never had it.
            self.rebuild(self._check)
            purging.purge_other_files(service)
            write_atomically(service.home.purged, f"{log_id} {latest}")

    def _index_vectors(self) -> None:
        def optimize(shard: Path) -> None:
            within = str(shard.relative_to(self._service.home.projections))
            self._service.vector_jobs.run("index", index_job, self._check, shard=within)

        def lull() -> None:
            self._stopping.wait(BETWEEN_STALLS_SECONDS)
            with self._service.turns.taking(is_bulk=True):
                pass

        with self.turn, self._service.projector.using() as serving:
            try:
                if serving.indexer.vectors.needs_indexing():
                    serving.indexer.vectors.reindex(optimize, lull)
            # A panic in Qdrant's Rust code is no Exception.
            except BaseException as error:
                logger.warning("The vectors were not indexed, so search by meaning is slower: %s", describe(error))

    def _purged(self, log_id: str) -> int:
        with suppress(OSError, ValueError):
            return int(self._service.home.purged.read_text().removeprefix(log_id))
        return 0

    def _check(self) -> None:
        if self._stopping.is_set():
            raise Unavailable("The server is stopping. It takes this up when it starts again.")

    def _keep_up(self) -> None:
        projector, delay = self._service.projector, FIRST_RETRY_SECONDS
        while projector.needs_upkeep.wait() and not self._stopping.is_set():
            projector.needs_upkeep.clear()
            try:
                if projector.is_damaged:
                    self.repair()
                self.purge()
                self.problem, delay = None, FIRST_RETRY_SECONDS
                self._index_vectors()
            except Exception as error:
                projector.is_damaged = projector.is_damaged or is_damage(error)
                self.problem = describe(error)
                self._stopping.wait(delay)
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)
                projector.needs_upkeep.set()
