"""A memory's versions, each found by folding its own events again."""

import sqlite3
from collections.abc import Iterator, Set
from contextlib import closing

from mindbus.core.events import Record
from mindbus.core.replies import Receipt
from mindbus.errors import NotAllowed, NotFound
from mindbus.families.history import RestoreVersion
from mindbus.families.memories import EDITABLE_KINDS, MemoryUpdated
from mindbus.families.tasks import TaskClaimed, TaskPlanned
from mindbus.log.event_log import EventLog
from mindbus.projections.families.history import keys_in, positions_about
from mindbus.projections.generations.scratch import Scratch
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View
from mindbus.workers.history import undoing
from mindbus.workers.rules.deciding import Events, State

_COMPARED = (
    "content",
    "tags",
    "details",
    "salience",
    "memory_type",
    "audience",
    "status",
    "deleted_at",
    "archived",
    "locked",
    "superseded",
)
_PLANNED = ("assignee", "priority", "depends_on")
_NAMES = {"audience": "visibility", "deleted_at": "deleted"}
VERSION_ROW = """SELECT *,
    EXISTS (SELECT 1 FROM supersessions CROSS JOIN visible n ON n.key = new WHERE old = m.key) AS superseded
    FROM {} m JOIN texts ON memory = m.key WHERE m.key = :key"""


def first_seen(view: View, row: sqlite3.Row) -> int:
    """What a memory was before it had its present audience stays its owner's."""
    return 0 if view.sees_all or row["owner"] == view.agent else int(row["audience_since"])


def versions_of(
    log: EventLog, view: View, row: sqlite3.Row, without: Set[int] = frozenset()
) -> Iterator[tuple[Record, sqlite3.Row, list[str]]]:
    positions = positions_about(view, [row["key"]]) - without
    others = {each["key"] for each in lookup.describe(view, list(keys_in(view, positions)))}
    before = plan = None
    with closing(Scratch()) as scratch:
        for record in log.records_at(positions | others):
            scratch.apply(record)
            replanned = []
            if isinstance(event := record.event, TaskPlanned) and event.id == row["id"]:
                replanned = [name for name in _PLANNED if plan and getattr(plan, name) != getattr(event, name)]
                plan = event
            state = scratch.view.row(VERSION_ROW.format("permitted"), key=row["key"])
            if state and record.position >= first_seen(view, row):
                changed: list[str] = changed_fields(before, state) + replanned if before else []
                # A claim that follows a lapse changes no status.
                changed += ["holder"] * (not changed and isinstance(record.event, TaskClaimed))
                if changed or not before:
                    yield record, state, changed
                before = state


def changed_fields(before: sqlite3.Row, after: sqlite3.Row) -> list[str]:
    return [_NAMES.get(name, name) for name in _COMPARED if before[name] != after[name]]


def restore_text(state: State, request: RestoreVersion, log: EventLog) -> Events[Receipt]:
    row = state.memory(request.memory_id)
    if row["kind"] not in EDITABLE_KINDS:
        raise NotAllowed(f"The text of {row['id']} is fixed, or made from its parts. Use the {row['kind']} tools.")
    versions = {record.position: version for record, version, _ in versions_of(log, state.view, row)}
    if request.position not in versions:
        raise NotFound(f"{row['id']} has no version at position {request.position}. See history.")
    if changes := undoing.text_changes(row, versions[request.position], with_audience=False):
        yield MemoryUpdated(id=row["id"], **changes)
    return Receipt(id=row["id"])
