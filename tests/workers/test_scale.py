"""What keeps a large store quick must give the same answers as reading all of it."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from mindbus import Unavailable
from mindbus.client.processes import wait_until
from mindbus.log import event_log
from mindbus.projections.indexes import keywords
from mindbus.projections.indexes.keywords import Postings
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.store import view as views
from mindbus.projections.store.view import View
from mindbus.projections.vectors import edge
from mindbus.projections.vectors.edge import EdgeIndex
from mindbus.workers.runtime import call, indexer, pacing
from tests.support import contents, eventually

WORDS = ["kiln", "glaze", "clay", "wheel", "shelf", "cone", "slip", "bisque"]


def vectors_of(store):
    with store.service.projector.using() as live:
        return live.indexer.vectors


def test_a_worker_indexes_the_vectors_and_the_index_outlasts_a_restart(store, builder, monkeypatch):
    monkeypatch.setattr(edge, "INDEXED_FROM", 40)
    store.replay()
    builder.remember_many(["Staging runs Postgres 16", *(f"Shelf {number} is cracked" for number in range(60))])
    assert builder.recall("which database?")[0].content == "Staging runs Postgres 16"
    eventually(lambda: [each.name.startswith("shard-") for each in vectors_of(store).folder.glob("shard*")] == [True])
    store.restart()
    assert builder.recall("which database?")[0].content == "Staging runs Postgres 16"
    assert (vectors_of(store)._index.count(), vectors_of(store)._index.unindexed()) == (61, 0)


def test_what_changes_while_a_copy_is_indexed_is_in_the_copy(store, builder):
    gone = builder.remember("Staging runs Postgres 16").id
    builder.recall("wait for the vectors")

    def optimize(shard):
        builder.delete_memory(gone)
        builder.remember("Production runs MySQL 8")
        assert contents(builder.recall("which database?")) == ["Production runs MySQL 8"]
        index = EdgeIndex(shard)
        index.optimize()
        index.close()

    vectors = vectors_of(store)
    before = vectors._index
    vectors.reindex(optimize)
    assert (vectors._index is before, vectors._index.count(), vectors.lost(10)) == (False, 1, [])


def test_a_failed_indexing_leaves_no_copy(store, builder):
    builder.remember("Staging runs Postgres 16")
    builder.recall("wait for the vectors")
    with pytest.raises(ZeroDivisionError):
        vectors_of(store).reindex(lambda shard: 1 / 0)
    assert [each.name for each in vectors_of(store).folder.glob("shard*")] == ["shard"]
    assert builder.recall("which database?")


def test_another_agents_long_load_does_not_hold_up_a_recall_of_ones_own_write(store, builder, reviewer, monkeypatch):
    monkeypatch.setattr(indexer, "BULK", 5)
    builder.recall("load the model")
    vectors, may_go_on = vectors_of(store), threading.Event()
    step, is_held = vectors.step, threading.Event()
    monkeypatch.setattr(vectors, "step", lambda: step() if may_go_on.wait(0.01) else is_held.set() or True)
    try:
        store.service.projector.live.indexer.wake()
        assert is_held.wait(60)
        builder.remember_many([f"Shelf {number} is cracked" for number in range(32)])
        with store.service.projector.using() as live:
            eventually(lambda: live.indexer.is_in_bulk)
        reviewer.remember("Staging runs Postgres 16")
        hits = reviewer.recall("which database?")
    finally:
        may_go_on.set()
    assert hits[0].content == "Staging runs Postgres 16"
    assert hits.warnings == ["32 recent memories are not embedded yet, and were searched by keywords only."]


@pytest.mark.parametrize("most_mended", [0, 500])
def test_the_best_keyword_matches_are_those_of_a_full_count_through_edits(store, builder, monkeypatch, most_mended):
    monkeypatch.setattr(keywords, "MOST_MENDED", most_mended)
    monkeypatch.setattr(keywords, "MENDED_FROM", 1)
    monkeypatch.setattr(keywords, "COMMON", 1)
    chance, texts, deleted = random.Random(3), {}, ()

    def text():
        return " ".join(word for place, word in enumerate(WORDS) if chance.random() < 1 / (place + 1.2)) + " pot"

    for turn in range(12):
        for number in range(5):
            stored = builder.remember(f"{text()} {turn}x{number}")
            texts[stored.id] = builder.get_memory(stored.id).content
        victim = chance.choice(sorted(texts))
        if turn % 3 == 1:
            texts[victim] = builder.update_memory(victim, content=f"{text()} {turn}y").content
        elif turn % 3 == 2:
            builder.delete_memory(victim)
            deleted = victim, texts.pop(victim)
        elif turn:
            texts[builder.restore_memory(deleted[0]).id] = deleted[1]
        builder.digest()
        with store.service.projector.using() as live, live.database.snapshot() as db:
            view, wanted = View(db, "builder", 0), chance.sample(WORDS[:-1], 4)
            postings, keys = Postings(view, wanted), dict(view.rows("SELECT id, key FROM visible"))
            weights = {
                keys[id]: round(postings.weights @ [word in content.split() for word in wanted], 9)
                for id, content in texts.items()
            }
            expected = sorted((key for key in weights if weights[key]), key=lambda key: (weights[key], key))[::-1]
            assert postings.best(Selection(), 7) == expected[:7]
            assert postings.best(Selection(keys=expected[3:]), 7) == expected[3:10]


@pytest.mark.parametrize("few", [0, 100])
def test_filters_give_the_same_by_an_index_as_by_a_walk_and_counting_stops(builder, reviewer, monkeypatch, few):
    monkeypatch.setattr(views, "FEW", few)
    monkeypatch.setattr(views, "MOST_COUNTED", 4)
    builder.remember_many([f"Shelf {number} is cracked" for number in range(9)])
    odd = {"tags": ["rare"], "project": "loom", "memory_type": "affective", "salience": 1, "visibility": "private"}
    rare = reviewer.remember("The kiln is fired on Tuesdays", occurred_at="2001-01-01", **odd).id
    filters = {"tags": ["rare"], "project": "loom", "memory_types": ["affective"], "min_salience": 1}
    for name, value in (filters | {"visibility": "private", "until": "2002-01-01", "agent_filter": "reviewer"}).items():
        assert [each.id for each in reviewer.list_memories(**{name: value})] == [rare]
        assert builder.list_memories(**{name: value}).items == []
    assert [each.type for each in reviewer.log(project="loom")] == ["memory.stored"]
    assert [each.id for each in reviewer.memory_list()] == [rare]
    assert [each.id for each in reviewer.memory_search("iln is fired on Tues", exact=True)] == [rare]
    assert [builder.list_memories(limit=2, offset=offset).omitted for offset in (0, 5)] == [4, 2]


def test_a_call_that_a_long_rebuild_holds_up_is_told_why(store, builder, monkeypatch):
    builder.remember("Staging runs Postgres 16")
    builder.digest()
    monkeypatch.setattr(call, "CATCH_UP_SECONDS", 0.01)
    with monkeypatch.context() as slowly:
        slowly.setattr(store.service.projector, "_fold", lambda *_: None)
        builder.remember("Production runs MySQL 8")
        with pytest.raises(Unavailable, match="being built from its log, and has 2 of 3 events"):
            builder.list_memories()
    assert builder.digest().position == 3


def test_a_recall_does_not_wait_while_the_shard_is_copied(store, builder, reviewer):
    builder.recall("load the model")
    with vectors_of(store)._pausing():
        builder.remember("Staging runs Postgres 16")
        hits = reviewer.recall("which database?")
    assert (contents(hits), hits.warnings) == (["Staging runs Postgres 16"], [])


def test_turns_go_in_order_but_bulk_work_comes_last(monkeypatch):
    monkeypatch.setattr(pacing, "LONGEST_WAIT_SECONDS", 60)
    line, order, threads = pacing.Turns(), [], []

    def work(name):
        with line.taking(is_bulk=name == "bulk"):
            order.append(name)

    with line.taking():
        for name in ("bulk", "first", "second"):
            threads.append(threading.Thread(target=work, args=[name]))
            threads[-1].start()
            eventually(lambda: len(line._waiting) == len(threads))
    for thread in threads:
        thread.join()
    assert order == ["first", "second", "bulk"]


def test_a_store_at_rest_keeps_one_reader_and_goes_on(store, builder, monkeypatch):
    monkeypatch.setattr(event_log, "LONGEST_BLOCK_SECONDS", 0.05)
    with store.service.projector.using() as live, ExitStack() as reading:
        readers = [reading.enter_context(live.database.snapshot()) for _ in range(5)]
    builder.remember("Staging runs Postgres 16")
    eventually(lambda: sum(reader in live.database._idle.copy() for reader in readers) <= 2)
    assert contents(builder.recall("which database?")) == ["Staging runs Postgres 16"]


def test_a_turn_that_never_ends_holds_up_nobody(store, builder):
    builder.remember("Staging runs Postgres 16")
    with store.service.turns.taking():
        assert contents(builder.recall("which database?")) == ["Staging runs Postgres 16"]


def test_a_long_line_that_moves_stays_one_at_a_time_and_bulk_work_gets_its_turn(monkeypatch):
    monkeypatch.setattr(pacing, "LONGEST_WAIT_SECONDS", 0.01)
    # No turn grows old, however long the others wait.
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: 0))
    line, order = pacing.Turns(), []

    def work(name):
        with line.taking(is_bulk=name == "bulk"):
            order.append(name)

    with ThreadPoolExecutor() as pool, line.taking():
        pool.submit(work, "bulk")
        eventually(lambda: list(line._waiting.values()) == [False])
        pool.submit(work, "search")
        eventually(lambda: len(line._waiting) == 2)
        assert not wait_until(lambda: order, 0.1)
    assert order == ["bulk", "search"]


def test_work_without_a_turn_waits_for_calls_but_not_for_a_load(monkeypatch):
    monkeypatch.setattr(pacing, "LONGEST_PAUSE_SECONDS", 600)
    turns = pacing.Turns()
    with turns.taking(is_bulk=True):
        turns.let_calls_pass()
    with ThreadPoolExecutor() as pool:
        with turns.taking():
            paused = pool.submit(turns.let_calls_pass)
            with pytest.raises(TimeoutError):
                paused.result(0.05)
        paused.result(60)
