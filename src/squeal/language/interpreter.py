"""Run one top-level statement, and whatever it calls."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from squeal.engine.checking import refuse_files
from squeal.engine.engine import Engine, Result
from squeal.errors import Error, Place, ProgrammingError, did_you_mean
from squeal.language import syntax
from squeal.language.fetching import fetch_queries
from squeal.language.files import read_program
from squeal.language.listener import Listener
from squeal.language.parser import parse_program
from squeal.language.phrases import keyword_at
from squeal.language.reference import describe, help_on
from squeal.language.syntax import Snippet, Source, Statement
from squeal.language.translation import Parts, Translation, joined
from squeal.language.variables import SETTING_VARIABLES, Definitions
from squeal.language.writes import prepared_write
from squeal.pages.job import Job
from squeal.permissions import Permission
from squeal.planner.tokens import Edit, tokenize
from squeal.settings import Settings, parse_settings
from squeal.store.database import Row

MAX_DEPTH = 1000  # of procedure calls

_CHECKED = ("SELECT", "MSELECT", "WITH", "VALUES", "INSERT", "UPDATE", "DELETE")  # others are rewritten as they run


class Quit(Exception):
    """Raised when QUIT or EXIT is run."""


@dataclass
class _Frame:
    """A stack frame: the statements that remain of a procedure call, of a block or of the top level."""

    statements: Iterator[Statement | _Frame]
    variables: MutableMapping[str, Any]
    in_procedure: bool
    is_call: bool = False  # RETURN ends here

    def block(self, statements: Iterable[Statement | _Frame]) -> _Frame:
        """Return a frame for a nested block, which shares this one's variables."""
        return replace(self, statements=iter(statements), is_call=False)


