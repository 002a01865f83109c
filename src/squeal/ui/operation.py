"""A function of the API, and the check of a request's arguments against its signature."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from squeal.errors import ProgrammingError, did_you_mean
from squeal.ui.task import Task

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Operation(NamedTuple):
    function: Callable[..., None]
    may_fetch: bool

    def task(self, arguments: Mapping[str, Any]) -> Task:
        """Raises if the arguments do not suit the function."""
        wanted = list(inspect.signature(self.function).parameters.values())[2:]
        hints = get_type_hints(self.function)
        for name, value in arguments.items():
            if name not in [parameter.name for parameter in wanted]:
                raise ProgrammingError(f"no such argument: {name}{did_you_mean(name, [p.name for p in wanted])}")
            if not _fits(value, hints[name]):
                raise ProgrammingError(f"{name} must be {self.function.__annotations__[name]}")
            if isinstance(value, str) and _SURROGATE.search(value):
                raise ProgrammingError(f"{name} is not valid Unicode text")
        if missing := [p.name for p in wanted if p.default is p.empty and p.name not in arguments]:
            raise ProgrammingError(f"{missing[0]} is missing")
        return Task(partial(self.function, **arguments))


def _fits(value: object, hint: Any) -> bool:
    if isinstance(hint, UnionType):
        return any(_fits(value, option) for option in get_args(hint))
    if get_origin(hint) is list and isinstance(value, list):
        return all(_fits(item, get_args(hint)[0]) for item in value)
    return hint is Any or type(value) is (get_origin(hint) or hint)
