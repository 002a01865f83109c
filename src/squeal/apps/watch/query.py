"""The query of a watch: what it may be, what identifies it, and how it is run."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

from squeal.apps.watch.comparing import split
from squeal.engine.engine import Engine, Result
from squeal.errors import ProgrammingError
from squeal.formats.escaping import plain
from squeal.language import syntax
from squeal.language.interpreter import Interpreter
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters, checked_text, values_by_offset
from squeal.language.parser import parse_program
from squeal.language.passwords import value_without_passwords, without_passwords
from squeal.language.phrases import is_select
from squeal.language.variables import Definitions
from squeal.pages.job import Job
from squeal.planner.tokens import parameter_numbers, tokenize
from squeal.store.watches import Values


class Query(Listener):
    """One SELECT with its parameters. It is the listener of its own runs, and keeps the answer of the last."""

    def __init__(self, engine: Engine, defined: Definitions, sql: str, parameters: Parameters) -> None:
        self._engine, self._defined, self._source = engine, defined, syntax.Source(checked_text(sql))
        program = parse_program(self._source)
        if len(program.statements) != 1:
            raise ProgrammingError("a watch takes one statement, a SELECT; a view can hold a longer query")
        (self._statement,) = program.statements
        self._tokens = tokenize(self._statement.whole.text)
        if not isinstance(self._statement, syntax.Sql) or not is_select(self._tokens):
            raise ProgrammingError("a watch takes a SELECT, not a statement that writes or does anything else")
        self.values = values_by_offset(self._source, program.parameters, parameters)
        self._numbers = parameter_numbers(program.parameters)
        self.columns: list[str] = []
        self._rows: list[Values] = []

    def run(self, job: Job) -> list[Values]:
        Interpreter(self._engine, self._defined, job, self, self._source, self.values).run(self._statement)
        return self._rows

    def result(self, result: Result) -> None:
        self.columns = result.columns
        self._rows = [dict(zip(result.columns, map(_for_json, row), strict=True)) for row in result.rows]

    @cached_property
    def text(self) -> str:
        """The SQL, without the passwords of its URLs."""
        return without_passwords(self._statement.whole.text).strip()

    @cached_property
    def parameters(self) -> str:
        """The values of the parameters as a JSON list that the query would take again, without passwords."""
        by_number = {number: self.values[token.start] for token, number in self._numbers.items()}
        values = (_for_json(by_number.get(number)) for number in range(1, max(by_number, default=0) + 1))
        public = [value_without_passwords(value) if isinstance(value, str) else value for value in values]
        return json.dumps(public, ensure_ascii=False)

    def default_name(self, key: Sequence[str]) -> str:
        """Return a digest of the query, its parameters and the key. Layout, comments and case do not count."""
        words = [token.keyword if token.kind == "word" else without_passwords(token.text) for token in self._tokens]
        identity = [words, self.parameters, sorted(split(",".join(key)))]
        return sha256(json.dumps(identity).encode()).hexdigest()[:12]

    def names(self) -> set[str]:
        """Return the names, in lower case, that occur in the query and in the views that it reads."""
        found: set[str] = set()
        unread = list(self._tokens)
        while unread:
            token = unread.pop()
            if token.kind in ("word", "quoted") and (name := token.value.lower()) not in found:
                found.add(name)
                unread += tokenize(self._engine.catalog.view("", name) or "")
        return found


def _for_json(value: Any) -> Any:
    """Spell as text what JSON cannot hold: a blob, or infinity."""
    if isinstance(value, bytes | bytearray | memoryview):
        return plain(bytes(value))
    return plain(value) if isinstance(value, float) and math.isinf(value) else value