@dataclass
class Interpreter:
    """A tree-walking interpreter. It keeps its own stack, so recursion is not limited by Python's."""

    engine: Engine
    defined: Definitions
    job: Job
    listener: Listener
    source: Source
    parameters: dict[int, object]

    def run(self, first: Statement) -> None:
        stack = [_Frame(iter([first]), self.defined.variables, in_procedure=False)]
        while stack:
            self.job.check_cancelled()
            frame = stack[-1]
            item = next(frame.statements, None)
            if item is None:
                stack.pop()
            elif isinstance(item, _Frame):
                stack.append(item)
            elif isinstance(item, syntax.Command) and item.verb == "RETURN":
                if not frame.in_procedure:
                    raise ProgrammingError("RETURN stands outside a procedure", item.whole.place)
                while not stack.pop().is_call:
                    pass
            elif inner := self._execute_with_place(item, frame):
                if sum(frame.is_call for frame in stack) >= MAX_DEPTH or len(stack) > 10 * MAX_DEPTH:
                    raise ProgrammingError(f"stopped at the recursion limit of {MAX_DEPTH} calls", item.whole.place)
                stack.append(inner)

    def check(self, statement: Statement) -> bool:
        """Raise if an SQL statement is wrong. Return whether it is one that only reads. Nothing is run."""
        if not isinstance(statement, syntax.Sql) or tokenize(statement.whole.text)[0].keyword not in _CHECKED:
            return False
        translation, _ = _without_mselect(statement)
        with _placing_errors(translation):
            translation.desugar(self.defined.functions, self.defined.variables, False)
            translation.bind(self.defined.variables, lambda place: None)
            return not self.engine.check(translation.sql).changes_store

    def _execute_with_place(self, statement: Statement, frame: _Frame) -> _Frame | None:
        """Run a statement, and make any error say which statement of the program it came from."""
        try:
            return self._execute(statement, frame)
        except Error as error:
            is_whole_text = statement.whole.text == statement.whole.source.text.strip().rstrip(";")
            if error.place is None and (statement.whole.source.file or not is_whole_text):
                error.place = statement.whole.place
            raise

    def _execute(self, statement: Statement, frame: _Frame) -> _Frame | None:
        """Run a statement, or return the frame that will."""
        match statement:
            case syntax.Sql():
                self._sql(statement, frame)
            case syntax.Print():
                self.listener.printed(statement.values.text, self._row([statement.values], frame))
            case syntax.Let():
                self._let(statement, frame)
            case syntax.DefFunc():
                self.defined.functions[statement.name.lower()] = statement
            case syntax.DefProc():
                self.defined.procedures[statement.name.lower()] = statement
            case syntax.If():
                (holds,) = self._row(["CASE WHEN (", statement.condition, ") THEN 1 END"], frame)
                return frame.block(statement.then if holds else statement.otherwise)
            case syntax.Call():
                procedure = self._procedure(statement.name, len(statement.arguments), statement.whole.place)
                return self._call(
                    procedure, self._row(_listed(statement.arguments), frame) if statement.arguments else ()
                )
            case syntax.Fetch():
                return self._fetch(statement, frame)
            case syntax.Command():
                return self._command(statement, frame)
        return None

    def _sql(self, statement: syntax.Sql, frame: _Frame) -> None:
        translation, is_stored_only = _without_mselect(statement)
        job = self.job.using(stored_only=True) if is_stored_only else self.job
        with self._running(job, translation, frame, by_value=False) as result:
            self.listener.result(result)

    def _let(self, statement: syntax.Let, frame: _Frame) -> None:
        name, value = statement.name.lower(), self._value(statement.value, frame)
        if value is None and statement.otherwise:
            value = self._value(statement.otherwise, frame)
        # A later statement could write from the variable.
        self.job.require_complete(f"{statement.name} was not set from it (allow-partial would set it)")
        if name in SETTING_VARIABLES:
            if Permission.WRITES in self.job.settings.denied:
                raise Permission.WRITES.refusal(f"{name} is one of the user's settings")
            changed = parse_settings({name: "null" if value is None else value})
            self.job = self.job.using(**changed)
            self.defined.settings = replace(self.defined.settings, **changed)
            self.defined.variables[name] = changed[name]
            return
        if self.job.settings.denied and any(name == setting.name for setting in fields(Settings)):
            self.job.notice(f"{name} is now a variable; the setting of that name is the user's, and has not changed")
        frame.variables[name] = value
        if not frame.in_procedure:
            self.defined.variable_hosts[name] = set(self.job.written_hosts.all())
            self.defined.variable_origins[name] = set(self.job.written_hosts.origins())

    def _procedure(self, name: str, arguments: int, place: Place) -> syntax.DefProc:
        procedure = self.defined.procedures.get(name.lower())
        if procedure is None:
            raise ProgrammingError(f"no such procedure: {name}{did_you_mean(name, self.defined.procedures)}", place)
        if arguments != len(procedure.parameters):
            usage = f"{procedure.name}({', '.join(procedure.parameters)})"
            raise ProgrammingError(f"{usage} takes {len(procedure.parameters)} arguments, not {arguments}", place)
        return procedure

    def _call(self, procedure: syntax.DefProc, arguments: Row) -> _Frame:
        variables = ChainMap(dict(zip(procedure.parameters, arguments, strict=True)), self.defined.variables)
        return _Frame(iter(procedure.body), variables, in_procedure=True, is_call=True)

    def _fetch(self, fetch: syntax.Fetch, frame: _Frame) -> _Frame | None:
        name, given = fetch.target.lower(), {name.lower(): value for name, value in fetch.arguments}
        relations = self.engine.catalog.relations
        if name in self.defined.procedures:
            procedure = self._procedure(name, len(fetch.arguments), fetch.whole.place)
            if given.keys() != set(procedure.parameters):
                raise ProgrammingError(f"{procedure.name} takes {', '.join(procedure.parameters)}", fetch.whole.place)
            values = _listed([given[parameter] for parameter in procedure.parameters]) or ["1"]
            rows = self._rows([*values, " ", fetch.rows or replace(fetch.whole, start=fetch.whole.end)], frame)
            return frame.block(self._call(procedure, row[: len(given)]) for row in rows)
        if name not in relations:
            known = [*relations, *self.defined.procedures]
            raise ProgrammingError(f"no such relation or procedure: {fetch.target}{did_you_mean(name, known)}")
        job = self.job
        if "num" in given:
            job = job.using(**parse_settings({"tolinks": self._value(given["num"], frame)}))
        for parts in fetch_queries(fetch, relations[name]):
            with self._running(job, Translation(parts), frame, by_value=False):
                pass
        return None

    def _command(self, command: syntax.Command, frame: _Frame) -> _Frame | None:
        argument = command.argument
        if command.verb in ("QUIT", "EXIT"):
            raise Quit
        if command.verb in ("HELP", "DESCRIBE"):
            name = tokenize(argument.text)[0].value if argument else ""
            is_help = command.verb == "HELP"
            self.listener.result(help_on(self.engine, self.defined, name) if is_help else describe(self.engine, name))
            return None
        if self.job.settings.confined:
            refuse_files(command.verb)
        if Permission.FILES in self.job.settings.denied:
            if command.verb == "OUTPUT":  # no flag would help, as an agent's rows can only go into its reply
                raise ProgrammingError("refused: OUTPUT writes a file; read the rows instead")
            raise Permission.FILES.refusal(f"{command.verb} opens a file")
        file = argument and self._value(argument, frame)
        if argument and not isinstance(file, str):
            raise ProgrammingError(f"{command.verb} takes a file name in quotes", argument.place)
        if command.verb == "OUTPUT":
            self.listener.redirect(Path(file).expanduser() if file else None)
            return None
        # Like an include, a relative name is looked for beside the program that has it.
        beside = Path(command.whole.source.file or "").parent / str(file)
        program = parse_program(read_program(beside if beside.exists() else Path(str(file)).expanduser()))
        return frame.block(program.statements)

    def _value(self, expression: Snippet, frame: _Frame) -> Any:
        return self._row(["(", expression, ")"], frame)[0]

    def _row(self, values: Parts, frame: _Frame) -> Row:
        rows = self._rows(values, frame)
        if len(rows) != 1:
            raise ProgrammingError("expected a value; put a query in brackets")
        return rows[0]

    def _rows(self, values: Parts, frame: _Frame) -> list[Row]:
        with self._running(self.job, Translation(["SELECT ", *values]), frame, by_value=True) as result:
            return list(result.rows)

    @contextmanager
    def _running(self, job: Job, translation: Translation, frame: _Frame, by_value: bool) -> Iterator[Result]:
        with _placing_errors(translation):
            translation.desugar(self.defined.functions, frame.variables, by_value)
            with prepared_write(translation, self.engine, frame.in_procedure) as then:
                for name in translation.bind(frame.variables, self._parameter_at):
                    origins, hosts = self.defined.variable_origins, self.defined.variable_hosts
                    job.written_hosts.add(origins.get(name, ()), hosts=hosts.get(name, ()))
                with self.engine.run(job, translation.sql, translation.values, then) as result:
                    yield result

    def _parameter_at(self, place: Place) -> object:
        if place.text != self.source.text or place.offset not in self.parameters:
            raise ProgrammingError(
                "this parameter has no value here; give a procedure or function an argument instead", place
            )
        return self.parameters[place.offset]


def _without_mselect(statement: syntax.Sql) -> tuple[Translation, bool]:
    """Return a statement with SELECT for each MSELECT, and whether it had any."""
    translation = Translation([statement.whole])
    tokens = tokenize(translation.sql)
    marks = [
        token
        for index, token in enumerate(tokens)
        if token.keyword == "MSELECT" and keyword_at(tokens, index + 1) not in ("", ",", "FROM", ")")
    ]
    translation.edit(Edit(token.start, token.end, "SELECT") for token in marks)
    return translation, bool(marks)


@contextmanager
def _placing_errors(translation: Translation) -> Iterator[None]:
    """Make an error point into what the user wrote, instead of into its translation."""
    try:
        yield
    except ProgrammingError as error:
        if error.place and error.place.text == translation.sql:
            error.place = translation.place(error.place.offset)
        raise


def _listed(values: Sequence[Snippet]) -> Parts:
    return joined(", ", (["(", value, ")"] for value in values))
