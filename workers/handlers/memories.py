"""Reading and changing memories that exist."""

import json
import sqlite3

from mindbus.core.replies import Receipt
from mindbus.errors import InvalidInput, NotAllowed
from mindbus.families.memories import (
    EDITABLE_KINDS,
    MAIL_KINDS,
    UNSEARCHED_KINDS,
    DeleteMemory,
    FingerprintedEvent,
    GetMemory,
    ListMemories,
    LockMemory,
    Memories,
    MemoryAdjusted,
    MemoryDeleted,
    MemoryDetails,
    MemoryReinstated,
    MemoryRestored,
    MemoryShared,
    MemorySuperseded,
    MemoryUpdated,
    RestoreMemory,
    ShareMemory,
    UpdateMemory,
)
from mindbus.families.recall import MemoriesAccessed
from mindbus.projections import lookup
from mindbus.projections.families import links
from mindbus.projections.search.selection import Selection
from mindbus.workers.audiences import audience_for, fingerprint_of, narrow_derived, require_within_sources
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision, visible_key
from mindbus.workers.encoding import text_readings
from mindbus.workers.handlers.erasure import erase_for_good

LINKS_SHOWN = 20


@handles
def get_memory(call: Call, request: GetMemory) -> MemoryDetails:
    details = _details(call, request.memory_id)
    call.record(MemoriesAccessed(ids=[details.id], how="opened"))
    return details


@handles
def list_memories(call: Call, request: ListMemories) -> Memories:
    with call.view() as view:
        keys, omitted = lookup.newest(
            view, Selection.of(request), request.limit, request.offset, deleted=request.deleted
        )
        return lookup.as_memories(view, keys, call.now(), omitted)


@handles
def update_memory(call: Call, request: UpdateMemory) -> MemoryDetails:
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

    def decide(decision: Decision) -> Receipt:
        row = _editable(decision, request.memory_id)
        if request.content not in (None, row["content"]) and row["kind"] not in EDITABLE_KINDS:
            raise NotAllowed(
                f"The text of {row['id']} is made from its parts. Use the {row['kind']} tools, or replace it."
            )
        present = dict(row) | {"tags": json.loads(row["tags"])}
        changes = {name: value for name, value in wanted.items() if value is not None and value != present[name]}
        audience = _new_audience(decision, row, request.visibility) if request.visibility else row["audience"]
        if audience != row["audience"]:
            changes["audience"] = audience
        if changes.keys() & {"content", "audience"}:
            changes["fingerprint"] = fingerprint_of(row["kind"], audience, request.content or row["content"])
        if "content" in changes and request.content:
            changes |= text_readings(request.content)
        if request.supersedes:
            _supersede(decision, request.supersedes, by=row)
        if changes:
            decision.emit(MemoryUpdated.model_validate({"id": row["id"], **changes}))
        return _receipt(decision, row, withdraws="audience" in changes)

    receipt = call.commit(Receipt, decide)
    return _details(call, receipt.id).model_copy(update={"warnings": receipt.warnings, "position": receipt.position})


@handles
def share_memory(call: Call, request: ShareMemory) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        row = _editable(decision, request.memory_id)
        decision.require_owner(row, "share")
        thread = request.thread if request.thread != row["thread"] else None
        audience = _new_audience(decision, row, request.visibility, thread)
        if thread or audience != row["audience"]:
            fingerprint = fingerprint_of(row["kind"], audience, row["content"])
            decision.emit(MemoryShared(id=row["id"], audience=audience, thread=thread, fingerprint=fingerprint))
        return _receipt(decision, row, withdraws=audience != row["audience"])

    return call.commit(Receipt, decide)


@handles
def delete_memory(call: Call, request: DeleteMemory) -> Receipt:
    if request.permanent:
        erase_for_good(call, [request.memory_id])
        return Receipt(id=request.memory_id)

    def decide(decision: Decision) -> Receipt:
        row = decision.memory(request.memory_id)
        decision.require_owner(row, "delete")
        decision.emit(MemoryDeleted(id=row["id"]))
        return _receipt(decision, row, withdraws=True)

    return call.commit(Receipt, decide)


