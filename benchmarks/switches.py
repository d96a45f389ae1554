"""Runs `mindbus` with one mechanism switched off: `python -m benchmarks.switches NAME ARGUMENTS`."""

import os
import pkgutil
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple

import mindbus.cli.main


class Switch(NamedTuple):
    """`work` names what `benchmarks.mechanisms` times. `stand_in` is given the attribute that it replaces."""

    work: str
    target: str
    stand_in: Callable[[Any], Any]


def _nothing(original: Any) -> Any:
    return lambda *arguments, **options: nullcontext()


def _never(original: Any) -> Any:
    return lambda *arguments: False


SWITCHES = {
    "hopeful-commit": Switch(
        "writing mailing",
        "runtime.call:commit",
        lambda commit: lambda *arguments, **options: commit(*arguments, **options | {"hopeful": False}),
    ),
    "early-hand-over": Switch(
        "mailing",
        "runtime.call:Call.commit",
        lambda commit: (
            lambda call, rule, *arguments, hopeful=False, **options: commit(
                call, rule, *arguments, hopeful=hopeful and rule.__name__ != "take_mail", **options
            )
        ),
    ),
    "embedding-ahead": Switch("loading", "runtime.readiness:_embed_ahead", lambda original: lambda *arguments: None),
    "turns": Switch("searching loading claiming", "runtime.pacing:Turns.taking", _nothing),
    "gathering": Switch("writing mailing", "runtime.projector:Projector._gather", _never),
    "holding-back": Switch("writing mailing", "runtime.indexer:Indexer._hold_back", _never),
    "announcing-a-load": Switch("loading", "runtime.indexer:Indexer.expecting", _nothing),
}


def main() -> None:
    # As `mindbus serve` does, before NumPy loads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if switch := SWITCHES.get(sys.argv.pop(1)):
        path, name = re.split(r"[.:](?=\w+$)", f"mindbus.workers.{switch.target}")
        holder = pkgutil.resolve_name(path)
        setattr(holder, name, switch.stand_in(getattr(holder, name)))
    mindbus.cli.main.main()


if __name__ == "__main__":
    main()
