"""Other systems' names for remember and recall, so that prompts written for them work."""

from dataclasses import KW_ONLY
from typing import Annotated

from mindbus.core.fields import AgentName, Limit, Name, Names, Text, ThreadName, about
from mindbus.core.operations import Operation, Request
from mindbus.families.memories import Remembered, Visibility
from mindbus.families.recall import Hits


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


class MemorySearch(Request[Hits]):
    """Search the memories. Another name for recall."""

    query: Annotated[Text, about("A question, or words to look for.")]
    _: KW_ONLY
    n_results: Annotated[Limit, about("At most this many.")] = 10
    agent_filter: Annotated[AgentName | None, about("Only what this agent wrote.")] = None
    visibility: Annotated[Visibility | None, about("Only memories with this visibility.")] = None


class AliasOperations:
    memory_store = Operation(MemoryStore, "write", tools="cerebro")
    memory_search = Operation(MemorySearch, "read", tools="cerebro brainctl")
