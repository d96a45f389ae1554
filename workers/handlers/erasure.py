"""Choosing what to erase, and seeing it through."""

import json
from dataclasses import replace

from mindbus.core.replies import Receipt
from mindbus.errors import InvalidInput
from mindbus.families.erasure import Erase, Erased, MemoriesErased
from mindbus.families.handoffs import Brief
from mindbus.projections import lookup, records
from mindbus.projections.families import erasure
from mindbus.projections.search import keywords
from mindbus.projections.search.selection import Selection
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.history.scratch import positions_about, read_records
from mindbus.workers.hooks.spool import drain_spool

PREVIEWED = 20
PREVIEW_CHARACTERS = 200
_EVERY_STATE = Selection(include_superseded=True, include_archived=True)


@handles
def erase(call: Call, request: Erase) -> Erased:
    selection = replace(Selection.of(request), include_superseded=True, include_archived=True)
    is_filtered = selection.is_narrow or bool(request.containing)
    if not (request.memory_ids or is_filtered):
        raise InvalidInput("An empty filter would match everything. Give memory_ids, containing, or another filter.")
    drain_spool(call.service)
    with call.view() as view:
        keys = _matching(call, view, request, selection) if is_filtered else []
        if is_filtered and not request.confirm:
            return _preview(call, view, keys)
        ids = [each["id"] for each in lookup.describe(view, keys, 0)] if is_filtered else request.memory_ids
    return Erased(is_done=True, count=int(erase_for_good(call, list(ids)).id))


def erase_for_good(call: Call, memory_ids: list[str]) -> Receipt:
    """The receipt's id is the number of memories erased."""
    texts: list[str] = []

    def decide(decision: Decision) -> Receipt:
        rows = [decision.memory(memory_id, or_deleted=True) for memory_id in memory_ids]
        for row in rows:
            decision.require_owner(row, "erase")
        texts[:] = [row["content"] for row in rows[:PREVIEWED]]
        going = [row["id"] for row in erasure.with_derived(decision.view, [row["key"] for row in rows])]
        if going:
            decision.emit(MemoriesErased(ids=going))
        return Receipt(id=str(len(going)))

    receipt = call.commit(Receipt, decide)
    call.service.upkeep.purge()
    with call.view() as view:
        others = {key for text in texts for key in keywords.containing(view, text, _EVERY_STATE, PREVIEWED)}
        if others:
            call.warn(
                f"The same text is also in {', '.join(lookup.ids_of(view, sorted(others)[:PREVIEWED]).values())}."
            )
    if call.service.settings.redis_url:
        call.warn("The text is out of Redis, but its snapshots, replicas and backups are for you to renew.")
    return receipt


def _matching(call: Call, view: View, request: Erase, selection: Selection) -> list[int]:
    """The caller's own, deleted ones too."""
    rows = view.rows(
        f"""SELECT key, id, owner FROM permitted m WHERE {selection.sql}
        AND (:ids = '[]' OR id IN (SELECT value FROM json_each(:ids))) ORDER BY key""",
        ids=list(request.memory_ids),
        **selection.values,
    )
    if request.containing:
        wanted, holders = json.dumps(request.containing.casefold(), ensure_ascii=False)[1:-1], set()
        # Of another's memory only the present text may be looked at.
        own = [row["key"] for row in rows if view.sees_all or row["owner"] == call.agent]
        for record in read_records(call.service.log, positions_about(view, own)):
            text = record.event.model_dump_json(include=set(record.event.erasable) - {"fingerprint"})
            if any(
                wanted in json.dumps(value, ensure_ascii=False).casefold()
                for value in json.loads(text).values()
                if value
            ):
                holders.add(record.event.memory_ids()[0])
        present = set(keywords.containing(view, request.containing, selection, records.EVERY))
        rows = [
            row
            for row in rows
            if row["key"] in present or (row["id"] in holders and (view.sees_all or row["owner"] == call.agent))
        ]
    own = [row["key"] for row in rows if view.sees_all or row["owner"] == call.agent]
    if len(own) < len(rows):
        call.warn(f"{len(rows) - len(own):,} more are other agents'. `mindbus --owner erase` reaches those too.")
    return own


def _preview(call: Call, view: View, keys: list[int]) -> Erased:
    going = [row["key"] for row in erasure.with_derived(view, keys)]
    shown = [
        Brief.model_validate(each | {"content": each["content"][:PREVIEW_CHARACTERS]})
        for each in lookup.describe(view, going[:PREVIEWED], call.now())
    ]
    warnings = ["Nothing was erased. Call again with confirm to erase these."] * bool(going)
    return Erased(is_done=False, count=len(going), preview=shown, warnings=warnings)
