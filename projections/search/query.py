"""What a query asks for: its terms and their rarity, the names in it, and the time that it is about."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from mindbus.core.times import DAY, EPOCH, from_millis
from mindbus.projections.search import keywords
from mindbus.projections.search.periods import Period, periods_in
from mindbus.projections.search.selection import Selection
from mindbus.projections.search.terms import FUNCTION_WORDS, is_latin, normalise, pieces, query_terms, terms
from mindbus.projections.vectors.embedder import LONGEST_QUERY_CHARACTERS, Embedder, Floats, unit
from mindbus.projections.view import View

MOST_TERMS = 128
MOST_PERIODS = 4
YEARS_SEARCHED = 10
FUNCTION_WORD_WEIGHT = 0.3
_ASKS_WHEN = re.compile(
    r"^\W*(?:since )?when\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date|time)\b|いつ|何[年月日時]|什么时候"
)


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


class Query:
    def __init__(self, view: View, text: str, now: int, utc_offset: int = 0) -> None:
        """`utc_offset`, in milliseconds, says when the caller's days begin."""
        self.literal = text.strip()
        self.text = normalise(text[:LONGEST_QUERY_CHARACTERS])
        self.lowered = self.text.lower()
        self.asks_when = bool(_ASKS_WHEN.search(self.lowered))
        periods = periods_in(self.text, from_millis(now + utc_offset).date())[:MOST_PERIODS]
        self.windows = [_window(view, period, now, utc_offset) for period in periods]
        # The words that name a time say when to look, not what the memory says.
        self.topic = self.text
        for start, end in (period.span for period in periods):
            self.topic = self.topic[:start] + " " * (end - start) + self.topic[end:]
        self.is_about_time_alone = bool(periods) and not terms(self.topic, content_only=True)
        self.postings = keywords.Postings(view, query_terms(text)[:MOST_TERMS])

    def meaning(self, embedder: Embedder) -> Meaning:
        """Embed the query, weighing each token by how rare its word is in this store."""
        text = self.text if self.is_about_time_alone else self.topic
        embedded = embedder.embed_query(text)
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
            return Meaning(embedded.vector, embedded.tokens, weights, float(is_readable))
        weights /= readable
        vector = unit(weights @ embedded.tokens) if embedder.traits.pools_tokens else embedded.vector
        return Meaning(vector, embedded.tokens, weights, readable / (readable + unreadable))


def _window(view: View, period: Period, now: int, utc_offset: int) -> Window:
    def instant(day: date) -> int:
        return (day - EPOCH.date()).days * DAY - utc_offset

    def shifted(years: int) -> Window:
        def earlier(day: date) -> date:
            return day.replace(year=day.year - years, day=1) + timedelta(days=day.day - 1)

        return Window(instant(earlier(period.first)), instant(earlier(period.end)))

    if period.recurs:
        # Without a year, it means the latest year in which anything was remembered then.
        for window in map(shifted, range(YEARS_SEARCHED)):
            if window.since <= now and view.row(
                "SELECT 1 FROM visible WHERE occurred_at >= :since AND occurred_at < :until LIMIT 1", **vars(window)
            ):
                return window
    return shifted(0)


def narrowed(selection: Selection, window: Window) -> Selection:
    bounds = selection.values
    return replace(selection, since=max(window.since, bounds["since"]), until=min(window.until, bounds["until"]))
