"""Journal events, their chains of cause, and decisions."""

from collections.abc import Iterator
from typing import Any

from mindbus.core.replies import Receipt
from mindbus.core.times import HOUR, from_millis
from mindbus.errors import Conflict
from mindbus.families.journal import (
    Chaining,
    DecisionAdd,
    Epoch,
    Epochs,
    EventAdd,
    EventLink,
    EventSearch,
    JournalEvent,
    JournalEvents,
    TemporalCauses,
    TemporalChain,
    TemporalContext,
    TemporalEffects,
)
from mindbus.families.links import LinkSet, link_id
from mindbus.families.memories import Remembered
from mindbus.families.recall import Recall
from mindbus.projections import lookup, records
from mindbus.projections.families import links
from mindbus.projections.search.selection import Selection, label
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.records import keep, link_mentions, paragraphs, record_of
from mindbus.workers.remembering import Parts
from mindbus.workers.searching import LEAST_SCORE, record_returned, search

DECISION_SALIENCE = 0.8
CAUSE_WEIGHT = 0.9
EPOCH_GAP = 48 * HOUR
EPOCHS_SHOWN = 10

# For each event reached: its depth, the link's relation, and the id of the event that it was reached from.
Chain = dict[int, dict[str, Any]]


@handles
def event_add(call: Call, request: EventAdd) -> Receipt:
    project = request.project or call.default_project()
    text = paragraphs(request.summary, request.detail)
    details = {"event_type": request.event_type, "summary": request.summary, "detail": request.detail}

    def decide(decision: Decision) -> Receipt:
        if request.caused_by:
            record_of(decision, request.caused_by, "event")
        event = keep(
            decision,
            request,
            project,
            "event",
            text,
            Parts(details),
            memory_type="episodic",
            salience=request.importance,
            occurred_at=request.occurred_at,
            tags=request.tags,
        )
        if request.caused_by:
            decision.emit(_cause(request.caused_by, event.id, "causes", CAUSE_WEIGHT))
        link_mentions(decision, event, text)
        return Receipt(id=event.id)

    return call.commit(Receipt, decide)


@handles
def event_search(call: Call, request: EventSearch) -> JournalEvents:
    facets = {"event_type": request.event_type, "project": request.project}
    selection = Selection(kinds=["event"], labels=[label(name, value) for name, value in facets.items() if value])
    hits = (
        search(call, Recall(request.query, top_k=request.limit, min_score=LEAST_SCORE), selection)
        if request.query
        else []
    )
    with call.view() as view:
        if request.query:
            keys, omitted = list(lookup.keys_of(view, (hit.id for hit in hits)).values()), 0
        else:
            keys, omitted = records.select(view, "event", limit=request.limit, selection=selection)
        events = described(view, {key: {} for key in keys}, call.now())
    record_returned(call, hits)
    return JournalEvents(items=events, omitted=omitted)


@handles
def event_link(call: Call, request: EventLink) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        cause, effect = (record_of(decision, id_, "event") for id_ in (request.cause_event_id, request.effect_event_id))
        if cause["key"] == effect["key"] or cause["key"] in dict(_walk(decision.view, effect["key"], 1, records.EVERY)):
            raise Conflict(f"That would make {cause['id']} its own cause. Check the order of the two ids.")
        decision.emit(_cause(cause["id"], effect["id"], request.relation, request.confidence))
        return Receipt(id=link_id(cause["id"], effect["id"], "causal"))

    return call.commit(Receipt, decide)


@handles
def temporal_causes(call: Call, request: TemporalCauses) -> JournalEvents:
    return _chain(call, request, 1)


@handles
def temporal_effects(call: Call, request: TemporalEffects) -> JournalEvents:
    return _chain(call, request, -1)


@handles
def temporal_chain(call: Call, request: TemporalChain) -> JournalEvents:
    return _chain(call, request, -1, 1)


@handles
def temporal_context(call: Call, request: TemporalContext) -> Epochs:
    with call.view() as view:
        rows = view.rows(
            f"""SELECT min(at), max(at), count(*) FROM (
                SELECT at, total(is_first) OVER (ORDER BY at) AS epoch FROM (
                    SELECT occurred_at AS at,
                        occurred_at - lag(occurred_at) OVER (ORDER BY occurred_at) >= :gap AS is_first
                    FROM visible WHERE kind != 'note' AND kind = 'event' AND (:project IS NULL OR project = :project)
                )
            ) GROUP BY epoch ORDER BY epoch DESC LIMIT {EPOCHS_SHOWN}""",
            gap=EPOCH_GAP,
            project=request.project,
        )
    epochs = [Epoch(started_at=from_millis(first), ended_at=from_millis(last), events=n) for first, last, n in rows]
    return Epochs(now=from_millis(call.now()), epochs=epochs)


@handles
def decision_add(call: Call, request: DecisionAdd) -> Remembered:
    project = request.project or call.default_project()
    details = {"title": request.title, "rationale": request.rationale, "alternatives": request.alternatives}
    text = paragraphs(request.title, rationale=request.rationale, alternatives=request.alternatives)

    def decide(decision: Decision) -> Remembered:
        decided = keep(
            decision,
            request,
            project,
            "decision",
            text,
            Parts(details),
            memory_type="semantic",
            salience=DECISION_SALIENCE,
            supersedes=request.supersedes,
            tags=request.tags,
        )
        link_mentions(decision, decided, text)
        return decided

    return call.commit(Remembered, decide)


def described(view: View, chain: Chain, now: int) -> list[JournalEvent]:
    causes = {row["here"]: row["id"] for row in reversed(links.causal(view, list(chain), forwards=False))}
    return [
        JournalEvent.model_validate(
            each | chain[each["key"]] | {"importance": each["salience"], "caused_by_event_id": causes.get(each["key"])}
        )
        for each in records.fields(view, list(chain), now)
    ]


def _cause(cause_id: str, effect_id: str, relation: str, weight: float) -> LinkSet:
    return LinkSet(source_id=cause_id, target_id=effect_id, link_type="causal", relation=relation, weight=weight)


def _chain(call: Call, request: Chaining, *directions: int) -> JournalEvents:
    with call.view() as view:
        start = record_of(view, request.event_id, "event")["key"]
        found = [step for direction in directions for step in _walk(view, start, direction, request.depth)]
        found += [(start, {"depth": 0})] * (len(directions) > 1)
        nearest = sorted(found, key=lambda step: abs(step[1]["depth"]))[: request.limit]
        if len(directions) > 1:
            nearest.sort(key=lambda step: step[1]["depth"])
        return JournalEvents(items=described(view, dict(nearest), call.now()), omitted=len(found) - len(nearest))


def _walk(view: View, start: int, direction: int, depth: int) -> Iterator[tuple[int, dict[str, Any]]]:
    reached, edge, distance = {start}, [start], 0
    while edge and (distance := distance + 1) <= depth:
        rows, edge = links.causal(view, edge, forwards=direction > 0), []
        for row in rows:
            if row["key"] not in reached:
                reached.add(row["key"])
                edge.append(row["key"])
                yield (
                    row["key"],
                    {"depth": direction * distance, "relation": row["relation"], "via_event_id": row["via"]},
                )
