"""What every search does: wait for the vectors, rank, and record the access."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import TypeVar

from mindbus.core.replies import Reply
from mindbus.errors import describe
from mindbus.families.memories import Memory
from mindbus.families.recall import Hit, Hits, MemoriesAccessed, Recall
from mindbus.projections import lookup
from mindbus.projections.families import dreams, threads, triggers
from mindbus.projections.search.query import Wording
from mindbus.projections.search.ranking import Ranked, Ranker
from mindbus.projections.search.reranker import Reranker
from mindbus.projections.search.selection import Selection
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.projections.view import View
from mindbus.workers.call import Call
from mindbus.workers.decision import Decision, visible_key
from mindbus.workers.indexer import Indexer
from mindbus.workers.serving import Serving

VECTOR_PATIENCE_SECONDS = 5
# The hook gives up after a second.
HOOK_PATIENCE_SECONDS = 0.2
# A backlog longer than this will not be embedded within the patience, so recall does not wait for it.
HOPELESS_BACKLOG = 5000
SHORT_BACKLOG = 16
LONGEST_AHEAD = 1000
LOOK_EVERY_SECONDS = 0.05
MOST_AHEAD, MOST_AHEAD_CHARACTERS = 100, 20_000
# For searches that take no min_score: below this a memory has nothing to do with the query.
LEAST_SCORE = 0.2
MOST_TRIGGERED = 10

H = TypeVar("H", bound=Hits)

logger = logging.getLogger(__name__)


def with_triggers(call: Call, hits: H, query: str) -> H:
    with call.view(catch_up=False) as view:
        hits.triggered = triggers.set_off_by(view, query, call.now())[:MOST_TRIGGERED]
    return hits


def record_returned(call: Call, memories: Sequence[Memory]) -> None:
    if memories:
        call.record(MemoriesAccessed(ids=[memory.id for memory in memories], how="recalled"))


def search(
    call: Call, request: Recall, selection: Selection | None = None, *, by_relevance_alone: bool = False
) -> list[Hit]:
    """A `selection` takes the place of the request's filters."""
    settings = call.service.settings.ranking
    if by_relevance_alone:
        settings = settings.model_copy(update={"strength_points": 0})
    wording = Wording(request.query, call.now(), call.caller.utc_offset)
    wording.start_embedding(call.service.projector.embedder)
    if request.thread and not call.leaves_no_trace:
        _join_if_possible(call, request.thread)
    reranker = _reranker_when_ready(call)
    with searching(call, call.service.turns.taking()) as (view, vectors):
        context = [visible_key(view, memory_id) for memory_id in request.context_ids]
        ranker = Ranker(view, settings, wording, vectors, reranker, call.not_indexed)
        return _hits(ranker, _rank(call, ranker, request, selection or Selection.of(request), context))


@contextmanager
def searching(
    call: Call, turn: AbstractContextManager[None] | None = None
) -> Iterator[tuple[View, VectorProjection | None]]:
    """A view that has caught up, and the vectors if they can be searched."""
    with call.caught_up() as serving, serving.answering_indexer() as indexer:
        vectors = _vectors_when_ready(call, serving, indexer)
        # The turn comes first: snapshots that always overlap would let SQLite's journal grow without end.
        with turn or nullcontext(), call.view_of(serving, call.as_of) as view:
            yield view, vectors


def _rank(call: Call, ranker: Ranker, request: Recall, selection: Selection, context: list[int]) -> list[Ranked]:
    try:
        return ranker.rank(request, selection, context)
    except Exception as error:
        if not (ranker.vectors or ranker.reranker):
            raise
        logger.warning("Search by meaning failed", exc_info=True)
        call.warn(f"Searched by keywords only: {describe(error)}")
        return replace(ranker, vectors=None, reranker=None).rank(request, selection, context)


def _hits(ranker: Ranker, ranked: list[Ranked]) -> list[Hit]:
    described = lookup.describe(ranker.view, [each.key for each in ranked], ranker.now)
    return [Hit(**fields | vars(each)) for each, fields in zip(ranked, described, strict=True)]


def will_be_embedded_later(call: Call, position: int) -> bool:
    """Whether changes up to a position are worth leaving for a later search by meaning."""
    with call.service.projector.using() as serving, serving.answering_indexer() as indexer:
        return not indexer.wait_for(position, 0 if indexer.is_in_bulk else _patience(call)) and not indexer.problem


def _patience(call: Call) -> float:
    return HOOK_PATIENCE_SECONDS if call.operation == "observe" else VECTOR_PATIENCE_SECONDS


def _reranker_when_ready(call: Call) -> Reranker | None:
    reranker = call.service.reranker
    if reranker and not reranker.wait_until_loaded(_patience(call)):
        call.warn(f"Ranked without {reranker.name}: {reranker.problem}.")
        return None
    return reranker


def _vectors_when_ready(call: Call, serving: Serving, indexer: Indexer) -> VectorProjection | None:
    vectors = indexer.vectors
    with serving.database.snapshot() as db:
        needed = lookup.last_awaited_change(db, vectors.position)
    if indexer.wait_for(needed, 0):
        return vectors
    # The model is always waited for.
    awaited = needed if vectors.backlog(HOPELESS_BACKLOG) < HOPELESS_BACKLOG else 0
    deadline = time.monotonic() + _patience(call)
    while not _goes_ahead(call, serving, indexer) and not indexer.wait_for(awaited, LOOK_EVERY_SECONDS):
        if time.monotonic() > deadline or indexer.is_held_up:
            break
    if indexer.wait_for(needed, 0):
        return vectors
    if not vectors.is_searchable:
        call.warn(f"Searched by keywords only: {indexer.problem or 'the model is still loading.'}")
        return None
    waiting = vectors.backlog(HOPELESS_BACKLOG)
    count = f"{waiting:,} or more" if waiting == HOPELESS_BACKLOG else f"{waiting - len(call.not_indexed):,}"
    if waiting > len(call.not_indexed):
        call.warn(f"{count} recent memories are not embedded yet, and were searched by keywords only.")
    return vectors


def _goes_ahead(call: Call, serving: Serving, indexer: Indexer) -> bool:
    """Another agent's long load, or a dream, must not hold this one up. Its own and single writes go first."""
    vectors = indexer.vectors
    if not vectors.is_searchable:
        return False
    with call.view_of(serving, None) as view:
        is_dreaming = vectors.backlog(SHORT_BACKLOG) == SHORT_BACKLOG and dreams.is_running(view)
        if not (indexer.is_in_bulk or is_dreaming or vectors.is_paused):
            return False
        own = lookup.own_changes(view, vectors.position, MOST_AHEAD + 1)
        latest = lookup.changed_among(view, list(serving.written_singly.copy()), vectors.position)
    if len(own) > MOST_AHEAD or sum(map(len, own.values())) > MOST_AHEAD_CHARACTERS:
        return False
    ahead = own | {key: text for key, text in latest.items() if len(text) <= LONGEST_AHEAD}
    vectors.embed_ahead(list(ahead.values()))
    call.not_indexed = list(ahead)
    return True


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
