"""Which seat a call is from. A window's hooks, its MCP server and its shell all find the same one."""

import sqlite3
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mindbus.client.headers import pid_namespace
from mindbus.client.repository import find_worktree
from mindbus.core.limits import check_seat_name
from mindbus.core.times import HOUR
from mindbus.errors import InvalidInput, StorageFull
from mindbus.families.agents import AgentActive
from mindbus.families.seats import SeatMoved
from mindbus.projections.families import seats
from mindbus.projections.store.view import View
from mindbus.workers.rules.deciding import just
from mindbus.workers.rules.seats import Arrival, end_seat, is_settled, own_seat, sit, sit_under, subagent_seat
from mindbus.workers.runtime import windows
from mindbus.workers.runtime.call import Call, checkout_at
from mindbus.workers.runtime.callers import Whereabouts
from mindbus.workers.runtime.projects import project_at

# Codex's windows share a daemon. Gemini CLI does not say which calls are a subagent's, but waits while one runs.
SHARING_A_PROCESS, WAITING_FOR_SUBAGENTS = "codex", "gemini"
TAKING_NO_CONTEXT_BEFORE_A_TOOL = ("gemini",)
ONE_WINDOW_A_PROCESS = ("claude-code", "gemini")
# A seat is noted as active this often, so that other hosts can tell it from one whose host is gone.
SIGN_OF_LIFE = HOUR // 4


def seated(call: Call, host: str) -> Call:
    """The same call from its seat, which is taken now if it is new."""
    stated = call.caller.whereabouts
    if stated is None:
        return call
    if stated.namespace != pid_namespace():
        stated = stated.model_copy(update={"pid": None})
    may_write = not stated.only_finds
    row = _window_around(call, stated, host) if stated.caller not in ("hook", "mcp") else None
    # On a full disk, reading goes on without a seat.
    with suppress(StorageFull):
        if not row and (arrival := _arrival(stated, host)):
            row = _found(call, arrival, may_write)
            if row and stated.is_alone:
                _end_subagents(call, row)
            elif row:
                row = _acting_under(call, row, arrival, may_write)
        if row and may_write:
            call.last_calls[row["address"]] = call.now()
            row = _followed(
                call, row, goes_by_folder=stated.caller == "hook" or (stated.caller == "program" and not row["window"])
            )
    return call.from_seat(row) if row else call


def _arrival(stated: Whereabouts, host: str) -> Arrival | None:
    process = windows.process_at(stated.pid) if stated.pid else None
    if stated.caller not in ("hook", "mcp"):
        try:
            name = stated.name and check_seat_name(stated.name)
        except ValueError as error:
            raise InvalidInput(f"seat: {error}.") from None
        # A command ends at once, so its seat cannot end with it.
        return Arrival(host, name=name, process=process if stated.caller == "program" else None) if name else None
    window = windows.window_above(stated.pid, or_itself=stated.caller == "hook") if stated.pid else None
    is_known = bool(window and window.is_known_client)
    return Arrival(
        host,
        is_window=True,
        window=window.process if window else None,
        process=window.process if window and (is_known or stated.caller == "hook") else process,
        continues=stated.continues or (is_known and stated.client in ONE_WINDOW_A_PROCESS),
        shares_process=stated.client == SHARING_A_PROCESS and is_known,
        keeps_to_project=stated.is_teamed,
        **stated.model_dump(include={"name", "client", "session", "subagent", "role"}),
    )


def _found(call: Call, arrival: Arrival, may_write: bool) -> sqlite3.Row | None:
    with call.view() as view:
        row = own_seat(view, arrival)
    # A late step's window may have gone, and with it the seat.
    may_begin = may_write and (not arrival.is_window or bool(arrival.window) or not call.caller.is_late)
    is_sure = row and is_settled(row, arrival) and (arrival.is_window or row["process"] in (None, arrival.process))
    if may_begin and not is_sure and (arrival.session or arrival.window or not arrival.is_window):
        end_departed(call, arrival.host, call.agent)
        folder = _folder(call, None)
        if arrival.shares_process and arrival.window and (worktree := checkout_at(folder).worktree):
            arrival = replace(arrival, process=windows.only_terminal(arrival.window, Path(worktree)) or arrival.process)
        taken = call.commit(
            sit, arrival, checkout_at(folder), folder and str(find_worktree(folder) or folder), part="seat"
        )
        row = _row(call, taken.id)
    return row


