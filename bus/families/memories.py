"""Memories: the one thing that is stored, whatever its kind."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from mindbus.core.events import Event
from mindbus.core.fields import (
    LENIENT_LIST,
    AgentName,
    Count,
    Fraction,
    Limit,
    Name,
    Names,
    Paths,
    Text,
    ThreadName,
    When,
    about,
)
from mindbus.core.filters import AgentFilter, ProjectFilter, TagFilter, ThreadFilter
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Parameters, Request
from mindbus.core.replies import Listing, Model, Receipt, Reply
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.links import Link

MemoryType = Literal["episodic", "semantic", "procedural", "affective", "prospective", "schematic"]
Visibility = Literal["shared", "private", "thread"]
Kind = Literal[
    "note", "message", "episode", "procedure", "schema", "intention", "session", "task", "handoff", "event",
    "decision", "entity", "fact", "trigger", "belief", "affect", "error", "solution", "commit", "module", "rule",
    "insight", "exchange",
]  # fmt: skip
# These say that something is so. The same words again reinforce one, and close ones are pointed out.
STATEMENT_KINDS = ("note", "procedure", "schema", "intention", "decision")
# The text of any other kind is fixed, or made from its details.
EDITABLE_KINDS = ("note", "procedure", "schema", "intention", "episode", "session")
# What was said or done at some time, which nobody has stated to be so.
EVIDENCE_KINDS = ("exchange", "commit")
REPOSITORY_TAG = "from:repository"
MAIL_KINDS = ("message", "notice")
# Bookkeeping, which no search or listing gives.
UNSEARCHED_KINDS = ("watch", "notice")
MemoryId = Annotated[Name, about("The memory's id.")]
MAX_BULK_ITEMS = 100_000

SHARED_AUDIENCE = "*"


def agent_audience(agent: str) -> str:
    return f"agent:{agent}"


def thread_audience(thread: str) -> str:
    return f"thread:{thread}"


def visibility_of(audience: str) -> str:
    if audience == SHARED_AUDIENCE:
        return "shared"
    return "thread" if audience.startswith(thread_audience("")) else "private"


def misspelt_audience_field(fields: Mapping[str, Any], known: Container[str]) -> str | None:
    """Ignoring a field that was meant as `visibility` or `thread` would share what was meant for a few."""
    from difflib import get_close_matches

    for name in sorted(name for name in fields if name not in known):
        is_close = get_close_matches(name.lower(), ["visibility", "private", "thread"], cutoff=0.8)
        if is_close or name == "conversation_thread" or (name == "scope" and str(fields[name]).startswith("agent:")):
            return f"There is no field {name!a}. Write `visibility` or `thread`, which decide who sees it."
    return None


def memory_subject(memory_id: str) -> str:
    return f"m:{memory_id}"


def text_subject(fingerprint: str) -> str:
    return f"t:{fingerprint}"


class MemoryEvent(Event):
    id: str

    def subjects(self, agent: str) -> Sequence[str]:
        return [memory_subject(self.id)]

    def memory_ids(self) -> Sequence[str]:
        return [self.id]


class FingerprintedEvent(MemoryEvent):
    """Gives a memory its text or its audience, and so changes which text would be a repeat of it."""

    erasable = frozenset({"fingerprint"})

    fingerprint: str | None = None

    def subjects(self, agent: str) -> Sequence[str]:
        return [memory_subject(self.id), *([text_subject(self.fingerprint)] if self.fingerprint else [])]


class MemoryStored(FingerprintedEvent):
    name = "memory.stored"
    erasable = frozenset({"content", "tags", "concepts", "fingerprint", "details", "files"})

    kind: str
    memory_type: str
    salience: float
    audience: str
    occurred_at: int
    project: str | None = None
    thread: str | None = None
    # Whom the agent named as the writer, if not itself. It gives that name no rights.
    author: str | None = None
    valence: str = "neutral"
    arousal: float = 0
    content: str = ""
    concepts: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    status: str | None = None
    details: dict[str, Any] | None = None
    # Where it was written: a hash of the repository's path, and what was checked out.
    repository: str | None = None
    branch: str | None = None
    commit: str | None = None
    files: list[str] | None = None
    # It was taken from a file or a conversation, and nobody stated it.
    captured: bool | None = None


class MemoryRepeated(MemoryEvent):
    name = "memory.repeated"
    erasable = frozenset({"tags", "details", "files"})

    occurred_at: int
    author: str | None = None
    salience: float | None = None
    project: str | None = None
    thread: str | None = None
    tags: list[str] = Field(default_factory=list)
    details: dict[str, Any] | None = None
    files: list[str] | None = None

    def subjects(self, agent: str) -> Sequence[str]:
        # Repeats commute, so many agents may say the same thing at once.
        return ()


class MemoryUpdated(FingerprintedEvent):
    name = "memory.updated"
    erasable = frozenset({"content", "tags", "concepts", "fingerprint", "details"})
    # An edit may be what takes a secret out.
    critical = True

    content: str | None = None
    concepts: list[str] | None = None
    valence: str | None = None
    arousal: float | None = None
    tags: list[str] | None = None
    salience: float | None = None
    memory_type: str | None = None
    details: dict[str, Any] | None = None
    # In the same event as the text, so that neither audience ever sees the text meant for the other.
    audience: str | None = None

    @property
    def rewords(self) -> bool:
        """A new text always comes with its valence, which tells of the change even once the text is erased."""
        return self.valence is not None


class MemoryShared(FingerprintedEvent):
    name = "memory.shared"
    critical = True

    audience: str
    thread: str | None = None


class MemorySuperseded(MemoryEvent):
    name = "memory.superseded"

    by: str

    def memory_ids(self) -> Sequence[str]:
        return [self.id, self.by]


class MemoryMerged(MemorySuperseded):
    """It says just what `by` says, which is then found by its author, project, tags and times too."""

    name = "memory.merged"


class MemoryAdjusted(MemoryEvent):
    """Changes how a memory stands, and nothing that it says. `settled_count` accesses no longer raise its layer."""

    name = "memory.adjusted"

    salience: float | None = None
    archived: bool | None = None
    locked: bool | None = None
    layer: str | None = None
    settled_count: int | None = None


class MemoryReinstated(MemoryEvent):
    """Takes back that `by` superseded it."""

    name = "memory.reinstated"

    by: str

    def memory_ids(self) -> Sequence[str]:
        return [self.id, self.by]


class MemoryDeleted(MemoryEvent):
    name = "memory.deleted"
    is_relief = True
    critical = True


class MemoryRestored(FingerprintedEvent):
    name = "memory.restored"


class TrackRecord(Model):
    """`confidence` is the Wilson lower bound on its rate of success."""

    successes: int
    failures: int
    confidence: float


class Source(Model):
    """The file that a memory came from, and its place among that file's memories, from 1."""

    path: str
    position: int


