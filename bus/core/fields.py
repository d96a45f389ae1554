"""The kinds of value that operations take, each with its limit."""

import json
import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from mindbus.core.times import parse_time

MAX_TEXT_BYTES = 256 * 1024
MAX_NAME_LENGTH = 200
MAX_PATH_LENGTH = 500
MAX_LIST_LENGTH = 1000
MAX_WAIT_SECONDS = 86_400
MAX_REQUEST_BYTES = 64 * 2**20
EVERYONE = "all"
# The server's own actors, which see every memory: dreams, and the person at the dashboard or the command line.
DREAMER, OWNER = ALL_SEEING = "mindbus.dream", "mindbus.owner"
THREAD_PREFIXES = ("thread:", "#")

_BROKEN_CHARACTER = re.compile("[\0\ud800-\udfff]")
_CONTROL_CHARACTER = re.compile("[\0-\x1f\x7f-\x9f]")
_AGENT_NAME = re.compile(r"\w[\w.@/+-]*")
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf", "Zs", "Zl", "Zp"})


def about(description: str, *, rare: bool = False) -> Any:
    """Describe a parameter, for help pages and for agents choosing a tool. The core tools leave rare ones unsaid."""
    return Field(description=description, json_schema_extra={"x-rare": True} if rare else None)


def check_text(text: str) -> str:
    if broken := _BROKEN_CHARACTER.search(text):
        what = "a NUL" if broken[0] == "\0" else f"half of a surrogate pair (U+{ord(broken[0]):04X})"
        raise ValueError(f"character {broken.start() + 1} is {what}; remove it and send valid UTF-8 text")
    if (size := len(text.encode())) > MAX_TEXT_BYTES:
        raise ValueError(f"{size:,} bytes is over the limit of {MAX_TEXT_BYTES:,}; split the text into parts")
    if all(unicodedata.category(character) in _INVISIBLE_CATEGORIES for character in text):
        raise ValueError("the text has nothing in it; give at least one visible character")
    return text


def check_name(name: str) -> str:
    name = unicodedata.normalize("NFC", check_text(name).strip())
    if len(name) > MAX_NAME_LENGTH or _CONTROL_CHARACTER.search(name):
        raise ValueError(f"a name is one line of at most {MAX_NAME_LENGTH} characters; shorten it")
    return name


def check_agent_name(name: str) -> str:
    name = check_name(name)
    if name.lower() == EVERYONE:
        raise ValueError(f"{EVERYONE!r} addresses every agent; choose another name")
    if not _AGENT_NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot name an agent; use letters, digits and . _ - @ / +")
    return name


def check_own_name(name: str) -> str:
    """A name that an agent may act under."""
    if (name := check_agent_name(name)) in ALL_SEEING:
        raise ValueError(f"{name!r} is the server's own; choose another name")
    return name


def check_thread_name(name: str) -> str:
    """Take a thread's address for its name, as agents copy it from their mail."""
    name = check_name(name)
    while name.startswith(THREAD_PREFIXES):
        name = check_name(name.removeprefix(THREAD_PREFIXES[0]).removeprefix(THREAD_PREFIXES[1]))
    return name


def _as_list(value: object) -> object:
    """Some clients send a list as its JSON text, or a lone item in place of a list."""
    if not isinstance(value, str):
        return value
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return [value] if value.strip() else []
    return decoded if isinstance(decoded, list) else [value]


def _split_at(separator: str) -> BeforeValidator:
    """For a list that may also come as one text with separators."""

    def split(value: object) -> object:
        listed = _as_list(value)
        is_one_text = isinstance(value, str) and listed == [value]
        return [part.strip() for part in str(value).split(separator) if part.strip()] if is_one_text else listed

    return BeforeValidator(split)


def _check_path(path: str) -> str:
    if len(check_text(path)) > MAX_PATH_LENGTH or _CONTROL_CHARACTER.search(path):
        raise ValueError(f"a path is one line of at most {MAX_PATH_LENGTH} characters; shorten it")
    return path.strip()


def _without_repeats(values: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(values))


LENIENT_LIST = BeforeValidator(_as_list)
COMMAS, SEMICOLONS = _split_at(","), _split_at(";")
LOWERED = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
SHORT_LIST = Field(max_length=MAX_LIST_LENGTH)
DISTINCT = AfterValidator(_without_repeats)
# Marks prose, which the command line can also take from standard input.
PROSE = AfterValidator(check_text)
# Marks the items of a list that the command line must not split at commas.
VERBATIM = object()

Text = Annotated[str, PROSE]
Name = Annotated[str, AfterValidator(check_name)]
AgentName = Annotated[str, AfterValidator(check_agent_name)]
ThreadName = Annotated[str, AfterValidator(check_thread_name)]
Names = Annotated[Sequence[Name], SHORT_LIST, LENIENT_LIST, DISTINCT]
AgentNames = Annotated[Sequence[AgentName], SHORT_LIST, LENIENT_LIST, DISTINCT]
CommaList = Annotated[Sequence[Name], SHORT_LIST, COMMAS, DISTINCT]
Paths = Annotated[Sequence[Annotated[str, AfterValidator(_check_path), VERBATIM]], Field(max_length=200), LENIENT_LIST]
Fraction = Annotated[float, Field(ge=0, le=1)]
Limit = Annotated[int, Field(ge=1, le=MAX_LIST_LENGTH)]
Count = Annotated[int, Field(ge=0, le=2**53)]
Seconds = Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS)]
Duration = Annotated[float, Field(ge=0.1, le=7 * MAX_WAIT_SECONDS)]
When = Annotated[datetime | str, BeforeValidator(parse_time), WithJsonSchema({"type": "string"})]
