"""What every search does: wait for the vectors, rank, and record the access."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import TypeVar

from mindbus.core.limits import OWNER
from mindbus.errors import describe
from mindbus.families.memories import Memory
from mindbus.families.recall import Hit, Hits, MemoriesAccessed, Recall
from mindbus.families.status import SWITCH_MODEL
from mindbus.projections.families import dreams, traits, watches
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.projections.search import small_talk
from mindbus.projections.search.query import Wording
from mindbus.projections.search.ranking import Ranked, Ranker
from mindbus.projections.search.reranker import Reranker
from mindbus.projections.store.view import View
from mindbus.projections.text.languages import is_foreign
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.settings import Settings
from mindbus.workers.rules.deciding import visible_key
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.indexer import Indexer
from mindbus.workers.runtime.judge import Judge
from mindbus.workers.runtime.live import Live
from mindbus.workers.runtime.pacing import Turns
from mindbus.workers.runtime.projector import Projector
from mindbus.workers.runtime.tier import Tier

# A backlog longer than this will not be embedded within the patience, so recall does not wait for it.
HOPELESS_BACKLOG = 5000
SHORT_BACKLOG = 16
SETTLING_SECONDS = 30
LONGEST_AHEAD = 1000
LOOK_EVERY_SECONDS = 0.05
MOST_AHEAD, MOST_AHEAD_CHARACTERS = 100, 20_000
# For searches that take no min_score: below this a memory has nothing to do with the query.
LEAST_SCORE = 0.2
LIKELY = 0.5
MOST_TRIGGERED = 10

H = TypeVar("H", bound=Hits)

logger = logging.getLogger(__name__)


def with_triggers(call: Call, hits: H, query: str) -> H:
    with call.view(catch_up=False) as view:
        hits.triggered = watches.set_off_by(view, query)[:MOST_TRIGGERED]
    return hits


def record_returned(call: Call, memories: Sequence[Memory]) -> None:
    if memories:
        call.record(MemoriesAccessed(ids=[memory.id for memory in memories], how="recalled"))


def _is_answered(ranked: Sequence[Ranked]) -> bool:
    return bool(ranked) and ranked[0].score >= LIKELY


class Search:
    """One call's searches. `patience` is how long each waits for the model and for new memories' vectors."""

    def __init__(
        self,
        call: Call,
        projector: Projector,
        turns: Turns,
        settings: Settings,
        reranker: Reranker | None,
        tier: Tier,
        judge: Judge,
    ) -> None:
        self._tier, self._judge = tier, judge
        self._call, self._projector, self._turns = call, projector, turns
        self._ranking, self._reranker = settings.ranking, reranker
        self.patience = settings.vector_wait_seconds
        # Whether some memories, or all, were searched by keywords only.
        self.lacked_vectors = False
        # Memories that were embedded ahead of their turn, but that the vector index cannot find yet.
        self._ahead: list[int] = []
        self._wording: Wording | None = None

    def __call__(
        self, request: Recall, selection: Selection | None = None, *, by_relevance_alone: bool = False
    ) -> list[Hit]:
        """A `selection` takes the place of the request's filters."""
        call = self._call
        settings = self._ranking.model_copy(update={"strength_points": 0}) if by_relevance_alone else self._ranking
        wording = Wording(request.query, call.now(), call.caller.utc_offset)
        wording.start_embedding(self._projector.embedder)
        reranker = self._reranker_when_ready()
        with self.with_vectors(self._turns.taking()) as (view, vectors):
            context = [visible_key(view, memory_id) for memory_id in request.context_ids]
            self._wording = wording = wording.without_projects(view)
            ranker = Ranker(view, settings, wording, vectors, reranker, self._ahead)
            ranked = self._rank(ranker, request, selection or Selection.of(request), context)
            if not _is_answered(ranked):
                self._suggest_a_model(view, wording)
            described = lookup.describe(view, [each.key for each in ranked])
        return [Hit(**fields | vars(each)) for each, fields in zip(ranked, described, strict=True)]

    def odds_of_small_talk(self) -> float | None:
        """For the query that was last searched for."""
        return small_talk.log_odds(self._wording, self._projector.embedder) if self._wording else None

    @contextmanager
    def with_vectors(
        self, turn: AbstractContextManager[None] | None = None
    ) -> Iterator[tuple[View, VectorProjection | None]]:
        """A view that has caught up, and the vectors if they can be searched."""
        self._tier.settle(self.patience)
        with self._call.caught_up() as live, live.answering_indexer() as indexer:
            vectors = self._vectors_when_ready(live, indexer)
            if not indexer.is_in_bulk and self._judge.catch_up(self.patience):
                with self._call.caught_up():
                    pass
            # The turn comes first: snapshots that always overlap would let SQLite's journal grow without end.
            with turn or nullcontext(), live.view(self._call.agent, self._call.now(), self._call.caller.as_of) as view:
                view.tree = lambda: self._call.tree
                yield view, vectors

    def settle(self) -> None:
        """Wait for what is appended after writes, so that the log of a store that nobody uses stands still."""
        self._tier.settle(SETTLING_SECONDS)
        with self._call.caught_up() as live:
            vectors = live.indexer.vectors
            if 0 < vectors.backlog(HOPELESS_BACKLOG) < HOPELESS_BACKLOG:
                with live.view(OWNER, self._call.now()) as view:
                    needed = lookup.last_awaited_change(view, vectors.position)
                live.indexer.wait_for(needed, SETTLING_SECONDS)
        self._judge.catch_up(SETTLING_SECONDS)

    def will_be_embedded_later(self, position: int) -> bool:
        """Whether changes up to a position are worth leaving for a later search by meaning."""
        with self._projector.using() as live, live.answering_indexer() as indexer:
            return not indexer.wait_for(position, 0 if indexer.is_in_bulk else self.patience) and not indexer.problem

    def _rank(self, ranker: Ranker, request: Recall, selection: Selection, context: list[int]) -> list[Ranked]:
        try:
            return ranker.rank(request, selection, context)
        except Exception as error:
            if not (ranker.vectors or ranker.reranker):
                raise
            logger.warning("Search by meaning failed", exc_info=True)
            self._do_without_vectors(f"Searched by keywords only: {describe(error)}")
            return replace(ranker, vectors=None, reranker=None).rank(request, selection, context)

    def _suggest_a_model(self, view: View, wording: Wording) -> None:
        if not self._projector.embedder.spec.is_default:
            return
        if traits.count_foreign(view, 1):
            self._call.warn(f"Some memories are not in English, which is all that the model reads. {SWITCH_MODEL}")
        elif is_foreign(wording.text):
            self._call.warn(f"The query is not in English, which is all that the model reads. {SWITCH_MODEL}")

    def _do_without_vectors(self, warning: str) -> None:
        self.lacked_vectors = True
        self._call.warn(warning)

    def _reranker_when_ready(self) -> Reranker | None:
        if self._reranker and not self._reranker.wait_until_loaded(self.patience):
            self._call.warn(f"Ranked without {self._reranker.name}: {self._reranker.problem}.")
            return None
        return self._reranker

    def _vectors_when_ready(self, live: Live, indexer: Indexer) -> VectorProjection | None:
        vectors = indexer.vectors
        with live.view(self._call.agent, self._call.now()) as view:
            needed = lookup.last_awaited_change(view, vectors.position)
        if indexer.wait_for(needed, 0):
            return vectors
        # The model is always waited for.
        awaited = needed if vectors.backlog(HOPELESS_BACKLOG) < HOPELESS_BACKLOG else 0
        deadline = time.monotonic() + self.patience
        while not self._goes_ahead(live, indexer) and not indexer.wait_for(awaited, LOOK_EVERY_SECONDS):
            if time.monotonic() > deadline or indexer.is_held_up:
                break
        if indexer.wait_for(needed, 0):
            return vectors
        if not vectors.is_searchable:
            self._do_without_vectors(f"Searched by keywords only: {indexer.problem or 'the model is still loading.'}")
            return None
        with live.view(self._call.agent, self._call.now()) as view:
            waiting = lookup.count_of_changes(view, vectors.position, HOPELESS_BACKLOG)
        count = f"{waiting:,} or more" if waiting == HOPELESS_BACKLOG else f"{waiting - len(self._ahead):,}"
        if waiting > len(self._ahead):
            self._do_without_vectors(
                f"{count} recent memories are not embedded yet, and were searched by keywords only."
            )
        return vectors

    def _goes_ahead(self, live: Live, indexer: Indexer) -> bool:
        """Another agent's long load, or a dream, must not hold this one up. Its own and single writes go first."""
        vectors = indexer.vectors
        if not vectors.is_searchable:
            return False
        with live.view(self._call.agent, self._call.now()) as view:
            is_dreaming = vectors.backlog(SHORT_BACKLOG) == SHORT_BACKLOG and dreams.is_running(view)
            if not (indexer.is_in_bulk or is_dreaming or vectors.is_paused):
                return False
            own = lookup.own_changes(view, vectors.position, MOST_AHEAD + 1)
            latest = lookup.changed_among(view, live.written_singly(), vectors.position)
        if len(own) > MOST_AHEAD or sum(map(len, own.values())) > MOST_AHEAD_CHARACTERS:
            return False
        ahead = own | {key: text for key, text in latest.items() if len(text) <= LONGEST_AHEAD}
        vectors.embed_ahead(list(ahead.values()))
        self._ahead = list(ahead)
        return True
