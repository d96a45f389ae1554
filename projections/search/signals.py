"""Relevance as a sum of signals, in points. A point is about one step in the log-odds of being the answer.

docs/ranking.md explains each signal, and `python -m benchmarks.recall` measures what it adds.
"""

import json
import re
import sqlite3
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from mindbus.client.headers import DEFAULT_AGENT
from mindbus.core.times import DAY, HOUR
from mindbus.projections.reads.track_records import reliability
from mindbus.projections.search.pool import Pool
from mindbus.projections.search.query import Query, Window
from mindbus.projections.text.terms import FUNCTION_WORDS, is_latin, is_unspaced

Points = NDArray[np.float64]
Signals = dict[str, Points]

MEANING = 7.0
TOKENS = 14.0
KEYWORDS = 2.0
# A note that stands alone says one thing, so it is better judged whole than a turn of a conversation is.
MEANING_ALONE, TOKENS_ALONE, TYPICAL_ALONE = 14.0, 8.0, -12.0
# Fewer say too little of what is typical to count for that much.
A_CROWD = 30
# Models blur numbers and codes, so those count extra when they match to the letter.
CODES = 3.0
# What keywords are worth where the model cannot help: it is not loaded, or cannot read the script.
KEYWORDS_ALONE = 24.0
# The more tokens a text has, the likelier one of them is to match by chance.
LENGTH = -1.3
PLAIN_LENGTH_TOKENS = 64

# What share of a neighbour's better match a memory takes: from the two before it, and the two after.
NEIGHBOUR_SHARES = (0.6, 0.6, 0.45, 0.3)
ANSWER_SHARE = 1.0
# The longer the pause between two memories, the likelier the subject has changed.
NEIGHBOUR_FADE = HOUR
SITTING = 0.3
SUBSTANCE = 1.3
FULL_SUBSTANCE_WORDS = 25
QUESTION = -0.5
# A conversation tends to open with the news, and a remark that says when is a report rather than a pleasantry.
REPORT = 0.5
# What resembles everything is near every query, and the answer to few.
TYPICAL = -3.0

SUBJECT = 2.5
OPEN_INTENTION = 2.0
OVER = -2.5
# An extractive schema says nothing that its sources do not, and should not take their places.
EXTRACT = -8.0
RECORD = 2.0
# Among thousands of captured texts some are near any query, so each but the best counts for less than the one before.
EVIDENCE, EACH_FURTHER_EVIDENCE, LEAST_FOR_EVIDENCE = -2.0, -2.0, -10.0
# One hit leads to the rest of its conversation, and a summary touches on everything in it.
EACH_FURTHER_OF_A_CONVERSATION, SUMMARY = -2.0, -1.0
# A long text has some token near any query's, so the very words count for more.
KEYWORDS_IN_EVIDENCE = 2.5
TIME = 5.5
DATED = 2.0
# Things are mostly told after they happen, so a period fades more slowly after its end than before its start.
FADE_BEFORE, FADE_AFTER = 1 * DAY, 7 * DAY
JUST_OUTSIDE = 0.6
LONGEST_TOLD_PERIOD = 31 * DAY
_OF_A_PLAIN_NOTE = ("note", None, None, 0)


def text_signals(pool: Pool) -> Signals:
    """How well each memory's own text matches."""
    postings = pool.query.postings
    share = _model_share(pool)
    coverage = postings.weights @ pool.held
    codes = np.array([any(map(str.isdigit, term)) for term in postings.terms], bool)
    length = np.log(np.maximum(pool.token_counts, PLAIN_LENGTH_TOKENS) / PLAIN_LENGTH_TOKENS)
    has_tokens = len(pool.token_matches) > 0
    is_alone = _stands_alone(pool)
    tokens = (
        np.where(is_alone, TOKENS_ALONE, TOKENS) * (pool.meaning.weights @ pool.token_matches) + LENGTH * length
        if pool.meaning
        else 0
    )
    return {
        "meaning": share
        * (np.where(is_alone, MEANING_ALONE, MEANING) if has_tokens else MEANING + TOKENS)
        * pool.cosines,
        "tokens": share * tokens,
        "keywords": (KEYWORDS + KEYWORDS_ALONE * (1 - share)) * coverage
        + CODES * (postings.weights * codes) @ pool.held,
    }


