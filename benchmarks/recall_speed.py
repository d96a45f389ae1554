"""How long recall takes in a large store: `python -m benchmarks.recall_speed [DATA ...] [--memories N]`."""

import argparse
import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks import datasets
from benchmarks.support import milliseconds, print_timings, scratch_home, wait_until_indexed
from mindbus import connect

QUESTIONS = 500


def distinct_memories(sets: list[datasets.Dataset]) -> Iterator[dict]:
    """The data's own memories, and then again and again with each one's last sentence swapped for another's."""
    choose = random.Random(0).choice
    for lap in itertools.count():
        for dataset in sets:
            for memory in dataset.memories:
                content = memory["content"]
                if lap:
                    sentences, others = (
                        re.split(r"(?<=[.!?。]) ?", text.strip(".!?。"))
                        for text in (content, choose(dataset.memories)["content"])
                    )
                    content = " ".join([*(sentences[:-1] or sentences), others[-1]])
                thread = memory.get("thread") and f"{dataset.name}-{lap}-{memory['thread']}"
                yield {"content": content, "thread": thread, "occurred_at": memory.get("occurred_at")}


def unrepeated_memories(sets: list[datasets.Dataset]) -> Iterator[dict]:
    seen: set[str] = set()
    for memory in distinct_memories(sets):
        if (text := memory["content"].strip()) not in seen:
            seen.add(text)
            yield memory | {"content": text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path)
    parser.add_argument("--memories", type=int, default=10_000)
    arguments = parser.parse_args()
    sets = [dataset for path in [*arguments.data, datasets.NOTES] for dataset in datasets.load(path)]
    with scratch_home() as home, connect("benchmark", home=home) as bus:
        memories, stored = distinct_memories(sets), 0
        while stored < arguments.memories:
            outcomes = bus.remember_many(list(itertools.islice(memories, min(arguments.memories - stored, 1000))))
            stored += sum(not outcome.duplicate for outcome in outcomes)
        wait_until_indexed(bus)
        queries: dict[str, list[str]] = {}
        for dataset in sets:
            queries.setdefault(dataset.family, []).extend(question["query"] for question in dataset.questions)
        print_timings(
            {
                f"recall at {stored:,} memories, {family} questions": [
                    milliseconds(bus.recall, query) for query in asked[:QUESTIONS]
                ]
                for family, asked in queries.items()
            }
        )


if __name__ == "__main__":
    main()
