"""Runs the log's Lua scripts. Every call needs one or two, and the client's layers cost more than Redis does."""

import hashlib
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

import redis
from redis.exceptions import NoScriptError


class Scripts:
    """Each script is safe to run twice."""

    def __init__(self, client: redis.Redis, *names: str) -> None:
        self._pool = client.connection_pool
        self._sources = {name: files(__package__).joinpath(f"{name}.lua").read_text() for name in names}
        self._hashes = {name: hashlib.sha1(source.encode()).hexdigest() for name, source in self._sources.items()}
        self._idle: deque[Any] = deque()

    def run(self, name: str, keys: Sequence[str], arguments: Sequence[int | str]) -> Any:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._pool.connection_class(**self._pool.connection_kwargs)
        try:
            try:
                return self._exchange(connection, name, (len(keys), *keys, *arguments))
            except redis.ConnectionError:
                # It may have died while it was idle. A connection that has failed connects anew.
                connection.disconnect()
                return self._exchange(connection, name, (len(keys), *keys, *arguments))
        finally:
            self._idle.append(connection)

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().disconnect()

    def _exchange(self, connection: Any, name: str, arguments: Sequence[int | str]) -> Any:
        try:
            connection.send_command("EVALSHA", self._hashes[name], *arguments, check_health=False)
            return connection.read_response()
        except NoScriptError:
            connection.send_command("EVAL", self._sources[name], *arguments, check_health=False)
            return connection.read_response()
