"""Stores numbered notes, printing each id as it is acknowledged. With no count, goes on until its input closes."""

import itertools
import select
import sys

from mindbus import connect

agent, *count = sys.argv[1:]
bus = connect(agent)
for number in range(int(count[0])) if count else itertools.count():
    if not count and select.select([sys.stdin], [], [], 0.005)[0]:
        break
    print(bus.remember(f"{agent} note {number}").id, flush=True)
