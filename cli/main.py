"""The `mindbus` command."""

import importlib
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from keyword import iskeyword
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from mindbus.cli.declared import command_for
from mindbus.cli.outlines import outlines
from mindbus.cli.session import AgentOption, OutputOption, Session
from mindbus.errors import MindbusError, describe
from mindbus.version import VERSION

# The commands that are written out, and the module under `commands` that holds each. All others are declared.
WRITTEN_COMMANDS = {
    "remember_many": "bulk",
    "check_inbox": "mail",
    "log": "history",
    "replay": "history",
    **dict.fromkeys(["export", "import", "revert", "verify"], "history"),
    "status": "processes",
    "serve": "processes",
    "worker": "processes",
    "stop": "processes",
    "restart": "processes",
    "doctor": "doctor",
    "demo": "demo",
    "ui": "ui",
    "ingest_file": "bulk",
    "mcp": "agents",
    "setup": "agents",
    "token": "tokens",
    "consolidate": "dreams",
    **dict.fromkeys(["search", "stats", "lint", "report", "init"], "brainctl"),
}
# Commands with commands of their own. The module's function NAME_group builds each.
GROUPS = dict.fromkeys(
    ["memory", "event", "entity", "decision", "trigger", "task", "handoff", "belief", "affect"], "brainctl"
) | {"dream": "dreams"}


class Commands(TyperGroup):
    """Builds only the command that is asked for, so that start-up does not grow with their number."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name.replace("_", "-") for name in sorted({*outlines(), *WRITTEN_COMMANDS, *GROUPS})]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        name = cmd_name.replace("-", "_")
        function: Callable[..., None] | typer.Typer
        if name in WRITTEN_COMMANDS:
            function = getattr(
                importlib.import_module(f"mindbus.cli.commands.{WRITTEN_COMMANDS[name]}"), name + "_" * iskeyword(name)
            )
        elif name in GROUPS:
            function = getattr(importlib.import_module(f"mindbus.cli.commands.{GROUPS[name]}"), f"{name}_group")()
        elif name in outlines():
            function = command_for(name)
        elif ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        else:
            nearest = get_close_matches(cmd_name, self.list_commands(ctx), n=1)
            remedy = f"Did you mean {nearest[0]!r}?" if nearest else "See `mindbus --help`."
            _fail(f"There is no command {cmd_name!r}. {remedy}", 2)
        if isinstance(function, typer.Typer):
            return typer.main.get_group(function)
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(name.replace("_", "-"))(function)
        return typer.main.get_command(single)


app = typer.Typer(
    cls=Commands,
    name="mindbus",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    agent: AgentOption = None,
    output: OutputOption = None,
    home: Annotated[
        str | None, typer.Option(help="The store's folder. Default: MINDBUS_HOME, else ~/.mindbus.")
    ] = None,
    owner: Annotated[bool, typer.Option("--owner", help="Act as the store's owner, who sees everything.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A memory that many agents share: remember, recall, send messages, and replay what happened."""
    context.obj = Session(home, agent, output, owner)
    if version or context.invoked_subcommand is None:
        print(f"mindbus {VERSION}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    # Memories come back exactly as stored, whatever the locale would encode.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        outcome = app(prog_name="mindbus", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "mindbus")
        message = error.format_message().rstrip(".")
        hint = "Put -- before a text that starts with a dash. " if message.startswith("No such option") else ""
        _fail(f"{message}. {hint}See `{command} --help`.", error.exit_code)
    except BrokenPipeError:
        os._exit(0)
    except (MindbusError, OSError) as error:
        _fail(describe(error), 1)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    sys.exit(outcome if isinstance(outcome, int) else 0)


def _fail(message: str, code: int) -> NoReturn:
    print("mindbus: " + " ".join(message.split()), file=sys.stderr)
    sys.stderr.flush()
    # Leaving at once, since output that could not be written would fail again on the way out.
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)
