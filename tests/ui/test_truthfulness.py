"""The page never shows what is not so."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import contents, files_holding
from tests.ui.browsing import await_updates, choose, go, head_of, owner_of, press, region, row, settled


def test_as_an_agent_no_view_shows_anothers_private_notes(page, filled):
    bus = filled.agent("builder")
    kept, gone = (bus.remember(f"A private {word}", visibility="private").id for word in ("heron", "stork"))
    bus.associate(shared := bus.remember("Birds nest by the kiln").id, kept, "supports")
    bus.delete_memory(gone)
    for address, secret in [
        ("search?", "private heron"),
        ("search?q=heron&", "private heron"),
        ("search?show=deleted&", "private stork"),
        (f"memory?id={kept}&", "private heron"),
        (f"graph?id={shared}&", "private heron"),
    ]:
        go(page, f"{address}as=builder")
        expect(page.locator("main")).to_contain_text(secret)
        go(page, f"{address}as=tester")
        assert secret not in page.locator("main").text_content(), address
    page.get_by_role("link", name="See it as the owner").click()
    expect(page.locator("main")).to_contain_text("private heron")


def test_the_slider_stays_where_it_is_dragged_and_names_the_time_that_is_shown(page, filled):
    go(page, "live")
    slider, label = page.locator("#slider"), page.locator("#moment")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] - 6, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, middle, steps=3)
    position, scale = int(slider.input_value()), head_of(page)
    for _ in range(2):
        with page.expect_response(lambda reply: "/v1/list_agents" in reply.url):
            pass
    assert (int(slider.input_value()), head_of(page)) == (position, scale) != (scale, scale)
    expect(label).to_contain_text("Let go to see")
    page.mouse.up()
    (event,) = owner_of(filled).log(after=position - 1, limit=1)
    clock = page.evaluate("at => new Date(at).toLocaleTimeString()", event.at.isoformat()).split()[0]
    expect(label).to_have_text(re.compile(f"^As of .*{clock}.* event {position:,}$"))
    await_updates(page, 1)
    expect(slider).to_have_value(str(position))
    page.get_by_role("link", name="Back to now").click()
    expect(label).to_have_text("Now")


def test_the_past_is_shown_as_it_was_and_cannot_be_changed(page, filled):
    note = (bus := filled.agent("builder")).remember("The wiki is on the old host")
    bus.update_memory(note.id, content="The wiki moved")
    go(page, f"memory?id={note.id}&at={note.position}")
    expect(page.locator(".text")).to_have_text("The wiki is on the old host")
    expect(page.get_by_role("button", name="Delete")).to_be_disabled()
    page.locator("#slider").fill("2")
    expect(page.locator("main")).to_contain_text("not there yet")
    for view, text in [
        ("Errors", "No errors"),
        ("Dreams", "no dream yet"),
        ("Graph", "Nothing is"),
        ("Team", "No tasks"),
    ]:
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("link", name="Back to now").click()
    expect(region(page, "Tasks")).to_contain_text("Release 2.4")


def test_erased_text_leaves_every_tab_with_its_editor_dialog_and_past(page, filled):
    bus = filled.agent("builder")
    note = bus.remember("The vault code is zqxjkwv")
    question = bus.ask("planner", "Is it zqxjkwv?", wait=0)
    tabs = [page.context.new_page() for _ in range(4)]
    addresses = [f"memory?id={note.id}", "attention", "search?q=vault code", f"search?at={note.position}"]
    for tab, address in zip(tabs, addresses, strict=True):
        tab.goto(f"{page.url}#/{address}")
        expect(tab.locator("main")).to_contain_text("zqxjkwv")
    press(tabs[0], "Edit")
    press(row(tabs[1], "Questions that wait for an answer", "zqxjkwv"), "Answer")
    expect(tabs[1].get_by_role("dialog")).to_contain_text("zqxjkwv")
    owner_of(filled).erase([question.id])
    go(page, f"memory?id={note.id}")
    for answer in ("Cancel", "Erase"):
        assert bus.get_memory(note.id).content
        press(page, "Erase…")
        press(page, answer)
    expect(page.locator("#notice")).to_contain_text("Erased")
    for tab in [page, *tabs]:
        expect(tab.locator("body")).not_to_contain_text("zqxjkwv")
    expect(tabs[0].get_by_role("textbox")).to_have_count(0)
    assert files_holding(filled.path, "zqxjkwv") == []


@pytest.mark.parametrize("has_heard", [True, False])
def test_save_does_not_overwrite_what_an_agent_wrote_meanwhile(page, filled, has_heard):
    note = (bus := filled.agent("builder")).remember(f"The moat is dry, said {has_heard}").id
    go(page, f"memory?id={note}")
    press(page, "Edit")
    page.get_by_label("Text").fill(mine := f"The moat is damp, said {has_heard}")

    def overtake(route=None):
        bus.update_memory(note, content=f"The moat is full, said {has_heard}")
        return route and route.continue_()

    if has_heard:
        overtake()
    else:
        page.route("**/update_memory", overtake, times=1)
        press(page, "Save")
        expect(page.locator("#notice")).to_contain_text("nothing was saved")
    expect(page.get_by_role("alert")).to_contain_text("builder changed this while you were editing")
    expect(page.get_by_label("Text")).to_have_value(mine)
    expect(page.get_by_role("button", name="Save")).to_have_count(0)
    assert "full" in bus.get_memory(note).content
    press(page, "Replace it with mine")
    expect(page.locator(".text")).to_have_text(mine)


def test_the_graph_shows_every_link_of_a_pair_with_direction_and_evidence(page, filled):
    bus = filled.agent("builder")
    one, other = (bus.remember(text).id for text in ("Otters hunt at dusk", "The ledger closes on Friday"))
    bus.associate(one, other, "causal", weight=0.9, evidence="Seen on the camera")
    bus.associate(other, one, "contradicts", weight=0.3)
    go(page, f"graph?id={one}")
    assert {"causal", "✕ contradicts"} <= set(page.locator(".link text").all_text_contents())
    links = row(page, "Chosen", "The ledger closes")
    expect(links).to_contain_text("causalchosen → thisweight 0.90builderSeen on the camera")
    expect(links).to_contain_text("contradictsthis → chosen")


def test_a_fix_that_failed_here_says_so_and_an_error_is_totalled_over_projects(page, filled):
    bus, output = filled.agent("builder"), "OSError: the damper is stuck"
    there, here = ({bus.report_error(output, project=name).id for _ in range(2)}.pop() for name in ("kiln", "forge"))
    fix = bus.report_solution(there, "Oil the damper").id
    bus.report_attempt(here, fix, success=False)
    go(page, f"errors?id={here}")
    expect(row(page, "Most frequent", "damper is stuck")).to_contain_text("open4 times in 2 projects")
    expect(row(page, "Error", "Oil the damper").locator(".badge.bad")).to_have_text("failed here")
    expect(row(page, "Error", "Oil the damper").locator(".good")).to_have_count(0)
    region(page, "Error").get_by_role("link", name="kiln").click()
    expect(row(page, "Error", "Oil the damper").locator(".badge.good")).to_have_text("worked here")
    for error, told in [(here, "failed on"), (there, "solves")]:
        go(page, f"graph?id={error}")
        expect(row(page, "Chosen", "Oil the damper").locator(".badge")).to_have_text([told])


def test_what_an_undone_dream_learned_does_not_come_back_with_the_next_error(page, filled):
    bus, output = filled.agent("builder"), "TimeoutError: the bellows did not answer"
    for _ in range(6):
        bus.report_error(output)
    run = bus.dream_run()
    go(page, "errors")
    expect(region(page, "Insights")).to_contain_text("bellows")
    go(page, f"dreams?id={run.id}")
    press(page, "Undo…")
    press(page, "Undo")
    expect(region(page, "What it changed")).to_contain_text("undone")
    bus.report_error(output)
    bus.dream_run()
    go(page, "errors")
    expect(row(page, "Most frequent", "bellows")).to_contain_text("7 times")
    assert "bellows" not in region(page, "Insights").text_content()
    assert not [text for text in contents(bus.list_memories(kinds=["rule", "insight"])) if "bellows" in text]


def test_history_shows_a_change_far_into_a_text_and_tells_delete_from_restore(page, filled):
    text = "The kiln is loaded from the back. " * 100
    note = (bus := filled.agent("builder")).remember(f"{text}It cools for a day.").id
    bus.update_memory(note, content=f"{text}It cools for a week.")
    go(page, f"memory?id={note}")
    history = region(page, "History")
    expect(history.locator("del, ins")).to_have_text(["day", "week"])
    for name in ("Delete", "Restore", "Make private", "Restore this version"):
        press(page, name)
        settled(page)
    expect(history.locator(".badge")).to_have_text(
        ["changed the text", "made it private", "restored it", "deleted it", "changed the text", "stored it"]
    )
    assert bus.get_memory(note).content.endswith("a day.")


def test_looking_leaves_no_trace(page, filled):
    go(page, "search?q=is the soak long enough?")
    before = owner_of(filled).log(limit=1).position
    choose(page, "As", "builder")
    expect(region(page, "What builder would recall").get_by_role("listitem").first).to_contain_text("I doubt")
    page.locator(".hit a").first.click()
    expect(page.get_by_label("Strength over time")).to_be_visible()
    for address in ("team", "attention"):
        go(page, address)
    assert not owner_of(filled).log(after=before, types=["memory.accessed", "message.read", "message.delivered"])


def test_a_draft_outlasts_a_look_elsewhere_and_is_not_saved_unawares_into_a_replaced_or_deleted_note(page, filled):
    note = (bus := filled.agent("builder")).remember("Barges leave on Friday").id
    go(page, f"memory?id={note}")
    press(page, "Edit")
    page.get_by_label("Text").fill("Barges leave at dawn")
    go(page, "hooks")
    bus.remember("Barges leave on Monday", supersedes=note)
    page.go_back()
    expect(page.get_by_label("Text")).to_have_value("Barges leave at dawn")
    expect(page.get_by_role("alert")).to_contain_text("replaced while you were editing")
    expect(page.get_by_role("button", name="Save", exact=True)).to_have_count(0)
    bus.delete_memory(note)
    press(page, "Restore it with mine")
    expect(page.locator(".text")).to_have_text("Barges leave at dawn")


def test_the_log_tells_the_owners_deeds_from_a_seats_and_from_the_servers(page, filled):
    (bus := filled.agent("sailor", seat="aft")).lease_acquire(["/ship/rope.py"])
    owner_of(filled).lease_release(holder="sailor/aft")
    for knots in (3, 5):
        bus.remember(f"The harbour speed limit is {knots} knots")
    go(page, "live?agent=mindbus.owner")
    expect(region(page, "Log")).to_contain_text("youbroke the lease of sailor/aft")
    expect(region(page, "Log")).to_contain_text("the serversaw a likely correction: The harbour")
