"""Searching among memories that wait for the model: by sketches and keywords, and then by embedding the likeliest."""

import numpy as np

from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads import lookup
from mindbus.projections.search.pool import Pool
from mindbus.projections.store.view import View
from mindbus.projections.vectors.projection import VectorProjection

SKETCHED_FOR_A_SEARCH, SKETCHES_READ, CANDIDATES = 400, 200, 24
LONGEST_EMBEDDED = 1000
# Beside a sketch's cosine, for holding all of the query's terms.
FOR_KEYWORDS = 0.5


def embed_the_likeliest(
    view: View, pool: Pool, selection: Selection, vectors: VectorProjection, seconds: float
) -> None:
    """They join the pool, which must not have compared its memories yet."""
    if not pool.meaning:
        return
    vectors.sketch(SKETCHED_FOR_A_SEARCH)
    embedder = vectors.embedder
    (ids,) = embedder.token_ids([embedder.spec.query_prefix + pool.query.wording.topic])
    weighed = [ids[place] for place in pool.meaning.places]
    near = vectors.sketches.nearest(weighed, pool.meaning.weights, vectors.position, SKETCHES_READ)
    pool.add(selection.among(view, list(near))[:CANDIDATES])
    cached, keys, postings = (
        vectors.cache.get_for_recall(pool.values("text_hash")),
        pool.column("key"),
        pool.query.postings,
    )
    promise = FOR_KEYWORDS * postings.weights @ postings.held_by(keys) + [near.get(key, 0) for key in pool.keys]
    waiting = [int(keys[place]) for place in np.argsort(-promise) if pool.rows[place]["text_hash"] not in cached]
    texts = lookup.contents(view, waiting[:CANDIDATES])
    vectors.embed_ahead([text for text in texts if len(text) <= LONGEST_EMBEDDED], seconds)
