"""A point in the log's history, as a time or a position."""

from dataclasses import KW_ONLY
from datetime import datetime
from typing import Annotated

from pydantic import PlainValidator, WithJsonSchema

from mindbus.core.fields import about
from mindbus.core.operations import Parameters
from mindbus.core.times import parse_time


def _check_moment(value: object) -> datetime | int:
    if type(value) is int and value >= 0:
        return min(value, 2**53)
    if isinstance(value, str) and value.isascii() and value.isdecimal() and len(value) < 16:
        return int(value)
    try:
        return parse_time(value)
    except ValueError as error:
        raise ValueError(f"{error}, or give a log position") from None


Moment = Annotated[str | datetime | int, PlainValidator(_check_moment), WithJsonSchema({"type": "string"})]


class AsOf(Parameters):
    """An operation that takes this reads the store as it was, and records nothing. Its handler need not know."""

    _: KW_ONLY
    as_of: Annotated[Moment | None, about("Answer as of this time (ISO 8601) or log position.", rare=True)] = None
