"""One call from one agent: all that a handler may use to read, decide and wait."""

import hashlib
import math
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from mindbus.client.protocol import short_hash
from mindbus.client.repository import find_repository
from mindbus.core.events import Event, Record
from mindbus.core.limits import ALL_SEEING, MAX_NAME_LENGTH, OWNER
from mindbus.core.operations import OPERATIONS, Request
from mindbus.core.replies import Receipt, Reply
from mindbus.errors import Conflict, MindbusError, NotAllowed, NotFound
from mindbus.families.agents import AgentActive, AgentAppeared, ProjectNamed
from mindbus.log.event_log import Appended, ForeignLog, Stale
from mindbus.projections.database import checkpoint_of
from mindbus.projections.families import agents, history, tasks
from mindbus.projections.view import View
from mindbus.workers.decision import Decision
from mindbus.workers.projector import Interest
from mindbus.workers.serving import Serving

if TYPE_CHECKING:
    from mindbus.workers.service import Service

R = TypeVar("R", bound=Reply)
Found = TypeVar("Found")
Handler = TypeVar("Handler", bound=Callable[["Call", Any], Reply])

HANDLERS: dict[type[Request[Any]], Callable[["Call", Any], Reply]] = {}
CONTENTION_SECONDS = 20
# Less than a client waits, so that it learns why there is no answer.
CATCH_UP_SECONDS = 50.0
LONGEST_SLEEP_SECONDS = 30.0
# These are no sign that an agent is at work, and must leave the log as it is.
WATCHING_THE_STORE = frozenset({"status", "log", "digest", "replay", "verify"})


def handles(handler: Handler) -> Handler:
    """Register a handler for the type of its `request` parameter."""
    HANDLERS[get_type_hints(handler)["request"]] = handler
    return handler


@dataclass(frozen=True)
class Caller:
    agent: str
    project: str | None = None
    repository: str | None = None
    # Where a relative path starts. A remote caller has no such place, and may read no file here.
    directory: str | None = None
    is_remote: bool = False
    # In milliseconds; says what the caller means by "yesterday".
    utc_offset: int = 0
    # When it happened, for what is brought in from another program.
    at: int | None = None
    # Someone is only looking through this agent's eyes, so nothing is recorded.
    is_looking: bool = False
    # A step from the hook's spool, whose answer nobody waits for.
    is_late: bool = False
    request_id: str = field(default_factory=lambda: os.urandom(16).hex())


