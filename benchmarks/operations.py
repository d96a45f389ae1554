"""A tour of every operation, to be timed on stores of two sizes. One that scans the store takes ten times as long."""

import itertools
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mindbus import Client, connect
from mindbus.core.operations import OPERATIONS

ROUNDS = 5
# Their work is the whole log, or all that is new in it.
WHOLE_STORE = {
    "seal",
    "backup",
    "export_store",
    "import_store",
    "replay",
    "verify",
    "digest",
    "erase",
    "dream_run",
    "consolidate",
}
# They need a dream, a commit or a port, and read nothing else.
LEFT_OUT = {
    "dream_undo",
    "dream_answer",
    "dream_report",
    "link_commit",
    "rate_insight",
    "open_dashboard",
    "confirm_memory",
    "merge_projects",
}
CODE = "def stripes(a, b):\n    return [x * b for x in a if x > 0 and b]\n"
ERROR = "ModuleNotFoundError: No module named 'yaml'"
# A filter that few memories pass is the hard case: nothing ends the search early.
FILTERS = {"tags": ["rare"], "project": "rare", "agent_filter": "tourist", "kinds": ["decision"], "deleted": True}
FILTERS |= {"visibility": "private", "memory_types": ["affective"], "min_salience": 0.99, "types": ["link.removed"]}
FILTERS |= {"since": "2099-01-01", "until": "1999-01-01", "exact": True, "thread": "rare", "category": "lesson"}


class Timing:
    """A client whose calls are timed."""

    def __init__(self, bus: Client, times: dict[str, list[float]]) -> None:
        self._bus, self._times = bus, times

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, label: str = name, **options: Any) -> Any:
            began = time.perf_counter()
            reply = getattr(self._bus, name)(*arguments, **options)
            self._times[label].append((time.perf_counter() - began) * 1000)
            return reply

        return call


def write_memories(bus: Timing, mark: str) -> dict[str, Any]:
    note = bus.remember(f"The kiln {mark} is fired on Tuesdays", tags=["rare", mark], project="rare", thread="rare").id
    other = bus.memory_store(f"Glazes dry for {mark} hours").id
    bus.remember_many([f"Shelf {mark} number {number} is cracked" for number in range(10)])
    bus.memory_add(f"Wedge the clay {mark} twice", "lesson")
    bus.associate(note, other, "causal")
    bus.update_memory(note, content=f"The kiln {mark} is fired on Fridays")
    bus.restore_version(note, bus.history(note).versions[0].position)
    bus.share_memory(other, "private")
    bus.delete_memory(other)
    bus.restore_memory(other)
    bus.lock_memory(other)
    bus.rename_tag(mark, f"{mark}-a")
    bus.merge_tags([f"{mark}-a"], f"{mark}-b")
    bus.ingest_file(f"{mark}.txt", content=f"A file about cones {mark}")
    bus.resolve_intention(bus.store_intention(f"Order clay {mark}").id)
    bus.record_procedure_outcome(bus.store_procedure(f"Load the kiln {mark}").id, True)
    bus.create_schema(f"Kilns {mark} need time", [note])
    bus.session_save(f"Fired {mark}")
    episode = bus.episode_start(f"Firing {mark}").id
    bus.episode_add_step(episode, note)
    bus.episode_end(episode)
    ids = dict.fromkeys(["memory_id", "id_a", "source_id", "from_id"], note)
    return ids | dict.fromkeys(["id_b", "target_id", "to_id"], other) | {"memory_ids": [note], "episode_id": episode}


