"""Claims and completes tasks until killed, printing each completion. Sometimes it stalls past its lease."""

import os
import random
import sys
import time

from mindbus import Conflict, connect

LEASE = 2


def work(name):
    bus, chance = connect(name), random.Random(name)
    while True:
        if claim := bus.task_claim(lease=LEASE, wait=5):
            time.sleep(1.5 * LEASE if chance.random() < 0.01 else chance.uniform(0, 0.2))
            try:
                bus.task_update(claim.id, status="completed")
            except Conflict:
                continue
            os.write(1, f"{claim.id} {name}\n".encode())


if __name__ == "__main__":
    # Forking spares each worker its imports.
    for line in sys.stdin:
        if not (pid := os.fork()):
            work(line.strip())
        os.write(2, f"{pid}\n".encode())
