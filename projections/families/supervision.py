"""What the hooks gave and stopped, and the captured conversations."""

import json
import sqlite3

from mindbus.core.events import Record
from mindbus.core.replies import Listing
from mindbus.core.times import DAY, from_millis
from mindbus.families.hooks import ContextGiven
from mindbus.families.leases import EditStopped
from mindbus.families.supervision import (
    Briefing,
    Briefings,
    CapturedConversation,
    Cost,
    ListBriefings,
    ListConversations,
)
from mindbus.projections.reads import lookup
from mindbus.projections.store.folding import as_json, folds, table
from mindbus.projections.store.view import View, reads

COSTED = 7 * DAY

table(
    "briefings",
    """position INTEGER PRIMARY KEY, at INTEGER NOT NULL, agent TEXT NOT NULL, seat TEXT NOT NULL, step TEXT NOT NULL,
    tokens INTEGER NOT NULL, ids TEXT NOT NULL""",
    "(at)",
    rowid=True,
)
# The latest time that each was stopped at each path.
table(
    "stops",
    """stopped TEXT, holder TEXT, project TEXT, path TEXT, at INTEGER NOT NULL, action TEXT NOT NULL,
    warned INTEGER NOT NULL, PRIMARY KEY (stopped, holder, project, path)""",
    "(holder, at)",
)


@folds
def brief(db: sqlite3.Connection, record: Record, event: ContextGiven) -> None:
    db.execute(
        "INSERT INTO briefings VALUES (?, ?, ?, ?, ?, ?, ?)",
        (record.position, record.at, record.agent, event.seat, event.step, event.tokens, as_json(event.ids)),
    )


@folds
def stop(db: sqlite3.Connection, record: Record, event: EditStopped) -> None:
    who = event.seat or record.agent, event.holder, event.project
    rows = [(*who, path, record.at, event.action, event.warned) for path in event.paths]
    db.executemany("INSERT OR REPLACE INTO stops VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def stops_at(view: View, holders: list[str], since: int) -> list[sqlite3.Row]:
    """The latest first. A seat that has ended is stopped no more."""
    return view.rows(
        """SELECT stops.* FROM json_each(:holders) wanted CROSS JOIN stops ON holder = wanted.value AND at >= :since
        WHERE NOT EXISTS (SELECT 1 FROM seats WHERE address = stopped AND ended_at NOT NULL) ORDER BY at DESC""",
        holders=holders,
        since=since,
    )


@reads
def list_briefings(view: View, request: ListBriefings) -> Briefings:
    rows, omitted = view.page(
        "*",
        "briefings WHERE :who IS NULL OR :who IN (agent, seat)",
        "position DESC",
        limit=request.limit,
        offset=request.offset,
        who=request.agent_filter,
    )
    items = []
    for row in rows:
        ids = list(dict.fromkeys(json.loads(row["ids"])))
        shown = lookup.briefs(view, list(lookup.keys_of(view, ids).values()))
        told = {"at": from_millis(row["at"]), "memories": shown, "gone": len(ids) - len(shown)}
        items.append(Briefing.model_validate(dict(row) | told))
    costs = view.rows(
        """SELECT agent AS agent_id, count(*) AS times, sum(tokens) AS tokens FROM briefings WHERE at > :since
        GROUP BY +agent ORDER BY 3 DESC""",
        since=view.now - COSTED,
    )
    return Briefings(items=items, omitted=omitted, costs=[Cost(**row) for row in costs])


@reads
def list_conversations(view: View, request: ListConversations) -> Listing[CapturedConversation]:
    exchanges = "steps CROSS JOIN visible e ON e.key = steps.memory WHERE episode = {} AND e.kind = 'exchange'"
    keys, omitted = lookup.select(
        view,
        "episode",
        f"""{lookup.detail("client")} NOT NULL AND (:project IS NULL OR m.project = :project)
        AND EXISTS (SELECT 1 FROM {exchanges.format("m.key")})""",
        project=request.project,
        limit=request.limit,
        offset=request.offset,
    )
    items = []
    for fields in lookup.with_details(view, keys):
        first, count = view.rows(f"SELECT min(e.key), count(*) FROM {exchanges.format(':key')}", key=fields["key"])[0]
        own = {"id": fields["conversation"], "started_at": fields["occurred_at"], "exchanges": count}
        items.append(CapturedConversation(**fields | own, opening=lookup.briefs(view, [first])[0]))
    return Listing[CapturedConversation](items=items, omitted=omitted)
