"""Driving the dashboard as a person does."""

from playwright.sync_api import expect

from mindbus import connect

HOSTILE = '<img src=x onerror="window.sprung=1"><script>window.sprung=1</script>'
PHONE = {"width": 360, "height": 700}
expect.set_options(timeout=30_000)


def owner_of(home):
    return connect(home=home.path, as_owner=True)


def settled(page):
    expect(page.locator("main")).to_be_visible()
    expect(page.locator("main [aria-busy]")).to_have_count(0)


def go(page, address):
    page.evaluate(
        """address => new Promise((resolve) => {
            if (location.hash === address) return resolve();
            addEventListener("hashchange", resolve, { once: true });
            location.hash = address;
        }).then(() => null)""",
        f"#/{address}",
    )
    settled(page)


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def row(page, name, text):
    return region(page, name).get_by_role("listitem").filter(has_text=text)


def choose(page, name, value):
    page.get_by_role("combobox", name=name, exact=True).select_option(value)


def head_of(page):
    return int(page.locator("#slider").get_attribute("max"))


def await_updates(page, times=2):
    """Until the page has heard, so many times, that the agents have written."""
    for _ in range(times):
        expect(page.locator("#slider")).not_to_have_attribute("max", str(head_of(page)))
