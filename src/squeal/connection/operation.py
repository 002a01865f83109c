"""An operation is a method of a connection that front ends can offer without knowing it.

Its signature, annotations and docstring are its whole declaration. This module turns them into plain data, from which
cli/command.py makes a command, tasks/route.py a route, and agents/tools.py a tool.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, wraps
from numbers import Integral
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from squeal.errors import ProgrammingError, one_of
from squeal.permissions import Permission, require

_Method = TypeVar("_Method", bound=Callable[..., Any])

_ALL = tuple(Permission)
_LISTS = (list, Iterable, Sequence)
_KINDS = (Path, os.PathLike, bool, int, float, str)  # of a union, the first of these counts


@dataclass(frozen=True)
class Arg:
    """An Arg adds what a parameter's type cannot say: `limit: Annotated[int, Arg("pages to show", least=1)] = 10`."""

    help: str = ""
    metavar: str | None = None  # stands for the value in the help
    _: KW_ONLY
    least: int | None = None  # the value must be a whole number of this or more
    choices: Collection[str] = ()
    called: str | None = None  # what an error calls the parameter, if not by its name
    needs: Collection[Permission] = ()  # to give it a value, besides what the operation needs

    # The rest is for the command line only.
    flag: str | None = None  # in place of --the-parameters-name
    short: str | None = None
    positional: bool = False  # although it has a default
    words: bool = False  # several words are joined into one text
    greedy: bool = False  # one flag takes several values, as it always does for numbers; otherwise it is repeated
    group: str | None = None  # a heading in the help
    parse: Callable[[str], Any] | None = None


class Parameter(NamedTuple):
    """One parameter of an operation, with the facts that a front end needs in order to offer it."""

    name: str
    type: Any  # the annotation, without its Arg
    default: Any
    arg: Arg

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def is_nullable(self) -> bool:
        return NoneType in _alternatives(self.type)

    @property
    def is_list(self) -> bool:
        return any(_item_type(option) for option in _alternatives(self.type))

    @property
    def kind(self) -> Any:
        """The kind is the type of the value, or of each item of a list: one of `_KINDS`, or else `object`."""
        items = [item for option in _alternatives(self.type) for item in _alternatives(_item_type(option) or option)]
        kinds = [str if get_origin(item) is Literal else get_origin(item) or item for item in items]
        return next((kind for kind in _KINDS if kind in kinds), object)

    @property
    def is_path(self) -> bool:
        """Such a parameter can name a file on this machine, so it is never offered to a remote caller."""
        return self.kind in (Path, os.PathLike)

    @property
    def choices(self) -> Sequence[str]:
        literals = [option for option in _alternatives(self.type) if get_origin(option) is Literal]
        return [*self.arg.choices, *(value for literal in literals for value in get_args(literal))]

    def check(self, value: Any) -> None:
        name, least = self.arg.called or self.name, self.arg.least
        if value is None and self.is_nullable:
            return
        if least is not None and (not isinstance(value, Integral) or value < least):
            raise ProgrammingError(f"{name} must be a whole number of {least} or more, not {value!r}")
        if self.choices and not self.is_list:
            one_of(name, value, self.choices)