def context_signals(pool: Pool, own: Points) -> Signals:
    """What a memory gains from its sitting. A reply seldom repeats the words of what it answers."""
    in_conversation = (pool.column("previous") >= 0) | (pool.column("following") >= 0)
    if not in_conversation.any():
        return {name: np.zeros(len(pool)) for name in ("neighbours", "sitting", "substance")}
    asks = pool.column("asks")
    matches, weights = _matches_by_part(pool)
    neighbours = _neighbours(pool)
    shares = [np.where(asks[neighbours[0]] == 1, ANSWER_SHARE, NEIGHBOUR_SHARES[0]), *NEIGHBOUR_SHARES[1:]]
    at = pool.column("occurred_at")
    gains = [
        np.maximum(matches[:, places] - matches, 0)
        * (places >= 0)
        * share
        * np.exp(-abs(at[places] - at) / NEIGHBOUR_FADE)
        for places, share in zip(neighbours, shares, strict=True)
    ]
    sittings = np.unique(pool.column("sitting"), return_inverse=True)[1]
    best_in_sitting = np.full(len(pool), -np.inf)
    np.maximum.at(best_in_sitting, sittings, own)
    # Small talk is a thing of conversations. A terse note that stands alone is as good as a long one.
    is_report = (pool.column("previous") < 0) | _tells_a_time(pool)
    brevity = np.log(np.minimum(pool.column("words") + 1, FULL_SUBSTANCE_WORDS) / FULL_SUBSTANCE_WORDS)
    return {
        "neighbours": weights @ np.max(gains, axis=0),
        "sitting": SITTING * (best_in_sitting[sittings] - own),
        "substance": in_conversation * (SUBSTANCE * brevity + QUESTION * asks + REPORT * is_report),
    }


def framing_signals(pool: Pool) -> Signals:
    """Whether a memory is about whom, what and when the query names."""
    query = pool.query
    # The heading of a captured text is ours.
    named = {name for name in {*pool.values("subject"), *pool.values("author")} if name and _is_named(query, name)}
    by_subject, by_author = (
        np.array([each in named for each in pool.values(of)], bool) for of in ("subject", "author")
    )
    time = np.zeros(len(pool))
    for window in query.windows:
        time = np.maximum(time, _closeness(pool, window))
    # With nothing but a time to go by, it is the whole of relevance, and being close to it is not enough.
    time = KEYWORDS_ALONE * np.floor(time) if query.wording.is_about_time_alone else TIME * time
    if query.asks_when:
        time += DATED * _tells_a_time(pool)
    subject = (by_author | by_subject & (pool.column("is_evidence") == 0)).astype(float) - query.is_elsewhere(
        pool.column("key")
    )
    return {"subject": SUBJECT * subject, "time": time}


def standing(pool: Pool) -> Points:
    """An open intention asks to be noticed, and a procedure is as good as its record.

    Unless the query names a time, it is about now, and what has ended or been dealt with stands lower.
    """
    now, is_about_now = pool.query.wording.now, not pool.query.windows
    points = np.zeros(len(pool))
    parts = zip(*map(pool.values, ("kind", "status", "successes", "has_validity")), strict=True)
    for place, row in ((place, pool.rows[place]) for place, each in enumerate(parts) if each != _OF_A_PLAIN_NOTE):
        has_record = row["successes"] is not None and not row["is_evidence"]
        points[place] = (
            OPEN_INTENTION * (row["kind"] == "intention") * (-1 if row["status"] else 1)
            + (RECORD * reliability(row["successes"], row["failures"]) if has_record else 0)
            + EXTRACT * (row["status"] == "extractive" or row["is_title"])
            + OVER * (is_about_now and _is_over(row, now))
        )
    return points


