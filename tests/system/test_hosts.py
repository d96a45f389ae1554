"""Two servers with homes of their own, on one Redis that wants a password and TLS."""

import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from mindbus import Conflict, Unavailable
from mindbus.settings import Settings
from mindbus.workers.server.redis_binary import obtain_binary
from tests.support import MINDBUS, RealHome, contents


class SharedRedis:
    def __init__(self, folder):
        binary = obtain_binary(Settings().cache_dir)
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        openssl = shutil.which("openssl") or binary.with_name("openssl")
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [openssl, *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
        options += " --requirepass heron/42 --appendonly yes --appendfsync always"
        self.command = [
            binary,
            *options.split(),
            "--tls-cert-file",
            certificate,
            "--tls-key-file",
            key,
            "--dir",
            folder,
        ]
        self.url = f"rediss://:heron%2F42@127.0.0.1:{port}?ssl_ca_certs={certificate}"
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self.process.stdout)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def hosts(tmp_path):
    redis, homes = SharedRedis(tmp_path), [RealHome(tmp_path / name) for name in ("north", "south")]
    for home in homes:
        home.home.create()
        home.home.config.write_text(f'redis_url = "{redis.url}"')
    yield redis, *homes
    for home in homes:
        home.stop()
    redis.kill()


def test_two_hosts_share_one_store(hosts):
    redis, north, south = hosts
    note = north.agent("builder").remember("Staging runs Postgres 16")
    assert south.agent("reader").recall("which database?")[0].id == note.id
    tasks = [north.agent("builder").task_add(f"task {n}").id for n in range(20)]

    def work(home, name):
        bus, won = home.agent(name), []
        while claimed := bus.task_claim().id:
            won.append(claimed)
            bus.send_message("reader", claimed)
        return won

    def read(home):
        bus, got = home.agent("reader"), []
        while not all(each.done() for each in claiming):
            got += contents(bus.check_inbox(limit=1, wait=0.2))
        return got + contents(bus.check_inbox(limit=100))

    with ThreadPoolExecutor(6) as pool:
        claiming = [pool.submit(work, home, f"worker-{n}") for n, home in enumerate([north, south] * 2)]
        reading = [pool.submit(read, home) for home in (north, south)]
        for outcomes in (claiming, reading):
            assert sorted(task for each in outcomes for task in each.result()) == sorted(tasks)
        waiting = pool.submit(south.agent("tester").check_inbox, wait=60)
        redis.kill()
        redis.start()
        north.agent("builder").send_message("tester", "Redis is back")
        assert contents(waiting.result()) == ["Redis is back"]
    assert north.agent("builder").digest() == south.agent("builder").digest()
    assert "heron" not in north.run("status").stdout + north.home.server_log.read_text()

    with subprocess.Popen([MINDBUS, "worker"], env=south.environment(), stdout=subprocess.PIPE, text=True) as worker:
        try:
            assert any("Listening on" in line for line in worker.stdout)
            assert north.agent("builder").dream_run().success
        finally:
            worker.kill()

    south.stop()
    south.home.config.write_text(f'redis_url = "{redis.url}"\nredis_prefix = "another"')
    with pytest.raises(Conflict, match="different log"):
        south.agent("builder").remember("Never mixed")
    south.stop()
    south.home.config.write_text(f'redis_url = "{redis.url.replace("heron", "wrong")}"')
    with pytest.raises(Unavailable, match="refused the credentials"):
        south.agent("builder").status()
