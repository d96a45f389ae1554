"""Recall's order: keywords and meaning, added on one scale."""

from collections.abc import Mapping

from mindbus.projections.search import keywords
from mindbus.projections.search.selection import Selection
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.projections.view import View

CANDIDATES = 100


def rank(
    view: View, query: str, selection: Selection, vectors: VectorProjection | None, top_k: int
) -> list[tuple[int, float]]:
    limit = max(top_k, CANDIDATES)
    by_words = _scaled(keywords.search(view, query, selection, limit))
    by_meaning = vectors.nearest(vectors.embedder.embed_query(query).vector, view, selection, limit) if vectors else {}
    by_meaning = _scaled(by_meaning)
    # The vector index may lag, so SQLite has the last word on what matches and may be seen.
    allowed = view.rows(
        f"SELECT m.key FROM json_each(:keys) wanted CROSS JOIN visible m ON m.key = wanted.value WHERE {selection.sql}",
        keys=list(by_words | by_meaning),
        **selection.values,
    )
    scores = {key: (by_words.get(key, 0) + by_meaning.get(key, 0)) / 2 for (key,) in allowed}
    return sorted(scores.items(), key=lambda item: (-item[1], -item[0]))[:top_k]


def _scaled(scores: Mapping[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0)
    return {key: max(score, 0) / best if best > 0 else 0 for key, score in scores.items()}
