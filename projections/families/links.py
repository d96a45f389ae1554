"""The graph. A link is seen by whoever sees both of its ends."""

import sqlite3

from mindbus.core.events import Record
from mindbus.families.links import Link, LinkSet, link_id
from mindbus.projections.folding import folds, key_of, table
from mindbus.projections.view import View

table(
    "links",
    """source INTEGER, target INTEGER, link_type TEXT, weight REAL NOT NULL, used_at INTEGER NOT NULL,
    agent TEXT NOT NULL, evidence TEXT, PRIMARY KEY (source, target, link_type)""",
    "(target)",
)


@folds
def set_link(db: sqlite3.Connection, record: Record, event: LinkSet) -> None:
    ends = key_of(db, event.source_id), key_of(db, event.target_id)
    db.execute(
        """INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET weight = excluded.weight,
        used_at = excluded.used_at, agent = excluded.agent, evidence = coalesce(excluded.evidence, evidence)""",
        (*ends, event.link_type, event.weight, record.at, record.agent, event.evidence),
    )


def strongest(view: View, key: int, limit: int) -> tuple[list[Link], int]:
    rows, omitted = view.page(
        "s.id AS source_id, t.id AS target_id, link_type, weight, evidence, agent AS agent_id",
        """links CROSS JOIN visible s ON s.key = source CROSS JOIN visible t ON t.key = target
        WHERE source = :key OR target = :key""",
        "weight DESC, source, target, link_type",
        limit=limit,
        key=key,
    )
    return [Link(id=link_id(*row[:3]), **row) for row in rows], omitted
