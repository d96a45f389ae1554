"""The steps that go by what memories say: merges, contradictions, clusters and their schemas, and REM's links."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence

from mindbus.core.limits import DREAMER
from mindbus.families.knowledge import MemoryDerived
from mindbus.families.memories import MemoryMerged, MemoryStored, MemoryUpdated
from mindbus.families.records import MemoryMarked
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.reads.forgetting import WORKING_SALIENCE
from mindbus.projections.text.resemblance import COMPARED_CHARACTERS, are_repeats, statement_of
from mindbus.projections.text.terms import terms
from mindbus.workers.dreams.night import CURRENT, WITH_ALL, Changing, Night, Step, automatic_link
from mindbus.workers.dreams.use import is_locked
from mindbus.workers.rules import lessons
from mindbus.workers.rules.deciding import Events

CLUSTERED_KINDS = ("note", "decision", "procedure")
# More than this with one topic are a series, such as builds with their numbers, and no dispute.
MOST_DISPUTING = 4
CONFLICT_WEIGHT = 0.5
CLUSTER_SIMILARITY = 0.7
SMALLEST_CLUSTER, LARGEST_CLUSTER = 3, 12
ASKED_AT_ONCE = 50
QUOTED, QUOTED_CHARACTERS = 3, 240
REM_SEEDS, REM_LINKS = 100, 10
REM_SIMILARITY = 0.4
REM_WEIGHT = 0.3
LEAST_SHARED_WORDS = 2

# A turn of a conversation, a step of an episode and a piece of a file mean something by where they stand.
_STANDS_ALONE = """m.thread IS NULL AND NOT EXISTS (SELECT 1 FROM chunks WHERE chunks.memory = m.key)
    AND NOT EXISTS (SELECT 1 FROM links WHERE source = m.key AND link_type = 'part_of')"""
_NOT_SUPERSEDED = Selection(include_archived=True).sql
_IN_A_SCHEMA = """EXISTS (SELECT 1 FROM derivations CROSS JOIN visible s ON s.key = derived
    WHERE source = m.key AND s.kind = 'schema')"""
_DISPUTED = """EXISTS (SELECT 1 FROM links CROSS JOIN visible o ON o.key = source + target - m.key
    WHERE (source = m.key OR target = m.key) AND link_type = 'contradicts'
    AND NOT EXISTS (SELECT 1 FROM supersessions WHERE old = o.key))"""


def _repeated(night: Night) -> list[tuple[bytes, str]]:
    repeated = "EXISTS (SELECT 1 FROM traits other WHERE other.gist_hash = traits.gist_hash AND other.memory != m.key)"
    return list(dict.fromkeys((row["gist_hash"], row["audience"]) for row in night.news(["note"], repeated)))


def _merge(changing: Changing, repeated: tuple[bytes, str]) -> Events[None]:
    rows = changing.view.rows(
        f"""SELECT *, {_STANDS_ALONE} AS stands_alone FROM {WITH_ALL} WHERE gist_hash = :gist AND audience = :audience
        AND kind = 'note' AND owner != '{DREAMER}' AND {CURRENT} ORDER BY m.key""",
        gist=repeated[0],
        audience=repeated[1],
    )
    kept: list[sqlite3.Row] = []
    for row in rows:
        # The same words can be of two things in two projects, and be corrected in only one.
        first = next(
            (
                each
                for each in kept
                if each["project"] == row["project"] and are_repeats(each["content"], row["content"])
            ),
            None,
        )
        is_keeper = changing.view.row("SELECT 1 FROM merges WHERE kept = :key", key=row["key"])
        if (
            first
            and row["stands_alone"]
            and not is_locked(row, changing.now)
            and not is_keeper
            and changing.current(first["key"])
        ):
            yield MemoryMerged(id=row["id"], by=first["id"])
            yield from changing.explain(
                "merged", row["id"], "The same words, but for spacing, a last stop or a lead-in", first["id"]
            )
        else:
            kept.append(row)


def _topics(night: Night) -> list[tuple[str, str]]:
    differs = """topic_hash != '' AND EXISTS (SELECT 1 FROM traits other WHERE other.topic_hash = traits.topic_hash
        AND (other.is_negated != traits.is_negated OR other.numbers_hash != traits.numbers_hash))"""
    return list(dict.fromkeys((row["topic_hash"], row["audience"]) for row in night.news(CLUSTERED_KINDS, differs)))


def _flag(changing: Changing, topic: tuple[str, str]) -> Events[None]:
    rows = changing.view.rows(
        f"""SELECT * FROM {WITH_ALL} WHERE topic_hash = :topic AND audience = :audience AND kind IN {CLUSTERED_KINDS}
        AND {_NOT_SUPERSEDED} ORDER BY m.key LIMIT {MOST_DISPUTING + 1}""",
        topic=topic[0],
        audience=topic[1],
    )
    claims = [row for row in rows if row["memory_type"] != "episodic" and row["salience"] >= WORKING_SALIENCE]
    for place, newer in enumerate(claims if len(rows) <= MOST_DISPUTING else ()):
        for older in claims[:place]:
            numbers = {newer["numbers_hash"], older["numbers_hash"]} - {""}
            is_at_odds = (newer["is_negated"] != older["is_negated"]) != (len(numbers) == 2)
            is_one_project = len({newer["project"], older["project"]} - {None}) < 2
            if is_at_odds and is_one_project and not changing.are_linked(newer["key"], older["key"], "contradicts"):
                reason = f"They differ by a {statement_of(newer['content']).difference(statement_of(older['content']))}"
                yield automatic_link(newer["id"], older["id"], "contradicts", "conflict", CONFLICT_WEIGHT, reason)
                yield from changing.explain("flagged", newer["id"], reason, older["id"])


def _clusters(night: Night) -> Iterator[list[int]]:
    """Each new memory that is in no cluster yet asks the index for its neighbours. The first key is that memory's."""
    is_free = f"""kind IN {CLUSTERED_KINDS} AND owner != '{DREAMER}' AND salience >= {WORKING_SALIENCE}
        AND NOT {_IN_A_SCHEMA} AND NOT {_DISPUTED}"""
    seeds = [row["id"] for row in night.news(CLUSTERED_KINDS, is_free)]
    taken = set(night.gone)
    for start in range(0, len(seeds), ASKED_AT_ONCE):
        night.report(start, len(seeds))
        asking = [seed for seed in seeds[start : start + ASKED_AT_ONCE] if seed not in taken]
        near = night.host.similar(asking, LARGEST_CLUSTER - 1, CLUSTER_SIMILARITY) if asking else {}
        groups = [[seed, *similar] for seed, similar in near.items() if len(similar) >= SMALLEST_CLUSTER - 1]
        rows = night.rows(
            f"SELECT id, key FROM visible m WHERE id IN (SELECT value FROM json_each(:ids)) AND {is_free}",
            ids=[memory_id for group in groups for memory_id in group],
        )
        free = {row[0]: row[1] for row in rows}
        for group in groups:
            members = [memory_id for memory_id in group if memory_id in free and memory_id not in taken]
            if members[:1] == group[:1] and len(members) >= SMALLEST_CLUSTER:
                taken.update(members)
                yield [free[memory_id] for memory_id in members]


