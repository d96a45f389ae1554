"""mindbus beside mem0 and brainctl, in one run: `python -m benchmarks.peers DATA` prints quality, and then speed."""

import argparse
from pathlib import Path

from benchmarks.peers import quality, speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--long", type=int, default=60, help="how many of LongMemEval's questions, at a minute each")
    arguments = parser.parse_args()
    if arguments.only != "speed":
        quality.report(arguments.data, arguments.long)
    if arguments.only != "quality":
        speed.report(arguments.data, arguments.memories)


if __name__ == "__main__":
    main()
