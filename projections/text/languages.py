"""Whether a text is in another language than English, which is all that the default model reads."""

import re

from mindbus.projections.text.terms import FUNCTION_WORDS, other_letters

# Fewer are a symbol or a name within English.
LEAST_LETTERS, LEAST_SHARE = 4, 0.2
LEAST_WORDS = 2
# Short, common words of languages in the Latin script, less those that are also English or usual in code.
_COMMON_ELSEWHERE = frozenset(
    """der das und ist nicht mit für auf ein eine einen dem wird werden wir von zu zum auch nach bei sind muss immer
    le la les des est une pour dans avec sur pas qui que sont nous il du au aux être ne
    el los las del por para con una se es está como pero siempre
    não uma são em da na ao também sempre di che è gli della sono nel
    het een niet zijn voor wordt och att är på inte og ikke til jest nie się że dla oraz
    ve bir için ile değil yang dan dengan untuk tidak của và là không được""".split()  # noqa: SIM905
)
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[\s,]|\.?$)")


def is_foreign(text: str) -> bool:
    if not text.isascii() and other_letters(text) >= max(LEAST_LETTERS, LEAST_SHARE * sum(map(str.isalpha, text))):
        return True
    lowered = text.lower()
    if _COMMON_ELSEWHERE.isdisjoint(lowered.split()):
        return False
    words = set(_WORD.findall(lowered))
    return len(words & _COMMON_ELSEWHERE) >= max(LEAST_WORDS, len(words & FUNCTION_WORDS) + 1)
