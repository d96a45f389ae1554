"""Errors, the fixes that were tried on them, and the commits that brought or fixed them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from mindbus.core.fields import Count, Limit, Name, Text, about
from mindbus.core.filters import ProjectFilter
from mindbus.core.moments import AsOf
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Listing, Model, Receipt, Reply
from mindbus.core.secrecy import MayHoldSecrets
from mindbus.families.ingest import FilePath
from mindbus.families.knowledge import OutcomeRecorded
from mindbus.families.memories import MemoryRepeated, Storing, TrackRecord
from mindbus.families.records import Stored

ErrorId = Annotated[Name, about("The error's id, from report_error.")]
CommitRelation = Literal["introduced_by", "fixed_by"]


class ErrorRepeated(MemoryRepeated):
    name = "error.repeated"


class FixAttempted(OutcomeRecorded):
    """The fix `id` was tried on the error `error_id`."""

    name = "fix.attempted"
    erasable = frozenset({"note"})

    error_id: str
    note: str | None = None

    def memory_ids(self) -> Sequence[str]:
        return [self.id, self.error_id]


class Frame(Model):
    file: str
    line: int | None = None
    function: str | None = None


class ErrorInProject(Model):
    id: str
    project: str | None
    status: str
    occurrences: int


class KnownError(Stored):
    """One error in one project. `status` is open or resolved, and `stack` starts with the innermost frame.

    Where it is totalled over projects, `places` has each of them, and it is open if any is.
    """

    status: str
    language: str
    error_type: str
    message: str
    fingerprint: str
    occurrences: int
    last_seen: datetime
    command: str | None = None
    places: list[ErrorInProject] = Field(default_factory=list)


class Fix(Stored, TrackRecord):
    """`confidence` halves with each 30 days in which the fix is not tried. `automatic` ones were seen by the hook."""

    description: str
    commands: str | None = None
    code_change: str | None = None
    automatic: bool = False
    projects: int
    track_record: str


class ErrorMatch(KnownError):
    """`signals` holds keywords, vectors and graph, each from 0 to 1. The same fingerprint scores 1."""

    score: float
    signals: dict[str, float]


class Diagnosis(Reply):
    """`fixes` has the most reliable first. `failed_fixes` were tried and have never worked."""

    fixes: list[Fix] = Field(default_factory=list)
    failed_fixes: list[Fix] = Field(default_factory=list)
    matches: list[ErrorMatch] = Field(default_factory=list)


class ErrorReport(Receipt, Diagnosis):
    """`follows` is the error whose attempted fix came just before this one."""

    erasable: ClassVar[dict[str, Any]] = {"error_type": True, "message": True, "fingerprint": True}

    is_new: bool
    occurrences: int
    error_type: str = ""
    message: str = ""
    fingerprint: str = ""
    follows: str | None = None


class FixReceipt(Receipt, TrackRecord):
    projects: int
    track_record: str


class Commit(Model):
    id: str
    relation: str
    commit: str
    subject: str


class Tries(Model):
    """How a fix has done on one error, in its own project."""

    successes: int
    failures: int
    last_worked: bool


class ErrorDetails(KnownError, Diagnosis):
    """`chain` holds the errors that led to this one and followed it, oldest first, with this one among them."""

    stack: list[Frame]
    output: str
    task_context: str | None = None
    working_directory: str | None = None
    branch: str | None = None
    commit: str | None = None
    diff: str | None = None
    chain: list[KnownError] = Field(default_factory=list)
    commits: list[Commit] = Field(default_factory=list)
    # By each fix's id.
    tried_here: dict[str, Tries] = Field(default_factory=dict)


class ReportError(Storing, Request[ErrorReport]):
    """Record an error that you hit, and get the fixes that worked for it in any project."""

    error_output: Annotated[Text, about("What the command printed, with any stack trace.")]
    _: KW_ONLY
    command: Annotated[Text | None, about("The command that failed.")] = None
    task_context: Annotated[Text | None, about("What you were doing.")] = None
    working_directory: Annotated[FilePath | None, about("Where it ran, for its branch and diff. Default: here.")] = None


class QueryError(Request[Diagnosis]):
    """Look up the known fixes for an error, without recording it. A few words list the errors that they fit."""

    query: Annotated[Text, about("The error's output, or words for it.")]
    _: KW_ONLY
    project_only: Annotated[bool, about("Only errors of your own project.")] = False
    limit: Annotated[Limit, about("At most this many.")] = 5


class ReportSolution(Storing, Request[FixReceipt]):
    """Record what fixed an error, so that an agent that hits it in any project is told."""

    error_id: ErrorId
    description: Annotated[Text, about("What fixed it, understandable in another project.")]
    _: KW_ONLY
    commands: Annotated[Text | None, about("The commands that you ran.")] = None
    code_change: Annotated[Text | None, about("The change, best as a diff.")] = None
    worked: Annotated[bool, about("False records a fix that you tried in vain.")] = True


class ReportAttempt(MayHoldSecrets, Request[FixReceipt]):
    """Say whether a suggested fix worked on an error. A success ranks it up, and a failure down."""

    error_id: ErrorId
    solution_id: Annotated[Name, about("The fix's id.")]
    _: KW_ONLY
    success: Annotated[bool, about("Whether it worked. Default: it did not.")] = False
    description: Annotated[Text | None, about("What you did.")] = None
    output: Annotated[Text | None, about("What was printed then. On the command line, --printed.")] = None


class ExplainError(AsOf, Request[ErrorDetails]):
    """Open an error: its stack, branch and diff, its fixes, its chain and its commits."""

    error_id: ErrorId


class ListErrors(AsOf, Request[Listing[KnownError]]):
    """List errors, the most frequent first."""

    _: KW_ONLY
    project: Annotated[ProjectFilter, about("Only this project's.")] = None
    status: Annotated[Literal["open", "resolved"] | None, about("Only this status.")] = None
    totalled: Annotated[bool, about("Count one error in several projects once.")] = False
    limit: Annotated[Limit, about("At most this many.")] = 20
    offset: Annotated[Count, about("Skip this many.")] = 0


class LinkCommit(Request[Receipt]):
    """Tie an error to the commit, in your repository, that brought or fixed it."""

    error_id: ErrorId
    relation: Annotated[CommitRelation, about("What the commit did.")]
    _: KW_ONLY
    commit: Annotated[Name, about("Its hash, or another name that git knows.")] = "HEAD"


class FailureOperations:
    report_error = Operation(ReportError, "write", tools="brain")
    query_error = Operation(QueryError, "read", tools="team brain")
    report_solution = Operation(ReportSolution, "write", tools="brain")
    report_attempt = Operation(ReportAttempt, "write", tools="brain")
    explain_error = Operation(ExplainError, "read", tools="brain")
    list_errors = Operation(ListErrors, "read")
    link_commit = Operation(LinkCommit, "write")
