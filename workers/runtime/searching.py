"""What every search does: wait for the vectors, rank, and record the access."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import TypeVar

from mindbus.core.limits import OWNER
from mindbus.errors import describe
from mindbus.families.memories import Memory
from mindbus.families.recall import Hit, Hits, MemoriesAccessed, Recall
from mindbus.families.status import SWITCH_MODEL
from mindbus.projections.families import traits, watches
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
from mindbus.workers.runtime.judge import Judge
from mindbus.workers.runtime.pacing import Turns
from mindbus.workers.runtime.projector import Projector
from mindbus.workers.runtime.readiness import HOPELESS_BACKLOG, Readiness, get_ready
from mindbus.workers.runtime.tier import Tier

SETTLING_SECONDS = 30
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
        untied = self._tier.waiting()
        for may_hurry in (True, False):
            with self._when_ready(may_hurry, self._turns.taking()) as (view, ready):
                context = [visible_key(view, memory_id) for memory_id in request.context_ids]
                self._wording = wording.without_projects(view)
                seconds = ready.embedding_seconds if ready.has_hurried or not self._turns.has_a_line else 0
                ranker = Ranker(view, settings, self._wording, ready.vectors, reranker, ready.ahead, seconds)
                ranked = self._rank(ranker, request, selection or Selection.of(request), context)
                is_answered = bool(ranked) and ranked[0].score >= LIKELY
                # A late answer is better than none.
                if ready.has_hurried and not is_answered:
                    continue
                self._do_without_vectors(ready.warning)
                if not is_answered:
                    self._suggest_a_model(view, self._wording)
                described = lookup.describe(view, [each.key for each in ranked])
                break
        if self._tier.put_first(untied, {each["id"] for each in described}, self.patience):
            with call.view() as view:
                described = lookup.describe(view, [each["key"] for each in described])
        by_key = {each.key: each for each in ranked}
        return [Hit(**fields | vars(by_key[fields["key"]])) for fields in described]

    def odds_of_small_talk(self) -> float | None:
        """For the query that was last searched for."""
        return small_talk.log_odds(self._wording, self._projector.embedder) if self._wording else None

    @contextmanager
    def with_vectors(self) -> Iterator[tuple[View, VectorProjection | None]]:
        """A view that has caught up, and the vectors if they can be searched."""
        with self._when_ready(False, nullcontext()) as (view, ready):
            self._do_without_vectors(ready.warning)
            yield view, ready.vectors

    @contextmanager
    def _when_ready(self, may_hurry: bool, turn: AbstractContextManager[None]) -> Iterator[tuple[View, Readiness]]:
        call = self._call
        self._tier.settle(self.patience, only_few=True)
        with call.caught_up() as live, live.answering_indexer() as indexer:
            live.indexer.note_search()
            ready = get_ready(call, live, indexer, self._judge, self.patience, may_hurry)
            # The turn comes first: snapshots that always overlap would let SQLite's journal grow without end.
            with turn, live.view(call.agent, call.now(), call.caller.as_of) as view:
                view.tree = lambda: call.tree
                yield view, ready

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

    def _do_without_vectors(self, warning: str | None) -> None:
        if warning:
            self.lacked_vectors = True
            self._call.warn(warning)

    def _reranker_when_ready(self) -> Reranker | None:
        if self._reranker and not self._reranker.wait_until_loaded(self.patience):
            self._call.warn(f"Ranked without {self._reranker.name}: {self._reranker.problem}.")
            return None
        return self._reranker
