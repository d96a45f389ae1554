"""Embedding for a server on any host. The job names events, so that no text waits in a queue."""

from base64 import b64decode, b64encode
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np

from mindbus.families.memories import MemoryStored
from mindbus.log.event_log import EventLog
from mindbus.projections.text.terms import text_hash
from mindbus.projections.vectors.embedder import CORES, Embedder, Embedding, ModelSpec
from mindbus.workers.jobs.queues import JobContext, job

_embedder = cache(Embedder)


@job
def embedding_job(context: JobContext, model: str, positions: list[int]) -> dict[str, Any]:
    """By each text's hash, what `unpacked` reads. A worker that is set to another model gives nothing."""
    spec = ModelSpec.of(context.settings, context.home.path)
    if spec.key != model:
        return {}
    with closing(EventLog.of(context.home, context.settings)) as log:
        events = [record.event for record in log.records_at(positions)]
    texts = [event.content for event in events if isinstance(event, MemoryStored) and event.content]
    embeddings = _embedder(spec, context.settings.cache_dir).embed_many(texts, CORES)
    return {text_hash(text).hex(): _packed(each) for text, each in embeddings.items() if isinstance(each, Embedding)}


def _packed(embedding: Embedding) -> list[Any]:
    return [[array.shape, b64encode(array.tobytes()).decode()] for array in (embedding.vectors, embedding.token_bits)]


def unpacked(result: dict[str, Any]) -> dict[bytes, Embedding]:
    def array(shape: list[int], packed: str, kind: type) -> Any:
        return np.frombuffer(b64decode(packed), kind).reshape(shape)

    return {
        bytes.fromhex(key): Embedding(array(vectors[0], vectors[1], np.float32), array(bits[0], bits[1], np.uint8))
        for key, (vectors, bits) in result.items()
    }
