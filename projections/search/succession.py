"""Which memory answers in the place of another: its replacement or its correction, or for the past its forerunner."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mindbus.projections.reads import freshness
from mindbus.projections.search.pool import Pool
from mindbus.projections.search.signals import Points
from mindbus.projections.store.view import View
from mindbus.projections.text.resemblance import statement_of

_ASKS_OF_THE_PAST = re.compile(
    r"\b(?:previously|formerly|originally|initially|in the past|back then|at first|(?:did|n't) \w+ use to)\b"
    r"|\b(?:was|were) (?:the|our|its|my) (?:old|former|previous|original|earlier)\b"
    r"|\b(?:i|we|it|they|what|who|that) used to\b|\b(?:did|was|were|had|ran)\b.*\b(?:before|prior to|earlier)\b"
    r"|以前|元々|もともと|かつて|昔は|(?:^|[\sはる更行])前は"
)


class Succession:
    """Made from the best candidates so far. `keys` are to join the pool before `pairs` is asked."""

    def __init__(self, view: View, pool: Pool, places: Sequence[int]) -> None:
        self._pool = pool
        is_in_a_line = pool.column("has_rivals") | pool.column("is_superseded")
        keys = [pool.keys[place] for place in places if is_in_a_line[place]]
        self._is_of_the_past = bool(keys and _ASKS_OF_THE_PAST.search(pool.query.lowered))
        looks_back = self._is_of_the_past or bool(pool.query.windows)
        later = freshness.chains(view, keys) if keys else {}
        earlier = freshness.forerunners(view, keys) if looks_back else {}
        self._lines = {key: [*reversed(earlier.get(key, [])), key, *later.get(key, [])] for key in keys}
        self.keys = [key for line in self._lines.values() for key in line]

    def pairs(self) -> list[tuple[int, int]]:
        """Places in the pool: a memory, and the one that is to stand before it."""
        place, selected = self._pool.place, self._pool.column("selected")
        found: list[tuple[int, int]] = []
        for key, line in self._lines.items():
            allowed = [each for each in line if each in place and selected[place[each]]]
            # A replacement is certain, whatever is guessed to have outdated that in turn.
            heirs = [each for each in line[line.index(key) :] if each in allowed][:1]
            in_force = [self._in_force([place[each] for each in allowed])] if allowed else []
            found += pairwise([place[key], *(place[each] for each in heirs), *in_force])
        return [(one, other) for one, other in found if one != other and not self._is_singled_out(one, other)]

    def _in_force(self, line: list[int]) -> int:
        """Of versions from the earliest to the latest, the one that held at the time that the query is about."""
        if windows := self._pool.query.windows:
            until, at = max(window.until for window in windows), self._pool.column("occurred_at")
            return next((place for place in reversed(line) if at[place] < until), line[0])
        return line[-2] if self._is_of_the_past and len(line) > 1 else line[-1]

    @cached_property
    def _codes_held(self) -> list[NDArray[np.bool_]]:
        query = self._pool.query
        is_bare = not statement_of(query.wording.text).topic
        terms = zip(query.postings.terms, self._pool.held, strict=True)
        return [held for term, held in terms if is_bare or any(map(str.isdigit, term))]

    def _is_singled_out(self, one: int, other: int) -> bool:
        """A query that names a memory's own number, or looks up a bare "not" of its, wants that memory."""
        pool = self._pool
        is_named = not pool.query.postings.terms or any(held[one] and not held[other] for held in self._codes_held)
        return bool(is_named and pool.column("selected")[one] and not self._is_of_the_past)


def lent_points(points: Points, pairs: Sequence[tuple[int, int]]) -> Points:
    """Whatever finds a memory finds the one that stands before it, just as well."""
    raised = points.copy()
    for one, other in pairs:
        raised[other] = max(raised[other], raised[one])
    return raised - points
