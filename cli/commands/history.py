"""`mindbus log --follow` and `mindbus replay`."""

import sys
from typing import Any

from mindbus.cli.declared import command_for, flag
from mindbus.cli.progress import call_with_progress
from mindbus.cli.session import Output, Session
from mindbus.core.fields import MAX_LIST_LENGTH
from mindbus.families.history import HistoryOperations

FOLLOW_WAIT_SECONDS = 3600


def _show_log(session: Session, arguments: dict[str, Any], follow: bool) -> None:
    reply = session.call("log", **arguments)
    if not follow:
        session.show("log", reply)
        return
    # A stream has no end to close a JSON document with, so each event is a line.
    session.chosen_output = Output.text if session.output is Output.text else Output.compact
    while True:
        for event in reply["items"]:
            session.show("event", event)
        sys.stdout.flush()
        onward = {"after": reply["position"], "wait": FOLLOW_WAIT_SECONDS, "limit": MAX_LIST_LENGTH}
        reply = session.call("log", **arguments | onward)


def _replay(session: Session, arguments: dict[str, Any]) -> None:
    session.show("replay", call_with_progress(session, "replay", arguments))


log = command_for(
    HistoryOperations.log, _show_log, [flag("follow", "--follow", "-f", help="Keep printing new events.")]
)
replay = command_for(HistoryOperations.replay, _replay)
