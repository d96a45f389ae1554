"""Vectors, and tokens that are known by the signs of theirs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bits = NDArray[np.uint8]

# A cosine of 1 is so many steps, and NumPy moves so many 16-bit numbers at once.
_STEPS, _LANES = 30_000, 8
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) * 2 - 1


def unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return np.asarray(vectors / lengths, dtype=np.float32)


def token_similarities(query_tokens: Floats, bits: Bits) -> Floats:
    """The cosine of each query token with each token that is known by its signs."""
    count, size = query_tokens.shape
    # For each place and value of a byte, what its eight signs add. Adding those up is quicker than unpacking them.
    padded = np.zeros((bits.shape[1] * 8, -(-count // _LANES) * _LANES), np.float32)
    padded[:size, :count] = query_tokens.T * np.float32(_STEPS / size**0.5)
    tables = np.rint(_SIGNS @ padded.reshape(bits.shape[1], 8, -1)).astype(np.int16)
    sums = np.zeros((len(bits), padded.shape[1]), np.int16)
    for table, values in zip(tables, bits.T.astype(np.intp, order="C"), strict=True):
        sums += table.take(values, 0)
    return np.multiply(sums.T[:count], np.float32(1 / _STEPS), order="C")
