"""Whether a prompt, such as "go on" or "fix the typo", needs no memory. `benchmarks.fitting` fits this."""

import math

import numpy as np

from mindbus.projections.search.query import Wording
from mindbus.projections.search.rivalry import fitted
from mindbus.projections.text.terms import is_latin, terms
from mindbus.projections.vectors.arrays import Floats
from mindbus.projections.vectors.embedder import Embedder


def features(prompt: str, vector: Floats) -> Floats:
    return np.array([*4 * vector, math.log(1 + len(terms(prompt, content_only=True))), 3], np.float32)


def log_odds(wording: Wording, embedder: Embedder) -> float | None:
    """None with another model or script than it was fitted on."""
    if not (embedder.is_loaded and embedder.spec.is_default and is_latin(wording.text)):
        return None
    return float(features(wording.topic, wording.embedding(embedder).vector) @ fitted("small_talk")["weights"])
