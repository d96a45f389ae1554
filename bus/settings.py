"""The server's settings: `config.toml` in the home, overridden by `MINDBUS_*` variables."""

import os
import tomllib
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mindbus.errors import InvalidInput
from mindbus.home import Home

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# As a `model`, this stands for the model below it.
MULTILINGUAL = "multilingual"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VECTOR_WAIT_SECONDS = 5
# Set by a server for its own worker, which must use the same settings even if the file has changed since.
INHERITED_SETTINGS = "_MINDBUS_SERVER_SETTINGS"


class RankingSettings(BaseModel):
    """Only the ratios of the four weights matter."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    similarity: float = Field(default=35, ge=0)
    activation: float = Field(default=30, ge=0)
    retrievability: float = Field(default=20, ge=0)
    salience: float = Field(default=15, ge=0)
    # How many points of relevance the strongest memory may make up on the weakest.
    strength_points: float = Field(default=2.5, ge=0, le=100)


class LlmSettings(BaseModel):
    """An OpenAI-compatible endpoint, which only dreams use."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    url: str = Field(pattern=r"^https?://")
    model: str
    api_key: str | None = None
    timeout: float = Field(default=60, gt=0, le=3600)
    allow_private: bool = False


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    redis_url: str | None = Field(None, pattern=r"^(redis|rediss|unix)://")
    redis_prefix: str = Field("mindbus", pattern=r"^[\w.-]+$")
    redis_replicas: int = Field(0, ge=0, le=100)
    segments_url: str | None = Field(None, min_length=1)
    qdrant_url: str | None = Field(None, pattern=r"^https?://")
    qdrant_api_key: str | None = None
    model: str = Field(DEFAULT_MODEL, min_length=1)
    model_file: str | None = None
    model_pooling: Literal["mean", "cls"] = "mean"
    query_prefix: str = ""
    document_prefix: str = ""
    reranker: str | None = None
    vector_wait_seconds: float = Field(VECTOR_WAIT_SECONDS, ge=0, le=3600)
    ranking: RankingSettings = Field(default_factory=RankingSettings)
    llm: LlmSettings | None = None
    # Projects or folders. These two are read anew for each use.
    capture_leaves_out: list[str] = Field(default_factory=list)
    capture_visibility: Literal["shared", "private"] = "shared"
    rate_limits: bool = True
    lease_guard: Literal["stop", "warn"] = "stop"
    wake_budget: int = Field(10, ge=0, le=1000)
    dream_every_hours: float = Field(24, ge=0, le=1e6)
    dream_after_idle_minutes: float = Field(10, ge=0, le=1e6)
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("mindbus"))


def load_settings(home: Home) -> Settings:
    if inherited := os.environ.get(INHERITED_SETTINGS):
        return Settings.model_validate_json(inherited)
    try:
        values = tomllib.loads(home.config.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        values = {}
    except (OSError, ValueError) as error:
        raise InvalidInput(f"Cannot read {home.config} as UTF-8 TOML: {error}. Correct or remove it.") from error
    variables = {name: f"MINDBUS_{name.upper()}" for name in Settings.model_fields}
    overrides = {name: os.environ[variable] for name, variable in variables.items() if os.environ.get(variable)}
    try:
        settings = Settings.model_validate(values | overrides)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        source = variables[name] if name in overrides else f"`{name}` in {home.config}"
        cause = "No such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise InvalidInput(f"{source}: {cause}. Correct or remove it.") from None
    place = settings.segments_url
    place = str(home.path / Path(place).expanduser()) if place and "://" not in place else place
    return settings.model_copy(update={"cache_dir": home.path / settings.cache_dir.expanduser(), "segments_url": place})


def forget_outside_servers() -> None:
    """For a process that is about to make a store of its own, which must not write to a real one's servers."""
    for variable in ("MINDBUS_REDIS_URL", "MINDBUS_QDRANT_URL", "MINDBUS_SEGMENTS_URL", "MINDBUS_REDIS_REPLICAS"):
        os.environ.pop(variable, None)
