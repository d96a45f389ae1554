"""A generation of projections while it serves, with the workers that keep its vectors up."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from mindbus.core.events import Record
from mindbus.families.memories import MemoryEvent, MemoryStored
from mindbus.home import Home
from mindbus.log.event_log import EventLog
from mindbus.projections.generations.generation import Generation
from mindbus.projections.generations.past import Past
from mindbus.projections.generations.snapshots import Snapshots
from mindbus.projections.store.database import checkpoint_of
from mindbus.projections.store.view import NO_SEAT, Seating, View
from mindbus.projections.vectors.embedder import CORES, Embedder
from mindbus.settings import Settings
from mindbus.workers.runtime.indexer import Indexer
from mindbus.workers.runtime.pacing import Turns

RECENT_EVENTS = 128
# A search, its query's embedding, Redis and the clients need so many, which leaves none for new memories meanwhile.
FEW_CORES = 2
SINGLE_WRITES, EVENTS_OF_A_SINGLE_WRITE = 16, 12
# Fewer than `PART_ITEMS` in handlers/storing.py, or each part of a load would count as one.
MEMORIES_OF_A_SINGLE_WRITE = 7


class Users:
    """Counts who is using something, so that it is closed only after the last of them."""

    def __init__(self) -> None:
        self._count = 0
        self._changed = threading.Condition()

    def add(self, number: int) -> None:
        with self._changed:
            self._count += number
            self._changed.notify_all()

    def wait_for_none(self, seconds: float = 60) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._count, seconds)


class Live:
    def __init__(
        self,
        home: Home,
        settings: Settings,
        log: EventLog,
        generation: Generation,
        embedder: Embedder,
        needs_upkeep: threading.Event,
        turns: Turns,
    ) -> None:
        self.generation = generation
        self.database = generation.database
        self._log, self.past = log, Past(generation.folder, self.database, Snapshots(home.snapshots))
        self.users = Users()
        # What this host appended last, which SQLite may not have yet.
        self.recent: deque[Record] = deque(maxlen=RECENT_EVENTS)
        # By agent, the memories of its latest writes that were no part of a load, which need not queue behind one.
        self._written_singly: dict[str, deque[str]] = {}
        # Positions on this host: of the last change to a memory, of the end of a burst, and of each agent's last load.
        self.last_written = self.burst_end = 0
        self.last_loaded: dict[str, int] = {}
        # When each seat last called this host. The log is told only now and then.
        self.last_calls: dict[str, int] = {}
        # What is known never to change again, to spare each write a look-up.
        self.agents_seen: set[str] = set()
        self.repositories: set[tuple[str, str | None]] = set()
        self.indexer = Indexer(home, generation.vectors(embedder), self._retire_earlier_model, needs_upkeep.set)
        if CORES <= FEW_CORES:
            self.indexer.vectors.pause = turns.let_calls_pass
        # After a change of model, the earlier one answers until the new one has indexed everything.
        earlier = generation.earlier_model(than=embedder.spec)
        self._earlier: Indexer | None = None
        if earlier:
            self._earlier = Indexer(home, generation.vectors(Embedder(earlier, settings.cache_dir)))
        self._earlier_users = Users()

    @property
    def indexers(self) -> list[Indexer]:
        return [each for each in (self.indexer, self._earlier) if each]

    @contextmanager
    def view(self, agent: str, now: int, position: int | None = None, seat: Seating = NO_SEAT) -> Iterator[View]:
        with self.database.snapshot() as db:
            if position is None or position >= checkpoint_of(db).position:
                yield View(db, agent, now, seat=seat)
                return
        with self.past.snapshot(self._log, position) as db:
            yield View(db, agent, now, is_past=True)

    @contextmanager
    def answering_indexer(self) -> Iterator[Indexer]:
        self._earlier_users.add(1)
        earlier = self._earlier
        if earlier is None or earlier.problem:
            self._earlier_users.add(-1)
            yield self.indexer
            return
        try:
            yield earlier
        finally:
            self._earlier_users.add(-1)

    def note_appended(self, records: Sequence[Record]) -> None:
        self.recent.extend(records)
        if written := [each.event.id for each in records if isinstance(each.event, MemoryEvent)]:
            self.indexer.note_write()
            self.last_written = records[-1].position
        if (stored := sum(isinstance(each.event, MemoryStored) for each in records)) > 1:
            self.last_loaded[records[0].agent] = self.last_written
        if written and len(records) <= EVENTS_OF_A_SINGLE_WRITE and stored <= MEMORIES_OF_A_SINGLE_WRITE:
            own = self._written_singly.pop(records[0].agent, None) or deque(maxlen=SINGLE_WRITES)
            own.extend(written)
            self._written_singly[records[0].agent] = own

    def written_singly(self) -> list[str]:
        """The latest of each of the latest writers in turn, so that no agent's push out another's."""
        writers = [reversed(each.copy()) for each in list(self._written_singly.values())[-SINGLE_WRITES:]]
        return [memory_id for turn in zip_longest(*writers) for memory_id in turn if memory_id][: 2 * SINGLE_WRITES]

    def start(self) -> None:
        for indexer in self.indexers:
            indexer.start()

    def close(self) -> None:
        self.users.wait_for_none()
        for indexer in self.indexers:
            indexer.stop()
        self.database.close()

    def _retire_earlier_model(self) -> None:
        earlier, self._earlier = self._earlier, None
        if earlier:
            self._earlier_users.wait_for_none()
            earlier.stop()
        self.generation.remove_vectors_except(self.indexer.vectors)
