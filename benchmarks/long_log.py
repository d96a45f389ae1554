"""A log for years: `python -m benchmarks.long_log history|years`.

`history` times erasing and looking at the past, among 10,000 memories and among 100,000.
`years` appends five million events, and watches Redis's memory.
"""

import argparse
import os
import random
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks import datasets
from benchmarks.bare_log import append, bare_log, sealing
from benchmarks.support import milliseconds, print_table, scratch_home, wait_until_indexed, wait_until_quiet
from mindbus import Client, connect
from mindbus.core.batches import batches
from mindbus.core.events import Event
from mindbus.families.agents import AgentActive
from mindbus.families.links import LinkSet
from mindbus.families.memories import MemoryStored
from mindbus.families.messages import MessageSent, MessagesRead, Posting
from mindbus.families.recall import MemoriesAccessed
from mindbus.home import Home
from mindbus.log.connection import memory_use
from mindbus.projections.generations.generation import Generation
from mindbus.settings import Settings
from mindbus.workers.jobs.queues import JobContext
from mindbus.workers.jobs.replaying import fold_events

ERASURES, LOOKS, SNAPSHOTS_BEGIN_WITHIN = 7, 8, 12


def texts(seed: int, fewest: int, most: int) -> Iterator[str]:
    """Runs of the agent notes' words, in a new order each time."""
    (notes,), chance = datasets.load(datasets.NOTES), random.Random(seed)
    words = " ".join(each["content"] for each in notes.memories if each["content"].isascii()).split()
    while True:
        starts = chance.sample(range(len(words)), chance.randint(fewest, most) // 3)
        yield " ".join(word for start in starts for word in words[start : start + 3])


def fill(bus: Client, size: int) -> list[str]:
    """Gives the ids of notes to erase, which lie evenly among the rest."""
    source = ({"content": f"Agent: {text}", "thread": f"talk-{n // 50}"} for n, text in enumerate(texts(size, 9, 12)))
    secrets = []
    for _ in range(ERASURES):
        bus.remember_many(next(source) for _ in range(size // ERASURES // 2))
        secrets.append(bus.remember(f"The door code is {os.urandom(6).hex()}").id)
        bus.remember_many(next(source) for _ in range(size // ERASURES // 2))
    wait_until_indexed(bus)
    return secrets


def history_of(home: Path, bus: Client, secrets: list[str]) -> list[float]:
    wait_until_quiet(bus, SNAPSHOTS_BEGIN_WITHIN)
    replay, length = bus.replay().seconds, bus.status().log_length or 0
    wait_until_quiet(bus, SNAPSHOTS_BEGIN_WITHIN)
    sizes = [sum(file.stat().st_size for file in home.glob(each)) / 2**20 for each in ("*/*/state.db", "*/*/*.zst")]
    # The latest first, so that none can start from the one before.
    moments = sorted(random.Random(0).sample(range(1, length), LOOKS), reverse=True)
    looks = [milliseconds(bus.list_memories, as_of=moment, limit=1) / 1000 for moment in moments]
    writes, is_done, writer = [], threading.Event(), connect("writer", home=home)

    def write() -> None:
        while not is_done.wait(0.05):
            writes.append(milliseconds(writer.task_add, f"Task {len(writes)}"))

    threading.Thread(target=write, daemon=True).start()
    erasures = [milliseconds(bus.erase, [memory_id]) / 1000 for memory_id in secrets]
    is_done.set()
    return [
        statistics.median(erasures),
        max(erasures),
        max(writes) / 1000,
        replay,
        statistics.median(looks),
        max(looks),
        *sizes,
    ]


def history(sizes: list[int]) -> None:
    with ExitStack() as stack:
        homes = [stack.enter_context(scratch_home()) for _ in sizes]
        buses = [connect("builder", home=home) for home in homes]
        secrets = list(map(fill, buses, sizes))
        columns = list(map(history_of, homes, buses, secrets))
    names = ["Erasing one memory, median s", "… slowest", "A write meanwhile, slowest s", "Replay, s"]
    names += ["The first as_of, median s", "… slowest", "SQLite, MB", "Snapshots, MB"]
    print_table(["Memories", *map("{:,}".format, sizes)], list(zip(names, *columns, strict=True)), 2)


def days_work(count: int) -> Iterator[list[Event]]:
    """Of twenty events, one stores a note and two send mail, half of it to agents who never read it."""
    chance, source, position = random.Random(0), texts(0, 18, 60), 0
    usual = {"memory_type": "semantic", "salience": 0.5, "occurred_at": 0}
    for number in range(count // 20):
        note, mail, unread = (f"mem_{3 * number + each:012x}" for each in range(3))
        earlier = [f"mem_{3 * chance.randint(max(number - 2000, 0), number):012x}" for _ in range(20)]
        events: list[Event] = [
            MemoryStored(
                id=note, kind="note", audience="*", content=next(source), fingerprint=os.urandom(12).hex(), **usual
            ),
            MessageSent(id=mail, kind="message", audience="agent:builder", content=next(source), **usual),
            MessageSent(
                id=unread, kind="message", audience=chance.choice(["*", "agent:away"]), content="Done", **usual
            ),
            MessagesRead(messages=[Posting(id=mail, audience="agent:builder", position=position + 2)]),
            *(LinkSet(source_id=note, target_id=other, link_type="semantic", weight=0.3) for other in earlier[:3]),
            *(MemoriesAccessed(ids=[other], how="recalled") for other in earlier[3:6]),
            *[AgentActive()] * 10,
        ]
        position += len(events)
        yield events


def years(count: int) -> None:
    with scratch_home() as path, bare_log(home := Home(path)) as (log, redis):
        used = resident = 0
        with sealing(home, log):
            for part in batches(days_work(count), 25):
                append(log, "builder", [event for each in part for event in each])
                used, resident = max(used, memory_use(log.redis)[0]), max(resident, redis.process.memory_info().rss)
        sizes = [sum(f.stat().st_size for f in each.rglob("*") if f.is_file()) for each in (home.segments, home.redis)]
        began, length = time.monotonic(), log.length()
        fold_events(JobContext(home, Settings()), name := Generation.prepare(home, log.identify()), length)
        seconds, rows = time.monotonic() - began, (home.projections / name / "state.db").stat().st_size
    names = [
        "Events",
        "Redis's memory at most, MB",
        "… resident",
        "Segments, MB",
        "Redis's files, MB",
        "SQLite, MB",
        "Folding, s",
    ]
    print_table(names, [[length, *(each / 2**20 for each in (used, resident, *sizes, rows)), seconds]], 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["history", "years"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--events", type=int, default=5_000_000)
    options = parser.parse_args()
    history(options.sizes) if options.part == "history" else years(options.events)


if __name__ == "__main__":
    main()
