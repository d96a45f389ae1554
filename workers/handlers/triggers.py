"""Setting and checking triggers."""

from mindbus.core.replies import Receipt
from mindbus.core.times import stamp
from mindbus.families.records import SALIENCE_BY_URGENCY, MemoryMarked
from mindbus.families.triggers import Trigger, TriggerCheck, TriggerCreate, TriggerList, Triggers, TriggerUpdate
from mindbus.projections import records
from mindbus.projections.families import triggers
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.records import details_of, keep, paragraphs, record_of, rewrite
from mindbus.workers.remembering import Parts


@handles
def trigger_create(call: Call, request: TriggerCreate) -> Receipt:
    project = request.project or call.default_project()
    details = {name: getattr(request, name) for name in ("condition", "action", "priority", "due_at", "expires_at")}

    def decide(decision: Decision) -> Receipt:
        trigger = keep(
            decision,
            request,
            project,
            "trigger",
            paragraphs(request.condition, action=request.action),
            Parts(details | {"keywords": list(request.keywords)}, status="active"),
            memory_type="prospective",
            salience=SALIENCE_BY_URGENCY[request.priority],
        )
        has_expired = request.expires_at and stamp(request.expires_at) <= stamp(decision.now)
        return Receipt(id=trigger.id, warnings=["expires_at is past, so it will never fire."] if has_expired else [])

    return call.commit(Receipt, decide)


@handles
def trigger_check(call: Call, request: TriggerCheck) -> Triggers:
    with call.view() as view:
        return Triggers(items=triggers.set_off_by(view, request.query, call.now()))


@handles
def trigger_list(call: Call, request: TriggerList) -> Triggers:
    now = call.now()
    with call.view() as view:
        where = f":status IS NULL OR {triggers.STATUS} = :status"
        keys, omitted = records.select(view, "trigger", where, stamp=stamp(now), **vars(request))
        items = records.read(view, keys, now, Trigger)
    for trigger in items:
        if trigger.status == "active" and trigger.expires_at and stamp(trigger.expires_at) <= stamp(now):
            trigger.status = "expired"
    return Triggers(items=items, omitted=omitted)


@handles
def trigger_update(call: Call, request: TriggerUpdate) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        row = record_of(decision, request.trigger_id, "trigger")
        details = details_of(row)
        if request.status == "active" and "expires_at" in details and details["expires_at"] <= stamp(decision.now):
            rewrite(decision, row, row["content"], details | {"expires_at": None})
        if row["status"] != request.status:
            decision.emit(MemoryMarked(id=row["id"], status=request.status))
        return Receipt(id=row["id"])

    return call.commit(Receipt, decide)
