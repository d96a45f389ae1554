"""Serves the dashboard on loopback from the server's own process, once `mindbus ui` has asked for it."""

import logging
import secrets
import socket
import threading
import time
from functools import cache
from importlib.resources import files

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from mindbus.cli.http.guard import Guard, Unauthenticated, error_response
from mindbus.cli.http.rest import call_operation
from mindbus.cli.ui.sessions import Sessions
from mindbus.client.transport import Transport
from mindbus.core.limits import OWNER
from mindbus.errors import InvalidInput, MindbusError, NotAllowed
from mindbus.home import Home
from mindbus.workers.server.api import read_arguments
from mindbus.workers.server.listening import listener_for

HOST = "127.0.0.1"
LINK_SECONDS = 600
SEEN_AS_AN_AGENT = (
    "recall",
    "list_memories",
    "get_memory",
    "history",
    "memory_neighbors",
    "log",
    "task_list",
    "list_messages",
)
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}

logger = logging.getLogger(__name__)


class Dashboard:
    """A session is a bearer token, not a cookie: a browser sends no token by itself, to us or to another port."""

    def __init__(self, home: Home) -> None:
        self._codes: dict[str, float] = {}
        self._sessions, self._is_listening = Sessions(home), False
        self._starting = threading.Lock()
        operations = Starlette(routes=[Route("/{name}", _operation, methods=["POST"])], exception_handlers=_HANDLERS)
        self._guard = Guard(
            operations, Transport(home), HOST, [], [], lambda token: OWNER if self._sessions.accepts(token) else None
        )
        static = StaticFiles(directory=str(files(__package__) / "static"), html=True)
        routes = [
            Route("/session", self._sign_in, methods=["POST"]),
            Route("/proof", self._prove, methods=["POST"]),
            Mount("/v1", self._guard),
            Mount("/", static),
        ]
        self._app = Starlette(routes=routes, exception_handlers=_HANDLERS)

    def link(self, port: int) -> str:
        with self._starting:
            if not self._is_listening:
                self._listen([port] if port else [self._sessions.port, 0])
        code = secrets.token_urlsafe(24)
        self._codes[code] = time.monotonic() + LINK_SECONDS
        # In the fragment, which a browser sends nowhere.
        return f"http://{HOST}:{self._sessions.port}/#sign-in={code}"

    def resume(self) -> None:
        """For the tabs that an earlier server left open."""
        with self._starting:
            if self._sessions.live() and not self._is_listening:
                try:
                    self._listen([self._sessions.port])
                except InvalidInput as error:
                    logger.warning("The dashboard is not served. %s", error)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *((k.encode(), v.encode()) for k, v in _HEADERS.items())]
            await send(message)

        try:
            self._guard.check_address(Headers(scope=scope))
        except MindbusError as error:
            await error_response(error)(scope, receive, send_guarded)
        else:
            await self._app(scope, receive, send_guarded)

    def _listen(self, ports: list[int]) -> None:
        """On the first that is free."""
        try:
            listening = socket.create_server((HOST, ports[0]))
        except OSError as error:
            if ports[1:]:
                return self._listen(ports[1:])
            raise InvalidInput(
                f"Cannot listen on port {ports[0]} ({error.strerror}). Choose another --port."
            ) from error
        self._sessions.move_to(listening.getsockname()[1])
        listener = listener_for(self, keep_alive_seconds=75)
        threading.Thread(target=listener.run, args=[[listening]], name="dashboard", daemon=True).start()
        self._is_listening = True
        return None

    async def _prove(self, request: Request) -> Response:
        asked = await read_arguments(request, 1000)
        if proof := self._sessions.prove(str(asked.get("id")), str(asked.get("challenge"))):
            return JSONResponse(proof)
        raise Unauthenticated("This browser is not signed in. Run `mindbus ui`, and open its link.")

    async def _sign_in(self, request: Request) -> Response:
        code = str((await read_arguments(request, 2**20)).get("code"))
        if self._codes.pop(code, 0) < time.monotonic():
            raise Unauthenticated("This link has been used, or is over ten minutes old. Run `mindbus ui` for another.")
        return JSONResponse(self._sessions.begin())


async def _operation(request: Request) -> Response:
    if viewer := request.query_params.get("as"):
        if request.path_params["name"] not in SEEN_AS_AN_AGENT:
            raise NotAllowed(f"Only {', '.join(SEEN_AS_AN_AGENT)} can be made as another agent.")
        request.scope["transport"] = request.scope["transport"].looking_as(viewer)
    return await call_operation(request)


async def _refusal(request: Request, error: Exception) -> Response:
    return error_response(error) if isinstance(error, MindbusError) else Response(status_code=400)


_HANDLERS = dict.fromkeys([MindbusError, ClientDisconnect], _refusal)
_dashboards, _making = cache(Dashboard), threading.Lock()


def dashboard_of(home: Home) -> Dashboard:
    with _making:
        return _dashboards(home)
