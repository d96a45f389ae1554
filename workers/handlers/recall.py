"""Recall."""

from dataclasses import replace

from mindbus.families.recall import Hits, Recall
from mindbus.workers.call import Call, handles
from mindbus.workers.searching import record_returned, search, with_triggers


@handles
def recall(call: Call, request: Recall) -> Hits:
    hits = search(call, replace(request, thread=request.thread or request.conversation_thread))
    record_returned(call, hits)
    return with_triggers(call, Hits(items=hits), request.query)
