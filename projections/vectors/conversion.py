"""Making one form of a model from another: an 8-bit ONNX graph from a BERT's weights, and its words from a graph."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindbus.files import exclusively

WEIGHTS, GRAPH = "model.safetensors", "onnx/model.onnx"
_BESIDE = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
# Seven bits, since the products of eight overflow on processors without VNNI.
_LARGEST_WEIGHT, _LARGEST_IN_A_WORD = 63, 127

_OPENING = """<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
bert (int64[b, s] input_ids, int64[b, s] attention_mask) => (float[b, s, d] last_hidden_state) {{
    mask = Cast<to = 6>(attention_mask)
    rows = Gather(words, input_ids)
    scales = Gather(words_scale, input_ids)
    floats = Cast<to = 1>(rows)
    meant = Mul(floats, scales)
    length = Shape<start = 1>(input_ids)
    placed = Slice(places, zero, length)
    summed = Add(meant, placed)
    out = LayerNormalization<epsilon = {epsilon}>(summed, opening_gain, opening_bias)
"""
# Each # becomes the layer's number.
_LAYER = """
    mixed# = com.microsoft.DynamicQuantizeMatMul({given}, mixing#, mixing#_scale, "", mixing#_bias)
    query#, key#, value# = Split<axis = 2>(mixed#)
    attended# = com.microsoft.MultiHeadAttention<num_heads = {heads}>(query#, key#, value#, "", mask)
    joined# = com.microsoft.DynamicQuantizeMatMul(attended#, joining#, joining#_scale, "", joining#_bias)
    first# = Add(joined#, {given})
    middle# = LayerNormalization<epsilon = {epsilon}>(first#, middle#_gain, middle#_bias)
    wide# = com.microsoft.DynamicQuantizeMatMul(middle#, widening#, widening#_scale, "", widening#_bias)
    bent# = com.microsoft.Gelu(wide#)
    narrow# = com.microsoft.DynamicQuantizeMatMul(bent#, narrowing#, narrowing#_scale, "", narrowing#_bias)
    second# = Add(narrow#, middle#)
    out# = LayerNormalization<epsilon = {epsilon}>(second#, closing#_gain, closing#_bias)
"""
_DENSE = {
    "mixing": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "joining": ["attention.output.dense"],
    "widening": ["intermediate.dense"],
    "narrowing": ["output.dense"],
}


def converted(name: str, folder: Path) -> Path:
    """Fill `folder` from a Hugging Face repository or a local folder, unless that is done. The download is not kept."""
    if (folder / GRAPH).exists():
        return folder
    (folder / GRAPH).parent.mkdir(parents=True, exist_ok=True)
    with exclusively(folder / "lock"):
        if not (folder / GRAPH).exists():
            download = folder / "download"
            source = Path(name) if name.startswith("/") else _downloaded(name, download)
            for file in _BESIDE:
                shutil.copyfile(source / file, folder / file)
            (folder / "draft").write_bytes(_graph(source))
            (folder / "draft").replace(folder / GRAPH)
            shutil.rmtree(download, ignore_errors=True)
    return folder


def save_words(graph: Path, vocabulary: int, file: Path) -> None:
    """The table with a row for each token, less its mean."""
    import onnx

    tensors = onnx.load(graph).graph.initializer
    table = next(each for each in tensors if len(each.dims) == 2 and each.dims[0] >= vocabulary and each.dims[1] > 1)
    rows = onnx.numpy_helper.to_array(table).astype(np.float32)
    rows -= rows.mean(0)
    rows *= _LARGEST_IN_A_WORD / (4 * rows[::100].std())
    draft = file.with_name(f"{os.urandom(4).hex()}.npy")
    np.save(draft, rows.clip(-_LARGEST_IN_A_WORD, _LARGEST_IN_A_WORD, out=rows).astype(np.int8))
    draft.replace(file)


def _downloaded(repository: str, folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    for file in (*_BESIDE, WEIGHTS):
        hf_hub_download(repository, file, local_dir=folder)
    return folder


def _graph(source: Path) -> bytes:
    import onnx.parser
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError(f"only a BERT model is read from {WEIGHTS}")
    layers, sizes = config["num_hidden_layers"], {"epsilon": f"{config['layer_norm_eps']:.15f}"}
    text = _OPENING.format(**sizes)
    for layer in range(layers):
        given = f"out{layer - 1}" if layer else "out"
        text += _LAYER.format(given=given, heads=config["num_attention_heads"], **sizes).replace("#", str(layer))
    model = onnx.parser.parse_model(f"{text} last_hidden_state = Identity(out{layers - 1}) }}")
    for name, array in _constants(load_file(source / WEIGHTS), layers).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return bytes(model.SerializeToString())


def _constants(weights: dict[str, NDArray[Any]], layers: int) -> dict[str, NDArray[Any]]:
    def weight(name: str) -> NDArray[np.float32]:
        return np.asarray(weights[name], np.float32)

    words, scales = _rounded(weight("embeddings.word_embeddings.weight"), _LARGEST_IN_A_WORD)
    places = weight("embeddings.position_embeddings.weight") + weight("embeddings.token_type_embeddings.weight")[0]
    found = {"words": words, "words_scale": scales, "places": places, "zero": np.zeros(1, np.int64)}
    norms = {"opening": "embeddings"}
    for layer in range(layers):
        of = f"encoder.layer.{layer}"
        norms |= {f"middle{layer}": f"{of}.attention.output", f"closing{layer}": f"{of}.output"}
        for name, parts in _DENSE.items():
            rows, scales = _rounded(np.concatenate([weight(f"{of}.{each}.weight") for each in parts]), _LARGEST_WEIGHT)
            found |= {f"{name}{layer}": rows.T.copy(), f"{name}{layer}_scale": scales.ravel()}
            found[f"{name}{layer}_bias"] = np.concatenate([weight(f"{of}.{each}.bias") for each in parts])
    for name, of in norms.items():
        found |= {f"{name}_gain": weight(f"{of}.LayerNorm.weight"), f"{name}_bias": weight(f"{of}.LayerNorm.bias")}
    return found


def _rounded(rows: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and the scale of each row. It overwrites `rows`, which may take most of a gigabyte."""
    scales = np.maximum(np.maximum(rows.max(1), -rows.min(1)), 1e-12)[:, None] / np.float32(largest)
    rows /= scales
    return np.rint(rows, out=rows).astype(np.int8), scales
