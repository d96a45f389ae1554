"""The Python clients: one that blocks, and one for asyncio."""

import os
from typing import Any, Self

from mindbus.client.transport import DEFAULT_TIMEOUT_SECONDS, Transport
from mindbus.core.operations import AnyOperation
from mindbus.core.replies import Reply
from mindbus.families import AllOperations
from mindbus.home import Home


class _Handle(AllOperations):
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @property
    def agent(self) -> str:
        return self._transport.agent

    def close(self) -> None:
        """Drop the idle connections. The server keeps running for other agents."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<mindbus.{type(self).__name__} agent={self.agent!r} home={str(self._transport.home.path)!r}>"


class Client(_Handle):
    """One agent's handle on a store, with a method for each operation. Get one from `connect`."""

    def _call(self, operation: AnyOperation, arguments: dict[str, Any]) -> Reply:
        reply: Reply = operation.reply.model_validate_json(self._transport.call(operation, arguments))
        return reply


class AsyncClient(_Handle):
    """The same methods as `Client`, to be awaited. Get one from `connect_async`."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self.close()

    async def _call_async(self, operation: AnyOperation, arguments: dict[str, Any]) -> Reply:
        reply: Reply = operation.reply.model_validate_json(await self._transport.call_async(operation, arguments))
        return reply


def connect(
    agent: str | None = None,
    *,
    home: str | os.PathLike[str] | None = None,
    project: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> Client:
    """Act as `agent` on the store in `home`. Any call starts the server if it is not running.

    The defaults are `MINDBUS_AGENT`, `MINDBUS_HOME`, and `MINDBUS_PROJECT` or else the current repository.
    `timeout` is how many seconds to wait for an answer, beyond any `wait` that a call asks for.
    """
    return Client(Transport(Home(home), agent, project, timeout))


def connect_async(
    agent: str | None = None,
    *,
    home: str | os.PathLike[str] | None = None,
    project: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> AsyncClient:
    """As `connect`, for asyncio. It needs no await itself, since nothing is opened until the first call."""
    return AsyncClient(Transport(Home(home), agent, project, timeout))
