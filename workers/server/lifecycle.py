"""`mindbus serve`: take the home's lock, bring up Redis and the service, answer until told to stop."""

import asyncio
import gc
import json
import logging
import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass

import uvicorn
import uvloop
from starlette.types import ASGIApp

from mindbus.client.launcher import MAKE_WAY, taking_over
from mindbus.client.processes import ProcessLock
from mindbus.client.protocol import encode_error
from mindbus.errors import Conflict, MindbusError, ServerRestarting, Unavailable, describe
from mindbus.home import Home
from mindbus.settings import load_settings
from mindbus.workers.hooks.spool import drain_spool
from mindbus.workers.server.http import Api
from mindbus.workers.server.private_redis import PrivateRedis
from mindbus.workers.service import Service

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, MAKE_WAY)
# A call needs the interpreter for moments only; at the default 5 ms it would queue behind the projection workers.
SWITCH_INTERVAL_SECONDS = 0.0002

logger = logging.getLogger("mindbus")


@dataclass(frozen=True)
class Gateway:
    """A second listener, on TCP. `run` is entered for as long as it serves, and `stop` ends its streams."""

    app: ASGIApp
    socket: socket.socket
    run: Callable[[], AbstractAsyncContextManager[object]]
    stop: Callable[[], None]


class _Listener(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are ours to handle, since waiting calls must be ended first."""
        yield


def serve(
    home: Home,
    report_to: int | None = None,
    gateway: Gateway | None = None,
    dashboard: Callable[[int], str] | None = None,
) -> None:
    """`report_to` is a descriptor on which the client that started us waits for one line: ready, or why not."""
    _prepare_process()
    with ExitStack() as stack:
        try:
            starting = stack.enter_context(ExitStack())
            if gateway:
                starting.enter_context(taking_over(home))
            service = _bring_up(home, stack)
            service.dashboard = dashboard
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
        threading.Thread(target=drain_spool, args=[service], name="spool", daemon=True).start()
        uvloop.run(_answer_until_stopped(service, listening, gateway))
    logger.info("Stopped")


def _prepare_process() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logger.setLevel(logging.INFO)
    os.umask(0o077)
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    # Until the listener takes these over, and again after it, they unwind the stack so that Redis is stopped too.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))


def _bring_up(home: Home, stack: ExitStack) -> Service:
    home.create()
    settings = load_settings(home)
    lock = ProcessLock(home, "server")
    # Looking at a lock takes it for an instant, so one refusal proves nothing.
    descriptor = lock.acquire(patience=0.5)
    if descriptor is None:
        raise Conflict(f"A server is running for {home.path} already. Use it, or run `mindbus stop` first.")
    lock.record(descriptor, os.getpid())
    stack.callback(os.ftruncate, descriptor, 0)
    if not settings.redis_url:
        redis = PrivateRedis(home, settings)
        stack.callback(redis.stop)
        redis.start()
    # What an ingest was reading when its server was killed.
    for leftover in home.run.glob("ingest-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    service = Service(home, settings)
    stack.callback(service.close)
    return service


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


def listener_for(app: ASGIApp, keep_alive_seconds: int) -> _Listener:
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=keep_alive_seconds,
        timeout_graceful_shutdown=5,
    )
    return _Listener(config)


async def _answer_until_stopped(service: Service, listening: socket.socket, gateway: Gateway | None) -> None:
    listeners = {listener_for(Api(service), keep_alive_seconds=3600): listening}
    if gateway:
        listeners[listener_for(gateway.app, keep_alive_seconds=75)] = gateway.socket

    def stop(number: int) -> None:
        if number == MAKE_WAY:
            service.interrupt_calls(ServerRestarting("The server is restarting. Call again."))
        else:
            service.interrupt_calls(Unavailable("The server was stopped. Call again to start it anew."))
        if gateway:
            gateway.stop()
        for listener in listeners:
            listener.should_exit = True

    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop, number)
    async with gateway.run() if gateway else nullcontext():
        await asyncio.gather(*(listener.serve([each]) for listener, each in listeners.items()))
