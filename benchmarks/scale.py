"""Loading, sharing, idling, restarting and replaying: `python -m benchmarks.scale DATA [--memories N]`."""

import argparse
import multiprocessing
import random
import statistics
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import psutil

from benchmarks import datasets
from benchmarks.recall_speed import distinct_memories
from benchmarks.support import milliseconds, print_table, scratch_home, wait_until_indexed
from mindbus import Client, connect
from mindbus.client.processes import stop_processes
from mindbus.home import Home
from mindbus.projections.vectors.embedder import Embedder, ModelSpec
from mindbus.settings import Settings

AGENTS = 32
WORK_SECONDS = 30
LONGEST_PAUSE_SECONDS = 2
IDLE_SECONDS = 10
MINDBUS = Path(sys.executable).with_name("mindbus")

Figures = dict[str, float]


def load(bus: Client, memories: list[dict]) -> Figures:
    embedder = Embedder(ModelSpec.of(Settings(), Path()), Settings().cache_dir)
    embedder.load()
    bare = [milliseconds(embedder.embed, each["content"]) for each in random.Random(0).sample(memories, 500)]
    bus.recall("warm up")
    before, began = bus.status(), time.monotonic()
    for start in range(0, len(memories), 1000):
        bus.remember_many(memories[start : start + 1000])
    wait_until_indexed(bus)
    seconds, after = time.monotonic() - began, bus.status()
    return {
        "Bulk load until searchable, memories a second": len(memories) / seconds,
        "The bare embedder, memories a second": 1000 / statistics.mean(bare),
        "Redis's memory, bytes a memory": (after.redis_bytes - before.redis_bytes) / len(memories),
    }


def work(home: Path, number: int, queries: list[str], start: float) -> list[float]:
    """Half of the calls are recalls, whose times are returned. Any error ends the benchmark."""
    bus, chance, times = connect(f"agent-{number}", home=home), random.Random(number), []
    time.sleep(max(start - time.time(), 0))
    while time.time() < start + WORK_SECONDS:
        time.sleep(chance.uniform(0, LONGEST_PAUSE_SECONDS))
        match chance.randrange(6):
            case 0:
                bus.remember(f"Agent {number} finished step {chance.random()}")
            case 1:
                bus.send_message(f"agent-{(number + 1) % AGENTS}", f"Step {chance.random()} is yours")
            case 2:
                bus.check_inbox()
            case _:
                times.append(milliseconds(bus.recall, chance.choice(queries)))
    return times


def share(home: Path, queries: list[str]) -> Figures:
    for number in range(AGENTS):
        connect(f"agent-{number}", home=home).remember(f"Agent {number} has started")
    start = time.time() + 2
    with multiprocessing.get_context("fork").Pool(AGENTS) as pool:
        results = pool.starmap(work, [(home, number, queries, start) for number in range(AGENTS)], chunksize=1)
    times = [each for result in results for each in result]
    return {
        f"Recall among {AGENTS} agents, median ms": statistics.median(times),
        "… 99th percentile, ms": statistics.quantiles(times, n=100)[98],
    }


def rest(bus: Client) -> Figures:
    processes = [psutil.Process(each.pid) for each in bus.status().processes]
    time.sleep(IDLE_SECONDS / 2)
    for process in processes:
        process.cpu_percent()
    time.sleep(IDLE_SECONDS)
    return {
        "Idle, all processes, % of a core": sum(process.cpu_percent() for process in processes),
        "… resident MB": sum(process.memory_info().rss for process in processes) / 2**20,
    }


def commands(home: Path, bus: Client, queries: list[str]) -> Figures:
    def run(*arguments: str) -> float:
        return milliseconds(subprocess.run, [MINDBUS, "--home", home, *arguments], capture_output=True, check=True)

    warm = statistics.median(run("recall", query) for query in queries[:20])
    stop_processes(Home(home))
    return {
        "`mindbus recall`, median ms": warm,
        "… with nothing running, ms": run("recall", queries[0]),
        "`mindbus replay`, events a second": bus.status().log_length / run("replay") * 1000,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--memories", type=int, default=10_000)
    arguments = parser.parse_args()
    sets = [each for each in datasets.load(arguments.data) if each.family == "locomo"]
    distinct = {each["content"]: each for each in islice(distinct_memories(sets), 2 * arguments.memories)}
    queries = [question["query"] for each in sets for question in each.questions]
    with scratch_home() as home:
        bus = connect("benchmark", home=home)
        figures = load(bus, list(distinct.values())[: arguments.memories])
        figures |= share(home, queries) | rest(bus) | commands(home, bus, queries)
    print_table(["Work", f"At {arguments.memories:,} memories"], list(figures.items()), 1)


if __name__ == "__main__":
    main()
