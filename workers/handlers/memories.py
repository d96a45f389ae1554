"""Reading and changing memories that exist."""

from mindbus.core.replies import Listing, Receipt
from mindbus.families.memories import DeleteMemory, GetMemory, ListMemories, Memory, MemoryDetails, UpdateMemory
from mindbus.families.recall import MemoriesAccessed
from mindbus.log.event_log import EventLog
from mindbus.projections.families import links
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View, reads
from mindbus.settings import Settings
from mindbus.workers.handlers.erasure import erase_for_good
from mindbus.workers.rules.deciding import visible_key
from mindbus.workers.rules.memories import delete, update
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.projects import beside_its_code
from mindbus.workers.runtime.tier import Tier
from mindbus.workers.upkeep.rebuilding import Upkeep

LINKS_SHOWN = 20


@handles
def get_memory(call: Call, request: GetMemory, tier: Tier) -> MemoryDetails:
    tier.settle()
    details = _details(beside_its_code(call, request.memory_id), request.memory_id)
    call.record(MemoriesAccessed(ids=[details.id], how="opened"))
    return details


@reads
def list_memories(view: View, request: ListMemories) -> Listing[Memory]:
    keys, omitted = lookup.newest(
        view,
        Selection.of(request),
        request.limit,
        request.offset,
        deleted=request.deleted,
        containing=request.containing or "",
        oldest_first=request.oldest_first,
    )
    return lookup.as_memories(view, keys, omitted)


@handles
def update_memory(call: Call, request: UpdateMemory) -> MemoryDetails:
    call = beside_its_code(call, request.memory_id)
    receipt = call.commit(update, request)
    return _details(call, receipt.id).model_copy(update={"warnings": receipt.warnings, "position": receipt.position})


@handles
def delete_memory(call: Call, request: DeleteMemory, log: EventLog, upkeep: Upkeep, settings: Settings) -> Receipt:
    if not request.permanent:
        return call.commit(delete, request.memory_id)
    erased = erase_for_good(call, log, upkeep, settings, [request.memory_id])
    return Receipt(id=request.memory_id, warnings=erased.warnings)


def _details(call: Call, memory_id: str) -> MemoryDetails:
    with call.view() as view:
        key = visible_key(view, memory_id)
        shown, omitted = links.strongest(view, key, LINKS_SHOWN)
        return MemoryDetails(**lookup.describe(view, [key])[0], links=shown, links_omitted=omitted)
