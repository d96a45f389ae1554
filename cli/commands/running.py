"""Commands that run, inspect and end a home's processes."""

import os
from typing import Annotated, Any

import typer

from mindbus.cli.calling.session import Session
from mindbus.cli.commands.options import OutputOption, ToolSet, ToolSetOption
from mindbus.client.launcher import ensure_server, restart_server
from mindbus.client.processes import ProcessLock, list_processes, stop_processes
from mindbus.errors import MindbusError


def serve(
    context: typer.Context,
    http: Annotated[
        bool, typer.Option("--http", help="Also serve MCP and REST over TCP, to holders of a token.")
    ] = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 picks a free one.")] = 8765,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A further host name that requests may be addressed to.")
    ] = None,
    allow_origin: Annotated[list[str] | None, typer.Option(help="A further Origin that requests may carry.")] = None,
    tools: ToolSetOption = ToolSet.core,
    report_to: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run the server in the foreground. Otherwise the first client starts it in the background."""
    # Recall multiplies small matrices, where more threads cost more than they save. Set before NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from mindbus.workers.server.lifecycle import serve

    home, gateway = Session.of(context).home, None
    if http:
        from mindbus.cli.http.gateway import open_gateway

        gateway = open_gateway(home, host, port, allow_host or [], allow_origin or [], tools)

    def dashboard(port: int) -> str:
        from mindbus.cli.ui.dashboard import dashboard_of

        return dashboard_of(home).link(port)

    def resume_dashboard() -> None:
        if home.dashboard.exists():
            from mindbus.cli.ui.dashboard import dashboard_of

            dashboard_of(home).resume()

    serve(home, report_to, gateway, dashboard, resume_dashboard)


def worker(
    context: typer.Context,
    burst: Annotated[bool, typer.Option("--burst", help="End when no job is left.")] = False,
    only: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run an RQ worker for dreams, embedding and this home's jobs. Otherwise the server starts one as needed."""
    from mindbus.settings import load_settings
    from mindbus.workers.jobs.queues import work

    home = Session.of(context).home
    home.create()
    settings = load_settings(home)
    if not settings.redis_url and not burst:
        ensure_server(home)
    work(home, settings, burst=burst, only=only)


def status(context: typer.Context, output: OutputOption = None) -> None:
    """Show the processes, the log's length, and each projection's lag and what it set aside. Starts nothing."""
    session = Session.of(context, output)
    report = current_status(session)
    session.show("status", report)
    if report["state"] == "unresponsive":
        raise typer.Exit(1)


def stop(context: typer.Context, output: OutputOption = None) -> None:
    """Stop this home's server, worker and Redis. The next call starts them again."""
    session = Session.of(context, output)
    session.show("stop", {"stopped": stop_processes(session.home)})


def restart(context: typer.Context, output: OutputOption = None) -> None:
    """Start the server afresh, to take up new settings or to replace one that hangs."""
    session = Session.of(context, output)
    restart_server(session.home)
    session.show("status", session.call("status"))


def current_status(session: Session) -> dict[str, Any]:
    processes = list_processes(session.home)
    server = next((process for process in processes if process.role == "server"), None)
    state, warning = "stopped", None
    if server and server.state == "suspended":
        state, warning = "unresponsive", f"The server (pid {server.pid}) is suspended. Run `mindbus restart`."
    elif server:
        try:
            return session.peek("status")
        except TimeoutError:
            state, warning = "unresponsive", f"The server (pid {server.pid}) does not answer. Run `mindbus restart`."
        except OSError:
            state = "starting"
        except MindbusError as error:
            state, warning = "degraded", str(error)
    elif processes or ProcessLock(session.home, "server").is_stale():
        warning = "The server ended without cleaning up; its pid file is stale. The next call starts a new one."
    from mindbus.families.status import StoreStatus

    report = StoreStatus(
        state=state, home=str(session.home.path), processes=processes, warnings=[warning] if warning else []
    )
    return report.model_dump(mode="json")
