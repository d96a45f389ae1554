"""Linking memories."""

from mindbus.core.replies import Receipt
from mindbus.errors import InvalidInput
from mindbus.families.links import Associate, LinkSet, link_id
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision


@handles
def associate(call: Call, request: Associate) -> Receipt:
    if request.source_id == request.target_id:
        raise InvalidInput("A memory cannot be linked to itself. Give two different ids.")

    def decide(decision: Decision) -> Receipt:
        decision.memory(request.source_id)
        decision.memory(request.target_id)
        decision.emit(LinkSet(**vars(request)))
        return Receipt(id=link_id(request.source_id, request.target_id, request.link_type))

    return call.commit(Receipt, decide)
