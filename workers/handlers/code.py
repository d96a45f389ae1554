"""Registering, importing and finding code."""

import json
import os
import posixpath
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from mindbus.client.repository import find_worktree
from mindbus.errors import InvalidInput
from mindbus.families.code import (
    CheckCodeSimilarity,
    CodeImported,
    FindReusableCode,
    ImportCode,
    ListModules,
    Module,
    ModuleReceipt,
    Modules,
    RegisterCode,
)
from mindbus.families.ingest import Problem
from mindbus.families.links import LinkSet
from mindbus.families.memories import MemoryDeleted
from mindbus.families.recall import Recall
from mindbus.projections import records
from mindbus.projections.search.selection import Selection, label
from mindbus.workers.call import Call, handles
from mindbus.workers.code.grammars import language_of
from mindbus.workers.code.reading import Reading, read_code
from mindbus.workers.code.registry import keep_module, link_dependencies, similar_modules
from mindbus.workers.decision import Decision
from mindbus.workers.jobs.reading import read_code_job
from mindbus.workers.searching import LEAST_SCORE, record_returned, search

MOST_SIMILAR = 3
PART_MODULES = 100
MOST_ERRORS = 100
# How much of a module's rank for a purpose rests on its reuse score.
REUSE_SHARE = 0.2
_IN_LANGUAGE = f"(:language IS NULL OR {records.detail('language')} = :language)"


class _Kept(CodeImported):
    ids: list[str]


@handles
def register_code(call: Call, request: RegisterCode) -> ModuleReceipt:
    given = str(request.file_path)
    file = None if call.caller.is_remote else Path(os.path.normpath(Path(call.caller.directory or "/", given)))
    project = request.project or call.project_at(file and file.parent)
    path = path_in_project(file, None) if file and find_worktree(file.parent) else posixpath.normpath(given)
    reading = read_code(request.source_code, request.language or language_of(given), path)
    reading = replace(reading, description=request.description or reading.description)
    with call.view() as view:
        similar = similar_modules(view, reading, call.now())
    similar = [each for each in similar if (each.project, each.file_path) != (project, path)][:MOST_SIMILAR]

    def decide(decision: Decision) -> ModuleReceipt:
        module_id, is_new = keep_module(decision, request, project, path, reading, request.name)
        for other in similar if is_new else ():
            decision.emit(LinkSet.between(module_id, other.id, "semantic", "similar_to", other.score or 0))
        return ModuleReceipt(id=module_id, is_new=is_new, reuse_score=reading.reuse_score)

    receipt = call.commit(ModuleReceipt, decide, part="module")
    call.commit(CodeImported, partial(_link, [receipt.id]), part="dependencies")
    if reading.has_errors:
        call.warn(f"Part of the code does not parse as {reading.language}, so some exports may be missing.")
    return receipt.model_copy(update={"exports": reading.exports, "similar": similar})


def path_in_project(file: Path, otherwise_within: Path | None) -> str:
    top = find_worktree(file.parent) or otherwise_within
    return (file.relative_to(top) if top else file).as_posix()


@handles
def import_code(call: Call, request: ImportCode) -> CodeImported:
    folder = call.local_path(request.folder, remedy="Send each file with register_code.")
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder. Name one, or send a single file with register_code.")
    worktree, named = find_worktree(folder), request.project or call.caller.project
    top, project = worktree or folder, named or (call.project_at(folder) if worktree else folder.name)
    with tempfile.TemporaryDirectory(prefix="ingest-", dir=call.service.home.run) as scratch:
        output = Path(scratch, "modules")
        call.service.jobs.run(
            "import_code", read_code_job, call.check_interruption, folder=str(folder), output=str(output)
        )
        lines = map(json.loads, output.read_text().splitlines())
    found = {Path(file).relative_to(top).as_posix(): read for file, read in lines}
    readings = [(path, Reading(**read)) for path, read in found.items() if isinstance(read, dict)]
    errors = [Problem(file=path, error=read) for path, read in found.items() if isinstance(read, str)]
    reply = CodeImported(errors=errors[:MOST_ERRORS], warnings=["There is no source file in it."] * (not found))

    def keep(part: list[tuple[str, Reading]], decision: Decision) -> _Kept:
        kept = _Kept(ids=[])
        for path, reading in part:
            emitted = len(decision.events)
            module_id, is_new = keep_module(decision, request, project, path, reading)
            kept.ids.append(module_id)
            kept.added += is_new
            kept.updated += not is_new and len(decision.events) > emitted
        return kept

    def remove_missing(decision: Decision) -> CodeImported:
        keys, _ = records.select(decision.view, "module", "m.project = :project AND owner = :viewer", project=project)
        for module in records.fields(decision.view, keys, decision.now):
            if (file := top / module["file_path"]).is_relative_to(folder) and not os.path.lexists(file):
                decision.emit(MemoryDeleted(id=module["id"]))
        return CodeImported(removed=len(decision.events))

    parts = [
        call.commit(_Kept, partial(keep, readings[start : start + PART_MODULES]), part=f"modules {start}")
        for start in range(0, len(readings), PART_MODULES)
    ]
    # Any other project may hold the modules of several folders.
    if worktree and not named:
        reply.removed = call.commit(CodeImported, remove_missing, part="missing").removed
    for number, part in enumerate(parts):
        reply.dependencies += call.commit(CodeImported, partial(_link, part.ids), part=f"links {number}").dependencies
    reply.added, reply.updated = sum(part.added for part in parts), sum(part.updated for part in parts)
    reply.unchanged = len(readings) - reply.added - reply.updated
    return reply


def _link(module_ids: list[str], decision: Decision) -> CodeImported:
    return CodeImported(dependencies=sum(link_dependencies(decision, module_id) for module_id in module_ids))


@handles
def find_reusable_code(call: Call, request: FindReusableCode) -> Modules:
    selection = Selection(kinds=["module"])
    if request.language:
        selection = replace(selection, labels=[label("language", request.language)])
    hits = search(call, Recall(request.purpose, top_k=2 * request.limit, min_score=LEAST_SCORE), selection)
    scores = {hit.id: hit.score * (1 - REUSE_SHARE + REUSE_SHARE * hit.details.get("reuse_score", 0)) for hit in hits}
    best = sorted(hits, key=lambda hit: -scores[hit.id])[: request.limit]
    record_returned(call, best)
    return Modules(items=[Module(**vars(hit) | hit.details | {"score": round(scores[hit.id], 3)}) for hit in best])


@handles
def check_code_similarity(call: Call, request: CheckCodeSimilarity) -> Modules:
    path = str(request.file_path or "")
    reading = read_code(request.source_code, request.language or language_of(path), path)
    with call.view() as view:
        similar = similar_modules(view, reading, call.now())
    warnings = ["The code is too short to have a structure of its own."] * (not reading.sketch)
    return Modules(items=similar[: request.limit], omitted=len(similar[request.limit :]), warnings=warnings)


@handles
def list_modules(call: Call, request: ListModules) -> Modules:
    with call.view() as view:
        where = f"(:project IS NULL OR m.project = :project) AND {_IN_LANGUAGE}"
        keys, omitted = records.select(
            view, "module", where, f"{records.detail('reuse_score')} DESC, m.key", **vars(request)
        )
        return Modules(items=records.read(view, keys, call.now(), Module), omitted=omitted)
