"""A small team's store, for `mindbus demo --ui`."""

import itertools
import shutil
import time
from datetime import UTC, datetime, timedelta

from mindbus import Client, connect
from mindbus.cli.ui.sample_windows import open_windows

NOTES = [
    ("planner", "Releases go out on Tuesdays, after the staging soak", ["process"]),
    ("builder", "The orders table is partitioned by month, so every query needs a date range", ["db"]),
    ("builder", "Migrations run before the deploy and must work with the old code too", ["db", "process"]),
    ("tester", "The checkout test is flaky when the payment mock starts slowly", ["tests"]),
    ("reviewer", "The checkout test is flaky because the payment mock starts late", ["tests"]),
    ("builder", "Flaky checkout test again: the payment mock was slow to start", ["tests"]),
    ("reviewer", "Money is stored in whole cents, never as floats", ["convention"]),
    ("tester", "Note: money is stored in whole cents, never as floats.", []),
    ("planner", "請求書の日付は日本時間で表示する。UTC のままだと月末に一日ずれる", ["billing"]),
    ("builder", "The gateway's retry limit is 3", ["config"]),
    ("tester", "The gateway's retry limit is 5", ["config"]),
]
QUESTIONS = ["which database is on staging?", "why is the checkout test flaky?", "when do we ship?", "請求書の日付"]
TRACEBACK = 'Traceback (most recent call last):\n  File "{}", line 14, in load\n    {}\n{}'
PAUSE_SECONDS = 6


def fill(home: str) -> None:
    team = {name: connect(name, home=home, project="shop") for name in ("planner", "builder", "reviewer", "tester")}
    _remember(team)
    _fail_and_fix(team["builder"], team["tester"])
    team["planner"].dream_run()
    _work(team)
    if shutil.which("git"):
        open_windows(home)


def keep_busy(home: str) -> None:
    agents = [connect(name, home=home, project="shop") for name in ("builder", "tester", "reviewer")]
    for bus, question in zip(itertools.cycle(agents), itertools.cycle(QUESTIONS)):
        time.sleep(PAUSE_SECONDS)
        bus.recall(question, top_k=3)


def _remember(team: dict[str, Client]) -> None:
    builder, now = team["builder"], datetime.now(UTC)
    ids = [
        team[name].remember(text, tags=tags, occurred_at=now - timedelta(days=2 * age)).id
        for age, (name, text, tags) in enumerate(NOTES)
    ]
    old = builder.remember("Staging runs Postgres 15", occurred_at=now - timedelta(days=40)).id
    staging = builder.remember(
        "Staging runs Postgres 16", tags=["db"], supersedes=old, occurred_at=now - timedelta(days=9)
    ).id
    team["reviewer"].update_memory(staging, content="Staging runs Postgres 16, with the same extensions as production")
    decision = (
        team["planner"].decision_add("Partition orders by month", "Vacuum took four hours on the single table").id
    )
    steps = builder.store_procedure(
        "To restore staging: stop the workers, load the dump, migrate", derived_from=[staging]
    ).id
    builder.record_procedure_outcome(steps, True)
    builder.remember("I doubt that the soak is long enough", visibility="private")
    builder.associate(decision, ids[1], "causal", weight=0.9)
    builder.associate(ids[1], staging, "part_of", weight=0.7)
    builder.associate(ids[2], staging, "contextual", evidence="The migrations are tried on staging first")
    builder.associate(ids[2], ids[0], "supports", weight=0.8)
    for bus in team.values():
        bus.get_memory(staging)


def _work(team: dict[str, Client]) -> None:
    planner, builder, reviewer, tester = team.values()
    index, backfill = (
        planner.task_add(title, priority="high").id for title in ("Index orders.created_at", "Backfill the partitions")
    )
    planner.task_add("Release 2.4", depends_on=[backfill], priority="critical")
    planner.task_add("Wait for the payment mock in the checkout test", assignee="tester")
    builder.task_claim(index)
    builder.task_update(index, status="completed", result="Migration 0042")
    builder.task_claim(backfill)
    builder.lease_acquire(["db/migrations/**"], project="shop")
    tester.lease_acquire(["tests/test_checkout.py"], project="shop")
    asked = builder.send_message("reviewer", "Migration 0042 is ready for review").id
    reviewer.check_inbox()
    reviewer.send_message(
        "builder", "Approved. Build the index concurrently, so that orders keep coming in", in_reply_to=asked
    )
    planner.send_message("all", "The branch freezes on Monday at noon")
    tester.check_inbox()


def _fail_and_fix(builder: Client, tester: Client) -> None:
    missing = TRACEBACK.format("config.py", "import yaml", "ModuleNotFoundError: No module named 'yaml'")
    first = builder.report_error(missing, command="pytest").id
    fix = builder.report_solution(first, "Add PyYAML to the dependencies", commands="uv add pyyaml").id
    loader = "TypeError: load() missing 1 required positional argument: 'Loader'"
    second = builder.report_error(
        TRACEBACK.format("config.py", "settings = yaml.load(file)", loader), command="pytest"
    ).id
    builder.report_solution(
        second, "Use safe_load", code_change="-settings = yaml.load(file)\n+settings = yaml.safe_load(file)"
    )
    for project in ("billing", "search"):
        tester.report_attempt(tester.report_error(missing, project=project).id, fix, success=True)
    for _ in range(6):
        tester.report_error(
            "Error: connect ECONNREFUSED 127.0.0.1:4010\n    at connect (mock/client.js:8:3)", project="web"
        )
