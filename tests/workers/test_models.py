"""Other models. They are cut from the default one, or built here, so that the tests download nothing more."""

import shutil
import threading

import numpy as np
import onnx
import onnx.parser
import pytest

from mindbus.projections.vectors.arrays import token_similarities, unit
from mindbus.projections.vectors.embedder import Embedder
from tests.support import contents, eventually

FACTS = ["Staging runs Postgres 16", "My puppy barks at the postman", "Lunch is at noon", "The zebra is striped"]


@pytest.fixture
def folder(store, tmp_path):
    """A copy of the default model."""
    source = next((store.settings.cache_dir / "models").glob("models--Xenova--all-MiniLM-L6-v2/snapshots/*"))
    shutil.copytree(source, tmp_path / "model")
    (tmp_path / "model/onnx/model_quantized.onnx").rename(tmp_path / "model/onnx/model.onnx")
    return tmp_path / "model"


def keep_dimensions(folder, dimensions):
    model = onnx.load(folder / "onnx/model.onnx")
    model.graph.initializer.append(
        onnx.helper.make_tensor("kept", onnx.TensorProto.INT64, [len(dimensions)], dimensions)
    )
    model.graph.node.append(onnx.helper.make_node("Gather", [model.graph.output.pop().name, "kept"], ["cut"], axis=2))
    model.graph.output.append(onnx.helper.make_tensor_value_info("cut", onnx.TensorProto.FLOAT, None))
    onnx.save(model, folder / "onnx/model.onnx")


@pytest.mark.parametrize("dimensions", [range(383, -1, -1), range(250)], ids=["same size", "another size"])
def test_a_changed_model_is_indexed_in_the_background_while_the_old_one_answers(
    store, builder, folder, monkeypatch, dimensions
):
    builder.remember_many(FACTS[:3])
    builder.recall("warm up")
    keep_dimensions(folder, list(dimensions))
    may_embed, embed = threading.Event(), Embedder.embed

    def held_back(self, text):
        assert self.spec.name != str(folder) or may_embed.wait(60)
        return embed(self, text)

    monkeypatch.setattr(Embedder, "embed", held_back)
    store.restart(model=str(folder))
    builder.remember(FACTS[3])
    hits = builder.recall("an African animal")
    assert (hits[0].content, hits.warnings) == (FACTS[3], [])
    assert [(each.name, each.backlog) for each in builder.status().projections[1:]] == [
        ("vectors", 4),
        ("vectors (earlier model)", 0),
    ]
    may_embed.set()
    eventually(lambda: len(builder.status().projections) == 2)
    eventually(lambda: len(list(store.home.projections.glob("*/vectors-*"))) == 1)
    assert [builder.recall(query)[0].content for query in ("which database?", "noisy dog")] == FACTS[:2]


def test_a_cross_encoder_has_its_say(store, builder, folder):
    zebra = store.service.projector.embedder
    zebra.load()
    likes_zebras = f"""<ir_version: 8, opset_import: ["" : 17]>
    judge (int64[b, s] input_ids) => (float[b, 1] logits) {{
        wanted = Constant<value = int64 {{{zebra._splitter.token_to_id("zebra")}}}>()
        scale = Constant<value = float {{20}}>()
        offset = Constant<value = float {{10}}>()
        same = Equal(input_ids, wanted)
        ones = Cast<to = 1>(same)
        any = ReduceMax<axes = [1]>(ones)
        scaled = Mul(any, scale)
        logits = Sub(scaled, offset)
    }}"""
    onnx.save(onnx.parser.parse_model(likes_zebras), folder / "onnx/model.onnx")
    builder.remember_many(FACTS)
    assert builder.recall("a domestic animal")[0].content == FACTS[1]
    store.restart(reranker=str(folder))
    hits = builder.recall("a domestic animal", explain=True)
    assert (contents(hits)[:2], hits[0].explanation.points["reranker"]) == ([FACTS[3], FACTS[1]], 3.75)


def test_a_cross_encoder_that_cannot_load_is_done_without(store, builder, folder):
    (folder / "onnx/model.onnx").write_bytes(b"truncated")
    store.restart(reranker=str(folder))
    builder.remember_many(FACTS)
    hits = builder.recall("noisy dog")
    assert hits[0].content == FACTS[1]
    assert "Check the `reranker` setting" in hits.warnings[0]


@pytest.mark.parametrize(("size", "tokens"), [(384, 1), (384, 9), (250, 20)])
def test_tokens_are_compared_as_by_their_unpacked_signs(size, tokens):
    chance = np.random.default_rng(0)
    query, is_positive = unit(chance.normal(size=(tokens, size))), chance.random((300, size)) > 0.5
    is_positive[0], query[0] = True, size**-0.5
    expected = query @ np.where(is_positive, 1, -1).T / size**0.5
    assert np.allclose(token_similarities(query, np.packbits(is_positive, axis=1)), expected, atol=1e-3)


def test_a_query_of_more_tokens_than_the_model_takes_is_cut(store):
    assert len(store.service.projector.embedder.embed_query("語 " * 1000).tokens) == 510
