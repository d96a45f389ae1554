"""The head of a request to the server. The hook uses this too, so it needs only the standard library."""

import os
from collections.abc import Mapping
from urllib.parse import quote

DEFAULT_AGENT = "default"

AGENT = "mindbus-agent"
PROJECT = "mindbus-project"
REPOSITORY = "mindbus-repository"
UTC_OFFSET = "mindbus-utc-offset"
DIRECTORY = "mindbus-directory"
REMOTE = "mindbus-remote"
LOOKING = "mindbus-looking"
BUILD = "mindbus-build"
REDIS = "mindbus-redis"
REQUEST_ID = "idempotency-key"


def encoded(headers: Mapping[str, str | os.PathLike[str] | None]) -> dict[str, str]:
    """Percent-encoded, since names and paths need not be ASCII."""
    return {name: quote(os.fsencode(value)) for name, value in headers.items() if value}


def request(path: str, headers: Mapping[str, str], body: bytes) -> bytes:
    lines = [f"POST {path} HTTP/1.1", "host: localhost", "content-type: application/json"]
    lines += [f"content-length: {len(body)}", *(f"{name}: {value}" for name, value in headers.items()), "\r\n"]
    return "\r\n".join(lines).encode("ascii") + body
