"""Work on the projections' files, one piece at a time: replaying, purging after an erasure, indexing, snapshots."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from mindbus.errors import Unavailable, describe
from mindbus.files import write_atomically
from mindbus.log.sealing import Sealer
from mindbus.projections.families import erasure
from mindbus.projections.generations.generation import Generation
from mindbus.projections.store.database import is_damage, mark_at
from mindbus.settings import Settings
from mindbus.workers.jobs.indexing import index_job
from mindbus.workers.jobs.replaying import events_job, snapshots_job, vectors_job
from mindbus.workers.jobs.runner import JobRunner
from mindbus.workers.runtime.pacing import Turns
from mindbus.workers.runtime.projector import Projector
from mindbus.workers.upkeep import purging

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1, 300
BETWEEN_STALLS_SECONDS = 0.1
LOOK_EVERY_SECONDS = 10
# An erased text's vectors and hashes are in no reply, but stay in the files until a replay, which comes after this.
SWEEP_AFTER_SECONDS = 600
# Snapshots wait while the disk has less room than so many times SQLite's size.
ROOM_FOR_SNAPSHOTS = 10

logger = logging.getLogger(__name__)


class Rebuilt(NamedTuple):
    """A generation, and its digest at the position up to which it was filled."""

    name: str
    position: int
    digest: str


class _MakeWay(Exception):
    """Ends work that nobody waits for, since someone waits for an erasure."""


class Upkeep:
    def __init__(self, settings: Settings, projector: Projector, jobs: JobRunner, turns: Turns, sealer: Sealer) -> None:
        self._sealer = sealer
        self._home, self._settings, self._projector, self._turns = projector.home, settings, projector, turns
        self._jobs, self.vector_jobs = jobs, JobRunner(self._home, settings, "indexer")
        self.problem: str | None = None
        # Held from the making of a generation until it serves or is dropped, since a switch removes all others.
        self.turn = threading.RLock()
        # Held while the log's text is copied into files, and while it is taken out of them. It comes after `turn`.
        self.copying = threading.RLock()
        self._purging, self._stopping = threading.Lock(), threading.Event()
        self._purged_at = time.monotonic()
        # The generation and the erasure up to which a Qdrant server has been cleared of what is not wanted.
        self._cleared = "", 0

    def start(self) -> None:
        self._projector.needs_upkeep.set()
        threading.Thread(target=self._keep_up, name="upkeep", daemon=True).start()

    def close(self) -> None:
        self._stopping.set()
        self._projector.needs_upkeep.set()
        self.vector_jobs.close()

    @contextmanager
    def fresh_generation(self, check: Callable[[], None]) -> Iterator[Rebuilt]:
        """A replay of the log, which is dropped unless the block switches to it."""
        home = self._home
        with self.turn, self.copying:
            home.require_free_space()
            name = Generation.prepare(home, self._projector.log.identify())
            try:
                through = self._projector.log.head().position
                yield Rebuilt(name, through, self.fill(name, through, check))
            finally:
                with self._projector.using() as live:
                    if live.generation.name != name:
                        # It may still be writing there, and would make the folder again.
                        self.vector_jobs.end_worker()
                        shutil.rmtree(home.projections / name, ignore_errors=True)
                self._cleared = "", 0
                # If Qdrant is away, this is tried again.
                with suppress(Unavailable):
                    self._clear_qdrant()
                self._projector.needs_upkeep.set()

    def fill(self, generation: str, through: int, check: Callable[[], None]) -> str:
        """Gives the digest."""
        has_failed = threading.Event()
        values: dict[str, Any] = {"generation": generation, "through": through}

        def check_both() -> None:
            check()
            if has_failed.is_set():
                raise Unavailable("The replay has failed.")

        with ThreadPoolExecutor(1) as beside:
            vectors = beside.submit(self.vector_jobs.run, "replay", vectors_job, check_both, **values)
            try:
                digest: str = self._jobs.run("replay", events_job, check, **values)
            except BaseException:
                has_failed.set()
                raise
            vectors.result()
        return digest

    def rebuild(self, check: Callable[[], None]) -> Rebuilt:
        with self.fresh_generation(check) as fresh:
            self._projector.switch_to(fresh.name)
        return fresh

    def repair(self) -> None:
        with self._projector.using() as live:
            damaged = live.generation.name
        with self.turn:
            with self._projector.using() as live:
                is_replaced = live.generation.name != damaged
            if not is_replaced:
                logger.warning("SQLite is damaged, and is rebuilt from the log")
                self.rebuild(self._check)

    def purge(self) -> None:
        """When this returns, no file of the home holds what has been erased so far."""
        log = self._projector.log
        with self._projector.using() as live:
            self._projector.catch_up(live)
            with live.database.snapshot() as db:
                latest = erasure.latest(db)
                done = f"{live.database.checkpoint.log_id} {latest} {mark_at(db, latest)}"
        if self._position_in(self._home.purged) >= latest:
            return
        with self._purging:
            if (purged := self._position_in(self._home.purged)) >= latest:
                return
            with self.copying, self._projector.using() as live:
                going = purging.erased_after(live, log, purged)
                is_clean = purging.rows_are_clean(live, going)
                purging.purge_log(log, self._sealer, going, is_ours=not self._settings.redis_url)
                purging.purge_other_files(self._home, live, going)
            if not is_clean:
                # New files never had it.
                self._rebuild_and_sweep(self._check)
                write_atomically(self._projector.live.generation.folder / self._home.purged.name, done)
            write_atomically(self._home.purged, done)
            self._purged_at = time.monotonic()

    def finish_erasing(self) -> None:
        """As `purge`, and a Qdrant server has no point of it either."""
        self.purge()
        self._clear_qdrant()

    def _clear_qdrant(self) -> None:
        if not self._settings.qdrant_url:
            return
        with self._projector.using() as live:
            with live.database.snapshot() as db:
                wanted = live.generation.name, erasure.latest(db)
            if wanted == self._cleared:
                return
            try:
                keys = purging.keys_erased(live, self._cleared[1])
                live.generation.remove_remote_points(keys, self._projector.embedder.spec.key)
            except Exception as error:
                raise Unavailable(f"The Qdrant server may hold vectors that are to go ({describe(error)}).") from error
            self._cleared = wanted

    def _rebuild_and_sweep(self, check: Callable[[], None]) -> None:
        self.rebuild(check)
        with self._projector.using() as live:
            purging.drop_unused_embeddings(live)

    def _sweep(self) -> None:
        files = self._projector.live.generation.folder / self._home.purged.name, self._home.purged
        swept, purged = map(self._position_in, files)
        if swept < purged and time.monotonic() - self._purged_at > SWEEP_AFTER_SECONDS:
            # If it fails, it waits as long again.
            self._purged_at = time.monotonic()
            self._rebuild_and_sweep(self._check_and_make_way)

    def _take_snapshots(self) -> None:
        with self._projector.using() as live:
            wanted, log_id = live.past.wanted(), live.database.checkpoint.log_id
            if live.past.snapshots.at_hand(wanted) == wanted or live.indexer.is_in_a_burst or live.indexer.is_in_bulk:
                return
            if self._home.free_bytes() < ROOM_FOR_SNAPSHOTS * live.database.path.stat().st_size:
                return
        with self.turn, self.copying:
            try:
                self.snapshot(log_id, wanted, self._check_and_make_way)
            except _MakeWay:
                self.vector_jobs.end_worker()
                raise

    def snapshot(self, log_id: str, wanted: dict[int, str], check: Callable[[], None]) -> None:
        self.vector_jobs.run("snapshots", snapshots_job, check, is_background=True, log_id=log_id, wanted=wanted)

    def _index_vectors(self) -> None:
        def optimize(shard: Path) -> None:
            within = str(shard.relative_to(self._home.projections))
            self.vector_jobs.run("index", index_job, self._check, is_background=True, shard=within)

        def lull() -> None:
            self._stopping.wait(BETWEEN_STALLS_SECONDS)
            with self._turns.taking(is_bulk=True):
                pass

        with self.turn, self._projector.using() as live:
            try:
                if live.indexer.vectors.needs_indexing():
                    live.indexer.vectors.reindex(optimize, lull)
            # A panic in Qdrant's Rust code is no Exception.
            except BaseException as error:
                logger.warning("The vectors were not indexed, so search by meaning is slower: %s", describe(error))

    def _position_in(self, file: Path) -> int:
        """0 unless it is of this very history. The last release wrote no mark."""
        with suppress(OSError, ValueError), self._projector.using() as live, live.database.snapshot() as db:
            log_id, position, *mark = file.read_text().split()
            known = mark_at(db, int(position))
            if log_id == live.database.checkpoint.log_id and known is not None and mark in ([], [str(known)]):
                return int(position)
        return 0

    def _check(self) -> None:
        if self._stopping.is_set():
            raise Unavailable("The server is stopping. It takes this up when it starts again.")

    def _check_and_make_way(self) -> None:
        self._check()
        if self._purging.locked():
            raise _MakeWay

    def _keep_up(self) -> None:
        projector, delay = self._projector, FIRST_RETRY_SECONDS
        while True:
            is_needed = projector.needs_upkeep.wait(LOOK_EVERY_SECONDS)
            if self._stopping.is_set():
                return
            if is_needed:
                projector.needs_upkeep.clear()
            try:
                if projector.is_damaged:
                    self.repair()
                if is_needed:
                    self.finish_erasing()
                    self.problem = None
                    self._index_vectors()
                else:
                    self._sweep()
                    self._take_snapshots()
                self.problem, delay = None, FIRST_RETRY_SECONDS
            except _MakeWay:
                continue
            except Exception as error:
                projector.is_damaged = projector.is_damaged or is_damage(error)
                self.problem = describe(error)
                self._stopping.wait(delay)
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)
                projector.needs_upkeep.set()
