"""Finding a command: the everyday ones, all of them, and what a wrong guess meant."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Any

import typer

from mindbus.cli.calling.written import GROUPS, WRITTEN_COMMANDS
from mindbus.errors import NotFound

HELP = """Usage: mindbus [OPTIONS] COMMAND [ARGUMENTS]

One memory that many agents share.

  Start     setup, demo, ui, status, doctor, model, stop
  Memories  remember, recall, list-memories, get-memory, update-memory,
            delete-memory, restore-memory, erase, ingest-file
  Team      orient, list-agents, send-message, check-inbox, task-add, task-list,
            task-claim, task-update, lease-acquire, lease-list, handoff-add
  Errors    report-error, report-solution, query-error, list-errors
  History   log, history, diff, dream, backup, export, import

Options:
  -a, --agent NAME      Act as this agent. Default: MINDBUS_AGENT or 'default'.
  -o, --output FORM     text, json, compact or oneline.
  --home PATH           The store's folder. Default: MINDBUS_HOME or ~/.mindbus.
  --owner               Act as the store's owner, who sees everything.
  --install-completion  Complete commands in your shell.
  --version             Print the version.

`mindbus COMMAND --help` explains a command.
`mindbus commands [WORD]` lists all of them, or those about a word."""
_OTHER_WORDS = {
    "remember": "add save store note memorize put write new",
    "recall": "find query lookup grep retrieve",
    "list-memories": "ls list memories notes recent",
    "get-memory": "get show open read cat view",
    "update-memory": "update edit change correct",
    "delete-memory": "forget delete remove rm del",
    "erase": "purge wipe",
    "restore-memory": "restore undelete undo",
    "revert": "rollback",
    "ingest-file": "ingest load index",
    "export": "dump",
    "send-message": "send message msg tell broadcast reply",
    "check-inbox": "inbox mail messages",
    "list-agents": "agents who",
    "task-list": "tasks todo",
    "task-update": "done complete finish",
    "lease-acquire": "lock lease reserve",
    "lease-list": "leases",
    "lease-release": "unlock release",
    "setup": "install connect",
    "serve": "start server",
    "ui": "dashboard web",
    "status": "info",
    "doctor": "config settings",
    "--version": "version",
    "commands": "help",
}
_MEANINGS = {word: name for name, words in _OTHER_WORDS.items() for word in words.split()}


def meant_by(guess: str, names: Sequence[str]) -> list[str]:
    """By another word for it, by its spelling, or by a word in its name."""
    parts = guess.lower().replace("_", "-").split("-")
    known = _MEANINGS | {"-".join(each.split("-")[::step]): each for step in (-1, 1) for each in names}
    if close := get_close_matches("-".join(parts), known, n=1, cutoff=0.8):
        return [known[close[0]]]
    words = {word.removesuffix("s") for word in parts}
    holding = [each for each in names if words <= {word.removesuffix("s") for word in each.split("-")}]
    by_part = [table[word] for table in (_MEANINGS, known) for word in parts if word in table]
    return sorted(holding, key=lambda each: each not in HELP)[:3] or by_part[:1]


def commands(
    context: typer.Context, word: Annotated[str, typer.Argument(help="Only those that mention this.")] = ""
) -> None:
    """List every command, with what it does."""
    from mindbus.compat import AllOperations
    from mindbus.families import OwnOperations

    group: Any = context.find_root().command
    theirs = {name.replace("_", "-") for name in set(dir(AllOperations)) - set(dir(OwnOperations))}
    theirs |= {name for name, module in (WRITTEN_COMMANDS | GROUPS).items() if module == "brainctl"}
    about = {name: " ".join(group.get_command(context, name).help.split()) for name in group.list_commands(context)}
    shown = [name for name in about if word.lower() in f"{name} {about[name]}".lower() or name == _MEANINGS.get(word)]
    if not shown:
        raise NotFound(f"No command mentions {word!r}. `mindbus commands` lists them all.")
    for heading, is_theirs in (("Commands", False), ("Under the names of CerebroCortex, Brain and brainctl", True)):
        if lines := [f"  {name:<26}{about[name].split('. ')[0]}" for name in shown if (name in theirs) == is_theirs]:
            print(f"{heading}:", *(line.removesuffix(".") for line in lines), sep="\n")
