"""The one place where a server's real parts are chosen and wired together."""

import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import mindbus.workers.handlers  # noqa: F401  (registers the handlers)
from mindbus.core.operations import AnyOperation
from mindbus.core.replies import Reply
from mindbus.core.times import Clock, system_clock
from mindbus.errors import MindbusError, OutcomeUnknown, Unavailable
from mindbus.home import Home
from mindbus.log.connection import (
    RedisDown,
    redis_url,
    redis_warnings,
    require_supported_version,
    translated_errors,
)
from mindbus.log.event_log import EventLog
from mindbus.projections.database import is_damage
from mindbus.projections.search.reranker import Reranker
from mindbus.settings import Settings
from mindbus.workers.call import HANDLERS, Call
from mindbus.workers.dreams.supervisor import DreamSupervisor
from mindbus.workers.jobs.runner import JobRunner
from mindbus.workers.projector import Projector
from mindbus.workers.redacting import without_secrets
from mindbus.workers.turns import Turns
from mindbus.workers.upkeep import Upkeep

# How long a call waits for Redis to come back, as from a restart.
OUTAGE_SECONDS = 8.0


class Service:
    # These two start workers. A service without a socket replaces them.
    supervisor = DreamSupervisor
    upkeeper = Upkeep

    def __init__(self, home: Home, settings: Settings, clock: Clock = system_clock) -> None:
        self.home = home
        self.settings = settings
        self.clock = clock
        self.log = EventLog(redis_url(home, settings), settings.redis_prefix)
        with translated_errors(self.log.url):
            require_supported_version(self.log.redis)
        self.turns = Turns()
        self.projector = Projector(home, settings, self.log, self.turns)
        self.reranker = Reranker(settings.reranker, settings.cache_dir) if settings.reranker else None
        self.jobs = JobRunner(home, settings)
        self.vector_jobs = JobRunner(home, settings, "indexer")
        self.upkeep = self.upkeeper(self)
        # Gives a link to the dashboard, which it starts on the port that it is given.
        self.dashboard: Callable[[int], str] | None = None
        self.claim_turns = threading.Lock()
        self._calls: set[Call] = set()
        self._interruption: MindbusError | None = None
        self.dreams = self.supervisor(self)
        self.projector.start()
        self.dreams.start()
        self.upkeep.start()

    def close(self) -> None:
        self.upkeep.close()
        self.dreams.close()
        self.jobs.close()
        self.vector_jobs.close()
        self.projector.close()
        self.log.close()

    def redis_warnings(self) -> list[str]:
        with translated_errors(self.log.url):
            return redis_warnings(self.log.redis)

    def interrupt_calls(self, reason: MindbusError) -> None:
        self._interruption = reason
        for call in list(self._calls):
            call.interrupt(reason)

    def perform(self, call: Call, operation: AnyOperation, arguments: Mapping[str, Any]) -> Reply:
        request = operation.validate(arguments)
        call.warnings += without_secrets(operation, request)
        self._calls.add(call)
        try:
            if self._interruption:
                raise self._interruption
            reply = self._ride_out_outage(call, operation, request)
        finally:
            self._calls.discard(call)
            if not call.may_have_appended:
                call.keep_claims()
        reply.warnings += call.warnings
        return reply

    def _ride_out_outage(self, call: Call, operation: AnyOperation, request: object) -> Reply:
        """Running a handler again is safe, since its commits carry the same request id."""
        patience = OUTAGE_SECONDS
        is_repaired = False
        while True:
            try:
                if (moment := getattr(request, "as_of", None)) is not None:
                    call.go_back_to(moment)
                return HANDLERS[operation.request](call, request)
            except RedisDown as error:
                self.home.require_free_space()
                # A time-out has used up the patience already.
                patience -= OUTAGE_SECONDS if error.timed_out else 0.05
                if patience > 0:
                    call.check_interruption()
                    time.sleep(0.05)
                elif call.may_have_appended and operation.effect != "read":
                    raise OutcomeUnknown(f"{error} This {operation.name} may or may not have been stored.") from error
                else:
                    raise
            except (sqlite3.DatabaseError, Unavailable) as error:
                if is_repaired or not is_damage(error):
                    raise
                self.upkeep.repair()
                is_repaired = True
