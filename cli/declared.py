"""Turns an operation's declaration into a Typer command."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from mindbus.cli.reading import STANDARD_INPUT, read_standard_input
from mindbus.cli.session import AgentOption, OutputOption, Session
from mindbus.core.operations import AnyOperation
from mindbus.core.parameters import Parameter, parameters_of

Runner = Callable[..., None]
KEYWORD = inspect.Parameter.KEYWORD_ONLY
SHORT_FORMS = {
    "tags": ["--tag", "-t"],
    "top_k": ["-k"],
    "limit": ["-n"],
    "project": ["-p"],
    "memory_type": ["--type"],
    "memory_types": ["--type"],
    "types": ["--type"],
    "kinds": ["--kind"],
    "from_agent": ["--from"],
}


def command_for(
    operation: AnyOperation, run: Runner | None = None, extras: Sequence[inspect.Parameter] = ()
) -> Callable[..., None]:
    """`run(session, arguments, **extras)` replaces the plain call-and-show, for a command that does more."""
    parameters = parameters_of(operation)

    def command(context: typer.Context, agent: str | None, output: Any, **given: Any) -> None:
        session = Session.of(context, output, agent)
        arguments = {each.name: _value(each, given.pop(each.name)) for each in parameters}
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if run:
            run(session, arguments, **given)
        else:
            session.show(operation.name, session.call(operation.name, **arguments))

    signature = [
        inspect.Parameter("context", KEYWORD, annotation=typer.Context),
        *map(_typer_parameter, parameters),
        *extras,
        inspect.Parameter("agent", KEYWORD, annotation=AgentOption, default=None),
        inspect.Parameter("output", KEYWORD, annotation=OutputOption, default=None),
    ]
    command.__signature__ = inspect.Signature(signature)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in signature}
    command.__doc__ = operation.description
    return command


def flag(name: str, *forms: str, help: str) -> inspect.Parameter:
    return inspect.Parameter(name, KEYWORD, annotation=Annotated[bool, typer.Option(*forms, help=help)], default=False)


def _typer_parameter(parameter: Parameter) -> inspect.Parameter:
    """Values go to the server as typed, so that one validator words every refusal."""
    help_text = parameter.description
    help_text += f" One of: {', '.join(parameter.choices)}." if parameter.choices else ""
    help_text += " Repeat it for more." if parameter.is_list else ""
    help_text += " - reads standard input." if parameter.is_prose and not parameter.is_list else ""
    settings: dict[str, Any] = {
        "help": help_text,
        "show_default": str(parameter.default) if parameter.default else False,
    }
    if parameter.choices:
        settings["autocompletion"] = lambda incomplete: [c for c in parameter.choices if c.startswith(incomplete)]
    kind: Any = list[str] if parameter.is_list else str
    if parameter.is_positional and not parameter.required:
        return inspect.Parameter(
            parameter.name, KEYWORD, annotation=Annotated[kind | None, typer.Argument(**settings)], default=None
        )
    if parameter.required:
        return inspect.Parameter(parameter.name, KEYWORD, annotation=Annotated[kind, typer.Argument(**settings)])
    name = parameter.name.replace("_", "-")
    forms = [f"--{name}", *SHORT_FORMS.get(parameter.name, [])]
    if parameter.json_type == "boolean":
        kind, forms = bool, [f"--{name}/--no-{name}"] if parameter.default else forms
    else:
        settings["metavar"] = "TEXT" if parameter.json_type == "string" else "N"
    annotation = Annotated[kind | None, typer.Option(*forms, **settings)]
    return inspect.Parameter(parameter.name, KEYWORD, annotation=annotation, default=None)


def _value(parameter: Parameter, given: Any) -> Any:
    if parameter.is_list and given:
        if parameter.is_prose:
            return given
        if len(given) == 1 and given[0].lstrip().startswith("["):
            return given[0]
        return [item for each in given for item in map(str.strip, each.split(",")) if item]
    if parameter.is_list:
        return None
    return read_standard_input() if parameter.is_prose and given == STANDARD_INPUT else given
