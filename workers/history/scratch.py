"""A few memories' own events, folded apart: to see each version, or what would be if some had never happened."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress

from mindbus.core.events import Record
from mindbus.core.limits import OWNER
from mindbus.log.event_log import EventLog
from mindbus.projections import folding
from mindbus.projections.database import lay_out
from mindbus.projections.view import View

READ_AT_ONCE = 500
# These change nothing that is ever restored, and there can be very many.
_PASSING = ("memory.accessed", "message.delivered", "message.read", "dream.changed", "watch.advanced")


def read_records(log: EventLog, positions: Collection[int]) -> Iterator[Record]:
    ordered = sorted(positions)
    for start in range(0, len(ordered), READ_AT_ONCE):
        yield from (entry.decode() for entry in log.read_at(ordered[start : start + READ_AT_ONCE]))


def positions_about(view: View, keys: Collection[int]) -> set[int]:
    rows = view.rows(
        f"""SELECT position FROM json_each(:keys) wanted CROSS JOIN mentions ON memory = wanted.value
        CROSS JOIN events USING (position) WHERE events.type NOT IN {_PASSING}""",
        keys=list(keys),
    )
    return {row[0] for row in rows}


def keys_in(view: View, positions: Collection[int]) -> set[int]:
    """The memories that some events tell of. A key is the position of the event that stored its memory."""
    rows = view.rows(
        f"""SELECT memory FROM json_each(:positions) wanted CROSS JOIN events ON events.position = wanted.value
        CROSS JOIN mentions USING (position) WHERE events.type NOT IN {_PASSING}""",
        positions=list(positions),
    )
    return {row[0] for row in rows}


class Scratch:
    """Its view sees everything. An event about a memory that is not here is passed over."""

    def __init__(self) -> None:
        db = sqlite3.connect(":memory:", isolation_level=None)
        lay_out(db, "")
        db.row_factory = sqlite3.Row
        self.view = View(db, OWNER)

    def apply(self, record: Record) -> None:
        with suppress(folding.UnknownMemory):
            folding.apply(self.view.db, [record])

    def close(self) -> None:
        self.view.db.close()
