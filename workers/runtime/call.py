"""One call from one agent: what a handler uses to read, to commit a rule, and to wait."""

import hashlib
import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from mindbus.client.repository import branch_of, commit_of, find_worktree
from mindbus.core.events import Event
from mindbus.core.operations import AnyOperation
from mindbus.core.replies import Reply
from mindbus.core.times import Clock, TimeWords
from mindbus.errors import MindbusError, Unavailable
from mindbus.families.agents import AgentActive
from mindbus.log.chain import ForeignLog
from mindbus.projections.families import history, seats, tasks
from mindbus.projections.store.view import NO_SEAT, View
from mindbus.workers.readers.code.drifting import WorkingTree
from mindbus.workers.readers.time_words import time_named
from mindbus.workers.rules.agents import appear
from mindbus.workers.rules.deciding import Checkout, Events, Origin, State, just
from mindbus.workers.runtime.callers import Caller
from mindbus.workers.runtime.committing import commit
from mindbus.workers.runtime.live import Live
from mindbus.workers.runtime.projector import Interest, Projector

R = TypeVar("R", bound=Reply)
Found = TypeVar("Found")

# Less than a client waits, so that it learns why there is no answer.
CATCH_UP_SECONDS = 50.0
LONGEST_SLEEP_SECONDS = 30.0
# For asking git how code has changed. The hook gives up after a second.
EXPLAINING_SECONDS = 0.4


class Flight:
    """A request while it is being answered, as the server that performs it sees it."""

    def __init__(self, operation: AnyOperation) -> None:
        self.operation = operation
        self.began = time.monotonic()
        self.warnings: list[str] = []
        self.redacted = self.may_have_appended = self.has_lost_client = False
        self.interruption: MindbusError | None = None
        self.wake = threading.Event()

    def interrupt(self, reason: MindbusError) -> None:
        """End any wait, as when the client has gone: nothing more must be marked read on its behalf."""
        self.interruption = reason
        self.wake.set()


