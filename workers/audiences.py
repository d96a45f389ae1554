"""Deciding who will see a memory. What is derived from others is never more visible than any of them."""

import hashlib
import sqlite3
from collections.abc import Sequence
from typing import Any

from mindbus.errors import InvalidInput, NotAllowed
from mindbus.families.knowledge import MemoryDerived
from mindbus.families.links import LinkSet
from mindbus.families.memories import (
    SHARED_AUDIENCE,
    MemoryShared,
    Storing,
    agent_audience,
    memory_subject,
    thread_audience,
    visibility_of,
)
from mindbus.projections.families import knowledge
from mindbus.workers.decision import Decision

DERIVED_LINK_WEIGHT = 0.8


def fingerprint_of(kind: str, audience: str, content: str) -> str:
    """Equal only for the very same text, of the same kind, for the same audience."""
    return hashlib.sha256(f"{kind}\n{audience}\n{content}".encode()).hexdigest()[:24]


def thread_of(audience: str) -> str | None:
    return audience.removeprefix(thread_audience("")) if visibility_of(audience) == "thread" else None


def audience_for(visibility: str, agent: str, thread: str | None) -> str:
    if visibility != "thread":
        return SHARED_AUDIENCE if visibility == "shared" else agent_audience(agent)
    if thread is None:
        raise InvalidInput("Visibility 'thread' needs a thread. Name one with `thread`, or use shared or private.")
    return thread_audience(thread)


def audience_asked(decision: Decision, request: Storing) -> str:
    """Joins the request's thread. A private memory goes to the agent named as its writer, and stays its owner's."""
    is_closed = decision.enter_thread(request.thread) if request.thread else False
    visibility = request.visibility or ("thread" if is_closed else "shared")
    return audience_for(visibility, request.agent_id or decision.agent, request.thread)


def is_within(audience: str, owner: str, source_audience: str) -> bool:
    """An owner has seen the sources already, so keeping something to itself is always within them."""
    return source_audience in (SHARED_AUDIENCE, audience) or audience == agent_audience(owner)


def narrowed_to_sources(decision: Decision, wanted: str, sources: Sequence[sqlite3.Row | dict[str, Any]]) -> str:
    """The wanted audience if every source allows it, else the thread that they share, else the agent alone."""
    threads = [row["audience"] for row in sources if thread_of(row["audience"])] if wanted == SHARED_AUDIENCE else []
    joined = [audience for audience in threads[:1] if audience in decision.view.audiences]
    return next(
        audience
        for audience in (wanted, *joined, agent_audience(decision.agent))
        if all(is_within(audience, decision.agent, row["audience"]) for row in sources)
    )


def derive(decision: Decision, memory_id: str, sources: Sequence[str], *, link: bool = True) -> None:
    if sources := [source for source in sources if source != memory_id]:
        decision.emit(MemoryDerived(id=memory_id, sources=list(sources)))
    for source in sources if link else ():
        decision.emit(
            LinkSet(source_id=memory_id, target_id=source, link_type="derived_from", weight=DERIVED_LINK_WEIGHT)
        )


def require_within_sources(decision: Decision, row: sqlite3.Row, audience: str) -> None:
    sources = knowledge.sources_of(decision.view, row["key"])
    decision.relied_on.update(memory_subject(source["id"]) for source in sources)
    if not all(is_within(audience, row["owner"], source["audience"]) for source in sources):
        raise NotAllowed(f"{row['id']} is derived from memories that this audience may not see. Share those first.")


def narrow_derived(decision: Decision, key: int, audience: str) -> None:
    """When a source is withdrawn from an audience, so is whatever was derived from it, whoever owns that."""
    waiting, done = [(key, audience)], {key}
    while waiting:
        source, source_audience = waiting.pop()
        for row in knowledge.derived_from(decision.view, source):
            decision.relied_on.add(memory_subject(row["id"]))
            if row["key"] not in done and not is_within(row["audience"], row["owner"], source_audience):
                own = agent_audience(row["owner"])
                decision.emit(
                    MemoryShared(
                        id=row["id"], audience=own, fingerprint=fingerprint_of(row["kind"], own, row["content"])
                    )
                )
                waiting.append((row["key"], own))
                done.add(row["key"])
