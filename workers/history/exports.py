"""The export file: a header, the log's entries, and a checksum of all that. See docs/formats.md."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from mindbus.core.events import EVENT_TYPES, Entry
from mindbus.errors import InvalidInput

FORMAT, VERSION = "mindbus-export", 1


def write_export(file: TextIO, entries: Iterable[Entry]) -> int:
    checksum, count = hashlib.sha256(), 0

    def write(value: object) -> None:
        line = json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"
        checksum.update(line.encode())
        file.write(line)

    write({"format": FORMAT, "version": VERSION})
    for count, entry in enumerate(entries, 1):
        stated = {"position": count, "type": entry.name, "version": entry.version, "at": entry.at, "agent": entry.agent}
        write(stated | {"critical": entry.critical, "data": entry.data, "text": entry.text})
    write({"events": count, "sha256": checksum.hexdigest()})
    return count


def read_export(path: Path) -> Iterator[Entry]:
    """The file is whole only if this runs to its end, so read it through once before using any of it."""
    checksum, number = hashlib.sha256(), 0
    with path.open("rb") as file:
        for number, raw in enumerate(file):
            # A copy that has passed through another system's line ends is still the same export.
            line = raw.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n") + b"\n"
            try:
                value = json.loads(line)
                if number == 0:
                    _check_header(path, value)
                elif "sha256" not in value:
                    yield _entry(path, value, number)
                elif (value["sha256"], value["events"]) != (checksum.hexdigest(), number - 1) or file.read(
                    4096
                ).strip():
                    raise _refused(path, "its checksum does not match, so it is damaged or was edited")
                else:
                    return
            except (ValueError, LookupError, TypeError, RecursionError):
                if number == 0:
                    raise _not_an_export(path) from None
                raise _refused(path, f"line {number + 1:,} is damaged or cut short") from None
            checksum.update(line)
    raise _refused(path, f"it is cut short after {number:,} events")


def _check_header(path: Path, header: dict[str, object]) -> None:
    if header["format"] != FORMAT:
        raise _not_an_export(path)
    if header["version"] != VERSION:
        raise _refused(path, f"its format is version {header['version']!r:.20}, which needs a later mindbus")


def _entry(path: Path, value: dict[str, object], position: int) -> Entry:
    name, version, at, agent, data, text = (value[each] for each in ("type", "version", "at", "agent", "data", "text"))
    texts = [each.encode().decode() for each in (name, version, at, agent, data, text or "") if isinstance(each, str)]
    if value["position"] != position or len(texts) < 6:
        raise ValueError
    kind = EVENT_TYPES.get(texts[0])
    if kind is None or int(texts[1]) > kind.version:
        raise _refused(path, f"event {position:,} is of a type or version that needs a later mindbus, or is damaged")
    return Entry(position, texts[0], texts[1], texts[2], texts[3], bool(value["critical"]), texts[4], texts[5] or None)


def _not_an_export(path: Path) -> InvalidInput:
    return InvalidInput(f"{path} is not a mindbus export. For another program's store, name that with --from.")


def _refused(path: Path, why: str) -> InvalidInput:
    return InvalidInput(f"Nothing was imported from {path}: {why}. Use another copy.")
