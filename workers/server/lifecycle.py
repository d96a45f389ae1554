"""`mindbus serve`: take the home's lock, bring up Redis and the service, answer until told to stop."""

import gc
import json
import logging
import os
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

import psutil

from mindbus.client.launcher import STOP_SIGNALS, taking_over
from mindbus.client.processes import ProcessLock, show_stacks_on_request
from mindbus.client.protocol import encode_error
from mindbus.errors import Conflict, MindbusError, Unavailable, describe
from mindbus.home import Home
from mindbus.settings import load_settings
from mindbus.workers.server.private_redis import WATCH_EVERY_SECONDS, PrivateRedis

if TYPE_CHECKING:
    from mindbus.workers.server.listening import Gateway
    from mindbus.workers.server.wiring import Service

# A call needs the interpreter for moments only; at the default 5 ms it would queue behind the projection workers.
SWITCH_INTERVAL_SECONDS = 0.0002

logger = logging.getLogger("mindbus")


def serve(
    home: Home,
    report_to: int | None = None,
    gateway: "Gateway | None" = None,
    dashboard: Callable[[int], str] | None = None,
    once_up: Callable[[], None] = lambda: None,
) -> None:
    """`report_to` is a descriptor on which the client that started us waits for one line: ready, or why not."""
    _prepare_process()
    with ExitStack() as stack:
        try:
            starting = stack.enter_context(ExitStack())
            if gateway:
                starting.enter_context(taking_over(home))
            service = _bring_up(home, stack, dashboard)
            listening = stack.enter_context(_unix_socket(home))
            starting.close()
            warnings = service.redis_warnings()
        except Exception as error:
            failure = error if isinstance(error, MindbusError) else _failed_to_start(home, error)
            stack.close()
            _report(report_to, encode_error(failure))
            raise failure from error
        for warning in warnings:
            logger.warning("%s", warning)
        logger.info("Serving %s (pid %d)", home.path, os.getpid())
        _report(report_to, json.dumps({"warnings": warnings}).encode())
        # What was loaded at the start lives for good, so the collector need not stop calls to go through it again.
        gc.freeze()
        from mindbus.workers.server.listening import answer_until_stopped

        threading.Thread(target=once_up, name="resuming", daemon=True).start()
        answer_until_stopped(service, listening, gateway)
    logger.info("Stopped")


def _prepare_process() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logger.setLevel(logging.INFO)
    os.umask(0o077)
    show_stacks_on_request()
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    # Until the listener takes these over, and again after it, they unwind the stack so that Redis is stopped too.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))


def _bring_up(home: Home, stack: ExitStack, dashboard: Callable[[int], str] | None) -> "Service":
    home.create()
    settings = load_settings(home)
    lock = ProcessLock(home, "server")
    # Looking at a lock takes it for an instant, so one refusal proves nothing.
    descriptor = lock.acquire(patience=0.5)
    if descriptor is None:
        raise Conflict(f"A server is running for {home.path} already. Use it, or run `mindbus stop` first.")
    lock.record(descriptor, os.getpid())
    stack.callback(os.ftruncate, descriptor, 0)
    home.rely_on(lock.path)
    redis = None if settings.redis_url else PrivateRedis(home, settings)
    threading.Thread(target=_end_with_the_home, args=(home, redis), name="home-watcher", daemon=True).start()
    if redis:
        stack.callback(redis.stop)
        redis.launch()
    # While Redis reads a long log, this process reads its own code.
    import mindbus.workers.server.listening  # noqa: F401
    from mindbus.projections.vectors.embedder import import_fastembed
    from mindbus.workers.server.wiring import Service

    if redis:
        if not redis.answers():
            # The indexer reports it if this fails.
            with suppress(Exception):
                import_fastembed()
        redis.start()
        home.rely_on(home.redis / "appendonlydir")
    # What an ingest was reading when its server was killed.
    for leftover in home.run.glob("ingest-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    service = Service(home, settings, dashboard=dashboard)
    stack.callback(service.close)
    return service


def _end_with_the_home(home: Home, redis: PrivateRedis | None) -> None:
    """At once, and by pid: an orderly end would remove sockets and end processes that are now another server's."""
    while home.is_intact():
        time.sleep(WATCH_EVERY_SECONDS)
    logger.error("%s was removed or replaced, so this server ends", home.path)
    for process in filter(None, [redis.process if redis else None, *psutil.Process().children(recursive=True)]):
        with suppress(psutil.Error):
            process.kill()
    os._exit(1)


def _failed_to_start(home: Home, error: Exception) -> MindbusError:
    try:
        home.require_free_space()
    except MindbusError as full:
        return full
    logger.error("The server could not start", exc_info=error)
    return Unavailable(f"The server could not start ({describe(error)}). Run `mindbus doctor`.")


@contextmanager
def _unix_socket(home: Home) -> Iterator[socket.socket]:
    home.server_socket.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listening:
        listening.bind(str(home.server_socket))
        listening.listen(2048)
        try:
            yield listening
        finally:
            home.server_socket.unlink(missing_ok=True)


def _report(descriptor: int | None, line: bytes) -> None:
    if descriptor is not None:
        with suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
            pipe.write(line + b"\n")
