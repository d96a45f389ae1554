"""The sample's coding agents: three windows on one repository, and each kind of thing that then needs a person."""

import json
import subprocess
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from mindbus import Client, connect
from mindbus.client import headers
from mindbus.client.transport import Transport
from mindbus.families.hooks import Step
from mindbus.home import Home

LIMITS = "def allowed_requests(plan):\n    return {}\n"
TURNS = [
    (
        "Why do some invoices show the wrong day at the end of the month?",
        "They were formatted in UTC, so an order placed in Tokyo before nine fell on the day before. "
        "The invoice now uses the shop's own time zone.",
    ),
    (
        "Does the monthly report have the same problem with time zones?",
        "No. It groups orders by the local date that is stored with each one, so its totals were right all along.",
    ),
]


class Window:
    """It takes the steps that a client's hooks would."""

    def __init__(self, home: str, client: str, name: str, folder: Path) -> None:
        self._name, self._folder = name, folder
        stated = headers.whereabouts("hook", None, client=client, session=name, name=name, is_teamed=True)
        with chdir(folder):
            self.bus = Client(Transport(Home(home), client).seated(stated))
        self.step("start")

    def step(self, step: Step, **facts: Any) -> None:
        with chdir(self._folder):
            if receipt := self.bus.observe(step, self._name, **facts).receipt:
                self.bus.observe("received", self._name, receipt=receipt)


def open_windows(home: str) -> None:
    shop = _repository(Path(home, "sample", "shop"))
    with chdir(shop):
        connect("builder", home=home).remember("`allowed_requests` in limits.py gives every plan 100 requests a minute")
        first, second = Window(home, "claude-code", "limits", shop), Window(home, "claude-code", "checkout", shop)
        third = Window(home, "codex", "invoices", shop.with_name("invoices"))
        first.step("prompt", text="Raise the gateway's retry limit, and the requests allowed for paying plans")
        first.bus.task_add("Raise the rate limit for paying plans", status="in_progress")
        first.bus.lease_acquire(["limits.py"], seconds=86_400)
        (shop / "limits.py").write_text(LIMITS.format("600 if plan.is_paid else 100"))
        first.step("edited", file_path=str(shop / "limits.py"), text="return 600 if plan.is_paid else 100")
        second.step("prompt", text="Why is the checkout test flaky?")
        second.step("editing", paths=[str(shop / "limits.py")])
        second.bus.ask("claude-code/limits", "May I have limits.py? The checkout test runs into the limit", wait=0)
        third.step("prompt", text="Are amounts of money stored in cents?")
        third.step("stopped")
        gone = Window(home, "gemini", "search", shop)
        gone.bus.task_add("Rebuild the search index each night", priority="high", status="in_progress")
        gone.step("ended")
        connect(home=home, as_owner=True).import_store(str(_transcript(shop)), source="claude-code")


def _repository(folder: Path) -> Path:
    folder.mkdir(parents=True)
    (folder / "limits.py").write_text(LIMITS.format(100))
    own = ["user.name=builder", "user.email=builder@example.com", "commit.gpgsign=false", "core.hooksPath=none"]
    for command in ("init -b main", "add .", "commit -m Begin", "worktree add -b invoice-dates ../invoices"):
        options = [word for setting in own for word in ("-c", setting)]
        subprocess.run(["git", *options, *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


def _transcript(shop: Path) -> Path:
    file, began = shop.with_name("conversation.jsonl"), datetime.now(UTC) - timedelta(days=1)
    said = [(role, text) for turn in TURNS for role, text in zip(("user", "assistant"), turn, strict=True)]
    records = [
        {
            "type": role,
            "uuid": f"turn-{number}",
            "timestamp": (began + timedelta(minutes=number)).isoformat(),
            "cwd": str(shop),
            "gitBranch": "invoice-dates",
            "message": {"content": [{"type": "text", "text": text}]},
        }
        for number, (role, text) in enumerate(said)
    ]
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return file
