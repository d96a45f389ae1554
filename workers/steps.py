"""Deciding on the steps of an episode."""

import sqlite3
from typing import Self

from mindbus.families.episodes import EpisodeStepAdded
from mindbus.families.links import LinkSet
from mindbus.projections.families import episodes
from mindbus.workers.decision import Decision

NEXT_STEP_WEIGHT = 0.7
PART_OF_WEIGHT = 0.5


class Steps:
    """The steps that the agent may see, with those added in this decision."""

    def __init__(self, decision: Decision, episode: sqlite3.Row) -> None:
        self._decision = decision
        self._episode_id = episode["id"]
        self.rows = episodes.steps(decision.view, episode["key"])
        self.ids = [row["id"] for row in self.rows]

    @classmethod
    def of_session(cls, decision: Decision, session_id: str) -> Self | None:
        episode_id = episodes.open_in_session(decision.view, session_id, decision.now)
        return cls(decision, decision.memory(episode_id)) if episode_id else None

    def add(self, memory_id: str, role: str) -> None:
        """Adding a step again only changes its role."""
        emit = self._decision.emit
        emit(EpisodeStepAdded(id=self._episode_id, memory_id=memory_id, role=role))
        if memory_id not in self.ids:
            emit(LinkSet(source_id=memory_id, target_id=self._episode_id, link_type="part_of", weight=PART_OF_WEIGHT))
            if self.ids:
                emit(
                    LinkSet(source_id=self.ids[-1], target_id=memory_id, link_type="temporal", weight=NEXT_STEP_WEIGHT)
                )
            self.ids.append(memory_id)
