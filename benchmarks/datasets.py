"""Recall data: a folder of NAME.memories.jsonl and NAME.questions.jsonl, or LoCoMo's own locomo10.json."""

import json
import lzma
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

NOTES = Path(__file__).with_name("data")
LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass(frozen=True)
class Dataset:
    name: str
    memories: list[dict]
    questions: list[dict]

    @property
    def family(self) -> str:
        """Files such as locomo-26 and locomo-41 are scored together."""
        return re.sub(r"[-_]?\d+$", "", self.name)

    @property
    def to_store(self) -> list[dict]:
        return [{name: each.get(name) for name in ("content", "thread", "occurred_at")} for each in self.memories]

    def category(self, question: dict) -> str:
        category = question.get("category", "all")
        return LOCOMO_CATEGORIES.get(category, str(category)) if self.family == "locomo" else str(category)


def load(path: Path) -> list[Dataset]:
    if path.is_file():
        return [_from_locomo(sample) for sample in json.loads(path.read_text(encoding="utf-8"))]
    names = sorted(file.name.removesuffix(".memories.jsonl") for file in path.glob("*.memories.jsonl"))
    if not names:
        raise SystemExit(f"{path} holds no NAME.memories.jsonl. Name such a folder, or locomo10.json.")
    return [
        Dataset(name, _lines(path / f"{name}.memories.jsonl"), _lines(path / f"{name}.questions.jsonl"))
        for name in names
    ]


def long_conversations(folder: Path) -> list[Dataset]:
    """LongMemEval's short set, if the folder has it: a store for each question, which names its `threads`."""
    if not (file := folder / "lme-short.jsonl.xz").exists():
        return []
    with lzma.open(file) as lines:
        return [Dataset(each["name"], each["memories"], each["questions"]) for each in map(json.loads, lines)]


def names_all_threads(question: dict, threads_of_hits: list[str]) -> bool:
    """All@5: whether the first five threads that the hits name hold all of the evidence."""
    return {*question["threads"]} <= {*list(dict.fromkeys(threads_of_hits))[:5]}


def _lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8-sig") as file:
        return [json.loads(line) for line in file if line.strip()]


def _from_locomo(sample: dict) -> Dataset:
    """One memory a turn, with its image's caption. Adversarial questions have no answer to find, and are left out."""
    conversation, memories = sample["conversation"], []
    sessions = [name for name in conversation if re.fullmatch(r"session_\d+", name)]
    for session in sorted(sessions, key=lambda name: int(name.partition("_")[2])):
        began = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for number, turn in enumerate(conversation[session]):
            caption = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            memories.append(
                {
                    "ref": turn["dia_id"],
                    "content": f"{turn['speaker']}: {turn['text']}{caption}",
                    "thread": session,
                    "occurred_at": (began + timedelta(seconds=number)).isoformat(),
                }
            )
    refs = {memory["ref"] for memory in memories}
    questions = [
        {"query": each["question"], "evidence": evidence, "category": each["category"]}
        for each in sample["qa"]
        if each["category"] in LOCOMO_CATEGORIES
        and (evidence := [ref for ref in re.findall(r"D\d+:\d+", " ".join(each["evidence"])) if ref in refs])
    ]
    return Dataset(sample["sample_id"].replace("conv", "locomo"), memories, questions)
