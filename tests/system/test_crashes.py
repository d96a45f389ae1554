"""Real processes, real signals."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from redis import Redis
from rq.suspension import resume, suspend

from mindbus import OutcomeUnknown, Unavailable
from tests.support import contents, eventually
from tests.system import faults
from tests.system.replicas import Replicated


def start_writers(real, folder, *count):
    writers = {}
    for name in (f"writer-{n}" for n in range(8)):
        with (folder / name).open("w") as output:
            command = [sys.executable, Path(__file__).with_name("writer.py"), name, *count]
            writers[name] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, env=real.environment())
    return writers


def finish(writers, folder):
    """What each writer was told had been stored."""
    for writer in writers.values():
        writer.stdin.close()
    assert [writer.wait(120) for writer in writers.values()] == [0] * 8
    return {
        memory_id: f"{name} note {number}"
        for name in writers
        for number, memory_id in enumerate((folder / name).read_text().split())
    }


def everything(bus):
    memories = []
    while page := bus.list_memories(limit=1000, offset=len(memories)):
        memories += page
    return memories


def test_eight_clients_on_an_empty_home_share_one_server(real, tmp_path):
    acknowledged = finish(start_writers(real, tmp_path, "50"), tmp_path)
    bus = real.agent("reader")
    assert {memory.id: memory.content for memory in everything(bus)} == acknowledged
    assert len(acknowledged) == 400
    assert real.home.server_log.read_text().count("Serving") == 1
    assert bus.digest().digest == bus.replay().digest


def test_every_acknowledged_write_survives_sigkill_of_the_server_and_of_redis_once(real, tmp_path):
    writers = start_writers(real, tmp_path)

    def written():
        return [(tmp_path / name).stat().st_size for name in writers]

    def let_each_write_more():
        before = written()
        eventually(lambda: all(now > then + 300 for now, then in zip(written(), before, strict=True)), 60)

    try:
        for roles in (["server"], ["redis"], ["server", "redis"]):
            let_each_write_more()
            for process in [real.process(role) for role in roles]:
                process.kill()
        let_each_write_more()
    finally:
        acknowledged = finish(writers, tmp_path)
    bus = real.agent("reader")
    memories = everything(bus)
    assert {memory.id: memory.content for memory in memories} == acknowledged
    # A write stored twice would show as a repeat.
    assert {memory.access_count for memory in memories} == {0}
    eventually(lambda: not bus.status().projections[1].backlog, 60)
    for name in writers:
        expected = sum(content.startswith(name) for content in acknowledged.values())
        assert len(bus.recall("by meaning alone", agent_filter=name, top_k=1000)) == min(expected, 1000)
    assert bus.digest().digest == bus.replay().digest


def test_sigkill_before_the_vectors_are_flushed_leaves_no_half_update(real):
    bus = real.agent("builder")
    note = bus.remember("The cache is memcached")
    bus.remember("Lunch is at noon")
    bus.recall("warm up")
    real.stop()
    bus.update_memory(note.id, content="My puppy barks")
    real.process("server").kill()
    assert bus.get_memory(note.id).content == "My puppy barks"
    assert contents(bus.list_memories()) == ["Lunch is at noon", "My puppy barks"]
    assert contents(bus.recall("noisy dog")) == ["My puppy barks", "Lunch is at noon"]


def test_a_replay_that_is_killed_leaves_the_old_projections_answering(real):
    bus = real.agent("builder")
    bus.remember_many(f"note {n}" for n in range(1500))
    before = bus.digest()
    with ThreadPoolExecutor() as pool:
        replaying = pool.submit(bus.replay)
        eventually(lambda: any(job.total for job in bus.status().jobs if job.name == "replay"))
        real.process("worker").kill()
        with pytest.raises(Unavailable, match="worker ended during replay"):
            replaying.result()
    assert bus.digest() == before
    assert len(list(real.home.projections.glob("*/"))) == 1


def test_a_job_that_no_worker_takes_ends_in_an_error(real):
    bus = real.agent("builder")
    bus.remember("Staging runs Postgres 16")
    with Redis(unix_socket_path=str(real.home.redis_socket)) as redis:
        suspend(redis)
        with pytest.raises(Unavailable, match="3 workers started and ended without taking replay"):
            bus.replay()
        resume(redis)
    assert bus.replay().digest == bus.digest().digest


def test_projections_deleted_under_a_running_server_are_rebuilt_at_the_next_start(real):
    bus = real.agent("builder")
    bus.remember("Staging runs Postgres 16")
    bus.recall("warm up")
    before = bus.digest()
    shutil.rmtree(real.home.projections)
    real.stop()
    assert bus.digest() == before
    assert contents(bus.recall("which database?")) == ["Staging runs Postgres 16"]


def test_sixteen_clients_come_through_one_fault_of_each_kind(real):
    problems, counts = faults.run(real.home, len(faults.FAULTS), seed=8)
    assert (problems, counts["acknowledged"] > 40) == ([], True)


def test_no_acknowledged_write_is_lost_in_a_failover(real, tmp_path_factory):
    with closing(Replicated(tmp_path_factory.mktemp("r"))) as replicated:
        real.home.create()
        real.home.config.write_text(replicated.settings)
        problems, counts = faults.run(real.home, 2, seed=8, kinds=["failover"], replicated=replicated)
        assert (problems, counts["failover"]) == ([], 2)
        replicated.replica.kill()
        with pytest.raises(OutcomeUnknown, match="0 of 1 replicas"):
            real.agent("builder").remember("Only the primary has this")