@handles
def restore_memory(call: Call, request: RestoreMemory) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        row = decision.memory(request.memory_id, or_deleted=True)
        if row["deleted_at"] is None:
            for successor in lookup.successors(decision.view, row["key"]):
                decision.emit(MemoryReinstated(id=row["id"], by=successor))
        if row["archived"]:
            decision.emit(MemoryAdjusted(id=row["id"], archived=False))
        if not decision.events or row["deleted_at"] is not None:
            decision.require_owner(row, "restore")
        if row["deleted_at"] is not None:
            decision.emit(MemoryRestored(id=row["id"], fingerprint=row["fingerprint"]))
        return _receipt(decision, row, withdraws=False)

    return call.commit(Receipt, decide)


@handles
def lock_memory(call: Call, request: LockMemory) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        row = decision.memory(request.memory_id)
        if row["locked"] != request.locked:
            archived = False if row["archived"] and request.locked else None
            decision.emit(MemoryAdjusted(id=row["id"], locked=request.locked, archived=archived))
        return Receipt(id=row["id"])

    return call.commit(Receipt, decide)


def _supersede(decision: Decision, old_id: str, by: sqlite3.Row) -> None:
    decision.memory(old_id)
    (new,) = lookup.describe(decision.view, [by["key"]], decision.now)
    if old_id == by["id"] or new["superseded_by"]:
        raise InvalidInput(f"{by['id']} is outdated itself, or the same memory. Supersede with a current one.")
    decision.emit(MemorySuperseded(id=old_id, by=by["id"]))


def _receipt(decision: Decision, row: sqlite3.Row, *, withdraws: bool) -> Receipt:
    """Warns if the change takes from others what they wrote too, or makes this memory the twin of another."""
    receipt = Receipt(id=row["id"])
    if withdraws and (others := lookup.other_writers(decision.view, row["key"])):
        receipt.warnings.append(f"{', '.join(others)} stored the same text, and may have lost sight of it. Tell them.")
    if withdraws and row["kind"] == "entity":
        receipt.warnings.append("Its facts are memories of their own, and are neither deleted nor shared with it.")
    if withdraws and row["status"] == "in_progress" and row["status_by"] != decision.agent:
        receipt.warnings.append(f"{row['status_by']} has claimed this task, and may have lost sight of it. Tell them.")
    for event in decision.events:
        fingerprint = event.fingerprint if isinstance(event, FingerprintedEvent) and event.id == row["id"] else None
        if fingerprint and (twin := lookup.find_original(decision.view, fingerprint)) and twin["id"] != row["id"]:
            receipt.warnings.append(
                f"{twin['id']} has the same text and audience. Both are kept; delete one if you like."
            )
    return receipt


def _details(call: Call, memory_id: str) -> MemoryDetails:
    with call.view() as view:
        key = visible_key(view, memory_id)
        shown, omitted = links.strongest(view, key, LINKS_SHOWN, call.now())
        return MemoryDetails(**lookup.describe(view, [key], call.now())[0], links=shown, links_omitted=omitted)


def _editable(decision: Decision, memory_id: str) -> sqlite3.Row:
    row = decision.memory(memory_id)
    if row["kind"] in (*MAIL_KINDS, *UNSEARCHED_KINDS):
        raise NotAllowed(
            f"{memory_id} is a {row['kind']}, whose text and audience are fixed. Send another one instead."
        )
    return row


def _new_audience(decision: Decision, row: sqlite3.Row, visibility: str, new_thread: str | None = None) -> str:
    audience = audience_for(visibility, row["owner"], new_thread or row["thread"])
    if new_thread or audience != row["audience"]:
        decision.require_owner(row, "share")
        if new_thread or visibility == "thread":
            decision.enter_thread(new_thread or row["thread"])
        require_within_sources(decision, row, audience)
        narrow_derived(decision, row["key"], audience)
    return audience
