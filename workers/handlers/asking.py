"""Asking and waiting, and what became of a message."""

from contextlib import suppress

from mindbus.core.replies import Listing
from mindbus.errors import NotAllowed, NotFound
from mindbus.families import messages as declared
from mindbus.families.messages import Answer, Message, MessageSent, MessageState, SentMessage, address_of
from mindbus.projections.families import messages
from mindbus.projections.store.view import View, reads
from mindbus.workers.handlers.messages import send
from mindbus.workers.rules.deciding import visible_key
from mindbus.workers.rules.keeping import record_of
from mindbus.workers.rules.messages import ack_message
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.dispatch import handles
from mindbus.workers.runtime.projector import Interest


@handles
def ask(call: Call, request: declared.Ask) -> Answer:
    sent = send(call, request, details={"awaits_reply": True})
    state = message_status(call, declared.MessageStatus(sent.id, wait=request.wait))
    answer = Answer(id=sent.id, delivered=state.delivered, read=state.read, warnings=sent.warnings)
    if state.replies:
        answer.reply = state.replies[0]
        with suppress(NotFound):
            call.check_interruption()
            call.commit(ack_message, declared.AckMessage(answer.reply.id), part="acknowledge")
            if call.is_abandoned:
                call.commit(ack_message, declared.AckMessage(answer.reply.id, undo=True), part="return")
    else:
        answer.warnings.append("There is no reply yet. It will come to your inbox, or wait on with message_status.")
    return answer


@handles
def message_status(call: Call, request: declared.MessageStatus) -> MessageState:
    def replies() -> Listing[Message]:
        with call.view() as view:
            row = record_of(view, request.message_id, "message")
            if row["owner"] != call.agent:
                raise NotAllowed(f"Only its sender may see who has read {row['id']}. Ask {row['owner']}.")
            return Listing[Message](items=messages.describe(view, messages.replies_to(view, row["key"])))

    def is_reply(event: MessageSent, agent: str) -> bool:
        return event.in_reply_to == request.message_id

    found = call.wait_for(replies, Interest((MessageSent,), is_reply), request.wait)
    with call.view() as view:
        row = record_of(view, request.message_id, "message")
        receipts = messages.receipts_of(view, row["key"])
    return MessageState(
        id=row["id"],
        to=address_of(row["audience"]),
        delivered=bool(receipts),
        read=any(receipt.read_at for receipt in receipts),
        receipts=receipts,
        replies=found.items,
    )


@reads
def list_messages(view: View, request: declared.ListMessages) -> Listing[SentMessage]:
    only = f"m.key = {visible_key(view, request.message_id):d}" if request.message_id else "1"
    return messages.listed(view, only, request.limit, request.offset)
