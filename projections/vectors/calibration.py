"""Measuring a model as it loads, so that one set of weights and one scale of scores serve every model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mindbus.projections.vectors.arrays import Floats, token_similarities, unit

# A text's vector, its tokens' vectors and their places.
Pass = tuple[Floats, Floats, Any]

# Sentences that have nothing to do with one another, to learn what a model's "unrelated" looks like.
_PROBES = (
    "The ferry leaves the harbour at seven each morning",
    "Rotate the signing keys before the certificate runs out",
    "She planted tomatoes and basil behind the garage",
    "A sorted list can be searched in logarithmic time",
    "The violinist broke a string during the second movement",
    "Interest on the loan is paid every quarter",
)
_TRANSLATED_PROBE = "フェリーは毎朝七時に港を出発します"
# Notes of one field, none of which answers another. Some models set these much closer together than others do.
_OF_ONE_FIELD = (
    "The build is cached between runs of the pipeline",
    "Logs are kept for thirty days and then deleted",
    "Migrations must be reviewed before they are merged",
    "The client retries a failed request three times",
    "Feature flags are read from the environment at start-up",
    "Unit tests may not open a network connection",
    "Passwords are hashed with a salt before they are stored",
    "The search page loads twenty results at a time",
)
# How near the default model finds the nearest other of those, on its own scale.
_NEAR_COSINE, _NEAR_MATCH = 0.189, 0.174


@dataclass(frozen=True)
class ModelTraits:
    unrelated_cosine: float = 0
    unrelated_match: float = 0
    same_match: float = 1
    # Whether a text's vector is the mean of its tokens, so that a query's tokens may be weighted in it.
    pools_tokens: bool = False
    is_multilingual: bool = False

    def scale_cosines(self, cosines: Floats) -> Floats:
        return (cosines - np.float32(self.unrelated_cosine)) / np.float32(1 - self.unrelated_cosine)

    def scale_matches(self, matches: Floats) -> Floats:
        return (matches - np.float32(self.unrelated_match)) / np.float32(self.same_match - self.unrelated_match)


def measure(run: Callable[[str], Pass], query_prefix: str, document_prefix: str, is_default: bool) -> ModelTraits:
    def both_ways(probes: Sequence[str]) -> tuple[list[Pass], list[Pass]]:
        queries = [run(query_prefix + probe) for probe in probes]
        return queries, [run(document_prefix + probe) for probe in probes] if document_prefix else queries

    queries, texts = both_ways(_PROBES)
    cosines, matches = _compared(queries, texts)
    unrelated = float(_apart(cosines).mean())
    traits = ModelTraits(unrelated)
    is_multilingual = bool(traits.scale_cosines(run(query_prefix + _TRANSLATED_PROBE)[0] @ texts[0][0]) > 0.3)
    vector, tokens, _ = queries[0]
    if not len(tokens):
        return ModelTraits(unrelated, is_multilingual=is_multilingual)
    pools_tokens = bool(traits.scale_cosines(unit(tokens.mean(0)) @ vector) > 0.9)
    same = float(matches.diagonal().mean())
    traits = ModelTraits(unrelated, float(_apart(matches).mean()), same, pools_tokens, is_multilingual)
    if is_default:
        return traits
    cosine, match = (float(_apart(each).max(1).mean()) for each in _compared(*both_ways(_OF_ONE_FIELD)))
    return replace(
        traits,
        unrelated_cosine=(cosine - _NEAR_COSINE) / (1 - _NEAR_COSINE),
        unrelated_match=(match - _NEAR_MATCH * same) / (1 - _NEAR_MATCH),
    )


def _compared(queries: Sequence[Pass], texts: Sequence[Pass]) -> tuple[Floats, Floats]:
    """Each query with each text: by their vectors, and by their tokens if they have any."""
    cosines = np.stack([each[0] for each in queries]) @ np.stack([each[0] for each in texts]).T
    if not len(texts[0][1]):
        return cosines, cosines
    bits = [np.packbits(each[1] > 0, axis=1) for each in texts]
    return cosines, np.array([[token_similarities(query[1], each).max(1).mean() for each in bits] for query in queries])


def _apart(pairs: Floats) -> Floats:
    return np.asarray(pairs[~np.eye(len(pairs), dtype=bool)].reshape(len(pairs), -1))
