"""No write brings a secret into the log, unless its caller insists."""

from collections.abc import Mapping
from typing import Any

from mindbus.core.operations import AnyOperation
from mindbus.redaction import redact

INSISTING = "allow_secrets"
# These are searched for or read, not stored; or are redacted later, piece by piece.
_PASSED_ON = {"register_code": "source_code", "ingest_file": "content", "rule_add": "pattern", "erase": "containing"}


def without_secrets(operation: AnyOperation, request: Any) -> list[str]:
    """Redact a checked request in place, and give the warnings for its caller."""
    if operation.effect == "read" or getattr(request, INSISTING, False):
        return []
    kinds: list[str] = []
    for name, value in vars(request).items():
        if value and name != _PASSED_ON.get(operation.name):
            setattr(request, name, redacted(value, kinds))
    return [redaction_warning(kinds, may_insist=hasattr(request, INSISTING))] if kinds else []


def redaction_warning(kinds: list[str], *, may_insist: bool) -> str:
    remedy = f" To keep it, send it again with {INSISTING}." if may_insist else ""
    return f"What looked like {' and '.join(dict.fromkeys(kinds))} was redacted.{remedy}"


def redacted(value: Any, kinds: list[str], depth: int = 0) -> Any:
    """Adds to `kinds`. An item of a bulk write may insist for itself."""
    if isinstance(value, str):
        text, found = redact(value)
        kinds += found
        return text
    if depth > 20:
        return value
    if isinstance(value, list):
        return [redacted(each, kinds, depth + 1) for each in value]
    if isinstance(value, Mapping) and not (depth == 1 and value.get(INSISTING) is True):
        return {name: redacted(each, kinds, depth + 1) for name, each in value.items()}
    return value
