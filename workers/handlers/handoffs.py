"""Leaving and taking hand-offs."""

from typing import Any

from mindbus.core.times import stamp
from mindbus.errors import Conflict
from mindbus.families.handoffs import (
    Handoff,
    HandoffAdd,
    HandoffConsume,
    HandoffExpire,
    HandoffLatest,
    HandoffList,
    HandoffPin,
    HandoffReceipt,
    Handoffs,
    LatestHandoff,
)
from mindbus.families.memories import agent_audience
from mindbus.families.records import MemoryMarked
from mindbus.projections import records
from mindbus.projections.records import NEWEST, detail
from mindbus.projections.view import View
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.handlers.agents import doubt_about_agent
from mindbus.workers.records import keep, paragraphs, record_of
from mindbus.workers.remembering import Parts

HANDOFF_SALIENCE = 0.8
_STATUS = f"iif(m.status = 'pending' AND {detail('expires_at')} <= :stamp, 'expired', m.status)"
_CHAT, _THREAD, _USER = (f"coalesce({detail(name)} = :{name}, 0)" for name in ("chat_id", "thread_id", "user_id"))
_BEST_FIT = f"""{_CHAT} AND {_THREAD} DESC, {_CHAT} DESC, m.project IS :here DESC, {_USER} DESC,
    m.status = 'pinned' DESC, {detail("to")} IS NULL, {NEWEST}"""


@handles
def handoff_add(call: Call, request: HandoffAdd) -> HandoffReceipt:
    project = request.project or call.default_project()
    own_fields = Handoff.model_fields.keys() - {"status", "agent_id", "project", "visibility"}
    details = {name: value for name, value in vars(request).items() if name in own_fields}
    text = paragraphs(
        request.title, **{name: details[name] for name in ("goal", "current_state", "open_loops", "next_step")}
    )

    def decide(decision: Decision) -> HandoffReceipt:
        handoff = keep(
            decision,
            request,
            project,
            "handoff",
            text,
            Parts(details, status=request.status, audience=request.to and agent_audience(request.to)),
            memory_type="prospective",
            salience=HANDOFF_SALIENCE,
            context_ids=list(filter(None, [request.source_event_id])),
        )
        doubt = request.to and doubt_about_agent(decision.view, request.to, "hand-off")
        warnings = [doubt] if doubt else []
        if request.expires_at and stamp(request.expires_at) <= stamp(decision.now):
            warnings.append("expires_at has passed already, so it is offered only while it is pinned.")
        return HandoffReceipt(id=handoff.id, status=request.status, warnings=warnings)

    return call.commit(HandoffReceipt, decide)


@handles
def handoff_latest(call: Call, request: HandoffLatest) -> LatestHandoff:
    here = request.project or call.default_project()
    with call.view() as view:
        keys = best_fitting(view, request, here, call.now())
        return LatestHandoff(handoff=next(iter(_described(view, keys, call.now())), None))


def best_fitting(view: View, request: HandoffLatest, here: str | None, now: int) -> list[int]:
    """One key, or none. A hand-off from no project fits any."""
    where = f"""{_STATUS} IN (SELECT value FROM json_each(:statuses)) AND coalesce({detail("to")}, :viewer) = :viewer
        AND (:project IS NULL OR coalesce(m.project, :project) = :project)"""
    statuses = [request.status] if request.status else ["pinned", "pending"]
    values: dict[str, Any] = vars(request) | {"statuses": statuses, "here": here, "stamp": stamp(now)}
    return records.select(view, "handoff", where, _BEST_FIT, limit=1, **values)[0]


@handles
def handoff_list(call: Call, request: HandoffList) -> Handoffs:
    where = f"(:status IS NULL OR {_STATUS} = :status) AND (:project IS NULL OR m.project = :project)"
    with call.view() as view:
        keys, omitted = records.select(view, "handoff", where, stamp=stamp(call.now()), **vars(request))
        return Handoffs(items=_described(view, keys, call.now()), omitted=omitted)


@handles
def handoff_consume(call: Call, request: HandoffConsume) -> HandoffReceipt:
    return _mark(call, request.handoff_id, "consumed")


@handles
def handoff_pin(call: Call, request: HandoffPin) -> HandoffReceipt:
    return _mark(call, request.handoff_id, "pinned")


@handles
def handoff_expire(call: Call, request: HandoffExpire) -> HandoffReceipt:
    return _mark(call, request.handoff_id, "expired")


def _mark(call: Call, handoff_id: str, status: str) -> HandoffReceipt:
    def decide(decision: Decision) -> HandoffReceipt:
        row = record_of(decision, handoff_id, "handoff")
        (handoff,) = _described(decision.view, [row["key"]], decision.now)
        taker = handoff.consumed_by
        if taker and (status == "consumed" or call.agent not in (taker, row["owner"])):
            raise Conflict(f"{taker} has consumed {handoff_id} already. Look for another with handoff_latest.")
        if status == "consumed" and handoff.status == "expired":
            raise Conflict(f"{handoff_id} has expired. Pin it first if it still holds.")
        if status != row["status"]:
            decision.emit(MemoryMarked(id=handoff_id, status=status))
        return HandoffReceipt(id=handoff_id, status=status)

    return call.commit(HandoffReceipt, decide)


def _described(view: View, keys: list[int], now: int) -> list[Handoff]:
    described = records.fields(view, keys, now)
    for each in described:
        if each["status"] == "pending" and "expires_at" in each and each["expires_at"] <= stamp(now):
            each["status"] = "expired"
        elif each["status"] == "consumed":
            each |= {"consumed_by": each["status_by"] or each["owner"], "consumed_at": each["updated_at"]}
    return [Handoff.model_validate(each) for each in described]
