"""The embedding model. The only module that touches fastembed's unpublished token output."""

import hashlib
import importlib
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import astuple, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mindbus.errors import Unavailable, describe
from mindbus.projections.vectors import conversion
from mindbus.projections.vectors.arrays import Bits, Floats, unit
from mindbus.projections.vectors.calibration import ModelTraits, measure
from mindbus.settings import DEFAULT_MODEL, MULTILINGUAL, MULTILINGUAL_MODEL, Settings

# Small sentence models are trained on passages of about this length, and blur longer ones.
CHUNK_TOKENS = 128
CHUNK_OVERLAP_TOKENS = 16
MOST_CHUNKS = 4096
LONGEST_QUERY_CHARACTERS = 2000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Guards fastembed's import and its registries of models.
FASTEMBED_LOCK = threading.Lock()
_embedding_threads = ThreadPoolExecutor(CORES, "embedding")


@dataclass(frozen=True)
class ModelSpec:
    """Everything that decides what a text's vectors are."""

    name: str
    file: str | None
    pooling: str
    query_prefix: str
    document_prefix: str
    # Changes when the file in a local folder does.
    revision: str = ""

    @classmethod
    def of(cls, settings: Settings, home: Path) -> Self:
        name, revision = settings.model, ""
        if name == MULTILINGUAL:
            return cls(MULTILINGUAL_MODEL, conversion.WEIGHTS, "mean", "", "")
        file = settings.model_file or ("onnx/model_quantized.onnx" if name == DEFAULT_MODEL else None)
        if name.startswith(("/", "~", ".")):
            name = str(home / Path(name).expanduser())
            with suppress(OSError):
                found = Path(name, file or conversion.GRAPH).stat()
                revision = f"{found.st_size}-{found.st_mtime_ns}"
        return cls(name, file, settings.model_pooling, settings.query_prefix, settings.document_prefix, revision)

    @property
    def is_default(self) -> bool:
        return self.name == DEFAULT_MODEL and self.pooling == "mean"

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((astuple(self), CHUNK_TOKENS, CHUNK_OVERLAP_TOKENS)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Embedding:
    """A vector for each chunk of a text, and the sign of each dimension of each token."""

    vectors: Floats
    token_bits: Bits


@dataclass(frozen=True)
class QueryEmbedding:
    """`spans` gives each token's place in the query."""

    vector: Floats
    tokens: Floats
    spans: list[tuple[int, int]]


def import_fastembed() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    with FASTEMBED_LOCK:
        importlib.import_module("fastembed")


class ModelUnavailable(Unavailable):
    pass


class Embedder:
    """Loads on first use. Texts are embedded one at a time, since int8 results vary with the rest of a batch."""

    def __init__(self, spec: ModelSpec, cache_dir: Path) -> None:
        self.spec = spec
        self._folder = cache_dir / "models"
        self._lock = threading.Lock()
        self._model: Any = None
        self._splitter: Any = None
        self._most_tokens = 0
        self._words: NDArray[np.int8] | None = None
        self._words_file, self._has_sought_words = self._folder / f"words-{spec.key}.npy", False
        self.traits = ModelTraits()
        self.is_loaded = False

    def load(self) -> None:
        with self._lock:
            if self.is_loaded:
                return
            try:
                self._model = model = self._open_model()
                # It also splits long texts, since a second tokenizer can take 300 MB. So `_run` does the cutting.
                self._splitter = model.tokenizer
                self._most_tokens = model.tokenizer.truncation["max_length"]
                self._splitter.no_truncation()
                self._splitter.no_padding()
                self.traits = measure(
                    self._run, self.spec.query_prefix, self.spec.document_prefix, self.spec.is_default
                )
            except Exception as error:
                raise ModelUnavailable(
                    f"The model {self.spec.name} cannot be loaded ({describe(error):.200}). Check the `model` setting; "
                    f"if it is right, delete {self._folder} and go online, and it is downloaded again."
                ) from error
            self.is_loaded = True

    def embed(self, text: str) -> Embedding:
        self.load()
        passes = [self._run(self.spec.document_prefix + chunk) for chunk in self._chunks(text)]
        tokens = np.concatenate([each[1] for each in passes])
        return Embedding(np.stack([each[0] for each in passes]), np.packbits(tokens > 0, axis=1))

    def embed_many(
        self, texts: Sequence[str], threads: int, seconds: float = math.inf, pause: Callable[[], None] = lambda: None
    ) -> dict[str, Embedding | Exception]:
        """As many of the first as there is time for, and at least one. The model runs without the interpreter."""
        waiting, deadline = deque(dict.fromkeys(texts)), time.monotonic() + seconds
        done: dict[str, Embedding | Exception] = {}

        def work() -> None:
            while not done or time.monotonic() < deadline:
                pause()
                try:
                    text = waiting.popleft()
                except IndexError:
                    return
                try:
                    done[text] = self.embed(text)
                except Exception as error:
                    done[text] = error

        helpers = [_embedding_threads.submit(work) for _ in range(min(threads, len(waiting)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return done

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._splitter.encode_batch_fast(list(texts), add_special_tokens=False)]

    @property
    def words(self) -> NDArray[np.int8] | None:
        """Each token's vector before the model has seen its context. None until `keep_words` has run on this host."""
        if self._words is None and self.is_loaded:
            with suppress(OSError, ValueError):
                self._words = np.asarray(np.load(self._words_file, mmap_mode="r"))
        return self._words

    def keep_words(self) -> None:
        """Search does without them if this fails, so it is tried once."""
        if self.words is None and not self._has_sought_words:
            self._has_sought_words = True
            with suppress(Exception):
                graph = Path(self._model._model_dir, self._model.model_description.model_file)
                conversion.save_words(graph, self._splitter.get_vocab_size(), self._words_file)

    def embed_query(self, query: str) -> QueryEmbedding:
        self.load()
        shift = len(self.spec.query_prefix)
        vector, tokens, spans = self._run(self.spec.query_prefix + query[:LONGEST_QUERY_CHARACTERS])
        return QueryEmbedding(vector, tokens, [(max(start - shift, 0), max(end - shift, 0)) for start, end in spans])

    def token_places(self, text: str) -> list[int]:
        """A place in a text for each row of its `token_bits`. A prefix's tokens are at -1."""
        places, offset, prefix = [], 0, self.spec.document_prefix
        for chunk in self._chunks(text):
            offset = text.index(chunk, offset)
            spans = self._splitter.encode(prefix + chunk, add_special_tokens=False).offsets
            places += [offset + end - 1 - len(prefix) if end > len(prefix) else -1 for _, end in spans]
        return places

    def _chunks(self, text: str) -> list[str]:
        offsets = self._splitter.encode(text, add_special_tokens=False).offsets if len(text) > CHUNK_TOKENS else []
        if len(offsets) <= CHUNK_TOKENS:
            return [text]
        # Equal parts, so that no short tail is embedded without its context.
        count = -(-(len(offsets) - CHUNK_OVERLAP_TOKENS) // (CHUNK_TOKENS - CHUNK_OVERLAP_TOKENS))
        edges = np.linspace(0, len(offsets) - CHUNK_OVERLAP_TOKENS, min(count, MOST_CHUNKS) + 1).astype(int)
        return [
            text[offsets[first][0] : offsets[last + CHUNK_OVERLAP_TOKENS - 1][1]] for first, last in pairwise(edges)
        ]

    def _run(self, text: str) -> tuple[Floats, Floats, list[tuple[int, int]]]:
        """One pass of the model gives the text's vector, and its tokens' vectors where the model has them."""
        while len(encoding := self._splitter.encode(text)) > self._most_tokens:
            text = text[: min(encoding.offsets[self._most_tokens - 2][1], len(text) - 1)]
        output = self._model.onnx_embed([text]) if hasattr(self._model, "onnx_embed") else None
        pooled = self._model._post_process_onnx_output(output) if output else self._model.embed([text])
        vector = unit(next(iter(pooled)))
        if output is None or output.model_output.ndim != 3:
            return vector, np.empty((0, len(vector)), np.float32), []
        kept = [index for index, special in enumerate(encoding.special_tokens_mask) if not special]
        offsets = encoding.offsets
        return vector, unit(output.model_output[0][kept]), [offsets[index] for index in kept]

    def _open_model(self) -> Any:
        """A large model has its weights in a file beside it. To ask for one that is not there would fail offline."""
        try:
            return self._open_with([])
        except Exception as error:
            file = self.spec.file or conversion.GRAPH
            if not (weights := [each for each in (f"{file}_data", f"{file}.data") if Path(each).name in str(error)]):
                raise
        return self._open_with(weights)

    def _open_with(self, weights: list[str]) -> Any:
        import_fastembed()
        spec = self.spec
        file, folder = spec.file or conversion.GRAPH, spec.name if spec.name.startswith("/") else None
        if file == conversion.WEIGHTS:
            file, folder = (
                conversion.GRAPH,
                str(conversion.converted(spec.name, self._folder / f"converted-{spec.key}")),
            )
        with FASTEMBED_LOCK:
            from fastembed import TextEmbedding
            from fastembed.common.model_description import ModelSource, PoolingType

            listed = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
            is_built_in = spec.name.lower() in listed and spec.file is None
            name = spec.name if is_built_in else f"mindbus/{spec.key}{'-weights' * bool(weights)}"
            if name.lower() not in listed:
                TextEmbedding.add_custom_model(
                    name,
                    pooling=PoolingType[spec.pooling.upper()],
                    normalization=True,
                    sources=ModelSource(hf=spec.name),
                    dim=0,
                    model_file=file,
                    additional_files=weights,
                )
        model: Any = TextEmbedding(
            name,
            cache_dir=str(self._folder),
            threads=1,
            specific_model_path=folder,
            enable_cpu_mem_arena=False,
        ).model
        return model
