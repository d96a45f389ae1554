"""One kept-alive HTTP connection on a Unix socket. http.client would add a fifth to the time of a call."""

import socket
from collections.abc import Mapping
from contextlib import suppress

from httptools import HttpParserError, HttpResponseParser


class _Response:
    def __init__(self) -> None:
        self.chunks: list[bytes] = []
        self.is_complete = False
        self.on_body = self.chunks.append

    def on_message_complete(self) -> None:
        self.is_complete = True


class Connection:
    def __init__(self, path: str, timeout: float) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout)
        try:
            self._socket.connect(path)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def post(self, path: str, headers: Mapping[str, str], body: bytes, timeout: float) -> tuple[int, bytes]:
        """Header values must be percent-encoded already."""
        lines = [f"POST {path} HTTP/1.1", "host: localhost", "content-type: application/json"]
        lines += [f"content-length: {len(body)}", *(f"{name}: {value}" for name, value in headers.items()), "\r\n"]
        self._socket.settimeout(timeout)
        # A server that refuses before it has read everything still leaves its answer to be read.
        with suppress(BrokenPipeError):
            self._socket.sendall("\r\n".join(lines).encode("ascii") + body)
        response = _Response()
        parser = HttpResponseParser(response)
        while not response.is_complete:
            received = self._socket.recv(65536)
            if not received:
                raise ConnectionResetError("the server closed the connection")
            try:
                parser.feed_data(received)
            except HttpParserError as error:
                raise ConnectionError(f"the answer is not HTTP ({error})") from error
        return parser.get_status_code(), b"".join(response.chunks)
