"""Which of a recall's results are at odds with each other."""

from collections import defaultdict
from itertools import combinations, groupby
from operator import itemgetter

from mindbus.projections.families import links
from mindbus.projections.store.view import AMONG_KEYS, View

MOST_COMPARED = 20


def contradictions_among(view: View, keys: list[int]) -> dict[int, list[str]]:
    """Memories are at odds if a link says so, or if they have the same words but for a negation or a number.

    The words do not count once an agent has said that both are true.
    """
    rows = view.rows(
        f"SELECT m.key, m.id, topic_hash, numbers_hash, is_negated FROM {AMONG_KEYS} JOIN traits ON memory = m.key",
        keys=keys,
    )
    linked = links.contradicting(view, keys)
    pairs = set(linked)
    for _, alike in groupby(sorted(rows, key=itemgetter("topic_hash")), itemgetter("topic_hash")):
        for one, other in combinations(list(alike)[:MOST_COMPARED], 2):
            numbers = {one["numbers_hash"], other["numbers_hash"]}
            if one["topic_hash"] and (one["is_negated"] != other["is_negated"]) != (len(numbers - {""}) == 2):
                pairs.add((one["key"], other["key"]))
    if pairs:
        cleared = "SELECT memory, other FROM rivals WHERE memory IN (SELECT value FROM json_each(:keys)) AND cleared"
        pairs -= set(map(tuple, view.rows(cleared, keys=[pair[0] for pair in pairs]))) - linked
    ids = {row["key"]: row["id"] for row in rows}
    found: dict[int, list[str]] = defaultdict(list)
    for one_key, other_key in sorted(pairs | {pair[::-1] for pair in pairs}):
        found[one_key].append(ids[other_key])
    return found
