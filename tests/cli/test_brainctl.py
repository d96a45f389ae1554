"""Every command of brainctl's, through the real command line, with its flags and keys."""

import json
import shlex
import subprocess

import pytest

from mindbus.cli.mcp.tools import tools_of
from tests.cli.mcp_clients import over_stdio
from tests.support import MINDBUS

TOOLS = {
    "memory_add": "content category scope confidence tags memory_type force supersedes_id source",
    "memory_search": "query category scope limit memory_type pagerank_boost borrow_from multi_pass "
    "temporal_expand_hours benchmark rerank profile",
    "event_add": "summary event_type detail project importance",
    "event_search": "query event_type project limit",
    "entity_create": "name entity_type properties observations scope",
    "entity_get": "identifier",
    "entity_observe": "identifier observations",
    "entity_search": "query entity_type limit",
    "entity_relate": "from_entity relation to_entity",
    "decision_add": "title rationale project",
    "search": "query limit vector profile",
    "stats": "",
    "trigger_check": "query",
    "handoff_add": "goal current_state open_loops next_step title project scope status session_id chat_id thread_id "
    "user_id recent_tail decisions_json entities_json tasks_json facts_json source_event_id expires_at",
    "handoff_latest": "status project chat_id thread_id user_id",
}


@pytest.fixture
def run(running):
    return lambda line: running.json("-a", "my-agent", *shlex.split(line))


def test_memory_commands(run, running):
    old = run('memory add "All timestamps are local" -c convention --force')["memory_id"]
    added = run(
        'memory add "All timestamps are UTC" -c convention -s project:kiln --confidence 0.8 -t a,b '
        f"--type semantic --supersedes {old}"
    )
    assert (added["ok"], added["effective_confidence"]) == (True, 0.8)
    again = run('memory add "All timestamps are UTC" -c convention')
    assert (again["deduplicated"], again["reinforced_memory_id"]) == (True, added["memory_id"])
    (found,) = run("memory search timestamps -c convention -s project:kiln -l 5 --exact --no-recency --profile writing")
    assert (found["category"], found["scope"], found["tags"], found["final_score"] > 0.5) == (
        "convention",
        "project:kiln",
        ["a", "b"],
        True,
    )
    assert [row["confidence"] for row in run("memory list -c convention -s project:kiln -l 3 --sort recency")] == [1.0]
    line = running.run("memory", "search", "timestamps", "-o", "oneline").stdout
    assert line == f"{added['id']} | note | All timestamps are UTC\n"
    failed = running.run("memory", "add", "x", "-c", "nonsense")
    assert (failed.returncode, json.loads(failed.stdout)["ok"], "convention" in failed.stderr) == (1, False, True)
    assert running.json("memory", "add", "Mine", "-c", "user", AGENT_ID="from-variable")["agent_id"] == "from-variable"


def test_event_decision_trigger_and_search_commands(run):
    cause = run('event add "Deployed v2" -t result -p kiln -d "to staging" --importance 0.9')["event_id"]
    effect = run(f'event add "Checkout broke" -t error --caused-by {cause}')["event_id"]
    (found,) = run("event search -q staging -t result -p kiln -l 5")
    assert (found["summary"], found["detail"], found["importance"]) == ("Deployed v2", "to staging", 0.9)
    assert [(row["id"], row["caused_by_event_id"]) for row in run("event tail -n 1")] == [(effect, cause)]
    decision = run('decision add "Deploy on Tuesdays" -r "Support is staffed" -p kiln --alternatives Fridays')
    trigger = run('trigger create "Before a deploy" -k deploy,ship -a "Back up" -p high --expires 2100-01-01')
    checked = run('trigger check "ready to ship"')
    assert (checked["count"], checked["matched_triggers"][0]["matched_keywords"]) == (1, ["ship"])
    found = run("search deploy --tables events,decisions -l 5 -o compact --profile ops --budget 500")
    assert (found["mode"], found["memories"], found["metacognition"]["label"]) == ("hybrid", [], "strong")
    assert [found[name][0]["id"] for name in ("events", "decisions", "triggered_memories")] == [
        cause,
        decision["decision_id"],
        trigger["trigger_id"],
    ]


