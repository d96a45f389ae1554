"""Taking and giving up leases on paths."""

import os
import posixpath
from collections.abc import Sequence
from pathlib import Path

from mindbus.client.repository import find_repository, find_worktree
from mindbus.core.times import from_millis
from mindbus.errors import Conflict
from mindbus.families.leases import (
    Lease,
    LeaseAcquire,
    LeaseAcquired,
    LeaseList,
    LeaseRelease,
    LeaseReleased,
    Leases,
    Place,
)
from mindbus.projections.families import leases
from mindbus.workers import globs
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision

# No event tells that a lease has run out.
LOOK_EVERY_SECONDS = 0.5


@handles
def lease_acquire(call: Call, request: LeaseAcquire) -> Leases:
    places = _places(call, request.paths, request.project)
    refusals: list[Conflict] = []

    def decide(decision: Decision) -> Leases:
        others = [lease for lease in leases.live(decision.view, decision.now) if lease.holder != call.agent]
        if lease := next((lease for lease in others if _touches(lease, places)), None):
            raise Conflict(
                f"{lease.holder} holds {lease.path} until {lease.expires_at:%Y-%m-%dT%H:%M:%SZ}, so nothing was "
                "reserved. Work elsewhere, ask it to release that, or pass `wait`."
            )
        expires_at = decision.now + round(request.seconds * 1000)
        decision.emit(LeaseAcquired(places=places, expires_at=expires_at))
        held = {"holder": call.agent, "expires_at": from_millis(expires_at)}
        return Leases(items=[Lease(path=each.path, project=each.project or None, **held) for each in places])  # type: ignore[arg-type]

    def attempt() -> Leases:
        try:
            return call.commit(Leases, decide)
        except Conflict as error:
            refusals[:] = [error]
            return Leases(items=[])

    got = call.wait_for(
        attempt, lambda event, _: isinstance(event, LeaseReleased), request.wait, every=LOOK_EVERY_SECONDS
    )
    if not got:
        raise refusals[0]
    return got


@handles
def lease_release(call: Call, request: LeaseRelease) -> Leases:
    places = _places(call, request.paths, request.project)

    def decide(decision: Decision) -> Leases:
        own = [lease for lease in leases.live(decision.view, decision.now) if lease.holder == call.agent]
        if places:
            own = [lease for lease in own if any(_is_within(lease, place) for place in places)]
        elif request.project:
            own = [lease for lease in own if lease.project == request.project]
        if own:
            decision.emit(LeaseReleased(places=[Place(project=each.project or "", path=each.path) for each in own]))
        return Leases(items=own, warnings=[] if own else ["You hold no such lease. See lease_list."])

    return call.commit(Leases, decide)


@handles
def lease_list(call: Call, request: LeaseList) -> Leases:
    places = _places(call, request.paths, request.project)
    with call.view() as view:
        found = [
            lease
            for lease in leases.live(view, call.now())
            if request.project in (None, lease.project) and request.agent_filter in (None, lease.holder)
            if not places or _touches(lease, places)
        ][request.offset :]
    return Leases(items=found[: request.limit], omitted=len(found[request.limit :]))


def _touches(lease: Lease, places: Sequence[Place]) -> bool:
    return any((lease.project or "") == place.project and globs.overlap(lease.path, place.path) for place in places)


def _is_within(lease: Lease, place: Place) -> bool:
    """Naming one file must not give up the glob that covers it."""
    is_same = lease.path in (place.path, f"{place.path}/**") or lease.path.startswith(place.path.removesuffix("**"))
    return _touches(lease, [place]) and (is_same or "*" not in lease.path)


def _places(call: Call, paths: Sequence[str], project: str | None) -> list[Place]:
    places = {(each.project, each.path): each for each in (_place(call, path, project) for path in paths)}
    for place in places.values():
        globs.alternatives(place.path)
    return list(places.values())


def _place(call: Call, path: str, project: str | None) -> Place:
    """A path from its repository's root, so that it is the same from a subfolder and from another worktree."""
    directory, is_folder = call.caller.directory, path.endswith("/")
    if directory and (not project or path.startswith(("/", "~"))):
        full = Path(os.path.realpath(Path(directory, os.path.expanduser(path))))  # noqa: PTH111
        is_folder = is_folder or os.path.isdir(full)  # noqa: PTH112
        if (root := find_worktree(full)) and (repository := str(find_repository(root))):
            is_own = repository == call.caller.repository
            project = project or (call.default_project() if is_own else call.project_of(repository))
            path = str(full.relative_to(root))
        elif call.caller.repository or path.startswith(("/", "~")):
            path = str(full)
    path = posixpath.normpath(path.encode(errors="replace").decode())
    project = "" if path.startswith("/") else project or call.default_project() or ""
    return Place(project=project, path="**" if path == "." else posixpath.join(path, "**") if is_folder else path)
