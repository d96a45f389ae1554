"""What a query asks for: its terms and their rarity, the names in it, and the time that it is about."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from mindbus.core.times import from_millis, start_of
from mindbus.projections.indexes import keywords
from mindbus.projections.indexes.selection import Selection
from mindbus.projections.store.view import AMONG_KEYS, View
from mindbus.projections.text.periods import Period, periods_in
from mindbus.projections.text.terms import FUNCTION_WORDS, is_latin, normalise, pieces, query_terms, terms
from mindbus.projections.vectors.arrays import Floats, unit
from mindbus.projections.vectors.embedder import LONGEST_QUERY_CHARACTERS, Embedder, QueryEmbedding

MOST_TERMS = 128
MOST_PERIODS = 4
YEARS_SEARCHED = 10
FUNCTION_WORD_WEIGHT = 0.3
_ASKS_WHEN = re.compile(
    r"^\W*(?:since )?when\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date|time)\b|いつ|何[年月日時]|什么时候"
)


_NAME = re.compile(r"\w+(?:[-./@]\w+)*")
_AS_A_PLACE = (
    r"\s*(?:\b(?:in|for|of|on|at|from) )?(?:\b(?:the|our) )?(?:\bproject )?(?<![\w./@-]){}(?![\w/@-]|\.\w)"
    r"(?: (?:project|repo|repository|codebase)\b)?(?:['’]s\b|[:,])?"
)
_embedding_threads = ThreadPoolExecutor(os.cpu_count(), "query")


@dataclass(frozen=True)
class Window:
    """A period as instants: from `since`, up to but not including `until`."""

    since: int
    until: int


@dataclass(frozen=True)
class Meaning:
    """The query as the model reads it. `weights` sum to 1; `share` is how much of the query the model can read."""

    vector: Floats
    tokens: Floats
    weights: Floats
    share: float
    # Which of the query's tokens these are.
    places: NDArray[np.intp]


class Wording:
    """What can be read from a query without the store, so that the model can start on it at once."""

    def __init__(self, text: str, now: int, utc_offset: int = 0, projects: Sequence[str] = ()) -> None:
        """`utc_offset`, in milliseconds, says when the caller's days begin. `projects` were taken out of the text."""
        self.now, self.utc_offset, self.projects = now, utc_offset, projects
        self.literal = text.strip()
        self.text = normalise(text[:LONGEST_QUERY_CHARACTERS])
        self.periods = periods_in(self.text, from_millis(now + utc_offset).date())[:MOST_PERIODS]
        # The words that name a time say when to look, not what the memory says.
        topic = self.text
        for start, end in (period.span for period in self.periods):
            topic = topic[:start] + " " * (end - start) + topic[end:]
        self.is_about_time_alone = bool(self.periods) and not terms(topic, content_only=True)
        self.topic = self.text if self.is_about_time_alone else topic
        self._early: dict[Embedder, Future[QueryEmbedding]] = {}

    def without_projects(self, view: View) -> "Wording":
        """A project's name says where to look. Left in, it would make all that mentions the project seem relevant."""
        text = self.literal[:LONGEST_QUERY_CHARACTERS]
        # "API" is a word, also to someone who has a project called api.
        words = {each for word in _NAME.findall(text) for each in (word, word if word.isupper() else word.lower())}
        named = view.column(
            """SELECT value FROM json_each(:words) WHERE EXISTS (
                SELECT 1 FROM labels CROSS JOIN visible m ON m.key = memory WHERE label = 'project:' || value)""",
            words=sorted(words - FUNCTION_WORDS),
        )
        for name in named:
            text = re.sub(_AS_A_PLACE.format(re.escape(name)), "", text, flags=re.IGNORECASE)
        is_changed = named and terms(text, content_only=True)
        return Wording(text, self.now, self.utc_offset, named) if is_changed else self

    def start_embedding(self, embedder: Embedder) -> None:
        if embedder.is_loaded:
            self._early[embedder] = _embedding_threads.submit(embedder.embed_query, self.topic)

    def embedding(self, embedder: Embedder) -> QueryEmbedding:
        if embedder not in self._early:
            self._early[embedder] = _embedding_threads.submit(embedder.embed_query, self.topic)
        return self._early[embedder].result()


