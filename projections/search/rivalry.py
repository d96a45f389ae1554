"""The odds that a later note makes an earlier one untrue, by a small network that `benchmarks.fitting` fits."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from mindbus.projections.search.alignment import Assertion, are_of_a_group, word_features
from mindbus.projections.vectors.arrays import Floats
from mindbus.projections.vectors.embedder import Embedder

NETWORKS = 4
SHARPNESS = 10
# How alike two words are at least, if one can stand in the place of the other.
OF_A_GROUP = 0.45


class Pair(NamedTuple):
    """What the network reads. A batch has one more dimension in front, and is padded with zeros."""

    older: Floats
    newer: Floats
    # The words' own vectors, which tell a qualifier from a value. Zeros for any model but the default.
    older_senses: Floats
    newer_senses: Floats
    older_mask: Floats
    newer_mask: Floats
    alike: Floats
    whole: Floats


@cache
def fitted(name: str) -> dict[str, Floats]:
    with files(__package__).joinpath(f"{name}.npz").open("rb") as file:
        return {key: value.astype(np.float32) for key, value in np.load(file).items()}


def pair_of(
    older: Assertion, newer: Assertion, behind: float, embedder: Embedder, senses: Mapping[str, Floats]
) -> Pair:
    """`behind` is by how much some other note is nearer."""
    scale = embedder.traits.scale_cosines if older.is_by_model else np.asarray
    alike, nearness = scale(older.vectors @ newer.vectors.T), float(scale(older.centre @ newer.centre))
    np.maximum(alike, OF_A_GROUP, where=are_of_a_group(older, newer), out=alike)
    counts = [len(older.stems), len(newer.stems)]
    older_senses, newer_senses = (
        (assertion.vectors - senses["centre"]) @ senses["axes"]
        if assertion.is_by_model and embedder.spec.is_default
        else np.zeros((len(assertion.stems), senses["axes"].shape[1]), np.float32)
        for assertion in (older, newer)
    )
    return Pair(
        word_features(older, newer, alike),
        word_features(newer, older, alike.T),
        older_senses,
        newer_senses,
        np.ones(counts[0], np.float32),
        np.ones(counts[1], np.float32),
        alike,
        np.array([3 * nearness, 3 * nearness**2, 5 * behind, *np.log(counts) / 2], np.float32),
    )


def batch_of(pairs: Sequence[Pair]) -> Pair:
    padded = []
    for arrays in zip(*pairs, strict=True):
        padded.append(batch := np.zeros((len(arrays), *np.max([each.shape for each in arrays], 0)), np.float32))
        for place, each in enumerate(arrays):
            batch[place][tuple(slice(size) for size in each.shape)] = each
    return Pair(*padded)


def log_odds(pairs: Sequence[Pair]) -> list[float]:
    weights, batch = fitted("rivalry"), batch_of(pairs)
    networks = [
        {name: value[number] for name, value in weights.items() if name not in ("centre", "axes")}
        for number in range(NETWORKS)
    ]
    return [float(each) for each in np.mean([forward(np, network, batch)[0] for network in networks], 0)]


def forward(xp: Any, weights: Mapping[str, Any], batch: Pair, kept: Any = 1) -> tuple[Any, Any]:
    """The log-odds, and the older note's words as first read. `xp` is NumPy, or JAX in fitting, which sets `kept`.

    Each word is read alone, then beside what it matches in the other note and beside its own note as a whole.
    """
    masks = batch.older_mask, batch.newer_mask
    read = [
        xp.maximum(words @ weights["words"][side] + senses @ weights["senses"] + weights["biases"][side], 0)
        for side, (words, senses) in enumerate([(batch.older, batch.older_senses), (batch.newer, batch.newer_senses)])
    ]
    pooled = [batch.whole]
    for side, alike in enumerate([batch.alike, batch.alike.swapaxes(1, 2)]):
        own, mask = read[side], masks[side][..., None]
        attention = xp.exp(SHARPNESS * alike) * masks[1 - side][:, None]
        matched = attention / attention.sum(2, keepdims=True) @ read[1 - side]
        around = (own * mask).sum(1, keepdims=True) / mask.sum(1, keepdims=True)
        mixed = sum(part @ mixing for part, mixing in zip((own, matched, around), weights["mixing"][side], strict=True))
        compared = xp.maximum(mixed + weights["biases"][2 + side], 0) * mask
        pooled += [2 * compared.sum(1) / mask.sum(1), compared.max(1)]
    hidden = xp.maximum((xp.concatenate(pooled, 1) * kept) @ weights["pooled"] + weights["biases"][4], 0)
    return hidden @ weights["verdict"] + weights["biases"][5, 0], read[0]
