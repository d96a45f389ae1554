"""Another system's name for remember, so that prompts written for it work."""

from dataclasses import KW_ONLY
from typing import Annotated

from mindbus.core.fields import Name, Names, Text, ThreadName, about
from mindbus.core.operations import Operation, Request
from mindbus.families.memories import Remembered, Visibility


class MemoryStore(Request[Remembered]):
    """Store a memory. Another name for remember."""

    content: Annotated[Text, about("The text.")]
    _: KW_ONLY
    visibility: Annotated[Visibility | None, about("Who may see it. Default: shared.")] = None
    tags: Annotated[Names, about("Labels to filter by.")] = ()
    message_type: Annotated[Name | None, about("A memory type; any other word becomes a tag.")] = None
    responding_to: Annotated[Names, about("Ids of related memories to link it to.")] = ()
    conversation_thread: Annotated[ThreadName | None, about("The thread that it belongs to.")] = None
    related_agents: Annotated[Names, about("Agents that it concerns; each becomes the tag agent:NAME.")] = ()


class AliasOperations:
    memory_store = Operation(MemoryStore, "write", tools="cerebro")
