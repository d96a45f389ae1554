"""Joining, leaving and listing threads."""

from mindbus.core.replies import Receipt
from mindbus.errors import Conflict, NotFound
from mindbus.families.threads import JoinThread, LeaveThread, ListThreads, ThreadInvited, ThreadLeft, Threads
from mindbus.projections.families import threads
from mindbus.workers.call import Call, handles
from mindbus.workers.decision import Decision
from mindbus.workers.handlers.agents import doubt_about_agent


@handles
def join_thread(call: Call, request: JoinThread) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        is_closed = decision.enter_thread(request.thread, create_closed=request.closed)
        if request.closed and not is_closed:
            raise Conflict(f"The thread {request.thread!r} exists and is open. Choose another name for a closed one.")
        for guest in request.invite:
            decision.emit(ThreadInvited(thread=request.thread, guest=guest))
        doubts = (doubt_about_agent(decision.view, guest, "invitation") for guest in request.invite)
        return Receipt(id=request.thread, warnings=[doubt for doubt in doubts if doubt])

    return call.commit(Receipt, decide)


@handles
def leave_thread(call: Call, request: LeaveThread) -> Receipt:
    def decide(decision: Decision) -> Receipt:
        standing = threads.standing(decision.view, request.thread)
        if standing is None or not standing["known"]:
            raise NotFound(f"There is no thread {request.thread!r}. See list_threads.")
        if standing["joined"] is not None:
            decision.emit(ThreadLeft(thread=request.thread))
        return Receipt(id=request.thread)

    return call.commit(Receipt, decide)


@handles
def list_threads(call: Call, request: ListThreads) -> Threads:
    with call.view() as view:
        items, omitted = threads.known(view, request.limit, request.offset)
    return Threads(items=items, omitted=omitted)
