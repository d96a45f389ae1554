"""Deciding what to record of a fix, an attempt and a commit."""

import sqlite3

from mindbus.families.failures import FixAttempted, FixReceipt
from mindbus.families.links import LinkSet
from mindbus.families.memories import Storing
from mindbus.families.records import MemoryMarked
from mindbus.projections.families import failures, links
from mindbus.workers.decision import Decision
from mindbus.workers.records import keep_one, paragraphs
from mindbus.workers.remembering import Parts

FIX_SALIENCE = 0.7
COMMIT_SALIENCE = 0.3
FIRST_WEIGHT = 0.5
# A success closes this share of the gap to 1, and a failure leaves this share of the weight.
STRENGTHENING, WEAKENING = 0.15, 0.7
COMMIT_WEIGHT = 0.6
LONGEST_NOTE = 2000


def add_fix(
    decision: Decision,
    request: Storing,
    error: sqlite3.Row,
    description: str,
    commands: str | None,
    code_change: str | None,
    *,
    automatic: bool = False,
    worked: bool = True,
) -> FixReceipt:
    """The same words again are the same fix. Unless the request says otherwise, it is as visible as its error."""
    text = paragraphs(description, commands=commands, code_change=code_change)
    details = {"description": description, "commands": commands, "code_change": code_change, "automatic": automatic}
    audience = None if request.visibility or request.thread else error["audience"]
    parts = Parts(details, audience=audience, identity=text)
    fix_id, known = keep_one(
        decision, request, error["project"], "solution", text, parts, memory_type="procedural", salience=FIX_SALIENCE
    )
    return add_attempt(decision, error, fix_id, known["key"] if known else None, success=worked)


def add_attempt(
    decision: Decision, error: sqlite3.Row, fix_id: str, fix_key: int | None, *, success: bool, note: str | None = None
) -> FixReceipt:
    view, now = decision.view, decision.now
    decision.emit(FixAttempted(id=fix_id, error_id=error["id"], success=success, note=note and note[:LONGEST_NOTE]))
    weight = (fix_key and links.weight_of(view, fix_key, error["key"], "supports", now)) or FIRST_WEIGHT
    weight = weight + STRENGTHENING * (1 - weight) if success else weight * WEAKENING
    decision.emit(LinkSet.between(fix_id, error["id"], "supports", "solves", weight))
    if success and error["status"] != "resolved":
        decision.emit(MemoryMarked(id=error["id"], status="resolved"))
    earlier = failures.attempts_of(view, fix_key) if fix_key else []
    return FixReceipt(id=fix_id, **failures.standing([*earlier, (success, error["project"], now)], now))


def add_commit(
    decision: Decision, error_id: str, audience: str, project: str | None, commit: tuple[str, str], relation: str
) -> str:
    details = {"commit": commit[0], "subject": commit[1]}
    parts = Parts(details, audience=audience, identity=commit[0])
    text = f"Commit {commit[0][:10]}: {commit[1]}"
    commit_id, _ = keep_one(
        decision, Storing(), project, "commit", text, parts, memory_type="episodic", salience=COMMIT_SALIENCE
    )
    link_type = "causal" if relation == "introduced_by" else "supports"
    decision.emit(LinkSet.between(commit_id, error_id, link_type, relation, COMMIT_WEIGHT))
    return commit_id
