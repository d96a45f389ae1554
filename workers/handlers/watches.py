"""Watches. They are matched as their agent reads its mail, in its own view, so they cost a writer nothing."""

import sqlite3
from functools import partial

from mindbus.core.replies import Receipt, Reply
from mindbus.errors import InvalidInput
from mindbus.families.memories import Filters, MemoryDeleted, Storing, agent_audience, memory_subject
from mindbus.families.messages import WatchMatched
from mindbus.families.recall import Recall
from mindbus.families.triggers import Watch, WatchAdd, WatchAdvanced, Watches, WatchList, WatchRemove
from mindbus.projections import lookup, records
from mindbus.projections.families import triggers
from mindbus.projections.search.selection import Selection
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.records import keep, paragraphs, record_of
from mindbus.workers.remembering import Parts
from mindbus.workers.searching import search, will_be_embedded_later

BATCH = 200
NOTICE = "A new memory matches a watch."


@handles
def watch_add(call: Call, request: WatchAdd) -> Receipt:
    if not (request.query or request.tags or request.project):
        raise InvalidInput("There is nothing to watch for. Give a query, tags or a project.")
    details: dict[str, object] = {"query": request.query, "min_score": request.min_score}
    details |= {"watched_tags": sorted(request.tags), "watched_project": request.project}
    text = paragraphs("Watch", query=request.query, tags=", ".join(request.tags), project=request.project)

    def decide(decision: Decision) -> Receipt:
        for watch in records.read(decision.view, triggers.own_watches(decision.view)[0], decision.now, Watch):
            if all((getattr(watch, name) or None) == (value or None) for name, value in details.items()):
                return Receipt(id=watch.id)
        return Receipt(id=keep(decision, Storing(visibility="private"), None, "watch", text, Parts(details)).id)

    return call.commit(Receipt, decide)


@handles
def watch_list(call: Call, request: WatchList) -> Watches:
    with call.view() as view:
        keys, omitted = triggers.own_watches(view, request.limit)
        return Watches(items=records.read(view, keys, call.now(), Watch), omitted=omitted)


@handles
def watch_remove(call: Call, request: WatchRemove) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        decision.require_owner(record_of(decision, request.watch_id, "watch"), "remove")
        decision.emit(MemoryDeleted(id=request.watch_id))
        return Receipt(id=request.watch_id)

    return call.commit(Receipt, decide)


def deliver_matches(call: Call) -> bool:
    """Post to the caller's inbox what is new to its watches. Tells whether it has any."""
    with call.view() as view:
        keys, _ = triggers.own_watches(view)
        watches = records.read(view, keys, call.now(), Watch) if keys else []
    for key, watch in zip(keys, watches, strict=True):
        while _advance(call, key, watch):
            call.check_interruption()
    return bool(keys)


def _advance(call: Call, key: int, watch: Watch) -> bool:
    """Tells whether to look further: there is more, and nothing to read so far."""
    watched = Selection.of(Filters(project=watch.watched_project, tags=watch.watched_tags))
    with call.view() as view:
        after = triggers.looked_through(view, key)
        news = triggers.news(view, watched, after, BATCH)
    matches = news
    if news and watch.query:
        # Each memory is looked at once, so a match by meaning alone would be missed for good.
        if will_be_embedded_later(call, news[-1]["audience_since"]):
            return False
        among = Selection(keys=[row["key"] for row in news])
        wanted = {hit.id for hit in search(call, Recall(watch.query, top_k=BATCH, min_score=watch.min_score), among)}
        matches = [row for row in news if row["id"] in wanted]
    if news:
        decide = partial(_post, watch.id, after, news[-1]["audience_since"], matches)
        call.commit(Reply, decide, part=f"{watch.id} {after}")
    return len(news) == BATCH and not matches


def _post(watch_id: str, after: int, through: int, matches: list[sqlite3.Row], decision: Decision) -> Reply:
    watch = lookup.find(decision.view, watch_id)
    # Another process with this name may have been quicker.
    if watch is None or triggers.looked_through(decision.view, watch["key"]) != after:
        return Reply()
    decision.emit(WatchAdvanced(id=watch_id, through=through))
    for row in matches:
        if lookup.find(decision.view, row["id"]) and not triggers.was_noticed(decision.view, row["key"]):
            decision.relied_on.add(memory_subject(row["id"]))
            decision.emit(
                WatchMatched(
                    id=decision.new_id(),
                    kind="notice",
                    content=NOTICE,
                    memory_type="episodic",
                    salience=0,
                    audience=agent_audience(decision.agent),
                    occurred_at=decision.now,
                    author=row["author"],
                    in_reply_to=row["id"],
                    details={"watch_id": watch_id},
                )
            )
    return Reply()
