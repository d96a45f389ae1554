"""Storing new memories, one or many."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from mindbus.core.batches import batches
from mindbus.core.replies import Listing
from mindbus.errors import InvalidInput, MindbusError
from mindbus.families.memories import (
    BulkOutcome,
    MemoryOperations,
    Remember,
    Remembered,
    RememberMany,
    misspelt_audience_field,
)
from mindbus.workers.rules.remembering import remember_each, remember_one
from mindbus.workers.runtime.call import Call, time_words
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.pacing import Turns
from mindbus.workers.runtime.projector import Projector
from mindbus.workers.runtime.projects import default_project
from mindbus.workers.runtime.tier import unknown_among

# Every read waits for an append to be folded, so a bulk write goes in parts.
PART_ITEMS = 8
PART_CHARACTERS = 1_000_000
MOST_WARNINGS = 10


@handles
def remember(call: Call, request: Remember) -> Remembered:
    if problem := unknown_among(call, request.files):
        call.warn(problem)
    return store(call, request)


def store(call: Call, request: Remember, kind: str = "note", sources: Sequence[str] = ()) -> Remembered:
    project = request.project or default_project(call)
    # Which episode is open is not something that Redis checks.
    return call.commit(remember_one, request, project, kind, sources, hopeful=not request.session_id)


@handles
def remember_many(call: Call, request: RememberMany, projector: Projector, turns: Turns) -> Listing[BulkOutcome]:
    project = default_project(call)
    outcomes: list[BulkOutcome] = []
    ignored: dict[str, None] = {}
    with projector.live.indexer.expecting(len(request.memories)):
        for number, part in enumerate(in_parts(_checked(call, item, ignored) for item in request.memories)):
            with in_bulk(call, turns):
                outcomes += call.commit(remember_each, part, project, part=str(number))
    return Listing[BulkOutcome](items=outcomes, warnings=list(ignored)[:MOST_WARNINGS])


@contextmanager
def in_bulk(call: Call, turns: Turns) -> Iterator[None]:
    """Around the commit of one part. It is folded within its own turn, or the next reader would have that to do."""
    call.check_interruption()
    with turns.taking(is_bulk=True):
        yield
        with suppress(MindbusError), call.caught_up():
            pass


def _checked(call: Call, item: object, ignored: dict[str, None]) -> Remember | MindbusError:
    if isinstance(item, str):
        item = {"content": item}
    if not isinstance(item, Mapping):
        return InvalidInput('A memory is an object such as {"content": "..."}, or its text alone.')
    known = MemoryOperations.remember.signature.parameters
    if unknown := sorted(item.keys() - known.keys()):
        if problem := misspelt_audience_field(item, known):
            return InvalidInput(problem)
        ignored[f"Ignored fields that remember does not take: {', '.join(map(ascii, unknown)):.200}."] = None
    try:
        checked: Remember = MemoryOperations.remember.validate(
            {name: item[name] for name in item.keys() & known.keys()}, time_words(call)
        )
    except InvalidInput as error:
        return error
    return checked


def in_parts(items: Iterable[Remember | MindbusError]) -> Iterator[Sequence[Remember | MindbusError]]:
    return batches(items, PART_ITEMS, lambda each: len(getattr(each, "content", "")), PART_CHARACTERS)