def test_entity_report_lint_and_stats_commands(run, running, tmp_path):
    alice = run("""entity create Alice -t person -o "likes tea, hot; leads infra" -p '{"floor": 3}' -s global""")
    acme = run("entity create Acme -t organization")["entity_id"]
    observed = run('entity observe Alice "speaks French"')
    assert (observed["entity_id"], observed["added"], observed["total_observations"]) == (
        alice["entity_id"],
        ["speaks French"],
        3,
    )
    related = run("entity relate Alice works_at Acme -c 0.9")
    assert (related["from_id"], related["to_id"], related["relation"]) == (alice["id"], acme, "works_at")
    got = run(f"entity get {alice['id']}")
    assert (got["properties"], got["observations"][0]) == ({"floor": 3}, "likes tea, hot")
    assert [(each["direction"], each["target_name"]) for each in got["relations"]] == [("outgoing", "Acme")]
    found = run("entity search French -t person -l 5")
    assert (found["count"], found["entities"][0]["name"]) == (1, "Alice")
    assert "  - Alice works_at Acme" in running.run("report", "-e", "Alice", "-l", "5").stdout
    run(f"report -t tea --out {tmp_path / 'tea.md'}")
    assert "likes tea" in (tmp_path / "tea.md").read_text()
    running.agent("x").entity_create("A.C.M.E.", "organization")
    assert "[warning] duplicate_entities (1)" in running.run("lint", "--output", "text").stdout
    fixed = run("lint --fix -o json")
    assert [fixed[key] for key in ("health", "critical", "warnings", "fixed")] == ["healthy", 0, 0, 1]
    counts = run("stats")
    assert (counts["entities"], counts["db_size_mb"] > 0, "active_memories" in counts) == (2, True, True)
    assert run(f"init --path {running.path} --force")["path"] == str(running.path)
    assert run("stats")["entities"] == 2


def test_task_and_handoff_commands(run, running):
    task = run('task add "Write docs" --status pending --priority high --assign my-agent -p kiln -d "All of them"')[
        "task_id"
    ]
    assert run(f"task update {task} --status in_progress")["task_id"] == task
    assert "held by my-agent" in running.refusal("-a", "other", "task", "update", task, "--status", "in_progress")
    (row,) = run("task list --status in_progress -p kiln")
    assert (row["assigned_agent_id"], row["description"], row["priority"]) == ("my-agent", "All of them", "high")
    added = run("handoff add --goal Ship --current-state Half --open-loops Tests --next-step Run --title T -p kiln")
    assert (added["status"], run("handoff latest -p kiln")["next_step"]) == ("pending", "Run")
    assert [run(f"handoff {verb} {added['handoff_id']}")["status"] for verb in ("pin", "consume", "expire")] == [
        "pinned",
        "consumed",
        "expired",
    ]
    assert run("handoff latest --status pending") == {}


def test_affect_commands(run, running):
    assert run('affect classify "I am so frustrated"')["state"] == "frustration"
    command = [MINDBUS, "affect", "monitor", "--watch"]
    with subprocess.Popen(command, env=running.environment(), stdout=subprocess.PIPE) as watch:
        try:
            assert json.loads(watch.stdout.readline())["fleet_health"] == "no_data"
            assert run('affect log "Glad that it works"')["valence"] > 0
            assert json.loads(watch.stdout.readline())["states"] == {"my-agent": "satisfaction"}
        finally:
            watch.kill()
    assert run("affect check")["status"] == "healthy"


@pytest.mark.anyio
async def test_its_tools_have_its_parameters_and_keys(running):
    schemas = {tool.name: tool.input_schema["properties"].keys() for tool in tools_of("brainctl")}
    assert [name for name, wanted in TOOLS.items() if {"agent_id", *wanted.split()} - schemas[name]] == []
    async with over_stdio(running, "mcp-client", "--tools", "brainctl") as client:
        added = await client.call(
            "memory_add", content="Queues use SQS", category="integration", tags="aws,queue", agent_id="x"
        )
        found = await client.call("memory_search", query="queues", category="integration")
        assert (added["ok"], found["count"], found["memories"][0]["id"]) == (True, 1, added["memory_id"])
        await client.call(
            "entity_create", name="SQS", entity_type="service", properties='{"a": 1}', observations="x; y"
        )
        assert (await client.call("entity_get", identifier="sqs"))["observations"] == ["x", "y"]
        assert (await client.call("event_search", project="nowhere"))["events"] == []