class Call:
    def __init__(self, service: "Service", caller: Caller, operation: str) -> None:
        self.service = service
        self.caller = caller
        self.agent = caller.agent
        self.operation = operation
        self.warnings: list[str] = []
        self.may_have_appended = False
        self.as_of: int | None = None
        # Memories that were embedded ahead of their turn, but that the vector index cannot find yet.
        self.not_indexed: list[int] = []
        self._now = caller.at
        is_lengthy = operation in OPERATIONS and OPERATIONS[operation].lengthy
        self._patience = math.inf if is_lengthy else CATCH_UP_SECONDS
        self._began = time.monotonic()
        self._wake = threading.Event()
        self._interruption: MindbusError | None = None

    @property
    def leaves_no_trace(self) -> bool:
        """A look at the past, or by the owner or a dream, is no use of a memory."""
        return self.as_of is not None or self.caller.is_looking or self.agent in ALL_SEEING

    def acting_as(self, actor: str) -> "Call":
        return Call(self.service, replace(self.caller, agent=actor), self.operation)

    def now(self) -> int:
        return self.service.clock() if self._now is None else self._now

    def go_back_to(self, moment: object) -> None:
        """From now on this call sees the store as it was, and records nothing."""
        self.as_of = None
        with self.view() as view:
            self.as_of, self._now = (
                history.position_at(view, moment),
                history.time_at(view, moment, self.service.clock()),
            )

        if isinstance(moment, int) and moment > self.as_of:
            self.warn(
                f"{moment} is taken as a position, and the log ends at {self.as_of}. Write a year as {moment}-01-01."
            )

    def require_owner(self) -> None:
        if self.agent != OWNER:
            raise NotAllowed(
                f"{self.operation} is for the store's owner. Use the command line, or connect(as_owner=True)."
            )

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    @contextmanager
    def caught_up(self) -> Iterator[Serving]:
        """The projections, holding everything that was acknowledged before now."""
        with self.service.projector.using() as serving:
            try:
                self.service.projector.catch_up(serving, self._patience)
            except ForeignLog as error:
                self.warn(str(error))
            yield serving

    @contextmanager
    def view(self, *, catch_up: bool = True) -> Iterator[View]:
        """Leave `catch_up` on unless this call has just caught up, and needs nothing that it appended since."""
        projections = self.caught_up() if catch_up else self.service.projector.using()
        with projections as serving, self.view_of(serving, self.as_of) as view:
            yield view

    @contextmanager
    def view_of(self, serving: Serving, position: int | None) -> Iterator[View]:
        with serving.database.snapshot() as db:
            if position is None or position >= checkpoint_of(db).position:
                yield View(db, self.agent)
                return
        with serving.past.snapshot(self.service.log, position) as db:
            yield View(db, self.agent, is_past=True)

    def storing(self, memories: int) -> AbstractContextManager[None]:
        with self.service.projector.using() as serving:
            return serving.indexer.expecting(memories)

    def commit(self, reply: type[R], decide: Callable[[Decision], R], *, part: str = "", hopeful: bool = False) -> R:
        """Decide and append, again if something relied on has changed. A retried request gets its first reply.

        That reply is kept in Redis for a while, less the text that it marks `erasable`. `part` tells apart the
        commits of one call. `hopeful` tries first without catching up, which is safe because Redis checks the decision.
        """
        self._introduce_agent()
        return self._commit(reply, decide, part, hopeful)

    def record(self, event: Event, part: str = "record") -> None:
        """Note that a read happened. The read stands even if the log cannot take this."""

        def decide(decision: Decision) -> Reply:
            decision.emit(event)
            return Reply()

        if self.leaves_no_trace:
            return
        try:
            self.commit(Reply, decide, part=part, hopeful=True)
        except MindbusError as error:
            self.warn(f"This access was not recorded: {error}")

    def keep_claims(self) -> float:
        """Note that the agent is active, if a claim of its needs that. Gives the seconds until one next may."""
        if self.operation in WATCHING_THE_STORE or self._interruption or self.as_of is not None:
            return LONGEST_SLEEP_SECONDS
        now = self.now()
        try:
            with self.view(catch_up=False) as view:
                due, interval = tasks.next_renewal(view.db, self.agent, now)
        except (MindbusError, sqlite3.Error):
            return LONGEST_SLEEP_SECONDS
        if due is not None and due <= now:
            self.record(AgentActive(), f"active {now}")
        return LONGEST_SLEEP_SECONDS if due is None else min(interval / 1000, LONGEST_SLEEP_SECONDS)

    def wait_for(
        self, attempt: Callable[[], Found], interest: Interest, seconds: float, *, every: float | None = None
    ) -> Found:
        """Repeat an attempt after each event of interest, and `every` so often, until it succeeds or time is up."""
        if not seconds:
            return attempt()
        deadline = self._began + seconds
        with self.service.projector.watching(self._wake, interest):
            while True:
                self._wake.clear()
                self.check_interruption()
                if (found := attempt()) or time.monotonic() >= deadline:
                    return found
                self._sleep_until(min(deadline, time.monotonic() + every) if every else deadline)

    def _sleep_until(self, deadline: float) -> None:
        while (left := deadline - time.monotonic()) > 0 and not self._wake.wait(min(left, self.keep_claims())):
            pass

    def interrupt(self, reason: MindbusError) -> None:
        """End any wait, as when the client has gone: nothing more must be marked read on its behalf."""
        self._interruption = reason
        self._wake.set()

    def check_interruption(self) -> None:
        if self._interruption:
            raise self._interruption

    def local_path(self, given: str | os.PathLike[str], *, remedy: str = "Call from the server's host.") -> Path:
        if self.caller.is_remote:
            raise NotAllowed(f"The server reads no file for a remote caller. {remedy}")
        path = Path(os.path.realpath(Path(self.caller.directory or "/", os.path.expanduser(given))))  # noqa: PTH111
        if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises for a name that is too long)
            raise NotFound(f"There is no file or folder {str(path)!r:.300}. Check the path.")
        return path

    def project_at(self, folder: Path | None) -> str | None:
        """The project that a folder belongs to, unless the caller has named one."""
        repository = find_repository(folder) if folder and not self.caller.project else None
        return self.project_of(str(repository)) if repository else self.default_project()

    def default_project(self) -> str | None:
        path = self.caller.repository
        return self.caller.project or (self.project_of(path) if path else None)

    def project_of(self, path: str) -> str:
        """A repository's name: its folder's, lengthened if another has that already."""
        repository = short_hash(path)

        def decide(decision: Decision) -> Receipt:
            name = agents.project_of(decision.view, repository)
            if name is None:
                parts = PurePath(path.encode(errors="replace").decode()).parts[1:]
                names = ["/".join(parts[-count:])[-MAX_NAME_LENGTH:] for count in range(1, len(parts) + 1)]
                name = next((each for each in names if not agents.project_exists(decision.view, each)), repository)
                decision.emit(ProjectNamed(repository=repository, project=name))
            return Receipt(id=name)

        with self.service.projector.using() as serving:
            if repository not in serving.projects:
                serving.projects[repository] = self.commit(Receipt, decide, part=f"project {repository}").id
            return serving.projects[repository]

    def _introduce_agent(self) -> None:
        def decide(decision: Decision) -> Reply:
            if not agents.has_appeared(decision.view):
                decision.emit(AgentAppeared())
            return Reply()

        with self.service.projector.using() as serving:
            if self.agent not in serving.agents_seen:
                self._commit(Reply, decide, "appear", hopeful=False)
                serving.agents_seen.add(self.agent)

    def _commit(self, reply: type[R], decide: Callable[[Decision], R], part: str, hopeful: bool) -> R:
        projector = self.service.projector
        scope = f"{self.agent}\n{self.operation}\n{part}\n{self.caller.request_id}"
        request_id = hashlib.sha256(scope.encode()).hexdigest()[:32]
        hopeful = hopeful and not projector.problem
        deadline = time.monotonic() + CONTENTION_SECONDS
        while time.monotonic() < deadline:
            with projector.using() as serving:
                if not hopeful:
                    projector.catch_up(serving, self._patience)
                try:
                    return self._attempt(serving, reply, decide, request_id, hopeful)
                except Stale:
                    hopeful = False
        raise Conflict("Other agents keep changing the same thing, so nothing was stored. Try again.")

    def _attempt(
        self, serving: Serving, reply: type[R], decide: Callable[[Decision], R], request_id: str, hopeful: bool
    ) -> R:
        log = self.service.log
        refusal = None
        with serving.database.snapshot() as db:
            decision = Decision(View(db, self.agent), self.now(), serving.recent, may_lag=hopeful)
            try:
                outcome = decide(decision)
            except MindbusError as error:
                refusal = error
        if refusal or not decision.events:
            # With nothing to append, Redis checks nothing: the snapshot may be old, or show this request's own work.
            if hopeful:
                raise Stale
            if earlier := log.outcome_of(request_id):
                return _from_note(reply, earlier)
            if refusal:
                raise refusal
            return _at(outcome, decision.seen.position)
        self.service.home.require_free_space()
        note = outcome.model_dump_json(exclude=outcome.erasable or None, exclude_defaults=True)
        self.may_have_appended = True
        appended = log.append(
            decision.events,
            agent=self.agent,
            at=decision.now,
            seen=decision.seen,
            relies_on=decision.relied_on,
            request_id=request_id,
            note=note,
        )
        if appended.is_repeat:
            return _from_note(reply, appended)
        numbered = enumerate(decision.events, appended.position - len(decision.events) + 1)
        serving.note_appended([Record(position, decision.now, self.agent, event) for position, event in numbered])
        self.service.projector.wake_watchers(decision.events, self.agent)
        return _at(outcome, appended.position)


def _from_note(reply: type[R], appended: Appended) -> R:
    return _at(reply.model_validate_json(appended.note), appended.position)


def _at(outcome: R, position: int) -> R:
    if isinstance(outcome, Receipt):
        outcome.position = position
    return outcome
