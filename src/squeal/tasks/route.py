"""Offer an operation to a remote caller, whose arguments come as JSON and must be checked."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from types import GenericAlias, NoneType, UnionType
from typing import Any, get_args, get_origin

from squeal.connection.operation import Operation, Parameter
from squeal.errors import ProgrammingError, did_you_mean
from squeal.tasks.task import Task

_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class Route:
    work: Callable[..., None]  # takes the task, and the request's arguments as keywords
    parameters: Mapping[str, Parameter]
    fetches: bool

    @classmethod
    def of(cls, operation: Operation) -> Route:
        """Derive the route of a method. A request can never name a file of the server."""
        offered = {name: one for name, one in operation.parameters.items() if not one.is_path}
        if any(one.is_required and one.is_path for one in operation.parameters.values()):
            raise TypeError(f"{operation.function.__name__} needs a path, so it cannot have a route")
        return cls(partial(call, operation), offered, operation.fetches)

    def task(self, arguments: Mapping[str, Any]) -> Task:
        """Return the task for a request, or raise if its arguments do not suit the parameters."""
        check_arguments(self.parameters, arguments)
        return Task(partial(self.work, **arguments))


def check_arguments(parameters: Mapping[str, Parameter], arguments: Mapping[str, Any]) -> None:
    for name, value in arguments.items():
        if name not in parameters:
            raise ProgrammingError(f"no such argument: {name}{did_you_mean(name, parameters)}")
        if not _fits(value, wanted := _json_type(parameters[name])):
            shown = wanted.__name__ if isinstance(wanted, type) else str(wanted).replace("typing.", "")
            raise ProgrammingError(f"{name} must be {shown}")
        if isinstance(value, str) and _SURROGATE.search(value):
            raise ProgrammingError(f"{name} is not valid Unicode text")
    if missing := [name for name, one in parameters.items() if one.is_required and name not in arguments]:
        raise ProgrammingError(f"{missing[0]} is missing")


def call(operation: Operation, task: Task, /, **arguments: Any) -> None:
    """Call a method of the task's connection, and give the task its rows."""
    result = getattr(task.web, operation.function.__name__)(**arguments, **operation.listening(task))
    for table in operation.tables(result):
        task.add(*table, sql=getattr(result, "sql", None))


def _json_type(parameter: Parameter) -> Any:
    if parameter.kind is object:
        return parameter.type
    wanted: Any = GenericAlias(list, parameter.kind) if parameter.is_list else parameter.kind
    return wanted | NoneType if parameter.is_nullable else wanted


def _fits(value: object, hint: Any) -> bool:
    if isinstance(hint, UnionType):
        return any(_fits(value, option) for option in get_args(hint))
    if get_origin(hint) is list and isinstance(value, list):
        return all(_fits(item, get_args(hint)[0]) for item in value)
    return hint is Any or type(value) is (get_origin(hint) or hint) or (hint is float and type(value) is int)