def _end_subagents(call: Call, row: sqlite3.Row) -> None:
    """One that was interrupted does not tell of its end."""
    with call.view(catch_up=False) as view:
        own = [each for each in seats.live(view, call.agent) if each["parent"] == row["address"]]
    for each in own:
        call.commit(end_seat, each["address"], each["process"], "left", part=f"left {each['address']}")


def _acting_under(call: Call, row: sqlite3.Row, arrival: Arrival, may_write: bool) -> sqlite3.Row | None:
    if not (arrival.subagent or row["client"] == WAITING_FOR_SUBAGENTS):
        return row
    with call.view(catch_up=False) as view:
        subagent = subagent_seat(view, row["address"], arrival.subagent)
    if subagent or not arrival.subagent:
        return subagent or row
    return _row(call, call.commit(sit_under, row, arrival, part="subagent").id) if may_write else None


def _window_around(call: Call, stated: Whereabouts, host: str) -> sqlite3.Row | None:
    """The seat in whose shell a command runs: the innermost, if one client was started from another."""
    with call.view(catch_up=False) as view:
        live = [
            row for row in seats.live(view, None if stated.caller == "guard" else call.agent) if row["host"] == host
        ]
    if not any(row["window"] for row in live):
        return None
    ancestors = windows.ancestors_of(stated.pid) if stated.pid else []
    by_process = [row for row in live if row["window"] in ancestors and row["client"] != SHARING_A_PROCESS]
    by_session = [row for row in live if stated.session and row["session"] == stated.session]
    depths = {process: depth for depth, process in enumerate(ancestors)}
    nearest = min(by_session + by_process, key=lambda row: depths.get(row["window"] or row["process"], 0), default=None)
    return (
        nearest if nearest and stated.name in (None, nearest["label"], nearest["address"].rpartition("/")[2]) else None
    )


def _followed(call: Call, row: sqlite3.Row, *, goes_by_folder: bool) -> sqlite3.Row | None:
    """Note where the seat works now. A step outside any repository leaves it where it was."""
    folder = _folder(call, None if goes_by_folder else row)
    folder = folder if checkout_at(folder).worktree else _folder(call, row)
    place = {"project": project_at(call, folder), **checkout_at(folder)._asdict()}
    if any(row[name] != value for name, value in place.items()) and not call.caller.is_late:
        call.commit(just, SeatMoved(seat=row["address"], **place), part="move")
        return _row(call, row["address"])
    if row["seen_at"] < call.now() - SIGN_OF_LIFE:
        call.commit(just, AgentActive(seat=row["address"]), part="alive")
    return row


def _folder(call: Call, row: sqlite3.Row | None) -> Path | None:
    named = (row and row["worktree"]) or call.caller.directory
    return Path(named) if named else None


def _row(call: Call, address: str) -> sqlite3.Row | None:
    with call.view() as view:
        return seats.at_address(view, address)


def departed(view: View, host: str, agent: str | None = None) -> list[sqlite3.Row]:
    """The windows and programs of this host whose process has ended."""
    here = [row for row in seats.live(view, agent) if row["host"] == host and row["process"] and not row["parent"]]
    return [row for row in here if not windows.is_running(row["process"])]


def end_departed(call: Call, host: str, agent: str | None = None) -> None:
    with call.view(catch_up=False) as view:
        gone = departed(view, host, agent)
    for row in gone:
        call.commit(end_seat, row["address"], row["process"], "gone", part=f"gone {row['address']}")
