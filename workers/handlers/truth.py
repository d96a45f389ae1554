"""An agent's word on a memory that is in doubt."""

from mindbus.core.replies import Receipt
from mindbus.errors import InvalidInput
from mindbus.families.truth import ConfirmMemory
from mindbus.workers.rules.deciding import visible_key
from mindbus.workers.rules.truth import concede, uphold
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.projects import beside_its_code
from mindbus.workers.runtime.searching import Search
from mindbus.workers.runtime.tier import Tier, require_files


@handles
def confirm_memory(call: Call, request: ConfirmMemory, tier: Tier, search: Search) -> Receipt:
    if request.outdated and request.files:
        raise InvalidInput("An outdated memory is tied to nothing. Give either outdated or files.")
    with search.with_vectors() as (view, _):
        visible_key(view, request.memory_id)
    if request.outdated:
        return call.commit(concede, request.memory_id)
    call = beside_its_code(call, request.memory_id)
    require_files(call, request.files)
    receipt = call.commit(uphold, request.memory_id)
    tier.tie_now(call, request.memory_id, request.files)
    return receipt
