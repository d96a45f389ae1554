"""Searching while memories wait for the model, and working that backlog off."""

import subprocess
import threading

import numpy as np
import pytest

from mindbus.projections.text.terms import text_hash
from mindbus.projections.vectors import projection
from mindbus.projections.vectors.embedder import Embedder
from mindbus.workers.runtime import indexer, readiness
from tests.support import MINDBUS, RealHome, contents, eventually

PUPPY = "My puppy barks at the postman"


@pytest.fixture
def held_up(store, builder, monkeypatch):
    """The indexer does nothing until the event is set. Searches have the default patience."""
    builder.recall("load the model")
    vectors, may_go_on = store.service.projector.live.indexer.vectors, threading.Event()
    vectors.embedder.keep_words()
    step = vectors.step
    monkeypatch.setattr(vectors, "step", lambda: step() if may_go_on.wait(0.01) else True)
    # Time for one text only, so that it must be the right one.
    monkeypatch.setattr(readiness, "SECONDS_AFTER_A_BURST", 1e-9)
    store.set(vector_wait_seconds=5)
    yield may_go_on
    may_go_on.set()


def burst(bus, middle, **options):
    for number in range(readiness.BURST + 2):
        bus.remember(middle if number == 20 else f"Shelf {number} is cracked", **options if number == 20 else {})


@pytest.mark.parametrize("query", ["postman", "a dog barking at the mailman"])
def test_after_a_burst_a_new_memory_is_found_without_waiting_for_the_rest(builder, held_up, query):
    burst(builder, PUPPY)
    hits = builder.recall(query, explain=True)
    assert (hits[0].content, hits[0].explanation.points["meaning"] > 3) == (PUPPY, True)
    assert hits.warnings == ["50 recent memories are not embedded yet, and were searched by keywords only."]


def test_a_search_that_finds_nothing_likely_in_a_burst_waits_for_it(builder, held_up, monkeypatch):
    wait = readiness._wait
    monkeypatch.setattr(readiness, "_wait", lambda *given: held_up.set() or wait(*given[:-1], 60))
    burst(builder, "Staging runs Postgres 16")
    hits = builder.recall("which DBMS?")
    assert (hits[0].content, hits.warnings) == ("Staging runs Postgres 16", [])


def test_a_sketch_leads_to_nothing_that_the_caller_may_not_see(builder, reviewer, held_up):
    burst(builder, PUPPY, visibility="private")
    builder.remember("The neighbour's dog barks at the postman")
    found = contents(reviewer.recall("dog barks at the postman", top_k=100))
    assert (found[0], PUPPY in found) == ("The neighbour's dog barks at the postman", False)


def test_a_longer_wait_than_the_default_is_kept_to(store, builder, held_up):
    store.set(vector_wait_seconds=60)
    burst(builder, PUPPY)
    threading.Timer(0.2, held_up.set).start()
    assert builder.recall("postman").warnings == []


def test_several_threads_embed_at_once_and_as_one_does(store, monkeypatch):
    embedder, texts = store.service.projector.embedder, [f"Kiln {number} is cooling" for number in range(2)]
    embed, together = Embedder.embed, threading.Barrier(2, timeout=60)
    monkeypatch.setattr(Embedder, "embed", lambda self, text: (together.wait(), embed(self, text))[1])
    made = embedder.embed_many(texts, 2)
    assert [np.array_equal(made[text].vectors, embed(embedder, text).vectors) for text in texts] == [True, True]


def test_a_worker_on_another_host_embeds_the_end_of_a_load(store, builder, held_up, tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "BULK", 5)
    monkeypatch.setattr(projection, "BATCH", 4)
    texts, vectors = [f"Glaze {number} is runny" for number in range(12)], store.service.projector.live.indexer.vectors
    elsewhere = RealHome(tmp_path / "elsewhere").environment(
        MINDBUS_REDIS_URL=store.settings.redis_url, MINDBUS_REDIS_PREFIX=store.settings.redis_prefix
    )
    with subprocess.Popen([MINDBUS, "worker"], env=elsewhere, stdout=subprocess.DEVNULL) as worker:
        try:
            builder.remember_many(texts)
            eventually(lambda: vectors.cache.get([text_hash(texts[-1])]), 120)
        finally:
            worker.kill()
    made = vectors.cache.get(list(map(text_hash, texts)))
    assert text_hash(texts[0]) not in made
    assert np.array_equal(made[text_hash(texts[-1])].token_bits, vectors.embedder.embed(texts[-1]).token_bits)
