"""The dashboard in real Chromium, against a real server."""

import os
import shutil
from importlib.resources import files

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from mindbus import connect
from mindbus.cli.ui.sample import fill
from tests.support import contents, files_holding

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
HOSTILE = '<img src=x onerror="window.sprung=1"><script>window.sprung=1</script>'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        assert not os.environ.get("REQUIRE_BROWSER"), "there is no Chromium on PATH"
        pytest.skip("the dashboard's tests need Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        options = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=options)


@pytest.fixture(scope="module")
def filled(running):
    fill(str(running.path))
    return running


def link_of(real):
    return connect(home=real.path, as_owner=True).open_dashboard().url


@pytest.fixture
def page(browser, filled):
    with browser.new_context() as context:
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: problems.extend([line.text] * ("Content Security" in line.text)))
        page.on("request", lambda request: problems.extend([request.url] * ("//127.0.0.1:" not in request.url)))
        page.goto(link_of(filled))
        expect(page.get_by_label("Health")).to_contain_text("running")
        yield page
        assert (problems, page.evaluate("window.sprung")) == ([], None)


def go(page, address):
    page.evaluate("address => { location.hash = address; }", f"#/{address}")
    expect(page.locator("main:not([aria-busy])")).to_have_attribute("data-view", address.partition("?")[0])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_live_follows_the_log_and_filters_it(page, filled):
    log = page.get_by_label("Log")
    filled.agent("weaver", project="loom").remember("織機は月曜に油を差す")
    expect(log.get_by_role("listitem").first).to_contain_text("織機は月曜に油を差す")
    expect(page.get_by_label("Agents").get_by_role("listitem").first).to_contain_text("weaveractive")
    page.get_by_role("combobox", name="Project").select_option("loom")
    expect(log.get_by_role("listitem")).to_have_count(1)
    page.get_by_role("combobox", name="Kind").select_option("task")
    expect(log).to_contain_text("No event fits")
    go(page, "live?agent=planner&kind=decision")
    decided = filled.agent("planner").log(agent_filter="planner", kinds=["decision"])
    assert [each.type for each in decided] == ["memory.stored", "link.set"]
    expect(log.get_by_role("listitem")).to_have_count(2)


def test_search_sees_as_an_agent_by_keyboard_and_leaves_no_trace(page, filled):
    before = filled.agent("tester").digest()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("is the soak long enough?\n")
    expect(page.locator(".hit").first).to_contain_text("I doubt")
    assert page.locator(".hit .fill").first.bounding_box()["width"] > 5
    page.get_by_role("combobox", name="As", exact=True).select_option("tester")
    expect(page.get_by_label("What tester would recall")).not_to_contain_text("I doubt")
    page.locator(".hit a").first.click()
    expect(page.get_by_label("Strength over time")).to_be_visible()
    go(page, "team")
    assert filled.agent("tester").digest() == before


def test_a_memory_is_edited_shared_deleted_restored_and_erased(page, filled):
    bus, other = filled.agent("builder"), filled.agent("reviewer")
    note = bus.remember("The vault code is zqxjkwv", visibility="private").id
    go(page, f"memory?id={note}")
    press(page, "Edit")
    page.get_by_label("Text").fill("Ask for the vault code")
    press(page, "Save")
    expect(page.get_by_label("History")).to_contain_text("changed content")
    page.get_by_label("Visibility").select_option("shared")
    press(page, "Share")
    expect(page.get_by_label("History")).to_contain_text("changed visibility")
    assert other.get_memory(note).content == "Ask for the vault code"
    press(page, "Delete")
    press(page, "Restore")
    press(page, "Restore this version")
    expect(page.locator(".text")).to_have_text("The vault code is zqxjkwv")
    for answer in ("Cancel", "Erase"):
        assert bus.get_memory(note).content
        press(page, "Erase…")
        press(page, answer)
    expect(page.locator("#notice")).to_contain_text("Erased")
    assert files_holding(filled.path, "zqxjkwv") == []


def test_the_graph_grows_by_click_and_fetches_a_hub_in_parts(page, filled):
    bus = filled.agent("builder")
    hub = bus.remember("Hub").id
    spokes = bus.remember_many({"content": f"Spoke {n}", "context_ids": [hub]} for n in range(40))
    bus.associate(spokes[0].id, hub, "causal", weight=0.9)
    go(page, f"graph?id={spokes[0].id}")
    expect(page.locator(".link")).to_have_text(["causal 0.90"])
    press(page, "Hub")
    expect(page.locator(".node")).to_have_count(13)
    press(page, "Show more")
    expect(page.locator(".node")).to_have_count(25)


def test_team_shows_read_state_tasks_and_leases_as_they_change(page, filled):
    go(page, "team")
    expect(page.get_by_label("In progress")).to_contain_text("Backfill the partitions")
    expect(page.get_by_label("Leases")).to_contain_text("db/migrations/**builder")
    approval = page.get_by_label("Conversations").get_by_role("listitem").filter(has_text="Approved")
    expect(approval).to_contain_text("unread")
    filled.agent("builder").check_inbox()
    expect(approval).to_contain_text("read by builder")