def evidence(pool: Pool, points: Points) -> Points:
    places, result = np.flatnonzero(pool.column("is_evidence") & pool.column("selected")), np.zeros(len(pool))
    if not len(places):
        return result
    told_in = {place: json.loads(pool.rows[place]["told_in"] or "[null, null]") for place in places}
    result[places] = KEYWORDS_IN_EVIDENCE * (pool.query.postings.weights @ pool.held[:, places])
    result[places] += [SUMMARY * bool(is_summary) for _, is_summary in told_in.values()]

    def in_order() -> NDArray[np.intp]:
        return np.asarray(places[np.argsort(-(points + result)[places], kind="stable")])

    earlier: Counter[str | None] = Counter()
    for place in in_order():
        conversation = told_in[place][0]
        result[place] += EACH_FURTHER_OF_A_CONVERSATION * min(earlier[conversation], 2)
        earlier[conversation] += bool(conversation)
    result[in_order()] += np.maximum(EVIDENCE + EACH_FURTHER_EVIDENCE * np.arange(len(places)), LEAST_FOR_EVIDENCE)
    return result


def _is_over(row: sqlite3.Row, now: int) -> bool:
    if row["has_validity"]:
        ((since, until),) = json.loads(row["periods"])
        return not since <= now < until
    return row["status"] in ("consumed", "expired", "cancelled")


def distinctness(pool: Pool) -> Points:
    weights = np.where(_stands_alone(pool) & (len(pool) >= A_CROWD), TYPICAL_ALONE, TYPICAL)
    return np.asarray(weights * _model_share(pool) * pool.typicality().clip(-0.25, 0.25))


def _stands_alone(pool: Pool) -> NDArray[np.bool_]:
    is_short = (pool.token_counts <= PLAIN_LENGTH_TOKENS) & (pool.column("is_evidence") == 0)
    return np.asarray(is_short & (pool.column("previous") < 0) & (pool.column("following") < 0))


def _tells_a_time(pool: Pool) -> NDArray[np.bool_]:
    return np.array([periods is not None for periods in pool.values("periods")], bool)


def _model_share(pool: Pool) -> Points:
    return pool.is_embedded * (pool.meaning.share if pool.meaning else 0.0)


def _matches_by_part(pool: Pool) -> tuple[Points, Points]:
    """How well each memory matches each part of the query, and what each part is worth: tokens, then terms."""
    share = pool.meaning.share if pool.meaning and len(pool.token_matches) else 0.0
    token_weights = TOKENS * share * pool.meaning.weights if pool.meaning else np.zeros(0)
    # Keywords alone are worth more than tokens, but neighbours lend no more through them.
    term_weights = TOKENS * (1 - share) * pool.query.postings.weights
    return np.vstack([pool.token_matches, pool.held]), np.concatenate([token_weights, term_weights])


def _neighbours(pool: Pool) -> list[NDArray[np.int64]]:
    """In the order of NEIGHBOUR_SHARES. The second on a side is reached only through a first that is in the pool."""
    sides = pool.places("previous"), pool.places("following")
    return [places for side in sides for places in (side, np.where(side >= 0, side[side], -1))]


def _is_named(query: Query, name: str) -> bool:
    """By its first word, as people are; in a script without spaces, anywhere."""
    first = name.lower().partition(" ")[0]
    if first not in query.lowered or first in FUNCTION_WORDS or first == DEFAULT_AGENT:
        return False
    if is_unspaced(first) or not is_latin(query.lowered):
        return True
    return bool(re.search(rf"(?<!\w){re.escape(first)}(?!\w)", query.lowered))


def _closeness(pool: Pool, window: Window) -> Points:
    """1 for a memory from within the window, or one that tells of it ("yesterday"); less with distance."""
    at = pool.column("occurred_at")
    distance = np.maximum(window.since - at, 0) / FADE_BEFORE + np.maximum(at - window.until, 0) / FADE_AFTER
    closeness = np.where((at >= window.since) & (at < window.until), 1, JUST_OUTSIDE * np.exp(-distance))
    longest = max(LONGEST_TOLD_PERIOD, window.until - window.since)
    for place, periods in enumerate(pool.values("periods")):
        for since, until in from_json(periods) if periods else ():
            if pool.values("has_validity")[place]:
                closeness[place] = since < window.until and until > window.since
            elif since < window.until and until > window.since and until - since <= longest:
                closeness[place] = 1
    return closeness


def best_neighbour(pool: Pool, place: int) -> int:
    """Which of a memory's neighbours had most to lend it."""
    matches, weights = _matches_by_part(pool)
    near = [int(places[place]) for places in _neighbours(pool) if places[place] >= 0]
    return max(near, key=lambda other: float(weights @ np.maximum(matches[:, other] - matches[:, place], 0)))
