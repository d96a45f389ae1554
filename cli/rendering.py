"""Replies as text for a person. What agents wrote is shown as plain text, never as markup or terminal codes."""

import json
import shlex
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mindbus.cli.escaping import safe

Fields = dict[str, Any]
PREVIEW_CHARACTERS = 400
NARROWEST_TEXT = 30
_PROSE = {
    "title",
    "summary",
    "goal",
    "action",
    "condition",
    "belief",
    "observation",
    "observations",
    "text",
    "description",
    "items",
    "query",
    "path",
    "beliefs",
    "tasks",
    "leases",
    "waiting_on",
    "file",
    "record",
    "contradicts",
    "content",
    "detail",
    "specialization",
    "problem",
    "members",
    "invited",
    "evidence",
    "error",
    "reason",
    *(
        "message",
        "pattern",
        "matched",
        "exports",
        "file_path",
        "track_record",
        "commands",
        "code_change",
        "function",
        "problems",
        "before",
        "after",
        "changed",
        "first",
        "other_content",
    ),
}
_TIMES = {
    "at",
    "occurred_at",
    "created_at",
    "updated_at",
    "sent_at",
    "last_seen",
    "started_at",
    "ended_at",
    "expires_at",
    "lease_expires_at",
    "valid_from",
    "valid_until",
    "delivered_at",
    "read_at",
    "last_at",
}
_HEADINGS = {"agent_id": "agent", "memory_type": "type", "occurred_at": "when", "set_aside_count": "set aside"}
_MEMORY_COLUMNS = ["id", "role", "link_type", "weight", "agent_id", "occurred_at", "record", "content"]
_MODULE_COLUMNS = ["id", "score", "reuse_score", "project", "exports", "file_path"]
_FIX_COLUMNS = ["id", "agent_id", "track_record", "description", "commands", "code_change"]
_ERROR_COLUMNS = ["id", "score", "project", "status", "occurrences", "message"]
_COLUMNS = {
    "list_episodes": ["id", "started_at", "step_count", "agent_id", "ended_at", "title"],
    "list_threads": ["name", "closed", "joined", "members", "invited"],
    "list_agents": ["id", "display_name", "specialization", "last_seen", "tasks", "leases"],
    "task_list": ["id", "status", "priority", "holder", "assignee", "waiting_on", "title"],
    "handoff_list": ["id", "status", "agent_id", "created_at", "goal"],
    "entity_search": ["id", "name", "entity_type", "observations"],
    "watch_list": ["id", "query", "watched_tags", "watched_project"],
    "belief_get": ["id", "topic", "agent_id", "confidence", "belief"],
    **{name: ["id", "priority", "status", "condition", "action"] for name in ("trigger_check", "trigger_list")},
    **{
        name: ["id", "depth", "occurred_at", "event_type", "agent_id", "summary"]
        for name in ("event_search", "temporal_causes", "temporal_effects", "temporal_chain")
    },
    "list_errors": ["id", "occurrences", "error_type", "project", "status", "last_seen", "message"],
    "insights": ["id", "insight_type", "priority", "summary"],
    "rule_list": ["id", "severity", "status", "confidence", "pattern", "message"],
    "check_code": ["id", "severity", "line", "matched", "message"],
    "connections": ["id", "kind", "relation", "link_type", "weight", "content"],
    **dict.fromkeys(
        ["list_modules", "find_reusable_code", "check_code_similarity", "modules", "similar"], _MODULE_COLUMNS
    ),
    **dict.fromkeys(["fixes", "failed_fixes"], _FIX_COLUMNS),
    **dict.fromkeys(["matches", "chain"], _ERROR_COLUMNS),
    "dream_status": ["id", "state", "phase", "started_at", "total", "passes", "llm_calls", "problems"],
    "diff": ["change", "id", "changed", "agent_id", "before", "after"],
    "versions": ["position", "at", "agent_id", "changed", "content"],
    "doctor": ["check", "result", "detail"],
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit by itself, before a command could say what was not shown."""
        raise BrokenPipeError


console = _Console(highlight=False, emoji=False, markup=False)
errors = Console(stderr=True, highlight=False, emoji=False, markup=False)


def render(name: str, reply: Fields) -> None:
    if name in _RENDERERS:
        _RENDERERS[name](reply)
    elif "items" in reply:
        _table(reply["items"], _COLUMNS.get(name), preview=name != "doctor")
    else:
        _fields(reply)
    for trigger in reply.get("triggered", []):
        console.print(Text(safe(f"Trigger ({trigger['priority']}): {trigger['action']}"), style="bold"))
    if reply.get("omitted") and "items" in reply:
        console.print(f"{reply['omitted']:,} more left out; raise --limit to see them.", style="dim")
    for warning in reply.get("warnings", []):
        errors.print(Text(f"warning: {safe(warning)}", style="yellow"), soft_wrap=True)


def _value(name: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, list):
        return ", ".join(_value(name, item) for item in value)
    if name == "record" and isinstance(value, dict):
        return f"worked {value['successes']} of {value['successes'] + value['failures']}"
    if isinstance(value, dict):
        return safe(json.dumps(value, ensure_ascii=False))
    if name in _TIMES and isinstance(value, str) and not value.startswith(("0001", "9999")):
        return f"{datetime.fromisoformat(value).astimezone():%Y-%m-%d %H:%M}"
    return safe(str(value))


def _preview(text: str) -> str:
    return text if len(text) <= PREVIEW_CHARACTERS else f"{text[:PREVIEW_CHARACTERS]}… ({len(text):,} characters)"


def _table(items: Sequence[Fields], columns: Sequence[str] | None = None, *, preview: bool = False) -> None:
    if not items:
        console.print("Nothing found.", style="dim")
        return
    columns = columns or (_MEMORY_COLUMNS if "memory_type" in items[0] else list(items[0]))
    shown = [name for name in columns if any(item.get(name) not in (None, []) for item in items)]
    widths = {
        name: max(len(name), *(len(_value(name, item[name])) for item in items)) + 3
        for name in shown
        if name not in _PROSE
    }
    # On a narrow terminal the text comes before the details.
    room = NARROWEST_TEXT * any(name in _PROSE for name in shown)
    while preview and len(widths) > 2 and sum(widths.values()) + room > console.width:
        shown.remove(widths.popitem()[0])
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in shown:
        table.add_column(_HEADINGS.get(name, name.replace("_", " ")), overflow="fold", no_wrap=name not in _PROSE)
    for item in items:
        cells = (_value(name, item[name]) for name in shown)
        table.add_row(*(Text(_preview(cell) if preview else cell) for cell in cells))
    console.print(table)


def _fields(reply: Fields) -> None:
    """Plain values as name and value, then the text whole, then each list of objects as a table."""
    reply = dict(reply)
    for name in ("task", "handoff", "reply", "current"):
        reply |= reply.pop(name, None) or {}
    tables = {
        name: value for name, value in reply.items() if isinstance(value, list) and value and type(value[0]) is dict
    }
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in reply.items():
        is_blank = value in (None, [], {}) or (name.endswith("omitted") and not value)
        if not is_blank and name not in {"warnings", "content", *tables}:
            grid.add_row(_HEADINGS.get(name, name.replace("_", " ")), Text(_value(name, value)))
    console.print(grid)
    if "content" in reply:
        console.print(Text("\n" + safe(reply["content"])), soft_wrap=True)
    for name, items in tables.items():
        console.print(f"\n{name.replace('_', ' ')}", style="bold")
        columns = _COLUMNS.get(name, [])
        _table(items, columns if columns and columns[-1] in items[0] else None)


def _inbox(reply: Fields) -> None:
    if not reply["items"]:
        console.print("No mail.", style="dim")
    for message in reply["items"]:
        heading = Text(safe(f"{message['sender']} → {message['to']}"), style="bold")
        answers = f"  in reply to {message['in_reply_to']}" if message["in_reply_to"] else ""
        answers += f"  {message['memory_id']} matches your watch" if message["watch_id"] else ""
        answers += "  awaits a reply" if message["awaits_reply"] else ""
        heading.append(f"  {_value('sent_at', message['sent_at'])}  {message['id']}{answers}", style="not bold dim")
        console.print(heading, soft_wrap=True)
        # Whole, since reading has marked it read; indented, so that it cannot pass for another's heading.
        console.print(Text("  " + safe(message["content"]).replace("\n", "\n  ")), soft_wrap=True)


def _event(event: Fields) -> None:
    line = Text(f"{event['position']:>6}  {_value('at', event['at'])}  ", style="dim")
    line.append(f"{event['type']:<17} ", style="not dim bold")
    line.append(f"{safe(event['agent_id'])}  ", style="not dim cyan")
    data = {name: value for name, value in event["data"].items() if value != []}
    first = {name: data.pop(name) for name in ("id", "content") if name in data}
    details = " ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in (first | data).items())
    line.append(_preview(safe(details)), style="not dim")
    console.print(line, no_wrap=console.is_terminal, overflow="ellipsis", soft_wrap=not console.is_terminal)


def _log(reply: Fields) -> None:
    for event in reply["items"]:
        _event(event)
    if not reply["items"]:
        console.print("No events.", style="dim")


def _status(reply: Fields) -> None:
    _fields({name: value for name, value in reply.items() if name != "projections"})
    if projections := reply["projections"]:
        console.print()
        _table(projections, ["name", "position", "lag", "backlog", "set_aside_count", "problem"])
    for projection in projections:
        for item in projection["set_aside"]:
            console.print(Text(f"{projection['name']} set aside event {item['position']}: {safe(item['reason'])}"))


def _setup(reply: Fields) -> None:
    for item in reply["items"]:
        console.print(f"{safe(item['file'])}: {item['action']}", soft_wrap=True)
    if reply["command"]:
        console.print(f"Once restarted, the client runs: {safe(shlex.join(reply['command']))}", soft_wrap=True)


def _counts(reply: Fields) -> None:
    _fields({name: value for name, value in reply.items() if name != "ids"})


def _hits(reply: Fields) -> None:
    _table(reply["items"], ["score", "id", "agent_id", "contradicts", "superseded_by", "content"], preview=True)
    for hit in reply["items"]:
        if why := hit["explanation"]:
            points = ", ".join(f"{name} {value:+.1f}" for name, value in why["points"].items() if abs(value) >= 0.05)
            strength = ", ".join(f"{name} {why[name]:.2f}" for name in ("activation", "retrievability", "salience"))
            console.print(f"\n{hit['id']}", style="bold")
            console.print(f"  relevance {why['relevance']:.2f}: {points}")
            console.print(f"  strength {why['strength']:.2f}: {strength}; layer {hit['layer']}")
            if why["path"]:
                console.print("  reached from " + " ".join(f"{step['id']} -{step['via']}->" for step in why["path"]))


def _orientation(reply: Fields) -> None:
    parts = {name: value for name, value in reply.items() if name != "handoff"}
    _fields({"hand-off": [reply["handoff"]] if reply["handoff"] else None} | parts)


def _lint(reply: Fields) -> None:
    counts = f"{reply['critical']} critical, {reply['warning_count']} warnings, {reply['info']} info"
    console.print(f"Health: {reply['health']} ({counts})", style="bold")
    for check in reply["checks"]:
        console.print(f"\n[{check['severity']}] {check['check']} ({check['count']:,}): {check['description']}")
        for item in check["items"]:
            console.print(Text("  " + safe(" ".join(f"{item['id'] or ''} {item['text']}".split()))), soft_wrap=True)
    for memory_id in reply["fixed_ids"]:
        console.print(f"Merged {memory_id}. To undo: mindbus restore-memory {memory_id}", soft_wrap=True)


def _dream(reply: Fields) -> None:
    counts = {
        phase: ", ".join(f"{n:,} {action}" for action, n in done.items()) for phase, done in reply["phases"].items()
    }
    _fields(
        {name: value for name, value in reply.items() if name not in ("phases", "changes", "success", "omitted")}
        | {phase: text or None for phase, text in counts.items()}
    )
    if reply["changes"]:
        console.print()
        _table(reply["changes"], ["action", "id", "reason", "content", "other_content"], preview=True)
    if reply["omitted"]:
        console.print(f"{reply['omitted']:,} more changes; `mindbus dream report --offset N` pages them.", style="dim")


def _pending(reply: Fields) -> None:
    for name, items in reply.items():
        for each in items if name != "warnings" else ():
            console.print(Text(safe(f"\n{name}: {each.get('id') or each['difference']}"), style="bold"), soft_wrap=True)
            _table(each["memories"], ["id", "agent_id", "content"], preview=True)
    if reply["clusters"] or reply["links"]:
        console.print("\nAnswer with `mindbus dream answer ID TEXT`. `-o json` gives each one's prompt.", style="dim")
    if not any(reply.values()):
        console.print("Nothing is pending.", style="dim")


def _reverted(reply: Fields) -> None:
    _table(reply["items"], preview=True)
    console.print(
        "These were appended." if reply["is_done"] else "Nothing was changed: this is a dry run.", style="dim"
    )


def _disputes(reply: Fields) -> None:
    _table([belief for each in reply["items"] for belief in each["beliefs"]], _COLUMNS["belief_get"], preview=True)


_RENDERERS: dict[str, Callable[[Fields], None]] = {
    "check_inbox": _inbox,
    **dict.fromkeys(["recall", "search", "memory_search"], _hits),
    **dict.fromkeys(["belief_conflicts_scan", "belief_diff"], _disputes),
    "orient": _orientation,
    "lint": _lint,
    "revert": _reverted,
    "history": lambda reply: _fields({name: value for name, value in reply.items() if name != "strength"}),
    "verify": lambda reply: _fields(reply | {"differences": [{"detail": each} for each in reply["differences"]]}),
    **dict.fromkeys(["dream_run", "dream_report"], _dream),
    "dream_pending": _pending,
    "report": lambda reply: print(safe(reply["content"]), end=""),
    "task_claim": lambda reply: _fields(reply) if reply["id"] else console.print("No task is ready.", style="dim"),
    "handoff_latest": lambda reply: _fields(reply) if reply["handoff"] else console.print("None.", style="dim"),
    "event": _event,
    "setup": _setup,
    "token": lambda reply: console.print(reply["token"], soft_wrap=True),
    "log": _log,
    "status": _status,
    "digest": lambda reply: console.print(reply["digest"], soft_wrap=True),
    "remember_many": _counts,
    "ingest_file": _counts,
    "stop": lambda reply: console.print(
        f"Stopped: {', '.join(reply['stopped'])}." if reply["stopped"] else "Not running."
    ),
}
