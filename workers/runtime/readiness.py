"""How long a search waits for the model and for new memories' vectors, and what it does without them."""

import time
from dataclasses import dataclass, field

from mindbus.projections.families import dreams
from mindbus.projections.reads import lookup
from mindbus.projections.vectors.projection import VectorProjection
from mindbus.settings import VECTOR_WAIT_SECONDS
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.indexer import Indexer
from mindbus.workers.runtime.judge import Judge
from mindbus.workers.runtime.live import Live

# A backlog longer than this will not be embedded within the patience, so recall does not wait for it.
HOPELESS_BACKLOG = 5000
SHORT_BACKLOG = 16
# So many memories that are yet to be embedded or judged are a burst. More of the caller's own are a load.
BURST, LONGEST_BURST = 48, 300
LONGEST_AHEAD = 1000
LOOK_EVERY_SECONDS = 0.05
MOST_AHEAD, MOST_AHEAD_CHARACTERS = 100, 20_000
# What a search spends on embedding the likeliest of the memories that wait. A load lasts, and others search too.
SECONDS_AFTER_A_BURST, SECONDS_DURING_A_LOAD = 0.04, 0.005


@dataclass
class Readiness:
    """What one search can use. It `has_hurried` if waiting a little would have given it more."""

    vectors: VectorProjection | None
    warning: str | None = None
    has_hurried: bool = False
    # Memories that were embedded ahead of their turn, but that the vector index cannot find yet.
    ahead: list[int] = field(default_factory=list)
    embedding_seconds: float = 0


def get_ready(call: Call, live: Live, indexer: Indexer, judge: Judge, patience: float, may_hurry: bool) -> Readiness:
    # Whoever has set a longer wait wants the full answer.
    vectors, is_impatient = indexer.vectors, patience <= VECTOR_WAIT_SECONDS
    with live.view(call.agent, call.now()) as view:
        needed = lookup.last_awaited_change(view, vectors.position)
    is_after_a_burst = is_impatient and _is_after_a_burst(call, live, indexer, judge)
    if may_hurry and is_after_a_burst:
        return Readiness(vectors, _warning(call, live, vectors, 0), True, embedding_seconds=SECONDS_AFTER_A_BURST)
    ahead = [] if indexer.wait_for(needed, 0) else _wait(call, live, indexer, needed, patience)
    if not (indexer.is_in_bulk or is_after_a_burst) and judge.catch_up(patience):
        with call.caught_up():
            pass
    if indexer.wait_for(needed, 0):
        return Readiness(vectors)
    if not vectors.is_searchable:
        return Readiness(None, f"Searched by keywords only: {indexer.problem or 'the model is still loading.'}")
    return Readiness(vectors, _warning(call, live, vectors, len(ahead)), False, ahead, SECONDS_DURING_A_LOAD)


def _is_after_a_burst(call: Call, live: Live, indexer: Indexer, judge: Judge) -> bool:
    """It lasts until all of the burst is worked off. An agent that has loaded memories in bulk waits for them."""
    done = min(indexer.vectors.position, judge.position)
    if done >= live.last_written or indexer.is_in_bulk or not indexer.vectors.is_searchable:
        return False
    if judge.is_far_behind:
        done = indexer.vectors.position
    if live.last_loaded.get(call.agent, 0) > done:
        return False
    with live.view(call.agent, call.now()) as view:
        waiting = lookup.count_of_changes(view, done, LONGEST_BURST + 1)
        if waiting > LONGEST_BURST:
            return False
        if waiting >= BURST:
            live.burst_end = live.last_written
    return waiting > 0 and live.burst_end > done


def _wait(call: Call, live: Live, indexer: Indexer, needed: int, patience: float) -> list[int]:
    # The model is always waited for.
    awaited = needed if indexer.vectors.backlog(HOPELESS_BACKLOG) < HOPELESS_BACKLOG else 0
    deadline = time.monotonic() + patience
    while (ahead := _embed_ahead(call, live, indexer)) is None and not indexer.wait_for(awaited, LOOK_EVERY_SECONDS):
        if time.monotonic() > deadline or indexer.is_held_up:
            break
    return ahead or []


def _embed_ahead(call: Call, live: Live, indexer: Indexer) -> list[int] | None:
    """Another agent's long load, or a dream, must not hold this one up. Its own and single writes go first."""
    vectors = indexer.vectors
    if not vectors.is_searchable:
        return None
    with live.view(call.agent, call.now()) as view:
        is_dreaming = vectors.backlog(SHORT_BACKLOG) == SHORT_BACKLOG and dreams.is_running(view)
        if not (indexer.is_in_bulk or is_dreaming or vectors.is_paused):
            return None
        own = lookup.own_changes(view, vectors.position, MOST_AHEAD + 1)
        latest = lookup.changed_among(view, live.written_singly(), vectors.position)
    if len(own) > MOST_AHEAD or sum(map(len, own.values())) > MOST_AHEAD_CHARACTERS:
        return None
    ahead = own | {key: text for key, text in latest.items() if len(text) <= LONGEST_AHEAD}
    vectors.embed_ahead(list(ahead.values()))
    return list(ahead)


def _warning(call: Call, live: Live, vectors: VectorProjection, ahead: int) -> str | None:
    with live.view(call.agent, call.now()) as view:
        waiting = lookup.count_of_changes(view, vectors.position, HOPELESS_BACKLOG)
    count = f"{waiting:,} or more" if waiting == HOPELESS_BACKLOG else f"{waiting - ahead:,}"
    warning = f"{count} recent memories are not embedded yet, and were searched by keywords only."
    return warning if waiting > ahead else None
