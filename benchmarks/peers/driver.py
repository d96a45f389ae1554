"""One system, in that system's own environment. It reads a call on each line, and prints the answer on one."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


class System:
    def add(self, text: str) -> None:
        raise NotImplementedError

    def search(self, query: str, top_k: int) -> list[str]:
        raise NotImplementedError

    def load(self, memories: list[dict]) -> float:
        """Gives the seconds until all were searchable."""
        return sum(self.adds([memory["content"] for memory in memories])) / 1000

    def settle(self) -> None:
        """Wait for any work that goes on after a write, which would else slow the next system."""

    def read_any_language(self) -> None:
        """Only mindbus has a command for this."""

    def adds(self, texts: list[str]) -> list[float]:
        return [_timed(self.add, text)[0] for text in texts]

    def searches(self, queries: list[str], top_k: int = 10) -> list[tuple[float, list[str]]]:
        return [_timed(self.search, query, top_k) for query in queries]

    def burst(self, texts: list[str], queries: list[str]) -> tuple[list[float], list[tuple[float, list[str]]]]:
        return self.adds(texts), self.searches(queries)


def _timed(work, *arguments):
    began = time.perf_counter()
    result = work(*arguments)
    return 1000 * (time.perf_counter() - began), result


class Mindbus(System):
    def __init__(self, folder: Path, job: dict) -> None:
        from mindbus import connect

        self._bus, self._folder = connect("benchmark", home=folder), folder
        self._bus.recall("warm up")

    def add(self, text: str) -> None:
        self._bus.remember(text)

    def search(self, query: str, top_k: int) -> list[str]:
        return [hit.content for hit in self._bus.recall(query, top_k=top_k)]

    def load(self, memories: list[dict]) -> float:
        began = time.monotonic()
        for start in range(0, len(memories), 1000):
            self._bus.remember_many(memories[start : start + 1000])
        while self._bus.status().projections[1].backlog:
            time.sleep(0.1)
        return time.monotonic() - began

    def settle(self) -> None:
        from benchmarks.support import wait_until_indexed, wait_until_quiet

        wait_until_indexed(self._bus)
        # A larger store has jobs that start by themselves.
        if self._bus.status().log_length > 5000:
            wait_until_quiet(self._bus, 12)

    def read_any_language(self) -> None:
        command = [Path(sys.executable).with_name("mindbus"), "--home", self._folder, "model", "multilingual"]
        subprocess.run(command, check=True, capture_output=True)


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

    def search(self, query: str, top_k: int) -> list[str]:
        found = self._memory.search(query, top_k=top_k, filters={"agent_id": "benchmark"})
        return [each["memory"] for each in found["results"]]


class Brainctl(System):
    def __init__(self, folder: Path, job: dict) -> None:
        from agentmemory import Brain, _impl

        # On SQLite 3.40 its default search breaks its own index. Without that, `search` takes its plain FTS path.
        del _impl.cmd_search
        self._brain = Brain(str(folder / "brain.db"))

    def add(self, text: str) -> None:
        self._brain.remember(text)

    def search(self, query: str, top_k: int) -> list[str]:
        return [each["content"] for each in self._brain.search(query, limit=top_k)]


def main(name: str, folder: str, job: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    system = {"mindbus": Mindbus, "mem0": Mem0, "brainctl": Brainctl}[name](Path(folder), json.loads(job))
    for method, *arguments in map(json.loads, sys.stdin):
        print(json.dumps(getattr(system, method)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
