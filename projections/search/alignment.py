"""Two notes laid side by side, word by word, as the numbers from which `rivalry.py` judges them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mindbus.projections.text.alternatives import SORTS, SUBJECT, UNIT, Alternative, alternatives_in
from mindbus.projections.text.terms import FUNCTION_WORDS, is_latin, is_unspaced, pieces, terms
from mindbus.projections.vectors.arrays import Floats, unit
from mindbus.projections.vectors.embedder import Embedder, Embedding

# A longer note is judged by its sentence that is nearest to the other note, and a document is not judged.
MOST_WORDS, FEWEST_IN_A_SENTENCE, LONGEST_TEXT = 48, 4, 2000
LETTER_DIMENSIONS = 512
FAINT_MATCH, FEW_SHARED = 0.15, 0.45

_CHANGE = (
    r"now|moved?|migrat\w+|switch\w+|replac\w+|instead|longer|anymore|dropp\w+|retir\w+|remov\w+|renam\w+|revert\w+"
    r"|bump\w+|rais\w+|lower\w+|cut|chang\w+|(?:up|down)grad\w+|actually|turns|correction|wrong|gone|stopped|new|old"
    r"|former\w*|previous\w*|again|increas\w+|reduc\w+|deprecat\w+|swapp\w+|today|yesterday|took"
    r"|.*(?:変更|移行|移動|廃止|撤廃|訂正|今後|現在|以降|切|替|変|移|旧|やめ|なった|にした).*"
)
_NUMBER = (
    r".*\d.*|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty|sixty"
    r"|ninety|hundred|thousand|million|half|once|twice|dozen|hourly|daily|nightly|weekly|monthly|\w+days?|.曜日?"
)
_CLASSES = [
    re.compile(pattern).fullmatch
    for pattern in (
        _NUMBER,
        r".*\d.*",
        _CHANGE,
        r"not|no|never|cannot|without|\w+n't|nobody|nothing|none|.*(?:ない|ません|禁止|不要|不可).*",
        r"because|since|so|also|too|except|unless|only|which|when|if|but|as|why|も|.*(?:ので|ため|ただし|だけ|のみ).*",
        r"is|are|was|were|has|have|must|should|can|may|uses?|runs?|は|が|では|には",
        r"in|on|at|for|to|from|of|by|with|under|via|through|に|で|を|へ|から",
        r".*(?:ed|た)",
        r".*s",
        r"the|an?|の",
    )
]
_SCRIPT_RUN = re.compile("[\u3041-\u3096]+|[\u30a1-\u30fc]+|[^\u3041-\u3096\u30a1-\u30fc]{1,4}")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_CODE = re.compile(r"^[/`.-]|_|[a-z][A-Z]")


@dataclass(frozen=True)
class Assertion:
    """A note, or a sentence of a long one. Each array has a row for each word."""

    stems: list[str]
    forms: Floats
    alternatives: list[Alternative | None]
    # From the model if it reads the script, and else from the letters.
    vectors: Floats
    is_by_model: bool
    centre: Floats


def assertions_in(text: str, embedding: Embedding, embedder: Embedder, *, by_model: bool) -> list[Assertion]:
    """A question asserts nothing. `by_model` needs `can_read`."""
    words = list(_words(text))
    if not words or len(text) > LONGEST_TEXT:
        return []
    if by_model:
        signs = np.unpackbits(embedding.token_bits, axis=1)[:, : embedding.vectors.shape[1]] * np.float32(2) - 1
        places = np.array(embedder.token_places(text)[: len(signs)])
        inside = np.array([(places >= start) & (places < end) for start, end in words], np.float32)
        sums = inside @ signs[: len(places)] / np.sqrt(np.maximum(inside.sum(1, keepdims=True), 1))
    else:
        sums = np.array([_letters(text[start:end].lower()) for start, end in words])
    edges = [0, *(found.end() for found in _SENTENCE_END.finditer(text) if len(words) > MOST_WORDS), len(text)]
    assertions, known = [], alternatives_in(text)
    for first, last in pairwise(edges):
        kept = [place for place, (start, _) in enumerate(words) if first <= start < last][:MOST_WORDS]
        is_too_short = len(kept) < (FEWEST_IN_A_SENTENCE if len(edges) > 2 else 2)
        if not is_too_short and not text[first:last].rstrip().endswith(("?", "？")):
            spans = [words[place] for place in kept]
            stems = [(terms(text[start:end]) or [""])[-1 if is_unspaced(text[start]) else 0] for start, end in spans]
            forms = np.array([_form(text, first, start, end) for start, end in spans], np.float32)
            named = [next((each for each in known if each.start < b and a < each.end), None) for a, b in spans]
            assertions.append(Assertion(stems, forms, named, unit(sums[kept]), by_model, unit(sums[kept].sum(0))))
    return assertions


def can_read(embedder: Embedder, text: str, embedding: Embedding) -> bool:
    return len(embedding.token_bits) > 0 and (embedder.traits.is_multilingual or is_latin(text))


def nearest_pair(older: Sequence[Assertion], newer: Sequence[Assertion]) -> tuple[Assertion, Assertion]:
    return max(((one, other) for one in older for other in newer), key=lambda pair: pair[0].centre @ pair[1].centre)


def word_features(own: Assertion, other: Assertion, alike: Floats) -> Floats:
    """For each word: how well the other note matches it, where, and the same for the words around it."""
    count, places = len(own.stems), np.arange(len(own.stems))
    best, partner = alike.max(1), alike.argmax(1)
    is_shared = np.array([stem in other.stems for stem in own.stems])
    is_free = np.array([stem not in own.stems for stem in other.stems])
    is_content = 1 - own.forms[:, 0]
    matched_before, words_before = (np.cumsum(each) - each for each in (best * is_content, is_content))
    matched_after = (best * is_content).sum() - matched_before - best * is_content
    context = np.column_stack([2 * best, is_shared, own.forms[:, [0, 1, 6, 7]]])
    edge = np.zeros((1, context.shape[1]))
    columns = [
        *(2 * best, is_shared, alike.argmax(0)[partner] == places, 2 * (alike * is_free).max(1) * ~is_shared),
        *(3 * own.vectors @ other.centre, 3 * own.vectors @ own.centre),
        *(places / (count - 1), partner / (len(other.stems) - 1), places == 0, places.clip(0, 8) / 8),
        *(places == count - 1, own.forms, other.forms[partner][:, [0, 1, 2, 11, 12]]),
        *(np.vstack([edge, context[:-1]]), np.vstack([context[1:], edge])),
        2 * matched_before / np.maximum(words_before, 1),
        2 * matched_after / np.maximum(is_content.sum() - words_before - is_content, 1),
        np.full(count, not own.is_by_model),
        _alternative_features(own, other),
    ]
    return np.column_stack(columns).astype(np.float32)


def are_of_a_group(one: Assertion, other: Assertion) -> NDArray[np.bool_]:
    mine, theirs = ([each.group if each else -1 for each in assertion.alternatives] for assertion in (one, other))
    return np.asarray((np.array(mine)[:, None] == theirs) & (np.array(theirs) >= 0))


def restates_an_amount(one: Assertion, other: Assertion) -> bool:
    """Each gives an amount of one sort, mostly in other words, yet every word has something like it in the other."""
    named = [[each for each in assertion.alternatives if each] for assertion in (one, other)]
    units = [{each.group for each in found if each.sort == UNIT} for found in named]
    if not units[0] & units[1] or len({each.name for each in named[0] + named[1] if each.sort == SUBJECT}) > 1:
        return False
    matches, shared, amounts = [], [], []
    for own, theirs in ((one, other), (other, one)):
        is_amount = (own.forms[:, 1] > 0) | [bool(each and each.sort == UNIT) for each in own.alternatives]
        places = np.flatnonzero(~is_amount & (own.forms[:, 0] == 0))
        matches += list((own.vectors[places] @ theirs.vectors.T).max(1))
        shared += [own.stems[place] in theirs.stems for place in places]
        amounts.append({own.stems[place] for place in np.flatnonzero(is_amount)})
    return bool(matches and amounts[0] != amounts[1] and min(matches) > FAINT_MATCH and np.mean(shared) < FEW_SHARED)


def _alternative_features(own: Assertion, other: Assertion) -> Floats:
    """For each sort: the word is of it, the other note has the same word, and it has another in its place."""
    features = np.zeros((len(own.stems), len(SORTS), 3), np.float32)
    for place, mine in enumerate(own.alternatives):
        if mine:
            names = {each.name for each in other.alternatives if each and each.group == mine.group}
            features[place, mine.sort] = 1, mine.name in names, 2 * bool(names and mine.name not in names)
    return features.reshape(len(own.stems), -1)


def _words(text: str) -> list[tuple[int, int]]:
    """In Japanese, a change of script stands in for a space."""
    spans = []
    for start, end, word in islice(pieces(text), LONGEST_TEXT):
        runs = [found.span() for found in _SCRIPT_RUN.finditer(text, start, end)] if is_unspaced(word) else []
        spans += runs or [(start, end)]
    return spans


def _form(text: str, first: int, start: int, end: int) -> list[bool]:
    word, before = text[start:end], text[first:start].rstrip()[-1:]
    return [
        *_classes(word.lower()),
        word[0].isupper() and before not in ".",
        bool(_CODE.search(text[max(start - 1, 0) : end])),
        before in (",", ";", ":", ".", "、", "。"),
        any(mark in text[first:start] for mark in (", ", "; ", ". ", "、", "。")),
    ]


@lru_cache(maxsize=10_000)
def _classes(word: str) -> tuple[bool, ...]:
    return word in FUNCTION_WORDS or "\u3041" <= word[0] <= "\u3096", *(bool(fits(word)) for fits in _CLASSES)


def _letters(word: str) -> Floats:
    """Its characters and their pairs, hashed. Particles count for little."""
    vector = np.zeros(LETTER_DIMENSIONS, np.float32)
    for part in [*(word if is_unspaced(word) else [word]), *map("".join, pairwise(word))]:
        vector[crc32(part.encode(errors="replace")) % LETTER_DIMENSIONS] += 1
    return unit(vector) * np.float32(0.4 if _classes(word)[0] else 1)
