"""Finding a Redis server to run: from PATH, else conda-forge's build of Valkey in the user's cache."""

import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path

from mindbus.errors import Unavailable, describe
from mindbus.files import exclusively
from mindbus.log.connection import OLDEST_REDIS

DOWNLOAD_SECONDS = 280

logger = logging.getLogger(__name__)


def installed_binary(cache_dir: Path) -> Path | None:
    for name in ("redis-server", "valkey-server"):
        if (found := shutil.which(name)) and _is_recent_enough(found):
            return Path(found)
    prefix = cache_dir / "valkey"
    return prefix / "bin" / "valkey-server" if (prefix / "complete").exists() else None


def obtain_binary(cache_dir: Path) -> Path:
    if binary := installed_binary(cache_dir):
        return binary
    try:
        cache_dir.mkdir(parents=True, exist_ok=True)
        with exclusively(cache_dir / "valkey.lock"):
            if not installed_binary(cache_dir):
                _download(cache_dir)
    except (OSError, subprocess.SubprocessError) as error:
        raise _cannot_download(describe(error)) from error
    return cache_dir / "valkey" / "bin" / "valkey-server"


def _download(cache_dir: Path) -> None:
    logger.info("No redis-server or valkey-server is on PATH; fetching Valkey from conda-forge into %s", cache_dir)
    # In a process of its own, so that the server does not carry the installer's threads and memory for life.
    command = [sys.executable, "-P", "-m", "mindbus.workers.server.install_valkey", str(cache_dir)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=DOWNLOAD_SECONDS, check=False)
    if not (cache_dir / "valkey" / "complete").exists():
        raise _cannot_download(" ".join(done.stderr.split())[-300:])


def _cannot_download(cause: str) -> Unavailable:
    return Unavailable(
        f"No redis-server is on PATH, and fetching Valkey from conda-forge failed ({cause}). Install the package "
        "redis-server or valkey-server (apt, dnf), or valkey (brew), or set MINDBUS_REDIS_URL."
    )


def _is_recent_enough(binary: str) -> bool:
    try:
        banner = subprocess.run([binary, "--version"], capture_output=True, text=True, timeout=10, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return False
    version = re.search(r"v=(\d+)\.(\d+)", banner)
    return version is not None and (int(version[1]), int(version[2])) >= OLDEST_REDIS
