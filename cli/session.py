"""The options that every command shares, and what a command does with them."""

import json
import sys
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any

import typer

from mindbus.client.transport import Transport
from mindbus.core.operations import OPERATIONS
from mindbus.home import Home

PEEK_SECONDS = 4


class Output(StrEnum):
    text = "text"
    json = "json"
    compact = "compact"


class ToolSet(StrEnum):
    core = "core"
    cerebro = "cerebro"
    brain = "brain"
    brainctl = "brainctl"
    all = "all"


ToolSetOption = Annotated[
    ToolSet, typer.Option(help="Which MCP tools to list. The others stay reachable through call_tool.")
]
AgentOption = Annotated[
    str | None, typer.Option("--agent", "-a", help="Act as this agent. Default: MINDBUS_AGENT, else 'default'.")
]
OutputOption = Annotated[
    Output | None, typer.Option("--output", "-o", help="Default: text on a terminal, else json. compact is one line.")
]


@dataclass
class Session:
    home_path: str | None = None
    agent: str | None = None
    chosen_output: Output | None = None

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
        return Transport(self.home, self.agent)

    def call(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        return dict(json.loads(self.transport.call(OPERATIONS[operation], arguments)))

    def peek(self, operation: str) -> dict[str, Any]:
        """Ask a server that is running, briefly. Raises OSError if there is none, or it does not answer."""
        return dict(json.loads(self.transport.peek(OPERATIONS[operation], PEEK_SECONDS)))

    def show(self, name: str, reply: dict[str, Any]) -> None:
        if self.output is Output.text:
            from mindbus.cli.rendering import render

            render(name, reply)
        elif self.output is Output.json:
            print(json.dumps(reply, ensure_ascii=False, indent=2))
        else:
            print(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))
