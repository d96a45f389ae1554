import json

import pytest

from mindbus import NotFound
from mindbus.core.times import DAY, HOUR, from_millis, to_millis
from mindbus.projections.search.ranking import score_of
from tests.support import ROOT, contents

NOTES = [json.loads(line) for line in (ROOT / "benchmarks/data/agent-notes.memories.jsonl").read_text().splitlines()]
ERROR = "Checkout hangs whenever the basket holds a gift card"
CAUSE = "A lock is taken twice in ledger.rs"


@pytest.fixture
def busy(store):
    """A store that holds a team's worth of unrelated notes."""
    store.agent("team").remember_many(note["content"] for note in NOTES[:120])


def best(bus, query, **options):
    return bus.recall(query, **options)[0].content


def points(bus, query, memory_id, signal, **options):
    hits = bus.recall(query, explain=True, top_k=1000, **options)
    return next(hit.explanation.points[signal] for hit in hits if hit.id == memory_id)


def test_scripts_widths_accents_and_identifiers(builder, busy):
    wanted = {
        "会議室の予約": "大会議室の予約は総務のカレンダーから行う",
        "猫は？": "オフィスには猫がいる",
        "发票怎么报销": "差旅发票需要在月底前报销",
        "ｋｕｂｅｃｔｌ　ｶﾅﾘｱ": "kubectlでカナリアを切り戻す",
        "cafe zurich": "The offsite is at Café Zürich",
        "duong dan": "Đường dẫn cấu hình",
        "get_user_by_id": "getUserById returns null for guests",
        "maxWalSenders": "Set max_wal_senders to 12 on the primary",
        "E0771": "Clone the handle to get past E0771",
        "E0772": "Initialise the struct to get past E0772",
        "src/loom/warp.py": "The tension logic lives in src/loom/warp.py",
        "как перезапустить сервер": "Чтобы перезапустить сервер, нужен пароль",
    }
    builder.remember_many(wanted.values())
    assert {query: best(builder, query) for query in wanted} == wanted


def test_a_long_memory_is_found_by_any_part_among_others(builder, busy):
    filler = [f"12:00:{n % 60:02} INFO worker {n} finished batch {n * 7} in {n % 9} ms\n" for n in range(300)]
    facts = [
        "WARN the zeppelin hangar door is jammed\n",
        "WARN quota of walrus-7741 is used up\n",
        "ERROR the moon landed",
    ]
    log = builder.remember("".join([facts[0], *filler[:150], facts[1], *filler[150:], facts[2]]))
    assert [builder.recall(query)[0].id for query in ("airship door stuck", "walrus-7741", "moon landing")] == [
        log.id
    ] * 3


def test_candidates_are_not_embedded_at_query_time(store, builder, busy, monkeypatch):
    builder.recall("warm up")
    embedder, embedded = store.service.projector.embedder, []
    run = embedder._run
    monkeypatch.setattr(embedder, "_run", lambda text: embedded.append(text) or run(text))
    assert len(builder.recall("database")) == 10
    assert embedded == ["database"]


def test_min_score_gives_nothing_when_nothing_is_relevant(builder, busy):
    builder.remember_many([ERROR, "大会議室の予約は総務のカレンダーから行う", "本番のデプロイは金曜日を避ける"])
    assert contents(builder.recall("why does checkout hang with gift cards?", min_score=0.5))[0] == ERROR
    assert builder.recall("会議室の予約", min_score=0.5)
    for query in ("how long do I boil an artichoke?", "富士山の高さを教えて"):
        assert builder.recall(query)
        assert not builder.recall(query, min_score=0.5)


def test_the_only_memory_in_a_store_is_not_relevant_for_being_the_best(builder):
    builder.remember("Staging runs Postgres 16")
    assert builder.recall("artichoke recipes")[0].score < 0.3
    assert builder.recall("which database is on staging?")[0].score > 0.7