class Table(NamedTuple):
    name: str
    columns: Sequence[str]
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True)
class Operation:
    """An Operation describes a function whose first parameter is the object that it works on."""

    function: Callable[..., Any]
    _: KW_ONLY
    route: bool = False  # whether the workbench offers it, without its path parameters
    fetches: bool = True  # if not, the workbench runs it at once, on an offline connection
    table: str | None = None  # the name of its rows in a reply, if not the function's
    columns: Sequence[str] = ()  # the attributes to show of each row, if not all its fields
    progress: str = ""  # shown at the terminal while it runs
    needs: Collection[Permission] = _ALL  # so that none is open to an agent until someone has thought about it

    @property
    def summary(self) -> str:
        """The summary is the first paragraph of the docstring."""
        return " ".join((self.function.__doc__ or "").split("\n\n")[0].split())

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """A user gives these parameters. The front end supplies the first one and `listener`, which are left out."""
        found = {}
        for name, one in list(inspect.signature(self.function).parameters.items())[1:]:
            if name != "listener":
                hint = self._evaluate(one.annotation)
                hint, arg = get_args(hint) if get_origin(hint) is Annotated else (hint, Arg())
                found[name] = Parameter(name, hint, one.default, arg)
        return found

    def authorize(self, denied: Collection[Permission], given: Mapping[str, Any]) -> None:
        """Raise if the operation, or an argument that was given to it, needs a permission that is denied."""
        name = self.function.__name__
        require(self.needs, denied, f"{name} is not open to this connection")
        for parameter in self.parameters.values():
            if given.get(parameter.name, parameter.default) != parameter.default:
                require(parameter.arg.needs, denied, f"{name} cannot be given {parameter.name}")

    def listening(self, listener: object) -> dict[str, object]:
        """Return the keyword that passes a listener, if the function takes one."""
        return {"listener": listener} if "listener" in self.function.__annotations__ else {}

    def tables(self, result: Any) -> list[Table]:
        """Lay out a result as tables: a record, a list of them, a named tuple of lists, columns and rows, or None."""
        if hasattr(result, "rows"):
            return [Table(self.table or self.function.__name__, result.columns, result.rows)]
        if isinstance(result, list):
            columns = self.columns or _columns(self._evaluate(self.function.__annotations__["return"]))
            return [Table(self.table or self.function.__name__, columns, rows_of(result, columns))]
        hints = get_type_hints(type(result))
        if any(get_origin(hint) is not list for hint in hints.values()):
            return [Table(self.table or self.function.__name__, list(hints), rows_of([result], list(hints)))]
        return [Table(name, _columns(hint), getattr(result, name)) for name, hint in hints.items()]

    def _evaluate(self, annotation: Any) -> Any:
        """Resolve one annotation. `typing.get_type_hints` would resolve them all, and load the results' modules."""
        if not isinstance(annotation, str):
            return annotation
        try:
            return eval(annotation, self.function.__globals__)
        except NameError:  # a result type that is imported only for type checking
            from squeal import results

            return eval(annotation, self.function.__globals__, vars(results))


def operation(
    *,
    route: bool = False,
    fetches: bool = True,
    table: str | None = None,
    columns: Sequence[str] = (),
    progress: str = "",
    needs: Collection[Permission] = _ALL,
) -> Callable[[_Method], _Method]:
    """Declare a method as an `Operation`. It keeps its signature, and each call's arguments are checked."""

    def declare(method: _Method) -> _Method:
        declared = Operation(
            method, route=route, fetches=fetches, table=table, columns=columns, progress=progress, needs=needs
        )
        names = method.__code__.co_varnames[1 : method.__code__.co_argcount]

        @wraps(method)
        def checked(self: Any, *arguments: Any, **keywords: Any) -> Any:
            given = dict(zip(names, arguments, strict=False)) | keywords
            if denied := self.settings.denied:
                declared.authorize(denied, given)
            for name, parameter in declared.parameters.items():
                if name in given:
                    parameter.check(given[name])
            return method(self, *arguments, **keywords)

        vars(checked)["operation"] = declared
        return cast(_Method, checked)

    return declare


def operation_of(function: Callable[..., Any]) -> Operation:
    """Return the description of a function, whether or not it was declared with `@operation`."""
    return getattr(function, "operation", None) or Operation(function)


def operations_of(connection_type: type) -> dict[str, Operation]:
    """Return every declared operation of a class, by name."""
    members = inspect.getmembers(connection_type, lambda member: hasattr(member, "operation"))
    return {name: method.operation for name, method in members}


def rows_of(records: Iterable[object], columns: Sequence[str]) -> list[tuple[Any, ...]]:
    return [tuple(getattr(record, column) for column in columns) for record in records]


def _alternatives(hint: Any) -> tuple[Any, ...]:
    """Return the members of a union, or the one type."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _item_type(hint: Any) -> Any:
    """Return the type of a list's items, or None. A list of mappings stands for a file's contents, so is one value."""
    item = get_args(hint)[0] if get_origin(hint) in _LISTS else None
    return None if get_origin(item) is Mapping else item


def _columns(list_type: Any) -> list[str]:
    """Return the fields of the records in a `list[Record]`. The type tells them even when there are no rows."""
    return list(inspect.get_annotations(get_args(list_type)[0]))
