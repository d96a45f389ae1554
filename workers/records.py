"""Deciding on records: memories whose text is made from named parts."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from mindbus.core.times import stamp
from mindbus.errors import InvalidInput
from mindbus.families.catalog import Scoped
from mindbus.families.links import LinkSet
from mindbus.families.memories import MemoryOperations, MemoryUpdated, Remembered, Storing, agent_audience
from mindbus.projections import lookup, records
from mindbus.projections.families import entities
from mindbus.projections.search.selection import label
from mindbus.projections.view import View
from mindbus.workers.audiences import audience_asked, fingerprint_of
from mindbus.workers.decision import Decision, no_such_memory
from mindbus.workers.encoding import text_readings
from mindbus.workers.remembering import Parts, Remembering, as_remember

MOST_MENTIONS = 10
MENTION_WEIGHT = 0.5


def keep(
    decision: Decision,
    request: Storing,
    default_project: str | None,
    kind: str,
    content: str,
    parts: Parts,
    **fields: Any,
) -> Remembered:
    """Store a record. `fields` are further parameters of remember."""
    if isinstance(request, Scoped):
        sort, _, name = request.scope.partition(":")
        if sort == "project" and request.project not in (None, name):
            raise InvalidInput(f"The scope names the project {name!r}, and `project` another. Give one of them.")
        fields |= {"project": name} if sort == "project" else {}
        audience = parts.audience or (agent_audience(name) if sort == "agent" else None)
        parts = replace(parts, details={**parts.details, "scope": request.scope}, audience=audience)
    remembering = Remembering(decision, default_project, revives=True)
    plain = replace(parts, details=as_details(parts.details))
    return remembering.add(as_remember(request, content=content, **fields), kind, parts=plain)


def existing(decision: Decision, kind: str, parts: Parts) -> sqlite3.Row | None:
    """The record that has the audience and the identity of these parts."""
    keys = records.labelled(decision.view, kind, [label("identity", _hashed_identity(kind, parts))])
    return next(map(decision.memory, lookup.of_audience(decision.view, keys, parts.audience or "")), None)


def keep_one(
    decision: Decision, request: Storing, project: str | None, kind: str, content: str, parts: Parts, **fields: Any
) -> tuple[str, sqlite3.Row | None]:
    """Store a record unless its audience has one with that identity. Gives the id, and the row if it was there."""
    parts = replace(parts, audience=parts.audience or audience_wanted(decision, request))
    if row := existing(decision, kind, parts):
        return row["id"], row
    parts = replace(parts, details={**parts.details, "identity": _hashed_identity(kind, parts)})
    return keep(decision, request, project, kind, content, parts, **fields).id, None


def _hashed_identity(kind: str, parts: Parts) -> str:
    return fingerprint_of(kind, "", parts.identity or "")


def audience_wanted(decision: Decision, request: Storing) -> str:
    """The audience that `keep` would give a record without sources."""
    if isinstance(request, Scoped) and request.scope.startswith(agent_audience("")):
        return request.scope
    return audience_asked(decision, request)


def rewrite(decision: Decision, row: sqlite3.Row, content: str, details: Mapping[str, Any]) -> None:
    MemoryOperations.remember.validate({"content": content})
    details = {"identity": details_of(row).get("identity"), **details}
    changes: dict[str, Any] = {} if as_details(details) == details_of(row) else {"details": as_details(details)}
    if content != row["content"]:
        fingerprint = fingerprint_of(row["kind"], row["audience"], content)
        changes |= {"content": content, "fingerprint": fingerprint, **text_readings(content)}
    if changes:
        decision.emit(MemoryUpdated(id=row["id"], **changes))


def as_details(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: stamp(v) if isinstance(v, datetime) else v for name, v in values.items() if v is not None}


def details_of(row: sqlite3.Row) -> dict[str, Any]:
    return dict(json.loads(row["details"] or "{}"))


def paragraphs(*texts: str | None, **headed: str | None) -> str:
    """A record's text. A named part gets its name as a heading."""
    sections = [f"{name.replace('_', ' ').capitalize()}: {text}" for name, text in headed.items() if text]
    return "\n\n".join([*filter(None, texts), *sections])


def record_of(source: Decision | View, memory_id: str, kind: str) -> sqlite3.Row:
    row = source.memory(memory_id) if isinstance(source, Decision) else lookup.find(source, memory_id)
    if row is None:
        raise no_such_memory(memory_id)
    if row["kind"] != kind:
        raise InvalidInput(f"{memory_id} is of the kind {row['kind']}, not {kind}. Check the id.")
    return row


def link_mentions(decision: Decision, remembered: Remembered, text: str) -> None:
    for entity_id in () if remembered.duplicate else entities.mentioned_in(decision.view, text, MOST_MENTIONS):
        decision.memory(entity_id)
        ends = {"source_id": remembered.id, "target_id": entity_id}
        decision.emit(
            LinkSet(**ends, link_type="contextual", relation="mentions", weight=MENTION_WEIGHT, automatic=True)
        )
        remembered.link_count += 1
