"""Adding our part to someone else's file, and taking only that out again."""

import codecs
import json
import re
import shlex
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindbus.errors import Conflict, InvalidInput
from mindbus.files import write_atomically

SERVER_NAME = "mindbus"
BEGIN, END = "<!-- mindbus: begin -->", "<!-- mindbus: end -->"
_OUR_BLOCK = re.compile(rf"(\n?){re.escape(BEGIN)}(?:(?!{re.escape(BEGIN)}).)*?{re.escape(END)}\n?", re.DOTALL)
HOOK_MATCHERS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PostToolUse": "Bash|PowerShell|Write|Edit|MultiEdit",
    "PostToolUseFailure": "Bash|PowerShell",
}
HOOK_TIMEOUT_SECONDS = 5
_OUR_HOOK = re.compile(r"(?:^|[/ ])mindbus(?:-hook|\.cli\.hook\.main)(?:[' ]|$)")
_BOM = codecs.BOM_UTF8.decode()


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    def action(self, dry_run: bool) -> str:
        if self.before == self.after:
            return "unchanged"
        done = "created" if self.before is None else "removed" if self.after is None else "updated"
        return f"would be {done}" if dry_run else done

    def apply(self) -> None:
        if self.before == self.after:
            return
        if _read(self.path) != self.before:
            raise Conflict(f"{self.path} was changed by another program just now. Run the command again.")
        if self.after is None and not self.path.is_symlink():
            self.path.unlink()
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, self.after or "")


def edit_servers(path: Path, entry: Mapping[str, Any] | None) -> Change:
    import tomlkit

    before, is_toml = _read(path), path.suffix == ".toml"
    document = _parsed(path, before)
    key = "mcp_servers" if is_toml else "mcpServers"
    servers = document.get(key, {}) if isinstance(document, MutableMapping) else None
    ours = servers.get(SERVER_NAME, {}) if isinstance(servers, MutableMapping) else None
    if not isinstance(servers, MutableMapping) or not isinstance(ours, MutableMapping):
        raise _left_alone(path, f"`{key}` is not a table of servers")
    if (SERVER_NAME not in servers) if entry is None else all(ours.get(name) == value for name, value in entry.items()):
        return Change(path, before, before)
    if entry is None:
        del servers[SERVER_NAME]
        if not servers and key in document:
            del document[key]
    elif ours:
        # Whatever the user added to our entry, such as variables, stays.
        ours.update(entry)
    else:
        if key not in document:
            document[key] = tomlkit.table(is_super_table=True) if is_toml else {}
        document[key][SERVER_NAME] = dict(entry)
    return _rewritten(path, before, document)


def edit_hooks(path: Path, command: list[str] | None) -> Change:
    """Claude Code's settings. A handler is ours if it runs our hook, wherever that was installed."""
    before = _read(path)
    document, original = _parsed(path, before), _parsed(path, before)
    hooks = document.setdefault("hooks", {}) if isinstance(document, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in HOOK_MATCHERS):
        raise _left_alone(path, "`hooks` is not a table of lists")
    for event, matcher in HOOK_MATCHERS.items():
        handler = {"type": "command", "command": shlex.join(command or []), "timeout": HOOK_TIMEOUT_SECONDS}
        ours = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
        groups = [each if command and each == ours else _without_our_hook(each) for each in hooks.get(event, [])]
        groups = [each for each in groups if each is not None] + [ours] * (bool(command) and ours not in groups)
        if groups:
            hooks[event] = groups
        elif hooks.get(event):
            del hooks[event]
    if not hooks and original.get("hooks") != {}:
        del document["hooks"]
    return Change(path, before, before) if document == original else _rewritten(path, before, document)


def _without_our_hook(group: Any) -> Any:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(handlers, list) or not handlers:
        return group
    theirs = [each for each in handlers if not (isinstance(each, dict) and _OUR_HOOK.search(str(each.get("command"))))]
    return group | {"hooks": theirs} if theirs else None


def _parsed(path: Path, before: str | None) -> Any:
    import tomlkit

    text, is_toml = _plain(before), path.suffix == ".toml"
    try:
        return tomlkit.parse(text) if is_toml else json.loads(text.strip() or "{}", object_pairs_hook=_no_repeats)
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        raise _left_alone(path, f"it is not valid {'TOML' if is_toml else 'JSON'}: {error}") from error


def _rewritten(path: Path, before: str | None, document: Any) -> Change:
    indent = re.search(r"^[ \t]+", _plain(before), re.MULTILINE)
    if path.suffix == ".toml":
        after = document.as_string()
    else:
        after = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False)
    after = after.rstrip("\n").encode(errors="backslashreplace").decode() + "\n"
    return Change(path, before, None if after.strip() in ("", "{}") else _styled_like(before, after))


def edit_guide(path: Path, guide: str | None, header: str) -> Change:
    """`header` starts a file that is ours alone."""
    before = _read(path)
    text = _plain(before)
    block = f"{BEGIN}\n## Memory\n\n{guide}{END}\n" if guide else ""
    if _OUR_BLOCK.search(text):
        after = _OUR_BLOCK.sub(lambda found: found[1] + block if block else "", text, count=1)
    elif block:
        text = text or header
        after = text + ("\n" if text else "") + block
    else:
        return Change(path, before, before)
    return Change(path, before, None if after.strip() in ("", header.strip()) else _styled_like(before, after))


def _read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _left_alone(path, str(error.strerror)) from error
    except UnicodeError as error:
        raise _left_alone(path, "it is not UTF-8") from error


def _plain(text: str | None) -> str:
    return (text or "").removeprefix(_BOM).replace("\r\n", "\n")


def _styled_like(before: str | None, text: str) -> str:
    before = before or ""
    return _BOM * before.startswith(_BOM) + (text.replace("\n", "\r\n") if "\r\n" in before else text)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return dict(pairs)


def _left_alone(path: Path, why: str) -> InvalidInput:
    return InvalidInput(f"{path} was left alone, since {why}. Correct it and run the command again.")
