"""Registering and listing agents."""

from difflib import get_close_matches

from mindbus.core.replies import Receipt
from mindbus.families.agents import AgentRegistered, Agents, ListAgents, ListProjects, Projects, RegisterAgent
from mindbus.projections.families import agents
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision


@handles
def register_agent(call: Call, request: RegisterAgent) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        decision.emit(AgentRegistered(**vars(request)))
        return Receipt(id=request.agent_id)

    return call.commit(Receipt, decide)


@handles
def list_agents(call: Call, request: ListAgents) -> Agents:
    with call.view() as view:
        items, omitted = agents.recently_seen(view, request.limit, request.offset, call.now())
    return Agents(items=items, omitted=omitted)


def doubt_about_agent(view: View, name: str, what_waits: str) -> str | None:
    """A warning if nobody has used this name, which may well be misspelt."""
    if agents.exists(view, name):
        return None
    doubt = f"No agent named {name!r} has been seen. The {what_waits} waits for it."
    names = {each.lower(): each for each in agents.names(view)}
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    return f"{doubt} Did you mean {names[nearest[0]]!r}?" if nearest else doubt


@handles
def list_projects(call: Call, request: ListProjects) -> Projects:
    with call.view() as view:
        return Projects(items=agents.project_names(view))
