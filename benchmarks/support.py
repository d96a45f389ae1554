"""What the benchmarks share: a throw-away store on default settings, and percentiles."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mindbus import Client
from mindbus.client.processes import stop_processes
from mindbus.home import Home


@contextmanager
def scratch_home() -> Iterator[Path]:
    for variable in ("MINDBUS_REDIS_URL", "MINDBUS_QDRANT_URL"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory(prefix="mindbus-benchmark-") as folder:
        try:
            yield Path(folder)
        finally:
            stop_processes(Home(folder))


def wait_until_indexed(bus: Client) -> None:
    while any(projection.lag for projection in bus.status().projections):
        time.sleep(0.1)


def milliseconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - began) * 1000


def print_timings(rows: dict[str, Sequence[float]]) -> None:
    print("| Work | Median, ms | 99th percentile, ms |\n|---|---|---|")
    for name, timings in rows.items():
        print(f"| {name} | {statistics.median(timings):.2f} | {statistics.quantiles(timings, n=100)[98]:.2f} |")
