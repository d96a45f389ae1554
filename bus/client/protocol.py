"""What a client and its server say to each other besides the operation itself."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

from mindbus.core.limits import MAX_REQUEST_BYTES
from mindbus.errors import InvalidInput, MindbusError, TooLarge, error_for
from mindbus.version import VERSION


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


# The version, which installation this is, and when it was installed.
BUILD = f"{VERSION} {short_hash(__file__)} {Path(__file__).stat().st_mtime_ns}"


def is_newer(build: str, than: str) -> bool:
    """A higher version is newer; so is a later install to the same place, as from git, under the same version."""
    try:
        (version, place, installed), (our_version, our_place, we_installed) = build.split(), than.split()
        if version != our_version:
            return [int(part) for part in version.split(".")] > [int(part) for part in our_version.split(".")]
        return place == our_place and int(installed) > int(we_installed)
    except ValueError:
        return False


def encode_arguments(arguments: Mapping[str, Any]) -> bytes:
    body = json.dumps(arguments, default=_plain).encode()
    if len(body) > MAX_REQUEST_BYTES:
        raise request_too_large()
    return body


def request_too_large(limit: int = MAX_REQUEST_BYTES) -> TooLarge:
    return TooLarge(f"The request is over the limit of {limit // 2**20} MB. Send it in parts.")


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        # As elsewhere in Python, a naive datetime is local time.
        return (value if value.tzinfo else value.astimezone()).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise InvalidInput(f"Cannot send a value of type {type(value).__name__}. Pass text, numbers, dates or lists.")


def encode_error(error: MindbusError) -> bytes:
    return json.dumps({"error": {"code": error.code, "message": str(error)}}).encode()


def decode_error(body: bytes) -> MindbusError:
    try:
        error = json.loads(body)["error"]
        return error_for(error["code"], error["message"])
    except (ValueError, KeyError, TypeError):
        return MindbusError(f"The server gave an unreadable answer ({body[:80]!r}). Run `mindbus restart`.")
