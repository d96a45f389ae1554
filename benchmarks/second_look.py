"""Fit the weights of the second look: `python -m benchmarks.second_look DATA`.

It prints them, and how they do on each LoCoMo conversation when they are fitted without it.
"""

import argparse
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import Dataset
from benchmarks.recall import Asked
from benchmarks.support import print_table, scratch_home, wait_until_indexed
from mindbus.home import Home
from mindbus.projections.reads import lookup
from mindbus.projections.search import ranking, second_look
from mindbus.settings import Settings
from mindbus.workers.server.private_redis import PrivateRedis
from tests.in_process import Clock, InProcessService, client

STEPS, RATE, PENALTY = 150, 0.03, 4.0
# What counts most is whether the evidence is among the first ten, and then how early.
CUT_OFF, FOR_ORDER = 10, 0.15


@dataclass(frozen=True)
class Case:
    """A question's candidates: their points before the second look, their features, and the evidence in each."""

    asked: Asked
    points: np.ndarray
    features: np.ndarray
    found: np.ndarray

    def metrics(self, weights: np.ndarray) -> tuple[float, float, float]:
        return self.asked.metrics(self.found[np.argsort(-(self.points + self.features @ weights), kind="stable")])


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

    with scratch_home() as folder, patch.object(ranking, "second_look", look):
        (home := Home(folder)).create()
        (redis := PrivateRedis(home, Settings())).start()
        with closing(InProcessService(home, Settings(), Clock())) as service:
            bus, refs = client(lambda: service, "benchmark", is_looking=True), defaultdict(set)
            memories = [
                {name: each.get(name) for name in ("content", "thread", "occurred_at")} for each in dataset.memories
            ]
            for memory, outcome in zip(dataset.memories, bus.remember_many(memories), strict=True):
                refs[outcome.id].add(memory["ref"])
            wait_until_indexed(bus)
            for question in dataset.questions:
                bus.recall(question["query"])
                (points, features, ids), evidence = seen[-1], set(question["evidence"])
                asked = Asked(dataset.name, dataset.category(question), len(evidence))
                cases.append(Case(asked, points, features, np.array([len(refs[each] & evidence) for each in ids])))
        redis.stop()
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


def report(cases: list[Case], names: list[str]) -> None:
    conversations = sorted({each.asked.dataset for each in cases})
    without = {name: fit([each for each in cases if each.asked.dataset != name]) for name in conversations}
    rows = []
    for category in ["all", *sorted({each.asked.category for each in cases})]:
        chosen = [each for each in cases if category in ("all", each.asked.category)]
        before = np.mean([each.metrics(np.zeros(len(names))) for each in chosen], axis=0)
        after = np.mean([each.metrics(without[each.asked.dataset]) for each in chosen], axis=0)
        rows.append([category, len(chosen), before[0], after[0], before[2], after[2]])
    print_table(["Category", "Questions", "Recall@10 without", "with", "nDCG@10 without", "with"], rows)
    print("\nWEIGHTS =", {name: float(f"{weight:.2g}") for name, weight in zip(names, fit(cases), strict=True)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    names: list[str] = []
    conversations = [each for each in datasets.load(parser.parse_args().data) if each.family == "locomo"]
    report([case for each in conversations for case in cases_of(each, names)], names)


if __name__ == "__main__":
    main()
