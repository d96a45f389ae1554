"""Reporting and looking up errors and their fixes."""

import sqlite3
from dataclasses import replace
from pathlib import Path

from mindbus.core.replies import Receipt
from mindbus.errors import NotFound
from mindbus.families.failures import (
    Commit,
    Diagnosis,
    ErrorDetails,
    ErrorMatch,
    ErrorRepeated,
    ErrorReport,
    ExplainError,
    FixReceipt,
    KnownError,
    KnownErrors,
    LinkCommit,
    ListErrors,
    QueryError,
    ReportAttempt,
    ReportError,
    ReportSolution,
)
from mindbus.families.links import LinkSet
from mindbus.families.recall import Recall
from mindbus.families.records import MemoryMarked
from mindbus.projections import lookup, records
from mindbus.projections.families import failures, links
from mindbus.projections.search.selection import Selection, label
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.code.registry import modules_at
from mindbus.workers.decision import Decision
from mindbus.workers.failures import git
from mindbus.workers.failures.cleaning import cleaned
from mindbus.workers.failures.commands import read_command
from mindbus.workers.failures.fixing import add_attempt, add_commit, add_fix
from mindbus.workers.failures.matching import Sought, diagnosis, matches_of
from mindbus.workers.failures.parsers import GENERAL, parse
from mindbus.workers.failures.signature import signature_of
from mindbus.workers.records import audience_wanted, details_of, keep_one, paragraphs, record_of, rewrite
from mindbus.workers.remembering import Parts
from mindbus.workers.searching import search, searching

ERROR_SALIENCE = 0.4
KEPT_OUTPUT = 4000
KEPT_DIFF = 5000
SHOWN = 5
MOST_LINKED = 3
CHAIN_WINDOW = 10 * 60_000
CHAIN_WEIGHT = MODULE_WEIGHT = 0.6
LONGEST_CHAIN = 50
FITTING_WORDS = 0.5
_ERRORS = Selection(kinds=["error"])


@handles
def report_error(call: Call, request: ReportError) -> ErrorReport:
    folder = None
    if not call.caller.is_remote and (request.working_directory or call.caller.directory):
        try:
            folder = call.local_path(request.working_directory or ".")
        except NotFound:
            call.warn("The working directory is not on this host, so no branch or diff was recorded.")
    return Reporting(call, request, folder, git.snapshot(folder)).record()


