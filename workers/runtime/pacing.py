"""Heavy work goes one call at a time. Threads that share the interpreter all finish late, and later than in a row."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# After this, a slow call holds up no other, and bulk work lets no more calls pass.
LONGEST_WAIT_SECONDS = 0.3
LONGEST_PAUSE_SECONDS = 0.1


class Turns:
    """First come, first served, but bulk work lets every other call pass."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holder: threading.Event | None = None
        self._held_since = 0.0
        self._waiting: dict[threading.Event, bool] = {}
        # Those that have or want a turn, but for bulk work.
        self._calls: set[threading.Event] = set()
        self._calm = threading.Condition(self._lock)

    @property
    def has_a_line(self) -> bool:
        return len(self._calls) > 1

    def let_calls_pass(self) -> None:
        """For work that takes no turn, but a core."""
        with self._calm:
            self._calm.wait_for(lambda: not self._calls, LONGEST_PAUSE_SECONDS)

    @contextmanager
    def taking(self, *, is_bulk: bool = False) -> Iterator[None]:
        mine = threading.Event()
        with self._lock:
            self._waiting[mine] = is_bulk
            self._calls.update([] if is_bulk else [mine])
            self._call_next()
        try:
            # Nobody leaves a line that moves, however long: all at once would be slower still, and the line longer.
            while not mine.wait(LONGEST_WAIT_SECONDS):
                with self._lock:
                    if mine in self._waiting:
                        self._waiting[mine] = False
                        self._call_next()
            yield
        finally:
            with self._lock:
                self._waiting.pop(mine, None)
                if self._holder is mine:
                    self._holder = None
                self._call_next()
                self._calls.discard(mine)
                if not self._calls:
                    self._calm.notify_all()

    def _call_next(self) -> None:
        is_overdue = time.monotonic() - self._held_since > LONGEST_WAIT_SECONDS
        if self._waiting and (self._holder is None or is_overdue):
            self._held_since = time.monotonic()
            self._holder = min(self._waiting, key=self._waiting.__getitem__)
            del self._waiting[self._holder]
            self._holder.set()


class ClaimTurns(Turns):
    """A line of their own for claims. Redis decides who wins; taking turns only spares the others deciding in vain."""
