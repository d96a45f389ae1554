import json
import subprocess
import tomllib

import pytest
from mcp import Client, StdioServerParameters

FILES = {
    "claude-code": (".claude.json", ".claude/CLAUDE.md"),
    "cursor": (".cursor/mcp.json", ".cursor/rules/mindbus.mdc"),
    "windsurf": (".codeium/windsurf/mcp_config.json", ".codeium/windsurf/memories/global_rules.md"),
    "codex": (".codex/config.toml", ".codex/AGENTS.md"),
}
THEIR_JSON = (
    json.dumps({"hooks": {"Stop": ["théirs"]}, "mcpServers": {"other": {"command": "x"}}}, indent=4, ensure_ascii=False)
    + "\n"
)
THEIR_TOML = '# my settings\nmodel = "big"  # keep\n\n[mcp_servers.other]\ncommand = "x"\n'


@pytest.fixture
def user(tmp_path):
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


@pytest.fixture
def setup(real, user):
    return lambda *arguments, run=real.json: run(
        "setup", *arguments, cwd=user, HOME=str(user), CLAUDE_CONFIG_DIR="", CODEX_HOME=""
    )


def servers_in(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text)["mcp_servers"] if path.suffix == ".toml" else json.loads(text)["mcpServers"]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", FILES)
def test_twice_over_anothers_settings_and_out_again(setup, user, client):
    config, guide = (user / name for name in FILES[client])
    for path, text in [(config, THEIR_TOML if client == "codex" else THEIR_JSON), (guide, "My own rules")]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            text.replace("\n", "\r\n" if client == "cursor" else "\n").encode(
                "utf-8-sig" if client == "cursor" else "utf-8"
            )
        )
    config.chmod(0o640)
    before = snapshot(user)
    assert [item["action"] for item in setup(client, "--dry-run")["items"][:2]] == ["would be updated"] * 2
    assert snapshot(user) == before
    setup(client)
    assert [item["action"] for item in setup(client)["items"]] == ["unchanged"] * (2 + (client == "claude-code"))
    assert (list(servers_in(config)), config.stat().st_mode & 0o777) == (["other", "mindbus"], 0o640)
    assert guide.read_text().count("`orient`") == 1
    setup(client, "--remove")
    assert snapshot(user) == before


@pytest.mark.anyio
async def test_what_setup_writes_runs_without_our_variables_and_removal_leaves_nothing(real, setup, user):
    setup("codex")
    entry = servers_in(user / ".codex/config.toml")["mindbus"]
    async with Client(StdioServerParameters(**entry)) as client:
        await client.call_tool("remember", {"content": "through the installed entry"})
    assert [(each.agent_id, each.content) for each in real.agent("x").list_memories()] == [
        ("codex", "through the installed entry")
    ]
    setup("codex", "--remove")
    assert snapshot(user) == {}


@pytest.mark.parametrize(
    "text", ['{"mcpServers": ', "// a comment\n{}", "[]", '{"mcpServers": []}', '{"a": 1, "a": 2}']
)
def test_an_unreadable_file_is_left_alone(real, setup, user, text):
    (user / ".claude.json").write_text(text)
    assert "was left alone" in setup("claude-code", run=real.refusal)
    assert snapshot(user) == {user / ".claude.json": text.encode()}


def test_a_linked_file_and_the_users_additions_survive_an_update(setup, user):
    (user / "dotfile.json").write_text(json.dumps({"mcpServers": {"mindbus": {"command": "old", "env": {"A": "1"}}}}))
    (user / ".mcp.json").symlink_to("dotfile.json")
    setup("claude-code", "--scope", "project", "--agent", "builder", "--tools", "cerebro")
    entry = servers_in(user / "dotfile.json")["mindbus"]
    assert (entry["env"], entry["args"][-4:], (user / ".mcp.json").is_symlink()) == (
        {"A": "1"},
        ["--tools", "cerebro", "--agent", "builder"],
        True,
    )


def test_hooks_go_in_once_beside_another_tools_and_come_out_alone(setup, user):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]}
    stale = {"hooks": [{"type": "command", "command": "'/old place/mindbus-hook' --home /x"}]}
    settings = user / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"model": "big", "hooks": {"PostToolUse": [theirs, stale]}}))
    for _ in range(2):
        setup("claude-code")
    hooks = json.loads(settings.read_text())["hooks"]
    assert {event: len(groups) for event, groups in hooks.items()} == {
        "PostToolUse": 2,
        "PostToolUseFailure": 1,
        "SessionStart": 1,
        "UserPromptSubmit": 1,
    }
    assert subprocess.run(hooks["PostToolUse"][1]["hooks"][0]["command"], shell=True, input=b"{}").returncode == 0
    setup("claude-code", "--remove")
    assert json.loads(settings.read_text()) == {"model": "big", "hooks": {"PostToolUse": [theirs]}}
