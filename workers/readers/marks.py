"""The mark by which a repository is known after a move: a random name in a file of its `.git`, which no clone has."""

import os
from contextlib import suppress
from pathlib import Path

from mindbus.client.repository import git_folder

MARK_FILE = "mindbus-id"
MARK_LENGTH = 24


def mark_of(repository: str) -> str | None:
    with suppress(OSError, ValueError):
        return _file(repository).read_text(encoding="ascii")[:MARK_LENGTH].strip() or None
    return None


def is_original(repository: str) -> bool:
    """The file names its own inode, which a move within a disk keeps and a copy does not."""
    with suppress(OSError, ValueError):
        return _file(repository).read_text(encoding="ascii").split()[1:] == [str(_file(repository).stat().st_ino)]
    return False


def new_mark(repository: str, *, replacing: bool) -> str | None:
    """None for a repository that cannot be written to. Of two callers at once, both get the first one's."""
    with suppress(OSError, ValueError), _file(repository).open("w" if replacing else "x", encoding="ascii") as file:
        file.write(f"{os.urandom(MARK_LENGTH // 2).hex()} {os.fstat(file.fileno()).st_ino}\n")
    return mark_of(repository)


def _file(repository: str) -> Path:
    return git_folder(Path(repository)) / MARK_FILE
