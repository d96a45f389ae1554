"""Leases on paths. Every agent sees them all, since a hidden one would prevent nothing."""

import sqlite3
from typing import NamedTuple

from mindbus.core.events import Record
from mindbus.core.times import from_millis
from mindbus.families.leases import Lease, LeaseAcquired, LeaseLapsed, LeaseReleased, Place
from mindbus.projections.store.folding import folds, table
from mindbus.projections.store.view import View

table(
    "leases",
    """project TEXT, path TEXT, agent TEXT, seat TEXT, expires_at INTEGER NOT NULL, repository TEXT, is_file INTEGER,
    PRIMARY KEY (project, path, agent, seat)""",
    "(expires_at)",
)
table(
    "lapsed_leases", "seat TEXT, position INTEGER, path TEXT, reason TEXT NOT NULL, PRIMARY KEY (seat, position, path)"
)


class Held(NamedTuple):
    """`seat` is empty if the agent has none."""

    project: str
    path: str
    agent: str
    seat: str
    expires_at: int
    repository: str | None
    is_file: bool | None

    @property
    def holder(self) -> str:
        return self.seat or self.agent

    @property
    def place(self) -> Place:
        return Place(project=self.project, path=self.path, repository=self.repository, is_file=self.is_file)

    @property
    def lease(self) -> Lease:
        until = from_millis(self.expires_at)
        return Lease(path=self.path, project=self.project or None, holder=self.holder, expires_at=until)


@folds
def acquire(db: sqlite3.Connection, record: Record, event: LeaseAcquired) -> None:
    # A seat's stay until their lapse is recorded.
    db.execute("DELETE FROM leases WHERE expires_at <= ? AND seat = ''", (record.at,))
    db.executemany(
        "INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            Held(
                each.project, each.path, record.agent, event.seat or "", event.expires_at, each.repository, each.is_file
            )
            for each in event.places
        ],
    )


@folds
def release(db: sqlite3.Connection, record: Record, event: LeaseReleased) -> None:
    db.executemany(
        "DELETE FROM leases WHERE project = ? AND path = ? AND agent = ? AND seat = ?",
        [(place.project, place.path, event.holder or record.agent, event.seat or "") for place in event.places],
    )


@folds
def lapse(db: sqlite3.Connection, record: Record, event: LeaseLapsed) -> None:
    for place in event.places:
        db.execute(
            "DELETE FROM leases WHERE project = ? AND path = ? AND seat = ?", (place.project, place.path, event.seat)
        )
        db.execute(
            "INSERT OR IGNORE INTO lapsed_leases VALUES (?, ?, ?, ?)",
            (event.seat, record.position, place.path, event.reason),
        )


def live(view: View) -> list[Held]:
    return list(map(Held._make, view.rows("SELECT * FROM leases WHERE expires_at > :now ORDER BY project, path")))


def own(view: View) -> list[Held]:
    return [each for each in live(view) if (each.agent, each.seat) == (view.agent, view.seat.address)]


def of_seats(view: View) -> list[Held]:
    """With those that have run out."""
    return list(map(Held._make, view.rows("SELECT * FROM leases WHERE seat != ''")))
