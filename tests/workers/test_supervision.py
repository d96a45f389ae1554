"""What the dashboard reads and does, where a browser cannot wait for the clock."""

import pytest

from mindbus import Conflict, NotAllowed
from mindbus.core.limits import OWNER
from mindbus.core.times import DAY, HOUR
from tests.support import contents


def test_only_the_owner_supervises(builder, reviewer):
    reviewer.lease_acquire(["/kiln/a.py"])
    for work in (builder.attention, builder.list_briefings, lambda: builder.lease_release(holder="reviewer")):
        with pytest.raises(NotAllowed):
            work()
    assert builder.lease_list()


def test_a_claim_that_runs_out_with_no_event_is_told_until_a_day_after_its_takeover(store, owner, builder, reviewer):
    def lapses():
        return [(each.holder, each.reason, each.taken_by) for task in owner.attention().lapsed for each in task.lapses]

    task = builder.task_claim(builder.task_add("Fire the kiln").id, lease=60).id
    assert lapses() == []
    store.clock.ahead += 2 * DAY
    assert lapses() == [("builder", "expired", None)]
    reviewer.task_claim(task, lease=86_400)
    store.replay()
    assert [each.taken_by for each in owner.history(task).lapses] == ["reviewer"]
    assert [each.holder for each in owner.history(task).versions] == [None, "builder", "reviewer"]
    assert lapses() == []


def test_a_broken_lease_stays_broken_after_a_replay_and_spares_the_holders_others(store, owner):
    (seat := store.seat("potter", "one")).lease_acquire(["/kiln/a.py", "/kiln/b.py"])
    assert len(owner.lease_release(["/kiln/a.py"], holder="potter/one")) == 1
    assert "holds no such lease" in owner.lease_release(["/kiln/a.py"], holder="potter/one").warnings[0]
    store.replay()
    assert [each.path for each in seat.lease_list()] == ["/kiln/b.py"]


def test_a_question_waits_until_it_is_answered_and_an_agent_is_here_while_it_works(store, owner, builder, reviewer):
    asked = builder.ask("reviewer", "Say which glaze", wait=0)
    builder.send_message("reviewer", "Is the kiln hot?")
    builder.send_message("reviewer", "The kiln is hot")
    assert contents(owner.attention().questions) == ["Say which glaze", "Is the kiln hot?"]
    assert contents(owner.attention(limit=1, offset=1).questions) == ["Is the kiln hot?"]
    reviewer.check_inbox()
    assert contents(owner.attention().questions) == ["Say which glaze"]
    reviewer.send_message("builder", "Blue", in_reply_to=asked.id)
    reviewer.lease_acquire(["/a"], seconds=10_000)
    store.clock.ahead += 2 * HOUR
    found = owner.attention()
    assert (list(found.questions), [each.id for each in found.present]) == ([], ["reviewer"])


def test_an_update_from_a_text_that_has_changed_is_refused(builder):
    note = builder.remember("The moat is dry").id
    builder.update_memory(note, content="The moat is full", if_text_is="The moat is dry")
    with pytest.raises(Conflict, match="nothing was saved"):
        builder.update_memory(note, content="The moat is damp", if_text_is="The moat is dry")
    assert builder.get_memory(note).content == "The moat is full"


def test_a_private_answer_to_a_shared_question_is_not_shown_to_others(builder, reviewer, tester):
    asked = builder.send_message("all", "Who has the key?")
    reviewer.send_message("builder", "It is under the mat", in_reply_to=asked.id)
    assert [contents(bus.list_messages()[-1].answers) for bus in (builder, tester)] == [["It is under the mat"], []]


def test_a_question_to_the_owner_comes_before_later_ones(owner, builder):
    builder.send_message(OWNER, "May I drop the table?")
    builder.ask("reviewer", "Which glaze?", wait=0)
    assert contents(owner.attention().questions) == ["May I drop the table?", "Which glaze?"]


def test_a_seat_was_seen_at_its_last_call(store, owner):
    (seat := store.seat("potter", "one")).remember("The kiln is cold")
    before = owner.attention().present[0].seen_at
    store.clock.ahead += 60_000
    seat.list_memories()
    assert (owner.attention().present[0].seen_at - before).total_seconds() >= 60
