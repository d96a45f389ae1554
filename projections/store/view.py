"""The one place where visibility is decided."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol, TypeVar, get_type_hints

from mindbus.core.limits import ALL_SEEING, DREAMER, MOST_COUNTED
from mindbus.core.replies import Reply
from mindbus.families.memories import SHARED_AUDIENCE, agent_audience
from mindbus.projections.store.folding import as_json

IN_AUDIENCE = """({m}.audience IN ('*', 'agent:' || :viewer) OR EXISTS (
    SELECT 1 FROM memberships own WHERE own.agent = :viewer AND own.audience = {m}.audience AND own.joined
))"""
# Those of `:keys` that the viewer may see, as `m`, in the order given.
AMONG_KEYS = "json_each(:keys) wanted CROSS JOIN visible m ON m.key = wanted.value"
# Reads select from `visible`, never from `memories`. `permitted` adds the viewer's own deleted memories.
_TEMPLATE = """
WITH permitted AS NOT MATERIALIZED (SELECT * FROM memories WHERE {condition}),
    visible AS NOT MATERIALIZED (SELECT * FROM permitted WHERE deleted_at IS NULL)
"""
_IS_KEPT = "status IS NOT 'erased'"
_MAY_SEE = f"(owner = :viewer AND {_IS_KEPT}) OR (deleted_at IS NULL AND {IN_AUDIENCE.format(m='memories')})"
_OR_JOINING = "OR (deleted_at IS NULL AND audience IN (SELECT value FROM json_each(:joining)))"
_JOINING_PRELUDE = _TEMPLATE.format(condition=f"{_MAY_SEE} {_OR_JOINING}")


# So many rows are quicker to sort than to come upon in a walk through the store.
FEW = 5000


@cache
def _prelude(*, sees_all: bool, is_past: bool) -> str:
    """A view of the past shows what could be seen then and can still be. Its database has the present as `today`."""
    condition = _IS_KEPT if sees_all else _MAY_SEE
    if is_past:
        today = condition.replace("memories.", "present.").replace("memberships", "today.memberships")
        condition = (
            f"({condition}) AND EXISTS (SELECT 1 FROM today.memories present WHERE key = memories.key AND ({today}))"
        )
    return _TEMPLATE.format(condition=condition)


class Seating(NamedTuple):
    """The seat that a viewer acts from. `since` is the position at which it began."""

    address: str = ""
    parent: str | None = None
    project: str | None = None
    since: int = 0
    keeps_to_project: bool = False


NO_SEAT = Seating()


class Tree(Protocol):
    """The viewer's working tree. Each method takes a row of `origins`."""

    repository: str

    @property
    def branch(self) -> str | None: ...

    def lacks(self, origin: sqlite3.Row) -> bool: ...

    def drift(self, origin: sqlite3.Row, ties: Sequence[sqlite3.Row]) -> str | None: ...


