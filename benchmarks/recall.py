"""Recall quality through the public client, on default settings: `python -m benchmarks.recall [DATA ...]`.

DATA is a folder of NAME.memories.jsonl and NAME.questions.jsonl, or locomo10.json. The coding agents' notes in
benchmarks/data are always scored. MINDBUS_MODEL and MINDBUS_RERANKER apply as usual.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import Dataset
from benchmarks.support import print_table, scratch_home, wait_until_indexed
from mindbus import connect
from mindbus.families.status import SWITCH_MODEL

ROUNDS = 3
EXPLAINED = 100
THRESHOLDS = (0.3, 0.5, 0.7)
DISCOUNTS = 1 / np.log2(np.arange(10) + 2)


@dataclass
class Asked:
    """One question. Each ranking lists, for each hit, how many of the evidence's refs it holds."""

    dataset: str
    category: str
    evidence: int
    rounds: list[list[int]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    explained: np.ndarray | None = None
    points: dict[str, np.ndarray] = field(default_factory=dict)

    def metrics(self, ranking) -> tuple[float, float, float]:
        found = np.array(ranking[:10])
        ndcg = (found > 0) @ DISCOUNTS[: len(found)] / DISCOUNTS[: self.evidence].sum()
        return found.sum() / self.evidence, float(found[:5].any()), ndcg

    def reweighted(self, factors: dict[str, float]) -> tuple[float, float, float]:
        """The metrics if each signal's points were multiplied by its factor, among the explained candidates."""
        total = sum(values * factors.get(name, 1) for name, values in self.points.items())
        return self.metrics(self.explained[np.argsort(-total, kind="stable")])


def ask(dataset: Dataset) -> list[Asked]:
    print(f"{dataset.name}: {len(dataset.memories)} memories, {len(dataset.questions)} questions", file=sys.stderr)
    with scratch_home() as home, connect("benchmark", home=home, project="benchmark") as bus:
        refs = defaultdict(set)
        for memory in dataset.memories:
            note = bus.remember(memory["content"], thread=memory.get("thread"), occurred_at=memory.get("occurred_at"))
            refs[note.id].add(memory["ref"])
        wait_until_indexed(bus)
        asked = [Asked(dataset.name, dataset.category(each), len(set(each["evidence"]))) for each in dataset.questions]

        def recall(question: dict, **options):
            hits = bus.recall(question["query"], **options)
            if warnings := [each for each in hits.warnings if not each.endswith(SWITCH_MODEL)]:
                raise SystemExit(f"Recall was not at full strength: {warnings[0]}")
            return hits, [len(refs[hit.id] & set(question["evidence"])) for hit in hits]

        for _ in range(ROUNDS):
            for question, result in zip(dataset.questions, asked, strict=True):
                hits, found = recall(question, top_k=10)
                result.rounds.append(found)
                result.scores = result.scores or [hit.score for hit in hits]
        for question, result in zip(dataset.questions, asked, strict=True):
            hits, found = recall(question, top_k=EXPLAINED, explain=True)
            result.explained = np.array(found)
            result.points = {
                name: np.array([hit.explanation.points[name] for hit in hits]) for name in hits[0].explanation.points
            }
    return asked


def report_quality(families: dict[str, list[Asked]]) -> None:
    rows = []
    for family, asked in families.items():
        categories = sorted({each.category for each in asked})
        for category in ["all", *(categories if len(categories) > 1 else [])]:
            chosen = [each for each in asked if category in ("all", each.category)]
            first, last = (np.mean([each.metrics(each.rounds[n]) for each in chosen], axis=0) for n in (0, -1))
            rows.append([family, category, len(chosen), *first, last[0]])
    print_table(["Data", "Category", "Questions", "Recall@10", "Hit@5", "nDCG@10", "Recall@10, third asking"], rows)


def report_signals(families: dict[str, list[Asked]]) -> None:
    def gain(asked: list[Asked], signal: str) -> str:
        change = np.mean([np.subtract(each.reweighted({}), each.reweighted({signal: 0})) for each in asked], axis=0)
        return f"{change[0]:+.3f} / {change[2]:+.3f}"

    names = next(iter(families.values()))[0].points
    print("\nWhat each signal adds, as Recall@10 / nDCG@10:")
    print_table(["Signal", *families], [[name, *(gain(asked, name) for asked in families.values())] for name in names])


def report_left_out(family: str, asked: list[Asked]) -> None:
    """Refit the signals' weights without each conversation in turn, and score that one."""
    names = sorted({each.dataset for each in asked})
    if len(names) > 2:
        fitted = {name: _fit([each for each in asked if each.dataset != name]) for name in names}
        held_out = np.mean([each.reweighted(fitted[each.dataset])[0] for each in asked])
        shipped = np.mean([each.reweighted({})[0] for each in asked])
        print(
            f"\n{family}, relevance alone: Recall@10 {shipped:.3f} as shipped, {held_out:.3f} refitted leaving one out."
        )


def _fit(asked: list[Asked]) -> dict[str, float]:
    """The factors under which a softmax over the candidates best predicts the evidence, by Newton's method."""
    names = list(asked[0].points)
    cases = [
        (np.stack(list(each.points.values()), 1), each.explained / each.explained.sum())
        for each in asked
        if each.explained.any()
    ]
    factors = np.ones(len(names))
    for _ in range(8):
        gradient, hessian = factors - 1, np.eye(len(names))
        for points, wanted in cases:
            chance = np.exp(points @ factors - (points @ factors).max())
            chance /= chance.sum()
            centred = points - chance @ points
            gradient = gradient + (chance - wanted) @ points
            hessian += centred.T @ (centred * chance[:, None])
        factors -= 0.7 * np.linalg.solve(hessian, gradient)
    return dict(zip(names, factors, strict=True))


def report_thresholds(families: dict[str, list[Asked]], unanswerable: list[Asked]) -> None:
    def kept(asked: list[Asked], threshold: float) -> float:
        found = [max(s for s, hit in zip(a.scores, a.rounds[0], strict=True) if hit) for a in asked if any(a.rounds[0])]
        return float(np.mean(np.array(found) >= threshold))

    print("\nWith min_score: the share of found answers that stay, and of unanswerable questions that get nothing:")
    rows = [
        [
            str(limit),
            *(kept(asked, limit) for asked in families.values()),
            np.mean([a.scores[0] < limit for a in unanswerable]),
        ]
        for limit in THRESHOLDS
    ]
    print_table(["min_score", *families, "unanswerable"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path)
    families, unanswerable = defaultdict(list), []
    for path in [*parser.parse_args().data, datasets.NOTES]:
        for dataset in datasets.load(path):
            for asked in ask(dataset):
                (families[dataset.family] if asked.evidence else unanswerable).append(asked)
    report_quality(families)
    report_signals(families)
    for family, asked in families.items():
        report_left_out(family, asked)
    report_thresholds(families, unanswerable)


if __name__ == "__main__":
    main()
