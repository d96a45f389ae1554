"""Leases: the places that a request names, and waiting for one to be free."""

import os
import posixpath
from collections.abc import Sequence
from pathlib import Path

from mindbus.client.repository import find_repository, find_worktree
from mindbus.core.replies import Listing
from mindbus.errors import Conflict, InvalidInput
from mindbus.families.leases import Lease, LeaseAcquire, LeaseLapsed, LeaseList, LeaseRelease, LeaseReleased, Place
from mindbus.projections.families import leases, projects
from mindbus.workers.rules import globs
from mindbus.workers.rules.leases import MOST_ALTERNATIVES_HELD, acquire, release, take_away, touches
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.projector import Interest
from mindbus.workers.runtime.projects import default_project, project_of

# No event tells that a lease has run out.
LOOK_EVERY_SECONDS = 0.5


@handles
def lease_acquire(call: Call, request: LeaseAcquire) -> Listing[Lease]:
    places = _places(call, request.paths, request.project)
    refusals: list[Conflict] = []

    def attempt() -> Listing[Lease]:
        try:
            return call.commit(acquire, places, request.seconds)
        except Conflict as error:
            refusals[:] = [error]
            return Listing[Lease](items=[])

    got = call.wait_for(attempt, Interest((LeaseReleased, LeaseLapsed)), request.wait, every=LOOK_EVERY_SECONDS)
    if not got:
        raise refusals[0]
    return got


@handles
def lease_release(call: Call, request: LeaseRelease) -> Listing[Lease]:
    if request.holder:
        return call.commit(take_away, request)
    return call.commit(release, _places(call, request.paths, request.project), request.project)


@handles
def lease_list(call: Call, request: LeaseList) -> Listing[Lease]:
    places = _places(call, request.paths, request.project)
    with call.view() as view:
        found = [
            held.lease
            for held in leases.live(view)
            if request.project in (None, held.project, held.repository)
            if request.agent_filter in (None, held.agent, held.seat) and (not places or touches(held, places))
        ][request.offset :]
    return Listing[Lease](items=found[: request.limit], omitted=len(found[request.limit :]))


def _places(call: Call, paths: Sequence[str], project: str | None) -> list[Place]:
    places = {(each.project, each.path): each for each in (place_of(call, path, project) for path in paths)}
    counts = [len(globs.alternatives(place.path)) for place in places.values() if not place.is_file]
    if sum(count for count in counts if count > 2) > MOST_ALTERNATIVES_HELD:
        raise InvalidInput(f"paths: together they have over {MOST_ALTERNATIVES_HELD} alternatives. Use * for some.")
    return list(places.values())


def place_of(call: Call, path: str, project: str | None = None) -> Place:
    """A path from its repository's root, so that it is the same from a subfolder and from another worktree."""
    is_folder, is_file, own_name = path.endswith("/"), None, None
    if full := _on_disk(call, path, project):
        is_folder, is_file = is_folder or os.path.isdir(full), os.path.isfile(full) or None  # noqa: PTH112, PTH113
        if (root := find_worktree(full)) and (repository := find_repository(root)):
            own_name, path = project_of(call, str(repository)), str(full.relative_to(root))
            is_callers = repository == find_repository(Path(call.caller.directory or "/"))
            project = project or (call.caller.project if is_callers else None) or own_name
        elif call.caller.repository or path.startswith(("/", "~")):
            path = str(full)
    path = posixpath.normpath(path.encode(errors="replace").decode())
    project = "" if path.startswith("/") else project or default_project(call) or ""
    return Place(
        project=project,
        path="**" if path == "." else posixpath.join(path, "**") if is_folder else path,
        repository=None if own_name == project else own_name,
        is_file=is_file,
    )


def _on_disk(call: Call, path: str, project: str | None) -> Path | None:
    """With a project, a path starts at its root. If only the caller's own folder has it, that one is meant."""
    if not call.caller.directory:
        return None
    here = Path(call.caller.directory)
    if not project or path.startswith(("/", "~")):
        return Path(os.path.realpath(here / os.path.expanduser(path)))  # noqa: PTH111
    if not (root := find_worktree(here)) or not (repository := find_repository(root)):
        return None
    is_own = project in (call.caller.project, project_of(call, str(repository)))
    with call.view(catch_up=False) as view:
        if not is_own and projects.repositories(view, project=project):
            return None
    start = next((each for each in (root, here) if os.path.lexists(each / path)), root if is_own else None)
    return start and Path(os.path.realpath(start / path))
