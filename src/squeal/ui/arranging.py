"""Filter, group and sort the rows of an answer. One piece of SQL both does that and is shown to the user."""

from __future__ import annotations

import re
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import apsw

from squeal.apps.extracting.queries import identifier
from squeal.connection.operation import Table
from squeal.errors import ProgrammingError
from squeal.planner.tokens import quote_text
from squeal.relations.patterns import regexp
from squeal.wording import distinct

_QUOTED = r'"(?:[^"]|"")*"'
_COMPARISON = rf"(?P<name>{_QUOTED}|\w+)\s*(?P<test>[<>]=?|!=|[:=])\s*"
_TERM = re.compile(rf"(?P<not>-(?=\D))?(?P<all>(?:{_COMPARISON})?(?P<text>{_QUOTED}|\S+))")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.ASCII)
_MAX_TERMS = 50
_MAX_JOINED = 100  # columns in one call of concat_ws


class Arrangement(NamedTuple):
    filter: str = ""  # terms: word, -word, "two words", column:part, column=value, column!=value, column>number
    group: str = ""  # a column
    sort: str = ""  # a column
    order: str = ""  # "desc", or else ascending


class Arranged(NamedTuple):
    name: str
    columns: Sequence[str]
    numeric: list[bool]  # for each column
    total: int
    rows: Sequence[Sequence[Any]]  # only those that were asked for
    sql: str | None  # None if no query gives the answer


def arrange(table: Table, source: str | None, chosen: Arrangement, offset: int, limit: int) -> Arranged:
    """Return some of a table's rows as arranged. `source` is the query that gave the table."""
    names = distinct(table.columns)
    described = {name: _Column(name, table, n) for n, name in enumerate(names)}
    is_numeric = {name: column.is_numeric for name, column in described.items()}
    if not any(chosen):
        rows = table.rows[offset : offset + limit]
        return Arranged(table.name, names, list(is_numeric.values()), len(table.rows), rows, source)
    columns, select = _select(chosen, described)
    header = f"WITH result({', '.join(map(identifier, names))}) AS"
    with _LOADED.lock:
        db, query = _LOADED.database_of(table), f"{header} (SELECT * FROM answer) {select}"
        total = db.execute(f"SELECT count(*) FROM ({query})").get
        rows = db.execute(f"{query} LIMIT ? OFFSET ?", (limit, offset)).fetchall()
    sql = source and f"{header} (\n{source}\n)\n{select}"
    return Arranged(table.name, columns, [is_numeric.get(name, True) for name in columns], total, rows, sql)


class _Column:
    def __init__(self, name: str, table: Table, place: int) -> None:
        self.name, self.sql = name, identifier(name)
        self._values = [row[place] for row in table.rows]
        self._types = set(map(type, self._values)) - {type(None)}
        self.is_numeric = bool(self._types) and self._types <= {int, float, bool}

    @property
    def has_numbers(self) -> bool:
        return any(_NUMBER.fullmatch(str(value)) for value in self._values)

    @property
    def shown(self) -> str:
        """The SQL of a value as the table shows it, where that matters to a search in it."""
        if bytes not in self._types:
            return self.sql
        return f"iif(typeof({self.sql}) = 'blob', lower(hex({self.sql})), {self.sql})"

    @property
    def as_text(self) -> str:
        return self.shown if self._types <= {str, bytes} else f"CAST({self.shown} AS TEXT)"


def _select(chosen: Arrangement, described: Mapping[str, _Column]) -> tuple[list[str], str]:
    """Return the columns and the SQL of an arrangement of the table `result`."""
    is_numeric = {name: column.is_numeric for name, column in described.items()}
    columns, clauses, sort, order = list(is_numeric), ["SELECT * FROM result"], chosen.sort, chosen.order
    if len(terms := list(_TERM.finditer(chosen.filter))) > _MAX_TERMS:
        raise ProgrammingError(f"a filter may have {_MAX_TERMS} words")
    if terms:
        clauses.append("WHERE " + "\n  AND ".join(_condition(term, list(described.values())) for term in terms))
    if (group := chosen.group) in columns:
        summed = [name for name in columns if is_numeric[name] and name != group]
        values = [identifier(group), "count(*)", *(f"sum({identifier(name)} + 0.0)" for name in summed)]
        columns = distinct([group, "count", *(f"total_{name}" for name in summed)])
        named = (f"{value} AS {identifier(name)}" for value, name in zip(values[1:], columns[1:], strict=True))
        clauses = [f"SELECT {', '.join([values[0], *named])} FROM result", *clauses[1:], "GROUP BY 1"]
        if sort not in columns:
            sort, order = columns[1], "desc"
    if sort in columns:
        collation = "" if is_numeric.get(sort, True) else " COLLATE NOCASE"
        clauses.append(f"ORDER BY {identifier(sort)}{collation}{' DESC' if order == 'desc' else ' NULLS LAST'}")
    return columns, "\n".join(clauses)


def _condition(term: re.Match[str], columns: Sequence[_Column]) -> str:
    column = next((one for one in columns if one.name.lower() == _unquoted(term["name"] or "").lower()), None)
    if column is None:  # as in http://, where what stands before the colon is no column
        found = _contains(_joined([one.shown for one in columns]), _unquoted(term["all"]))
        return f"({found}) IS NOT 1" if term["not"] else found
    found = _comparison(column, term["test"].removeprefix("!"), term["text"])
    return f"({found}) IS NOT 1" if bool(term["not"]) != (term["test"] == "!=") else found


def _comparison(column: _Column, test: str, written: str) -> str:
    text = _unquoted(written)
    if test == ":":
        return _contains(column.shown, text)
    if written == "null":
        return f"{column.sql} IS NULL"
    if _NUMBER.fullmatch(text) and column.is_numeric:
        return f"{column.sql} {test} {text}"
    if _NUMBER.fullmatch(text) and test != "=" and column.has_numbers:  # as text, 9 would be more than 10
        number = f"CAST({column.sql} AS NUMERIC)"
        return f"{number} = {column.sql} AND {number} {test} {text}"
    return f"{column.as_text} {test} {quote_text(text)}"


def _contains(column: str, text: str) -> str:
    if re.fullmatch(r"[ -~]*", text) and not {"%", "_"} & set(text):
        return f"{column} LIKE {quote_text(f'%{text}%')}"
    return f"{column} REGEXP {quote_text('(?i)' + re.escape(text))}"  # LIKE knows the case of ASCII letters only


def _joined(columns: Sequence[str]) -> str:
    parts = [", ".join(columns[at : at + _MAX_JOINED]) for at in range(0, len(columns), _MAX_JOINED)]
    return " || ' ' || ".join(f"concat_ws(' ', {part})" for part in parts)


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, text) else text


class _Loaded:
    """The table that was arranged last, in a database in memory. Turning its pages then copies nothing."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._latest: tuple[Table, apsw.Connection] | None = None

    def database_of(self, table: Table) -> apsw.Connection:
        if self._latest is None or self._latest[0] is not table:
            db, count = apsw.Connection(":memory:"), len(table.columns)
            db.create_scalar_function("regexp", _matches, 2, deterministic=True)
            with db:
                db.execute(f"CREATE TABLE answer ({', '.join(f'c{n}' for n in range(count))})")
                db.executemany(f"INSERT INTO answer VALUES ({', '.join('?' * count)})", table.rows)
            self._latest = table, db
        return self._latest[1]


def _matches(*arguments: Any) -> bool:
    pattern, value = arguments
    return value is not None and bool(regexp(pattern, str(value)))


_LOADED = _Loaded()
