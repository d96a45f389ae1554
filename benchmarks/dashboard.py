"""How soon each view of the dashboard appears: `python -m benchmarks.dashboard DATA [--memories N] [--keep FOLDER]`."""

import random
import shutil
import statistics
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from playwright.sync_api import Browser, sync_playwright

from benchmarks.million import prepared, store_asked_for
from benchmarks.support import print_table, wait_until_indexed, wait_until_quiet
from mindbus import Client, connect

SEATS, LOADS = 50, 7
TASKS_EACH, MESSAGES_EACH, ERRORS_EACH = 20, 100, 10
PAUSE_SECONDS = 0.1
# From the start of the navigation until the view is drawn with all its parts.
APPEARS = """window.appeared = new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector("main section") && !document.querySelector("[aria-busy]"))
        requestAnimationFrame(() => resolve(performance.now()));
}).observe(document, { childList: true, subtree: true, attributes: true }));"""


def work_for_a_while(seats: list[Client]) -> None:
    for number, bus in enumerate(seats):
        for turn in range(TASKS_EACH):
            bus.task_add(f"Step {turn} of part {number}", status="completed")
        for turn in range(MESSAGES_EACH):
            bus.send_message(f"agent-{turn % 5}", f"Part {number} has reached step {turn}")
        for turn in range(ERRORS_EACH):
            bus.report_error(f"KeyError: 'field_{'abcdefghij'[turn]}{'xyz'[number % 3]}'", project=f"shop-{number}")
        bus.ask("planner", f"May part {number} be merged?", wait=0)
        bus.remember(f"The limit of queue {number} is 10")
        bus.remember(f"The limit of queue {number} is 20")


def keep_writing(seats: list[Client], stop: threading.Event) -> None:
    while not stop.wait(PAUSE_SECONDS):
        random.choice(seats).remember(f"Finished step {random.random()}")


def appearing(browser: Browser, link: Callable[[], str], views: dict[str, str]) -> list[list[object]]:
    with browser.new_context() as context:
        context.add_init_script(APPEARS)

        def load(address: str) -> float:
            page = context.new_page()
            # The browser is still closing the last tab and starting this one, on the same cores.
            time.sleep(1)
            page.goto(address)
            took = page.evaluate("window.appeared")
            page.close()
            return float(took)

        base, rows = link().partition("#")[0], []
        for name, view in ({"Attention, with signing in": ""} | views).items():
            times = [load(f"{base}#/{view}" if view else link()) for _ in range(LOADS)]
            rows.append([name, statistics.median(times), max(times)])
    return rows


def main() -> None:
    sets, memories, keep = store_asked_for(__doc__, 100_000)
    with ExitStack() as stack:
        home, stop = stack.enter_context(prepared(sets, memories, keep)), threading.Event()
        seats = [stack.enter_context(connect(f"agent-{n % 5}", home=home, seat=f"seat-{n}")) for n in range(SEATS)]
        if not seats[0].list_messages(limit=1):
            work_for_a_while(seats)
        wait_until_indexed(seats[0])
        wait_until_quiet(seats[0], 12)
        for number, bus in enumerate(seats):
            bus.task_add(f"Part {number}", status="in_progress")
            bus.lease_acquire([f"src/part_{number}/**"], project="shop")
        owner, query = connect(home=home, as_owner=True), sets[0].questions[0]["query"]
        found = owner.recall(query)[0].id
        views = {name: name.lower() for name in ("Attention", "Team", "Errors", "Hooks", "Dreams", "Live")}
        views |= {"Search": f"search?q={query}", "A memory": f"memory?id={found}", "Graph": f"graph?id={found}"}
        (writing := threading.Thread(target=keep_writing, args=(seats, stop))).start()
        stack.callback(writing.join)
        stack.callback(stop.set)
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        rows = appearing(browser, lambda: owner.open_dashboard().url, views)
    print_table([f"View, at {memories:,} memories", "Median, ms", "Slowest, ms"], rows, 0)


if __name__ == "__main__":
    main()
