"""Keeps the serving projections up with the log, and wakes the calls that wait for an event."""

import ctypes
import logging
import math
import sqlite3
import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from mindbus.core.events import Entry, Event, Record
from mindbus.errors import Unavailable, describe
from mindbus.families.erasure import MemoriesErased
from mindbus.families.memories import MemoryEvent
from mindbus.families.projects import ProjectEvent
from mindbus.home import Home
from mindbus.log.chain import ForeignLog
from mindbus.log.event_log import PAGE, EventLog, Page
from mindbus.projections.generations.generation import Generation
from mindbus.projections.store.database import Database, current_layout, is_damage, mark_at, mark_of
from mindbus.projections.vectors.embedder import Embedder, ModelSpec
from mindbus.settings import Settings
from mindbus.workers.runtime.live import Live
from mindbus.workers.runtime.pacing import Turns


class Interest(NamedTuple):
    """The kinds of event that a waiting call waits for, and whether one of them, by an agent, may be the one."""

    kinds: tuple[type[Event], ...]
    fits: Callable[[Any, str], bool] = lambda event, agent: True


FIRST_PAGE = 32
# Events are left to gather until a pause, so that a run of writes is folded in one transaction. Readers do not wait.
GATHER_SECONDS, MOST_GATHERINGS = 0.02, 6
SEARCHES_APART_SECONDS = 0.04
RETRY_SECONDS = 0.25

logger = logging.getLogger(__name__)


def read_on(log: EventLog, database: Database, count: int = PAGE) -> Page:
    checkpoint = database.checkpoint
    page = log.read(checkpoint.position, count)
    if page.head.log_id != checkpoint.log_id:
        raise ForeignLog
    if page.head.position < checkpoint.position or page.before != checkpoint.hash:
        raise ForeignLog(_parting(log, database, page.head.position))
    return page


def _parting(log: EventLog, database: Database, head: int) -> str:
    """Says where the two histories part."""
    seen = database.checkpoint.position
    if database.layout != current_layout():
        return f"it ends at position {head}, and this home has seen {seen}"
    with database.snapshot() as db:
        both = range(1, min(head, seen) + 1)
        shared = bisect_left(both, True, key=lambda position: mark_of(log.hash_at(position)) != mark_at(db, position))
    how = f"it ends at position {head}" if shared == head else f"it differs from position {shared + 1} on"
    return f"{how}, and this home has seen {seen}"


