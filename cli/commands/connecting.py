"""How an agent plugs in: `mindbus mcp` and `mindbus setup`."""

import stat
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mindbus.cli.calling.session import Session
from mindbus.cli.commands.history import bring_in
from mindbus.cli.commands.options import AgentOption, OutputOption, ToolSet, ToolSetOption
from mindbus.cli.mcp.stdio import LEAST_TOKENS, serve
from mindbus.cli.mcp.window import Options
from mindbus.cli.setup.commit_guard import plan_guard
from mindbus.cli.setup.edits import Change
from mindbus.cli.setup.filling import (
    advice_on_the_model,
    captures_already,
    is_at_a_terminal,
    offers,
    plan_leaving_out,
    wants_capture,
)
from mindbus.cli.setup.planning import Wishes, hook_program, plan_setup, server_command
from mindbus.cli.setup.targets import ClientName, Scope, clients_in, files_of, is_installed
from mindbus.errors import InvalidInput

RESTART = "Restart the windows that are open. `mindbus doctor` then checks each set-up."
CODEX_REVIEW = (
    "Codex runs new hooks only once you have trusted them: answer its question when it starts, or use /hooks."
)

MaxTokens = Annotated[int | None, typer.Option(min=LEAST_TOKENS, help="The budget for one reply. Default: 4000.")]
SeparateWindows = Annotated[
    bool,
    typer.Option("--separate-windows", help="A second window becomes the agent NAME-2, with private notes of its own."),
]


def mcp(
    context: typer.Context,
    agent: AgentOption = None,
    tools: ToolSetOption = ToolSet.core,
    separate_windows: SeparateWindows = False,
    default_agent: Annotated[
        str | None, typer.Option(help="The agent, unless --agent or MINDBUS_AGENT names one.")
    ] = None,
    max_tokens: MaxTokens = None,
    client: Annotated[str | None, typer.Option(help="The coding agent that starts it, as setup writes it.")] = None,
    guide: Annotated[bool, typer.Option(help="Give the guide as the server's instructions.")] = True,
) -> None:
    """Serve MCP on standard input and output, as one agent."""
    session = Session.of(context, agent=agent)
    serve(Options(session.home_path, session.agent, default_agent, client, tools, max_tokens, separate_windows, guide))


def setup(
    context: typer.Context,
    client: Annotated[
        ClientName | None, typer.Argument(help="The coding agent. Default: all that are installed.")
    ] = None,
    agent: AgentOption = None,
    tools: ToolSetOption = ToolSet.team,
    separate_windows: SeparateWindows = False,
    max_tokens: MaxTokens = None,
    scope: Annotated[Scope, typer.Option(help="For all your projects, or for the current folder.")] = Scope.user,
    hooks: Annotated[bool, typer.Option(help="Also install mindbus-hook.")] = True,
    wake: Annotated[bool, typer.Option(help="Wake an idle agent for direct mail, which spends tokens.")] = True,
    approve: Annotated[bool, typer.Option(help="Let the harmless tools run without a prompt.")] = True,
    capture: Annotated[
        bool | None,
        typer.Option(help="Keep what is asked and concluded in conversations. Default: ask, or leave as it is."),
    ] = None,
    leave_out: Annotated[
        list[str] | None, typer.Option(help="A project or folder whose conversations are never kept. May be repeated.")
    ] = None,
    pre_commit: Annotated[
        bool, typer.Option("--pre-commit", help="Stop commits of files that another has leased, in this repository.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take out what setup put in.")] = False,
    output: OutputOption = None,
) -> None:
    """Connect your coding agents: the MCP tools, the hooks, permission for harmless tools, and a short guide."""
    session = Session.of(context, output, agent)
    name = session.transport.agent if session.agent else None
    wishes = Wishes(session.home.path, name, tools.value, separate_windows, max_tokens, hooks, wake, approve)
    clients = [client] if client else [] if pre_commit else _found(scope, remove)
    changes: list[tuple[str, Change]] = []
    failures = []
    capturing = {each: captures_already(files_of(each, scope, Path.cwd())) for each in clients}
    if capture and not hooks:
        raise InvalidInput("Capture works through the hooks. Leave out --no-hooks.")
    if capture is None and clients and hooks and not (dry_run or remove) and is_at_a_terminal():
        capture = wants_capture(any(capturing.values()))
    for each in clients:
        try:
            own = replace(wishes, capture=capturing[each] if capture is None else capture)
            planned = plan_setup(each, files_of(each, scope, Path.cwd()), None if remove else own)
            changes += [(each.value, change) for change in planned if client or change.before or change.after]
        except InvalidInput as error:
            failures.append(str(error))
    if pre_commit:
        guard = plan_guard(Path.cwd(), None if remove else [*hook_program(wishes.home), "--pre-commit"])
        changes.append(("git", guard))
    if leave_out:
        session.home.create()
        changes.append(("mindbus", plan_leaving_out(session.home, leave_out)))
    # CLAUDE.md is often a link to AGENTS.md.
    for owner, change in () if dry_run else {each.path.resolve(): (owner, each) for owner, each in changes}.values():
        change.apply()
        if owner == "git" and change.after:
            change.path.chmod(change.path.stat().st_mode | stat.S_IXUSR)
    changed = {owner for owner, change in changes if change.before != change.after and not (dry_run or remove)}
    if changes or not failures:
        session.show(
            "setup",
            {
                "dry_run": dry_run,
                "command": server_command(client, wishes) if client and not remove else [],
                "items": [
                    {"client": owner, "action": each.action(dry_run), "file": str(each.path)} for owner, each in changes
                ],
                "warnings": [RESTART] * bool(changed - {"git", "mindbus"})
                + [CODEX_REVIEW] * (hooks and ClientName.codex in changed)
                + ([] if dry_run or remove else advice_on_the_model(session)),
            },
        )
    if failures:
        raise InvalidInput(" ".join(failures))
    if changed - {"git", "mindbus"} and is_at_a_terminal():
        for source, what in offers(clients).items():
            if typer.confirm(f"Bring in {what} now (mindbus import --from {source})?", default=False, err=True):
                bring_in(session, {"source": source})
                session.print_asides("setup", {"warnings": advice_on_the_model(session)})


def _found(scope: Scope, remove: bool) -> list[ClientName]:
    if found := [each for each in clients_in(scope) if remove or is_installed(each)]:
        return found
    raise InvalidInput(f"No coding agent was found. Install one, or name it: {', '.join(ClientName)}.")
