"""An operation's parameters in the flat form that adapters need: one simple type each."""

import inspect
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from mindbus.core.fields import COMMAS, PROSE, SEMICOLONS, VERBATIM
from mindbus.core.outlines import Parameter

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", object: "object"}


def flatten(parameter: inspect.Parameter) -> Parameter:
    parts = list(_walk(parameter.annotation))
    descriptions = [part.description for part in parts if isinstance(part, FieldInfo) and part.description]
    required = parameter.default is parameter.empty
    return Parameter(
        name=parameter.name,
        description=descriptions[-1],
        json_type="string"
        if datetime in parts
        else next((name for kind, name in _JSON_TYPES.items() if kind in parts), "string"),
        is_list=any(get_origin(part) is Sequence for part in parts),
        is_prose=any(part is PROSE for part in parts),
        is_verbatim=any(part is PROSE or part is VERBATIM for part in parts),
        is_separated=any(part is COMMAS or part is SEMICOLONS for part in parts),
        is_rare=any(isinstance(part, FieldInfo) and part.json_schema_extra for part in parts),
        choices=[each for part in parts if get_origin(part) is Literal for each in get_args(part)],
        required=required,
        is_positional=parameter.kind is not parameter.KEYWORD_ONLY,
        default=None if required or parameter.default == () else parameter.default,
    )


def _walk(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _walk(argument)
