"""Episodes, procedures, schemas, intentions, session notes, the graph and tags."""

import pytest

from mindbus import Conflict, InvalidInput, NotAllowed, NotFound
from mindbus.core.times import DAY, HOUR
from tests.support import contents


@pytest.fixture(autouse=True)
def replay_gives_the_same_state(store, builder):
    yield
    live = builder.digest()
    store.replay()
    assert builder.digest() == live
    assert builder.status().projections[0].set_aside == []


def test_an_episode_orders_its_steps_and_links_them(builder, reviewer):
    episode = builder.episode_start("Checkout hangs", session_id="s1")
    first = builder.remember("Only with gift cards", session_id="s1")
    second = builder.remember("A mutex is locked twice")
    assert [builder.episode_add_step(episode.id, second.id, role=role).step_count for role in ("event", "outcome")] == [
        2,
        2,
    ]
    with pytest.raises(NotAllowed):
        reviewer.episode_end(episode.id)
    builder.episode_end(episode.id, summary="Cured the checkout deadlock", valence="positive")
    opened = reviewer.get_episode(episode.id)
    assert (opened.title, [(step.id, step.role) for step in opened.steps]) == (
        "Cured the checkout deadlock",
        [(first.id, "event"), (second.id, "outcome")],
    )
    assert (second.id, "temporal", "out") in [
        (each.id, each.link_type, each.direction) for each in builder.memory_neighbors(first.id)
    ]
    assert [step.id for step in builder.recall("gift cards", explain=True, kinds=["note"])[1].explanation.path] == [
        first.id
    ]
    with pytest.raises(Conflict, match="has ended"):
        builder.episode_add_step(episode.id, first.id)
    assert "no open episode" in builder.remember("too late", session_id="s1").warnings[0]
    with pytest.raises(NotFound, match="no episode"):
        builder.get_episode(first.id)


def test_episodes_are_never_merged_and_close_after_an_idle_day(store, builder):
    ids = [builder.episode_start("Same title").id for _ in range(2)]
    assert [(each.id, each.ended_at) for each in builder.list_episodes()] == [(ids[1], None), (ids[0], None)]
    store.clock.ahead = DAY
    assert all(each.ended_at for each in builder.list_episodes())


def test_a_summary_of_private_steps_is_private(builder, reviewer):
    episode = builder.episode_start("Rotating keys")
    builder.episode_add_step(episode.id, builder.remember("the key is 5521", visibility="private").id)
    assert reviewer.get_episode(episode.id).step_count == 0
    assert "private" in builder.episode_end(episode.id, summary="Rotated to 5521").warnings[0]
    assert not reviewer.list_episodes()


def test_success_ranks_a_procedure_up_and_failure_down(builder):
    good, untried, bad = (
        builder.store_procedure(f"To clear the build cache, run clean {n}", tags=["cache"]).id for n in range(3)
    )
    builder.store_procedure("Water the office plant weekly", tags=["plants"])
    receipts = [builder.record_procedure_outcome(good, success) for success in [True] * 7 + [False]]
    assert (receipts[-1].successes, receipts[-1].failures, receipts[-1].confidence) == (
        7,
        1,
        pytest.approx(0.529, abs=0.001),
    )
    builder.record_procedure_outcome(bad, False)
    for how in (
        {"tags": ["cache", "other"]},
        {"query": "stale compilation artefacts need purging"},
        {"concepts": ["cache"]},
    ):
        assert [each.id for each in builder.find_relevant_procedures(**how)] == [good, untried, bad], how
    assert [hit.id for hit in builder.recall("clear the build cache", top_k=3)] == [good, untried, bad]
    best = builder.find_relevant_procedures(limit=1)
    assert (best[0].record.successes, best.omitted) == (7, 3)
    with pytest.raises(InvalidInput, match="not a procedure"):
        builder.record_procedure_outcome(builder.remember("a fact").id, True)


def test_a_success_counts_for_more_than_being_opened(builder):
    opened, credited = (builder.store_procedure(text).id for text in ("alpha", "beta"))
    builder.get_memory(opened)
    builder.record_procedure_outcome(credited, True)
    activation = {hit.id: hit.explanation.activation for hit in builder.recall("x", explain=True)}
    assert activation[credited] > activation[opened]


def test_a_schema_links_to_its_sources_and_is_found(builder):
    sources = [builder.remember(text).id for text in ("The cron job ran twice", "The webhook fired twice")]
    schema = builder.create_schema("Handlers must be idempotent, since deliveries repeat", sources, tags=["design"])
    assert {(each.id, each.link_type) for each in builder.memory_neighbors(schema.id)} == {
        (id, "derived_from") for id in sources
    }
    assert [
        builder.find_matching_schemas(**how)[0].id for how in ({"tags": ["design"]}, {"query": "repeated delivery"})
    ] == [schema.id] * 2
    assert schema.id in [each.id for each in builder.common_neighbors(*sources)]
    assert not builder.find_matching_schemas("artichoke recipes")
    with pytest.raises(InvalidInput, match="source_ids"):
        builder.create_schema("baseless", [])


