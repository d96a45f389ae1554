import os
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from mindbus.families.status import SWITCH_MODEL
from mindbus.projections.text.languages import is_foreign
from mindbus.settings import DEFAULT_MODEL, MULTILINGUAL_MODEL

NOTES = {
    "When does the office close?": "オフィスは午後七時に閉まります",
    "Who reviews changes to the database?": "データベースの変更は基盤チームがレビューする",
    "How long are the logs kept?": "Die Protokolle werden nach dreißig Tagen gelöscht und sind dann weg",
    "猫の餌はどこにありますか": "The cat's food is in the kitchen cupboard",
}


def suggests(reply):
    return any(each.endswith(SWITCH_MODEL) for each in reply.warnings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("デプロイは staging で pytest を実行してから", True),
        ("Сервер перезапускается каждую ночь", True),
        ("La base de datos se reinicia por la noche", True),
        ("Les tests sont lancés avant la fusion", True),
        ("The timeout is 5 µs, and λ stays at 0.3 ✅", False),
        ("Ask 田中 about the Zürich office before the release goes out", False),
        ("Run du -h, then ls -la and del the temp folder", False),
        ("The Los Angeles and Las Vegas regions are in the same zone", False),
    ],
)
def test_other_languages_are_told_from_english_with_a_name_or_a_symbol(text, expected):
    assert is_foreign(text) == expected


def test_the_other_model_is_suggested_to_those_who_see_such_text_and_find_nothing(builder, reviewer):
    builder.remember("Staging runs Postgres 16")
    assert not suggests(builder.status()) and not suggests(builder.recall("When does the office close?"))
    assert suggests(builder.recall("オフィスは何時に閉まりますか"))
    note = builder.remember(NOTES["When does the office close?"], visibility="private")
    assert suggests(builder.recall("When does the office close?")) and suggests(builder.status())
    assert not suggests(builder.recall("which Postgres does staging run?"))
    assert not suggests(reviewer.recall("When does the office close?")) and not suggests(reviewer.status())
    builder.delete_memory(note.id)
    assert not suggests(builder.recall("When does the office close?")) and builder.status().state == "running"


def test_a_model_that_cannot_be_had_changes_nothing(real, tmp_path):
    assert "multilingual or english" in real.refusal("model", "klingon")
    assert "MINDBUS_MODEL is set" in real.refusal("model", "multilingual", MINDBUS_MODEL="other")
    offline = real.run("model", "multilingual", HF_HUB_OFFLINE="1", MINDBUS_CACHE_DIR=str(tmp_path / "empty"))
    assert (offline.returncode, "cannot be loaded" in offline.stderr, real.home.config.exists()) == (1, True, False)


@pytest.mark.skipif(not os.environ.get("TEST_MULTILINGUAL"), reason="TEST_MULTILINGUAL=1 downloads 480 MB")
def test_one_command_makes_recall_cross_languages_and_recall_goes_on_meanwhile(real, tmp_path):
    real.home.create()
    real.home.config.write_text('query_prefix = ""\n# Mine\n[ranking]\nsalience = 15\n')
    bus = real.agent("builder")
    bus.remember_many([*NOTES.values(), "Staging runs Postgres 16"])
    assert suggests(bus.recall("When does the office close?")) and real.json("model")["model"] == DEFAULT_MODEL
    set_up = real.json("setup", "cursor", "--scope", "project", cwd=tmp_path)
    assert set_up["warnings"][-1].startswith("3 memories are not in English")
    with ThreadPoolExecutor(1) as beside:
        switching = beside.submit(real.json, "model", "multilingual")
        while not wait([switching], 0.5).done:
            assert bus.recall("the Postgres on staging")[0].content == "Staging runs Postgres 16"
    assert switching.result() == {"model": MULTILINGUAL_MODEL, "backlog": 0, "warnings": []}
    assert real.home.config.read_text() == '# Mine\nmodel = "multilingual"\n\n[ranking]\nsalience = 15\n'
    for question, note in NOTES.items():
        assert [hit.content for hit in bus.recall(question, min_score=0.5)] == [note]
    assert not bus.recall("how are invoices numbered?", min_score=0.5)
