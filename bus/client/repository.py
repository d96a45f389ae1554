"""Find the caller's repository without running git, which would cost more than the call itself."""

import os
from pathlib import Path


def find_repository(start: Path | None = None) -> Path | None:
    """The repository's main folder, which is the same from a subfolder and from a linked worktree."""
    try:
        folder = find_worktree((start or Path.cwd()).resolve())
        return _main_folder(folder / ".git") if folder and (folder / ".git").is_file() else folder
    except (OSError, ValueError):
        return None


def find_worktree(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")), None)  # noqa: PTH110


def _main_folder(marker: Path) -> Path:
    git_dir = marker.parent / marker.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
    pointer = git_dir / "commondir"
    if not pointer.is_file():
        # A submodule, which is a repository of its own.
        return marker.parent
    common = (git_dir / pointer.read_text(encoding="utf-8").strip()).resolve()
    return common.parent if common.name.startswith(".") else common
