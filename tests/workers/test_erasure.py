import pytest

from mindbus import InvalidInput, NotAllowed, NotFound
from tests.support import Store, contents, eventually, files_holding

SECRET = "zqxjkwv5521"


def store_everywhere(bus):
    text = f"door code {SECRET}"
    note = bus.remember(f"{text} at first", tags=[SECRET]).id
    bus.update_memory(note, content="The door code is no longer here")
    plain = bus.remember("Lunch is at noon").id
    for other in (note, bus.remember("Tea is at four").id):
        bus.associate(plain, other, "supports", evidence=text)
    for ending in ("opens the lab", "opens the lab door", "opens the big lab"):
        bus.remember(f"The {text} {ending}")
    bus.remember(f"Note: the {text} opens the lab.")
    bus.send_message("reviewer", "Thanks", in_reply_to=bus.send_message("reviewer", text).id)
    bus.register_agent("builder", origin_story=text)
    bus.task_add(text)
    bus.entity_create(SECRET, "service", observations=[text], aliases=[f"{SECRET}-alias"])
    bus.handoff_add(*[text] * 4)
    bus.trigger_create(text, [SECRET], text)
    bus.belief_set(SECRET, text)
    bus.decision_add(text, text)
    bus.event_add(text, "result", importance=0.9)
    bus.watch_add(text)
    bus.session_save(text)
    bus.affect_log(text)
    bus.episode_end(bus.episode_start(text).id, summary=text)
    bus.register_code(f"def {SECRET}(): ...", "door.py")
    bus.rule_add(SECRET, text)
    error = bus.report_error(f"KeyError: '{SECRET}'").id
    bus.report_attempt(error, bus.report_solution(error, "Set it").id, output=text)
    bus.observe("failed", "session", command=f"open {SECRET}", text=f"error: {text}")
    bus.recall(text)
    bus.list_memories(as_of=bus.digest().position - 1)


def test_when_erase_returns_no_file_holds_the_text(real, tmp_path):
    bus = real.agent("builder")
    store_everywhere(bus)
    assert bus.dream_run().phases["abstract"]["schema"]
    preview = bus.erase(containing=SECRET.upper())
    assert (preview.is_done, len(files_holding(real.path, SECRET)) > 2) == (False, True)
    assert bus.erase(containing=SECRET, confirm=True).count == preview.count
    assert files_holding(real.path, SECRET) == []
    assert sorted(contents(bus.list_memories())) == ["Lunch is at noon", "Set it", "Tea is at four", "Thanks"]
    bus.dream_run()
    real.json("export", tmp_path / "export.jsonl")
    assert bus.digest().digest == bus.replay().digest
    assert files_holding(tmp_path, SECRET) == []


def test_the_rows_are_the_same_before_and_after_the_text_is_gone(store, builder, monkeypatch):
    store_everywhere(builder)
    builder.dream_run()
    with monkeypatch.context() as patch:
        patch.setattr(store.service.upkeep, "purge", lambda: None)
        builder.erase(containing=SECRET, confirm=True)
        before = builder.digest()
    store.restart()
    eventually(store.home.purged.exists)
    assert (builder.digest(), SECRET in str(store.log.read(0, 1000))) == (before, False)


def test_it_reaches_only_what_was_asked_and_what_is_ones_own(builder, reviewer, owner):
    kiln, _ = (builder.remember(f"In {name}", project=name).id for name in ("kiln", "loom"))
    theirs = reviewer.remember("Theirs", project="kiln").id
    reviewer.create_schema("Quotes it", [kiln], visibility="private")
    with pytest.raises(InvalidInput, match="empty filter"):
        builder.erase(confirm=True)
    with pytest.raises(NotAllowed):
        builder.delete_memory(theirs, permanent=True)
    assert (builder.erase(project="kiln").count, contents(builder.erase(project="kiln").preview)) == (2, ["In kiln"])
    assert "other agents'" in builder.erase(project="kiln", confirm=True).warnings[0]
    builder.remember("Theirs", project="kiln")
    assert "builder stored the text" in reviewer.erase([theirs], dry_run=True).warnings[0]
    assert (contents(reviewer.list_memories()), list(builder.list_memories(deleted=True))) == (
        ["Theirs", "In loom"],
        [],
    )
    with pytest.raises(NotFound):
        builder.restore_memory(kiln)
    assert not builder.remember("In kiln", project="kiln").duplicate
    assert owner.delete_memory(theirs, permanent=True).id == theirs


def test_another_host_purges_as_it_catches_up(store, builder, shared_redis, tmp_path):
    other = Store(tmp_path / "far", shared_redis, store.settings.redis_prefix)
    try:
        note = builder.remember(f"door code {SECRET}").id
        assert other.agent("reader").recall("door code")
        other.restart(meanwhile=lambda: builder.delete_memory(note, permanent=True))
        eventually(other.home.purged.exists)
        assert (files_holding(other.home.path, SECRET), other.agent("reader").digest()) == ([], builder.digest())
    finally:
        other.close()


def test_a_secret_is_sought_as_it_was_given_and_not_as_redacted(builder):
    token = "ghp_" + "SECRET9value" * 3
    builder.remember(f"The bot's token is {token}", allow_secrets=True)
    builder.remember(f"Never commit {token}x")
    assert builder.erase(containing=token, confirm=True).count == 1
    assert contents(builder.list_memories()) == ["Never commit [redacted]"]