def test_errors_show_fixes_chains_and_insights(page):
    go(page, "errors")
    page.get_by_label("Most frequent").get_by_text("Loader").click()
    page.locator(".chain").get_by_text("No module named").click()
    expect(page.get_by_label("Error", exact=True)).to_contain_text("worked 3 of 3 times, in 3 projects")
    expect(page.get_by_label("Insights")).to_contain_text("has no known fix")


def test_a_dream_is_shown_and_undone(page, filled):
    go(page, "dreams")
    expect(page.locator(".phases")).to_contain_text("merged: 1")
    press(page, "Undo…")
    press(page, "Undo")
    expect(page.get_by_label("Runs")).to_contain_text("undone")
    assert "Note: money is stored in whole cents, never as floats." in contents(
        filled.agent("x").list_memories(limit=200)
    )


def test_the_slider_shows_the_store_as_it_was_and_changes_nothing(page, filled):
    bus = filled.agent("builder")
    note = bus.remember("The wiki is on the old host")
    expect(page.get_by_label("Time")).to_have_value(str(bus.update_memory(note.id, content="The wiki moved").position))
    go(page, f"memory?id={note.id}")
    page.get_by_label("Time", exact=True).fill(str(note.position))
    expect(page.locator(".text")).to_have_text("The wiki is on the old host")
    expect(page.get_by_role("button", name="Delete")).to_be_disabled()
    page.get_by_label("Time", exact=True).fill("2")
    expect(page.locator("main")).to_contain_text("not there yet")
    for view, text in [
        ("team", "No tasks"),
        ("errors", "No errors"),
        ("dreams", "no dream yet"),
        ("graph", "Nothing is linked"),
    ]:
        go(page, view)
        expect(page.locator("main")).to_contain_text(text)
    go(page, "team")
    press(page, "Back to now")
    expect(page.get_by_label("Tasks")).to_contain_text("Release 2.4")


def test_markup_in_every_field_stays_text_at_any_width_and_theme(page, filled):
    bus = connect("builder", home=filled.path, project=HOSTILE)
    ids = [bus.remember(f"{HOSTILE}{ending}", tags=[HOSTILE]).id for ending in ("", ".")]
    bus.associate(*ids, "supports", evidence=HOSTILE)
    bus.send_message(f"thread:{HOSTILE}", HOSTILE)
    bus.task_add(HOSTILE, description=HOSTILE)
    bus.lease_acquire([HOSTILE], project=HOSTILE)
    (error,) = {bus.report_error(f"KeyError: {HOSTILE}", command=HOSTILE).id for _ in range(5)}
    bus.report_solution(error, HOSTILE, commands=HOSTILE, code_change=HOSTILE, worked=False)
    bus.dream_run()
    page.set_viewport_size({"width": 360, "height": 700})
    press(page, "Dark")
    addresses = [
        "live",
        "search?q=sprung",
        f"memory?id={ids[0]}",
        f"graph?id={ids[0]}",
        "team",
        f"errors?id={error}",
        "dreams",
    ]
    for address in addresses[::-1]:
        go(page, address)
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 23)")


def test_signing_in_an_empty_store_and_a_lost_server(browser, real):
    link = real.run("ui", "--no-open").stdout.strip()
    with browser.new_context() as first, browser.new_context() as second:
        page, late = first.new_page(), second.new_page()
        page.goto(link)
        expect(page.locator("main")).to_contain_text("Nothing has happened yet")
        late.goto(link)
        expect(late.locator("body")).to_contain_text("This link has been used")
        expect(late.locator("main")).to_contain_text("Not signed in")
        real.stop()
        expect(page.locator("#notice")).to_contain_text("does not answer")


def test_other_origins_and_hosts_are_refused(filled):
    base, _, code = link_of(filled).partition("/#sign-in=")
    token = {"authorization": f"Bearer {httpx.post(f'{base}/session', json={'code': code}).json()['token']}"}
    assert httpx.post(f"{base}/v1/status", headers=token).status_code == 200
    assert httpx.post(f"{base}/v1/status").status_code == 401
    for foreign in ({"origin": "http://127.0.0.1:1"}, {"origin": "null"}, {"host": "example.test"}):
        assert {
            httpx.post(f"{base}/{path}", headers=token | foreign).status_code for path in ("v1/status", "session", "")
        } == {403}
    assert httpx.post(f"{base}/v1/check_inbox?as=builder", headers=token).status_code == 403
    assert httpx.post(f"{base}/v1/export_store", json={"file": "x"}, headers=token).status_code == 403
    assert "default-src 'none'; script-src 'self'" in httpx.get(base).headers["content-security-policy"]
    scripts = (files("mindbus.cli.ui") / "static").rglob("*.js")
    assert [file.name for file in scripts if "innerHTML" in file.read_text()] == []
