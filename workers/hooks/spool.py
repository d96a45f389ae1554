"""Steps that the hook could not deliver. Each is stored once, in the order in which they happened."""

import json
import logging
import threading
from typing import TYPE_CHECKING

from mindbus.core.limits import check_own_name
from mindbus.errors import Unavailable
from mindbus.families.hooks import HookOperations
from mindbus.workers.call import Call, Caller

if TYPE_CHECKING:
    from mindbus.workers.service import Service

_draining = threading.Lock()

logger = logging.getLogger(__name__)


def drain_spool(service: "Service") -> None:
    """An outage leaves the rest for the next time. A file that cannot be used is renamed, and blocks nothing."""
    with _draining:
        for path in sorted(service.home.spool.glob("*.json")):
            try:
                step = json.loads(path.read_bytes())
                caller = Caller(
                    agent=check_own_name(step["agent"]),
                    project=step["project"],
                    directory=step["directory"],
                    request_id=step["request_id"],
                    is_late=True,
                )
                service.perform(Call(service, caller, "observe"), HookOperations.observe, step["arguments"])
                path.unlink()
            except Unavailable:
                return
            except FileNotFoundError:
                continue
            except Exception as error:
                logger.warning("%s in the spool is set aside: %s", path.name, type(error).__name__)
                path.rename(path.with_suffix(".refused"))
