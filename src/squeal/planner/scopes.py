"""What names mean at one place in a statement, and how USING and NATURAL merge the columns of a join."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from squeal.planner import tree


class Output(NamedTuple):
    """A column in scope. `value` builds a new node each time, and most columns are never asked for."""

    name: str
    value: Callable[[], exp.Expr]


@dataclass
class Source:
    written_as: str
    alias: str
    star: list[Output] = field(default_factory=list)
    columns: dict[str, Output] = field(default_factory=dict)  # by their names in lower case, hidden ones too

    def add(self, name: str, collation: str | None = None, is_hidden: bool = False) -> None:
        output = Output(name, partial(tree.column, self.alias, name, collation))
        self.columns.setdefault(name.lower(), output)
        if not is_hidden:
            self.star.append(output)


@dataclass(frozen=True)
class Tables:
    """What the name of a table means at one place in the statement."""

    ctes: Mapping[str, Definition] = field(default_factory=dict)
    view: str = ""  # the SQL of the view that the place is in
    schema: str = ""  # a stored view sees only the tables of its own schema


@dataclass
class Scope:
    outer: Scope | None
    tables: Tables
    sources: list[Source] = field(default_factory=list)
    star: list[Output] = field(default_factory=list)  # USING merges two columns into one
    result_aliases: dict[str, exp.Expr] = field(default_factory=dict)
    positions: dict[str, int] = field(default_factory=dict)  # of the result columns that ORDER BY can name


@dataclass
class Definition:
    """The definition of a CTE or a view."""

    query: exp.Expr
    columns: Sequence[str]
    identity: object
    tables: Tables
    expanding: Source | None = None  # set while it is inlined, to catch references to itself


def by_name(outputs: list[Output]) -> dict[str, Output]:
    """Return the first column of each name, by that name in lower case."""
    return {output.name.lower(): output for output in reversed(outputs)}


def merge_using(join: exp.Join, left: list[Output], right: list[Output]) -> list[Output]:
    """Turn USING or NATURAL into ON, and return the columns of the join."""
    on_left, on_right = by_name(left), by_name(right)
    shared = [column.name.lower() for column in join.args.get("using") or []]
    if join.method == "NATURAL":
        shared = [output.name.lower() for output in left if output.name.lower() in on_right]
    equalities = []
    for wanted in dict.fromkeys(shared):
        ours, theirs = on_left[wanted], on_right[wanted]
        right = [output for output in right if output is not theirs]
        equalities.append(exp.EQ(this=ours.value(), expression=theirs.value()))
        merged = Output(ours.name, partial(_merged, ours, theirs, join.side))
        left = [merged if output is ours else output for output in left]
    join.set("method", None)
    join.set("using", None)
    if equalities:
        join.set("on", tree.connect(equalities))
    return left + right


def _merged(left: Output, right: Output, side: str) -> exp.Expr:
    """Build the value of a column that USING has merged."""
    if side != "FULL":
        return right.value() if side == "RIGHT" else left.value()
    either = tree.call("coalesce", first := left.value(), right.value())
    return (
        exp.Collate(this=either, expression=exp.Var(this=tree.collation(first))) if tree.is_collated(first) else either
    )
