"""Modules in the store: keeping one, and finding them by path or by shape."""

import json
import posixpath
import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from mindbus.families.code import Module
from mindbus.families.links import LinkRemoved, LinkSet
from mindbus.families.memories import Storing
from mindbus.projections import lookup, records
from mindbus.projections.families import links
from mindbus.projections.search.selection import label
from mindbus.projections.view import View
from mindbus.workers.code.reading import Reading, similarity
from mindbus.workers.decision import Decision
from mindbus.workers.records import keep_one, paragraphs, rewrite
from mindbus.workers.remembering import Parts

MODULE_SALIENCE = 0.3
DEPENDENCY_WEIGHT = 0.4
LEAST_SIMILARITY = 0.5
MOST_COMPARED = 500
_PACKAGE_FILES = ("__init__", "index", "mod")


def keep_module(
    decision: Decision, request: Storing, project: str | None, path: str, reading: Reading, name: str | None = None
) -> tuple[str, bool]:
    """Gives its id, and whether it is new."""
    file = PurePosixPath(path)
    name = name or (file.parent.name if file.stem in _PACKAGE_FILES and file.parent.name else file.stem)
    details = vars(reading) | {"name": name, "file_path": path, "shapes": reading.shapes, "about": _short_name(path)}
    text = paragraphs(f"{name} ({path})", reading.description, exports=", ".join(reading.exports))
    parts = Parts(details, identity=f"{project}\n{path}")
    module_id, known = keep_one(
        decision, request, project, "module", text, parts, memory_type="semantic", salience=MODULE_SALIENCE
    )
    if known:
        rewrite(decision, known, text, details)
    return module_id, not known


def link_dependencies(decision: Decision, module_id: str) -> int:
    """Bring a module's links in line with its imports, and count them."""
    view, row = decision.view, decision.memory(module_id)
    (module,) = records.fields(view, [row["key"]], decision.now)
    folder = posixpath.dirname(module["file_path"])
    wanted = {key for name in module["imports"] for key in _imported(view, row["project"], folder, name)} - {row["key"]}
    linked = {
        link["target"] for link in links.related(view, [row["key"]], ["depends_on"]) if link["source"] == row["key"]
    }
    for key, target_id in lookup.ids_of(view, sorted(wanted | linked)).items():
        if key not in wanted:
            decision.emit(LinkRemoved(source_id=module_id, target_id=target_id, link_type="part_of"))
        elif key not in linked:
            decision.emit(LinkSet.between(module_id, target_id, "part_of", "depends_on", DEPENDENCY_WEIGHT))
    return len(wanted)


def modules_at(view: View, project: str | None, files: Sequence[str]) -> dict[int, str]:
    """A project's modules among some files, by key, with their paths. A file may be named from anywhere."""
    named = _named(view, project, {_short_name(file) for file in files})
    return {
        key: path
        for file in files
        for key, path in named.items()
        if f"/{file}".endswith(f"/{path}") or path.endswith(f"/{file}")
    }


def similar_modules(view: View, reading: Reading, now: int) -> list[Module]:
    keys = records.labelled(view, "module", [label("shapes", shape) for shape in reading.shapes])[-MOST_COMPARED:]
    rows = view.rows(
        f"""SELECT memory, {records.detail("structure")}, {records.detail("sketch")} FROM texts
        WHERE memory IN (SELECT value FROM json_each(:keys))""",
        keys=keys,
    )
    scores = {
        key: 1
        if structure == reading.structure
        else min(round(similarity(reading.sketch, json.loads(sketch)), 2), 0.99)
        for key, structure, sketch in rows
    }
    best = sorted((key for key in scores if scores[key] >= LEAST_SIMILARITY), key=lambda key: -scores[key])
    return [Module.model_validate(each | {"score": scores[each["key"]]}) for each in records.fields(view, best, now)]


def _without_suffix(path: str) -> str:
    stem = posixpath.splitext(path)[0]
    return posixpath.dirname(stem) if posixpath.basename(stem) in _PACKAGE_FILES else stem


def _short_name(path: str) -> str:
    """What other code imports it as. Go imports folders."""
    return posixpath.basename(posixpath.dirname(path) if path.endswith(".go") else _without_suffix(path))


def _named(view: View, project: str | None, names: Collection[str]) -> dict[int, str]:
    rows = view.rows(
        f"""SELECT m.key, {records.detail("file_path")} FROM json_each(:keys) wanted
        CROSS JOIN visible m ON m.key = wanted.value CROSS JOIN texts ON memory = m.key WHERE project IS :project""",
        keys=records.labelled(view, "module", [label("about", name) for name in names]),
        project=project,
    )
    return {row[0]: row[1] for row in rows}


def _imported(view: View, project: str | None, folder: str, name: str) -> list[int]:
    """The modules that an import names: by the place that it leads to, or else as the only one whose path ends so."""
    if "/" in name or name.endswith((".h", ".hpp")):
        paths = [re.sub(r"\.(?:[cm]?[jt]sx?|h|hpp)$", "", name)]
    else:
        dots = len(name) - len(name.lstrip("."))
        parts = [part for part in re.split(r"\.|::", name) if part not in ("", "crate", "super", "self")]
        # The last part of a Rust path may be an item of the module.
        paths = ["../" * max(dots - 1, 0) + "/".join(each) for each in (parts, parts[:-1] * ("::" in name)) if each]
    for path in paths:
        found = _named(view, project, [posixpath.basename(path)])
        places = {
            key: posixpath.dirname(each) if each.endswith(".go") else _without_suffix(each)
            for key, each in found.items()
        }
        if beside := [
            key for key, place in places.items() if place == posixpath.normpath(posixpath.join(folder, path))
        ]:
            return beside
        ending = [
            key for key, place in places.items() if f"/{place}".endswith(f"/{path}") or path.endswith(f"/{place}")
        ]
        if not name.startswith(".") and len({places[key] for key in ending}) == 1:
            return ending
    return []
