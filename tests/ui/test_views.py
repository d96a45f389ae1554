"""What each view shows, to anyone, at any width."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.ui.browsing import HOSTILE, PHONE, choose, go, owner_of, press, region, row


def test_live_follows_the_log_filters_it_and_goes_back(page, filled):
    go(page, "live")
    expect(region(page, "Health")).to_contain_text("running")
    log = region(page, "Log")
    filled.agent("weaver", project="loom").remember("織機は月曜に油を差す")
    expect(log).to_contain_text("織機は月曜に油を差す")
    log.get_by_role("link", name="Earlier").click()
    expect(log).not_to_contain_text("織機は月曜に油を差す")
    choose(page, "Project", "loom")
    expect(log.get_by_role("listitem")).to_contain_text(["織機"])
    choose(page, "Kind", "task")
    expect(log).to_contain_text("No event fits")


def test_team_shows_read_state_and_leases_as_they_change(page, filled):
    go(page, "team")
    expect(region(page, "Leases")).to_contain_text("db/migrations/**builder")
    filled.agent("builder").send_message("archivist", "The ledger is ready")
    expect(sent := row(page, "Messages", "The ledger is ready")).to_contain_text("unread")
    filled.agent("archivist").check_inbox()
    expect(sent).to_contain_text("read by archivist")


def test_errors_show_fixes_chains_and_insights(page):
    go(page, "errors")
    region(page, "Most frequent").get_by_text("Loader").click()
    page.locator(".chain").get_by_text("No module named").click()
    expect(region(page, "Error")).to_contain_text("worked 3 of 3 times, in 3 projects")
    expect(region(page, "Insights")).to_contain_text("has no known fix")


def test_markup_in_every_field_stays_text_at_any_width_and_theme(page, filled):
    bus = filled.agent("builder", project=HOSTILE)
    ids = [bus.remember(f"{HOSTILE}{ending}", tags=[HOSTILE]).id for ending in ("", ".")]
    bus.associate(*ids, "supports", evidence=HOSTILE)
    bus.send_message(f"thread:{HOSTILE}", HOSTILE)
    bus.task_add(HOSTILE, description=HOSTILE)
    bus.lease_acquire([HOSTILE], project=HOSTILE)
    (error,) = {bus.report_error(f"KeyError: {HOSTILE}", command=HOSTILE).id for _ in range(5)}
    bus.report_solution(error, HOSTILE, commands=HOSTILE, code_change=HOSTILE, worked=False)
    bus.dream_run()
    bus.ask("planner", HOSTILE, wait=0)
    page.set_viewport_size(PHONE)
    press(page, "Dark")
    views = ["attention", "live", "team", "dreams", "search?q=sprung", f"errors?id={error}"]
    for address in [*views, f"memory?id={ids[0]}", f"graph?id={ids[0]}"]:
        go(page, address)
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 23)")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, filled, theme):
    def serious():
        found = axe.run(page).response["violations"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]

    axe, note = Axe(), owner_of(filled).recall("Staging runs Postgres 16", kinds=["note"], top_k=1)[0].id
    if theme == "dark":
        press(page, "Dark")
        page.set_viewport_size(PHONE)
    views = ["team", "search?q=flaky", "errors", "hooks", "conversations", "dreams", "live?kind=decision"]
    for address in [*views, f"memory?id={note}&as=builder", f"graph?id={note}", "search?at=30", "attention"]:
        go(page, address)
        assert serious() == [], address
    press(page, "Add a task")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert serious() == []