class Projector:
    def __init__(self, home: Home, settings: Settings, log: EventLog, turns: Turns) -> None:
        self._turns = turns
        self.problem: str | None = None
        self.home, self._settings, self.log = home, settings, log
        self.embedder = Embedder(ModelSpec.of(settings, home.path), settings.cache_dir)
        # Set when an erasure has been folded, the file is found damaged, or many vectors are not indexed.
        self.needs_upkeep = threading.Event()
        # Its files are safe to read only within `using`.
        self.live = Live(home, settings, log, self._first_generation(), self.embedder, self.needs_upkeep, turns)
        self._fold_lock = threading.Lock()
        self._switch_lock = threading.Lock()
        # By their kinds, so that an event costs nothing for each call that waits for another kind.
        self._watchers: dict[tuple[type[Event], ...], dict[threading.Event, Interest]] = {}
        self._stopping = threading.Event()
        self.is_damaged = False
        # Each is told of a call on this host, and of what it has just appended.
        self.observers: list[Callable[[Any, Sequence[Record]], None]] = []
        # It may refuse what an agent is about to append, under a request's id.
        self.admit: Callable[[str, str, Sequence[Event]], None] = lambda agent, request_id, events: None

    def start(self) -> None:
        self.live.start()
        threading.Thread(target=self._follow, name="projector", daemon=True).start()

    def close(self) -> None:
        with self._switch_lock:
            self._stopping.set()
        self.live.close()

    @contextmanager
    def using(self) -> Iterator[Live]:
        """The serving projections, which a replay will not close until the block ends."""
        with self._switch_lock:
            if self._stopping.is_set():
                raise Unavailable("The server is stopping. Call again to start it anew.")
            live = self.live
            live.users.add(1)
        try:
            yield live
        finally:
            live.users.add(-1)

    def catch_up(self, live: Live, patience: float = math.inf) -> None:
        """Fold in everything acknowledged before now, on the caller's thread, which spares a hand-over."""
        database = live.database
        page = read_on(self.log, database, FIRST_PAGE)
        target, deadline = page.head.position, time.monotonic() + patience
        while (position := database.checkpoint.position) < target:
            if time.monotonic() > deadline:
                raise Unavailable(
                    f"The store is being built from its log, and has {position:,} of {target:,} events. "
                    "Call again in a while; `mindbus status` shows how far it is."
                )
            with self._fold_lock:
                if not page.entries or page.entries[-1].position <= database.checkpoint.position:
                    page = read_on(self.log, database)
                self._fold(live, page.entries)

    @contextmanager
    def watching(self, signal: threading.Event, interest: Interest) -> Iterator[None]:
        """Set `signal` whenever an event of interest is in the log."""
        alike = self._watchers.setdefault(interest.kinds, {})
        alike[signal] = interest
        try:
            yield
        finally:
            del alike[signal]

    @property
    def waiting_calls(self) -> int:
        return sum(map(len, list(self._watchers.values())))

    def note_appended(self, records: Sequence[Record]) -> None:
        """What a call on this host has appended is made known at once, ahead of the fold."""
        if records:
            self.live.note_appended(records)
            self._wake_watchers(records)

    def _wake_watchers(self, records: Sequence[Record]) -> None:
        for kinds, alike in list(self._watchers.items()):
            wanted = [record for record in records if isinstance(record.event, kinds)] if alike else []
            for signal, interest in list(alike.items()) if wanted else ():
                if any(interest.fits(record.event, record.agent) for record in wanted):
                    signal.set()

    def switch_to(self, name: str) -> None:
        """Serve from a rebuilt generation, once it has caught up."""
        generation = Generation(self.home, self._settings, name)
        live = Live(self.home, self._settings, self.log, generation, self.embedder, self.needs_upkeep, self._turns)
        try:
            self.catch_up(live)
            with self._switch_lock:
                live.generation.make_current()
                retired, self.live = self.live, live
        except BaseException:
            live.database.close()
            raise
        self.problem, self.is_damaged = None, False
        live.start()
        retired.close()
        live.generation.remove_other_generations()
        for signal in [signal for alike in list(self._watchers.values()) for signal in list(alike)]:
            signal.set()

    def _first_generation(self) -> Generation:
        log_id = self.log.identify()
        generation = Generation.open_current(self.home, self._settings)
        if generation is None or not self._is_worth_keeping(generation.database, log_id):
            if generation:
                generation.database.close()
            generation = Generation(self.home, self._settings, Generation.prepare(self.home, log_id))
            generation.make_current()
        generation.remove_other_generations()
        return generation

    def _is_worth_keeping(self, database: Database, log_id: str) -> bool:
        checkpoint = database.checkpoint
        # Projections that this log cannot rebuild may be the only copy left, and are dropped only on request.
        if checkpoint.log_id != log_id or checkpoint.position > self.log.head().position:
            return checkpoint.position > 0
        return database.layout == current_layout()

    def _fold(self, live: Live, entries: Sequence[Entry]) -> None:
        try:
            records = live.database.apply(entries)
        except sqlite3.DatabaseError as error:
            self.home.require_free_space()
            if is_damage(error):
                self.is_damaged = True
                self.needs_upkeep.set()
            raise Unavailable(f"SQLite cannot be written ({error}). Run `mindbus replay`.") from error
        self._wake_watchers(records)
        if any(isinstance(record.event, MemoriesErased) for record in records):
            self.needs_upkeep.set()
        if any(isinstance(record.event, MemoryEvent | MemoriesErased | ProjectEvent) for record in records):
            for indexer in live.indexers:
                indexer.wake()

    def _gather(self, live: Live) -> None:
        for _ in range(MOST_GATHERINGS):
            latest = live.recent[-1] if live.recent else None
            is_over = self._stopping.wait(GATHER_SECONDS) or not live.recent or live.recent[-1] is latest
            # A search folds for itself.
            if is_over and not live.indexer.was_searched_within(SEARCHES_APART_SECONDS):
                return

    def _follow(self) -> None:
        rested_at = None
        while not self._stopping.is_set():
            try:
                with self.using() as live:
                    # While a reader is at work, folding would slow both.
                    with self._turns.taking(is_bulk=True):
                        self.catch_up(live)
                    position = live.database.checkpoint.position
                    live.database.write_back()
                self.problem = None
                if not self.log.block_until_after(position) and position != rested_at:
                    rested_at = position
                    live.database.close_spare_readers()
                    give_back_freed_memory()
                # A writer on this host wakes the watchers itself; one on another host cannot.
                if not (self.waiting_calls and self._settings.redis_url):
                    self._gather(live)
            except Exception as error:
                if describe(error) != self.problem and not self._stopping.is_set():
                    logger.warning("Projections are held up: %s", describe(error))
                self.problem = describe(error)
                self._stopping.wait(RETRY_SECONDS)


def give_back_freed_memory() -> None:
    """glibc keeps what each thread has freed, so a server would stay as large as in its busiest moment."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