class Memory(Model):
    """`agent_id` is the writer; `owner` may share or delete it, and differs only if it named another as the writer.

    `outdated_by` is a later memory that seems to have taken its place. `drift` says how the code that it names has
    changed in the caller's working tree, or that this tree lacks the work of its `branch`. What was captured has
    the client's own id for its `conversation`.
    """

    id: str
    content: str
    kind: str
    memory_type: str
    tags: list[str]
    salience: float
    visibility: str
    agent_id: str
    owner: str
    project: str | None
    thread: str | None
    occurred_at: datetime
    created_at: datetime
    updated_at: datetime
    access_count: int
    layer: str
    valence: str
    arousal: float
    concepts: list[str]
    superseded_by: str | None
    archived: bool
    locked: bool
    status: str | None
    record: TrackRecord | None
    source: Source | None
    details: dict[str, Any]
    outdated_by: str | None = None
    drift: str | None = None
    branch: str | None = None
    conversation: str | None = None


class MemoryDetails(Memory, Reply):
    """After an update, `position` is that of its event."""

    position: int | None = None
    links: list[Link] = Field(default_factory=list)
    links_omitted: int = 0


class Similar(Model):
    """A memory close to a new one, which may supersede it. It differs by number, negation or wording."""

    id: str
    difference: str
    beginning: str = ""


