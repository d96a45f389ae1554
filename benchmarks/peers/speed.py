"""How fast each system is. They take turns, so that a change in the machine's speed meets them all."""

import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from benchmarks import crowd, datasets
from benchmarks.datasets import Dataset
from benchmarks.peers.systems import SYSTEMS, running
from benchmarks.recall_speed import unrepeated_memories
from benchmarks.support import print_table
from mindbus import connect

QUESTIONS, IN_A_ROW = 150, 15
BURSTS, BURST, ASKED_AFTER_A_BURST = 3, 200, 10
LOADED_SHORT, LOADED_LONG, LONG_CHARACTERS = 2000, 300, 1500

Table = dict[str, dict[str, object]]


def questions_of(sets: list[Dataset], stored: set[str]) -> list[dict]:
    """Those whose evidence is all among the stored texts."""
    questions = []
    for each in sets:
        text_of = {memory["ref"]: memory["content"].strip() for memory in each.memories}
        for question in each.questions:
            if (evidence := {text_of[ref] for ref in question["evidence"]}) and evidence <= stored:
                questions.append({"query": question["query"], "evidence": evidence})
    return random.Random(0).sample(questions, min(QUESTIONS, len(questions)))


def slowest_hundredth(times: list[float]) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def time_searches(calls: dict[str, Callable], questions: list[dict], table: Table) -> None:
    answers = defaultdict(list)
    for start in range(0, len(questions), IN_A_ROW):
        for system, call in calls.items():
            answers[system] += call("searches", [each["query"] for each in questions[start : start + IN_A_ROW]])
    for system, own in answers.items():
        times = [took for took, _ in own]
        shares = [
            len(q["evidence"] & {*found}) / len(q["evidence"]) for q, (_, found) in zip(questions, own, strict=True)
        ]
        table["Search, median ms"][system] = statistics.median(times)
        table["… 99th percentile"][system] = slowest_hundredth(times)
        table["… Recall@10, %"][system] = 100 * statistics.fmean(shares)


def time_bursts(calls: dict[str, Callable], texts: Iterator[str], table: Table) -> None:
    """The agent notes are the last burst, and are then asked for in their questions' own words."""
    (notes,), adds, after = datasets.load(datasets.NOTES), defaultdict(list), defaultdict(list)
    text_of = {memory["ref"]: memory["content"] for memory in notes.memories[-BURST:]}
    about_notes = [each for each in notes.questions if each["evidence"] and {*each["evidence"]} <= text_of.keys()]
    rounds = []
    for _ in range(BURSTS):
        burst = list(islice(texts, BURST))
        rounds.append((burst, [(text, {text}) for text in burst[:: -BURST // ASKED_AFTER_A_BURST]]))
    for burst, asked in rounds:
        for system, call in calls.items():
            times, answers = call("burst", burst, [query for query, _ in asked])
            call("settle")
            adds[system].append(statistics.median(times))
            after[system] += [
                (took, bool(wanted & {*found})) for (_, wanted), (took, found) in zip(asked, answers, strict=True)
            ]
    asked = random.Random(0).sample(about_notes, 2 * ASKED_AFTER_A_BURST)
    for system, call in calls.items():
        table[f"Add, median ms in each of {BURSTS} runs"][system] = " / ".join(f"{each:.1f}" for each in adds[system])
        table[f"Search straight after {BURST} adds, slowest ms"][system] = max(took for took, _ in after[system])
        table["… the new memory is found, %"][system] = 100 * statistics.fmean(found for _, found in after[system])
        _, answers = call("burst", list(text_of.values()), [each["query"] for each in asked])
        call("settle")
        found = [
            any(text_of[ref] in hits for ref in q["evidence"]) for q, (_, hits) in zip(asked, answers, strict=True)
        ]
        table["… asked in other words, slowest ms"][system] = max(took for took, _ in answers)
        table["… and found, %"][system] = 100 * statistics.fmean(found)


def time_loads(texts: Iterator[str], table: Table) -> None:
    def long_text() -> str:
        text = next(texts)
        while len(text) < LONG_CHARACTERS:
            text += " " + next(texts)
        return text

    loads = {"short": list(islice(texts, LOADED_SHORT)), "long": [long_text() for _ in range(LOADED_LONG)]}
    for sort, load in loads.items():
        for system in SYSTEMS:
            with running(system) as (call, _):
                seconds = call("load", [{"content": text} for text in load])
            table[f"Loading until searchable, {sort} texts a second"][system] = len(load) / seconds


def time_the_crowd(home: Path, queries: list[str], texts: list[str], table: Table) -> None:
    bus = connect("benchmark", home=home)
    quiet = crowd.recalls_during(home, queries, lambda: time.sleep(crowd.SECONDS))
    busy = crowd.recalls_during(home, queries, lambda: crowd.ingest(bus, texts))
    table[f"Search among {crowd.AGENTS} agents, median ms"]["mindbus"] = statistics.median(quiet)
    table["… during a load, 99th percentile"]["mindbus"] = slowest_hundredth(busy)


def report(data: Path, size: int) -> None:
    sets = [each for each in datasets.load(data) if each.family == "locomo"]
    texts = (memory["content"] for memory in unrepeated_memories(sets))
    stored, table = list(islice(texts, size)), defaultdict(dict)
    questions = questions_of(sets, {*stored[:1000]})
    with ExitStack() as stack:
        started = {system: stack.enter_context(running(system)) for system in SYSTEMS}
        calls = {system: call for system, (call, _) in started.items()}
        for system, call in calls.items():
            print(f"{system}: loading {size:,} memories", file=sys.stderr)
            call("load", [{"content": text} for text in stored])
            call("settle")
        time_searches(calls, questions, table)
        time_bursts(calls, texts, table)
        queries = [each["query"] for each in questions]
        time_the_crowd(started["mindbus"][1], queries, list(islice(texts, LOADED_SHORT)), table)
    time_loads(texts, table)
    rows = [[work, *(of.get(system, "") for system in SYSTEMS)] for work, of in table.items()]
    print_table([f"Work, at {size:,} memories", *SYSTEMS], rows, 1)
