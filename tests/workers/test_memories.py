from typing import get_args

import pytest

from mindbus import InvalidInput, NotAllowed, NotFound
from mindbus.families.links import LinkType
from tests.support import contents


def test_an_update_shows_in_every_read(builder, reviewer):
    note = builder.remember("The cache is memcached", tags=["old"])
    builder.remember("Lunch is at noon")
    updated = reviewer.update_memory(note.id, content="The dog is a poodle", tags=["new"], salience=0.2)
    assert (updated.content, updated.tags, updated.salience) == ("The dog is a poodle", ["new"], 0.2)
    assert builder.recall("which pet?")[0].content == "The dog is a poodle"
    assert not builder.recall("pet", tags=["old"])
    assert contents(builder.list_memories(tags=["new"])) == ["The dog is a poodle"]
    assert builder.update_memory(note.id, tags=[]).tags == []
    with pytest.raises(InvalidInput, match="nothing to update"):
        builder.update_memory(note.id)


def test_only_the_owner_shares_or_deletes(builder, reviewer):
    note = builder.remember("mine")
    for attempt in (
        lambda: reviewer.share_memory(note.id, "private"),
        lambda: reviewer.update_memory(note.id, content="changed", visibility="private"),
        lambda: reviewer.delete_memory(note.id),
    ):
        with pytest.raises(NotAllowed, match="Ask builder"):
            attempt()
    assert reviewer.get_memory(note.id).content == "mine"


def test_a_deleted_memory_is_gone_from_every_read_and_comes_back_whole(builder, reviewer):
    other = builder.remember("a neighbour")
    note = builder.remember("door code 5521", context_ids=[other.id])
    builder.delete_memory(note.id)
    for bus in (builder, reviewer):
        reads = [bus.recall("door code 5521"), bus.list_memories(), bus.log(), bus.get_memory(other.id)]
        assert "5521" not in "".join(contents(reads[0]) + contents(reads[1]))
        assert "door code" not in "".join(reply.model_dump_json() for reply in reads)
        assert bus.get_memory(other.id).links == []
        with pytest.raises(NotFound):
            bus.get_memory(note.id)
    assert contents(builder.list_memories(deleted=True)) == ["door code 5521"]
    assert not reviewer.list_memories(deleted=True)
    with pytest.raises(NotFound):
        reviewer.restore_memory(note.id)
    builder.restore_memory(note.id)
    assert reviewer.recall("5521")[0].id == reviewer.recall("how do I get in?")[0].id == note.id
    assert [(link.source_id, link.link_type) for link in reviewer.get_memory(other.id).links] == [
        (note.id, "contextual")
    ]


def test_all_nine_link_types_and_relinking(builder):
    cause, effect = builder.remember("cause"), builder.remember("effect")
    ids = {builder.associate(cause.id, effect.id, kind, evidence="seen").id for kind in get_args(LinkType)}
    again = builder.associate(cause.id, effect.id, "causal", weight=0.9)
    links = builder.get_memory(effect.id).links
    assert {link.id for link in links} == ids
    assert len(ids) == 9
    assert (links[0].id, links[0].weight, links[0].evidence) == (again.id, 0.9, "seen")
    with pytest.raises(InvalidInput, match="itself"):
        builder.associate(cause.id, cause.id, "causal")


def test_listing_pages_and_says_what_it_left_out(builder):
    builder.remember_many([f"note {n}" for n in range(5)])
    page = builder.list_memories(limit=2, offset=1)
    assert (contents(page), len(page), page[0].content, page.omitted) == (["note 3", "note 2"], 2, "note 3", 2)


def test_agents_are_listed_once_seen_or_registered(builder, reviewer):
    reviewer.check_inbox()
    builder.register_agent("scout", display_name="Scout", generation=1, specialization="search")
    builder.register_agent("scout", symbol="S")
    agents = {agent.id: agent for agent in builder.list_agents()}
    assert {name: agent.last_seen is not None for name, agent in agents.items()} == {
        "builder": True,
        "reviewer": True,
        "scout": False,
    }
    assert (agents["scout"].display_name, agents["scout"].symbol) == ("Scout", "S")
    with pytest.raises(InvalidInput, match="every agent"):
        builder.register_agent("all")
