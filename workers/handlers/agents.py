"""Registering and listing agents."""

from mindbus.core.replies import Receipt
from mindbus.families.agents import AgentRegistered, Agents, ListAgents, RegisterAgent
from mindbus.projections.families import agents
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
        items, omitted = agents.recently_seen(view, request.limit, request.offset)
    return Agents(items=items, omitted=omitted)
