"""How alike two texts are, by their words alone, so that a write need not wait for the model."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, filterfalse, pairwise

from mindbus.families.memories import STATEMENT_KINDS
from mindbus.projections.search import keywords
from mindbus.projections.search.selection import Selection
from mindbus.projections.search.terms import is_unspaced, normalise, terms
from mindbus.projections.search.words import WordReader
from mindbus.projections.view import View

# Only this much of a text is compared.
COMPARED_CHARACTERS = 2000
LOOKED_AT = 6
PAIRED_WORDS = 4
MOST_OF_SAME_TOPIC = 3
_BY_TOPIC = ("traits", "topic_hash = :wanted")
_BY_WORDS = ("keywords", "keywords MATCH :wanted")
_CURRENT = Selection().sql
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_EMPHASIS = re.compile(r"\b(?:always|now|currently|still|longer|anymore)\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:(?:note|fyi|reminder|remember|heads[- ]up|nb)[:,] +|(?:note|remember) that )", re.IGNORECASE
)
_LAST_STOP = re.compile(r"\w[.。]")
_OPPOSITE = re.compile(r"\bdis(?=abl)", re.IGNORECASE)
_HIRAGANA = re.compile("[\u3041-\u3096]")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|\w+n't)\b|ない|ません|[不没沒]", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """A text split into what it is about, and the numbers and negation that say what is so."""

    topic: tuple[str, ...]
    numbers: tuple[str, ...]
    is_negated: bool

    @property
    def topic_hash(self) -> str:
        return _short_hash(sorted(self.topic)) if self.topic else ""

    @property
    def numbers_hash(self) -> str:
        return _short_hash(self.numbers) if self.numbers else ""

    def overlap(self, other: "Statement") -> float:
        """Dice's coefficient of the two topics."""
        return 2 * len(set(self.topic).intersection(other.topic)) / (len(self.topic) + len(other.topic) or 1)

    def difference(self, other: "Statement") -> str:
        if self.is_negated != other.is_negated:
            return "negation"
        return "number" if self.numbers != other.numbers else "wording"


@WordReader
def _read_words(word: str) -> tuple[Sequence[str], Sequence[str], int]:
    """A word's terms of topic, its numbers and its negations."""
    word, opposites = _OPPOSITE.subn("en", _EMPHASIS.sub(" ", word))
    affirmed, negations = _NEGATION.subn(" ", word)
    topic = terms(_NUMBER.sub(" ", affirmed), content_only=True, whole_words=True)
    # Japanese negates by changing a verb's ending, which is written in hiragana.
    return tuple(filterfalse(_HIRAGANA.search, topic)), tuple(_NUMBER.findall(word)), negations + opposites


def statement_of(text: str) -> Statement:
    topics, numbers, negations = zip(((), (), 0), *_read_words(normalise(text[:COMPARED_CHARACTERS])), strict=True)
    return Statement(tuple(dict.fromkeys(chain(*topics))), tuple(chain(*numbers)), sum(negations) % 2 == 1)


def gist_of(text: str) -> str:
    """Equal for texts that may be true repeats."""
    plain = _untrimmed(text)
    return plain[:1].lower() + plain[1:]


def are_repeats(one: str, other: str) -> bool:
    """Every word, sign and number is the same and in its place. A lead-in may take the first capital with it."""
    has_lead_in = any(_LEAD_IN.match(text) for text in (one, other))
    return _untrimmed(one) == _untrimmed(other) or (has_lead_in and gist_of(one) == gist_of(other))


def _untrimmed(text: str) -> str:
    # In code, spacing is meaning.
    if "\n" in text.strip() or len(text) > COMPARED_CHARACTERS:
        return text.strip()
    plain = " ".join(_LEAD_IN.sub("", text.strip()).split())
    return plain[:-1] if _LAST_STOP.fullmatch(plain[-2:]) else plain


def resembling(view: View, text: str) -> dict[str, str]:
    """The ids and openings of a few current notes that share words with the text."""
    statement = statement_of(text)
    if statement.topic and (same_topic := _latest(view, _BY_TOPIC, statement.topic_hash, MOST_OF_SAME_TOPIC)):
        return same_topic
    # Single letters are what is left of identifiers once their digits are gone, and are not in the index.
    topic = [term for term in statement.topic if len(term) > 1 or is_unspaced(term)]
    if not topic:
        return {}
    # Long words are the rare ones. A text that differs in one of them still has both of some pair.
    longest = sorted(topic, key=len, reverse=True)
    pairs = list(pairwise(longest[:PAIRED_WORDS])) if len(longest) > 3 else _pairs(longest)
    found = _latest(view, _BY_WORDS, keywords.any_group(pairs), LOOKED_AT)
    if len(found) == LOOKED_AT and len(longest) > PAIRED_WORDS:
        # There may be many more, and an older one may be the very same but for a word.
        halves = longest[0 : 2 * PAIRED_WORDS : 2], longest[1 : 2 * PAIRED_WORDS : 2]
        found |= _latest(view, _BY_WORDS, keywords.any_group(halves), LOOKED_AT)
    return found


def _pairs(words: list[str]) -> list[Sequence[str]]:
    return list(combinations(words, min(len(words), 2)))


def _latest(view: View, index: tuple[str, str], wanted: str, limit: int) -> dict[str, str]:
    table, condition = index
    rows = view.rows(
        f"""SELECT m.id, substr(content, 1, {COMPARED_CHARACTERS})
        FROM {table} CROSS JOIN visible m ON m.key = {table}.rowid CROSS JOIN texts ON texts.memory = m.key
        WHERE {condition} AND kind IN {STATEMENT_KINDS} AND {_CURRENT}
        ORDER BY {table}.rowid DESC LIMIT {limit:d}""",
        wanted=wanted,
    )
    return {row[0]: row[1] for row in rows}


def _short_hash(parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
