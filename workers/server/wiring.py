"""The one place where a server's real parts are chosen and wired together."""

import importlib
import pkgutil
from collections.abc import Callable

from mindbus.core.times import Clock, system_clock
from mindbus.home import Home
from mindbus.log.connection import redis_warnings, require_supported_version, translated_errors
from mindbus.log.event_log import EventLog
from mindbus.log.sealing import Sealer
from mindbus.projections.search.reranker import Reranker
from mindbus.settings import Settings
from mindbus.workers import compat, handlers, rules
from mindbus.workers.handlers.capture.scribe import Scribe
from mindbus.workers.handlers.doubts import doubts_about_filters
from mindbus.workers.handlers.hooks.resting import Sleepers
from mindbus.workers.handlers.inbox import Handovers
from mindbus.workers.handlers.status import DashboardStarter
from mindbus.workers.jobs.runner import JobRunner
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import Dispatcher
from mindbus.workers.runtime.judge import Judge
from mindbus.workers.runtime.pacing import ClaimTurns, Turns
from mindbus.workers.runtime.projector import Projector
from mindbus.workers.runtime.rates import Rates
from mindbus.workers.runtime.searching import Search
from mindbus.workers.runtime.tier import Tier
from mindbus.workers.upkeep.archivist import Archivist
from mindbus.workers.upkeep.delegating import Delegator
from mindbus.workers.upkeep.reaping import Reaper
from mindbus.workers.upkeep.rebuilding import Upkeep
from mindbus.workers.upkeep.spool import Spool
from mindbus.workers.upkeep.supervisor import DreamSupervisor

# Importing a module registers its rules and handlers.
for _package in (rules, handlers, compat):
    for _module in pkgutil.walk_packages(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_module.name)


class Service:
    # These work by themselves. A service without a socket replaces them.
    supervisor = DreamSupervisor
    upkeeper = Upkeep
    seat_keeper = Reaper
    judge_of_notes = Judge

    def __init__(
        self, home: Home, settings: Settings, clock: Clock = system_clock, dashboard: Callable[[int], str] | None = None
    ) -> None:
        self.home, self.settings = home, settings
        self.log = EventLog.of(home, settings)
        with translated_errors(self.log.url):
            require_supported_version(self.log.redis)
        self.turns = Turns()
        self.projector = Projector(home, settings, self.log, self.turns)
        self.reranker = Reranker(settings.reranker, settings.cache_dir) if settings.reranker else None
        self.jobs = JobRunner(home, settings)
        self.sealer = Sealer(self.log, home.identity(), is_shared=bool(settings.redis_url))
        self.archivist = Archivist(self.log, self.sealer)
        self.upkeep = self.upkeeper(settings, self.projector, self.jobs, self.turns, self.sealer)
        self.dreams = self.supervisor(settings, self.projector, clock)
        self.dispatcher = Dispatcher(self.projector, clock, self._part_for, self.upkeep.repair, doubts_about_filters)
        self.reaper = self.seat_keeper(self.projector, clock)
        self.tier, self.judge = Tier(), self.judge_of_notes(self.projector, clock, self.turns)
        self.projector.observers.append(self.tier.observe)
        self.projector.admit = Rates(clock).admit if settings.rate_limits else self.projector.admit
        self.delegator = Delegator(settings, self.projector)
        self.scribe = Scribe(home, self.turns)
        self.spool = Spool(home, self.dispatcher)
        self._parts: dict[type, object] = {
            Home: home,
            Settings: settings,
            EventLog: self.log,
            Turns: self.turns,
            ClaimTurns: ClaimTurns(),
            Handovers: Handovers(),
            Sleepers: Sleepers(),
            Projector: self.projector,
            JobRunner: self.jobs,
            Upkeep: self.upkeep,
            Sealer: self.sealer,
            Archivist: self.archivist,
            DreamSupervisor: self.dreams,
            Dispatcher: self.dispatcher,
            Spool: self.spool,
            Tier: self.tier,
            Scribe: self.scribe,
            Judge: self.judge,
            DashboardStarter: DashboardStarter(dashboard),
        }
        self.projector.start()
        self.archivist.start()
        self.dreams.start()
        self.upkeep.start()
        self.reaper.start()
        self.judge.start()
        self.delegator.start()

    def close(self) -> None:
        for part in (
            self.delegator,
            self.scribe,
            self.tier,
            self.judge,
            self.reaper,
            self.archivist,
            self.upkeep,
            self.dreams,
            self.jobs,
            self.projector,
            self.log,
        ):
            part.close()

    def redis_warnings(self) -> list[str]:
        with translated_errors(self.log.url):
            return redis_warnings(self.log.redis, self.settings.redis_replicas)

    def _part_for(self, kind: type, call: Call) -> object:
        """What a handler gets for a parameter of this type."""
        if kind is Search:
            return Search(call, self.projector, self.turns, self.settings, self.reranker, self.tier, self.judge)
        return self._parts[kind]
