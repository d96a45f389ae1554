"""Starting each system on a store of its own, in an environment of its own."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from benchmarks.support import scratch_home
from mindbus.projections.vectors.embedder import ModelSpec
from mindbus.settings import Settings

PACKAGES = {"mem0": ["mem0ai==2.2.1", "fastembed"], "brainctl": ["brainctl==2.8.0"]}
SYSTEMS = ["mindbus", *PACKAGES]
ENVIRONMENTS = Settings().cache_dir / "peers"


@cache
def python_of(system: str) -> Path:
    if system == "mindbus":
        return Path(sys.executable)
    python = ENVIRONMENTS / system / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENTS / system], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", *PACKAGES[system]], check=True)
    return python


@contextmanager
def running(system: str) -> Iterator[tuple[Callable, Path]]:
    """Gives a function that calls a method of the driver's `System`, and the store's folder."""
    model = ModelSpec.of(Settings(), Path())
    job = {"models": str(Settings().cache_dir / "models"), "model": model.name, "model_file": model.file}
    with scratch_home() as folder:
        command = [python_of(system), "-m", "benchmarks.peers.driver", system, folder, json.dumps(job)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:

            def call(*message: object):
                print(json.dumps(message), file=driver.stdin, flush=True)
                return json.loads(driver.stdout.readline() or sys.exit(f"{system} has failed."))

            yield call, folder
