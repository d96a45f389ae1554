"""Files that are damaged while nothing runs."""

import pytest

from mindbus import Unavailable


@pytest.fixture
def bus(real):
    bus = real.agent("builder")
    bus.remember_many(["My puppy barks", *(f"note {n}" for n in range(60))])
    bus.recall("warm up")
    bus.before = bus.digest()
    real.stop()
    return bus


def test_damaged_projections_are_noticed_and_rebuilt(real, bus):
    (database,) = real.home.projections.glob("*/state.db")
    whole = database.read_bytes()
    page = whole.index(b"My puppy barks") // 4096 * 4096
    database.write_bytes(whole[:page] + b"\xff" * 4096 + whole[page + 4096 :])
    assert bus.digest() == bus.before
    for damage in (lambda size: b"\0" * size, lambda size: b"?"):
        bus.recall("warm up")
        real.stop()
        for file in real.home.projections.glob("*/vectors-*/shard/segments/*/vector_storage*/**/*.mmap"):
            file.write_bytes(damage(file.stat().st_size))
        assert bus.verify().is_sound
        assert bus.recall("noisy dog")[0].content == "My puppy barks"


def test_a_torn_tail_is_recovered_and_damage_further_in_is_reported(real, bus):
    (log,) = real.home.redis.glob("*/*.incr.aof")
    whole = log.read_bytes()
    for tail in (b"*1\r\n$5\r\nMULTI\r\n*3\r\n$4\r\nHSET\r\n$90\r\nhal", b"\0" * 500):
        log.write_bytes(whole + tail)
        assert bus.digest() == bus.before
        real.stop()
    middle = whole.index(b"\r\n$", len(whole) // 2)
    for damage in (b"garbage", b"\r\n$99999999\r\n"):
        log.write_bytes(damaged := whole[:middle] + damage + whole[middle + len(damage) :])
        with pytest.raises(Unavailable, match=r"damaged at byte .* Restore"):
            bus.digest()
        assert log.read_bytes() == damaged