class Reporting:
    """One occurrence of an error. `tree` is the state of the work tree when it happened."""

    def __init__(self, call: Call, request: ReportError, folder: Path | None, tree: git.Snapshot | None) -> None:
        self._call, self._request, self._folder, self._tree = call, request, folder, tree
        self._project = request.project or call.project_at(folder)
        self._sought = _read(request.error_output, request.command)

    @property
    def fingerprint(self) -> str:
        return self._sought.signature.fingerprint

    def record(self, follows: str | None = None) -> ErrorReport:
        call, failure = self._call, self._sought.failure
        with searching(call) as (view, vectors):
            modules = modules_at(view, self._project, [frame.file for frame in failure.frames])
            matches = matches_of(view, vectors, self._sought, _ERRORS, list(modules), call.now())
        is_known = any(each.score == 1 and each.project == self._project for each in matches.values())
        frame = None if is_known or not self._tree else failure.own_frame
        blamed = git.commit_of_line(self._folder, frame.file, frame.line) if frame and frame.line else None
        report = call.commit(
            ErrorReport, lambda decision: self._decide(decision, matches, modules, blamed, follows), part="error"
        )
        with call.view() as view:
            found = diagnosis(view, self._sought, matches, SHOWN, call.now())
        facts = {"error_type": failure.type, "message": failure.message, "fingerprint": self.fingerprint}
        others = [each for each in found.matches if each.id != report.id]
        return report.model_copy(update=vars(found) | facts | {"matches": others})

    def _decide(
        self,
        decision: Decision,
        matches: dict[int, ErrorMatch],
        modules: dict[int, str],
        blamed: tuple[str, str] | None,
        follows: str | None,
    ) -> ErrorReport:
        request, signature, project = self._request, self._sought.signature, self._project
        parts = Parts(self._details(), "open", identity=f"{project}\n{signature.fingerprint}\n{signature.place}")
        error_id, known = keep_one(
            decision,
            request,
            project,
            "error",
            self._sought.text,
            parts,
            memory_type="episodic",
            salience=ERROR_SALIENCE,
        )

        if known:
            decision.emit(ErrorRepeated(id=error_id, occurred_at=decision.now, project=project))
            if known["status"] != "open":
                rewrite(decision, known, self._sought.text, parts.details)
                decision.emit(MemoryMarked(id=error_id, status="open"))
        else:
            for key, match in list(matches.items())[:MOST_LINKED]:
                if lookup.ids_of(decision.view, [key]):
                    decision.emit(LinkSet.between(error_id, match.id, "semantic", "similar_to", match.score))
            for module_id in lookup.ids_of(decision.view, list(modules)[:MOST_LINKED]).values():
                decision.emit(LinkSet.between(error_id, module_id, "contextual", "uses_module", MODULE_WEIGHT))
            if blamed:
                add_commit(decision, error_id, audience_wanted(decision, request), project, blamed, "introduced_by")
        parent = lookup.find(decision.view, follows) if follows else self._just_tried(decision)
        if parent and parent["id"] == error_id:
            parent = None
        if parent and not (known and links.weight_of(decision.view, parent["key"], known["key"], "causal", 0)):
            decision.emit(LinkSet.between(parent["id"], error_id, "causal", "caused_by_fix", CHAIN_WEIGHT))
        earlier = failures.sightings_of(decision.view, known["key"])[0] if known else 0
        return ErrorReport(
            id=error_id, is_new=not known, occurrences=earlier + 1, follows=parent["id"] if parent else None
        )

    def _just_tried(self, decision: Decision) -> sqlite3.Row | None:
        # The hook sees for itself whether a command passed in between.
        if self._call.operation == "observe":
            return None
        return failures.last_tried(decision.view, self._project, decision.now - CHAIN_WINDOW)

    def _details(self) -> dict[str, object]:
        request, failure, tree = self._request, self._sought.failure, self._tree
        output = cleaned(request.error_output)
        if len(output) > KEPT_OUTPUT:
            output = f"{output[: KEPT_OUTPUT // 2]}\n…\n{output[-KEPT_OUTPUT // 2 :]}"
        directory = self._folder or request.working_directory
        return {
            **vars(self._sought.signature),
            **(
                {"branch": tree.branch, "commit": tree.commit, "diff": (tree.diff or "")[:KEPT_DIFF] or None}
                if tree
                else {}
            ),
            "language": failure.language,
            "error_type": failure.type,
            "message": failure.message,
            "stack": [frame.model_dump(exclude_none=True) for frame in failure.frames],
            "source_line": failure.source,
            "output": output,
            "command": request.command and request.command[:KEPT_OUTPUT],
            "task_context": request.task_context,
            "working_directory": directory and str(directory).encode(errors="replace").decode(),
        }


def _read(output: str, command: str | None = None) -> Sought:
    failure = parse(output)
    return Sought(failure, signature_of(failure, read_command(command or "").work))


