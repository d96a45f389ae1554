"""Text to search terms, the same way for memories and for queries."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

from py_rust_stemmers import SnowballStemmer

from mindbus.projections.text.words import WordReader

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Scripts that are written without spaces, or whose words carry attached particles: Thai, kana, Han and Hangul.
_UNSPACED = f"\u0e01-\u0e4e\u3041-\u3096\u30a1-\u30fa\u30fc{_HAN}\uac00-\ud7a3"
# Vowel signs are marks, which \w leaves out, so the Indic blocks are named whole.
_LETTER = f"(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff\u064b-\u065f\u0591-\u05c7])"
_PIECE = re.compile(
    f"(?P<unspaced>[{_UNSPACED}]+)"
    f"|(?P<word>{_LETTER}+(?:'{_LETTER}+)*)(?P<sign>\\+\\+|#(?!\\w))?"
    "|(?P<symbol>[\u2600-\u27bf\U0001f300-\U0001faff])"
)
_IS_HAN = re.compile(f"[{_HAN}]").match
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_OTHER_LETTER = re.compile("[^\\W\0-\u024f\u1e00-\u1eff]")
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"đ": "d", "ł": "l", "ø": "o", "ı": "i", "æ": "ae", "œ": "oe"})
_LONGEST_TERM = 64
_stem = SnowballStemmer("english").stem_word

# English words of closed grammatical classes: determiners, pronouns, auxiliaries, prepositions and conjunctions.
# "Use" is as empty in a technical note.
FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each every such other
    i me my mine myself we us our ours you your yours he him his himself she her hers herself it its itself
    they them their theirs themselves what which who whom whose when where why how there here
    am is are was were be been being have has had having do does did doing done
    use uses used using
    will would shall should can could may might must
    of in on at by for with about to from into onto as than up out off over under through during between
    and or but if so then because while also too very just
    i'm i've i'll i'd it's that's what's you're we're they're he's she's there's""".split()  # noqa: SIM905
)


def normalise(text: str) -> str:
    """Make full-width forms, ligatures and typographic apostrophes plain."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("’", "'")


def terms(text: str, *, content_only: bool = False, whole_words: bool = False) -> list[str]:
    """With `content_only`, function words are left out; with `whole_words`, the parts of identifiers."""
    return list(chain.from_iterable(_reader(content_only, whole_words)(normalise(text))))


@cache
def _reader(content_only: bool, whole_words: bool) -> WordReader[Sequence[str]]:
    return WordReader(
        lambda word: [term for piece in _PIECE.findall(word) for term in _piece_terms(piece, content_only, whole_words)]
    )


def _piece_terms(piece: tuple[str, str, str, str], content_only: bool, whole_words: bool) -> Sequence[str]:
    unspaced, word, sign, symbol = piece
    if not word:
        return list(_character_terms(unspaced)) if unspaced else [symbol]
    found = () if content_only and word.lower() in FUNCTION_WORDS else _word_terms(word)[: 1 if whole_words else None]
    return (*found, _plain(word) + ("plusplus" if sign == "++" else "sharp")) if sign else found


def pieces(text: str) -> Iterator[tuple[int, int, str]]:
    """Each word or unspaced run of a normalised text, after its start and end."""
    return ((found.start(), found.end(), found["word"] or found[0]) for found in _PIECE.finditer(text))


def is_unspaced(text: str) -> bool:
    return bool(_IS_UNSPACED(text))


def is_latin(text: str) -> bool:
    return text.isascii() or not _OTHER_LETTER.search(text)


def other_letters(text: str) -> int:
    """How many of its letters are not Latin."""
    return len(_OTHER_LETTER.findall(text))


def text_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def query_terms(text: str) -> list[str]:
    """Distinct terms, without function words unless there is nothing else."""
    return list(dict.fromkeys(terms(text, content_only=True) or terms(text)))


def _character_terms(run: str) -> Iterator[str]:
    """Pairs of characters stand in for words. A Han character has a meaning alone, too."""
    for index, character in enumerate(run):
        if len(run) == 1 or _IS_HAN(character):
            yield character
        if index:
            yield run[index - 1 : index + 1]


@lru_cache(maxsize=10_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """A word's stem. An identifier gives its parts as well, so `getUserById` and `get_user_by_id` match."""
    whole = _plain(word.removesuffix("'s"))
    if not whole or len(whole) > _LONGEST_TERM:
        return (whole[:_LONGEST_TERM],) if whole else ()
    parts = _IDENTIFIER_PART.findall(word) if word.isascii() else word.split("_")
    # The runs of letters and digits in a hash mean nothing apart.
    is_hash = sum(part.isdigit() for part in parts) > 2
    if len(parts) < 2 or "'" in word or is_hash:
        return (_stem(whole),)
    return (_stem(whole), *(_stem(_plain(part)) for part in parts if len(part) > 1))


def _plain(word: str) -> str:
    word = word.casefold().replace("_", "").replace("'", "")
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)
