"""Recall, and the record that it leaves."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Literal

from mindbus.core.events import Event
from mindbus.core.fields import Limit, Text, about
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing
from mindbus.families.memories import Filters, Memory


class MemoriesAccessed(Event):
    """Holds ids only: a query is never stored."""

    name = "memory.accessed"

    ids: list[str]
    how: Literal["recalled", "opened"]

    def memory_ids(self) -> Sequence[str]:
        return self.ids


class Hit(Memory):
    score: float


class Hits(Listing[Hit]):
    pass


class Recall(Filters, Request[Hits]):
    """Find the memories that best answer a question, by meaning and by keywords. Naming an open thread joins it."""

    query: Annotated[Text, about("A question, or words to look for.")]
    _: KW_ONLY
    top_k: Annotated[Limit, about("At most this many.")] = 10


class RecallOperations:
    recall = Operation(Recall, "read")
