"""mindbus and its peers, back to back on the same text: `python -m benchmarks.peers DATA [--sizes N ...]`."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import datasets
from benchmarks.recall_speed import distinct_memories
from benchmarks.support import print_table, scratch_home
from mindbus.projections.vectors.embedder import ModelSpec
from mindbus.settings import Settings

PACKAGES = {"mem0": ["mem0ai==2.2.1", "fastembed"], "brainctl": ["brainctl==2.8.0"]}
QUESTIONS = 150
HEADINGS = ["Memories", "System", "Add, ms", "Add, then search, ms", "Search, ms", "Recall@10"]


def job_of(data: Path, sizes: list[int]) -> dict:
    """The same questions at every size, so only those whose evidence is in the smallest store."""
    conversations = [each for each in datasets.load(data) if each.family == "locomo"]
    if not conversations:
        raise SystemExit(f"{data} holds no LoCoMo conversation.")
    texts: dict[str, None] = {}
    for memory in distinct_memories(conversations):
        texts[memory["content"].strip()] = None
        if len(texts) == sizes[-1]:
            break
    earliest, questions = {*list(texts)[: sizes[0]]}, []
    for each in conversations:
        text_of = {memory["ref"]: memory["content"].strip() for memory in each.memories}
        for question in each.questions:
            if (evidence := [text_of[ref] for ref in question["evidence"]]) and {*evidence} <= earliest:
                questions.append({"query": question["query"], "evidence": evidence})
    random.Random(0).shuffle(questions)
    settings = Settings()
    model = ModelSpec.of(settings, Path())
    shared = {"models": str(settings.cache_dir / "models"), "model": model.name, "model_file": model.file}
    return shared | {"sizes": sizes, "texts": list(texts), "questions": questions[:QUESTIONS]}


def python_of(system: str, environments: Path) -> Path:
    if system == "mindbus":
        return Path(sys.executable)
    python = environments / system / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environments / system], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *PACKAGES[system]], check=True)
    return python


def run(system: str, python: Path, job_file: Path, seconds: float) -> dict[int, dict]:
    """The sizes that it got through in time."""
    with scratch_home() as folder:
        command = [python, "-m", "benchmarks.peers.driver", system, job_file, folder]
        try:
            output = subprocess.run(command, stdout=subprocess.PIPE, timeout=seconds, check=True).stdout
        except subprocess.TimeoutExpired as expiry:
            output = expiry.stdout or b""
    return {result["size"]: result for result in map(json.loads, output.splitlines())}


def cells(result: dict | None) -> list[object]:
    if result is None:
        return ["out of time", "", "", ""]
    add, both, search = ([1000 * each for each in times] for times in result["seconds"].values())
    return [spread(add), f"{statistics.median(both):.1f}", spread(search), result["recall"]]


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=100, method='inclusive')[98]:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--minutes", type=float, default=30, help="the time that each system is given")
    parser.add_argument("--environments", type=Path, default=Settings().cache_dir / "peers")
    arguments = parser.parse_args()
    sizes = sorted(arguments.sizes)
    pythons = {system: python_of(system, arguments.environments) for system in ("mindbus", *PACKAGES)}
    with tempfile.TemporaryDirectory() as folder:
        job_file = Path(folder, "job.json")
        job_file.write_text(json.dumps(job_of(arguments.data, sizes)))
        results = {system: run(system, python, job_file, 60 * arguments.minutes) for system, python in pythons.items()}
    print_table(HEADINGS, [[f"{size:,}", name, *cells(results[name].get(size))] for size in sizes for name in results])


if __name__ == "__main__":
    main()
