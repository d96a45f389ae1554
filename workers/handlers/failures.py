"""Reporting and looking up errors and their fixes."""

from dataclasses import replace
from pathlib import Path

from mindbus.core.replies import Listing, Receipt
from mindbus.errors import NotFound
from mindbus.families import failures as declared
from mindbus.families.failures import Commit, Diagnosis, ErrorDetails, ErrorMatch, ErrorReport, KnownError
from mindbus.families.recall import Recall
from mindbus.projections.families import failures, links
from mindbus.projections.indexes.selection import Selection, label
from mindbus.projections.reads import lookup
from mindbus.projections.store.view import View, reads
from mindbus.workers.handlers.matching import Sought, diagnosis, matches_of
from mindbus.workers.readers import git
from mindbus.workers.readers.failures.cleaning import cleaned
from mindbus.workers.readers.failures.command_lines import read_command
from mindbus.workers.readers.failures.parsers import GENERAL, parse
from mindbus.workers.readers.failures.signature import signature_of
from mindbus.workers.rules.code import modules_at
from mindbus.workers.rules.failures import Sighting, add_error, tie_commit
from mindbus.workers.rules.keeping import details_of, record_of
from mindbus.workers.rules.remembering import Draft
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.projects import default_project, project_at
from mindbus.workers.runtime.searching import Search

KEPT_OUTPUT = 4000
KEPT_DIFF = 5000
SHOWN = 5
LONGEST_CHAIN = 50
FITTING_WORDS = 0.5
_ERRORS = Selection(kinds=["error"])


@handles
def report_error(call: Call, request: declared.ReportError, search: Search) -> ErrorReport:
    folder = None
    if not call.caller.is_remote and (request.working_directory or call.caller.directory):
        try:
            folder = call.caller.local_path(request.working_directory or ".")
        except NotFound:
            call.warn("The working directory is not on this host, so no branch or diff was recorded.")
    return record_error(call, search, request, folder, git.snapshot(folder), None)


def record_error(
    call: Call,
    search: Search,
    request: declared.ReportError,
    folder: Path | None,
    tree: git.Snapshot | None,
    follows: str | None,
) -> ErrorReport:
    """`tree` is the state of the work tree when it happened. See `add_error` for `follows`."""
    project, sought = request.project or project_at(call, folder), read_error(request.error_output, request.command)
    failure, signature = sought.failure, sought.signature
    with search.with_vectors() as (view, vectors):
        modules = list(modules_at(view, project, [frame.file for frame in failure.frames]))
        matches = matches_of(view, vectors, sought, _ERRORS, modules)
    is_known = any(each.score == 1 and each.project == project for each in matches.values())
    frame = None if is_known or not tree else failure.own_frame
    blamed = git.commit_of_line(folder, frame.file, frame.line) if frame and frame.line else None
    seen = Sighting(error_draft(request, sought, project, folder, tree), matches, modules, blamed)
    report = call.commit(add_error, request, project, seen, follows, part="error")
    with call.view() as view:
        found = diagnosis(view, sought, matches, SHOWN)
    facts = {"error_type": failure.type, "message": failure.message, "fingerprint": signature.fingerprint}
    others = [each for each in found.matches if each.id != report.id]
    return report.model_copy(update=vars(found) | facts | {"matches": others})


def error_draft(
    request: declared.ReportError, sought: Sought, project: str | None, folder: Path | None, tree: git.Snapshot | None
) -> Draft:
    identity = f"{project}\n{sought.signature.fingerprint}\n{sought.signature.place}"
    return Draft("error", sought.text, _details(request, sought, folder, tree), "open", identity=identity)


def _details(
    request: declared.ReportError, sought: Sought, folder: Path | None, tree: git.Snapshot | None
) -> dict[str, object]:
    failure, directory = sought.failure, folder or request.working_directory
    return {
        **vars(sought.signature),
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
        "output": sought.output,
        "command": request.command and request.command[:KEPT_OUTPUT],
        "task_context": request.task_context,
        "working_directory": directory and str(directory).encode(errors="replace").decode(),
    }


