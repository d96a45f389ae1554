"""Agents, which come to be by being used."""

from mindbus.core.limits import OWNER
from mindbus.core.replies import Reply
from mindbus.families.agents import AgentAppeared
from mindbus.projections.families import agents, seats
from mindbus.projections.store.view import View
from mindbus.projections.text.resemblance import nearest
from mindbus.workers.rules.deciding import Events, State


def doubt_about_agent(view: View, name: str, what_waits: str) -> str | None:
    """A warning if nobody has used this name, which may well be misspelt."""
    if name == OWNER or agents.exists(view, name):
        return None
    doubt = f"No agent named {name!r} has been seen. The {what_waits} waits for it."
    known = [*agents.names(view), *(row["address"] for row in seats.live(view))]
    return doubt + "".join(f" Did you mean {each!r}?" for each in nearest(name, known)[:1])


def appear(state: State) -> Events[Reply]:
    if not agents.has_appeared(state.view):
        yield AgentAppeared()
    return Reply()
