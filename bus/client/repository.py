"""Find the caller's repository without running git, which would cost more than the call itself."""

import os
from pathlib import Path


def find_repository(start: Path | None = None) -> Path | None:
    """The repository's main folder, which is the same from a subfolder and from a linked worktree."""
    try:
        folder = find_worktree((start or Path.cwd()).resolve())
        return _main_folder(folder) if folder and (folder / ".git").is_file() else folder
    except (OSError, ValueError):
        return None


def find_worktree(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")), None)  # noqa: PTH110


def branch_of(worktree: Path) -> str | None:
    """None on a detached head."""
    try:
        head = (git_folder(worktree) / "HEAD").read_text(encoding="utf-8", errors="replace").strip()
    except (OSError, ValueError):
        return None
    branch = head.removeprefix("ref: refs/heads/")
    # A repository in the reftable format keeps this placeholder there.
    return None if branch in (head, ".invalid") else branch


def git_folder(worktree: Path) -> Path:
    """A linked worktree and a submodule have a file that points to theirs."""
    marker = worktree / ".git"
    return worktree / marker.read_text(encoding="utf-8").removeprefix("gitdir:").strip() if marker.is_file() else marker


def _common_folder(git_dir: Path) -> Path | None:
    """What a linked worktree shares with the others."""
    pointer = git_dir / "commondir"
    return git_dir / pointer.read_text(encoding="utf-8").strip() if pointer.is_file() else None


def _main_folder(worktree: Path) -> Path:
    if not (common := _common_folder(git_folder(worktree))):
        # A submodule, which is a repository of its own.
        return worktree
    common = common.resolve()
    return common.parent if common.name.startswith(".") else common


def commit_of(worktree: Path, branch: str | None) -> str | None:
    """A branch's last commit, or a detached head's. None if there is none, or only git can tell."""
    try:
        folder = git_folder(worktree)
        if branch is None:
            head = (folder / "HEAD").read_text(encoding="ascii").strip()
            return head if head.isalnum() else None
        common = _common_folder(folder) or folder
        if (loose := common / "refs/heads" / branch).is_file():
            return loose.read_text(encoding="ascii").strip()
        before, found, _ = (common / "packed-refs").read_bytes().partition(f" refs/heads/{branch}\n".encode())
        return before.rpartition(b"\n")[2].decode() if found else None
    except (OSError, ValueError):
        return None
