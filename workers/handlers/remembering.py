"""Storing new memories, one or many."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import get_args

from mindbus.core.events import Event
from mindbus.errors import InvalidInput, MindbusError
from mindbus.families.aliases import MemoryStore
from mindbus.families.memories import (
    BulkOutcome,
    BulkOutcomes,
    MemoryOperations,
    MemoryType,
    Remember,
    Remembered,
    RememberMany,
    misspelt_audience_field,
)
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.remembering import Remembering

# Every read waits for an append to be folded, so a bulk write goes in parts.
PART_ITEMS = 16
PART_CHARACTERS = 1_000_000


@handles
def remember(call: Call, request: Remember) -> Remembered:
    return store(call, request)


@handles
def memory_store(call: Call, request: MemoryStore) -> Remembered:
    is_type = request.message_type in get_args(MemoryType)
    tags = [*request.tags, *(f"agent:{name}" for name in request.related_agents)]
    arguments = {
        "content": request.content,
        "visibility": request.visibility,
        "tags": tags if is_type or not request.message_type else [*tags, request.message_type],
        "memory_type": request.message_type if is_type else None,
        "context_ids": request.responding_to,
        "thread": request.conversation_thread,
    }
    return store(call, MemoryOperations.remember.validate(arguments))


def store(
    call: Call,
    request: Remember,
    kind: str = "note",
    sources: Sequence[str] = (),
    then: Callable[[str], Event] | None = None,
) -> Remembered:
    """`then` makes a family's own event for the new memory's id, which is appended with it."""
    project = request.project or call.default_project()

    def decide(decision: Decision) -> Remembered:
        remembered = Remembering(decision, project, revives=True).add(request, kind, sources)
        if then:
            decision.emit(then(remembered.id))
        return remembered

    # Which episode is open is not something that Redis checks.
    return call.commit(Remembered, decide, hopeful=not request.session_id)


@handles
def remember_many(call: Call, request: RememberMany) -> BulkOutcomes:
    project = call.default_project()
    outcomes: list[BulkOutcome] = []
    with call.storing(len(request.memories)):
        for number, part in enumerate(in_parts(_checked(call, item) for item in request.memories)):
            outcomes += commit_part(call, partial(_decide_part, part, project), str(number))
    return BulkOutcomes(items=outcomes)


def commit_part(call: Call, decide: Callable[[Decision], BulkOutcomes], name: str) -> BulkOutcomes:
    """It is folded within its own turn, or the next reader would have that to do."""
    call.check_interruption()
    with call.service.turns.taking(is_bulk=True):
        outcomes = call.commit(BulkOutcomes, decide, part=name)
        with suppress(MindbusError), call.caught_up():
            pass
    return outcomes


def _checked(call: Call, item: object) -> Remember | MindbusError:
    if isinstance(item, str):
        item = {"content": item}
    if not isinstance(item, Mapping):
        return InvalidInput('A memory is an object such as {"content": "..."}, or its text alone.')
    known = MemoryOperations.remember.signature.parameters
    if unknown := sorted(item.keys() - known.keys()):
        if problem := misspelt_audience_field(item, known):
            return InvalidInput(problem)
        if len(call.warnings) < 10:
            call.warn(f"Ignored fields that remember does not take: {', '.join(map(ascii, unknown)):.200}.")
    try:
        checked: Remember = MemoryOperations.remember.validate(
            {name: item[name] for name in item.keys() & known.keys()}
        )
    except InvalidInput as error:
        return error
    return checked


def in_parts(items: Iterable[Remember | MindbusError]) -> Iterator[Sequence[Remember | MindbusError]]:
    part: list[Remember | MindbusError] = []
    characters = 0
    for item in items:
        part.append(item)
        characters += len(item.content) if isinstance(item, Remember) else 0
        if len(part) == PART_ITEMS or characters >= PART_CHARACTERS:
            yield part
            part, characters = [], 0
    if part:
        yield part


def _decide_part(part: Sequence[Remember | MindbusError], project: str | None, decision: Decision) -> BulkOutcomes:
    remembering = Remembering(decision, project, revives=False)
    return BulkOutcomes(items=[remembering.outcome(item) for item in part])
