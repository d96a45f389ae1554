"""`mindbus check-inbox`, which must not lose mail silently when its output fails."""

import sys
from typing import Any

from mindbus.cli.declared import command_for
from mindbus.cli.session import Session
from mindbus.errors import MindbusError, describe


def _show_inbox(session: Session, arguments: dict[str, Any]) -> None:
    inbox = session.call("check_inbox", **arguments)
    try:
        session.show("check_inbox", inbox)
        sys.stdout.flush()
    except OSError as error:
        if not inbox["items"] or arguments.get("ack") is False:
            raise
        raise MindbusError(
            f"The mail was marked read but could not be printed ({describe(error)}). See it with --include-read."
        ) from error


check_inbox = command_for("check_inbox", _show_inbox)
