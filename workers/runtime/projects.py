"""Which project a call is in."""

from dataclasses import replace
from pathlib import Path

from mindbus.client.protocol import short_hash
from mindbus.client.repository import find_repository
from mindbus.core.limits import OWNER
from mindbus.projections.families import projects, truth
from mindbus.workers.readers import git, marks
from mindbus.workers.rules.projects import Repository, recognise
from mindbus.workers.runtime.call import Call


def default_project(call: Call) -> str | None:
    path = call.caller.repository
    return call.caller.project or (project_of(call, path) if path else None)


def project_at(call: Call, folder: Path | None) -> str | None:
    """The project that a folder belongs to, unless the caller has named one."""
    repository = find_repository(folder) if folder and not call.caller.project else None
    return project_of(call, str(repository)) if repository else default_project(call)


def project_of(call: Call, path: str, *, look_again: bool = False) -> str:
    """`look_again` asks git for the first commit, if the repository had none before."""
    mark = marks.mark_of(path)
    is_checked = (path, mark) in call.known_repositories
    with call.view(catch_up=not is_checked) as view:
        known = next(iter(projects.repositories(view, repository=short_hash(path))), None)
        if known and (call.caller.leaves_no_trace or (is_checked and (known["root"] or not look_again))):
            return str(known["project"])
        if call.caller.is_looking:
            return Path(path).name
        alike = [] if known else projects.repositories(view, mark=mark)
    # A copy has the mark too, but then its original is still in place.
    is_copy = any(marks.mark_of(row["path"]) == mark for row in alike) and not marks.is_original(path)
    if is_copy or not mark:
        mark = marks.new_mark(path, replacing=is_copy)
    root = known["root"] if known and known["mark"] == mark else None
    found = Repository(path, mark, root or git.first_commit(Path(path)))
    earlier = set() if is_copy else {row["project"] for row in alike}
    name = call.commit(recognise, found, earlier, part=f"project {short_hash(path)} {mark} {found.root}").id
    call.known_repositories.add((path, mark))
    return name


def beside_its_code(call: Call, memory_id: str) -> Call:
    """The dashboard has no folder of its own, so it sees a note's code in the main checkout of that note's project."""
    if call.agent != OWNER or call.caller.directory:
        return call
    with call.view() as view:
        paths = truth.checkouts(view, memory_id)
    return call.on_behalf_of(replace(call.caller, directory=paths[0])) if paths else call
