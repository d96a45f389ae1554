"""Replay: fill a new generation from the log. It appends nothing, and touches nothing that is serving.

Its two jobs run side by side: one folds the events, and the other writes the vectors of what has been folded.
"""

import gc
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from mindbus.core.events import Entry
from mindbus.log.connection import redis_url
from mindbus.log.event_log import EventLog
from mindbus.projections.database import pages_until
from mindbus.projections.generation import Generation
from mindbus.projections.vectors.embedder import Embedder, ModelSpec, ModelUnavailable
from mindbus.workers.jobs.queues import JobContext, job

# Each commit writes most pages of every index that is ordered by a hash, so there are few.
EVENTS_A_COMMIT, CHARACTERS_A_COMMIT = 10_000, 50_000_000
CACHED_KILOBYTES = 200_000
LOOK_EVERY_SECONDS = 0.05
STALLED_SECONDS = 60


def fold_events(context: JobContext, generation: str, through: int) -> None:
    home, settings = context.home, context.settings
    log = EventLog(redis_url(home, settings), settings.redis_prefix)
    with closing(log), closing(Generation(home, settings, generation).database) as database:
        database.keep_in_memory(CACHED_KILOBYTES)
        pages = pages_until(log, database.checkpoint, through)
        context.report("events", 0, through)
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(_next_commit, pages)
            while entries := coming.result():
                coming = reader.submit(_next_commit, pages)
                database.apply(entries)
                context.report("events", database.checkpoint.position, through)


def _next_commit(pages: Iterator[list[Entry]]) -> list[Entry]:
    entries: list[Entry] = []
    characters = 0
    for page in pages:
        entries += page
        characters += sum(len(entry.text or "") for entry in page)
        if len(entries) >= EVENTS_A_COMMIT or characters >= CHARACTERS_A_COMMIT:
            break
    return entries


def write_vectors(context: JobContext, generation: str, through: int) -> None:
    """What it leaves undone, for want of the model or of events, falls to the server's own indexer."""
    home, settings = context.home, context.settings
    target = Generation(home, settings, generation)
    embedder = Embedder(ModelSpec.of(settings, home.path), settings.cache_dir)
    with closing(target.database), suppress(ModelUnavailable), closing(target.vectors(embedder)) as vectors:
        vectors.open()
        moved_at = time.monotonic()
        while vectors.position < through and target.folder.exists() and time.monotonic() - moved_at < STALLED_SECONDS:
            home.require_free_space()
            context.report("vectors", vectors.position, through)
            before = vectors.position
            if vectors.step() or vectors.position > before:
                moved_at = time.monotonic()
            else:
                time.sleep(LOOK_EVERY_SECONDS)


@job
def events_job(context: JobContext, generation: str, through: int) -> None:
    # A fold makes no cycles, and the collector would go through each commit's events many times.
    gc.disable()
    try:
        fold_events(context, generation, through)
    finally:
        gc.enable()


@job
def vectors_job(context: JobContext, generation: str, through: int) -> None:
    write_vectors(context, generation, through)
