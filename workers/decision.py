"""A decision: read one snapshot, and say which events follow and what they relied on."""

import os
import sqlite3
from collections import deque
from functools import cache, cached_property

from mindbus.core.events import Event, Record
from mindbus.core.limits import DREAMER
from mindbus.errors import NotAllowed, NotFound
from mindbus.families.memories import MemoryStored, memory_subject, thread_audience
from mindbus.families.threads import ThreadCreated, ThreadJoined, membership_subject, thread_subject
from mindbus.projections import lookup
from mindbus.projections.database import checkpoint_of
from mindbus.projections.families import threads
from mindbus.projections.view import View


def no_such_memory(memory_id: str) -> NotFound:
    """The same words whether it is absent or hidden."""
    return NotFound(f"There is no memory {memory_id!r}. Check the id with recall or list_memories.")


def visible_key(view: View, memory_id: str) -> int:
    row = lookup.find(view, memory_id)
    if row is None:
        raise no_such_memory(memory_id)
    return int(row["key"])


class Decision:
    """Redis refuses its events if any subject in `relied_on` changed after the snapshot, and it is then made again."""

    def __init__(self, view: View, now: int, recent: deque[Record], *, may_lag: bool) -> None:
        self.view = view
        self.agent = view.agent
        self.now = now
        self.seen = checkpoint_of(view.db)
        self.may_lag = may_lag
        self._recent = recent
        self.events: list[Event] = []
        # What the agent may see rests on its threads.
        self.relied_on = {membership_subject(self.agent)}
        self._closed_by_thread: dict[str, bool] = {}

    @cached_property
    def unfolded(self) -> list[Record]:
        """What this host appended after the snapshot: the agent's own events, and memories for an audience of its."""
        is_in = cache(self.view.is_in)
        return [
            record
            for record in self._recent.copy()
            if record.position > self.seen.position
            and (
                record.agent == self.agent or (isinstance(record.event, MemoryStored) and is_in(record.event.audience))
            )
        ]

    def emit(self, event: Event) -> None:
        self.events.append(event)
        self.relied_on.update(event.subjects(self.agent))

    def memory(self, memory_id: str, *, or_deleted: bool = False) -> sqlite3.Row:
        row = lookup.find(self.view, memory_id, or_deleted=or_deleted)
        if row is None:
            raise no_such_memory(memory_id)
        self.relied_on.add(memory_subject(memory_id))
        return row

    def require_owner(self, row: sqlite3.Row, action: str) -> None:
        """What a dream made belongs to whoever sees it."""
        if row["owner"] not in (self.agent, DREAMER) and not self.view.sees_all:
            raise NotAllowed(f"Only its owner may {action} {row['id']}. Ask {row['owner']} to do it.")

    def new_id(self) -> str:
        while lookup.is_taken(self.view, memory_id := f"mem_{os.urandom(6).hex()}"):
            pass
        return memory_id

    def enter_thread(self, name: str, *, create_closed: bool = False) -> bool:
        """Join a thread, creating it if need be. Tells whether it is closed."""
        if name not in self._closed_by_thread:
            self.relied_on.add(thread_subject(name))
            standing = threads.standing(self.view, name)
            if standing and self.view.sees_all:
                return bool(standing["closed"])
            if standing and not standing["known"]:
                raise NotAllowed(
                    f"The thread {name!r} is closed. Ask a member to invite {self.agent} with join_thread."
                )
            if not standing:
                self._refuse_lookalike(name)
                self.emit(ThreadCreated(thread=name, closed=create_closed))
            if not standing or not standing["joined"]:
                self.emit(ThreadJoined(thread=name))
                self.view.joining.append(thread_audience(name))
            self._closed_by_thread[name] = bool(standing["closed"]) if standing else create_closed
        return self._closed_by_thread[name]

    def _refuse_lookalike(self, name: str) -> None:
        """A slip in a closed thread's name would open a new thread, and share what was meant for the few."""
        for closed in threads.closed_to_others(self.view):
            if closed.casefold() == name.casefold():
                raise NotFound(f"There is no thread {name!r}. Write {closed!r} for the closed thread of that name.")