def write_records(bus: Timing, mark: str) -> dict[str, Any]:
    entity, double = (bus.entity_create(f"{name} {mark}", "tool").id for name in ("Wheel", "Lathe"))
    bus.entity_observe(entity, f"It wobbles {mark}")
    bus.entity_relate(entity, "replaces", double)
    bus.entity_alias(entity, [f"Spinner {mark}"])
    bus.entity_merge(entity, double)
    cause, effect = (bus.event_add(f"{what} {mark}", "result").id for what in ("Overfired", "Slumped"))
    bus.event_link(cause, effect)
    bus.decision_add(f"Fire lower {mark}", "It slumped")
    bus.affect_log("I am glad that it works")
    bus.belief_set(mark, "The thermocouple drifts")
    bus.belief_merge(mark)
    bus.trigger_update(bus.trigger_create("A firing", [mark], "Check the vent").id, "cancelled")
    bus.lint()
    return {"identifier": entity, "event_id": cause, "topic": mark}


def write_errors(bus: Timing, mark: str, folder: Path) -> dict[str, Any]:
    error = bus.report_error(ERROR, project=mark).id
    bus.report_attempt(error, bus.report_solution(error, "Install PyYAML").id, success=True)
    bus.register_code(CODE, f"{mark}.py")
    (folder / "glaze.py").write_text(f"{CODE}# {mark}")
    bus.import_code(folder)
    bus.rule_update(bus.rule_add(mark, "Do not write this").id, "disabled")
    bus.learn()
    bus.observe("prompt", mark, text="When is the kiln fired?")
    return {"error_id": error}


def coordinate(bus: Timing, mark: str) -> dict[str, Any]:
    bus.register_agent("helper")
    bus.join_thread(mark)
    bus.leave_thread(mark)
    message = bus.send_message("tourist", f"The kiln {mark} is cool").id
    bus.ack_message(message)
    bus.ask("helper", f"Is {mark} glazed?", wait=0)
    bus.check_inbox()
    task = bus.task_add(f"Unload {mark}").id
    bus.task_claim(task)
    bus.task_update(task, status="completed")
    bus.lease_acquire([f"/{mark}"])
    bus.lease_release()
    bus.watch_remove(bus.watch_add(mark).id)
    for end in (bus.handoff_pin, bus.handoff_consume, bus.handoff_expire):
        end(bus.handoff_add(f"Glaze {mark}", "Bisqued", "None", "Dip").id)
    return {"message_id": message}


def read(agent: Timing, owner: Timing, known: dict[str, Any]) -> None:
    known |= dict.fromkeys(["query", "text", "purpose"], "When is the kiln fired?")
    known |= {"source_code": CODE, "context": ERROR, "agent_a": "tourist", "agent_b": "helper"}
    for name, operation in OPERATIONS.items():
        if operation.effect == "read" and name not in WHOLE_STORE | LEFT_OUT:
            parameters, bus = operation.outline.parameters, owner if operation.owner_only else agent
            given = {each.name: known[each.name] for each in parameters if each.required or each.name == "query"}
            getattr(bus, name)(**given)
            for each in parameters:
                if each.name in FILTERS and not each.required:
                    getattr(bus, name)(**given, **{each.name: FILTERS[each.name]}, label=f"{name}({each.name})")


def tour(home: Path) -> dict[str, float]:
    """The median milliseconds of each operation, and of each read under each filter."""
    times: dict[str, list[float]] = defaultdict(list)
    bus = Timing(connect("tourist", home=home), times)
    owner = Timing(connect(home=home, as_owner=True), times)
    (folder := home / "tour").mkdir(exist_ok=True)
    for _ in range(ROUNDS):
        mark, start = f"m{os.urandom(4).hex()}", bus.status().log_length
        known = write_memories(bus, mark) | write_records(bus, mark) | write_errors(bus, mark, folder)
        read(bus, owner, known | coordinate(bus, mark) | {"start": start})
        owner.revert(agent_filter="tourist", since=bus.status().log_length, dry_run=True)
    if missed := OPERATIONS.keys() - {*itertools.chain(times, WHOLE_STORE, LEFT_OUT)}:
        raise SystemExit(f"The tour leaves out {', '.join(sorted(missed))}.")
    return {name: statistics.median(each) for name, each in times.items()}
