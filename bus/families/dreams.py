"""Dreams: runs that consolidate the store. What they conclude is appended as ordinary events."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated

from pydantic import Field

from mindbus.core.events import Event
from mindbus.core.fields import Count, Limit, Name, Text, about
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Parameters, Request
from mindbus.core.replies import Listing, Model, Receipt, Reply
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.records import Brief

DEFAULT_LLM_CALLS = 20
PHASES = ("replay", "cluster", "abstract", "prune", "promote", "rem")
RunId = Annotated[Name, about("The run's id.")]


class DreamEvent(Event):
    run: str

    def subjects(self, agent: str) -> Sequence[str]:
        # One subject for all runs, so that Redis admits one dream, and one worker for it, at a time.
        return ["dream"]


class DreamStarted(DreamEvent):
    """It considers the log up to this event. With `full`, from the beginning."""

    name = "dream.started"

    passes: str
    full: bool
    max_llm_calls: int


class DreamChanged(DreamEvent):
    """Says what the `span` events just before it did, and why. `reason` holds no text of any memory."""

    name = "dream.changed"

    phase: str
    action: str
    id: str
    other_id: str | None = None
    reason: str
    span: int

    def memory_ids(self) -> Sequence[str]:
        return [self.id, *filter(None, [self.other_id])]


class DreamAdvanced(DreamEvent):
    """The step is done, and its next run starts where this one did; or an LLM is about to be called."""

    name = "dream.advanced"

    step: str | None = None
    llm_calls: int = 0
    warning: str | None = None


class DreamEnded(DreamEvent):
    name = "dream.ended"

    error: str | None = None


class DreamUndone(DreamEvent):
    name = "dream.undone"


class Change(Model):
    """`content` is the beginning of the memory `id`, and `other_content` of the other."""

    phase: str
    action: str
    id: str
    other_id: str | None
    reason: str
    content: str = ""
    other_content: str | None = None


class Dream(Model):
    """`state` is running, finished, failed, undone or dry run. `phases` counts the changes that you may see."""

    id: str
    state: str
    passes: str
    agent_id: str
    started_at: datetime
    ended_at: datetime | None = None
    success: bool = False
    phase: str | None = None
    total: int = 0
    phases: dict[str, dict[str, int]] = Field(default_factory=dict)
    llm_calls: int = 0
    problems: list[str] = Field(default_factory=list)


class DreamReport(Dream, Reply):
    changes: list[Change] = Field(default_factory=list)
    omitted: int = 0


class Question(Model):
    """`prompt` is ready for a model, and dream_answer takes what it says."""

    id: str
    prompt: str
    memories: list[Brief]


class Contradiction(Model):
    memories: list[Brief]
    difference: str


class Pending(Reply):
    clusters: list[Question]
    links: list[Question]
    contradictions: list[Contradiction]


class Undone(Reply):
    """How many events it took to take the changes back."""

    events: int


class Dreaming(Parameters):
    _: KW_ONLY
    dry_run: Annotated[bool, about("Only say what would change.")] = False
    full: Annotated[bool, about("Consider the whole log again, and not only what is new.")] = False


class DreamRun(Dreaming, Request[DreamReport]):
    """Consolidate the memory: merge repeats, draw schemas, archive what has faded. dream_undo takes it all back."""

    _: KW_ONLY
    max_llm_calls: Annotated[int, Field(ge=0, le=10_000), about("If an LLM is set up, call it at most this often.")] = (
        DEFAULT_LLM_CALLS
    )
    wait: Annotated[bool, about("Answer when the dream has ended, and not when it has begun.")] = True


class DreamStatus(AsOf, Request[Listing[Dream]]):
    """List the dreams, the latest first, each with its state and its changes by phase."""

    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many.")] = 5
    offset: Annotated[Count, about("Skip this many.", rare=True)] = 0


class GetDreamReport(AsOf, Request[DreamReport]):
    """Show what a dream changed, and why."""

    run: Annotated[Name | None, about("The run's id. Default: the latest.")] = None
    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many changes.")] = 50
    offset: Annotated[Count, about("Skip this many.")] = 0


class DreamUndo(Request[Undone]):
    """Take back all that a dream changed. What agents have changed since stays."""

    run: RunId


class DreamPending(Request[Pending]):
    """List what dreams leave to you: clusters that want a schema, links to confirm, and memories that disagree."""

    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many of each.")] = 5


class DreamAnswer(MayHoldSecrets, Request[Receipt]):
    """Answer a question of dream_pending: write the cluster's schema, or say how two memories relate, or NONE."""

    question_id: Annotated[Name, about("The question's id.")]
    answer: Annotated[Text, about("A sentence or two.")]
    _: KW_ONLY
    run: Annotated[Name | None, about("Count it as part of this run, to be undone with it.")] = None


class DreamOperations:
    dream_run = Operation(DreamRun, "write", tools="cerebro", lengthy=True)
    dream_status = Operation(DreamStatus, "read", tools="cerebro")
    dream_report = Operation(GetDreamReport, "read")
    dream_undo = Operation(DreamUndo, "destroy", lengthy=True)
    dream_pending = Operation(DreamPending, "read")
    dream_answer = Operation(DreamAnswer, "write")
