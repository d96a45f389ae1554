"""Whether a memory still holds for a viewer: what has taken its place, and what has become of its code."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from mindbus.projections.indexes.selection import Selection
from mindbus.projections.store.view import View

LONGEST_CHAIN = 50
_LAST_SAID = "(SELECT max(at) FROM occurrences WHERE occurrences.memory = {})"
_RIVALS = f"""SELECT {_LAST_SAID.format("other")}, other, {_LAST_SAID.format("rivals.memory")}, rivals.memory, branch
    FROM json_each(:keys) wanted CROSS JOIN rivals ON rivals.memory = wanted.value AND NOT cleared
    CROSS JOIN visible n ON n.key = other LEFT JOIN origins ON origins.memory = other"""
_SUCCESSORS = """SELECT old, new FROM json_each(:keys) wanted CROSS JOIN supersessions ON old = wanted.value
    CROSS JOIN visible n ON n.key = new ORDER BY new"""
_OF_THIS_PROJECT = """SELECT origins.*, kind FROM json_each(:keys) wanted CROSS JOIN origins ON memory = wanted.value
    CROSS JOIN memories m ON m.key = memory JOIN repositories r USING (repository)
    WHERE r.project = (SELECT project FROM repositories WHERE repository = :here)"""


def later_rivals(view: View, keys: Sequence[int]) -> dict[int, list[int]]:
    """For each memory that has any, the latest last. One from work that the viewer lacks is none."""
    return {key: later for key, (_, later) in _rivals(view, keys).items() if later}


def forerunners(view: View, keys: Sequence[int]) -> dict[int, list[int]]:
    """What each memory seems to have outdated, one before another."""
    chains = growing = {key: [key] for key in keys}
    for _ in range(LONGEST_CHAIN):
        rivals = _rivals(view, [chain[-1] for chain in growing.values()])
        if not (growing := {key: chain for key, chain in growing.items() if rivals[chain[-1]][0]}):
            break
        for chain in growing.values():
            chain.append(rivals[chain[-1]][0][-1])
    return {key: chain[1:] for key, chain in chains.items()}


def _rivals(view: View, keys: Sequence[int]) -> dict[int, tuple[list[int], list[int]]]:
    """The earlier and the later ones, each in the order in which they were last said."""
    known = view.rivals
    if wanted := list(set(keys) - known.keys()):
        rows = sorted(map(tuple, view.rows(_RIVALS, keys=wanted)))
        tree = view.tree() if rows else None
        elsewhere = [other for _, other, _, _, branch in rows if tree and branch not in (None, tree.branch)]
        lacked = {key for key, origin in _origins(view, elsewhere).items() if tree and tree.lacks(origin)}
        known |= {key: ([], []) for key in wanted}
        for its_time, other, time, key, _ in rows:
            is_later = (its_time, other) > (time, key)
            if not (is_later and other in lacked):
                known[key][is_later].append(other)
    return {key: known[key] for key in keys}


def chains(view: View, keys: Sequence[int]) -> dict[int, list[int]]:
    """For each memory that was superseded or seems outdated: what followed it, one after another, to the latest."""
    following: dict[int, int] = {}
    reached = list(keys)
    for _ in range(LONGEST_CHAIN):
        found = {old: rivals[-1] for old, rivals in later_rivals(view, reached).items()}
        found |= view.pairs(_SUCCESSORS, keys=reached)
        following |= found
        if not (reached := list(set(found.values()) - following.keys())):
            break
    result: dict[int, list[int]] = {}
    for key in following.keys() & keys:
        chain = [key]
        while (step := following.get(chain[-1])) and step not in chain:
            chain.append(step)
        # A guess that leads back round, as when the older note was said to supersede the newer, yields to that.
        if step != key or view.rows(_SUCCESSORS, keys=[key]):
            result[key] = chain[1:]
    return result


def seemingly_outdated(view: View, limit: int, offset: int) -> tuple[list[int], int]:
    """The current memories that have a later rival, the latest guess first, and how many more there are."""
    said = [f"{_LAST_SAID.format(each)}, {each}" for each in ("other", "rivals.memory")]
    rows, omitted = view.page(
        "key",
        f"""(SELECT m.key, max(other) AS latest FROM rivals CROSS JOIN visible m ON m.key = rivals.memory
        CROSS JOIN visible newer ON newer.key = other
        WHERE NOT cleared AND ({said[0]}) > ({said[1]}) AND {Selection().sql} GROUP BY m.key)""",
        "latest DESC, key DESC",
        limit=limit,
        offset=offset,
    )
    return [row[0] for row in rows], omitted


def drifts(view: View, keys: Sequence[int], *, or_branch: bool = True) -> dict[int, str]:
    origins = _origins(view, keys)
    if not origins or not (tree := view.tree()):
        return {}
    origins = {key: origin for key, origin in origins.items() if or_branch or not tree.lacks(origin)}
    ties = defaultdict(list)
    # A fix tells what was done once, so its code is bound to have changed.
    current = [key for key, origin in origins.items() if origin["kind"] != "solution"]
    for row in view.rows(
        "SELECT * FROM code_ties WHERE hash != '' AND memory IN (SELECT value FROM json_each(:keys))", keys=current
    ):
        ties[row["memory"]].append(row)
    return {key: drift for key, origin in origins.items() if (drift := tree.drift(origin, ties[key]))}


def _origins(view: View, keys: Sequence[int]) -> dict[int, sqlite3.Row]:
    """Of those that were written in the viewer's project."""
    tree = view.tree() if keys else None
    rows = view.rows(_OF_THIS_PROJECT, keys=list(keys), here=tree.repository) if tree else []
    return {row["memory"]: row for row in rows}
