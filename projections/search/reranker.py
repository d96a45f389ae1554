"""An optional cross-encoder, which reads the query and each of the best memories together."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mindbus.errors import describe
from mindbus.projections.vectors.embedder import FASTEMBED_LOCK, import_fastembed

READ_CHARACTERS = 2000
LARGEST_LOGIT = 10.0


class Reranker:
    """Loads in the background, so that a download holds up no recall."""

    def __init__(self, name: str, cache_dir: Path) -> None:
        self.name = name
        self.problem: str | None = "it is still loading"
        self._model: Any = None
        self._loading = threading.Thread(target=self._load, args=(cache_dir / "models",), name="reranker", daemon=True)
        self._loading.start()

    def wait_until_loaded(self, seconds: float) -> bool:
        self._loading.join(seconds)
        return self.problem is None

    def judge(self, query: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text: above 0 if it seems to answer the query."""
        logits = self._model.rerank(query, [text[:READ_CHARACTERS] for text in texts], batch_size=1)
        return [max(-LARGEST_LOGIT, min(float(logit), LARGEST_LOGIT)) for logit in logits]

    def _load(self, folder: Path) -> None:
        try:
            import_fastembed()
            with FASTEMBED_LOCK:
                from fastembed.common.model_description import ModelSource
                from fastembed.rerank.cross_encoder import TextCrossEncoder

                if self.name.lower() not in {
                    each["model"].lower() for each in TextCrossEncoder.list_supported_models()
                }:
                    TextCrossEncoder.add_custom_model(self.name, sources=ModelSource(hf=self.name))
            local = self.name if Path(self.name).is_absolute() else None
            self._model = TextCrossEncoder(self.name, cache_dir=str(folder), threads=1, specific_model_path=local)
            self.problem = None
        except Exception as error:
            self.problem = f"it cannot be loaded ({describe(error):.200}). Check the `reranker` setting, and restart"
