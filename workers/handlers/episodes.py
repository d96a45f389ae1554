"""Episodes."""

import sqlite3

from mindbus.core.times import from_millis
from mindbus.errors import Conflict, InvalidInput, NotFound
from mindbus.families.episodes import (
    EpisodeAddStep,
    EpisodeDetails,
    EpisodeEnd,
    EpisodeEnded,
    EpisodeReceipt,
    Episodes,
    EpisodeStart,
    EpisodeStarted,
    GetEpisode,
    ListEpisodes,
    Step,
)
from mindbus.families.memories import Filters, MemoryUpdated, Remembered, visibility_of
from mindbus.projections import lookup
from mindbus.projections.families import episodes
from mindbus.projections.search.selection import Selection
from mindbus.projections.view import View
from mindbus.workers.audiences import derive, narrow_derived, narrowed_to_sources
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.encoding import text_readings
from mindbus.workers.handlers.remembering import store
from mindbus.workers.remembering import as_remember
from mindbus.workers.steps import Steps


@handles
def episode_start(call: Call, request: EpisodeStart) -> Remembered:
    title = request.title or f"Episode of {from_millis(call.now()):%Y-%m-%d}"
    episode = as_remember(request, content=title, tags=request.tags, memory_type="episodic")
    return store(call, episode, "episode", then=lambda id_: EpisodeStarted(id=id_, session_id=request.session_id))


@handles
def episode_add_step(call: Call, request: EpisodeAddStep) -> EpisodeReceipt:
    if request.memory_id == request.episode_id:
        raise InvalidInput("An episode cannot be its own step. Give the id of a memory.")

    def decide(decision: Decision) -> EpisodeReceipt:
        row = decision.memory(_find(decision.view, request.episode_id)["id"])
        if episodes.describe(decision.view, row["key"], decision.now).ended_at:
            raise Conflict(f"The episode {row['id']} has ended. Begin another with episode_start.")
        steps = Steps(decision, row)
        steps.add(decision.memory(request.memory_id)["id"], request.role)
        return EpisodeReceipt(id=row["id"], step_count=len(steps.ids))

    return call.commit(EpisodeReceipt, decide)


@handles
def episode_end(call: Call, request: EpisodeEnd) -> EpisodeReceipt:
    def decide(decision: Decision) -> EpisodeReceipt:
        row = decision.memory(_find(decision.view, request.episode_id)["id"])
        decision.require_owner(row, "end")
        if row["status"]:
            raise Conflict(f"The episode {row['id']} has ended already. Change its summary with update_memory.")
        steps = Steps(decision, row)
        receipt = EpisodeReceipt(id=row["id"], step_count=len(steps.ids))
        if request.summary:
            audience = narrowed_to_sources(decision, row["audience"], steps.rows)
            changes = {"id": row["id"], "content": request.summary, **text_readings(request.summary)}
            if audience != row["audience"]:
                changes["audience"] = audience
                narrow_derived(decision, row["key"], audience)
                receipt.warnings.append(f"Its visibility is now {visibility_of(audience)}, as some of its steps' is.")
            decision.emit(MemoryUpdated(**changes))
            derive(decision, row["id"], steps.ids, link=False)
        decision.emit(EpisodeEnded(id=row["id"], valence=request.valence))
        return receipt

    return call.commit(EpisodeReceipt, decide)


@handles
def get_episode(call: Call, request: GetEpisode) -> EpisodeDetails:
    with call.view() as view:
        key = _find(view, request.episode_id)["key"]
        later = episodes.steps(view, key)[request.offset :]
        roles = {row["key"]: row["role"] for row in later[: request.limit]}
        steps = [Step(**fields, role=roles[fields["key"]]) for fields in lookup.describe(view, list(roles), call.now())]
        return EpisodeDetails(
            **vars(episodes.describe(view, key, call.now())), steps=steps, steps_omitted=len(later) - len(steps)
        )


@handles
def list_episodes(call: Call, request: ListEpisodes) -> Episodes:
    selection = Selection.of(Filters(kinds=["episode"], agent_filter=request.agent_filter, project=request.project))
    with call.view() as view:
        keys, omitted = lookup.newest(view, selection, request.limit, request.offset, deleted=False)
        return Episodes(items=[episodes.describe(view, key, call.now()) for key in keys], omitted=omitted)


def _find(view: View, episode_id: str) -> sqlite3.Row:
    row = lookup.find(view, episode_id)
    if row is None or row["kind"] != "episode":
        raise NotFound(f"There is no episode {episode_id!r}. Check the id with list_episodes.")
    return row
