"""Many agent processes at mixed work, alone and beside each kind of background work. Any error ends the benchmark."""

import json
import multiprocessing
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.synchronize import Event
from pathlib import Path

from benchmarks.support import milliseconds, wait_until_indexed, wait_until_quiet
from mindbus import Client, connect

AGENTS = 32
SECONDS = 25
LONGEST_PAUSE_SECONDS = 2
LONGEST_WORK_SECONDS = 120


def work(home: Path, number: int, queries: list[str], stop: Event, results: multiprocessing.Queue) -> None:
    """Half of the calls are recalls, whose times are the result."""
    bus, chance, times = connect(f"agent-{number}", home=home), random.Random(), []
    try:
        while not stop.wait(chance.uniform(0, LONGEST_PAUSE_SECONDS)):
            match chance.randrange(6):
                case 0:
                    bus.remember(f"Agent {number} finished step {chance.random()}")
                case 1:
                    bus.send_message(f"agent-{(number + 1) % AGENTS}", f"Step {chance.random()} is yours")
                case 2:
                    bus.check_inbox()
                case _:
                    times.append(milliseconds(bus.recall, chance.choice(queries)))
        results.put(times)
    except Exception as error:
        results.put(error)


def recalls_during(home: Path, queries: list[str], background: Callable[[], object]) -> list[float]:
    forking = multiprocessing.get_context("fork")
    stop, results = forking.Event(), forking.Queue()
    agents = [forking.Process(target=work, args=(home, n, queries, stop, results), daemon=True) for n in range(AGENTS)]
    for agent in agents:
        agent.start()
    limit = threading.Timer(LONGEST_WORK_SECONDS, stop.set)
    limit.start()
    try:
        background()
    finally:
        stop.set()
        limit.cancel()
    outcomes = [results.get() for _ in agents]
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
    return [each for outcome in outcomes for each in outcome]


def ingest(bus: Client, texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "notes.json")
        file.write_text(json.dumps(texts))
        bus.ingest_file(file)
    wait_until_indexed(bus, within=50)


def dream(bus: Client) -> None:
    """Its first seconds only, in a large store: what is measured is the others' calls."""
    bus.dream_run(wait=False)
    time.sleep(SECONDS)


def crowd(home: Path, queries: list[str], texts: list[str]) -> dict[str, float]:
    """Call it just after a replay, which leaves the vector index to be built."""
    bus = connect("benchmark", home=home)
    for number in range(AGENTS):
        connect(f"agent-{number}", home=home).remember(f"Agent {number} has started")
    backgrounds = {
        "while the index is built": lambda: wait_until_quiet(bus),
        "alone": lambda: time.sleep(SECONDS),
        "during an ingest": lambda: ingest(bus, texts),
        "during a dream": lambda: dream(bus),
    }
    figures = {}
    for name, background in backgrounds.items():
        times = recalls_during(home, queries, background)
        figures[f"Recall among {AGENTS} agents {name}, median ms"] = statistics.median(times)
        figures[f"… {name}, 99th percentile"] = statistics.quantiles(times, n=100, method="inclusive")[98]
    return figures
