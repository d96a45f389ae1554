"""The worker that looks, once a note is embedded, for earlier notes that it outdates."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mindbus.core.limits import OWNER
from mindbus.core.times import Clock
from mindbus.errors import MindbusError
from mindbus.families.truth import TruthOperations
from mindbus.files import write_atomically
from mindbus.projections.search import rival_search
from mindbus.workers.rules.truth import guess
from mindbus.workers.runtime.call import Call, Flight
from mindbus.workers.runtime.callers import Caller
from mindbus.workers.runtime.pacing import Turns
from mindbus.workers.runtime.projector import Projector

LOOK_EVERY_SECONDS = 0.3
NOTES_A_STEP = 4
# A run of memories that state nothing is passed over in longer strides.
MOST_READ_AT_ONCE = 256
# More than this are a load, which no read waits for.
MOST_AWAITED = 1000
_WRITTEN = """FROM events CROSS JOIN mentions USING (position) WHERE position > :after AND position <= :through
    AND +type IN ('memory.stored', 'memory.updated', 'memory.restored')"""

logger = logging.getLogger(__name__)


class Judge:
    """Its place in the log is kept in the home. A store that has none is judged from its end on."""

    def __init__(self, projector: Projector, clock: Clock, turns: Turns) -> None:
        self._projector, self._clock, self._turns = projector, clock, turns
        self._file, self._log_id = projector.home.judged, projector.log.identify()
        self._working, self._stopping = threading.Lock(), threading.Event()
        self._guessed_at = self._load_end = 0
        self._read_at_once = NOTES_A_STEP
        self.position = self._saved = projector.log.head().position
        try:
            log_id, position = self._file.read_text(encoding="ascii").split()
            self.position = self._saved = min(int(position), self.position) if log_id == self._log_id else self.position
        except (OSError, ValueError):
            self._save()

    def start(self) -> None:
        threading.Thread(target=self._watch, name="judge", daemon=True).start()

    def close(self) -> None:
        self._stopping.set()
        with self._working:
            self._save()

    def catch_up(self, seconds: float) -> bool:
        """Judge what is embedded, on the caller's thread. Tells whether a guess is yet to be folded."""
        through, deadline = self._embedded(), time.monotonic() + seconds
        # A failure is left for the worker to report.
        with suppress(MindbusError):
            if self.position < through and not self.is_far_behind:
                while self.position < through and (left := deadline - time.monotonic()) > 0 and self._step(left):
                    pass
        return self._guessed_at > self._projector.live.database.checkpoint.position

    def backlog(self) -> int:
        with self._projector.using() as live, live.view(OWNER, self._clock()) as view:
            written = f"(SELECT 1 {_WRITTEN} LIMIT {MOST_AWAITED})"
            return view.count(written, after=self.position, through=self._embedded())

    @property
    def is_far_behind(self) -> bool:
        """From a load until it has been gone through. That is a job, which neither a read nor `lag` waits for."""
        self._load_end = self._embedded() if self.backlog() >= MOST_AWAITED else self._load_end
        return self.position < self._load_end

    def reconsider(self) -> None:
        with self._working:
            self.position = 0

    @contextmanager
    def passing_over(self) -> Iterator[None]:
        """Around the restoring of a log, which has its own guesses, and into which nothing may be appended."""
        with self._working:
            try:
                yield
            finally:
                self._log_id = self._projector.log.identify()
                self.position = self._projector.log.head().position
                self._save()

    def _embedded(self) -> int:
        vectors = self._projector.live.indexer.vectors
        return vectors.position if vectors.is_searchable else 0

    def _step(self, patience: float) -> bool:
        if not self._working.acquire(timeout=patience):
            return False
        try:
            if not self._stopping.is_set() and self.position < (through := self._embedded()):
                self.position = self._judged(through)
            return not self._stopping.is_set()
        finally:
            self._working.release()

    def _judged(self, through: int) -> int:
        """Gives the position that it has reached."""
        texts: dict[str, str] = {}
        chances = {}
        with self._projector.using() as live, live.view(OWNER, self._clock()) as view:
            vectors = live.indexer.vectors
            written = view.rows(
                f"SELECT position, memory {_WRITTEN} ORDER BY position LIMIT {(most := self._read_at_once)}",
                after=self.position,
                through=through,
            )
            # A memory's key is the position at which it was stored.
            changed = {key for position, key in written if position != key}
            notes = rival_search.stated(view, [key for _, key in written])
            self._read_at_once = NOTES_A_STEP if notes else min(4 * most, MOST_READ_AT_ONCE)
            if len(notes) > NOTES_A_STEP:
                return self.position
            for note in notes:
                try:
                    vectors.embed_ahead([note["content"]])
                    rivals = rival_search.rivals_of(view, vectors, note, or_later=note["key"] in changed)
                except Exception:
                    logger.exception("Judging %s failed", note["id"])
                    continue
                for other, chance in rivals:
                    texts |= {row["id"]: row["content"] for row in (note, other)}
                    chances[other["id"], note["id"]] = chance
        if chances:
            call = Call(self._projector, self._clock, Caller(OWNER), Flight(TruthOperations.confirm_memory))
            self._guessed_at = call.commit(guess, texts, chances).position or 0
        return int(written[-1][0]) if len(written) == most else through

    def _work_a_while(self) -> None:
        """Embedding a load comes first. While agents search, there is one step at each look."""
        indexer = self._projector.live.indexer
        while self.position < self._embedded() and not (indexer.is_in_a_burst or indexer.is_in_bulk):
            with self._turns.taking(is_bulk=True):
                has_stepped = self._step(LOOK_EVERY_SECONDS)
            if not has_stepped or indexer.was_searched_within(LOOK_EVERY_SECONDS):
                return

    def _watch(self) -> None:
        while not self._stopping.wait(LOOK_EVERY_SECONDS):
            try:
                # An outage is reported by the projections.
                with suppress(MindbusError):
                    self._work_a_while()
                if self.position != self._saved and not self._stopping.is_set():
                    self._save()
            except Exception:
                logger.exception("Looking for outdated notes failed")

    def _save(self) -> None:
        with suppress(OSError, MindbusError):
            write_atomically(self._file, f"{self._log_id} {(position := self.position)}")
            self._saved = position
