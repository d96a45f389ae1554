"""What set-up offers for filling a new store, and the list of projects that are left out of that."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer

from mindbus.cli.calling.session import Session
from mindbus.cli.setup.edits import Change, edit_document
from mindbus.cli.setup.targets import Files
from mindbus.client.repository import find_repository
from mindbus.errors import MindbusError
from mindbus.home import Home

_CAPTURE = "Keep what is asked and concluded in your agents' conversations, as memory? It stays on this machine."


def is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def captures_already(files: Files) -> bool:
    return bool(files.hooks and files.hooks.is_file() and b"--capture" in files.hooks.read_bytes())


def wants_capture(has_it: bool) -> bool:
    return typer.confirm(_CAPTURE, default=has_it, err=True)


def plan_leaving_out(home: Home, names: Sequence[str]) -> Change:
    def add(settings: Any) -> None:
        folders = (str(Path(name).resolve()) if name.startswith((".", "/")) else name for name in names)
        settings["capture_leaves_out"] = list(dict.fromkeys([*settings.get("capture_leaves_out", []), *folders]))

    return edit_document(home.config, add)


def offers(clients: Sequence[str]) -> dict[str, str]:
    """By the source that `mindbus import` takes, what it would bring in."""
    from mindbus.workers.readers.transcripts.known_clients import CLIENTS

    found = {"repository": "this repository's instructions, decision records and commit messages"}
    past = {
        name: f"your past conversations with {name}"
        for name in clients
        if name in CLIENTS and CLIENTS[name].usual_place().exists()
    }
    return (found if find_repository(Path.cwd()) else {}) | past


def advice_on_the_model(session: Session) -> list[str]:
    """A store that has never run holds nothing, and is not started for this."""
    from mindbus.families.status import SWITCH_MODEL

    with suppress(MindbusError):
        if (session.home.projections / "current").exists():
            return [each for each in session.call("status")["warnings"] if each.endswith(SWITCH_MODEL)]
    return []