def test_activation_follows_links_two_hops_and_explains_its_path(builder, busy):
    error, cause, fix = (
        builder.remember(text).id for text in (ERROR, CAUSE, "Use the reentrant mutex from parking_lot")
    )
    assert cause not in [hit.id for hit in builder.recall("gift card checkout hangs", top_k=3)]
    builder.associate(cause, error, "causal", weight=0.9)
    builder.associate(fix, cause, "supports", weight=0.9)
    hits = builder.recall("gift card checkout hangs", explain=True)
    assert [hit.id for hit in hits[:3]] == [error, cause, fix]
    assert [(step.id, step.via) for step in hits[2].explanation.path] == [(error, "causal"), (cause, "supports")]


def test_link_type_and_weight_set_how_much_arrives(builder):
    error = builder.remember(ERROR).id
    linked = []
    for text, link_type, weight in [("alpha", "causal", 0.9), ("beta", "causal", 0.5), ("gamma", "contradicts", 0.5)]:
        linked.append(builder.remember(text).id)
        builder.associate(error, linked[-1], link_type, weight=weight)
    assert [hit.id for hit in builder.recall("gift card checkout hangs")] == [error, *linked]


def test_activation_never_passes_through_a_hidden_memory(builder, reviewer):
    error, end = builder.remember(ERROR).id, builder.remember(CAUSE).id
    bridge = builder.remember("my hunch", visibility="private").id
    builder.associate(error, bridge, "causal", weight=1)
    builder.associate(bridge, end, "causal", weight=1)
    assert points(builder, ERROR, end, "links") > 0
    assert points(reviewer, ERROR, end, "links") == 0
    with pytest.raises(NotFound):
        reviewer.recall("x", context_ids=[bridge])


def test_a_hidden_neighbour_lends_nothing_and_is_not_stepped_over(builder, reviewer):
    builder.remember("Is the zeppelin ready?", thread="chat")
    builder.remember("The zeppelin is late", thread="chat", visibility="private")
    reply = builder.remember("Yes, by noon", thread="chat").id
    assert points(builder, "zeppelin", reply, "neighbours") > 0
    assert points(reviewer, "zeppelin", reply, "neighbours") == 0


def test_a_score_does_not_tell_whether_a_word_is_in_hidden_memories(builder, reviewer):
    note = reviewer.remember("The door is green").id
    builder.remember_many({"content": f"secret {n}", "visibility": "private"} for n in range(3))
    assert points(reviewer, "door secret", note, "keywords") == points(reviewer, "door absent", note, "keywords")


def test_context_ids_lift_what_they_link_to(builder, busy):
    error = builder.remember(ERROR).id
    cause = builder.remember(CAUSE, context_ids=[error]).id
    builder.associate(cause, error, "causal", weight=0.9)
    assert cause not in [hit.id for hit in builder.recall("what should I look at next?", top_k=3)]
    assert builder.recall("what should I look at next?", context_ids=[error])[0].id == cause


def test_a_reply_is_found_through_the_question_before_it(builder, busy):
    question = builder.remember("Which vendor prints our conference lanyards?", thread="chat")
    reply = builder.remember("Acme, the same people as the year before, and they need two weeks' notice", thread="chat")
    hits = builder.recall("who prints the lanyards", top_k=2, explain=True)
    assert {hit.id: [step.id for step in hit.explanation.path] for hit in hits}[reply.id] == [question.id]


def test_time_in_the_query_picks_the_memory_from_then(store, builder):
    store.clock.pinned = now = to_millis("2026-03-18T12:00Z")
    days = {"yesterday": 1, "last week": 7, "先週": 7, "in May 2025": 305, "in November": 125, "on 2 March": 16}
    builder.remember_many(
        {"content": f"The deploy failed, incident {ago}", "occurred_at": from_millis(now - ago * DAY)}
        for ago in [*range(30, 100), 0, *set(days.values())]
    )
    found = {phrase: best(builder, f"which deploy failed {phrase}") for phrase in days}
    assert found == {phrase: f"The deploy failed, incident {ago}" for phrase, ago in days.items()}
    assert contents(builder.recall("what did we do yesterday?", min_score=0.5)) == ["The deploy failed, incident 1"]


