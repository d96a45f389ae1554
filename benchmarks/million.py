"""A million memories beside ten thousand: `python -m benchmarks.million DATA [--memories N] [--keep FOLDER]`.

Vectors are prepared beforehand, since embedding would take hours: each text's are pieced together from those of its
sentences, and put in the cache. All else is the ordinary path. With --keep, a later run measures the same stores.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.recall_speed import unrepeated_memories
from benchmarks.scale import MINDBUS, agreement, rest
from benchmarks.support import milliseconds, print_table, scratch_home, wait_until_indexed, wait_until_quiet
from mindbus import connect
from mindbus.client.processes import stop_processes
from mindbus.home import Home
from mindbus.projections.text.terms import text_hash
from mindbus.projections.vectors.arrays import unit
from mindbus.projections.vectors.cache import EmbeddingCache
from mindbus.projections.vectors.embedder import Embedder, Embedding, ModelSpec
from mindbus.settings import Settings

SMALL, PART, QUESTIONS, IN_A_ROW, WRITES = 10_000, 1000, 300, 15, 200


def fill(home: Path, memories: Iterator[dict], size: int, embedder: Embedder) -> None:
    sentence = cache(embedder.embed)

    def pieced_together(text: str) -> Embedding:
        parts = [sentence(each) for each in re.split(r"(?<=[.!?]) ", text) if each.strip()]
        vector = unit(sum(each.vectors[0] * len(each.token_bits) for each in parts))
        return Embedding(vector[None], np.concatenate([each.token_bits for each in parts]))

    bus, began = connect("benchmark", home=home), time.monotonic()
    stored = bus.memory_health().memories
    memories = islice(memories, stored, size)
    with closing(EmbeddingCache(Home(home).cache / f"embeddings-{embedder.spec.key}.db")) as prepared:
        while part := list(islice(memories, PART)):
            prepared.put({text_hash(each["content"]): pieced_together(each["content"]) for each in part})
            stored += len(bus.remember_many(part))
            if not stored % (50 * PART):
                print(f"{stored:,} stored after {time.monotonic() - began:.0f} s", file=sys.stderr)
    wait_until_indexed(bus)
    print(f"{stored:,} searchable after {time.monotonic() - began:.0f} s", file=sys.stderr)
    wait_until_quiet(bus, 15)


def in_turn(homes: list[Path], operation: str, texts: list[str]) -> list[float]:
    """Each store's median. They take turns, so that a change in the machine's speed meets both."""
    calls = [getattr(connect("benchmark", home=home), operation) for home in homes]
    times: list[list[float]] = [[] for _ in homes]
    for start in range(0, len(texts), IN_A_ROW):
        for call, own in zip(calls, times, strict=True):
            own += [milliseconds(call, text) for text in texts[start : start + IN_A_ROW]]
    return [statistics.median(each) for each in times]


def cold_start(home: Path, query: str) -> float:
    stop_processes(Home(home))
    began = time.monotonic()
    answer = subprocess.run([MINDBUS, "--home", home, "recall", query], capture_output=True, check=True, text=True)
    if "keywords only" in answer.stdout:
        raise SystemExit("The first answer was by keywords only.")
    return time.monotonic() - began


def measure(homes: list[Path], queries: list[str], embedder: Embedder) -> list[list[object]]:
    rows = [["First answer from a cold start, s", *(max(cold_start(home, q) for q in queries[-3:]) for home in homes)]]
    rows.append(["`recall`, median ms", *in_turn(homes, "recall", queries[:QUESTIONS])])
    notes = [f"{query} It was asked at {time.time()}" for query in queries[:WRITES]]
    rows.append(["`remember`, median ms", *in_turn(homes, "remember", notes)])
    rests = [rest(connect("benchmark", home=home)) for home in homes]
    rows += [[name, *(each[name] for each in rests)] for name in rests[0]]
    rows.append(["On disk, GB", *(Home(home).bytes_used() / 2**30 for home in homes)])
    for home in homes:
        stop_processes(Home(home))
    found = [100 * statistics.mean(agreement(home, queries[:QUESTIONS:3], embedder)) for home in homes]
    return [*rows, ["The index finds of the exact nearest, %", *found]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--memories", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    sets = [each for each in datasets.load(arguments.data) if each.family == "locomo"]
    embedder, sizes = Embedder(ModelSpec.of(Settings(), Path()), Settings().cache_dir), [SMALL, arguments.memories]
    embedder.load()
    with ExitStack() as stack:
        homes = [
            arguments.keep / str(size) if arguments.keep else stack.enter_context(scratch_home()) for size in sizes
        ]
        for home, size in zip(homes, sizes, strict=True):
            Home(home).create()
            # A dream would change the store while it is measured.
            Home(home).config.write_text("dream_every_hours = 0\n")
            stack.callback(stop_processes, Home(home))
            fill(home, unrepeated_memories(sets), size, embedder)
        rows = measure(homes, [question["query"] for each in sets for question in each.questions], embedder)
    print_table(["Work", *(f"{size:,} memories" for size in sizes)], rows, 1)


if __name__ == "__main__":
    main()
