"""Moving a large shard about, without holding up the calls that share the disk and the interpreter."""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from mindbus.errors import StorageFull


def copy_with_room_to_spare(shard: Path, copy: Path) -> None:
    """Optimising writes the copy's vectors once more, and a full disk would stop the log."""
    size = sum(file.stat().st_size for file in shard.rglob("*"))
    if shutil.disk_usage(shard).free < 3 * size:
        raise StorageFull(f"Indexing the vectors needs {3 * size // 2**20:,} MB of free space in {shard.parent}.")
    shutil.copytree(shard, copy)


def sync_gently(folder: Path) -> None:
    """Redis's syncs wait behind any other, so the disk gets a file at a time rather than all of them at once."""
    for file in filter(Path.is_file, folder.rglob("*")):
        began = time.monotonic()
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
        time.sleep(time.monotonic() - began)


def read_ahead(shard: Path, patterns: Sequence[str] = ("*",)) -> None:
    """Qdrant drops its files from the system's cache, and reads them back page by page, holding the interpreter."""
    for file in filter(Path.is_file, (file for each in patterns for file in (shard / "segments").rglob(each))):
        with file.open("rb", buffering=0) as opened:
            while opened.read(2**20):
                pass
