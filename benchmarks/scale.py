"""One store, measured at a tenth of its size and in full: `python -m benchmarks.scale DATA [--memories N]`."""

import argparse
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path

import psutil
import qdrant_edge as edge

from benchmarks import datasets, operations
from benchmarks.crowd import crowd
from benchmarks.recall_speed import unrepeated_memories
from benchmarks.support import milliseconds, print_table, scratch_home, wait_until_indexed, wait_until_quiet
from mindbus import Client, connect
from mindbus.client.processes import stop_processes
from mindbus.home import Home
from mindbus.projections.search.ranking import CANDIDATES_EACH_WAY
from mindbus.projections.vectors.edge import EdgeIndex
from mindbus.projections.vectors.embedder import Embedder, ModelSpec
from mindbus.settings import Settings

QUESTIONS, WRITES = 300, 200
# The server gives back what it can once it has rested this long.
REST_SECONDS, IDLE_SECONDS = 35, 10
# An operation is listed if it takes this many times as long in the full store.
SCANS_FROM = 2
MINDBUS = Path(sys.executable).with_name("mindbus")

Figures = dict[str, float]


def load(bus: Client, memories: list[dict], embedder: Embedder) -> Figures:
    bare = [milliseconds(embedder.embed, each["content"]) for each in random.Random(0).sample(memories, 500)]
    bus.recall("warm up")
    began = time.monotonic()
    for start in range(0, len(memories), 1000):
        bus.remember_many(memories[start : start + 1000])
    wait_until_indexed(bus)
    seconds = time.monotonic() - began
    wait_until_quiet(bus)
    return {
        "Bulk load until searchable, memories a second": len(memories) / seconds,
        "The bare embedder, memories a second": 1000 / statistics.mean(bare),
    }


def calls(bus: Client, queries: list[str], texts: list[str]) -> Figures:
    recalls = [milliseconds(bus.recall, query) for query in queries[:QUESTIONS]]
    writes = [milliseconds(bus.remember, text) for text in texts]
    wait_until_indexed(bus)
    return {"`recall`, median ms": statistics.median(recalls), "`remember`, median ms": statistics.median(writes)}


def rest(bus: Client) -> Figures:
    wait_until_quiet(bus)
    time.sleep(REST_SECONDS)
    processes = [psutil.Process(each.pid) for each in bus.status().processes]
    for process in processes:
        process.cpu_percent()
    time.sleep(IDLE_SECONDS)
    return {
        "Idle, all processes, % of a core": sum(process.cpu_percent() for process in processes),
        "… resident MB": sum(process.memory_info().rss for process in processes) / 2**20,
    }


def commands(home: Path, bus: Client, queries: list[str], embedder: Embedder) -> Figures:
    def run(*arguments: str) -> float:
        return milliseconds(subprocess.run, [MINDBUS, "--home", home, *arguments], capture_output=True, check=True)

    def cold(query: str) -> float:
        stop_processes(Home(home))
        return run("recall", query)

    warm = statistics.median(run("recall", query) for query in queries[:20])
    stop_processes(Home(home))
    return {
        "The index finds of the exact nearest, %": 100 * statistics.mean(agreement(home, queries, embedder)),
        "`mindbus recall`, median ms": warm,
        "… with nothing running, median ms": statistics.median(map(cold, queries[:3])),
        "`mindbus replay`, events a second": bus.status().log_length / run("replay") * 1000,
    }


def agreement(home: Path, queries: list[str], embedder: Embedder) -> Iterator[float]:
    """For each query, the share of the index's candidates that are as near as the last of an exact search."""
    (shard,) = Home(home).projections.glob("*/vectors-*/shard*")
    vectors = [embedder.embed_query(query).vector for query in queries[:QUESTIONS]]
    with closing(EdgeIndex(shard)) as index:
        found = [index.search(vector, CANDIDATES_EACH_WAY, [], []) for vector in vectors]
    in_full = edge.SearchParams(exact=True, quantization=edge.QuantizationSearchParams(ignore=True))
    with closing(edge.EdgeShard.load(str(shard))) as exact:
        for vector, points in zip(vectors, found, strict=True):
            nearest = edge.Query.Nearest(vector.tolist())
            last = exact.search(edge.SearchRequest(nearest, CANDIDATES_EACH_WAY, params=in_full))
            yield sum(score >= last[-1].score - 1e-6 for _, score in points) / CANDIDATES_EACH_WAY


@cache
def default_embedder() -> Embedder:
    embedder = Embedder(ModelSpec.of(Settings(), Path()), Settings().cache_dir)
    embedder.load()
    return embedder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--memories", type=int, default=100_000)
    arguments = parser.parse_args()
    sets = [each for each in datasets.load(arguments.data) if each.family == "locomo"]
    queries = [question["query"] for each in sets for question in each.questions]
    memories = unrepeated_memories(sets)
    embedder = default_embedder()
    sizes, figures, tours = [arguments.memories // 10, arguments.memories], [], []
    with scratch_home() as home:
        bus = connect("benchmark", home=home)
        for size in sizes:
            wait_until_quiet(bus)
            found = load(bus, list(islice(memories, size - bus.memory_health().memories)), embedder)
            found |= calls(bus, queries, [each["content"] for each in islice(memories, WRITES)])
            tours.append(operations.tour(home))
            found |= rest(bus) | commands(home, bus, queries, embedder)
            figures.append(found | crowd(home, queries, [each["content"] for each in islice(memories, 2000)]))
            print(figures[-1], tours[-1], file=sys.stderr)
    headings = [f"{size:,} memories" for size in sizes]
    print_table(["Work", *headings], [[name, *(each[name] for each in figures)] for name in figures[0]], 1)
    slower = [[name, took, tours[1][name]] for name, took in tours[0].items() if tours[1][name] >= SCANS_FROM * took]
    ratio = statistics.median(tours[1][name] / took for name, took in tours[0].items())
    print(f"\nOf {len(tours[0])} calls, the median takes {ratio:.2f} times as long. These take {SCANS_FROM} or more:")
    print_table(["Call, ms", *headings], slower, 1)


if __name__ == "__main__":
    main()
