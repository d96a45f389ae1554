"""Recall from start to end: gather candidates, weigh their relevance, and let strength settle near ties."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mindbus.families.memories import EVIDENCE_KINDS
from mindbus.families.recall import Explanation, PathStep, Recall
from mindbus.projections.families import traits
from mindbus.projections.indexes import keywords
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.projections.reads.forgetting import Trace, layer_of
from mindbus.projections.search import signals
from mindbus.projections.search.backlog import embed_the_likeliest
from mindbus.projections.search.contradictions import contradictions_among
from mindbus.projections.search.pool import Pool
from mindbus.projections.search.query import Query, Wording, narrowed
from mindbus.projections.search.reranker import Reranker
from mindbus.projections.search.second_look import second_look
from mindbus.projections.search.signals import Points, Signals
from mindbus.projections.search.spreading import Arrival, spread
from mindbus.projections.search.succession import Succession, lent_points
from mindbus.projections.store.view import View
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.settings import RankingSettings

CANDIDATES_EACH_WAY = 50
CANDIDATES_IN_PERIOD = 30
NEIGHBOURHOODS = 16
LINK_SOURCES = 5
CONTEXT_SHARE = 0.8
RERANKED = 30
A_HAIR = 1e-9
# Cross-encoders are stern: even a fair answer often has a logit of about -5.
RERANKER, NEUTRAL_LOGIT = 0.25, -5.0
# A score is the logistic function of points: 0.5 at the midpoint, and 0.73 one spread above it.
SCORE_MIDPOINT, SCORE_SPREAD = 7.0, 2.0


def score_of(points: float) -> float:
    return 1 / (1 + math.exp((SCORE_MIDPOINT - points) / SCORE_SPREAD))


def points_of(score: float) -> float:
    return SCORE_MIDPOINT + SCORE_SPREAD * math.log(score / max(1 - score, A_HAIR))


@dataclass(frozen=True)
class Ranked:
    key: int
    score: float
    explanation: Explanation | None
    contradicts: list[str]


@dataclass(frozen=True)
class Ranker:
    view: View
    settings: RankingSettings
    wording: Wording
    vectors: VectorProjection | None = None
    reranker: Reranker | None = None
    # Weighed whatever the query, since the vector index would miss them.
    not_indexed: Sequence[int] = ()
    # For embedding the likeliest of the memories that wait for the model.
    embedding_seconds: float = 0

    @property
    def now(self) -> int:
        return self.wording.now

    def rank(self, request: Recall, selection: Selection, context_keys: Sequence[int]) -> list[Ranked]:
        query, limit = Query(self.view, self.wording), max(CANDIDATES_EACH_WAY, request.top_k)
        literal_matches = (
            [] if query.postings.terms else keywords.containing(self.view, self.wording.literal, selection, limit)
        )
        # Keywords come first, while the model is still at work on the query.
        pool = Pool(self.view, query, selection, self.vectors)
        pool.add(literal_matches)
        # What was superseded leads to its replacement, but must not crowd out the rest.
        for within in (selection.or_superseded, selection):
            self._gather(pool, within, limit)
            if selection.include_superseded or pool.column("is_superseded").sum() <= limit // 5:
                break
        # Nor must what was captured, of which there may be a hundred times as much as of what was stated.
        if sum(kind in EVIDENCE_KINDS for kind in pool.values("kind")) > limit // 2:
            stated = replace(selection, without_evidence=True)
            pool.add(query.postings.best(stated, limit // 2) + self._by_meaning_and_time(pool, stated, limit))
        if self.vectors and self.embedding_seconds:
            embed_the_likeliest(self.view, pool, selection, self.vectors, self.embedding_seconds)
        pool.compare()
        arrivals, succession = self._widen(pool, context_keys, request.top_k)
        if not pool.column("selected").any():
            return []
        parts = signals.text_signals(pool)
        parts["keywords"] += signals.KEYWORDS_ALONE * np.isin(pool.column("key"), literal_matches)
        parts |= signals.context_signals(pool, _total(parts))
        parts["distinctness"] = signals.distinctness(pool)
        parts |= signals.framing_signals(pool)
        parts["second_look"] = second_look(pool, parts)
        parts["standing"] = signals.standing(pool)
        parts["standing"] += signals.evidence(pool, _total(parts))
        parts["links"] = _link_points(pool, _total(parts), arrivals)
        if self.reranker:
            parts["reranker"] = self._reranked(self.reranker, pool, _total(parts))
        pairs = succession.pairs()
        parts["succession"] = lent_points(_total(parts), pairs)
        return self._choose(request, pool, parts, arrivals, pairs)

    def _gather(self, pool: Pool, selection: Selection, limit: int) -> None:
        """Without a filter, most of the best pass. The pool checks them anyway, so they are not checked before."""
        postings, spare = pool.query.postings, limit + limit // 2
        is_open = selection.include_superseded and not selection.is_narrow and not self.view.is_past
        first = postings.first(spare) if is_open else []
        if not (is_open and (pool.add_first(first, limit) or len(first) < spare)):
            pool.add(postings.best(selection, limit))
        nearest = (
            self.vectors.unchecked(pool.meaning.vector, spare) if is_open and self.vectors and pool.meaning else []
        )
        has_nearest = pool.add_first(nearest, limit)
        pool.add([*self._by_meaning_and_time(pool, selection, limit, has_nearest), *self.not_indexed])

    def _by_meaning_and_time(self, pool: Pool, selection: Selection, limit: int, only_time: bool = False) -> list[int]:
        query, view = pool.query, self.view
        keys: list[int] = []
        for within in [selection] * (not only_time) + [narrowed(selection, window) for window in query.windows]:
            wanted = limit if within is selection or self.wording.is_about_time_alone else CANDIDATES_IN_PERIOD
            if self.vectors and pool.meaning:
                keys += self.vectors.nearest(pool.meaning.vector, view, within, wanted)
            elif within is not selection:
                keys += lookup.newest(view, within, wanted, 0, deleted=False)[0]
        return keys

    def _widen(self, pool: Pool, context_keys: Sequence[int], top_k: int) -> tuple[dict[int, Arrival], Succession]:
        """Add what lies next to the best so far in their threads, where their links lead, and their versions."""
        points = _total(signals.text_signals(pool) | signals.framing_signals(pool)) if len(pool) else np.zeros(0)
        best = _best_selected(pool, points, NEIGHBOURHOODS)
        sources = {pool.keys[place]: float(points[place]) for place in best[:LINK_SOURCES] if points[place] > 0}
        context_points = CONTEXT_SHARE * max([2 * SCORE_MIDPOINT, *sources.values()])
        sources |= {key: max(context_points, sources.get(key, 0)) for key in context_keys}
        arrivals = spread(self.view, sources)
        succession = Succession(self.view, pool, _best_selected(pool, points, NEIGHBOURHOODS + top_k, "eligible"))
        pool.add([*traits.around(self.view, [pool.keys[place] for place in best]), *arrivals, *succession.keys])
        pool.compare()
        return arrivals, succession

    def _reranked(self, reranker: Reranker, pool: Pool, points: Points) -> Points:
        best = _best_selected(pool, points, RERANKED)
        texts = lookup.contents(self.view, [pool.keys[place] for place in best])
        judged = reranker.judge(self.wording.text, texts)
        result = np.full(len(pool), min(judged))
        result[best] = judged
        return np.asarray(RERANKER * (result - NEUTRAL_LOGIT))

    def _choose(
        self, request: Recall, pool: Pool, parts: Signals, arrivals: dict[int, Arrival], pairs: list[tuple[int, int]]
    ) -> list[Ranked]:
        points = _total(parts)
        contenders = _best_selected(pool, points, len(pool))
        is_blend = request.ranking == "blend"
        strengths = self._strengths([pool.keys[place] for place in contenders[: request.top_k]])
        if not is_blend:
            # Whatever is further behind than strength can make up need not be looked at.
            most = self.settings.strength_points
            lowest = min(points[pool.place[key]] + most * self._weighted(each) for key, each in strengths.items())
            contenders = [place for place in contenders if points[place] + most >= lowest]
        strengths |= self._strengths([pool.keys[place] for place in contenders[request.top_k :]])
        scores, allowed = {}, set()
        for place in contenders:
            strength = strengths[pool.keys[place]]
            relevance = score_of(points[place])
            if is_blend:
                score = self._weighted(strength, relevance)
            else:
                score = score_of(points[place] + self.settings.strength_points * (self._weighted(strength) - 0.5))
            scores[place] = score
            if (min(score, relevance) if is_blend else score) >= request.min_score:
                allowed.add(place)
        # However much the one has been used, the other comes first.
        for one, other in pairs:
            if one in allowed and other in scores:
                scores[other] = max(scores[other], min(scores[one] + A_HAIR, 1))
                allowed.add(other)
        scored = [(scores[place], pool.keys[place], place) for place in allowed]
        chosen = sorted(scored, reverse=True)[: request.top_k]
        contradictions = contradictions_among(self.view, [key for _, key, _ in chosen])
        return [
            Ranked(
                key,
                score,
                self._explain(pool, parts, place, strengths[key], arrivals.get(key)) if request.explain else None,
                contradictions.get(key, []),
            )
            for score, key, place in chosen
        ]

    def _strengths(self, keys: list[int]) -> dict[int, dict[str, float]]:
        rows = self.view.rows(
            """SELECT m.key, salience, created_at, strength.* FROM json_each(:keys) wanted
            CROSS JOIN visible m ON m.key = wanted.value CROSS JOIN strength ON memory = m.key""",
            keys=keys,
        )
        strengths = {}
        for row in rows:
            trace = Trace.load(row)
            retention = trace.retention(layer_of(row, self.now), self.now)
            strengths[row["key"]] = {
                "activation": trace.activation(self.now) * retention,
                "retrievability": trace.retrievability(self.now),
                "salience": row["salience"],
                "retention": retention,
                "stability_days": trace.stability,
            }
        return strengths

    def _weighted(self, strength: dict[str, float], relevance: float | None = None) -> float:
        """The weighted mean of the three signals of strength, and of relevance too if it is given."""
        weights = self.settings
        total = weights.activation * strength["activation"] + weights.salience * strength["salience"]
        total += weights.retrievability * strength["retrievability"]
        weight = weights.activation + weights.retrievability + weights.salience
        if relevance is not None:
            total, weight = total + weights.similarity * relevance, weight + weights.similarity
        return total / weight if weight else 0.5

    def _explain(
        self, pool: Pool, parts: Signals, place: int, strength: dict[str, float], arrival: Arrival | None
    ) -> Explanation:
        points = {name: float(values[place]) for name, values in parts.items()}
        steps = list(arrival.path) if arrival and points["links"] else []
        if not steps and points["neighbours"] > 0:
            steps = [(pool.rows[signals.best_neighbour(pool, place)]["key"], "thread")]
        ids = lookup.ids_of(self.view, [key for key, _ in steps])
        return Explanation(
            relevance=score_of(sum(points.values())),
            points=points,
            path=[PathStep(id=ids[key], via=via) for key, via in steps],
            strength=self._weighted(strength),
            **strength,
        )


def _total(parts: Signals) -> Points:
    return np.asarray(sum(parts.values()))


def _best_selected(pool: Pool, points: Points, count: int, column: str = "selected") -> list[int]:
    order = np.lexsort((-pool.column("key"), -points))
    return list(order[pool.column(column)[order] == 1][:count].tolist())


def _link_points(pool: Pool, points: Points, arrivals: dict[int, Arrival]) -> Points:
    """A link closes part of the gap to its source, so nothing overtakes the memory that led to it."""
    gained = np.zeros(len(pool))
    for key, arrival in arrivals.items():
        gained[pool.place[key]] = arrival.share * max(arrival.source_points - points[pool.place[key]], 0)
    return gained