def _abstract(changing: Changing, keys: list[int]) -> Events[None]:
    rows = list(filter(None, map(changing.current, keys)))
    is_taken = changing.view.row(f"SELECT 1 FROM visible m WHERE key = :key AND {_IN_A_SCHEMA}", key=keys[0])
    if len(rows) < SMALLEST_CLUSTER or is_taken or len({row["audience"] for row in rows}) > 1:
        return
    concepts = Counter(concept for row in rows for concept in json.loads(row["concepts"]))
    common = [concept for concept, count in concepts.most_common(5) if count > 1]
    typical = sorted(rows, key=lambda row: -len(set(common).intersection(json.loads(row["concepts"]))))[:QUOTED]
    lines = [f"Extract of {len(rows)} memories{' on ' * bool(common)}{', '.join(common)}:"]
    lines += [f"- {_opening(row['content'])}" for row in typical]
    salience = round(sum(row["salience"] for row in rows) / len(rows), 3)
    schema_id = yield from changing.store(
        "schema", "\n".join(lines), rows, memory_type="schematic", salience=salience, status="extractive"
    )
    yield from changing.explain("schema", schema_id, f"Extracted from a cluster of {len(rows)}", rows[0]["id"])


def _opening(text: str) -> str:
    line = " ".join(text[: 2 * QUOTED_CHARACTERS].split())
    return line if len(line) <= QUOTED_CHARACTERS else line[:QUOTED_CHARACTERS] + "…"