class View:
    """A snapshot of the store as one agent may see it at the time `now`."""

    def __init__(
        self, db: sqlite3.Connection, agent: str, now: int, *, is_past: bool = False, seat: Seating = NO_SEAT
    ) -> None:
        self.seat = seat
        # Gives the viewer's working tree, for a view of the present that is to be shown to it.
        self.tree: Callable[[], Tree | None] = lambda: None
        self.db, self.agent, self.now, self.is_past = db, agent, now, is_past
        self.sees_all = agent in ALL_SEEING
        self._prelude = _prelude(sees_all=self.sees_all, is_past=is_past)
        # The audiences of threads that the decision in hand joins, which the snapshot cannot show yet.
        self.joining: list[str] = []
        # The earlier and later rivals of each memory that was asked about.
        self.rivals: dict[int, tuple[list[int], list[int]]] = {}

    @cached_property
    def audiences(self) -> list[str]:
        """The audiences that this agent is part of. They also name its mail streams."""
        threads = self.db.execute("SELECT audience FROM memberships WHERE agent = ? AND joined", (self.agent,))
        return [SHARED_AUDIENCE, agent_audience(self.agent), *(row[0] for row in threads)]

    @property
    def keeps_secrets(self) -> str:
        """A condition on the memory `m`. One that another agent wrote for this one is read by that agent too."""
        return "1" if self.sees_all else f"(m.audience NOT GLOB 'agent:*' OR m.owner IN (:viewer, '{DREAMER}'))"

    def is_in(self, audience: str) -> bool:
        return audience in (SHARED_AUDIENCE, agent_audience(self.agent)) or bool(
            self.row("SELECT 1 FROM memberships WHERE agent = :viewer AND audience = :one AND joined", one=audience)
        )

    @cached_property
    def audiences_in_use(self) -> list[str]:
        """Without the threads that keep no memory to themselves, of which an agent may be in thousands."""
        if self.is_past:
            return self.audiences
        threads = self.db.execute(
            """SELECT audience FROM (SELECT DISTINCT audience FROM tallies WHERE audience GLOB 'thread:*')
            CROSS JOIN memberships USING (audience) WHERE agent = ? AND joined""",
            (self.agent,),
        )
        return [SHARED_AUDIENCE, agent_audience(self.agent), *(row[0] for row in threads)]

    def rows(self, sql: str, /, **values: Any) -> list[sqlite3.Row]:
        """Run a query that may use `visible`, `permitted`, `:viewer`, `:seat` and `:now`. A list is bound as JSON."""
        bound = {name: as_json(value) if type(value) is list else value for name, value in values.items()}
        bound["viewer"], bound["seat"], bound["now"] = self.agent, self.seat.address, self.now
        if self.joining and not self.sees_all:
            return self.db.execute(_JOINING_PRELUDE + sql, bound | {"joining": as_json(self.joining)}).fetchall()
        return self.db.execute(self._prelude + sql, bound).fetchall()

    def row(self, sql: str, /, **values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, **values)), None)

    def column(self, sql: str, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, **values)]

    def pairs(self, sql: str, /, **values: Any) -> dict[Any, Any]:
        return {row[0]: row[1] for row in self.rows(sql, **values)}

    def count(self, source: str, /, **values: Any) -> int:
        return int(self.rows(f"SELECT count(*) FROM {source}", **values)[0][0])

    def page(
        self, columns: str, source: str, order: str, /, *, limit: int, offset: int = 0, **values: Any
    ) -> tuple[list[sqlite3.Row], int]:
        """Some rows, and how many come after them, up to MOST_COUNTED."""
        rows = self.rows(f"SELECT {columns} FROM {source} ORDER BY {order} LIMIT {limit:d} OFFSET {offset:d}", **values)
        later = f"(SELECT 1 FROM {source} LIMIT {MOST_COUNTED} OFFSET {offset + limit:d})"
        return rows, 0 if len(rows) < limit else self.count(later, **values)

    def fewest(self, queries: Sequence[str], /, **values: Any) -> str | None:
        """The query with the fewest rows, if they are few. Each must be answered by an index."""
        best, most = None, FEW
        for query in queries:
            if (count := self.count(f"({query} LIMIT {most + 1})", **values)) <= most:
                best, most = query, count
        return best

    def permitted_of(self, rows: str) -> str:
        """A query for those of some rows, which stand for memories, that the viewer is permitted."""
        return f"SELECT * FROM {rows} memories WHERE {_IS_KEPT if self.sees_all else _MAY_SEE}"


def readers_of(audience: str, owner: str) -> list[str]:
    """The same rule for stores that cannot run SQL: a viewer needs one of these among its audiences."""
    return [audience] if audience == SHARED_AUDIENCE else [audience, agent_audience(owner)]


Read = TypeVar("Read", bound=Callable[[View, Any], Reply])
READS: dict[type, Callable[[View, Any], Reply]] = {}


def reads(read: Read) -> Read:
    """Serve the operation that takes this `request` from a view that has caught up, with no handler."""
    READS[get_type_hints(read)["request"]] = read
    return read
