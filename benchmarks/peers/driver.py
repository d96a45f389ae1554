"""Measures one system, in that system's own environment: `python driver.py SYSTEM JOB FOLDER` prints a line a size."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Protocol

TIMED_WRITES = 200
WRITES_THEN_SEARCHED = 20
TOP_K = 10


class System(Protocol):
    def add(self, text: str) -> None: ...

    def search(self, query: str) -> list[str]: ...

    def load(self, texts: list[str]) -> None:
        """Returns once all are searchable."""
        for text in texts:
            self.add(text)


class Mindbus(System):
    def __init__(self, folder: Path, job: dict) -> None:
        from mindbus import connect

        self._bus = connect("benchmark", home=folder)

    def add(self, text: str) -> None:
        self._bus.remember(text)

    def search(self, query: str) -> list[str]:
        return [hit.content for hit in self._bus.recall(query, top_k=TOP_K)]

    def load(self, texts: list[str]) -> None:
        from benchmarks.support import wait_until_indexed, wait_until_quiet

        for start in range(0, len(texts), 1000):
            self._bus.remember_many(texts[start : start + 1000])
        wait_until_indexed(self._bus)
        wait_until_quiet(self._bus)


class Mem0(System):
    def __init__(self, folder: Path, job: dict) -> None:
        # It builds an LLM client even though `infer=False` never calls one.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder), OPENAI_API_KEY="unused")
        os.environ.update(FASTEMBED_CACHE_PATH=job["models"], ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
        from mem0 import Memory

        source, size = ModelSource(hf=job["model"]), 384
        TextEmbedding.add_custom_model("same", PoolingType.MEAN, True, source, size, job["model_file"])
        qdrant = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": size}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": qdrant},
                "embedder": {"provider": "fastembed", "config": {"model": "same", "embedding_dims": size}},
                "history_db_path": str(folder / "history.db"),
            }
        )

    def add(self, text: str) -> None:
        self._memory.add(text, agent_id="benchmark", infer=False)

    def search(self, query: str) -> list[str]:
        found = self._memory.search(query, top_k=TOP_K, filters={"agent_id": "benchmark"})
        return [each["memory"] for each in found["results"]]


class Brainctl(System):
    def __init__(self, folder: Path, job: dict) -> None:
        from agentmemory import Brain, _impl

        # On SQLite 3.40 its default search breaks its own index. Without that, `search` takes its plain FTS path.
        del _impl.cmd_search
        self._brain = Brain(str(folder / "brain.db"))

    def add(self, text: str) -> None:
        self._brain.remember(text)

    def search(self, query: str) -> list[str]:
        return [each["content"] for each in self._brain.search(query, limit=TOP_K)]


def measure(system: System, texts: list[str], questions: list[dict]) -> dict:
    """Adds the texts, timing the last of them, and then asks."""
    timed = texts[-TIMED_WRITES - WRITES_THEN_SEARCHED :]
    system.load(texts[: -len(timed)])
    times: dict[str, list[float]] = {"add": [], "add and find": [], "search": []}
    for text in timed[:TIMED_WRITES]:
        began = time.perf_counter()
        system.add(text)
        times["add"].append(time.perf_counter() - began)
    system.load([])
    for text in timed[TIMED_WRITES:]:
        began = time.perf_counter()
        system.add(text)
        system.search(text)
        times["add and find"].append(time.perf_counter() - began)
    shares = []
    for question in questions:
        began = time.perf_counter()
        found = system.search(question["query"])
        times["search"].append(time.perf_counter() - began)
        shares.append(len({*found} & {*question["evidence"]}) / len({*question["evidence"]}))
    return {"seconds": times, "recall": sum(shares) / len(shares)}


def main(name: str, job_file: str, folder: str) -> None:
    job = json.loads(Path(job_file).read_text())
    system = {"mindbus": Mindbus, "mem0": Mem0, "brainctl": Brainctl}[name](Path(folder), job)
    for stored, size in zip([0, *job["sizes"]], job["sizes"], strict=False):
        print(json.dumps({"size": size} | measure(system, job["texts"][stored:size], job["questions"])), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
