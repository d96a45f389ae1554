import json
import subprocess

import pytest
import typer
from typer.testing import CliRunner

from mindbus.cli.app import app
from mindbus.cli.calling.arguments import SHORT_FORMS, arguments_from, long_form, plain_call
from mindbus.cli.calling.outline_file import outlines
from mindbus.cli.calling.session import Session
from mindbus.cli.calling.written import GROUPS, WRITTEN_COMMANDS
from mindbus.core.operations import OPERATIONS
from tests.support import MINDBUS, ROOT


def test_every_operation_is_a_command_and_every_command_is_documented(running):
    names = {name.replace("_", "-") for name in [*OPERATIONS, *WRITTEN_COMMANDS, *GROUPS]}
    listed = running.run("commands").stdout.splitlines()
    assert {line.split()[0] for line in listed if line.startswith(" ")} == names
    docs = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [name for name in WRITTEN_COMMANDS | GROUPS if f"mindbus {name.replace('_', '-')}" not in docs] == []


def test_options_lists_and_output_forms(running):
    note = running.json("-a", "cli", "remember", "Kiln uses uv", "-t", "py,tools", "--tag", "ci", "--salience", "0.9")
    compact = running.run("get_memory", note["id"], "-o", "compact").stdout
    memory = json.loads(compact)
    assert compact.count("\n") == 1
    assert (memory["tags"], memory["salience"], memory["agent_id"]) == (["py", "tools", "ci"], 0.9, "cli")
    table = running.run("-o", "text", "recall", "which packaging tool?", "--tag", "py", "-k", "1").stdout
    assert note["id"] in table
    assert "Kiln uses uv" in table


def test_mail_through_the_command_line(running):
    running.json("send-message", "second", "hello", MINDBUS_AGENT="first")
    assert running.json("-a", "second", "check-inbox", "--no-ack")["items"][0]["sender"] == "first"
    assert "hello" in running.run("check-inbox", "-a", "second", "-o", "text").stdout
    assert running.json("-a", "second", "check-inbox")["items"] == []


def test_text_is_identical_through_standard_input_under_any_locale(running):
    text, legacy = "Đường dẫn 設定 🙂\nsecond line", {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    note = running.json("remember", "-", stdin=f"{text}\n".encode(), **legacy)
    assert running.json("remember", text, **legacy)["id"] == note["id"]
    assert running.json("get-memory", note["id"], **legacy)["content"] == text


def test_markup_and_terminal_codes_are_shown_as_text(running):
    text = "[bold]x[/nothing] :smile: \x1b[2J"
    note = running.json("-a", "mark", "remember", text, "-t", "markup")
    running.json("send-message", "mark", text)
    for command in (["get-memory", note["id"]], ["list-memories", "-t", "markup"], ["check-inbox"], ["log", "-n", "3"]):
        shown = running.run("-a", "mark", "-o", "text", *command, COLUMNS="200").stdout
        assert "[bold]x[/nothing] :smile:" in shown
        assert "\x1b" not in shown


def test_time_filters_mean_the_same_in_any_zone(running):
    running.json("remember", "zoned", "-t", "zone", "--occurred-at", "2026-03-01T23:30-08:00", TZ="Asia/Tokyo")
    found = [
        len(running.json("recall", "zoned", "-t", "zone", "--since", since, TZ="America/New_York")["items"])
        for since in ("2026-03-02T07:00Z", "2026-03-02T08:00Z")
    ]
    assert found == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["remember", ""], b"", "nothing in it"),
        (["remember", "-"], "設定".encode() * 9 + b"\xe9", "not text in one encoding"),
        (["remember", "-"], b"x" * 300_000, "over the limit of 262,144"),
        (["remember"], b"", "Missing argument"),
        (["recall", "x", "--top-k", "many"], b"", "top_k: Input should be a valid integer"),
        (["recall", "x", "--nope"], b"", "No such option"),
        (["delete-memory", "mem_0", "--owner"], b"", "Put --owner before the command"),
        (["task-list", "--json"], b"", "Write -o json"),
        (["remember", "two", "words"], b"", "Put quotes"),
        (["task"], b"", "See `mindbus task --help`"),
        (["recal"], b"", "Did you mean 'recall'?"),
        (["get-memory", "mem_0"], b"", "There is no memory 'mem_0'"),
        (["-a", "two words", "list-agents"], b"", "cannot name an agent"),
        (["remember-many", "absent.jsonl"], b"", "Cannot read absent.jsonl"),
        (["remember-many", "-"], b"\n", "holds no lines"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line(running, arguments, stdin, cause):
    assert cause in running.refusal(*arguments, stdin=stdin)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "euc_jp"])
def test_json_lines_as_editors_save_them(running, tmp_path, encoding):
    text = f"設定ファイルはホームの中にあります {encoding}" + "\u2028end" * encoding.startswith("utf")
    (tmp_path / "in.jsonl").write_bytes((f'{{"content": "{text}"}}\r\n\r\n' * 99).encode(encoding))
    (memory_id,) = set(running.json("remember-many", tmp_path / "in.jsonl")["ids"])
    assert running.agent("x").get_memory(memory_id).content == text


