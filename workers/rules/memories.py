"""Changing memories that exist."""

import json
import sqlite3

from mindbus.core.replies import Receipt
from mindbus.errors import Conflict, InvalidInput, NotAllowed
from mindbus.families.memories import (
    EDITABLE_KINDS,
    MAIL_KINDS,
    UNSEARCHED_KINDS,
    FingerprintedEvent,
    LockMemory,
    MemoryAdjusted,
    MemoryDeleted,
    MemoryReinstated,
    MemoryRestored,
    MemoryShared,
    MemorySuperseded,
    MemoryUpdated,
    RestoreMemory,
    ShareMemory,
    UpdateMemory,
)
from mindbus.projections.reads import lookup
from mindbus.workers.rules.audiences import audience_for, fingerprint_of, narrow_derived, require_within_sources
from mindbus.workers.rules.deciding import Events, State, rule
from mindbus.workers.rules.surroundings import text_readings
from mindbus.workers.rules.threads import enter_thread
from mindbus.workers.rules.truth import uphold


def update(state: State, request: UpdateMemory) -> Events[Receipt]:
    wanted = {
        "content": request.content,
        "tags": None if request.tags is None else list(request.tags),
        "salience": request.salience,
        "memory_type": request.memory_type,
    }
    if all(value is None for value in [*wanted.values(), request.visibility, request.supersedes]):
        raise InvalidInput(
            "There is nothing to update. Give content, tags, salience, memory_type, visibility or supersedes."
        )
    row = _editable(state, request.memory_id)
    if request.if_text_is not in (None, row["content"]):
        raise Conflict(f"{row['id']} has been changed since you read it, so nothing was saved. Read it again.")
    if request.content not in (None, row["content"]) and row["kind"] not in EDITABLE_KINDS:
        raise NotAllowed(f"The text of {row['id']} is made from its parts. Use the {row['kind']} tools, or replace it.")
    present = dict(row) | {"tags": json.loads(row["tags"])}
    changes = {name: value for name, value in wanted.items() if value is not None and value != present[name]}
    audience = (yield from _new_audience(state, row, request.visibility)) if request.visibility else row["audience"]
    if audience != row["audience"]:
        changes["audience"] = audience
    if changes.keys() & {"content", "audience"}:
        changes["fingerprint"] = fingerprint_of(row["kind"], audience, request.content or row["content"])
    if "content" in changes and request.content:
        changes |= text_readings(request.content)
    if request.supersedes:
        yield from _supersede(state, request.supersedes, by=row)
    if changes:
        yield MemoryUpdated.model_validate({"id": row["id"], **changes})
    return _receipt(state, row, withdraws="audience" in changes)


def delete(state: State, memory_id: str) -> Events[Receipt]:
    row = state.memory(memory_id)
    state.require_owner(row, "delete")
    yield MemoryDeleted(id=row["id"])
    return _receipt(state, row, withdraws=True)


@rule
def share_memory(state: State, request: ShareMemory) -> Events[Receipt]:
    row = _editable(state, request.memory_id)
    state.require_owner(row, "share")
    thread = request.thread if request.thread != row["thread"] else None
    audience = yield from _new_audience(state, row, request.visibility, thread)
    if thread or audience != row["audience"]:
        fingerprint = fingerprint_of(row["kind"], audience, row["content"])
        yield MemoryShared(id=row["id"], audience=audience, thread=thread, fingerprint=fingerprint)
    return _receipt(state, row, withdraws=audience != row["audience"])


@rule
def restore_memory(state: State, request: RestoreMemory) -> Events[Receipt]:
    row = state.memory(request.memory_id, or_deleted=True)
    if row["deleted_at"] is None:
        for successor in lookup.successors(state.view, row["key"]):
            yield MemoryReinstated(id=row["id"], by=successor)
        yield from uphold(state, row["id"])
    if row["archived"]:
        yield MemoryAdjusted(id=row["id"], archived=False)
    if not state.events or row["deleted_at"] is not None:
        state.require_owner(row, "restore")
    if row["deleted_at"] is not None:
        yield MemoryRestored(id=row["id"], fingerprint=row["fingerprint"])
    return _receipt(state, row, withdraws=False)


@rule
def lock_memory(state: State, request: LockMemory) -> Events[Receipt]:
    row = state.memory(request.memory_id)
    if row["locked"] != request.locked:
        archived = False if row["archived"] and request.locked else None
        yield MemoryAdjusted(id=row["id"], locked=request.locked, archived=archived)
    return Receipt(id=row["id"])


def _supersede(state: State, old_id: str, by: sqlite3.Row) -> Events[None]:
    state.memory(old_id)
    (new,) = lookup.describe(state.view, [by["key"]])
    if old_id == by["id"] or new["superseded_by"]:
        raise InvalidInput(f"{by['id']} is outdated itself, or the same memory. Supersede with a current one.")
    yield MemorySuperseded(id=old_id, by=by["id"])


def _receipt(state: State, row: sqlite3.Row, *, withdraws: bool) -> Receipt:
    """Warns if the change takes from others what they wrote too, or makes this memory the twin of another."""
    receipt = Receipt(id=row["id"])
    if withdraws and (others := lookup.other_writers(state.view, row["key"])):
        receipt.warnings.append(f"{', '.join(others)} stored the same text, and may have lost sight of it. Tell them.")
    if withdraws and row["kind"] == "entity":
        receipt.warnings.append("Its facts are memories of their own, and are neither deleted nor shared with it.")
    if withdraws and row["status"] == "in_progress" and row["status_by"] != state.agent:
        receipt.warnings.append(f"{row['status_by']} has claimed this task, and may have lost sight of it. Tell them.")
    for event in state.events:
        fingerprint = event.fingerprint if isinstance(event, FingerprintedEvent) and event.id == row["id"] else None
        if fingerprint and (twin := lookup.find_original(state.view, fingerprint)) and twin["id"] != row["id"]:
            receipt.warnings.append(
                f"{twin['id']} has the same text and audience. Both are kept; delete one if you like."
            )
    return receipt


def _editable(state: State, memory_id: str) -> sqlite3.Row:
    row = state.memory(memory_id)
    if row["kind"] in (*MAIL_KINDS, *UNSEARCHED_KINDS):
        raise NotAllowed(
            f"{memory_id} is a {row['kind']}, whose text and audience are fixed. Send another one instead."
        )
    return row


def _new_audience(state: State, row: sqlite3.Row, visibility: str, new_thread: str | None = None) -> Events[str]:
    audience = audience_for(visibility, row["owner"], new_thread or row["thread"])
    if new_thread or audience != row["audience"]:
        state.require_owner(row, "share")
        if new_thread or visibility == "thread":
            yield from enter_thread(state, new_thread or row["thread"])
        require_within_sources(state, row, audience)
        yield from narrow_derived(state, row["key"], audience)
    return audience
