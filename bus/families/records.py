"""Records: memories with named parts, such as tasks, hand-offs and entities. The parts are the memory's `details`."""

from datetime import datetime
from typing import Annotated, Literal

from mindbus.core.fields import LOWERED
from mindbus.core.replies import Model
from mindbus.families.memories import MemoryEvent

Urgency = Annotated[Literal["critical", "high", "medium", "low"], LOWERED]
URGENCIES = ("critical", "high", "medium", "low")
SALIENCE_BY_URGENCY = dict(zip(URGENCIES, (0.9, 0.7, 0.5, 0.4), strict=True))


class MemoryMarked(MemoryEvent):
    """Sets a record's status, such as a hand-off's to consumed."""

    name = "memory.marked"

    status: str | None = None


class Stored(Model):
    """What every record has."""

    id: str
    agent_id: str
    project: str | None
    visibility: str
    tags: list[str]
    created_at: datetime
    updated_at: datetime


class Brief(Model):
    """The beginning of a memory. get_memory gives the whole."""

    id: str
    agent_id: str
    content: str
    status: str | None = None
