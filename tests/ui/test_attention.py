"""The first view, and what the owner does from it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

from playwright.sync_api import expect

from mindbus.cli.ui.sample_windows import Window
from tests.support import contents, repository
from tests.ui.browsing import choose, go, owner_of, press, region, row

QUESTIONS = "Questions that wait for an answer"


def send(page, label, text):
    page.get_by_role("dialog").get_by_role("textbox", name=label).fill(text)
    press(page, "Send")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_it_opens_on_who_is_here_and_each_can_be_written_to(page, filled):
    expect(page).to_have_title("Attention · mindbus")
    seat = row(page, "Who is here", "claude-code/limits")
    for fact in ("busy", "claude-codeshopon main", "Raise the rate limit", "holdslimits.py", "editedlimits.py"):
        expect(seat).to_contain_text(fact)
    expect(row(page, "Who is here", "codex/invoices")).to_contain_text("idleMessagecodexshopon invoice-dates")
    expect(row(page, "Errors that keep coming", "ECONNREFUSED")).to_contain_text("6 times")
    press(row(page, "Who is here", "reviewer"), "Message")
    send(page, "Message", "Look at the index")
    assert "Look at the index" in contents(filled.agent("reviewer").check_inbox())
    filled.agent("reviewer").send_message("mindbus.owner", "The index is fine")
    press(row(page, "Mail for you", "The index is fine"), "Mark as read")
    expect(page.locator("main")).not_to_contain_text("The index is fine")


def test_an_answer_reaches_the_agent_that_waits_and_is_tied_to_its_question(page, filled):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(filled.agent("glazier").ask, "planner", "Which glaze do we use?", wait=60)
        press(row(page, QUESTIONS, "Which glaze"), "Answer")
        expect(page.get_by_role("dialog")).to_contain_text("Which glaze do we use?")
        send(page, "Answer", "The blue one")
        assert waiting.result().reply.content == "The blue one"
    expect(row(page, QUESTIONS, "Which glaze")).to_have_count(0)
    go(page, "team")
    expect(region(page, "Messages")).to_contain_text("In answer to glazier: Which glaze do we use?The blue one")
    expect(region(page, "Messages")).to_contain_text("Which glaze do we use?Answered by you: The blue one")


def test_a_task_is_added_and_its_lapse_takeover_and_reassigning_leave_a_trace(page, filled):
    press(page, "Add a task")
    page.get_by_label("Title").fill("Fire the kiln")
    choose(page, "Priority", "critical")
    press(page, "Add")
    expect(page.locator("#notice")).to_contain_text("added")
    (task,) = [each for each in owner_of(filled).task_list(priority="critical") if each.title == "Fire the kiln"]
    with filled.agent("potter", seat="one") as leaving:
        leaving.task_claim(task.id)
    lapsed = row(page, "Claims that lapsed", "Fire the kiln")
    expect(lapsed).to_contain_text("The claim of potter/one ended")
    filled.agent("stoker").task_claim(task.id)
    expect(lapsed).to_contain_text("stoker took it over")
    press(lapsed, "Reassign")
    choose(page, "For", "tester")
    press(page.get_by_role("dialog"), "Reassign")
    expect(lapsed).to_contain_text("for tester")
    assert "your claim on it has ended" in filled.agent("stoker").check_inbox()[-1].content
    for address, name in [("team", "Ready"), (f"memory?id={task.id}", "History")]:
        go(page, address)
        expect(row(page, name, "The claim of potter/one")).to_contain_text("stoker took it over")


def test_a_task_that_ends_while_it_is_being_reassigned_stays_ended(page, filled):
    task = (bus := filled.agent("stoker")).task_add("Sweep the kiln", priority="critical", status="in_progress")
    go(page, "team")
    press(row(page, "In progress", "Sweep the kiln"), "Reassign")
    expect(page.get_by_role("dialog")).to_contain_text("stoker is working on it")
    bus.task_update(task.id, status="completed")
    press(page.get_by_role("dialog"), "Reassign")
    expect(page.get_by_role("alert")).to_have_text("This task has ended meanwhile.")
    assert bus.task_list(task_ids=[task.id])[0].status == "completed"


def test_a_lease_that_stops_an_agent_is_broken_and_a_drifted_note_is_upheld(page, filled, tmp_path):
    kiln = repository(tmp_path / "kiln", {"heat.py": "def fire_kiln():\n    return 1200\n"}).path
    with chdir(kiln):
        holder, stopped = (Window(str(filled.path), "opencode", name, kiln) for name in ("holder", "stopped"))
        note = holder.bus.remember("`fire_kiln` in heat.py caps the heat at 1200")
        holder.bus.get_memory(note.id)
        holder.bus.lease_acquire(["heat.py"])
        stopped.step("editing", paths=[str(kiln / "heat.py")])
        stop = row(page, "Stopped at a lease", "opencode/stopped was stopped at heat.py")
        press(stop, "Break the lease")
        press(page, "Break")
        expect(stop).to_have_count(0)
        assert stopped.bus.lease_acquire(["heat.py"])
        assert "I have broken your lease on heat.py" in holder.bus.check_inbox()[-1].content
        (kiln / "heat.py").write_text("def fire_kiln():\n    return min(1200, 1300)\n")
        page.reload()
        drifted = row(page, "Notes whose code has changed", "fire_kiln in heat.py has changed")
        press(drifted, "Still true")
        expect(drifted).to_have_count(0)
        assert holder.bus.get_memory(note.id).drift is None


def test_a_correction_is_confirmed_or_rejected(page, filled):
    bus = filled.agent("builder")
    for matter, answer in [("upload", "Confirm"), ("search", "Reject")]:
        older, newer = (bus.remember(f"The {matter} timeout is {seconds} seconds").id for seconds in (30, 60))
        doubt = row(page, "Corrections to confirm", f"EarlierThe {matter} timeout is 30")
        press(doubt, answer)
        expect(doubt).to_have_count(0)
        found = bus.get_memory(older)
        assert (found.outdated_by, found.superseded_by) == (None, newer if answer == "Confirm" else None)


def test_no_limit_hides_an_old_question_or_a_newly_finished_task(page, filled):
    bus = filled.agent("crowd")
    question = bus.send_message("hermit", "Is the well dry?")
    for number in range(205):
        bus.task_add(f"Chore {number}", priority="high", status="completed")
    for number in range(105):
        bus.send_message("hermit", f"News {number}")
    bus.task_add("The very last chore", priority="low", status="completed")
    expect(region(page, QUESTIONS)).to_contain_text("Is the well dry?")
    go(page, "team")
    finished = region(page, "Finished")
    expect(finished.get_by_role("listitem").first).to_contain_text("The very last chore")
    finished.get_by_role("link", name="Next").click()
    expect(finished).to_contain_text("Chore 195")
    expect(finished).to_contain_text("11–20 of 2")
    go(page, "team?messages=100")
    expect(region(page, "Messages")).to_contain_text("Is the well dry?")
    bus.delete_memory(question.id)


def test_a_conversation_reads_as_one_and_the_hooks_cost_is_shown(page, filled):
    go(page, "search?q=wrong day on invoices")
    page.get_by_role("link", name="its conversation").first.click()
    said = region(page, "Conversation").locator(".said")
    expect(said).to_contain_text(["YouWhy do some", "claude-codeThey were", "YouDoes the monthly", "claude-codeNo."])
    go(page, "hooks")
    (told,) = owner_of(filled).list_briefings(agent_filter="gemini")
    cost = page.get_by_role("row").filter(has_text="gemini")
    expect(cost.get_by_role("cell")).to_have_text(["1", f"{told.tokens:,}"])
    cost.get_by_role("link").click()
    briefing = region(page, "What gemini was told").get_by_role("listitem")
    expect(briefing).to_contain_text("gemini/searchat its start")
    briefing.locator("summary").click()
    expect(briefing.get_by_text("Releases go out on Tuesdays")).to_be_visible()


def test_neither_a_row_that_slid_under_the_pointer_nor_a_double_click_confirms_another(page, filled):
    bus, first = filled.agent("builder"), region(page, "Corrections to confirm").get_by_role("listitem").first
    page.set_viewport_size({"width": 1280, "height": 4000})
    older = []
    for matter in ("ferry", "bridge"):
        older += [bus.remember(f"The {matter} toll is {price} euros").id for price in (4, 6)][:1]
        expect(first).to_contain_text(f"The {matter} toll")
        if len(older) == 1:
            place = first.get_by_role("button", name="Confirm").bounding_box()
            page.mouse.move(*(point := (place["x"] + 9, place["y"] + 9)))
    page.mouse.click(*point)
    expect(page.locator("#notice")).to_contain_text("nothing was done")
    page.wait_for_timeout(600)
    # Time stands still, so that the two clicks are a double click on any machine.
    page.evaluate("() => { const now = Date.now(); Date.now = () => now; }")
    for _ in range(2):
        page.mouse.down()
        page.mouse.up()
        expect(first).to_contain_text("The ferry toll")
    page.wait_for_timeout(300)
    assert [bool(bus.get_memory(each).superseded_by) for each in older] == [False, True]


def test_the_pages_of_a_question_and_a_task_tell_what_became_of_them(page, filled):
    bus = filled.agent("builder")
    go(page, f"memory?id={bus.ask('hermit', 'Where is the key?', wait=0).id}")
    expect(page.locator("main")).to_contain_text("builder to hermit")
    press(page, "Answer")
    send(page, "Answer", "Under the mat")
    expect(page.locator("main")).to_contain_text("Answered by you: Under the mat")
    go(page, f"memory?id={bus.task_add('Oil the lock', assignee='tester').id}")
    press(page, "Reassign")
    choose(page, "For", "reviewer")
    press(page.get_by_role("dialog"), "Reassign")
    expect(region(page, "History")).to_contain_text("youreassigned it to reviewer")
    go(page, f"{page.url.partition('#/')[2]}&as=tester")
    expect(page.locator("main")).to_contain_text("for reviewer")