def read_error(output: str, command: str | None = None) -> Sought:
    failure, kept = parse(output), cleaned(output)
    if len(kept) > KEPT_OUTPUT:
        kept = f"{kept[: KEPT_OUTPUT // 2]}\n…\n{kept[-KEPT_OUTPUT // 2 :]}"
    return Sought(failure, signature_of(failure, read_command(command or "").work), kept)


@handles
def query_error(call: Call, request: declared.QueryError, search: Search) -> Diagnosis:
    project = default_project(call) if request.project_only else None
    within = replace(_ERRORS, labels=[label("project", project)]) if project else _ERRORS
    sought = read_error(request.query)
    with search.with_vectors() as (view, vectors):
        alike = matches_of(view, vectors, sought, within, [])
        found = diagnosis(view, sought, alike, request.limit)
    if found.matches or (sought.failure.language, sought.failure.type) != (GENERAL, "Error"):
        return found
    # Words about an error cannot say that it is the same one, so its fixes are left for explain_error.
    hits = search(Recall(request.query, top_k=request.limit, min_score=FITTING_WORDS), within)
    scores = {hit.id: round(hit.score, 3) for hit in hits}
    with call.view(catch_up=False) as view:
        known = failures.error_fields(view, list(lookup.keys_of(view, scores).values()))
    matches = [ErrorMatch.model_validate(each | {"score": scores[each["id"]], "signals": {}}) for each in known]
    return Diagnosis(
        matches=matches, warnings=["These fit your words. explain_error gives each one's fixes."] * bool(hits)
    )


@handles
def explain_error(call: Call, request: declared.ExplainError, search: Search) -> ErrorDetails:
    with search.with_vectors() as (view, vectors):
        row = record_of(view, request.error_id, "error")
        (fields,) = failures.error_fields(view, [row["key"]])
        sought = Sought.of(details_of(row))
        matches = matches_of(view, vectors, sought, replace(_ERRORS, include_superseded=True), [])
        found = diagnosis(view, sought, matches, 4 * SHOWN)
        chain = _chain(view, row["key"])
        ties = links.related(view, [row["key"]], ["introduced_by", "fixed_by"])
        commits = lookup.with_details(view, [tie["source"] for tie in ties])
        return ErrorDetails.model_validate(
            fields
            | vars(found)
            | {"matches": [each for each in found.matches if each.id != row["id"]]}
            | {
                "places": failures.places_of(view, fields["fingerprint"]),
                "tried_here": failures.tries_on(view, row["key"]),
            }
            | {"chain": failures.error_fields(view, chain if len(chain) > 1 else [])}
            | {"commits": [Commit.model_validate(each | dict(tie)) for each, tie in zip(commits, ties, strict=True)]}
        )


def _chain(view: View, key: int) -> list[int]:
    reached, edge = {key}, {key}
    while edge and len(reached) < LONGEST_CHAIN:
        edge = {end for row in links.related(view, list(edge), ["caused_by_fix"]) for end in row[:2]} - reached
        reached |= edge
    return sorted(reached)


@reads
def list_errors(view: View, request: declared.ListErrors) -> Listing[KnownError]:
    if request.totalled:
        return failures.totalled(view, request.status, request.project, request.limit, request.offset)
    keys, omitted = lookup.select(
        view,
        "error",
        "(:status IS NULL OR m.status = :status) AND (:project IS NULL OR m.project = :project)",
        f"{failures.OCCURRENCES} DESC, m.key DESC",
        **vars(request),
    )
    items = [KnownError.model_validate(each) for each in failures.error_fields(view, keys)]
    return Listing[KnownError](items=items, omitted=omitted)


@handles
def link_commit(call: Call, request: declared.LinkCommit) -> Receipt:
    commit = git.commit_named(call.caller.local_path("."), request.commit)
    if commit is None:
        raise NotFound(f"Git knows no commit {request.commit!r} here. Call from its repository.")
    return call.commit(tie_commit, request, commit)
