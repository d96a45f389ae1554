"""Deciding on records: memories whose text is made from named parts."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from mindbus.core.times import stamp
from mindbus.errors import InvalidInput
from mindbus.families.memories import MemoryOperations, MemoryUpdated, Remembered, Storing, agent_audience
from mindbus.families.records import Scoped
from mindbus.projections.indexes.selection import label
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View
from mindbus.workers.rules.audiences import audience_asked, fingerprint_of
from mindbus.workers.rules.deciding import Events, State, no_such_memory
from mindbus.workers.rules.remembering import Draft, Remembering, as_remember
from mindbus.workers.rules.surroundings import text_readings

# Each kind's memory type, and the salience of some. What is left out is for the rule to give, or is estimated.
_TYPES = dict.fromkeys(["belief", "decision", "entity", "fact", "insight", "module", "rule"], "semantic")
_TYPES |= dict.fromkeys(["handoff", "task", "trigger"], "prospective")
_TYPES |= dict.fromkeys(["commit", "error", "event"], "episodic") | {"solution": "procedural", "affect": "affective"}
_SALIENCE = {
    "decision": 0.8,
    "handoff": 0.8,
    "solution": 0.7,
    "entity": 0.6,
    "error": 0.4,
    "commit": 0.3,
    "module": 0.3,
}


def keep(state: State, request: Storing, project: str | None, draft: Draft, **fields: Any) -> Events[Remembered]:
    """Store a record. `fields` are further parameters of remember."""
    if isinstance(request, Scoped):
        sort, _, name = request.scope.partition(":")
        if sort == "project" and request.project not in (None, name):
            raise InvalidInput(f"The scope names the project {name!r}, and `project` another. Give one of them.")
        fields |= {"project": name} if sort == "project" else {}
        audience = draft.audience or (agent_audience(name) if sort == "agent" else None)
        draft = replace(draft, details={**draft.details, "scope": request.scope}, audience=audience)
    usual = {"content": draft.text, "memory_type": _TYPES.get(draft.kind), "salience": _SALIENCE.get(draft.kind)}
    plain = replace(draft, details=as_details(draft.details))
    remembering = Remembering(state, project, revives=True)
    return (yield from remembering.add(as_remember(request, **usual | fields), plain))


def existing(state: State, draft: Draft) -> sqlite3.Row | None:
    """The record that has the audience and the identity of this draft."""
    keys = lookup.labelled(state.view, draft.kind, [label("identity", _hashed_identity(draft))])
    return next(map(state.memory, lookup.of_audience(state.view, keys, draft.audience or "")), None)


def was_deleted(view: View, draft: Draft) -> bool:
    """Whether the audience had a record of this identity, whoever may see that now."""
    deleted = "labels CROSS JOIN memories ON key = memory WHERE label = :label AND audience = :audience AND deleted_at"
    return bool(view.count(deleted, label=label("identity", _hashed_identity(draft)), audience=draft.audience))


def keep_one(
    state: State, request: Storing, project: str | None, draft: Draft, **fields: Any
) -> Events[tuple[str, sqlite3.Row | None]]:
    """Store a record unless its audience has one with that identity. Gives the id, and the row if it was there."""
    draft = replace(draft, audience=draft.audience or (yield from audience_wanted(state, request)))
    if row := existing(state, draft):
        return row["id"], row
    draft = replace(draft, details={**draft.details, "identity": _hashed_identity(draft)})
    return (yield from keep(state, request, project, draft, **fields)).id, None


def _hashed_identity(draft: Draft) -> str:
    return fingerprint_of(draft.kind, "", draft.identity or "")


def audience_wanted(state: State, request: Storing) -> Events[str]:
    """The audience that `keep` would give a record without sources."""
    if isinstance(request, Scoped) and request.scope.startswith(agent_audience("")):
        return request.scope
    return (yield from audience_asked(state, request))


def rewrite(state: State, row: sqlite3.Row, content: str, details: Mapping[str, Any]) -> Events[None]:
    MemoryOperations.remember.validate({"content": content})
    details = {"identity": details_of(row).get("identity"), **details}
    changes: dict[str, Any] = {} if as_details(details) == details_of(row) else {"details": as_details(details)}
    if content != row["content"]:
        fingerprint = fingerprint_of(row["kind"], row["audience"], content)
        changes |= {"content": content, "fingerprint": fingerprint, **text_readings(content)}
    if changes:
        yield MemoryUpdated(id=row["id"], **changes)


def as_details(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: stamp(v) if isinstance(v, datetime) else v for name, v in values.items() if v is not None}


def details_of(row: sqlite3.Row) -> dict[str, Any]:
    return dict(json.loads(row["details"] or "{}"))


def paragraphs(*texts: str | None, **headed: str | None) -> str:
    """A record's text. A named part gets its name as a heading."""
    sections = [f"{name.replace('_', ' ').capitalize()}: {text}" for name, text in headed.items() if text]
    return "\n\n".join([*filter(None, texts), *sections])


def record_of(source: State | View, memory_id: str, kind: str) -> sqlite3.Row:
    row = source.memory(memory_id) if isinstance(source, State) else lookup.find(source, memory_id)
    if row is None:
        raise no_such_memory(memory_id)
    if row["kind"] != kind:
        raise InvalidInput(f"{memory_id} is of the kind {row['kind']}, not {kind}. Check the id.")
    return row
