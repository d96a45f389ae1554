"""An event-sourced memory bus for AI agents. The names exported here are the whole Python interface."""

from mindbus.client.clients import AsyncClient, Client, connect, connect_async
from mindbus.errors import (
    Conflict,
    InvalidInput,
    MindbusError,
    NotAllowed,
    NotFound,
    OutcomeUnknown,
    StorageFull,
    Unavailable,
)
from mindbus.families.memories import Memory
from mindbus.families.messages import Message
from mindbus.families.recall import Hit
from mindbus.version import VERSION

__version__ = VERSION
__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "Hit",
    "InvalidInput",
    "Memory",
    "Message",
    "MindbusError",
    "NotAllowed",
    "NotFound",
    "OutcomeUnknown",
    "StorageFull",
    "Unavailable",
    "connect",
    "connect_async",
]
