"""What a turn of a conversation, such as "Ann: I sold my bike", shows of whether it tells something."""

import re

_SPEAKER = re.compile(r"\w[\w.'-]*(?: [A-Z][\w.'-]*){0,2}: ")
COUNTED = {
    "names": re.compile(r"(?<=[a-z] )[A-Z][a-z]"),
    "numbers": re.compile(r"\d+"),
    "first_person": re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|us)\b"),
    "own_past": re.compile(
        r"\b(?:I|[Ww]e)(?: \w+)? (?:\w+ed|went|got|had|took|made|saw|was|were|bought|found|met|did)\b"
    ),
    "questions": re.compile(r"\?"),
}


def counts_in_a_turn(text: str) -> bytes | None:
    """A byte for each of COUNTED. None if the text names no speaker."""
    if not (speaker := _SPEAKER.match(text)):
        return None
    return bytes(min(len(pattern.findall(text, speaker.end())), 255) for pattern in COUNTED.values())
