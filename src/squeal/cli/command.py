"""A command is derived from an operation: its parameters become arguments, and its rows are printed.

Where a command differs from its method, a presenter (a function marked `@command`) holds just that difference.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from squeal.cli.options import given_settings
from squeal.cli.report import Report
from squeal.cli.terminal import COMPLETE, discard, say
from squeal.connection import Connection, connect
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, Parameter, operation_of

_Answer = TypeVar("_Answer")
_Connection = TypeVar("_Connection", bound=BaseConnection)
_Presenter = Callable[..., int | None]

_METAVARS = {int: "N", float: "X"}


class Run(ExitStack):
    """One run of a command: the values that the user gave, the report, and what must be closed at the end."""

    def __init__(self, arguments: argparse.Namespace, values: dict[str, Any], report_type: type[Report]) -> None:
        super().__init__()
        self.values = values
        self.settings = given_settings(arguments)
        self.report = report_type(getattr(arguments, "format", None), "quiet" in arguments, "exact" in arguments)

    @cached_property
    def web(self) -> Connection:
        """The connection, which is opened at first use, with `settings` as they then are."""
        return self.use(connect(**self.settings))

    def use(self, connection: _Connection) -> _Connection:
        """Close the connection when the command ends, and time the report from now."""
        self.enter_context(_closing(connection))
        self.report.reset()
        return connection

    def call(self, method: Callable[..., _Answer], **changed: Any) -> _Answer:
        """Call a connection's method with the user's values, except those that are `changed`."""
        operation = operation_of(method)
        values = {name: value for name, value in self.values.items() if name in operation.parameters} | changed
        if operation.progress:
            self.report.status(operation.progress)
        try:
            return method(**values, **operation.listening(self.report))
        finally:
            self.report.stop_progress()

    def show(self, method: Callable[..., Any], **changed: Any) -> None:
        """Call a method as `call` does, and print its rows."""
        for table in operation_of(method).tables(self.call(method, **changed)):
            self.report.table(table.columns, table.rows)


class Command:
    """A command takes the parameters of its method and of its presenter, and may lack either of the two."""

    def __init__(
        self,
        method: Callable[..., Any] | None,
        presenter: _Presenter | None = None,
        *,
        without: Container[str] = (),
        report: type[Report] = Report,
        epilog: str | None = None,
    ) -> None:
        self._method, self._presenter, self._report_type, self._epilog = method, presenter, report, epilog
        self.summary = ""
        self.parameters: dict[str, Parameter] = {}
        for operation in map(operation_of, filter(None, (method, presenter))):
            self.summary = operation.summary or self.summary
            for name, parameter in operation.parameters.items():
                if name not in without and (name not in self.parameters or parameter.arg != Arg()):
                    self.parameters[name] = parameter

    def configure(self, parser: argparse.ArgumentParser) -> None:
        groups: dict[str | None, Any] = {None: parser}
        for parameter in self.parameters.values():
            if (title := parameter.arg.group) not in groups:
                groups[title] = parser.add_argument_group(title)
            _add_argument(groups[title], parameter)
        parser.epilog = self._epilog
        parser.set_defaults(_run=self.run)

    def run(self, arguments: argparse.Namespace) -> int:
        """Run the command, and return its exit status."""
        values = {name: getattr(arguments, name, one.default) for name, one in self.parameters.items()}
        values |= {name: " ".join(values[name]) for name, one in self.parameters.items() if one.arg.words}
        run = Run(arguments, values, self._report_type)
        try:
            with run, closing(run.report):
                return self._present(run)
        except BrokenPipeError:
            discard(sys.stdout, sys.stderr)
            return run.report.exit_status

    def _present(self, run: Run) -> int:
        if self._presenter:
            own = {name: run.values[name] for name in operation_of(self._presenter).parameters}
            return self._presenter(run, **own) or COMPLETE
        assert self._method
        run.show(getattr(run.web, self._method.__name__))
        return run.report.summarize()


def command(method: Callable[..., Any] | None = None, **options: Any) -> Callable[[_Presenter], Command]:
    """Mark a function as the presenter of `method`. It takes a `Run`, and returns the exit status, or None for 0.

    Its other parameters get the user's values. One that has an `Arg` adds an argument, or replaces the method's of
    that name. Its docstring, if it has one, describes the command in place of the method's. The options are
    `without` (parameters of the method that the presenter supplies itself), `report` (a subclass) and `epilog`.
    """
    return partial(Command, method, **options)


@contextmanager
def _closing(connection: BaseConnection) -> Iterator[None]:
    with closing(connection):
        yield
        if connection.in_transaction:
            say("note: the transaction was never committed, so it is rolled back")


def _add_argument(parser: Any, parameter: Parameter) -> None:
    arg, name = parameter.arg, parameter.name
    flags = [arg.flag or "--" + name.replace("_", "-"), *filter(None, [arg.short])]
    # An absent flag leaves no value, so that it cannot undo a --format that came before the command's name.
    options: dict[str, Any] = {"help": _help(parameter), "dest": name, "default": argparse.SUPPRESS}
    if parameter.kind is bool:
        if parameter.default is True:
            parser.add_argument("--no-" + flags[0][2:], action="store_false", **options)
        else:
            action = argparse.BooleanOptionalAction if parameter.is_nullable else "store_true"
            parser.add_argument(*flags, action=action, **options)
        return
    options |= {"type": _converter(parameter), "choices": parameter.choices or None, "metavar": _metavar(parameter)}
    if parameter.is_required:
        parser.add_argument(nargs="+" if parameter.is_list or arg.words else None, **options | {"default": None})
    elif arg.positional:
        parser.add_argument(nargs="*" if parameter.is_list else "?", **options | {"default": parameter.default})
    elif parameter.is_list and (arg.greedy or parameter.kind in (int, float)):
        parser.add_argument(*flags, action="extend", nargs="+", **options)
    else:
        parser.add_argument(*flags, action="append" if parameter.is_list else "store", **options)


def _help(parameter: Parameter) -> str:
    text, default = parameter.arg.help, parameter.default
    if not (parameter.is_required or parameter.kind is bool or default in (None, ()) or "default" in text):
        shown = " ".join(map(str, default)) if isinstance(default, tuple) else default
        text = f"{text} (default: {shown})" if text else f"default: {shown}"
    return text.replace("%", "%%")


def _metavar(parameter: Parameter) -> str | None:
    if parameter.arg.metavar or parameter.choices:  # argparse shows the choices
        return parameter.arg.metavar
    return "FILE" if parameter.is_path else _METAVARS.get(parameter.kind, parameter.name.upper())


def _converter(parameter: Parameter) -> Callable[[str], Any]:
    if parameter.arg.least:
        return _positive
    return parameter.arg.parse or (parameter.kind if parameter.kind in (int, float, Path) else str)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number of 1 or more")
    return min(int(text), 2**62)