def test_yesterday_is_the_callers_own(store, builder):
    store.clock.pinned = to_millis("2026-03-18T20:00Z")
    builder.remember("Deployed alpha", occurred_at="2026-03-17T10:00Z")
    builder.remember("Deployed beta", occurred_at="2026-03-18T10:00Z")
    assert best(builder, "deployed yesterday") == "Deployed alpha"
    assert best(store.agent("tokyo", utc_offset=9 * HOUR), "deployed yesterday") == "Deployed beta"


def test_a_memory_that_tells_of_the_day_counts_as_from_then(builder):
    builder.remember("We had an outage", occurred_at="2026-01-20")
    builder.remember("We had an outage three weeks ago", occurred_at="2026-02-02")
    assert best(builder, "the outage on 13 January 2026") == "We had an outage three weeks ago"


def test_whom_or_what_a_memory_is_about(store, builder):
    builder.remember_many(["Ann: Bob, I really love sailing", "Bob: Ann, I really love climbing"])
    assert best(builder, "What does Ann love?").startswith("Ann:")
    assert best(builder, "What does Bob love?").startswith("Bob:")
    store.agent("scout").remember("The port is 81", project="kiln")
    builder.remember("The port is 82", project="loom")
    assert [best(builder, f"which port, {name}?")[-2:] for name in ("kiln", "loom", "scout", "builder")] == [
        "81",
        "82",
    ] * 2


def test_contradicting_results_are_marked(builder):
    texts = [
        "retry limit is 3",
        "retry limit is 30",
        "run migrations before deploy",
        "never run migrations before deploy",
    ]
    ids = [builder.remember(text).id for text in [*texts, "tabs are the rule", "we indent by spaces", "retry twice"]]
    builder.associate(ids[4], ids[5], "contradicts")
    marked = {ids.index(hit.id): [ids.index(other) for other in hit.contradicts] for hit in builder.recall("rules")}
    assert marked == {0: [1], 1: [0], 2: [3], 3: [2], 4: [5], 5: [4], 6: []}


@pytest.mark.parametrize(
    "texts",
    [
        ("Always squash commits before merging", "Never squash commits before merging"),
        ("Staging runs Postgres 16", "Staging now runs Postgres 17"),
        ("Caching is enabled in production", "Caching is disabled in production"),
    ],
)
def test_a_word_of_emphasis_hides_no_contradiction(builder, texts):
    builder.remember_many(texts)
    assert [len(hit.contradicts) for hit in builder.recall(texts[0])] == [1, 1]


def test_a_second_look_raises_what_other_sittings_say_and_leaves_plain_notes_alone(builder, busy):
    chatter = ["I love instruments!", "Which instruments do you play?", "Playing instruments is such fun", "So true"]
    told = ["I took up the cello in March", "I bought a banjo and practised all weekend"]
    for day, turns in enumerate([[f"{each} ({n})" for n in range(6) for each in chatter], told[:1], told[1:]], 1):
        for number, text in enumerate([*turns, "See you"]):
            speaker, at = ["Ann", "Bo"][number % 2], f"2026-03-0{day}T09:{number:02}Z"
            builder.remember(f"{speaker}: {text}", thread=f"day-{day}", occurred_at=at)
    hits = builder.recall("What instruments does Ann play?", top_k=100, explain=True)
    before = sorted(hits, key=lambda hit: hit.explanation.points["second_look"] - sum(hit.explanation.points.values()))
    for text in told:
        assert contents(hits).index(f"Ann: {text}") < contents(before).index(f"Ann: {text}") - 3
    assert hits[0].explanation.relevance == pytest.approx(
        score_of(sum(before[0].explanation.points.values()) - before[0].explanation.points["second_look"]), abs=0.01
    )
    assert {hit.explanation.points["second_look"] for hit in hits if hit.agent_id == "team"} == {0}