class Query:
    def __init__(self, view: View, wording: Wording) -> None:
        self._view, self.wording = view, wording
        self.lowered = wording.text.lower()
        self.asks_when = bool(_ASKS_WHEN.search(self.lowered))
        self.windows = [_window(view, period, wording.utc_offset) for period in wording.periods]
        self.postings = keywords.Postings(view, query_terms(wording.literal)[:MOST_TERMS])

    def is_elsewhere(self, keys: keywords.Keys) -> NDArray[np.bool_]:
        """Which memories are of another project than those that the query names, and do not mention them."""
        if not (named := self.wording.projects):
            return np.zeros(len(keys), bool)
        elsewhere = self._view.column(
            f"""SELECT m.key FROM {AMONG_KEYS} CROSS JOIN texts ON texts.memory = m.key WHERE project NOT NULL
            AND NOT EXISTS (SELECT 1 FROM json_each(:named) name WHERE instr(lower(content), lower(name.value))
                OR EXISTS (SELECT 1 FROM labels WHERE labels.memory = m.key AND label = 'project:' || name.value))""",
            keys=keys.tolist(),
            named=list(named),
        )
        return np.isin(keys, elsewhere)

    def meaning(self, embedder: Embedder) -> Meaning:
        """The embedded query, with each token weighed by how rare its word is in this store."""
        text, embedded = self.wording.topic, self.wording.embedding(embedder)
        weights = np.zeros(len(embedded.spans), np.float32)
        unreadable = 0.0
        for start, end, word in pieces(text):
            inside = [index for index, (first, last) in enumerate(embedded.spans) if first < end and last > start]
            is_function_word = word.lower() in FUNCTION_WORDS
            rarity = self.postings.rarity_of(word) * (FUNCTION_WORD_WEIGHT if is_function_word else 1)
            # A word that the model splits counts for more than a whole one, but not for each of its parts.
            if embedder.traits.is_multilingual or is_latin(word):
                weights[inside] = rarity / max(len(inside), 1) ** 0.5
            else:
                unreadable += rarity * len(inside) ** 0.5
        readable = float(weights.sum())
        if not readable:
            is_readable = embedder.traits.is_multilingual or is_latin(text)
            weights = np.full(len(weights), 1 / max(len(weights), 1), np.float32)
            return Meaning(embedded.vector, embedded.tokens, weights, float(is_readable), np.arange(len(weights)))
        weights /= readable
        vector = unit(weights @ embedded.tokens) if embedder.traits.pools_tokens else embedded.vector
        places = np.flatnonzero(weights)
        return Meaning(vector, embedded.tokens[places], weights[places], readable / (readable + unreadable), places)


def _window(view: View, period: Period, utc_offset: int) -> Window:
    def instant(day: date) -> int:
        return start_of(day, utc_offset)

    def shifted(years: int) -> Window:
        def earlier(day: date) -> date:
            return day.replace(year=day.year - years, day=1) + timedelta(days=day.day - 1)

        return Window(instant(earlier(period.first)), instant(earlier(period.end)))

    if period.recurs:
        # Without a year, it means the latest year in which anything was remembered then.
        for window in map(shifted, range(YEARS_SEARCHED)):
            if window.since <= view.now and view.row(
                "SELECT 1 FROM visible WHERE occurred_at >= :since AND occurred_at < :until LIMIT 1", **vars(window)
            ):
                return window
    return shifted(0)


def narrowed(selection: Selection, window: Window) -> Selection:
    bounds = selection.values
    return replace(selection, since=max(window.since, bounds["since"]), until=min(window.until, bounds["until"]))
