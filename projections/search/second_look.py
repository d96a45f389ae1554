"""A second look at the turns of conversations, once the first has shown which of them match best.

The evidence for a question is often spread over several sittings, and crowded out by the talk around its best part. So
each turn is weighed against the others. `python -m benchmarks.second_look` fits the weights.
"""

import numpy as np
from numpy.typing import NDArray

from mindbus.projections.search.pool import Pool
from mindbus.projections.search.signals import Points, Signals
from mindbus.projections.text.turns import COUNTED
from mindbus.projections.vectors.arrays import unit

# With fewer turns, none is crowded out, and they say too little of one another. More take too long to compare.
FEWEST, MOST = 20, 300
# A turn that is so many points behind the best counts 1/e as much: among the very best, and among the good.
SHARP, SOFT = 1.0, 3.0
USUAL_WORDS = 25

WEIGHTS = {
    "meaning": 0.12,
    "neighbours": 0.22,
    "sitting": -0.065,
    "substance": 0.12,
    "time": 0.36,
    "beside_the_best_match": 4.8,
    "common_words": -11.0,
    "later_words": -7.2,
    "last_word": 2.4,
    "names": 1.1,
    "numbers": 0.82,
    "first_person": 0.23,
    "own_past": 0.72,
    "questions": -0.47,
    "named_speaker": 1.0,
    "of_self_as_asked": 0.62,
    "length": -2.6,
    "words": -0.59,
    "opens": 1.8,
    "was_asked": 0.56,
    "answers": 6.0,
    "turn_before": 0.049,
    "second_before": 0.12,
    "turn_after": 0.14,
    "like_the_best": 5.4,
    "repeats_a_better": -2.8,
    "repeats_an_earlier": -4.4,
    "sitting_covers": 5.7,
    "better_in_sitting": -0.67,
    "good_earlier_in_sitting": 0.35,
    "good_later_in_sitting": 0.53,
}


def second_look(pool: Pool, parts: Signals) -> Points:
    """It changes the order of the turns, but not the best of their scores, which so keeps its meaning."""
    points = np.zeros(len(pool))
    places, found = features(pool, parts)
    if found:
        points[places] = np.array([WEIGHTS[name] for name in found]) @ np.array(list(found.values()))
        before = np.asarray(sum(parts.values()))[places]
        points[places] -= (before + points[places]).max() - before.max()
    return points


def features(pool: Pool, parts: Signals) -> tuple[NDArray[np.intp], Signals]:
    """The places of the turns in the pool, and each feature of them, less its mean among the good ones."""
    is_turn = np.array([each is not None for each in pool.values("turn")]) & pool.is_embedded
    is_turn &= ((pool.column("previous") >= 0) | (pool.column("following") >= 0)) & (pool.column("is_evidence") == 0)
    places = np.flatnonzero(is_turn)
    if len(places) < FEWEST or not pool.meaning or pool.meaning.share < 1 or not len(pool.token_matches):
        return places, {}
    total = np.asarray(sum(parts.values()))
    places = places[np.argsort(-total[places], kind="stable")][:MOST]
    behind = total[places[0]] - total[places]
    found = {name: parts[name][places] for name in ("meaning", "neighbours", "sitting", "substance", "time")}
    found |= _of_the_match(pool, places) | _of_the_talk(pool, places, parts) | _among_the_others(pool, places, behind)
    values, good = np.array(list(found.values()), float), np.exp(-behind / SOFT)
    return places, dict(zip(found, values - (values @ good / good.sum())[:, None], strict=True))


def _of_the_match(pool: Pool, places: NDArray[np.intp]) -> Signals:
    assert pool.meaning
    matches, weights = pool.token_matches[:, places], pool.meaning.weights
    order = np.linspace(0, 1, len(weights))
    return {
        # A word such as "hobbies" is matched faintly even by the best answer.
        "beside_the_best_match": weights @ (matches / matches.max(1, keepdims=True).clip(0.1)),
        "common_words": matches.mean(0) - weights @ matches,
        "later_words": (weights * (order - weights @ order)) @ matches,
        "last_word": weights[-1] * (matches[-1] - weights @ matches),
    }


def _of_the_talk(pool: Pool, places: NDArray[np.intp], parts: Signals) -> Signals:
    assert pool.meaning
    joined = b"".join(each or bytes(len(COUNTED)) for each in pool.values("turn"))
    # A long turn has more of everything.
    lengths = np.maximum(pool.column("words") / USUAL_WORDS, 1)
    counts = dict(
        zip(COUNTED, np.log1p(np.frombuffer(joined, np.uint8).reshape(len(pool), -1).T / lengths), strict=True)
    )
    is_about_self = bool(COUNTED["first_person"].search(pool.query.wording.text))
    own = parts["meaning"] + parts["tokens"] + parts["keywords"]
    # The last place stands for a neighbour that is not in the pool.
    own = np.append(own - np.median(own[places]), -1)
    previous, following = pool.places("previous"), pool.places("following")
    before, is_named = previous[places], parts["subject"][places] > 0
    was_asked = (before >= 0) & (counts["questions"][before] > 0)
    lacking = np.maximum(pool.token_matches[:, before] - pool.token_matches[:, places], 0)
    return {
        **{name: each[places] for name, each in counts.items()},
        "named_speaker": is_named * 1.0,
        "of_self_as_asked": (is_named | is_about_self) * counts["first_person"][places],
        "length": np.log(lengths[places]),
        "words": np.log1p(pool.column("words")[places].clip(0, USUAL_WORDS)),
        "opens": (pool.column("previous")[places] < 0) * 1.0,
        "was_asked": was_asked,
        "answers": was_asked * (pool.meaning.weights @ lacking),
        "turn_before": own[before],
        "second_before": own[np.where(before >= 0, previous[before], -1)],
        "turn_after": own[following[places]],
    }


def _among_the_others(pool: Pool, places: NDArray[np.intp], behind: Points) -> Signals:
    """`places` are in order, the best first."""
    assert pool.meaning
    vectors, keys = pool.vectors_of(places), pool.column("key")[places]
    vectors = unit(vectors - vectors.mean(0))
    alike = vectors @ vectors.T
    np.fill_diagonal(alike, 0)
    best, good = np.exp(-behind / SHARP), np.exp(-behind / SOFT)
    sittings = np.unique(pool.column("sitting")[places], return_inverse=True)[1]
    is_beside, is_better, is_earlier = (
        sittings[:, None] == sittings,
        np.tri(len(places), k=-1, dtype=bool),
        keys < keys[:, None],
    )
    by_sitting = np.argsort(sittings, kind="stable")
    starts = np.flatnonzero(np.diff(sittings[by_sitting], prepend=-1))
    covered = pool.meaning.weights @ np.maximum.reduceat(pool.token_matches[:, places[by_sitting]], starts, 1)
    return {
        "like_the_best": alike @ best / (best.sum() - best + 1e-3),
        "repeats_a_better": (alike * is_better).max(1),
        "repeats_an_earlier": (alike * is_earlier * good**0.3).max(1),
        "sitting_covers": covered[sittings],
        "better_in_sitting": np.log1p((is_beside & is_better).sum(1)),
        "good_earlier_in_sitting": np.log1p((is_beside & is_earlier) @ good),
        "good_later_in_sitting": np.log1p((is_beside & is_earlier.T) @ good),
    }
