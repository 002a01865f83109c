"""The syntax tree of a program. SQL and expressions stay text, for SQLite to read."""

from __future__ import annotations

from dataclasses import dataclass

from squeal.errors import Place
from squeal.planner.tokens import Token


@dataclass(frozen=True)
class Source:
    text: str
    file: str | None = None

    def place(self, offset: int) -> Place:
        return Place(self.text, offset, self.file)


@dataclass(frozen=True)
class Snippet:
    """A stretch of a program's text."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.source.place(self.start)


@dataclass(frozen=True)
class Statement:
    whole: Snippet


@dataclass(frozen=True)
class Program:
    statements: tuple[Statement, ...]
    parameters: tuple[Token, ...]


@dataclass(frozen=True)
class Sql(Statement):
    pass


@dataclass(frozen=True)
class Print(Statement):
    values: Snippet


@dataclass(frozen=True)
class Let(Statement):
    name: str
    value: Snippet
    otherwise: Snippet | None


@dataclass(frozen=True)
class DefFunc(Statement):
    name: str
    parameters: tuple[str, ...]
    body: Snippet


@dataclass(frozen=True)
class DefProc(Statement):
    name: str
    parameters: tuple[str, ...]
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Call(Statement):
    name: str
    arguments: tuple[Snippet, ...]


@dataclass(frozen=True)
class Fetch(Statement):
    target: str
    arguments: tuple[tuple[str, Snippet], ...]
    rows: Snippet | None  # FROM ... WHERE ...


@dataclass(frozen=True)
class If(Statement):
    condition: Snippet
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


@dataclass(frozen=True)
class Command(Statement):
    """One of the statements RETURN, QUIT, EXIT, HELP, DESCRIBE, INPUT and OUTPUT."""

    verb: str
    argument: Snippet | None
