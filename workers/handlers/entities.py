"""Naming, finding and merging entities."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from mindbus.core.replies import Receipt
from mindbus.core.times import stamp
from mindbus.errors import Conflict, InvalidInput
from mindbus.families.entities import (
    Entities,
    EntityAlias,
    EntityCreate,
    EntityDetails,
    EntityGet,
    EntityMerge,
    EntityObserve,
    EntityReceipt,
    EntityRelate,
    EntitySearch,
    Related,
    Timed,
)
from mindbus.families.memories import MemorySuperseded
from mindbus.families.recall import Recall
from mindbus.projections import lookup, records
from mindbus.projections.families import entities
from mindbus.projections.search.phrases import name_key
from mindbus.projections.search.selection import Selection, label
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.facts import Facts, entity_named
from mindbus.workers.records import audience_wanted, details_of, keep, paragraphs, rewrite
from mindbus.workers.remembering import Parts
from mindbus.workers.searching import LEAST_SCORE, search

ENTITY_SALIENCE = 0.6
FACTS_IN_A_LIST = 20


@handles
def entity_create(call: Call, request: EntityCreate) -> EntityReceipt:
    project = request.project or call.default_project()

    def decide(decision: Decision) -> EntityReceipt:
        audience = audience_wanted(decision, request)
        names, properties = [request.name, *request.aliases], dict(request.properties or {})
        known = _known_to(decision, request.name, audience)
        details = details_of(known) if known else {"names": [], "entity_type": request.entity_type, "properties": {}}
        if details["entity_type"] != request.entity_type:
            raise Conflict(f"{request.name!r} names a {details['entity_type']} already. Choose another name.")
        details |= {"names": _distinct([*details["names"], *names]), "properties": details["properties"] | properties}
        _require_free(decision, request.aliases, audience, known["id"] if known else None)
        if known:
            rewrite(decision, known, _text(details), details)
            facts = Facts.of(decision, known, request, project)
        else:
            parts = Parts(details, identity=name_key(request.name))
            fields = {"memory_type": "semantic", "salience": ENTITY_SALIENCE}
            stored = keep(decision, request, project, "entity", _text(details), parts, **fields)
            facts = Facts(decision, details | {"id": stored.id, "audience": audience}, [], request, project)
        return facts.observe(request.observations, Timed()).model_copy(update={"duplicate": bool(known)})

    return call.commit(EntityReceipt, decide)


@handles
def entity_get(call: Call, request: EntityGet) -> EntityDetails:
    at = None if request.history else stamp(request.at or call.now())
    with call.view() as view:
        key = entity_named(view, request.identifier)["key"]
        return EntityDetails(**vars(entities.describe(view, key, call.now(), at, request.limit)))


@handles
def entity_observe(call: Call, request: EntityObserve) -> EntityReceipt:
    project = request.project or call.default_project()

    def decide(decision: Decision) -> EntityReceipt:
        facts = Facts.of(decision, entity_named(decision.view, request.identifier), request, project)
        return facts.observe(request.observations, request)

    return call.commit(EntityReceipt, decide)


@handles
def entity_relate(call: Call, request: EntityRelate) -> Related:
    project = request.project or call.default_project()

    def decide(decision: Decision) -> Related:
        source, target = (
            Facts.of(decision, entity_named(decision.view, name), request, project)
            for name in (request.from_entity, request.to_entity)
        )
        if source.entity["id"] == target.entity["id"]:
            raise InvalidInput("An entity cannot be related to itself. Give two different ones.")
        fact_id = source.relate(request.relation, target, request, replaces=request.replaces)
        ends = {"from_id": source.entity["id"], "to_id": target.entity["id"]}
        return Related.model_validate(ends | {"id": fact_id, "relation": request.relation, "warnings": source.warnings})

    return call.commit(Related, decide)


@handles
def entity_search(call: Call, request: EntitySearch) -> Entities:
    selection = Selection(labels=[label("entity_type", request.entity_type)] if request.entity_type else [])
    hits = []
    if request.query:
        recall = Recall(request.query, top_k=5 * request.limit, min_score=LEAST_SCORE)
        hits = search(call, recall, Selection(labels=selection.labels, kinds=["entity", "fact"]))
    with call.view() as view:
        if request.query:
            keys = entities.named(view, request.query) + entities.told_of(view, map(vars, hits))
            keys = selection.among(view, list(dict.fromkeys(keys)))
            keys, omitted = keys[: request.limit], len(keys[request.limit :])
        else:
            keys, omitted = records.select(view, "entity", limit=request.limit, selection=selection)
        items = [entities.describe(view, key, call.now(), stamp(call.now()), FACTS_IN_A_LIST) for key in keys]
    return Entities(items=items, omitted=omitted)


@handles
def entity_alias(call: Call, request: EntityAlias) -> EntityReceipt:
    def decide(decision: Decision) -> EntityReceipt:
        row = decision.memory(entity_named(decision.view, request.identifier)["id"])
        details = details_of(row)
        name, *aliases = details["names"]
        if request.remove:
            unwanted = set(map(name_key, request.aliases))
            if not unwanted <= set(map(name_key, aliases)):
                raise InvalidInput(f"Only its own aliases can be taken away: {', '.join(aliases) or 'none':.200}.")
            details["names"] = [name, *(alias for alias in aliases if name_key(alias) not in unwanted)]
        else:
            _require_free(decision, request.aliases, row["audience"], row["id"])
            details["names"] = _distinct([name, *aliases, *request.aliases])
        rewrite(decision, row, _text(details), details)
        entity = entities.describe(decision.view, row["key"], decision.now, None, records.EVERY)
        added = details["names"][len(aliases) + 1 :]
        return EntityReceipt(id=row["id"], name=name, added=added, total_observations=len(entity.observations))

    return call.commit(EntityReceipt, decide)


@handles
def entity_merge(call: Call, request: EntityMerge) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        kept, duplicate = (entity_named(decision.view, name)["id"] for name in (request.identifier, request.duplicate))
        if kept == duplicate:
            raise InvalidInput("Those are one entity already. Give two different ones, by id if they share a name.")
        if decision.memory(kept)["audience"] != decision.memory(duplicate)["audience"]:
            raise Conflict(
                "Those two are not seen by the same agents. Give them one visibility with share_memory first."
            )
        decision.emit(MemorySuperseded(id=duplicate, by=kept))
        return Receipt(id=kept)

    return call.commit(Receipt, decide)


def _known_to(decision: Decision, name: str, audience: str) -> sqlite3.Row | None:
    ids = lookup.of_audience(decision.view, entities.named(decision.view, name), audience)
    return next(map(decision.memory, ids), None)


def _require_free(decision: Decision, aliases: Sequence[str], audience: str, entity_id: str | None) -> None:
    for alias in aliases:
        if (other := _known_to(decision, alias, audience)) and other["id"] != entity_id:
            raise Conflict(f"{alias!r} names {other['id']} already. If they are the same, use entity_merge.")


def _distinct(names: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())


def _text(details: dict[str, Any]) -> str:
    name, *aliases = details["names"]
    properties = "\n".join(f"{key}: {value}" for key, value in details["properties"].items())
    return paragraphs(f"{name} ({details['entity_type']})", properties, also_called=", ".join(aliases))
