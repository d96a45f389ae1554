"""Where a store keeps its files."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from mindbus.errors import InvalidInput, ServerRestarting, StorageFull

LONGEST_SOCKET_PATH = 100
# Redis exits when a durable write fails, so writes are refused a little before the disk is full.
DISK_RESERVE_BYTES, LAST_RESERVE_BYTES = 32 * 2**20, 2**20


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("MINDBUS_HOME") or "~/.mindbus").expanduser().resolve()
        self.config = self.path / "config.toml"
        self.redis = self.path / "redis"
        self.segments = self.path / "segments"
        self.projections = self.path / "projections"
        self.snapshots = self.projections / "snapshots"
        self.cache = self.path / "cache"
        self.logs = self.path / "logs"
        self.run = self.path / "run"
        # What the hook could not deliver, and what the server remembers of each coding session.
        self.spool = self.path / "spool"
        self.sessions = self.path / "sessions"
        # The log, and the position up to which its erasures have been carried out here.
        self.purged = self.path / "purged"
        # The same for the search for outdated notes.
        self.judged = self.path / "judged"
        # Hashes of the lines of captured prompts, by which a template is known.
        self.templates = self.cache / "templates.db"
        # The dashboard's port, and the keys of the browsers that are signed in.
        self.dashboard = self.path / "dashboard.json"
        self.server_log = self.logs / "server.log"
        fits = len(os.fsencode(self.run / "server.sock")) <= LONGEST_SOCKET_PATH
        self._sockets = self.run if fits else _short_folder(self.path)
        self.server_socket = self._sockets / "server.sock"
        self.redis_socket = self._sockets / "redis.sock"
        self._relied_on: dict[str, int] = {}

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for folder in (
                self.redis,
                self.projections,
                self.cache,
                self.logs,
                self.run,
                self.spool,
                self.sessions,
                self._sockets,
            ):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InvalidInput(
                f"Cannot use {self.path} as the home ({error.strerror}). Set MINDBUS_HOME to a folder you can write to."
            ) from error
        self.check_sockets_are_private()

    def check_sockets_are_private(self) -> None:
        """Whoever reaches the socket may speak as any agent, so another user must not own or enter its folder."""
        try:
            found = self._sockets.lstat()
        except OSError:
            return
        if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
            raise InvalidInput(
                f"{self._sockets} is not a folder private to this user. Run as its owner, or give it mode 0700."
            )

    def rely_on(self, *paths: Path) -> None:
        """For a server: once one of these is gone or replaced, the home is no longer its own."""
        # Each stays open, or a new file could be given the same number.
        self._relied_on = self._relied_on | {str(path): os.fstat(os.open(path, os.O_RDONLY)).st_ino for path in paths}

    def is_intact(self) -> bool:
        try:
            return all(os.stat(path).st_ino == inode for path, inode in self._relied_on.items())  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return False

    def require_intact(self) -> None:
        if not self.is_intact():
            raise ServerRestarting(f"{self.path} was removed under its server, which is ending. Call again.")

    def window_file(self, client_pid: int) -> Path:
        return self.run / f"window-of-{client_pid}"

    def identity(self) -> str:
        """Tells this home's queue and collections from those of other hosts on the same Redis or Qdrant."""
        from mindbus.files import exclusively, write_atomically

        path = self.path / "id"
        with exclusively(self.run / "id.lock"):
            if not path.exists() or not path.read_text():
                write_atomically(path, os.urandom(6).hex())
            return path.read_text().strip()

    def free_bytes(self) -> int:
        return (disk := os.statvfs(self.path)).f_bavail * disk.f_frsize

    def bytes_used(self) -> int:
        total = 0
        for path in self.path.rglob("*"):
            with suppress(OSError):
                total += path.lstat().st_blocks * 512
        return total

    def require_free_space(self, *, is_relief: bool = False) -> None:
        """Reading mail and making room may use the reserve."""
        self.require_intact()
        free = self.free_bytes()
        if free < (LAST_RESERVE_BYTES if is_relief else DISK_RESERVE_BYTES):
            raise StorageFull(
                f"The disk that holds {self.path} is full ({free // 2**20} MB left, "
                f"{DISK_RESERVE_BYTES // 2**20} MB needed). Free some space and try again; nothing stored is lost."
            )


def _short_folder(home: Path) -> Path:
    import hashlib

    # Not TMPDIR: it differs between clients, and they must all find the same socket.
    return Path(f"/tmp/mindbus-{os.getuid()}-{hashlib.sha256(os.fsencode(home)).hexdigest()[:16]}")
