"""What every TCP request must pass: its Host, its Origin, its token and its size."""

import ipaddress
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mindbus.client import headers, protocol
from mindbus.client.transport import Transport
from mindbus.core.limits import LOOPBACK_NAMES
from mindbus.errors import MindbusError, NotAllowed

MAX_BODY_BYTES = 8 * 2**20


class Unauthenticated(NotAllowed):
    code = "unauthenticated"
    http_status = 401


def error_response(error: MindbusError) -> Response:
    challenge = {"www-authenticate": "Bearer"} if isinstance(error, Unauthenticated) else None
    return Response(protocol.encode_error(error), error.http_status, challenge, "application/json")


class Guard:
    """Leaves in the scope a `transport` that speaks as the token's agent, and `is_still_allowed` for long streams."""

    def __init__(
        self,
        app: ASGIApp,
        transport: Transport,
        bound_to: str,
        hosts: Sequence[str],
        origins: Sequence[str],
        agent_of: Callable[[str], str | None],
    ) -> None:
        self._app, self._transport = app, transport
        self._agent_of = agent_of
        self._hosts = {name.lower() for name in (*LOOPBACK_NAMES, bound_to, *hosts)}
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        self._is_on_every_address = bound_to in ("0.0.0.0", "::")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stated = Headers(scope=scope)
        try:
            self.check_address(stated)
            agent, token = self._authenticate(stated)
            if int(stated.get("content-length") or 0) > MAX_BODY_BYTES:
                raise protocol.request_too_large(MAX_BODY_BYTES)
        except MindbusError as error:
            await error_response(error)(scope, receive, send)
            return
        scope["transport"] = self._transport.for_remote(agent, unquote(stated.get(headers.PROJECT, "")))
        scope["is_still_allowed"] = lambda: self._agent_of(token) == agent
        # By this the SDK keeps one agent out of another's MCP session.
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=agent, scopes=[]))
        await self._app(scope, receive, send)

    def check_address(self, stated: Headers) -> None:
        """A foreign Host or Origin is how a web page in the user's browser would reach this port."""
        host = stated.get("host", "").lower()
        if not self._is_our_host(host):
            raise NotAllowed("The Host header is not one of this server's. Start it with --allow-host NAME to add one.")
        origin = stated.get("origin")
        if origin is not None and origin.lower() not in {f"http://{host}", f"https://{host}", *self._origins}:
            raise NotAllowed("Requests from this Origin are refused. Start the server with --allow-origin to allow it.")

    def _is_our_host(self, host: str) -> bool:
        with suppress(ValueError):
            address = urlsplit(f"//{host}")
            if address.netloc == host and "@" not in host and address.hostname:
                # Rebinding DNS takes a name, so an address is safe.
                return address.hostname in self._hosts or (
                    self._is_on_every_address and bool(ipaddress.ip_address(address.hostname))
                )
        return False

    def _authenticate(self, stated: Headers) -> tuple[str, str]:
        scheme, _, token = stated.get("authorization", "").partition(" ")
        agent = self._agent_of(token.strip()) if scheme.lower() == "bearer" else None
        if agent is None:
            raise Unauthenticated("Send `Authorization: Bearer TOKEN`, with a token from `mindbus token create AGENT`.")
        return agent, token.strip()
