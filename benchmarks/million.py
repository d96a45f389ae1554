"""A million memories beside ten thousand: `python -m benchmarks.million DATA [--memories N] [--keep FOLDER]`.

The log and the vectors are prepared beforehand, since embedding would take hours: each text's vectors are pieced
together from those of its sentences. A replay and the server's own jobs do the rest. With --keep, a later run measures
the same stores.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.bare_log import append, bare_log, sealing
from benchmarks.datasets import Dataset
from benchmarks.recall_speed import unrepeated_memories
from benchmarks.scale import MINDBUS, agreement, default_embedder, rest
from benchmarks.support import milliseconds, print_table, scratch_home, wait_until_indexed, wait_until_quiet
from mindbus import connect
from mindbus.client.processes import stop_processes
from mindbus.core.batches import batches
from mindbus.core.events import Event
from mindbus.core.times import parse_time, to_millis
from mindbus.families.links import LinkSet
from mindbus.families.memories import MemoryStored
from mindbus.files import write_atomically
from mindbus.home import Home
from mindbus.projections.generations.generation import Generation
from mindbus.projections.text.terms import text_hash
from mindbus.projections.vectors.arrays import unit
from mindbus.projections.vectors.cache import EmbeddingCache
from mindbus.projections.vectors.embedder import Embedder, Embedding
from mindbus.settings import Settings
from mindbus.workers.jobs.queues import JobContext
from mindbus.workers.jobs.replaying import fold_events, write_vectors
from mindbus.workers.rules.audiences import fingerprint_of

SMALL, PART, QUESTIONS, IN_A_ROW, WRITES = 10_000, 500, 300, 25, 200


def events_of(memories: Iterator[dict]) -> Iterator[list[Event]]:
    """A note, and a link to the last one that began alike, as `remember` would have guessed."""
    latest: dict[str, str] = {}
    for number, memory in enumerate(memories):
        text, memory_id = memory["content"], f"mem_{number:012x}"
        stored = MemoryStored(
            id=memory_id,
            kind="note",
            memory_type="episodic",
            salience=0.5,
            audience="*",
            fingerprint=fingerprint_of("note", "*", text),
            **memory | {"occurred_at": to_millis(parse_time(memory["occurred_at"]))},
        )
        earlier, latest[text[:40]] = latest.get(text[:40]), memory_id
        link = {"source_id": memory_id, "link_type": "semantic", "weight": 0.2, "automatic": True}
        yield [stored, LinkSet(target_id=earlier, **link)] if earlier else [stored]


def fill(path: Path, memories: Iterator[dict], embedder: Embedder) -> None:
    sentence, home, began = cache(embedder.embed), Home(path), time.monotonic()

    def pieced_together(text: str) -> Embedding:
        parts = [sentence(each) for each in re.split(r"(?<=[.!?]) ", text) if each.strip()]
        vector = unit(sum(each.vectors[0] * len(each.token_bits) for each in parts))
        return Embedding(vector[None], np.concatenate([each.token_bits for each in parts]))

    def report(what: str) -> None:
        print(f"{path.name}: {what} after {time.monotonic() - began:.0f} s", file=sys.stderr)

    with bare_log(home) as (log, _), closing(EmbeddingCache(home.cache / f"embeddings-{embedder.spec.key}.db")) as kept:
        with sealing(home, log):
            for part in batches(events_of(memories), PART):
                kept.put({text_hash(events[0].content): pieced_together(events[0].content) for events in part})
                append(log, "benchmark", [event for events in part for event in events])
        report("appended")
        context, name = JobContext(home, Settings()), Generation.prepare(home, log.identify())
        fold_events(context, name, log.length())
        report("folded")
        write_vectors(context, name, log.length())
        write_atomically(home.projections / "current", name)
    report("searchable")


def in_turn(homes: list[Path], operation: str, texts: list[str]) -> list[float]:
    """Each store's median. They take turns, so that a change in the machine's speed meets both."""
    buses = [connect("benchmark", home=home) for home in homes]
    times: list[list[float]] = [[] for _ in homes]
    for start in range(0, len(texts), IN_A_ROW):
        for bus, own in zip(buses, times, strict=True):
            own += [milliseconds(getattr(bus, operation), text) for text in texts[start : start + IN_A_ROW]]
            # It waits for the work that follows a write, which would slow the other store.
            bus.recall("settle", top_k=1)
    return [statistics.median(each) for each in times]


def set_cached(homes: list[Path], *, is_cached: bool) -> None:
    """Put the databases into the system's cache, or take them out."""
    for file in (file for home in homes for each in ("projections/*/*.db", "cache/*.db") for file in home.glob(each)):
        with file.open("rb", buffering=0) as opened:
            if not is_cached:
                os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            while is_cached and opened.read(2**20):
                pass


def cold_start(home: Path, query: str) -> float:
    stop_processes(Home(home))
    began = time.monotonic()
    answer = subprocess.run([MINDBUS, "--home", home, "recall", query], capture_output=True, check=True, text=True)
    if "keywords only" in answer.stdout:
        raise SystemExit("The first answer was by keywords only.")
    return time.monotonic() - began


def measure(homes: list[Path], queries: list[str], embedder: Embedder) -> list[list[object]]:
    rows = [["First answer from a cold start, s", *(max(cold_start(home, q) for q in queries[-3:]) for home in homes)]]
    for is_cached, name in ((False, "`recall` from the disk, median ms"), (True, "… from the system's cache")):
        set_cached(homes, is_cached=is_cached)
        rows.append([name, *in_turn(homes, "recall", queries[is_cached : 2 * QUESTIONS : 2])])
    notes = [f"{query} It was asked at {time.time()}" for query in queries[:WRITES]]
    rows.append(["`remember`, median ms", *in_turn(homes, "remember", notes)])
    rests = [rest(connect("benchmark", home=home)) for home in homes]
    rows += [[name, *(each[name] for each in rests)] for name in rests[0]]
    rows.append(["On disk, GB", *(Home(home).bytes_used() / 2**30 for home in homes)])
    for home in homes:
        stop_processes(Home(home))
    found = [100 * statistics.mean(agreement(home, queries[:QUESTIONS:3], embedder)) for home in homes]
    return [*rows, ["The index finds of the exact nearest, %", *found]]


@contextmanager
def prepared(sets: list[Dataset], size: int, keep: Path | None) -> Iterator[Path]:
    with nullcontext(keep / str(size)) if keep else scratch_home() as home:
        Home(home).create()
        # A dream would change the store while it is measured.
        Home(home).config.write_text("dream_every_hours = 0\n")
        try:
            if not (Home(home).projections / "current").exists():
                fill(home, islice(unrepeated_memories(sets), size), default_embedder())
            wait_until_indexed(bus := connect("benchmark", home=home))
            wait_until_quiet(bus, 25)
            yield home
        finally:
            stop_processes(Home(home))


def store_asked_for(description: str | None, memories: int) -> tuple[list[Dataset], int, Path | None]:
    """What `prepared` takes, from the command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--memories", type=int, default=memories)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    sets = [each for each in datasets.load(arguments.data) if each.family == "locomo"]
    return sets, arguments.memories, arguments.keep


def main() -> None:
    sets, memories, keep = store_asked_for(__doc__, 1_000_000)
    sizes, queries = [SMALL, memories], [question["query"] for each in sets for question in each.questions]
    with ExitStack() as stack:
        homes = [stack.enter_context(prepared(sets, size, keep)) for size in sizes]
        rows = measure(homes, queries, default_embedder())
    print_table(["Work", *(f"{size:,} memories" for size in sizes)], rows, 1)


if __name__ == "__main__":
    main()
