"""The graph. A link is seen by whoever sees both of its ends."""

import sqlite3

from mindbus.core.events import Record
from mindbus.core.times import DAY
from mindbus.families.links import Link, LinkRemoved, LinkSet, link_id
from mindbus.families.recall import MemoriesAccessed
from mindbus.projections.store import folding
from mindbus.projections.store.folding import Run, folds, folds_runs, insert, key_of, keys_of, table
from mindbus.projections.store.view import View

# An unused link has half its weight after this long.
FADE = 270 * DAY
# Each recall of both ends closes this share of the gap to the ceiling, which is lower for a link that was guessed.
HEBBIAN_RATE = 0.05
AUTOMATIC_CEILING = 0.3
_WEIGHT_NOW = f"(weight / (1 + max(:now - used_at, 0) / {FADE}.0))"
# The unary plus keeps SQLite from probing every pair of keys.
_BETWEEN_KEYS = "source IN (SELECT value FROM json_each(:keys)) AND +target IN (SELECT value FROM json_each(:keys))"
# Every attempt links a fix to its error, and the last one says whether that solves it.
_RELATION = """iif(relation = 'solves' AND (
    SELECT success FROM attempts WHERE fix = source AND +error = target ORDER BY position DESC LIMIT 1
) IS 0, 'failed_on', relation) AS relation"""
_AT_KEYS = " UNION ALL ".join(
    f"""SELECT {here} AS here, {there} AS other, link_type, {_WEIGHT_NOW} AS weight, '{direction}' AS direction,
    {_RELATION}
    FROM json_each(:keys) wanted CROSS JOIN links ON {here} = wanted.value CROSS JOIN visible m ON m.key = {there}"""
    for here, there, direction in [("source", "target", "out"), ("target", "source", "in")]
)

table(
    "links",
    """source INTEGER, target INTEGER, link_type TEXT, weight REAL NOT NULL, used_at INTEGER NOT NULL,
    agent TEXT NOT NULL, evidence TEXT, automatic INTEGER NOT NULL, relation TEXT,
    PRIMARY KEY (source, target, link_type)""",
    "(target)",
    "(relation) WHERE relation IN ('conflict', 'association')",
)


@folds_runs
def set_links(db: sqlite3.Connection, run: Run[LinkSet]) -> None:
    keys = folding.keys_told_of(db, run)
    rows = [
        (
            *(keys[event.source_id], keys[event.target_id], event.link_type, event.weight),
            *(record.at, record.agent, event.evidence, int(event.automatic), event.relation),
        )
        for record, event in run
    ]
    insert(
        db,
        """INSERT INTO links VALUES {} ON CONFLICT DO UPDATE SET weight = excluded.weight,
        used_at = excluded.used_at, agent = excluded.agent, automatic = excluded.automatic,
        evidence = coalesce(excluded.evidence, evidence), relation = coalesce(excluded.relation, relation)""",
        rows,
    )


@folds
def remove_link(db: sqlite3.Connection, record: Record, event: LinkRemoved) -> None:
    ends = key_of(db, event.source_id), key_of(db, event.target_id)
    db.execute("DELETE FROM links WHERE source = ? AND target = ? AND link_type = ?", (*ends, event.link_type))


@folds
def strengthen(db: sqlite3.Connection, record: Record, event: MemoriesAccessed) -> None:
    if len(event.ids) > 1:
        keys = folding.as_json(list(keys_of(db, event.ids).values()))
        gap = f"max(iif(automatic, {AUTOMATIC_CEILING}, 1) - {_WEIGHT_NOW}, 0)"
        db.execute(
            f"""UPDATE links SET weight = {_WEIGHT_NOW} + {HEBBIAN_RATE} * {gap}, used_at = :now
            WHERE weight AND {_BETWEEN_KEYS}""",
            {"keys": keys, "now": record.at},
        )


def neighbours(view: View, key: int, limit: int) -> tuple[list[sqlite3.Row], int]:
    """Each linked memory once, by its strongest link."""
    return view.page(
        "other, link_type, weight, direction, relation",
        f"(SELECT other, link_type, max(weight) AS weight, direction, relation FROM ({_AT_KEYS}) GROUP BY other)",
        "weight DESC, other DESC",
        limit=limit,
        keys=[key],
    )


def all_at(view: View, keys: list[int], limit: int = -1, least: float = 0) -> list[sqlite3.Row]:
    """The links at these memories, either way, by today's weight."""
    heavy = f"SELECT * FROM ({_AT_KEYS}) WHERE weight >= :least ORDER BY weight DESC LIMIT {limit:d}"
    return view.rows(heavy, keys=keys, least=least)


def causal(view: View, keys: list[int], *, forwards: bool) -> list[sqlite3.Row]:
    """The journal events that these caused, or were caused by, the strongest link first."""
    here, there = ("source", "target") if forwards else ("target", "source")
    return view.rows(
        f"""SELECT m.key, m.id, {here} AS here, start.id AS via, coalesce(relation, 'causes') AS relation
        FROM json_each(:keys) wanted CROSS JOIN visible start ON start.key = wanted.value
        CROSS JOIN links ON {here} = start.key CROSS JOIN visible m ON m.key = {there}
        WHERE link_type = 'causal' AND m.kind = 'event' ORDER BY weight DESC, m.key""",
        keys=keys,
    )


def contradicting(view: View, keys: list[int]) -> set[tuple[int, int]]:
    rows = view.rows(f"SELECT source, target FROM links WHERE link_type = 'contradicts' AND {_BETWEEN_KEYS}", keys=keys)
    return {(row[0], row[1]) for row in rows}


def strongest(view: View, key: int, limit: int, other: int | None = None) -> tuple[list[Link], int]:
    """A memory's links, or those between it and another."""
    between = "(source = :key AND target = :other) OR (source = :other AND target = :key)"
    rows, omitted = view.page(
        f"""s.id AS source_id, t.id AS target_id, link_type, round({_WEIGHT_NOW}, 4) AS weight, evidence, automatic,
        {_RELATION}, agent AS agent_id""",
        f"""links CROSS JOIN visible s ON s.key = source CROSS JOIN visible t ON t.key = target
        WHERE {between if other else "source = :key OR target = :key"}""",
        "4 DESC, source, target, link_type",
        limit=limit,
        key=key,
        other=other,
    )
    return [Link(id=link_id(*row[:3]), **row) for row in rows], omitted


def related(view: View, keys: list[int], relations: list[str]) -> list[sqlite3.Row]:
    """The links of some relations at these memories, either way, oldest end first."""
    return view.rows(
        """SELECT s.key AS source, t.key AS target, relation FROM links
        CROSS JOIN visible s ON s.key = source CROSS JOIN visible t ON t.key = target
        WHERE (source IN (SELECT value FROM json_each(:keys)) OR target IN (SELECT value FROM json_each(:keys)))
        AND relation IN (SELECT value FROM json_each(:relations)) ORDER BY 1, 2""",
        keys=keys,
        relations=relations,
    )


def weight_of(view: View, source: int, target: int, link_type: str) -> float | None:
    row = view.row(
        f"SELECT {_WEIGHT_NOW} FROM links WHERE source = :source AND target = :target AND link_type = :link_type",
        source=source,
        target=target,
        link_type=link_type,
    )
    return float(row[0]) if row else None
