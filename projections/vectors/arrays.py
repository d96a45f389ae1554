"""Vectors, and tokens that are known by the signs of theirs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bits = NDArray[np.uint8]

_BLOCK = 192
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


def unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return np.asarray(vectors / lengths, dtype=np.float32)


def token_similarities(query_tokens: Floats, bits: Bits) -> Floats:
    """The cosine of each query token with each token that is known by its signs."""
    size = query_tokens.shape[1]
    scaled = np.ascontiguousarray(query_tokens.T / np.float32(size**0.5))
    similarities = np.empty((len(bits), len(query_tokens)), np.float32)
    # In blocks, so that the unpacked signs stay in the processor's cache.
    for start in range(0, len(bits), _BLOCK):
        block = bits[start : start + _BLOCK]
        signs = _SIGNS.take(block, axis=0).reshape(len(block), -1)[:, :size]
        np.matmul(signs, scaled, out=similarities[start : start + _BLOCK])
    return similarities.T
