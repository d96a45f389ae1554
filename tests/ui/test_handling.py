"""The page does not fight the person who uses it."""

from playwright.sync_api import expect

from tests.ui.browsing import PHONE, await_updates, choose, go, press, region, row, settled


def await_row(page, filled, text):
    filled.agent("builder").send_message("planner", text)
    expect(region(page, "Messages")).to_contain_text(text)


def test_a_live_update_keeps_the_place_the_selection_and_a_slow_click(page, filled):
    for number in range(12):
        filled.agent("builder").send_message("planner", f"Line {number} of the ballad")
    page.set_viewport_size({"width": 700, "height": 400})
    go(page, "team")
    line = region(page, "Messages").get_by_role("link", name="Line 8 of the ballad")
    line.evaluate("line => { line.scrollIntoView(); getSelection().selectAllChildren(line); }")
    top = line.bounding_box()["y"]
    await_row(page, filled, "The ballad goes on")
    assert abs(line.bounding_box()["y"] - top) < 2
    assert page.evaluate("String(getSelection())") == "Line 8 of the ballad"

    go(page, "live?agent=chatter")
    page.mouse.move(0, 0)
    latest = region(page, "Log").get_by_role("link").first
    latest.hover()
    page.mouse.down()
    pressed = page.locator("a:active").get_attribute("href")
    await_updates(page)
    page.mouse.up()
    expect(page).to_have_title("Memory · mindbus")
    assert page.url.endswith(pressed)


def test_the_address_holds_the_question_the_agent_and_the_time_through_reload_and_back(page, filled):
    at = filled.agent("builder").remember("The harbour freezes in January").position
    page.set_viewport_size({"width": 1000, "height": 400})
    go(page, f"team?at={at}")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("which database is on staging?\n")
    choose(page, "As", "tester")
    far = region(page, "What tester would recall").locator(".hit a.memory").nth(6)
    far.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    far.click()
    expect(page.locator(".eyes")).to_contain_text("tester")
    for step in (page.go_back, page.reload):
        step()
        expect(far).to_be_in_viewport()
        assert page.evaluate("scrollY") == place > 0
        expect(page.get_by_role("searchbox")).to_have_value("which database is on staging?")
        expect(page.get_by_role("combobox", name="As", exact=True)).to_have_value("tester")
        expect(page.locator("#moment")).to_contain_text(f"event {at:,}")
    page.go_back()
    expect(page.get_by_role("combobox", name="As", exact=True)).to_have_value("")


def test_a_walk_in_the_graph_fetches_a_hub_in_parts_and_survives_reload_and_back(page, filled):
    hub = (bus := filled.agent("builder")).remember("Hub").id
    spokes = bus.remember_many({"content": f"Spoke {n}", "context_ids": [hub]} for n in range(30))
    bus.associate(spokes[0].id, hub, "causal", weight=0.9)
    go(page, f"graph?id={spokes[0].id}")
    nodes = page.locator(".node")
    page.locator(".graph").get_by_label("Hub", exact=True).click()
    expect(nodes).to_have_count(13)
    page.get_by_role("link", name="Show more").click()
    expect(nodes).to_have_count(25)
    page.reload()
    expect(nodes).to_have_count(25)
    expect(page.locator(".chosen")).to_have_attribute("aria-label", "Hub")
    page.go_back()
    expect(nodes).to_have_count(13)


def test_asking_again_asks_again_and_the_reasons_are_words_before_numbers(page, filled):
    go(page, "search?q=when do the swallows leave?")
    filled.agent("builder").remember("The swallows leave in September")
    page.get_by_role("searchbox").press("Enter")
    hit = page.locator(".hit").first
    expect(hit).to_contain_text("The swallows leave in September")
    expect(hit.locator("summary")).to_contain_text("Found by its meaning")
    expect(hit.locator(".figure").first).to_be_hidden()
    hit.locator("summary").click()
    await_updates(page, 1)
    expect(hit.locator(".figure").first).to_be_visible()


def test_deleted_memories_are_searched_paged_and_restored(page, filled):
    bus = filled.agent("builder")
    for each in bus.remember_many({"content": f"Potsherd no{n}."} for n in range(35)):
        bus.delete_memory(each.id)
    go(page, "search?show=deleted&q=POTSHERD")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("31–35 of 35")
    page.get_by_role("searchbox").fill("potsherd no7.")
    press(page, "Search")
    expect(region(page, "Deleted memories").get_by_role("listitem")).to_have_count(1)
    press(page, "Restore")
    expect(page.locator("main")).to_contain_text("No deleted memory holds these words")


def test_an_edit_can_be_cancelled_and_a_notice_clears(page, filled):
    page.clock.install()
    go(page, f"memory?id={filled.agent('builder').remember('The gate is green').id}")
    for text, answer in [("The gate is gone", "Cancel"), ("The gate is grey", "Save")]:
        expect(page.locator(".text")).to_have_text("The gate is green")
        press(page, "Edit")
        page.get_by_label("Text").fill(text)
        press(page, answer)
    expect(page.locator(".text")).to_have_text("The gate is grey")
    expect(page.locator("#notice")).to_contain_text("Saved")
    page.clock.fast_forward(7000)
    assert page.locator("#notice").count() == 0


def test_states_differ_by_a_sign_and_not_only_by_colour(page):
    signs = """badges => Object.fromEntries(badges.map(
        (each) => [each.className, getComputedStyle(each, "::before").content]))"""
    found = page.locator(".badge").evaluate_all(signs)
    go(page, "team")
    found |= page.locator(".badge").evaluate_all(signs)
    assert {"badge busy", "badge idle", "badge good", "badge warn", "badge bad"} <= found.keys()
    assert len(set(found.values())) == len(found)


def test_on_a_phone_results_and_details_come_into_view(page, filled):
    page.set_viewport_size(PHONE | {"height": 500})
    go(page, "search")
    page.get_by_role("searchbox").fill("when do we ship?")
    press(page, "Search")
    expect(page.locator(".hit").first).to_be_in_viewport(ratio=1)
    for view, name, text, shown in [
        ("errors", "Most frequent", "Loader", "Error"),
        ("conversations", "Captured", "invoices", "Conversation"),
        ("dreams", "Runs", "cycle", "What it changed"),
    ]:
        go(page, view)
        row(page, name, text).get_by_role("link").first.click()
        settled(page)
        expect(region(page, shown).get_by_role("heading").first).to_be_in_viewport()
        assert region(page, shown).bounding_box()["y"] < 250
