"""Storing new memories, one or many."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from mindbus.core.times import to_millis
from mindbus.errors import InvalidInput, MindbusError
from mindbus.families.links import LinkSet
from mindbus.families.memories import (
    SHARED_AUDIENCE,
    BulkOutcome,
    BulkOutcomes,
    MemoryOperations,
    MemoryRepeated,
    MemoryStored,
    MemorySuperseded,
    Remember,
    Remembered,
    RememberMany,
    Similar,
    agent_audience,
    memory_subject,
    text_subject,
    thread_audience,
)
from mindbus.projections import lookup
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.encoding import Surroundings, concepts_of, text_readings
from mindbus.workers.estimates import estimate_salience, estimate_type

CONTEXT_LINK_WEIGHT = 0.5
# One append blocks Redis while it runs, so a bulk write goes in parts.
PART_ITEMS = 200
PART_CHARACTERS = 1_000_000


def fingerprint_of(kind: str, audience: str, content: str) -> str:
    """Equal only for the very same text, of the same kind, for the same audience."""
    return hashlib.sha256(f"{kind}\n{audience}\n{content}".encode()).hexdigest()[:24]


def audience_for(visibility: str, agent: str, thread: str | None) -> str:
    if visibility != "thread":
        return SHARED_AUDIENCE if visibility == "shared" else agent_audience(agent)
    if thread is None:
        raise InvalidInput("Visibility 'thread' needs a thread. Name one with `thread`, or use shared or private.")
    return thread_audience(thread)


class Remembering:
    """Decides on each memory in turn, aware of those that came before it in the same decision."""

    def __init__(self, decision: Decision, default_project: str | None, *, revives: bool) -> None:
        """With `revives`, saying a superseded fact again stores it anew. A file loaded twice must not do that."""
        self._revives = revives
        self._decision = decision
        self._default_project = default_project
        self._originals: dict[str, dict[str, Any]] = {}
        self._superseded: set[str] = set()

    def add(self, request: Remember) -> Remembered:
        decision = self._decision
        # Whatever can be refused comes first, so that a refused memory emits nothing.
        for memory_id in [*request.context_ids, *filter(None, [request.supersedes])]:
            decision.memory(memory_id)
        is_closed = decision.enter_thread(request.thread) if request.thread else False
        visibility = request.visibility or ("thread" if is_closed else "shared")
        audience = audience_for(visibility, decision.agent, request.thread)

        fingerprint = fingerprint_of("note", audience, request.content)
        occasion: dict[str, Any] = {
            "occurred_at": decision.now if request.occurred_at is None else to_millis(request.occurred_at),
            "project": request.project or self._default_project,
            "thread": request.thread,
        }
        original = self._original(fingerprint, or_superseded=not (self._revives or request.supersedes))
        if original:
            decision.emit(
                MemoryRepeated(id=original["id"], salience=request.salience, tags=list(request.tags), **occasion)
            )
            facts: dict[str, Any] = original | {"salience": max(original["salience"], request.salience or 0)}
        else:
            facts = self._store(request, audience, fingerprint, occasion)
        self._originals[fingerprint] = facts
        emitted = len(decision.events)
        self._relate(facts["id"], request)
        similar = [] if original else self._look_around(facts["id"], request)
        # The reply is kept for retries, so what is text in it is filled in afterwards.
        return Remembered.model_validate(
            facts
            | {"duplicate": bool(original), "agent_id": facts["owner"], "visibility": visibility, "concepts": []}
            | {"similar": similar, "warnings": list(self._doubts(request, facts))}
            | {"link_count": sum(isinstance(event, LinkSet) for event in decision.events[emitted:])}
        )

    def _look_around(self, memory_id: str, request: Remember) -> list[Similar]:
        surroundings = Surroundings(self._decision.view, request.content, leave_out=self._superseded)
        for link in surroundings.links_from(memory_id, but_not_to=set(request.context_ids)):
            self._decision.emit(link)
        return surroundings.similar()

    def _doubts(self, request: Remember, facts: dict[str, Any]) -> Iterator[str]:
        if request.memory_type not in (None, facts["memory_type"]):
            yield f"This repeats {facts['id']}, which stays {facts['memory_type']}. Change that with update_memory."
        if request.supersedes == facts["id"]:
            yield f"This repeats {facts['id']} word for word, so nothing was superseded."
        elif request.supersedes:
            (old,) = lookup.describe(
                self._decision.view, [self._decision.memory(request.supersedes)["key"]], self._decision.now
            )
            if old["superseded_by"] not in (None, facts["id"]):
                yield f"{old['superseded_by']} had replaced {old['id']} already. Supersede it too if need be."

    def _original(self, fingerprint: str, *, or_superseded: bool) -> dict[str, Any] | None:
        original = self._originals.get(fingerprint)
        if original is None and (
            row := lookup.find_original(self._decision.view, fingerprint, or_superseded=or_superseded)
        ):
            original = dict(row)
            self._decision.relied_on.update([text_subject(fingerprint), memory_subject(row["id"])])
        return None if original is None or (original["id"] in self._superseded and not or_superseded) else original

    def _store(self, request: Remember, audience: str, fingerprint: str, occasion: dict[str, Any]) -> dict[str, Any]:
        stored = MemoryStored(
            id=self._decision.new_id(),
            kind="note",
            content=request.content,
            tags=list(request.tags),
            memory_type=request.memory_type or estimate_type(request.content),
            salience=estimate_salience(request.content, request.tags) if request.salience is None else request.salience,
            audience=audience,
            fingerprint=fingerprint,
            **text_readings(request.content),
            **occasion,
        )
        self._decision.emit(stored)
        return vars(stored) | {"owner": self._decision.agent}

    def _relate(self, memory_id: str, request: Remember) -> None:
        for other in request.context_ids:
            if other != memory_id:
                self._decision.emit(
                    LinkSet(source_id=memory_id, target_id=other, link_type="contextual", weight=CONTEXT_LINK_WEIGHT)
                )
        if request.supersedes and request.supersedes != memory_id:
            self._decision.emit(MemorySuperseded(id=request.supersedes, by=memory_id))
            self._superseded.add(request.supersedes)


@handles
def remember(call: Call, request: Remember) -> Remembered:
    project = request.project or call.default_project()
    # So that a text is compared with one that was acknowledged a moment ago.
    call.service.projector.fold_just_appended()
    reply = call.commit(
        Remembered, lambda decision: Remembering(decision, project, revives=True).add(request), hopeful=True
    )
    reply.concepts = concepts_of(request.content)
    if reply.similar:
        with call.view(catch_up=False) as view:
            rows = [(each, lookup.find(view, each.id)) for each in reply.similar]
        reply.similar = [each.model_copy(update={"content": row["content"]}) for each, row in rows if row]
    return reply


@handles
def remember_many(call: Call, request: RememberMany) -> BulkOutcomes:
    project = call.default_project()
    outcomes: list[BulkOutcome] = []
    for number, part in enumerate(_parts([_checked(call, item) for item in request.memories])):
        call.check_interruption()
        outcomes += call.commit(BulkOutcomes, partial(_decide_part, part, project), part=str(number))
    return BulkOutcomes(items=outcomes)


def _checked(call: Call, item: object) -> Remember | MindbusError:
    if isinstance(item, str):
        item = {"content": item}
    if not isinstance(item, Mapping):
        return InvalidInput('A memory is an object such as {"content": "..."}, or its text alone.')
    known = MemoryOperations.remember.signature.parameters
    if unknown := sorted(item.keys() - known.keys()):
        # Ignoring a misspelt `visibility` or `thread` would share what was meant to be private.
        if misspelt := [
            name for name in unknown if get_close_matches(name.lower(), ["visibility", "private", "thread"], cutoff=0.8)
        ]:
            return InvalidInput(
                f"There is no field {misspelt[0]!a}. Write `visibility` or `thread`, which decide who sees it."
            )
        if len(call.warnings) < 10:
            call.warn(f"Ignored fields that remember does not take: {', '.join(map(ascii, unknown)):.200}.")
    try:
        checked: Remember = MemoryOperations.remember.validate(
            {name: item[name] for name in item.keys() & known.keys()}
        )
    except InvalidInput as error:
        return error
    return checked


def _parts(items: Sequence[Remember | MindbusError]) -> Iterator[Sequence[Remember | MindbusError]]:
    start = characters = 0
    for end, item in enumerate(items, 1):
        characters += len(item.content) if isinstance(item, Remember) else 0
        if end - start == PART_ITEMS or characters >= PART_CHARACTERS or end == len(items):
            yield items[start:end]
            start, characters = end, 0


def _decide_part(part: Sequence[Remember | MindbusError], project: str | None, decision: Decision) -> BulkOutcomes:
    remembering = Remembering(decision, project, revives=False)

    def outcome(item: Remember | MindbusError) -> BulkOutcome:
        if isinstance(item, MindbusError):
            return BulkOutcome(error=str(item))
        try:
            remembered = remembering.add(item)
        except MindbusError as error:
            return BulkOutcome(error=str(error))
        return BulkOutcome(id=remembered.id, duplicate=remembered.duplicate)

    return BulkOutcomes(items=[outcome(item) for item in part])
