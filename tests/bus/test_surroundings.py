import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mindbus import InvalidInput
from mindbus.client.protocol import is_newer
from mindbus.client.repository import find_repository
from mindbus.home import Home
from mindbus.settings import load_settings


def test_a_repository_its_subfolder_and_its_worktree_are_one(tmp_path):
    kiln = tmp_path / "kiln"
    (kiln / "src").mkdir(parents=True)
    for command in ("init -q", "commit -q --allow-empty -m start", "worktree add -q ../feature"):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *command.split()], cwd=kiln, check=True
        )
    assert {find_repository(path) for path in (kiln, kiln / "src", tmp_path / "feature")} == {kiln}
    assert find_repository(tmp_path) is None


@pytest.mark.parametrize(
    ("client", "newer"),
    [
        ("0.10.0 b 1", True),
        ("0.9.0 a 6", True),
        ("0.9.0 a 5", False),
        ("0.9.0 b 9", False),
        ("0.8.0 a 9", False),
        ("", False),
    ],
)
def test_which_client_is_newer_than_its_server(client, newer):
    assert is_newer(client, than="0.9.0 a 5") is newer


def test_variables_override_the_file(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_bytes(b'\xef\xbb\xbfmodel = "a"\r\nredis_prefix = "b"\r\n')
    monkeypatch.setenv("MINDBUS_MODEL", "c")
    settings = load_settings(Home(tmp_path))
    assert (settings.model, settings.redis_prefix) == ("c", "b")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("modle = 'x'", "`modle` in .*: No such setting"),
        ("model = ", "TOML"),
        ("redis_url = 'localhost'", "`redis_url`"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        load_settings(Home(tmp_path))


def test_a_home_is_private_and_an_open_socket_folder_is_refused(tmp_path):
    home = Home(tmp_path / "home")
    home.create()
    assert home.path.stat().st_mode & 0o777 == 0o700
    home.server_socket.parent.chmod(0o777)
    with pytest.raises(InvalidInput, match="not a folder private"):
        home.create()
    home.server_socket.parent.chmod(0o700)


def test_threads_that_ask_a_new_home_for_its_identity_all_get_the_same(tmp_path):
    for number in range(100):
        home, start = Home(tmp_path / str(number)), threading.Barrier(4)
        home.create()

        def ask(_, home=home, start=start):
            start.wait()
            return home.identity()

        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(ask, range(4))) == {home.identity()}