class Remembered(Receipt):
    """`duplicate` is true when the text was already there; `id` and `agent_id` are then the original's."""

    erasable: ClassVar[dict[str, Any]] = {"concepts": True, "similar": {"__all__": {"beginning"}}}

    duplicate: bool = False
    agent_id: str
    memory_type: str
    salience: float
    visibility: str
    project: str | None = None
    thread: str | None = None
    valence: str
    concepts: list[str] = Field(default_factory=list)
    link_count: int = 0
    similar: list[Similar] = Field(default_factory=list)


class BulkOutcome(Model):
    """One for each memory given, in order: its id, or why it was refused."""

    id: str | None = None
    duplicate: bool = False
    error: str | None = None


class Storing(MayHoldSecrets):
    """What every operation that stores a memory takes."""

    _: KW_ONLY
    visibility: Annotated[Visibility | None, about("Who may see it. Default: shared.")] = None
    project: Annotated[Name | None, about("Default: the caller's repository.", rare=True)] = None
    thread: Annotated[
        ThreadName | None, about("The thread that it belongs to. A closed one keeps it to its members.", rare=True)
    ] = None
    agent_id: Annotated[AgentName | None, about("Name another agent as the writer. You stay the owner.", rare=True)] = (
        None
    )


class ClaimedIdentity(Parameters):
    _: KW_ONLY
    agent_id: Annotated[AgentName | None, about("Has no effect: you always act as yourself.", rare=True)] = None


class Remember(Storing, Request[Remembered]):
    """Store a fact, decision or lesson for any agent to recall later.

    An exact repeat for the same audience reinforces the original. Text that differs at all is kept;
    `similar` then names close memories, so that you can supersede one that is outdated.
    """

    content: Annotated[Text, about("The text, understandable on its own.")]
    _: KW_ONLY
    memory_type: Annotated[MemoryType | None, about("Estimated when left out.", rare=True)] = None
    tags: Annotated[Names, about("Labels to filter by.")] = ()
    salience: Annotated[Fraction | None, about("Importance, 0 to 1. Estimated when left out.")] = None
    occurred_at: Annotated[
        When | None, about("When it happened (ISO 8601, yesterday, 3d). Default: now.", rare=True)
    ] = None
    context_ids: Annotated[Names, about("Ids of related memories to link it to.")] = ()
    supersedes: Annotated[Name | None, about("Id of an outdated memory that this replaces.")] = None
    files: Annotated[
        Paths, about("Code that it is about, each PATH or PATH::SYMBOL. Default: what its text names.", rare=True)
    ] = ()
    session_id: Annotated[
        Name | None, about("Add it as a step of your open episode with this session_id.", rare=True)
    ] = None


class RememberMany(MayHoldSecrets, Request[Listing[BulkOutcome]]):
    """Store many memories at once. A bad one is reported in its place, and the rest are stored."""

    memories: Annotated[
        Sequence[object],
        Field(max_length=MAX_BULK_ITEMS),
        LENIENT_LIST,
        about("Objects that hold the parameters of remember."),
    ]


class GetMemory(ClaimedIdentity, AsOf, Request[MemoryDetails]):
    """Open one memory by id: its whole text and its strongest links."""

    memory_id: MemoryId


