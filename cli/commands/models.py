"""`mindbus model`: which model embeds, and changing it while recall goes on."""

import os
import sys
import time
from typing import Annotated, Any

import typer

from mindbus.cli.calling.progress import progress
from mindbus.cli.calling.session import Session
from mindbus.cli.commands.options import OutputOption
from mindbus.cli.setup.edits import edit_document
from mindbus.client.launcher import restart_server
from mindbus.errors import InvalidInput, Unavailable
from mindbus.settings import DEFAULT_MODEL, MULTILINGUAL, Settings, load_settings

LOOK_EVERY_SECONDS = 0.3
_NAMES = {"default": DEFAULT_MODEL, "english": DEFAULT_MODEL, MULTILINGUAL: MULTILINGUAL}
# What was set for one model is wrong for another.
_OF_A_MODEL = ("model", "model_file", "model_pooling", "query_prefix", "document_prefix")


def model(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(help="multilingual, or english for the default. Without one, show the model.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Follow the progress until every memory is embedded anew.")] = True,
    output: OutputOption = None,
) -> None:
    """Change the embedding model. Recall goes on with the earlier one until every memory is embedded anew."""
    session = Session.of(context, output)
    if name is not None:
        _change(session, name)
    report = session.call("status")
    if name is not None and wait:
        report = _follow(session, report)
    session.show("model", {"model": report["model"], "backlog": _backlog(report), "warnings": report["warnings"]})


def _change(session: Session, name: str) -> None:
    from mindbus.projections.vectors.embedder import Embedder, ModelSpec

    if not (chosen := _NAMES.get(name.strip().lower())):
        raise InvalidInput(
            f"There is no model {name!r}. Name multilingual or english; set any other as `model` in "
            f"{session.home.config}."
        )
    if overriding := [each for each in map("MINDBUS_{}".format, map(str.upper, _OF_A_MODEL)) if os.environ.get(each)]:
        raise InvalidInput(f"{overriding[0]} is set, and would override this. Unset it, and run the command again.")

    def choose(settings: Any) -> None:
        for each in _OF_A_MODEL:
            settings.pop(each, None)
        if chosen != DEFAULT_MODEL:
            settings["model"] = chosen

    home, spec = session.home, ModelSpec.of(Settings.model_validate({"model": chosen}), session.home.path)
    home.create()
    cache_dir = load_settings(home).cache_dir
    # First, so that a download that fails changes nothing.
    print(f"Loading {spec.name}. The first time, it is downloaded.", file=sys.stderr)
    Embedder(spec, cache_dir).load()
    change = edit_document(home.config, choose)
    change.apply()
    if change.before != change.after or session.call("status")["model"] != spec.name:
        restart_server(home)


def _follow(session: Session, report: dict[str, Any]) -> dict[str, Any]:
    total = 0
    with progress() as show:
        while (left := _backlog(report)) or len(report["projections"]) > 2:
            if problem := report["projections"][1]["problem"]:
                raise Unavailable(f"The model is set, but embedding is held up: {problem}")
            total = max(total, left)
            show("embedding", total - left, total)
            time.sleep(LOOK_EVERY_SECONDS)
            report = session.call("status")
    return report


def _backlog(report: dict[str, Any]) -> int:
    return int(report["projections"][1]["backlog"])
