"""Reading memories by id, key, kind or filter, as a viewer may see them."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from pydantic_core import from_json

from mindbus.core.replies import Listing, Model
from mindbus.core.times import from_millis
from mindbus.families.memories import UNSEARCHED_KINDS, Memory, visibility_of
from mindbus.families.records import Brief
from mindbus.projections.indexes.selection import Selection, label
from mindbus.projections.reads import freshness
from mindbus.projections.reads.forgetting import layer_of
from mindbus.projections.reads.track_records import track_record
from mindbus.projections.store.view import AMONG_KEYS, View

M = TypeVar("M", bound=Model)
NEWEST = "m.occurred_at DESC, m.key DESC"
EVERY = 10**9
BRIEF_CHARACTERS = 200
_CURRENT = Selection()


def find(view: View, memory_id: str, *, or_deleted: bool = False) -> sqlite3.Row | None:
    source = "permitted" if or_deleted else "visible"
    return view.row(f"SELECT * FROM {source} JOIN texts ON memory = key WHERE id = :id", id=memory_id)


def find_original(view: View, fingerprint: str, *, or_superseded: bool = False) -> sqlite3.Row | None:
    """The latest memory that this text would repeat."""
    selection = Selection(include_superseded=or_superseded, include_archived=True)
    return view.row(
        f"SELECT * FROM visible m WHERE fingerprint = :fingerprint AND status IS NOT 'resolved' AND {selection.sql}"
        f" AND {view.keeps_secrets} ORDER BY key DESC LIMIT 1",
        fingerprint=fingerprint,
    )


def of_audience(view: View, keys: list[int], audience: str) -> list[str]:
    """The ids of those of some memories that take in what the viewer means for an audience, and show it to no other."""
    return view.column(
        f"SELECT m.id FROM {AMONG_KEYS} WHERE audience = :audience AND {view.keeps_secrets}",
        keys=keys,
        audience=audience,
    )


def keys_of(view: View, memory_ids: Iterable[str]) -> dict[str, int]:
    """Of those that the viewer may still see."""
    return {memory_id: row["key"] for memory_id in memory_ids if (row := find(view, memory_id))}


def successors(view: View, key: int) -> list[str]:
    return view.column("SELECT id FROM supersessions CROSS JOIN visible ON key = new WHERE old = :key", key=key)


def other_writers(view: View, key: int) -> list[str]:
    """The agents besides the viewer that have said the same."""
    prefix = label("agent", "")
    rows = view.rows(
        "SELECT label FROM labels WHERE memory = :key AND label GLOB :agents", key=key, agents=f"{prefix}*"
    )
    return [name for row in rows if (name := row[0].removeprefix(prefix)) != view.agent]


def is_taken(view: View, memory_id: str) -> bool:
    return view.db.execute("SELECT 1 FROM memories WHERE id = ?", (memory_id,)).fetchone() is not None


def newest(
    view: View,
    selection: Selection,
    limit: int,
    offset: int,
    *,
    deleted: bool,
    containing: str = "",
    oldest_first: bool = False,
) -> tuple[list[int], int]:
    source = "permitted m WHERE deleted_at IS NOT NULL" if deleted else "visible m WHERE 1"
    selected = selection.quick_sql(view, *["SELECT key FROM memories WHERE deleted_at IS NOT NULL"] * deleted)
    if words := containing.casefold().split():
        selected += """ AND NOT EXISTS (
            SELECT 1 FROM texts, json_each(:words) WHERE memory = m.key AND NOT instr(casefold(content), value))"""
    rows, omitted = view.page(
        "key",
        f"{source} AND kind NOT IN {UNSEARCHED_KINDS} AND {selected}",
        "occurred_at, key" if oldest_first else "occurred_at DESC, key DESC",
        limit=limit,
        offset=offset,
        words=words,
        **selection.values,
    )
    return [row[0] for row in rows], omitted


def as_memories(view: View, keys: Sequence[int], omitted: int = 0) -> Listing[Memory]:
    return Listing[Memory](items=[Memory(**fields) for fields in describe(view, keys)], omitted=omitted)


def describe(view: View, keys: Sequence[int]) -> list[dict[str, Any]]:
    """The fields of a `Memory` for each key, in order."""
    rows = view.rows(
        """SELECT m.*, content, tags, concepts, details, access_count, settled_count, layer,
            (SELECT n.id FROM supersessions CROSS JOIN visible n ON n.key = new WHERE old = m.key ORDER BY new DESC)
            AS superseded_by, successes, failures, branch,
            EXISTS (SELECT 1 FROM rivals WHERE rivals.memory = m.key AND NOT cleared) AS has_rivals,
            (SELECT json_object('path', path, 'position', ordinal) FROM chunks JOIN sources USING (source)
                WHERE chunks.memory = m.key AND (sources.audience = m.audience OR m.owner = :viewer)) AS source
        FROM json_each(:keys) wanted CROSS JOIN permitted m ON m.key = wanted.value
        JOIN texts ON texts.memory = m.key JOIN strength ON strength.memory = m.key
        LEFT JOIN outcomes ON outcomes.memory = m.key LEFT JOIN origins ON origins.memory = m.key
        ORDER BY wanted.key""",
        keys=list(keys),
    )
    rivalled = [row["key"] for row in rows if row["has_rivals"] and not row["superseded_by"]]
    latest = {key: chain[-1] for key, chain in freshness.chains(view, rivalled).items()} if rivalled else {}
    ids, drifts = ids_of(view, list(latest.values())) if latest else {}, freshness.drifts(view, keys)
    return [
        _fields_of(dict(zip(row.keys(), row, strict=True)), view.now)
        | {"outdated_by": ids.get(latest.get(row["key"], 0)), "drift": drifts.get(row["key"])}
        for row in rows
    ]


def _fields_of(row: dict[str, Any], now: int) -> dict[str, Any]:
    details = json.loads(row["details"]) if row["details"] else {}
    conversation = details.get("conversation")
    return row | {
        "tags": from_json(row["tags"]),
        "concepts": from_json(row["concepts"]),
        "source": row["source"] and json.loads(row["source"]),
        "visibility": visibility_of(row["audience"]),
        "agent_id": row["author"],
        "details": details,
        "conversation": conversation if isinstance(conversation, str) else None,
        "record": None if row["successes"] is None else track_record(row["successes"], row["failures"]),
        "layer": layer_of(row, now),
        **{name: from_millis(row[name]) for name in ("occurred_at", "created_at", "updated_at")},
    }


def last_awaited_change(view: View, after: int) -> int:
    """The position that the vector index must reach before the viewer searches. Nobody waits on a running dream."""
    row = view.row(
        """SELECT touched FROM visible WHERE touched > :after AND NOT EXISTS (
            SELECT 1 FROM (SELECT * FROM dream_changes WHERE position > touched ORDER BY position LIMIT 1) c
            JOIN dreams ON dreams.id = c.run WHERE c.position - c.span <= touched AND dreams.state = 'running'
        ) ORDER BY touched DESC LIMIT 1""",
        after=after,
    )
    return int(row[0]) if row else 0


def count_of_changes(view: View, after: int, most: int) -> int:
    return view.count(f"(SELECT 1 FROM visible WHERE touched > :after ORDER BY touched LIMIT {most:d})", after=after)


def own_changes(view: View, after: int, limit: int) -> dict[int, str]:
    """The texts, by key, of the memories that the viewer was the last to change after a position."""
    return view.pairs(
        f"""SELECT m.key, content FROM events e CROSS JOIN mentions USING (position)
        CROSS JOIN visible m ON m.key = mentions.memory CROSS JOIN texts ON texts.memory = m.key
        WHERE e.agent = :viewer AND e.position > :after AND +m.touched = e.position AND +kind NOT IN {UNSEARCHED_KINDS}
        LIMIT {limit:d}""",
        after=after,
    )


def changed_among(view: View, memory_ids: list[str], after: int) -> dict[int, str]:
    """The texts, by key, of those of some memories that were changed after a position."""
    return view.pairs(
        f"""SELECT m.key, content FROM json_each(:ids) wanted CROSS JOIN visible m ON m.id = wanted.value
        CROSS JOIN texts ON texts.memory = m.key WHERE +touched > :after AND +kind NOT IN {UNSEARCHED_KINDS}""",
        ids=memory_ids,
        after=after,
    )


def ids_of(view: View, keys: list[int]) -> dict[int, str]:
    return view.pairs(f"SELECT m.key, m.id FROM {AMONG_KEYS}", keys=keys)


def contents(view: View, keys: list[int]) -> list[str]:
    return view.column(f"SELECT content FROM {AMONG_KEYS} CROSS JOIN texts ON memory = m.key", keys=keys)


def briefs(view: View, keys: list[int]) -> list[Brief]:
    rows = view.rows(
        f"""SELECT m.id, author AS agent_id, substr(content, 1, {BRIEF_CHARACTERS}) || iif(
            length(content) > {BRIEF_CHARACTERS}, '…', '') AS content
        FROM {AMONG_KEYS} CROSS JOIN texts ON memory = m.key""",
        keys=keys,
    )
    return [Brief(**row) for row in rows]


def detail(name: str) -> str:
    return f"json_extract(details, '$.{name}')"


def select(
    view: View,
    kind: str,
    where: str = "1",
    order: str = NEWEST,
    *,
    limit: int = EVERY,
    offset: int = 0,
    selection: Selection = _CURRENT,
    **values: Any,
) -> tuple[list[int], int]:
    """Keys of the current records that meet a condition on `m` and its details, and how many come after them."""
    # The first condition lets SQLite use the index that leaves notes out.
    source = f"""visible m CROSS JOIN texts ON texts.memory = m.key
        WHERE m.kind != 'note' AND m.kind = :kind AND {selection.quick_sql(view)} AND ({where})"""
    rows, omitted = view.page(
        "m.key", source, order, limit=limit, offset=offset, kind=kind, **selection.values | values
    )
    return [row[0] for row in rows], omitted


def labelled(view: View, kind: str, labels: Sequence[str], selection: Selection = _CURRENT) -> list[int]:
    """Keys of the records with any of these labels, oldest first."""
    return view.column(
        f"""SELECT DISTINCT m.key FROM json_each(:any_of) wanted CROSS JOIN labels ON label = wanted.value
        CROSS JOIN visible m ON m.key = labels.memory WHERE m.kind = :kind AND {selection.sql} ORDER BY m.key""",
        any_of=list(labels),
        kind=kind,
        **selection.values,
    )


def with_details(view: View, keys: Sequence[int]) -> list[dict[str, Any]]:
    """A memory's fields together with its details."""
    return [each | each["details"] for each in describe(view, keys)]


def read_as(view: View, keys: Sequence[int], model: type[M]) -> list[M]:
    return [model.model_validate(each) for each in with_details(view, keys)]


def label_names(view: View, sort: str, limit: int = EVERY) -> list[str]:
    """Hidden ones too. It steps through the index from one name to the next, rather than reading every memory's."""
    return view.column(
        """, found(name) AS (
            SELECT :prefix UNION ALL SELECT (SELECT min(label) FROM labels WHERE label > name) FROM found
            WHERE name GLOB :prefix || '*' LIMIT :limit
        ) SELECT substr(name, length(:prefix) + 1) FROM found WHERE name GLOB :prefix || '?*'""",
        prefix=label(sort, ""),
        limit=limit,
    )
