"""The options that every command shares, and what a command does with them."""

import json
import sys
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any

import typer

from mindbus.cli.escaping import safe
from mindbus.cli.outlines import outlines
from mindbus.client.transport import Transport
from mindbus.core.limits import OWNER
from mindbus.home import Home

PEEK_SECONDS = 4


class Output(StrEnum):
    text = "text"
    json = "json"
    compact = "compact"
    oneline = "oneline"


class ToolSet(StrEnum):
    core = "core"
    cerebro = "cerebro"
    brain = "brain"
    brainctl = "brainctl"
    all = "all"


ToolSetOption = Annotated[
    ToolSet, typer.Option(help="Which MCP tools to list. The others stay reachable through call_tool.")
]
_AGENT_HELP = "Act as this agent. Default: MINDBUS_AGENT, else 'default'."
_OUTPUT_HELP = "Default: text on a terminal, else json. compact is JSON on one line; oneline, a line for each item."
AgentOption = Annotated[str | None, typer.Option("--agent", "-a", help=_AGENT_HELP)]
OutputOption = Annotated[Output | None, typer.Option("--output", "-o", help=_OUTPUT_HELP)]
# For a command whose own flags take the short forms.
LongAgentOption = Annotated[str | None, typer.Option("--agent", help=_AGENT_HELP)]
LongOutputOption = Annotated[Output | None, typer.Option("--output", help=_OUTPUT_HELP)]


@dataclass
class Session:
    home_path: str | None = None
    agent: str | None = None
    chosen_output: Output | None = None
    as_owner: bool = False

    @classmethod
    def of(cls, context: typer.Context, output: Output | None = None, agent: str | None = None) -> "Session":
        """Options given after the command override those given before it."""
        session = context.ensure_object(cls)
        session.chosen_output = output or session.chosen_output
        session.agent = agent or session.agent
        return session

    @property
    def output(self) -> Output:
        return self.chosen_output or (Output.text if sys.stdout.isatty() else Output.json)

    @cached_property
    def home(self) -> Home:
        return Home(self.home_path)

    @cached_property
    def transport(self) -> Transport:
        transport = Transport(self.home, self.agent)
        return transport.acting_as(OWNER) if self.as_owner else transport

    def call(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        return dict(json.loads(self.transport.call(outlines()[operation], arguments)))

    def peek(self, operation: str) -> dict[str, Any]:
        """Ask a server that is running, briefly. Raises OSError if there is none, or it does not answer."""
        return dict(json.loads(self.transport.peek(outlines()[operation], PEEK_SECONDS)))

    def show(self, name: str, reply: dict[str, Any]) -> None:
        if self.output is Output.text:
            from mindbus.cli.rendering import render

            render(name, reply)
        elif self.output is Output.oneline and "items" in reply:
            for item in reply["items"]:
                print(_one_line(item))
            self.print_asides(reply)
        else:
            self.print_json(reply)

    def print_json(self, value: object) -> None:
        layout: dict[str, Any] = {"indent": 2} if self.output is Output.json else {"separators": (",", ":")}
        print(json.dumps(value, ensure_ascii=False, **layout))

    def print_asides(self, reply: dict[str, Any]) -> None:
        """What a reply says besides its items, when only they go to standard output."""
        asides = [f"warning: {text}" for text in reply.get("warnings", [])]
        asides += [f"trigger: {each['action']}" for each in reply.get("triggered", [])]
        asides += [f"{reply['omitted']:,} more left out; raise --limit to see them."] if reply.get("omitted") else []
        for aside in asides:
            print(safe(" ".join(aside.split())), file=sys.stderr)


def _one_line(item: dict[str, Any]) -> str:
    sorts, texts = ("kind", "event_type", "entity_type", "status"), ("content", "summary", "title", "name", "goal")
    picked = [next((item[name] for name in names if item.get(name)), None) for names in (["id"], sorts, texts)]
    line = " | ".join(filter(None, picked)) if picked[-1] else json.dumps(item, ensure_ascii=False)
    return safe(" ".join(line.split()))
