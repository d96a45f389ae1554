"""`mindbus ui`."""

import webbrowser
from typing import Annotated

import typer

from mindbus.cli.calling.session import Session

Opening = Annotated[bool, typer.Option("--open/--no-open", help="Open the link in a browser, or only print it.")]


def ui(
    context: typer.Context,
    opens: Opening = True,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. Default: the last one, or a free one.")
    ] = 0,
) -> None:
    """Open the dashboard: what the agents know, say and do. Its link signs in once, as the store's owner."""
    show_dashboard(Session.of(context).home_path, port, opens=opens)


def show_dashboard(home: str | None, port: int, *, opens: bool) -> None:
    url = Session(home, as_owner=True).call("open_dashboard", port=port)["url"]
    print(url, flush=True)
    if opens:
        webbrowser.open(url)
