"""What each system finds. The peers take bare text; mindbus takes threads and dates too."""

import statistics
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks import datasets
from benchmarks.datasets import Dataset
from benchmarks.peers.systems import SYSTEMS, running
from benchmarks.support import print_table

HITS_FOR_THREADS = 50


def scores_of(system: str, dataset: Dataset) -> dict[str, list[float]]:
    print(f"{system}: {dataset.name}", file=sys.stderr)
    by_text, scores = defaultdict(list), defaultdict(list)
    for memory in dataset.memories:
        by_text[memory["content"].strip()].append(memory)

    def ask(top_k: int) -> list[tuple[dict, list[dict]]]:
        answers = call("searches", [question["query"] for question in dataset.questions], top_k)
        found = ([memory for text in texts for memory in by_text[text.strip()]] for _, texts in answers)
        return list(zip(dataset.questions, found, strict=True))

    def recall(*measures: str) -> None:
        for question, found in ask(10):
            share = len({memory["ref"] for memory in found} & {*question["evidence"]}) / len({*question["evidence"]})
            for measure in measures if dataset.category(question) == "multi-hop" else measures[:1]:
                scores[measure].append(share)

    with running(system) as (call, _):
        call("load", dataset.to_store)
        call("settle")
        if dataset.family == "locomo":
            recall("LoCoMo, Recall@10", "… questions that need several memories")
        elif dataset.name.startswith("lme-"):
            for question, found in ask(HITS_FOR_THREADS):
                has_all = datasets.names_all_threads(question, [memory["thread"] for memory in found])
                scores["LongMemEval's short set, All@5"].append(has_all)
        else:
            recall(f"{dataset.name}, Recall@10")
            if dataset.name.startswith("bsd-") and system == "mindbus":
                call("read_any_language")
                recall(f"{dataset.name}, after `mindbus model multilingual`")
    return scores


def report(data: Path, long_questions: int) -> None:
    sets = [each for each in datasets.load(data) if not each.name.startswith("jsquad")]
    sets += datasets.long_conversations(data)[:long_questions]
    sets += datasets.load(data / "bsd") if (data / "bsd").is_dir() else []
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for dataset in sets:
        for system in SYSTEMS:
            for measure, scores in scores_of(system, dataset).items():
                table[measure][system] += scores
    rows = [
        [measure, len(of["mindbus"]), *(statistics.fmean(of[system]) if of[system] else "" for system in SYSTEMS)]
        for measure, of in table.items()
    ]
    print_table(["Measure", "Questions", *SYSTEMS], rows)