def test_what_is_derived_is_never_more_visible_than_its_sources(builder, reviewer, tester):
    shared, private = builder.remember("a"), builder.remember("b", visibility="private")
    threaded = builder.remember("c", thread="t", visibility="thread")
    made = [
        builder.create_schema(f"from {n}", [each.id for each in sources])
        for n, sources in enumerate([[shared], [shared, threaded], [threaded, private]])
    ]
    assert [(each.visibility, bool(each.warnings)) for each in made] == [
        ("shared", False),
        ("thread", True),
        ("private", True),
    ]
    with pytest.raises(NotAllowed, match="Share those first"):
        builder.share_memory(made[2].id, "shared")
    second_hand = reviewer.store_procedure("learned from a schema", derived_from=[made[0].id])
    builder.share_memory(shared.id, "private")
    assert not tester.list_memories()
    assert reviewer.get_memory(second_hand.id).visibility == "private"


def test_intentions_are_listed_surface_in_recall_and_resolve(builder, reviewer):
    builder.remember("Rotate the signing keys")
    low, high = (
        builder.store_intention("Tidy the docs", salience=0.4),
        builder.store_intention("Rotate the signing keys"),
    )
    assert [each.id for each in reviewer.list_intentions()] == [high.id, low.id]
    assert (reviewer.recall("signing keys")[0].id, builder.memory_health().open_intentions) == (high.id, 2)
    reviewer.resolve_intention(high.id)
    reviewer.resolve_intention(high.id)
    assert [each.id for each in builder.list_intentions(min_salience=0)] == [low.id]
    assert [(hit.kind, hit.status) for hit in builder.recall("signing keys", top_k=2)] == [
        ("note", None),
        ("intention", "resolved"),
    ]
    assert not builder.store_intention("Rotate the signing keys").duplicate


def test_session_notes_come_back_newest_first_within_the_lookback(store, builder):
    builder.session_save("old", priority="high", session_type="task")
    store.clock.ahead = 10 * HOUR
    for _ in range(2):
        builder.session_save("new", key_discoveries=["one, and two"], if_disoriented="read the README")
    new = "new\n\nKey discoveries:\n- one, and two\n\nIf disoriented:\n- read the README"
    assert contents(builder.session_recall()) == [new, new, "old"]
    assert contents(builder.session_recall(lookback_hours=5)) == [new, new]
    assert [each.salience for each in builder.session_recall(priority_filter="HIGH", session_type="task")] == [0.9]


def test_the_shortest_path_runs_either_way_along_links(builder):
    ids = [builder.remember(name).id for name in "uvwxyz"]
    for source, target in [(0, 1), (2, 1), (2, 3), (4, 3), (1, 3)]:
        builder.associate(ids[source], ids[target], "causal")
    assert [(each.content, each.direction) for each in builder.find_path(ids[0], ids[4])] == [
        ("u", None),
        ("v", "out"),
        ("x", "out"),
        ("y", "in"),
    ]
    assert (contents(builder.find_path(ids[0], ids[5])), contents(builder.find_path(ids[0], ids[0]))) == ([], ["u"])
    assert builder.memory_neighbors(ids[1], max_results=1).omitted == 2
    stats = builder.cortex_stats()
    assert (stats.nodes, stats.link_types, stats.layers, stats.memory_types) == (
        6,
        {"causal": 5},
        {"working": 6},
        {"semantic": 6},
    )


def test_tags_are_listed_renamed_and_merged_where_the_caller_sees_them(builder, reviewer):
    builder.remember_many({"content": f"note {n}", "tags": ["db", "pg"] if n % 2 else ["db"]} for n in range(250))
    hidden = reviewer.remember("mine", tags=["db"], visibility="private")
    assert [(tag.name, tag.count) for tag in builder.list_tags()] == [("db", 250), ("pg", 125)]
    assert builder.rename_tag("db", "database").changed == builder.merge_tags(["pg", "database"], "sql").changed == 250
    assert [(tag.name, tag.count) for tag in builder.list_tags()] == [("sql", 250)]
    assert (builder.recall("note", tags=["sql"])[0].tags, reviewer.get_memory(hidden.id).tags) == (["sql"], ["db"])
    with pytest.raises(NotFound, match="list_tags"):
        builder.rename_tag("db", "x")


def test_the_aliases(builder):
    first = builder.remember("The build works")
    note = builder.memory_store(
        "Use uv",
        visibility="private",
        message_type="fact",
        responding_to=[first.id],
        conversation_thread="t",
        related_agents=["ann"],
    )
    (hit,) = builder.memory_search("do we use uv?", n_results=5, visibility="private", agent_filter="builder")
    assert (hit.id, hit.tags, hit.thread, note.link_count) == (note.id, ["agent:ann", "fact"], "t", 1)
    assert builder.emotional_summary().valences == {"positive": 1, "neutral": 1}


def test_intentions_under_the_salience_floor_are_mentioned(builder):
    builder.store_intention("some day", salience=0.2)
    assert "1 more are open" in builder.list_intentions().warnings[0]
    assert builder.list_intentions(min_salience=0).warnings == []
