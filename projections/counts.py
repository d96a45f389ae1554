"""Counts over what a viewer may see."""

import sqlite3
from collections import Counter

from mindbus.projections.forgetting import ACCESSES_TO_LONG_TERM, AGE_FOR_LONG_TERM, layer_at
from mindbus.projections.search.selection import label
from mindbus.projections.view import View

_TAGGED = "labels CROSS JOIN visible m ON m.key = memory WHERE label GLOB 'tag:*'"


def by_column(view: View, column: str) -> dict[str, int]:
    return {row[0]: row[1] for row in view.rows(f"SELECT {column}, count(*) FROM visible GROUP BY 1 ORDER BY 2 DESC")}


def by_layer(view: View, now: int) -> dict[str, int]:
    rows = view.rows(
        f"""SELECT layer, min(access_count - settled_count, {ACCESSES_TO_LONG_TERM}), created_at <= :grown, count(*)
        FROM visible JOIN strength ON memory = key GROUP BY 1, 2, 3""",
        grown=now - AGE_FOR_LONG_TERM,
    )
    layers: Counter[str] = Counter()
    for layer, accesses, is_grown, count in rows:
        layers[layer_at(layer, accesses, now - AGE_FOR_LONG_TERM * is_grown, now)] += count
    return dict(layers)


def by_link_type(view: View) -> dict[str, int]:
    rows = view.rows(
        """SELECT link_type, count(*) FROM links CROSS JOIN visible s ON s.key = source
        CROSS JOIN visible t ON t.key = target GROUP BY 1 ORDER BY 2 DESC"""
    )
    return {row[0]: row[1] for row in rows}


def mean_arousal(view: View) -> float:
    return round(float(view.rows("SELECT coalesce(avg(arousal), 0) FROM visible")[0][0]), 3)


def tags(view: View, limit: int, offset: int) -> tuple[list[sqlite3.Row], int]:
    counted = f"(SELECT substr(label, 5) AS name, count(*) AS count FROM {_TAGGED} GROUP BY label)"
    return view.page("name, count", counted, "count DESC, name", limit=limit, offset=offset)


def tagged(view: View, names: list[str], limit: int) -> list[str]:
    """Ids of editable memories with any of these tags."""
    rows = view.rows(
        f"""SELECT DISTINCT m.id FROM {_TAGGED} AND label IN (SELECT value FROM json_each(:labels))
        AND kind != 'message' LIMIT {limit:d}""",
        labels=[label("tag", name) for name in names],
    )
    return [row[0] for row in rows]
