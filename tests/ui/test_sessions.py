"""Signing in, and tabs that outlast the server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import urlsplit

import httpx
from playwright.sync_api import expect

from tests.support import eventually
from tests.ui.browsing import go, owner_of, region


class Impostor(BaseHTTPRequestHandler):
    """Another program that has taken the port, and agrees to everything."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.server.heard.append((self.path, self.headers["authorization"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"boot": "0", "proof": "0", "items": [], "position": 1}).encode())

    def log_message(self, *_):
        pass


def test_a_link_signs_in_once_and_a_tab_outlasts_the_server_but_trusts_no_other(browser, real):
    link = real.run("ui", "--no-open").stdout.strip()
    port = urlsplit(link).port
    with browser.new_context() as first, browser.new_context() as second:
        page, late = first.new_page(), second.new_page()
        page.goto(link)
        expect(page.locator("main")).to_contain_text("No agent is here")
        expect(page.locator("main")).to_contain_text("Nothing needs you")
        late.goto(link)
        expect(late.locator("#notice")).to_contain_text("This link has been used")
        expect(late.locator("main")).to_contain_text("Not signed in")
        go(page, "live")
        real.stop()
        expect(page.locator("#lost")).to_contain_text("does not answer")
        with ThreadingHTTPServer(("127.0.0.1", port), Impostor) as impostor:
            impostor.heard = []
            threading.Thread(target=impostor.serve_forever).start()
            try:
                expect(page.locator("#lost")).to_contain_text("other than your server")
                go(page, "team")
                eventually(lambda: len(impostor.heard) > 2)
            finally:
                impostor.shutdown()
        assert set(impostor.heard) == {("/proof", None)}
        real.agent("builder").task_add("Oil the loom")
        expect(region(page, "Ready")).to_contain_text("Oil the loom")
        expect(page.locator("#lost")).to_have_count(0)
    assert urlsplit(owner_of(real).open_dashboard().url).port == port
    assert real.home.dashboard.stat().st_mode & 0o077 == 0


def test_other_origins_and_hosts_are_refused(filled):
    base, _, code = owner_of(filled).open_dashboard().url.partition("/#sign-in=")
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
    scripts = [file for file in (files("mindbus.cli.ui") / "static").rglob("*.js") if "vendor" not in file.parts]
    assert [file.name for file in scripts if "innerhtml" in file.read_text().lower()] == []