class Call:
    def __init__(self, projector: Projector, clock: Clock, caller: Caller, flight: Flight) -> None:
        self.caller, self.agent, self.known_repositories = caller, caller.agent, projector.live.repositories
        self.seat, self.last_calls = NO_SEAT, projector.live.last_calls
        self._worktree: str | None = None
        self._projector, self._clock, self._flight = projector, clock, flight
        self._patience = math.inf if flight.operation.lengthy else CATCH_UP_SECONDS

    def on_behalf_of(self, caller: Caller) -> "Call":
        return Call(self._projector, self._clock, caller, self._flight)

    def in_the_background(self) -> "Call":
        """For work that goes on after the reply."""
        caller = replace(self.caller, deadline=math.inf, request_id=os.urandom(16).hex())
        return Call(self._projector, self._clock, caller, Flight(self._flight.operation))

    def from_seat(self, row: sqlite3.Row) -> "Call":
        call = self.on_behalf_of(replace(self.caller, agent=row["agent"]))
        call.seat, call._worktree = seats.seating_of(row), row["worktree"]
        return call

    def checkout(self) -> Checkout:
        """A seat may have moved on from the folder in which its MCP server was started."""
        folder = self._worktree or self.caller.directory
        return checkout_at(Path(folder) if folder else None)

    @cached_property
    def tree(self) -> WorkingTree | None:
        folder = self._worktree or self.caller.directory
        worktree = find_worktree(Path(folder)) if folder and self.caller.as_of is None else None
        seconds = math.inf if self._flight.operation.lengthy else EXPLAINING_SECONDS
        return WorkingTree(worktree, seconds) if worktree else None

    def origin(self) -> Origin:
        """It reads git's files and does not run git, so that no write is slowed."""
        tree = self.tree
        return Origin(tree.repository, tree.branch, commit_of(tree.worktree, tree.branch)) if tree else Origin()

    def now(self) -> int:
        return self._clock() if self.caller.at is None else self.caller.at

    def warn(self, warning: str) -> None:
        if warning not in self._flight.warnings:
            self._flight.warnings.append(warning)

    @property
    def is_abandoned(self) -> bool:
        """Whether the reply would reach nobody."""
        return self._flight.has_lost_client or time.time() > self.caller.deadline

    def check_interruption(self) -> None:
        if self._flight.interruption:
            raise self._flight.interruption
        if self.is_abandoned:
            raise Unavailable("The client has stopped waiting.")

    @contextmanager
    def caught_up(self) -> Iterator[Live]:
        """The projections, holding everything that was acknowledged before now."""
        with self._projector.using() as live:
            try:
                self._projector.catch_up(live, self._patience)
            except ForeignLog as error:
                self.warn(str(error))
            yield live

    @contextmanager
    def view(self, *, catch_up: bool = True) -> Iterator[View]:
        """Leave `catch_up` on unless this call has just caught up, and needs nothing that it appended since."""
        projections = self.caught_up() if catch_up else self._projector.using()
        with projections as live, live.view(self.agent, self.now(), self.caller.as_of, self.seat) as view:
            view.tree = lambda: self.tree
            yield view

    def commit(self, rule: Callable[..., Events[R]], *arguments: object, part: str = "", hopeful: bool = False) -> R:
        """Append what `rule(state, *arguments)` yields. `part` tells apart the commits of one call.

        A `hopeful` one is first tried without catching up, which is safe because Redis checks what it relied on.
        """
        if self.agent not in (seen := self._projector.live.agents_seen):
            self._commit(appear, (), "appear", hopeful=False)
            seen.add(self.agent)
        return self._commit(rule, arguments, part, hopeful)

    def record(self, event: Event, part: str = "record") -> None:
        """Note that a read happened. The read stands even if the log cannot take this."""
        if self.caller.leaves_no_trace:
            return
        try:
            self.commit(just, event, part=part, hopeful=True)
        except MindbusError as error:
            self.warn(f"This access was not recorded: {error}")

    def keep_claims(self) -> float:
        """Note that the agent is active, if a claim of its needs that. Gives the seconds until one next may."""
        if not self._flight.operation.keeps_claims or self._flight.interruption or self.caller.as_of is not None:
            return LONGEST_SLEEP_SECONDS
        now = self.now()
        try:
            with self.view(catch_up=False) as view:
                due, interval = tasks.next_renewal(view)
        except (MindbusError, sqlite3.Error):
            return LONGEST_SLEEP_SECONDS
        if due is not None and due <= now:
            self.record(AgentActive(seat=self.seat.address or None), f"active {now}")
        return LONGEST_SLEEP_SECONDS if due is None else min(interval / 1000, LONGEST_SLEEP_SECONDS)

    def wait_for(
        self,
        attempt: Callable[[], Found],
        interest: Interest,
        seconds: float,
        *,
        every: float = math.inf,
        is_work: bool = True,
    ) -> Found:
        """Repeat an attempt after each event of interest, and `every` so often, until it succeeds or time is up.

        A wait that `is_work` keeps the caller's claims.
        """
        if not seconds:
            return attempt()
        wake, deadline = self._flight.wake, self._flight.began + seconds
        with self._projector.watching(wake, interest):
            while True:
                wake.clear()
                self.check_interruption()
                if (found := attempt()) or time.monotonic() >= deadline:
                    return found
                until = min(deadline, time.monotonic() + every)
                while (left := until - time.monotonic()) > 0 and not wake.wait(
                    min(left, self.keep_claims() if is_work else left)
                ):
                    pass

    def _commit(self, rule: Callable[..., Events[R]], arguments: Sequence[object], part: str, hopeful: bool) -> R:
        projector = self._projector
        scope = f"{self.agent}\n{self._flight.operation.name}\n{part}\n{self.caller.request_id}"
        reply, records = commit(
            projector.log,
            self._state,
            rule,
            arguments,
            request_id=hashlib.sha256(scope.encode()).hexdigest()[:32],
            hopeful=hopeful and not projector.problem,
            before_append=self._before_append,
        )
        # A Redis whose files have been removed goes on as if they were there.
        projector.home.require_intact()
        projector.note_appended(records)
        for observe in projector.observers if records else ():
            observe(self, records)
        return reply

    @contextmanager
    def _state(self, may_lag: bool) -> Iterator[State]:
        with self._projector.using() as live:
            if not may_lag:
                self._projector.catch_up(live, self._patience)
            with live.database.snapshot() as db:
                view = View(db, self.agent, self.now(), seat=self.seat)
                yield State(view, recent=live.recent, may_lag=may_lag, checkout=self.checkout, origin=self.origin)

    def _before_append(self, events: Sequence[Event]) -> None:
        self._projector.home.require_free_space(is_relief=all(event.is_relief for event in events))
        # A long load is paced instead.
        if not self._flight.operation.lengthy:
            self._projector.admit(self.agent, self.caller.request_id, events)
        self._flight.may_have_appended = True


def checkout_at(folder: Path | None) -> Checkout:
    worktree = find_worktree(folder) if folder else None
    return Checkout(str(worktree).encode(errors="replace").decode(), branch_of(worktree)) if worktree else Checkout()


def looking_back(call: Call, moment: object) -> Call:
    """The same call, seeing the store as it was at a time or a position. It records nothing."""
    with call.view() as view:
        position, at = history.position_at(view, moment), history.time_at(view, moment)
    if isinstance(moment, int) and moment > position:
        call.warn(f"{moment} is taken as a position, and the log ends at {position}. Write a year as {moment}-01-01.")
    return call.on_behalf_of(replace(call.caller, as_of=position, at=at))


def time_words(call: Call) -> TimeWords:
    return partial(time_named, call.now(), call.caller.utc_offset)
