"""How often each error came, and how each fix has done on it."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from mindbus.core.events import Record
from mindbus.core.replies import Listing
from mindbus.core.times import DAY, from_millis
from mindbus.families.failures import ErrorRepeated, Fix, FixAttempted, KnownError, Tries
from mindbus.families.memories import MemoryStored
from mindbus.projections.indexes.selection import Selection, label
from mindbus.projections.reads import lookup
from mindbus.projections.reads.track_records import wilson_lower_bound
from mindbus.projections.store.folding import Run, folds, folds_runs, key_of, table
from mindbus.projections.store.view import View

CONFIDENCE_HALF_LIFE = 30 * DAY
LEAST_ATTEMPTS = 3
OCCURRENCES = "(SELECT count(*) FROM sightings WHERE error = m.key)"

table("sightings", "error INTEGER, position INTEGER, at INTEGER NOT NULL, PRIMARY KEY (error, position)")
table(
    "attempts",
    """position INTEGER PRIMARY KEY, fix INTEGER NOT NULL, error INTEGER NOT NULL, success INTEGER NOT NULL,
    agent TEXT NOT NULL, at INTEGER NOT NULL""",
    "(fix)",
    "(error)",
    "(agent, at)",
    rowid=True,
)


@folds_runs
def see(db: sqlite3.Connection, run: Run[MemoryStored]) -> None:
    errors = [(record.position, event.occurred_at) for record, event in run if event.kind == "error"]
    db.executemany("INSERT INTO sightings VALUES (?1, ?1, ?2)", errors)


@folds
def see_again(db: sqlite3.Connection, record: Record, event: ErrorRepeated) -> None:
    db.execute("INSERT INTO sightings VALUES (?, ?, ?)", (key_of(db, event.id), record.position, event.occurred_at))


@folds
def attempt(db: sqlite3.Connection, record: Record, event: FixAttempted) -> None:
    db.execute(
        "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?)",
        (record.position, key_of(db, event.id), key_of(db, event.error_id), event.success, record.agent, record.at),
    )


def sightings_of(view: View, key: int) -> tuple[int, int]:
    """How often, and when last."""
    count, last = view.rows("SELECT count(*), max(at) FROM sightings WHERE error = :key", key=key)[0]
    return count, last


def error_fields(view: View, keys: Sequence[int]) -> list[dict[str, Any]]:
    found = lookup.with_details(view, keys)
    for fields in found:
        count, last = sightings_of(view, fields["key"])
        fields |= {"occurrences": count, "last_seen": from_millis(last)}
    return found


def totalled(
    view: View, status: str | None, project: str | None, limit: int, offset: int, *, at_least: int = 1
) -> Listing[KnownError]:
    """The most frequent first. Each is shown by its latest sighting in a project where it is open, if there is one."""
    rows, omitted = view.page(
        "total, keys",
        f"""(SELECT sum({OCCURRENCES}) AS total, min(m.status) AS status, json_group_array(m.key) AS keys,
        max(m.key) AS latest FROM visible m CROSS JOIN texts ON memory = m.key
        WHERE kind != 'note' AND kind = 'error' AND {Selection().sql}
        AND (:project IS NULL OR project = :project) GROUP BY {lookup.detail("fingerprint")})
        WHERE total >= :at_least AND status = coalesce(:status, status)""",
        "total DESC, latest DESC",
        limit=limit,
        offset=offset,
        status=status,
        project=project,
        at_least=at_least,
    )
    items = []
    for total, keys in rows:
        alike = error_fields(view, json.loads(keys))
        alike.sort(key=lambda each: (each["status"] == "open", each["last_seen"]), reverse=True)
        whole = {"occurrences": total, "last_seen": max(each["last_seen"] for each in alike), "places": alike}
        items.append(KnownError.model_validate(alike[0] | whole))
    return Listing[KnownError](items=items, omitted=omitted)


def places_of(view: View, fingerprint: str) -> list[dict[str, Any]]:
    return error_fields(view, lookup.labelled(view, "error", [label("fingerprint", fingerprint)]))


def tries_on(view: View, error: int) -> dict[str, Tries]:
    rows = view.rows(
        """SELECT m.id, sum(success) AS successes, sum(NOT success) AS failures, max(position), success AS last_worked
        FROM attempts CROSS JOIN visible m ON m.key = fix WHERE error = :error GROUP BY m.id""",
        error=error,
    )
    return {row["id"]: Tries(**row) for row in rows}


def attempts_of(view: View, fix: int, audience: str | None = None) -> list[tuple[bool, str | None, int]]:
    """Each attempt on an error that the viewer may see: whether it worked, in which project, and when."""
    rows = view.rows(
        """SELECT success, project, at FROM attempts CROSS JOIN visible m ON m.key = error
        WHERE fix = :fix AND audience = coalesce(:audience, audience)""",
        fix=fix,
        audience=audience,
    )
    return [(bool(success), project, at) for success, project, at in rows]


def standing(attempts: Sequence[tuple[bool, str | None, int]], now: int) -> dict[str, Any]:
    successes = sum(success for success, _, _ in attempts)
    projects = len({project for success, project, _ in attempts if success})
    idle = max(now - max((at for _, _, at in attempts), default=now), 0)
    words = f"worked {successes} of {len(attempts)} time{'s' * (len(attempts) != 1)}"
    return {
        "successes": successes,
        "failures": len(attempts) - successes,
        "confidence": round(wilson_lower_bound(successes, len(attempts)) * 0.5 ** (idle / CONFIDENCE_HALF_LIFE), 4),
        "projects": projects,
        "track_record": f"{words}, in {projects} project{'s' * (projects != 1)}" if projects else words,
    }


def fixes_tried_on(view: View, errors: Sequence[int], *, audience: str | None = None) -> list[Fix]:
    """The most reliable first. A fix that has not worked on one of these errors has no successes here."""
    rows = view.rows(
        f"""SELECT m.key, max(success) FROM json_each(:errors) wanted CROSS JOIN attempts ON error = wanted.value
        CROSS JOIN visible m ON m.key = fix WHERE {Selection().sql} GROUP BY m.key ORDER BY m.key DESC""",
        errors=list(errors),
    )
    fixes = []
    for fields, (key, has_worked) in zip(lookup.with_details(view, [row[0] for row in rows]), rows, strict=True):
        attempts = [each for each in attempts_of(view, key, audience) if has_worked or not each[0]]
        fixes.append(Fix.model_validate(fields | standing(attempts, view.now)))
    return sorted(fixes, key=lambda fix: -fix.confidence)


def activity(view: View, errors: list[int], since: int, until: int) -> tuple[int, float | None]:
    """How often some errors came in a period, and the rate of success of the attempts on them if there were several."""
    within = "error IN (SELECT value FROM json_each(:errors)) AND at >= :since AND at < :until"
    count, rate = view.rows(
        f"""SELECT (SELECT count(*) FROM sightings WHERE {within}),
        (SELECT iif(count(*) >= {LEAST_ATTEMPTS}, avg(success), NULL) FROM attempts WHERE {within})""",
        errors=errors,
        since=since,
        until=until,
    )[0]
    return count, rate


def last_tried(view: View, project: str | None, since: int) -> sqlite3.Row | None:
    """The error of a project that the viewer last tried to fix."""
    return view.row(
        """SELECT m.key, m.id FROM attempts CROSS JOIN visible m ON m.key = error
        WHERE agent = :viewer AND at >= :since AND project IS :project ORDER BY at DESC, position DESC LIMIT 1""",
        since=since,
        project=project,
    )
