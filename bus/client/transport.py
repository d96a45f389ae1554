"""HTTP over the home's Unix socket, riding out a server that is absent, restarting or outdated."""

import os
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from mindbus.client import protocol
from mindbus.client.connection import Connection
from mindbus.client.launcher import ensure_server, replace_outdated_server
from mindbus.client.repository import find_repository
from mindbus.core.fields import MAX_WAIT_SECONDS, check_agent_name, check_name
from mindbus.core.operations import AnyOperation
from mindbus.errors import InvalidInput, OutcomeUnknown, ServerOutdated, ServerRestarting, Unavailable, describe
from mindbus.home import Home

DEFAULT_TIMEOUT_SECONDS = 60.0
LENGTHY_TIMEOUT_SECONDS = 6 * 3600
ATTEMPTS = 6


class Transport:
    """Safe to share between threads, and to inherit through a fork."""

    def __init__(
        self,
        home: Home,
        agent: str | None = None,
        project: str | None = None,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> None:
        self.home = home
        self.timeout = timeout
        project = project or os.environ.get("MINDBUS_PROJECT")
        try:
            self.agent = check_agent_name(agent or os.environ.get("MINDBUS_AGENT") or protocol.DEFAULT_AGENT)
            project = project and check_name(project)
        except ValueError as error:
            raise InvalidInput(f"agent or project: {error}.") from None
        redis_url = os.environ.get("MINDBUS_REDIS_URL")
        context = {
            protocol.AGENT_HEADER: self.agent,
            protocol.PROJECT_HEADER: project,
            protocol.REPOSITORY_HEADER: find_repository(),
            protocol.UTC_OFFSET_HEADER: str(time.localtime().tm_gmtoff),
            protocol.BUILD_HEADER: protocol.BUILD,
            protocol.REDIS_HEADER: redis_url and protocol.short_hash(redis_url),
        }
        self._headers = {name: quote(os.fsencode(value)) for name, value in context.items() if value}
        self._idle: deque[Connection] = deque()
        self._pid = os.getpid()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def call(self, operation: AnyOperation, arguments: Mapping[str, Any]) -> bytes:
        """Every attempt carries the same request id, so a write is stored once however often it is sent."""
        body = protocol.encode_arguments(arguments)
        request_id = os.urandom(16).hex()
        timeout = self.timeout + (LENGTHY_TIMEOUT_SECONDS if operation.lengthy else _requested_wait(arguments))
        failure: Exception | None = None
        for _ in range(ATTEMPTS):
            try:
                if isinstance(failure, ServerOutdated):
                    replace_outdated_server(self.home, pid=int(str(failure).rpartition(" ")[2]))
                elif failure:
                    ensure_server(self.home)
                return self.send(operation.name, body, request_id, timeout)
            except TimeoutError:
                raise self._gave_up(operation, f"did not answer within {timeout:g} s") from None
            except (OSError, ServerOutdated, ServerRestarting) as error:
                failure = error
                self.close()
        assert failure
        self.home.require_free_space()
        raise self._gave_up(operation, f"keeps failing ({describe(failure)})") from failure

    def send(self, name: str, body: bytes, request_id: str, timeout: float) -> bytes:
        """One attempt, which starts no server."""
        connection = self._connection(timeout)
        try:
            status, reply = connection.post(
                f"/v1/{name}", self._headers | {protocol.REQUEST_ID_HEADER: request_id}, body, timeout
            )
        except BaseException:
            connection.close()
            raise
        self._idle.append(connection)
        if status != 200:
            raise protocol.decode_error(reply)
        return reply

    def _connection(self, timeout: float) -> Connection:
        if self._pid != os.getpid():
            self.close()
            self._pid = os.getpid()
        try:
            return self._idle.pop()
        except IndexError:
            self.home.check_sockets_are_private()
            return Connection(str(self.home.server_socket), timeout)

    def _gave_up(self, operation: AnyOperation, what_happened: str) -> Unavailable:
        message = f"The server {what_happened}. Run `mindbus restart`, and see {self.home.server_log}."
        if operation.effect == "read":
            return Unavailable(message)
        return OutcomeUnknown(f"{message} This {operation.name} may or may not have been stored.")


def _requested_wait(arguments: Mapping[str, Any]) -> float:
    try:
        wait = float(arguments.get("wait") or 0)
    except (TypeError, ValueError):
        return 0
    return wait if 0 <= wait <= MAX_WAIT_SECONDS else 0
