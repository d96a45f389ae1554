"""One contract for Qdrant Edge and for qdrant-client: in process, and against MINDBUS_QDRANT_URL when that is set."""

import os
import uuid

import numpy as np
import pytest
from qdrant_client import QdrantClient

from mindbus.projections.vectors import remote
from mindbus.projections.vectors.edge import EdgeIndex
from mindbus.projections.vectors.index import AnyOf, Point, Within
from tests.support import Store, contents, eventually

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
EAST, NORTH_EAST, NORTH = np.array([[1, 0], [0.6, 0.8], [0, 1]], np.float32)


@pytest.fixture(params=["edge", "client", *(["server"] if os.environ["TEST_QDRANT_URL"] else [])])
def reopen(request, tmp_path):
    name = f"mindbus-test-{uuid.uuid4().hex}"
    if request.param == "edge":
        yield lambda: EdgeIndex(tmp_path / "shard")
    elif request.param == "client":
        yield lambda: remote.RemoteIndex(QdrantClient(path=str(tmp_path)), name)
    else:
        yield lambda: remote.RemoteIndex(remote.open_qdrant(os.environ["TEST_QDRANT_URL"], None), name)
        remote.open_qdrant(os.environ["TEST_QDRANT_URL"], None).delete_collection(name)


@pytest.fixture
def index(reopen):
    index = reopen()
    assert not index.exists()
    index.create(2)
    index.upsert(
        [
            Point(1, EAST, {"memory": 1, "labels": ["a", "b"], "outdated_for": ["x"], "occurred": [10.0, 1.8e12]}),
            Point(2, NORTH_EAST, {"memory": 2, "labels": ["a"], "outdated_for": [], "occurred": [20.0]}),
            Point(2**52, NORTH, {"memory": 2, "labels": [], "outdated_for": [], "occurred": [1.8e12 + 1]}),
        ]
    )
    yield index
    index.close()


def found(index, must=(), must_not=(), limit=10):
    return [point_id for point_id, _ in index.search(EAST, limit, must, must_not)]


def test_nearest_first_with_cosines(index):
    assert index.search(EAST, 2, [], []) == [(1, pytest.approx(1)), (2, pytest.approx(0.6, abs=0.001))]


def test_conditions_apply_before_the_limit(index):
    assert found(index, [AnyOf("labels", ["a"]), AnyOf("labels", ["b", "c"])]) == [1]
    assert found(index, must_not=[AnyOf("outdated_for", ["x"])], limit=1) == [2]
    assert found(index, [Within("occurred", 11, 21)]) == [2]
    assert found(index, [Within("occurred", 1.8e12, 1.8e12 + 1)]) == [1]


def test_writes_are_repeatable(index):
    for _ in range(2):
        index.upsert([Point(1, NORTH, {"memory": 1})])
        index.delete(AnyOf("memory", [2]))
    assert (index.count(), index.search(NORTH, 5, [], [])) == (1, [(1, pytest.approx(1))])


def test_flushed_points_survive_reopening_and_create_starts_empty(index, reopen):
    index.flush()
    index.close()
    again = reopen()
    assert again.exists()
    assert found(again) == [1, 2, 2**52]
    again.create(3)
    assert again.count() == 0
    again.close()


def test_a_store_runs_on_qdrant_client_and_refills_a_lost_collection(tmp_path, shared_redis, monkeypatch):
    client = QdrantClient(":memory:")
    monkeypatch.setattr(client, "close", lambda: None)
    monkeypatch.setattr(remote, "open_qdrant", lambda *_: client)
    store = Store(tmp_path, shared_redis, qdrant_url="http://unused.invalid")
    try:
        bus = store.agent("builder")
        bus.remember("Staging runs Postgres 16", tags=["zebra"])
        assert contents(bus.recall("which database?", tags=["zebra"])) == ["Staging runs Postgres 16"]
        (first,) = [each.name for each in client.get_collections().collections]
        assert "zebra" not in repr(client.scroll(first))
        store.restart(meanwhile=lambda: client.delete_collection(first))
        assert bus.recall("which database?")
        store.replay()
        eventually(lambda: first not in [each.name for each in client.get_collections().collections])
        assert bus.recall("which database?")
    finally:
        store.close()
