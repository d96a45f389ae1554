"""A home's log with no server, for appending millions of events that were made beforehand."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from mindbus.core.events import Event
from mindbus.home import Home
from mindbus.log.event_log import EventLog, Stale
from mindbus.log.sealing import Sealer
from mindbus.settings import Settings
from mindbus.workers.server.private_redis import PrivateRedis
from mindbus.workers.upkeep.archivist import Archivist


@contextmanager
def bare_log(home: Home) -> Iterator[tuple[EventLog, PrivateRedis]]:
    home.create()
    (redis := PrivateRedis(home, Settings())).start()
    try:
        with closing(EventLog.of(home, Settings())) as log:
            log.identify()
            yield log, redis
    finally:
        redis.stop()


@contextmanager
def sealing(home: Home, log: EventLog) -> Iterator[None]:
    with closing(Archivist(log, Sealer(log, home.identity(), is_shared=False))) as archivist:
        archivist.start()
        yield


def append(log: EventLog, agent: str, events: Sequence[Event]) -> None:
    while True:
        # A seal makes every earlier look at the log stale.
        with suppress(Stale):
            now = int(time.time() * 1000)
            log.append(events, agent=agent, at=now, seen=log.head(), relies_on=[], request_id=os.urandom(8).hex())
            return
