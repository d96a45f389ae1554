"""Taking and giving up leases on paths."""

from collections.abc import Sequence

from mindbus.core.limits import OWNER
from mindbus.core.replies import Listing
from mindbus.errors import Conflict, InvalidInput, NotAllowed
from mindbus.families.leases import Lease, LeaseAcquired, LeaseRelease, LeaseReleased, Place
from mindbus.families.messages import SendMessage
from mindbus.projections.families import leases, seats
from mindbus.projections.families.leases import Held
from mindbus.projections.store.view import View
from mindbus.workers.rules import globs
from mindbus.workers.rules.deciding import Events, State
from mindbus.workers.rules.messages import post

# Every alternative is compared with every alternative of every lease, so a holder may have only so many.
MOST_ALTERNATIVES_HELD = 128


def acquire(state: State, places: list[Place], seconds: float) -> Events[Listing[Lease]]:
    """All of the places, or none."""
    wanted = {each.path for each in (*places, *(held.place for held in leases.own(state.view))) if not each.is_file}
    if sum(count for path in wanted if (count := len(globs.alternatives(path))) > 2) > MOST_ALTERNATIVES_HELD:
        raise InvalidInput(
            f"paths: with those that you hold, that is over {MOST_ALTERNATIVES_HELD} alternatives. Use *."
        )
    own = seats.family_of(state.view)
    if held := next((each for each in of_others(state.view) if each.seat not in own and touches(each, places)), None):
        is_agents = state.seat and (held.agent, held.seat) == (state.agent, "")
        raise Conflict(
            f"{held.holder} holds {held.path} until {held.lease.expires_at:%Y-%m-%dT%H:%M:%SZ}, so nothing was "
            "reserved. Work elsewhere, ask it to release that, or pass `wait`."
            + " That is your own agent, so lease_release with that path gives it up."
            * bool(is_agents)
        )
    expires_at = state.now + round(seconds * 1000)
    yield LeaseAcquired(places=places, expires_at=expires_at, seat=state.seat)
    seat = state.view.seat.address
    return Listing[Lease](
        items=[Held(each.project, each.path, state.agent, seat, expires_at, None, None).lease for each in places]
    )


def release(state: State, places: list[Place], project: str | None) -> Events[Listing[Lease]]:
    """Without places, all of the caller's, or those in one project. Of `{a,b}`, one can be given up alone.

    A seat may also give up, by naming it, a lease in its agent's own name.
    """
    holders = {(state.agent, state.view.seat.address), *[(state.agent, "")] * bool(places)}
    held_here = [held for held in leases.live(state.view) if (held.agent, held.seat) in holders]
    own = [held for held in held_here if places or project in (None, held.project)]
    parts = {held: [held.path] if held.is_file else globs.without_braces(held.path) for held in own}
    kept = {held: [part for part in parts[held] if places and not _is_named(part, held, places)] for held in own}
    ending = [held for held in own if kept[held] != parts[held]]
    for seat in sorted({held.seat for held in ending}):
        yield LeaseReleased(places=[held.place for held in ending if held.seat == seat], seat=seat or None)
    released = []
    for held in ending:
        if remaining := [held._replace(path=part).place for part in kept[held]]:
            yield LeaseAcquired(places=remaining, expires_at=held.expires_at, seat=held.seat or None)
        gone = [part for part in parts[held] if part not in kept[held]] if remaining else [held.path]
        released += [held._replace(path=path).lease for path in gone]
    warnings = [
        f"Your lease on {held.path} covers more than that, and stays. Release it by that name."
        for held in own
        if held not in ending and touches(held, places)
    ]
    usual = [] if released else ["You hold no such lease. See lease_list."]
    return Listing[Lease](items=released, warnings=warnings or usual)


def take_away(state: State, request: LeaseRelease) -> Events[Listing[Lease]]:
    """The holder is told, or it would go on as if it had them."""
    if state.agent != OWNER:
        raise NotAllowed("Only the store's owner may break another's lease. Ask its holder to release it.")
    theirs = [held for held in leases.live(state.view) if held.holder == request.holder]
    named = [
        held
        for held in theirs
        if request.project in (None, held.project) and held.path in (request.paths or [held.path])
    ]
    if not named:
        return Listing[Lease](items=[], warnings=[f"{request.holder} holds no such lease now. See lease_list."])
    yield LeaseReleased(places=[held.place for held in named], seat=named[0].seat or None, holder=named[0].agent)
    notice = f"I have broken your lease on {', '.join(held.path for held in named):.1000}. Others may now edit there."
    yield from post(state, SendMessage(named[0].holder, notice), named[0].project or None)
    return Listing[Lease](items=[held.lease for held in named])


def of_others(view: View) -> list[Held]:
    """A subagent may work under its parent's leases."""
    own = (view.seat.address, view.seat.parent)
    return [each for each in leases.live(view) if each.agent != view.agent or each.seat not in own]


def touches(held: Held, places: Sequence[Place]) -> bool:
    return any(
        globs.overlap(held.path, place.path, are_files=(held.is_file, place.is_file)) for place in _beside(held, places)
    )


def _beside(held: Held, places: Sequence[Place]) -> list[Place]:
    return [place for place in places if place.roots & {held.project, held.repository}]


def _is_named(part: str, held: Held, places: Sequence[Place]) -> bool:
    """Naming one file must not give up the glob that covers it."""
    return any(
        globs.covers(outer, part) for place in _beside(held, places) for outer in globs.without_braces(place.path)
    )