def test_bad_lines_are_reported_by_number_and_lose_no_others(running):
    lines = [
        '{"content": "good 設定"}'.encode(),
        b'{"broken',
        b'{"content": "caf\xe9"}',
        b'{"content": "\\ud83d"}',
        b"[" * 5000,
    ]
    done = running.run("remember-many", "-", stdin=b"\n".join([*lines, b"7", b'{"content": "good 2"}']))
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["stored"], [each["line"] for each in summary["refused"]]) == (
        1,
        2,
        [2, 3, 4, 5, 6],
    )
    assert "stored: 2" in done.stderr
    assert "5 of 7 lines were refused. Line 2: The line is not JSON" in done.stderr


def test_follow_prints_events_as_they_happen(running):
    bus = running.agent("followed")
    bus.remember("before following")
    command = [MINDBUS, "log", "--follow", "--agent-filter", "followed", "--type", "memory.stored"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=running.environment()) as follower:
        try:
            assert json.loads(follower.stdout.readline())["data"]["content"] == "before following"
            bus.remember("while following")
            assert json.loads(follower.stdout.readline())["data"]["content"] == "while following"
        finally:
            follower.kill()


def test_the_project_is_the_callers_repository(running, tmp_path):
    (tmp_path / "窯" / ".git").mkdir(parents=True)
    assert running.json("remember", "in a repository", cwd=tmp_path / "窯")["project"] == "窯"
    assert running.json("remember", "outside of one", cwd=tmp_path)["project"] is None
    assert running.json("remember", "as told", cwd=tmp_path / "窯", MINDBUS_PROJECT="loom")["project"] == "loom"


def test_shell_completion(running):
    def complete(words):
        variables = {"_MINDBUS_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return running.run(**variables).stdout.split()

    assert complete("mindbus check-i") == ["check-inbox"]
    assert complete("mindbus remember --visibility pr") == ["private"]


def test_doctor_and_digest(running):
    # Other tests may have left Japanese in this store.
    checks = [each for each in running.json("doctor")["items"] if "mindbus model multilingual" not in each["detail"]]
    assert {check["result"] for check in checks} == {"ok"}
    assert running.run("-o", "text", "digest").stdout == running.json("replay")["digest"] + "\n"


def test_the_demo(running):
    done = running.run("demo")
    assert done.returncode == 0, done.stderr
    assert "-> Staging runs Postgres 16" in done.stdout
    assert "kept out of the private note" in done.stdout
    assert done.stdout.endswith("The same.\n")


@pytest.mark.parametrize("output", ["text", "json"])
def test_mail_that_cannot_be_printed_stays_unread(running, output):
    running.agent("sender").send_message("unlucky", "important")
    command = [MINDBUS, "-a", "unlucky", "-o", output, "check-inbox"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=running.environment()) as reader:
        reader.stdout.close()
        assert b"still unread" in reader.stderr.read()
    assert reader.returncode == 1
    assert [message.content for message in running.agent("unlucky").check_inbox()] == ["important"]


def test_every_command_builds_and_shows_its_help():
    runner, group = CliRunner(), typer.main.get_group(app)
    for name in group.list_commands(None):
        for arguments in [[name, each] for each in getattr(group.get_command(None, name), "commands", ())] or [[name]]:
            assert runner.invoke(app, [*arguments, "--help"]).exit_code == 0, arguments


def test_a_plain_call_is_read_as_typer_reads_it(monkeypatch):
    performed, plain = [], 0
    monkeypatch.setattr(Session, "perform", lambda session, *call: performed.append((session, *call)))
    for name, outline in outlines().items():
        words = ["a, b" for each in outline.parameters if each.is_positional and each.required]
        options = [
            [form, *([] if each.json_type == "boolean" else ["-x", form, "y, z"])]
            for each in outline.parameters
            if not each.is_positional
            for form in [long_form(each), *SHORT_FORMS.get(each.name, [])][-1:]
        ]
        line = ["--home", "h", "-a", "one", name.replace("_", "-"), *words, *sum(options, []), "-o", "compact"]  # noqa: RUF017
        if call := plain_call(line):
            plain += 1
            app(line, standalone_mode=False)
            assert performed.pop() == (call.session, name, arguments_from(outline.parameters, call.given))
    assert plain > 100


@pytest.mark.parametrize(
    "line", ["", "-a", "recall", "recall a b", "recall a --nope", "recall a -k", "recall -h", "recall a -o x", "status"]
)
def test_any_other_line_is_left_to_typer(line):
    assert plain_call(line.split()) is None


def test_standard_input_in_a_legacy_encoding_is_read_with_a_warning(running):
    done = running.run("remember", "-", stdin="The café in Zürich".encode("cp1252"))
    assert "read as cp1252" in done.stderr
    assert running.agent("x").get_memory(json.loads(done.stdout)["id"]).content == "The café in Zürich"
