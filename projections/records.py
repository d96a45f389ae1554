"""Finding records of a kind, and reading them as their family's model."""

from collections.abc import Sequence
from typing import Any, TypeVar

from mindbus.core.replies import Model
from mindbus.projections import lookup
from mindbus.projections.search.selection import Selection
from mindbus.projections.view import View

M = TypeVar("M", bound=Model)
NEWEST = "m.occurred_at DESC, m.key DESC"
EVERY = 10**9
_CURRENT = Selection()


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
    rows = view.rows(
        f"""SELECT DISTINCT m.key FROM json_each(:any_of) wanted CROSS JOIN labels ON label = wanted.value
        CROSS JOIN visible m ON m.key = labels.memory WHERE m.kind = :kind AND {selection.sql} ORDER BY m.key""",
        any_of=list(labels),
        kind=kind,
        **selection.values,
    )
    return [row[0] for row in rows]


def fields(view: View, keys: Sequence[int], now: int) -> list[dict[str, Any]]:
    """A memory's fields together with its details."""
    return [each | each["details"] for each in lookup.describe(view, keys, now)]


def read(view: View, keys: Sequence[int], now: int, model: type[M]) -> list[M]:
    return [model.model_validate(each) for each in fields(view, keys, now)]