@handles
def query_error(call: Call, request: QueryError) -> Diagnosis:
    project = call.default_project() if request.project_only else None
    within = replace(_ERRORS, labels=[label("project", project)]) if project else _ERRORS
    sought = _read(request.query)
    with searching(call) as (view, vectors):
        alike = matches_of(view, vectors, sought, within, [], call.now())
        found = diagnosis(view, sought, alike, request.limit, call.now())
    if found.matches or (sought.failure.language, sought.failure.type) != (GENERAL, "Error"):
        return found
    # Words about an error cannot say that it is the same one, so its fixes are left for explain_error.
    hits = search(call, Recall(request.query, top_k=request.limit, min_score=FITTING_WORDS), within)
    scores = {hit.id: round(hit.score, 3) for hit in hits}
    with call.view(catch_up=False) as view:
        known = failures.error_fields(view, list(lookup.keys_of(view, scores).values()), call.now())
    matches = [ErrorMatch.model_validate(each | {"score": scores[each["id"]], "signals": {}}) for each in known]
    return Diagnosis(
        matches=matches, warnings=["These fit your words. explain_error gives each one's fixes."] * bool(hits)
    )


@handles
def report_solution(call: Call, request: ReportSolution) -> FixReceipt:
    def decide(decision: Decision) -> FixReceipt:
        error = record_of(decision, request.error_id, "error")
        return add_fix(
            decision, request, error, request.description, request.commands, request.code_change, worked=request.worked
        )

    return call.commit(FixReceipt, decide)


@handles
def report_attempt(call: Call, request: ReportAttempt) -> FixReceipt:
    def decide(decision: Decision) -> FixReceipt:
        error, fix = (
            record_of(decision, request.error_id, "error"),
            record_of(decision, request.solution_id, "solution"),
        )
        note = paragraphs(request.description, output=request.output) or None
        return add_attempt(decision, error, fix["id"], fix["key"], success=request.success, note=note)

    return call.commit(FixReceipt, decide)


@handles
def explain_error(call: Call, request: ExplainError) -> ErrorDetails:
    now = call.now()
    with searching(call) as (view, vectors):
        row = record_of(view, request.error_id, "error")
        (fields,) = failures.error_fields(view, [row["key"]], now)
        sought = Sought.of(details_of(row))
        matches = matches_of(view, vectors, sought, replace(_ERRORS, include_superseded=True), [], now)
        found = diagnosis(view, sought, matches, 4 * SHOWN, now)
        chain = _chain(view, row["key"])
        ties = links.related(view, [row["key"]], ["introduced_by", "fixed_by"])
        commits = records.fields(view, [tie["source"] for tie in ties], now)
        return ErrorDetails.model_validate(
            fields
            | vars(found)
            | {"matches": [each for each in found.matches if each.id != row["id"]]}
            | {"chain": failures.error_fields(view, chain if len(chain) > 1 else [], now)}
            | {"commits": [Commit.model_validate(each | dict(tie)) for each, tie in zip(commits, ties, strict=True)]}
        )


def _chain(view: View, key: int) -> list[int]:
    reached, edge = {key}, {key}
    while edge and len(reached) < LONGEST_CHAIN:
        edge = {end for row in links.related(view, list(edge), ["caused_by_fix"]) for end in row[:2]} - reached
        reached |= edge
    return sorted(reached)


@handles
def list_errors(call: Call, request: ListErrors) -> KnownErrors:
    with call.view() as view:
        keys, omitted = records.select(
            view,
            "error",
            "(:status IS NULL OR m.status = :status) AND (:project IS NULL OR m.project = :project)",
            f"{failures.OCCURRENCES} DESC, m.key DESC",
            **vars(request),
        )
        items = [KnownError.model_validate(each) for each in failures.error_fields(view, keys, call.now())]
    return KnownErrors(items=items, omitted=omitted)


@handles
def link_commit(call: Call, request: LinkCommit) -> Receipt:
    commit = git.commit_named(call.local_path("."), request.commit)
    if commit is None:
        raise NotFound(f"Git knows no commit {request.commit!r} here. Call from its repository.")

    def decide(decision: Decision) -> Receipt:
        error = record_of(decision, request.error_id, "error")
        return Receipt(
            id=add_commit(decision, error["id"], error["audience"], error["project"], commit, request.relation)
        )

    return call.commit(Receipt, decide)
