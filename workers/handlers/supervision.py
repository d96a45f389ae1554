"""What needs a person's attention."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

from mindbus.core.limits import OWNER
from mindbus.core.replies import Listing
from mindbus.core.times import DAY, HOUR, from_millis
from mindbus.families.failures import KnownError
from mindbus.families.leases import Place
from mindbus.families.memories import Memory
from mindbus.families.messages import SentMessage
from mindbus.families.supervision import Attention, Correction, Matters, Presence, Section, Stop
from mindbus.families.tasks import Task
from mindbus.projections.families import failures, leases, messages, seats, supervision, tasks, truth
from mindbus.projections.reads import freshness, lookup
from mindbus.projections.store.view import View
from mindbus.workers.readers.code.drifting import WorkingTree
from mindbus.workers.rules.leases import touches
from mindbus.workers.runtime.call import EXPLAINING_SECONDS, Call
from mindbus.workers.runtime.dispatch import handles

T = TypeVar("T")

RECURRING = 3
MOST_EDITED = 20
# Of each project's notes on code, the weightiest are checked.
MOST_CHECKED = 1000


@handles
def attention(call: Call, request: Attention) -> Matters:
    with call.view() as view:
        wanted = request.sections or get_args(Section)
        return Matters.model_validate(
            {name: _SECTIONS[name](view, request.limit, request.offset, call) for name in wanted}
        )


def _part(items: Sequence[T], limit: int, offset: int) -> dict[str, Any]:
    return {"items": items[offset : offset + limit], "omitted": len(items[offset + limit :])}


def _present(view: View, limit: int, offset: int, call: Call) -> Listing[Presence]:
    called = call.last_calls if call.caller.as_of is None else {}
    seated = [
        dict(row) | {"id": row["address"], "seen_at": max(row["seen_at"], called.get(row["address"], 0))}
        for row in seats.live(view)
    ]
    held, others = leases.live(view), view.rows("SELECT id, last_seen FROM agents WHERE last_seen NOT NULL")
    claimed, leased = defaultdict(list), defaultdict(list)
    for claim in tasks.held(view, [name for name, _ in others]):
        claimed[claim["seat"] or claim["agent"]].append(claim["id"])
    for lease in held:
        leased[lease.holder].append(lease.path)
    at_work = [
        {"id": name, "agent": name, "seen_at": at}
        for name, at in others
        if name in claimed or name in leased or (at > view.now - HOUR and not seats.has_had_any(view, name))
    ]
    part = _part(sorted(seated + at_work, key=lambda each: ("address" not in each, str(each["id"]))), limit, offset)
    edited = f"SELECT path FROM touches WHERE seat = :address ORDER BY path LIMIT {MOST_EDITED}"
    items = [
        Presence(
            **each | {"agent_id": each["agent"], "seen_at": from_millis(each["seen_at"])},
            tasks=lookup.briefs(view, list(lookup.keys_of(view, claimed[each["id"]]).values())),
            leases=leased[each["id"]],
            edited=view.column(edited, address=each["id"]),
        )
        for each in part["items"]
    ]
    return Listing[Presence](items=items, omitted=part["omitted"])


def _questions(view: View, limit: int, offset: int, call: Call) -> Listing[SentMessage]:
    order = f"""EXISTS (SELECT 1 FROM envelopes WHERE message = m.key AND recipient = '{OWNER}') DESC,
        {lookup.detail("awaits_reply")} IS 1 DESC, m.key DESC"""
    return messages.listed(view, messages.IS_OPEN_QUESTION, limit, offset, order)


def _mail(view: View, limit: int, offset: int, call: Call) -> Listing[SentMessage]:
    unread = f"m.key IN (SELECT message FROM envelopes WHERE recipient = '{OWNER}' AND unread)"
    return messages.listed(view, f"{unread} AND NOT ({messages.IS_OPEN_QUESTION})", limit, offset)


def _lapsed(view: View, limit: int, offset: int, call: Call) -> Listing[Task]:
    keys, omitted = tasks.lapsed(view, view.now - DAY, limit, offset)
    return Listing[Task](items=tasks.describe(view, keys), omitted=omitted)


def _stopped(view: View, limit: int, offset: int, call: Call) -> Listing[Stop]:
    held = leases.live(view)
    found: dict[tuple[str, leases.Held], Stop] = {}
    for row in supervision.stops_at(view, list({each.holder for each in held}), view.now - DAY):
        place = Place(project=row["project"], path=row["path"], is_file=True)
        if lease := next((each for each in held if each.holder == row["holder"] and touches(each, [place])), None):
            own = {"id": row["stopped"], "at": from_millis(row["at"]), "paths": [], "lease": lease.lease}
            first = Stop.model_validate(dict(row) | own)
            found.setdefault((row["stopped"], lease), first).paths.append(row["path"])
    return Listing[Stop](**_part(list(found.values()), limit, offset))


def _corrections(view: View, limit: int, offset: int, call: Call) -> Listing[Correction]:
    keys, omitted = freshness.seemingly_outdated(view, limit, offset)
    older = [each for each in lookup.as_memories(view, keys) if each.outdated_by]
    newer = lookup.as_memories(view, list(lookup.keys_of(view, [str(each.outdated_by) for each in older]).values()))
    by_id = {each.id: each for each in newer}
    return Listing[Correction](
        items=[Correction(older=each, newer=by_id[str(each.outdated_by)]) for each in older], omitted=omitted
    )


def _drifted(view: View, limit: int, offset: int, call: Call) -> Listing[Memory]:
    """By each project's main checkout on this host. The past has no files to look at."""
    found: dict[int, str] = {}
    for path in () if call.caller.as_of is not None else truth.checkouts(view):
        there = View(view.db, view.agent, view.now)
        tree = WorkingTree(Path(path), EXPLAINING_SECONDS)
        there.tree = lambda tree=tree: tree  # type: ignore[misc]
        found |= freshness.drifts(there, truth.tied_to(there, None, MOST_CHECKED), or_branch=False)
    part = _part(sorted(found, reverse=True), limit, offset)
    items = [
        Memory.model_validate(each | {"drift": found[each["key"]]}) for each in lookup.describe(view, part["items"])
    ]
    return Listing[Memory](items=items, omitted=part["omitted"])


def _errors(view: View, limit: int, offset: int, call: Call) -> Listing[KnownError]:
    return failures.totalled(view, "open", None, limit, offset, at_least=RECURRING)


_SECTIONS: dict[str, Callable[[View, int, int, Call], Listing[Any]]] = {
    "present": _present,
    "questions": _questions,
    "mail": _mail,
    "lapsed": _lapsed,
    "stopped": _stopped,
    "corrections": _corrections,
    "drifted": _drifted,
    "errors": _errors,
}
