"""Recall: wait for the vectors, rank, and record the access."""

import logging

from mindbus.core.replies import Reply
from mindbus.errors import describe
from mindbus.families.recall import Hit, Hits, MemoriesAccessed, Recall
from mindbus.projections.families import memories, threads
from mindbus.projections.search.ranking import rank
from mindbus.projections.search.selection import Selection
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.indexer import Indexer
from mindbus.workers.serving import Serving

VECTOR_PATIENCE_SECONDS = 5
# A backlog longer than this will not be embedded within the patience, so recall does not wait for it.
HOPELESS_BACKLOG = 5000

logger = logging.getLogger(__name__)


@handles
def recall(call: Call, request: Recall) -> Hits:
    if request.thread:
        _join_if_possible(call, request.thread)
    with call.caught_up() as serving, serving.answering_indexer() as indexer:
        vectors = _vectors_when_ready(call, serving, indexer)
        with serving.database.snapshot() as db:
            view = View(db, call.agent)
            try:
                hits = _search(view, request, vectors)
            except Exception as error:
                if vectors is None:
                    raise
                logger.warning("Search by meaning failed: %s", describe(error))
                call.warn(f"Searched by keywords only: {describe(error)}")
                hits = _search(view, request, None)
    if hits:
        call.record(MemoriesAccessed(ids=[hit.id for hit in hits], how="recalled"))
    return Hits(items=hits)


def _search(view: View, request: Recall, vectors: VectorProjection | None) -> list[Hit]:
    scores = dict(rank(view, request.query, Selection.of(request), vectors, request.top_k))
    return [Hit(**fields, score=scores[fields["key"]]) for fields in memories.describe(view, list(scores))]


def _vectors_when_ready(call: Call, serving: Serving, indexer: Indexer) -> VectorProjection | None:
    vectors = indexer.vectors
    with serving.database.snapshot() as db:
        needed = memories.last_change(db)
    if indexer.wait_for(needed, 0):
        return vectors
    is_within_reach = vectors.backlog(HOPELESS_BACKLOG) < HOPELESS_BACKLOG
    indexer.wait_for(needed if is_within_reach else 0, VECTOR_PATIENCE_SECONDS)
    if indexer.wait_for(needed, 0):
        return vectors
    if not vectors.is_searchable:
        call.warn(f"Searched by keywords only: {indexer.problem or 'the model is still loading.'}")
        return None
    call.warn(f"{vectors.backlog():,} recent memories are not embedded yet, and were searched by keywords only.")
    return vectors


def _join_if_possible(call: Call, thread: str) -> None:
    with call.view() as view:
        standing = threads.standing(view, thread)
    if standing is None or not standing["known"]:
        call.warn(f"There is no thread {thread!r} that you may join. See list_threads, or ask for an invitation.")
    elif not standing["joined"]:

        def decide(decision: Decision) -> Reply:
            decision.enter_thread(thread)
            return Reply()

        call.commit(Reply, decide, part="join")