class Filters(Parameters):
    """The filters that recall and listing share."""

    _: KW_ONLY
    memory_types: Annotated[Sequence[MemoryType], LENIENT_LIST, about("Only these types.", rare=True)] = ()
    kinds: Annotated[Sequence[Kind], LENIENT_LIST, about("Only these kinds.", rare=True)] = ()
    tags: Annotated[TagFilter, about("Only memories with all of these tags.")] = ()
    min_salience: Annotated[Fraction, about("Only memories at least this salient.", rare=True)] = 0
    project: Annotated[ProjectFilter, about("Only this project. Default: all.")] = None
    agent_filter: Annotated[AgentFilter, about("Only what this agent wrote.", rare=True)] = None
    thread: Annotated[ThreadFilter, about("Only this thread.")] = None
    visibility: Annotated[Visibility | None, about("Only memories with this visibility.", rare=True)] = None
    since: Annotated[When | None, about("Only what happened at or after this time (ISO 8601, yesterday, 3d).")] = None
    until: Annotated[
        When | None, about("Only what happened before this time (ISO 8601, yesterday, 3d).", rare=True)
    ] = None
    include_superseded: Annotated[bool, about("Also memories that were replaced.", rare=True)] = False
    include_archived: Annotated[bool, about("Also faded memories that a dream has archived.", rare=True)] = False


class ListMemories(Filters, AsOf, Request[Listing[Memory]]):
    """List memories, newest first, without searching or reinforcing them."""

    _: KW_ONLY
    limit: Annotated[Limit, about("At most this many.")] = 20
    offset: Annotated[Count, about("Skip this many.")] = 0
    deleted: Annotated[bool, about("List your own deleted memories instead, to restore one.")] = False
    containing: Annotated[Name | None, about("Only those whose text holds each of these words.", rare=True)] = None
    oldest_first: Annotated[bool, about("In the other order.", rare=True)] = False


class UpdateMemory(ClaimedIdentity, MayHoldSecrets, Request[MemoryDetails]):
    """Correct a memory in place. To keep the old fact as history, use remember with supersedes instead."""

    memory_id: MemoryId
    _: KW_ONLY
    content: Annotated[Text | None, about("The new text.")] = None
    tags: Annotated[Names | None, about("Replaces all of its tags.")] = None
    salience: Annotated[Fraction | None, about("Importance, 0 to 1.")] = None
    memory_type: Annotated[MemoryType | None, about("The new type.", rare=True)] = None
    visibility: Annotated[Visibility | None, about("Who may see it. Only its owner may change this.")] = None
    if_text_is: Annotated[Text | None, about("Refuse if another has changed it from this text.", rare=True)] = None
    supersedes: Annotated[Name | None, about("Id of an outdated memory that this replaces.")] = None


class ShareMemory(ClaimedIdentity, Request[Receipt]):
    """Change who may see a memory that you own."""

    memory_id: MemoryId
    visibility: Annotated[Visibility, about("Every agent, you alone, or the members of its thread.")]
    _: KW_ONLY
    thread: Annotated[ThreadName | None, about("Move it to this thread.")] = None


class DeleteMemory(ClaimedIdentity, Request[Receipt]):
    """Forget a memory that you own: it is removed from every read. restore_memory brings it back."""

    memory_id: MemoryId
    _: KW_ONLY
    permanent: Annotated[bool, about("Erase its text from every file, for good.")] = False


class RestoreMemory(Request[Receipt]):
    """Bring back a memory that you deleted, with its links; or one superseded, outdated, merged or archived."""

    memory_id: MemoryId


class LockMemory(Request[Receipt]):
    """Mark a memory as important, so that no dream archives, demotes or merges it away."""

    memory_id: MemoryId
    _: KW_ONLY
    locked: Annotated[bool, about("False takes the lock off.")] = True


class MemoryOperations:
    lock_memory = Operation(LockMemory, "write")
    remember = Operation(Remember, "write", tools="core cerebro brain")
    remember_many = Operation(RememberMany, "write", lengthy=True)
    get_memory = Operation(GetMemory, "read", tools="core cerebro")
    list_memories = Operation(ListMemories, "read")
    update_memory = Operation(UpdateMemory, "destroy", tools="core cerebro", unredacted="if_text_is")
    share_memory = Operation(ShareMemory, "write", tools="cerebro")
    delete_memory = Operation(DeleteMemory, "destroy", tools="core cerebro", lengthy=True)
    restore_memory = Operation(RestoreMemory, "write", tools="cerebro")
