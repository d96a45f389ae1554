"""The worker that keeps one vector projection up with SQLite."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mindbus.errors import describe
from mindbus.home import Home
from mindbus.projections.vectors.embedder import CORES
from mindbus.projections.vectors.projection import VectorProjection

# A flush stalls the whole process for about 10 ms, so it waits for a lull, but not for ever.
FLUSH_AFTER_IDLE_SECONDS = 2
FLUSH_AT_LEAST_EVERY_SECONDS = 30
LONGEST_RETRY_SECONDS = 30
# Unless a recall is waiting, embedding holds back until a lull, to leave the cores to a burst of writes.
BURST_GAP_SECONDS, LULL_SECONDS, LONGEST_HOLD_BACK_SECONDS = 0.03, 0.06, 2
# So many memories, or so much text, take several seconds to embed.
BULK, BULK_CHARACTERS = 500, 100_000
# For so long after a search, and after a write, embedding leaves a core to the agents.
AFTER_A_SEARCH_SECONDS, AFTER_A_WRITE_SECONDS = 1, 0.1
SKETCHED_AT_ONCE, SKETCHING_SECONDS = 256, 0.25

logger = logging.getLogger(__name__)


class Indexer:
    def __init__(
        self,
        home: Home,
        vectors: VectorProjection,
        on_first_catch_up: Callable[[], None] | None = None,
        on_many_unindexed: Callable[[], None] | None = None,
    ) -> None:
        self.vectors = vectors
        self._loads: list[None] = []
        self._is_far_behind = False
        self._on_many_unindexed = on_many_unindexed
        self.problem: str | None = None
        self._home = home
        self._on_first_catch_up = on_first_catch_up
        self._work, self._awaited, self._stopping = threading.Event(), threading.Event(), threading.Event()
        self._progress = threading.Condition()
        self._flushed_at = time.monotonic()
        self._written_at = self._searched_at = self._lull_at = 0.0
        self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)

    @property
    def is_in_bulk(self) -> bool:
        """Whether a long load is being stored or worked off."""
        return bool(self._loads) or self._is_far_behind

    @property
    def is_in_a_burst(self) -> bool:
        return time.monotonic() < self._lull_at

    @property
    def is_held_up(self) -> bool:
        return bool(self.problem) or self._stopping.is_set()

    @contextmanager
    def expecting(self, memories: int) -> Iterator[None]:
        """Around the storing of many memories, so that a long load is known as one from its first."""
        self._loads += [None] * (is_long := memories >= BULK)
        try:
            yield
        finally:
            if is_long:
                self._loads.pop()

    def note_write(self) -> None:
        """A slow fold is no lull, so the writers themselves tell. A lone write is no burst."""
        before, self._written_at = self._written_at, time.monotonic()
        if self._written_at - before < BURST_GAP_SECONDS:
            self._lull_at = self._written_at + LULL_SECONDS

    def note_search(self) -> None:
        self._searched_at = time.monotonic()

    def was_searched_within(self, seconds: float) -> bool:
        return time.monotonic() - self._searched_at < seconds

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._work.set()

    def stop(self, patience: float = 5) -> None:
        """A model download cannot be interrupted, so the thread may outlive this call."""
        self._stopping.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(patience)

    def wait_for(self, position: int, seconds: float) -> bool:
        """Tells whether changes up to `position` became searchable. A failing worker is not waited for."""

        def has_arrived() -> bool:
            return self.vectors.is_searchable and self.vectors.position >= position

        if not has_arrived():
            self._awaited.set()
            self.wake()
        with self._progress:
            self._progress.wait_for(lambda: has_arrived() or self.is_held_up, seconds)
        return has_arrived()

    def _run(self) -> None:
        delay = 0.25
        while not self._stopping.is_set():
            try:
                self._work_a_while()
                delay = 0.25
            # Not only Exception: a panic in Qdrant's or the tokenizer's Rust code must not end this thread unseen.
            except BaseException as error:
                if describe(error) != self.problem:
                    logger.warning("Vectors are held up: %s", describe(error))
                self._report(describe(error))
                with suppress(BaseException):
                    self.vectors.reopen()
                self._stopping.wait(delay)
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)
        with suppress(Exception):
            self.vectors.close()
        self._report(self.problem)

    def _work_a_while(self) -> None:
        self._work.clear()
        # Qdrant Edge writes through memory maps, where a full disk is a crash rather than an error.
        self._home.require_free_space()
        self.vectors.open()
        quiet_at = max(self._searched_at + AFTER_A_SEARCH_SECONDS, self._written_at + AFTER_A_WRITE_SECONDS)
        is_quiet = time.monotonic() > quiet_at
        self.vectors.threads = CORES if is_quiet else max(CORES - 1, 1)
        has_more = self.vectors.step()
        self._is_far_behind = has_more and (
            self.is_in_bulk
            or self.vectors.backlog(BULK) == BULK
            or self.vectors.characters_waiting(BULK) > BULK_CHARACTERS
        )
        self._report(None)
        if has_more:
            self._sketch()
        if not has_more and self._on_first_catch_up:
            self._flush()
            self._on_first_catch_up()
            self._on_first_catch_up = None
        if time.monotonic() - self._flushed_at > FLUSH_AT_LEAST_EVERY_SECONDS:
            self._flush()
        if has_more or self._stopping.is_set():
            return
        if not self._work.wait(FLUSH_AFTER_IDLE_SECONDS if self.vectors.needs_flush else None):
            self._flush()
            return
        if not self.vectors.needs_flush:
            self._flushed_at = time.monotonic()
        self._hold_back()

    def _sketch(self) -> None:
        self.vectors.embedder.keep_words()
        deadline = time.monotonic() + SKETCHING_SECONDS
        while self.vectors.sketch(SKETCHED_AT_ONCE) == SKETCHED_AT_ONCE and time.monotonic() < deadline:
            pass

    def _hold_back(self) -> None:
        deadline = time.monotonic() + LONGEST_HOLD_BACK_SECONDS
        while not self._loads and (left := min(self._lull_at, deadline) - time.monotonic()) > 0:
            if self._awaited.wait(left) or self._stopping.is_set():
                break
        self._awaited.clear()

    def _flush(self) -> None:
        self.vectors.flush()
        self._flushed_at = time.monotonic()
        if self._on_many_unindexed and not self.is_in_bulk and self.vectors.needs_indexing():
            self._on_many_unindexed()

    def _report(self, problem: str | None) -> None:
        with self._progress:
            self.problem = problem
            self._progress.notify_all()
