"""Fit the weights of the second look: `python -m benchmarks.second_look DATA`.

It prints them, and how they do on each fifth of LoCoMo and of LongMemEval when they are fitted on the other four.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import Dataset
from benchmarks.dreams import clocked_store
from benchmarks.recall import Asked
from benchmarks.support import print_table, wait_until_indexed
from mindbus.projections.reads import lookup
from mindbus.projections.search import ranking, second_look
from tests.in_process import Clock, client

STEPS, RATE, PENALTY = 150, 0.03, 4.0
# What counts most is whether the evidence is among the first ten, and then how early.
CUT_OFF, FOR_ORDER = 10, 0.1
FOLDS = 5
# LongMemEval's questions are few, and count so many times.
FOR_LONG = 2


@dataclass(frozen=True)
class Case:
    """A question's candidates: their points before the second look, their features, and the evidence in each."""

    asked: Asked
    points: np.ndarray
    features: np.ndarray
    found: np.ndarray
    question: dict
    threads: np.ndarray

    def has_all_threads(self, weights: np.ndarray, hits: int) -> bool:
        return datasets.names_all_threads(self.question, list(self.threads[self._order(weights)][:hits]))

    def _order(self, weights: np.ndarray) -> np.ndarray:
        return np.argsort(-(self.points + self.features @ weights), kind="stable")

    def metrics(self, weights: np.ndarray) -> tuple[float, float, float]:
        return self.asked.metrics(self.found[self._order(weights)])


def cases_of(dataset: Dataset, names: list[str]) -> list[Case]:
    """In this process, since no reply holds the features. `names` is filled with theirs."""
    seen, cases = [], []

    def look(pool, parts):
        places, found = second_look.features(pool, parts)
        names[:] = found
        features = np.zeros((len(pool), len(found)))
        features[places] = np.array(list(found.values())).T
        ids = lookup.ids_of(pool._view, pool.keys)
        seen.append((sum(parts.values()), features, [ids[key] for key in pool.keys]))
        return np.zeros(len(pool))

    with clocked_store(Clock()) as service, patch.object(ranking, "second_look", look):
        bus, stored = client(lambda: service, "benchmark", is_looking=True), defaultdict(list)
        for memory, outcome in zip(dataset.memories, bus.remember_many(dataset.to_store), strict=True):
            stored[outcome.id].append(memory)
        wait_until_indexed(bus)
        for question in dataset.questions:
            bus.recall(question["query"], top_k=50 if "threads" in question else 10)
            (points, features, ids), evidence = seen[-1], set(question["evidence"])
            asked = Asked(dataset.name, dataset.category(question), max(len(evidence), 1))
            found = np.array([sum(memory["ref"] in evidence for memory in stored[each]) for each in ids])
            threads = np.array([stored[each][0]["thread"] for each in ids])
            cases.append(Case(asked, points, features, found, question, threads))
    return cases


def fit(cases: list[Case]) -> np.ndarray:
    """Adam, on a smooth estimate of each piece of evidence's rank."""
    longest = max(len(each.points) for each in cases)
    points = np.array([np.pad(each.points, (0, longest - len(each.points)), constant_values=-99) for each in cases])
    features = np.array([np.pad(each.features, [(0, longest - len(each.points)), (0, 0)]) for each in cases])
    spread = np.concatenate([each.features - each.features.mean(0) for each in cases]).std(0)
    features /= spread
    pieces = [
        (n, place, each.found[place] / each.asked.evidence)
        for n, each in enumerate(cases)
        for place in np.flatnonzero(each.found)
    ]
    case, place, worth = map(np.array, zip(*pieces, strict=True))
    weights, mean, square = np.zeros((3, len(spread)))
    for step in range(1, STEPS + 1):
        scores = points + features @ weights
        is_ahead = (1 + np.tanh((scores[case] - scores[case, place][:, None]) / 2)) / 2
        rank = is_ahead.sum(1) + 0.5
        is_out = 1 / (1 + (CUT_OFF / rank) ** 2)
        pull = (worth * (2 * is_out * (1 - is_out) + FOR_ORDER) / rank)[:, None] * is_ahead * (1 - is_ahead)
        pull[np.arange(len(case)), place] -= pull.sum(1)
        by_score = np.zeros_like(scores)
        np.add.at(by_score, case, pull)
        gradient = np.tensordot(by_score, features, 2) + PENALTY * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights = weights - RATE * (1 - step / STEPS) * mean / np.sqrt(square / (1 - 0.99**step) + 1e-9)
    return weights / spread


def report(chats: list[list[Case]], long: list[Case], names: list[str]) -> None:
    def fitted_without(fold: int | None) -> np.ndarray:
        kept = [case for number, cases in enumerate(chats) if number % FOLDS != fold for case in cases]
        return fit(kept + [case for number, case in enumerate(long) if number % FOLDS != fold] * FOR_LONG)

    def row(name: str, cases: list[tuple[Case, int]], measure: Callable[[Case, np.ndarray], float]) -> list[object]:
        pairs = [[measure(case, each) for each in (0 * held_out[0], held_out[fold % FOLDS])] for case, fold in cases]
        return [name, len(cases), *np.mean(pairs, 0)]

    held_out = [fitted_without(fold) for fold in range(FOLDS)]
    turns, threads = (
        [(case, n) for n, cases in enumerate(chats) for case in cases],
        [(c, n) for n, c in enumerate(long)],
    )
    several = [each for each in turns if each[0].asked.category == "multi-hop"]
    rows = [
        row("LoCoMo, Recall@10", turns, lambda case, weights: case.metrics(weights)[0]),
        row("… questions that need several memories", several, lambda case, weights: case.metrics(weights)[0]),
        row("LoCoMo, nDCG@10", turns, lambda case, weights: case.metrics(weights)[2]),
        row("LongMemEval, All@5 among 50 hits", threads, partial(Case.has_all_threads, hits=50)),
        row("… among 10 hits", threads, partial(Case.has_all_threads, hits=10)),
        row("LongMemEval, Recall@10 of turns", threads, lambda case, weights: case.metrics(weights)[0]),
    ]
    print_table(["Measure", "Questions", "Without the second look", "With it"], rows)
    weights = zip(names, fitted_without(None), strict=True)
    print("\nWEIGHTS =", {name: float(f"{weight:.2g}") for name, weight in weights})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, names = parser.parse_args().data, []
    chats = [cases_of(each, names) for each in datasets.load(data) if each.family == "locomo"]
    report(chats, [case for each in datasets.long_conversations(data) for case in cases_of(each, names)], names)


if __name__ == "__main__":
    main()