def _far_and_related(night: Night) -> list[tuple[int, int, float]]:
    seeds = sorted(night.news(CLUSTERED_KINDS), key=lambda row: (-row["salience"], -row["key"]))[:REM_SEEDS]
    near = night.host.similar([row["id"] for row in seeds], 10, REM_SIMILARITY) if seeds else {}
    others = night.rows(
        f"""SELECT * FROM {WITH_ALL} WHERE id IN (SELECT value FROM json_each(:ids)) AND kind IN {CLUSTERED_KINDS}
        AND owner != '{DREAMER}'""",
        ids=[memory_id for similar in near.values() for memory_id in similar],
    )
    by_id = {row["id"]: row for row in others}
    pairs = {
        (min(seed["key"], other["key"]), max(seed["key"], other["key"])): similarity
        for seed in seeds
        for memory_id, similarity in near.get(seed["id"], {}).items()
        if (other := by_id.get(memory_id)) and similarity < CLUSTER_SIMILARITY and _are_apart(seed, other)
        if len(_shared_words(seed, other)) >= LEAST_SHARED_WORDS
    }
    return [(*pair, pairs[pair]) for pair in sorted(pairs, key=lambda pair: -pairs[pair])[:REM_LINKS]]


def _are_apart(one: sqlite3.Row, other: sqlite3.Row) -> bool:
    """In different projects, or under topics that have no tag in common."""
    tags = [set(json.loads(row["tags"])) for row in (one, other)]
    return bool(one["project"] != other["project"] or (all(tags) and tags[0].isdisjoint(tags[1])))


def _shared_words(one: sqlite3.Row, other: sqlite3.Row) -> Sequence[str]:
    theirs = set(terms(other["content"][:COMPARED_CHARACTERS]))
    return [concept for concept in json.loads(one["concepts"]) if theirs.intersection(terms(concept)[:1])]


def _associate(changing: Changing, pair: tuple[int, int, float]) -> Events[None]:
    one, other = changing.current(pair[0]), changing.current(pair[1])
    if one and other and one["audience"] == other["audience"] and not changing.are_linked(pair[0], pair[1]):
        apart = "projects" if one["project"] != other["project"] else "topics"
        reason = f"{pair[2]:.0%} alike in meaning, from different {apart}"
        evidence = f"{reason}; both speak of {', '.join(_shared_words(one, other))}"
        yield automatic_link(one["id"], other["id"], "semantic", "association", REM_WEIGHT, evidence)
        yield from changing.explain("linked", one["id"], reason, other["id"])


def _audiences_with_news(night: Night) -> list[tuple[str, bool]]:
    """A trend also changes as its weeks pass."""
    rows = night.rows(
        f"""SELECT audience FROM events CROSS JOIN mentions USING (position) CROSS JOIN memories m ON m.key = memory
        WHERE position > :since AND position <= :through AND agent != '{DREAMER}' AND type != 'memory.accessed'
        AND kind IN ('error', 'solution', 'module')
        UNION SELECT audience FROM visible WHERE kind != 'note' AND kind = 'insight' AND status = 'active'"""
    )
    return [(row[0], night.is_full) for row in rows]


def _learn(changing: Changing, candidate: tuple[str, bool]) -> Events[None]:
    events, (audience, is_full) = changing.state.events, candidate
    before = len(events)
    yield from lessons.learn(changing.state, audience, afresh=is_full)
    sources = {each.id: each.sources[0] for each in events[before:] if isinstance(each, MemoryDerived)}
    reasons = {
        MemoryStored: "Drawn from errors, fixes or code",
        MemoryUpdated: "Its evidence changed",
        MemoryMarked: "Its evidence changed",
    }
    for memory_id, reason in {
        each.memory_ids()[0]: reasons[type(each)] for each in events[before:] if type(each) in reasons
    }.items():
        yield from changing.explain("learned", memory_id, reason, sources.get(memory_id))


MERGING = Step("merge", "cluster", _repeated, _merge)
FLAGGING = Step("flag", "cluster", _topics, _flag)
ABSTRACTION = Step("abstract", "abstract", _clusters, _abstract)
LEARNING = Step("learn", "abstract", _audiences_with_news, _learn)
REM = Step("rem", "rem", _far_and_related, _associate)
