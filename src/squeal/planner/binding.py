"""Find where a relation's defining columns get their values.

Every form of binding is reduced to one, `key = value`, by splitting the context into cases: an OR gives a case
for each branch, and IN and EXISTS bring their sources into the context as if they had been joined.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.context import Context, Member, membership_equalities, weaken
from squeal.planner.dialect import ColumnKey
from squeal.planner.joins import Join, Leaf, join_tree
from squeal.planner.signature import Access, Key
from squeal.planner.url_comparisons import NORMALIZE
from squeal.planner.volatile import is_random

MAX_CASES = 2000


@dataclass(frozen=True)
class Input:
    key: Key
    value: exp.Expr
    by_id: bool


@dataclass(frozen=True)
class Binding:
    """One case: `inputs` range over `context`, all of which can be evaluated now."""

    alias: str
    access: Access
    inputs: tuple[Input, ...]
    context: Context

    @property
    def is_literal(self) -> bool:
        """Whether the values are written in the statement or passed as parameters."""
        sources = [member.joined.source for member in self.context.members if isinstance(member.joined, Leaf)]
        lists = {source.alias: source for source in sources if isinstance(source, exp.Values)}
        values = [given.value for given in self.inputs]
        read = set().union(*map(tree.free_aliases, values))
        return read <= lists.keys() and not any(
            part.find(exp.Table) for part in (*values, *map(lists.__getitem__, read))
        )


def find_bindings(alias: str, accesses: Sequence[Access], context: Context, waiting: set[str]) -> list[Binding] | None:
    """Cases that together cover every row that matters, or None. `waiting` holds the relations not yet filled."""
    found: list[Binding] = []
    cases = [context]
    while cases:
        case = cases.pop()
        known = _Known(waiting, case.members)
        options = list(_inputs(alias, {key for access in accesses for key in access.inputs}, case, known))
        bound = {option.key for _, option in options}
        access = next((access for access in accesses if bound.issuperset(access.keys)), None)
        missing = {key for way in ([access] if access else accesses) for key in way.inputs} - bound
        columns = {(alias, name) for key in missing for name in (key.column, key.twin) if name}
        if parts := _split(case, columns, known):
            cases += reversed(parts)
        elif access and (opened := _open_filter(alias, access, case, known)):
            cases.append(opened)
        elif access:
            found.append(_binding(alias, access, options, case, known))
        else:
            return None
        if len(found) + len(cases) > MAX_CASES:
            raise NotSupportedError(f"{alias} is bound by over {MAX_CASES} OR branches; use IN or a table")
    return found


class _Known:
    """The members of a context that can be read now, each after those that it depends on."""

    def __init__(self, waiting: set[str], members: Iterable[Member]) -> None:
        self.waiting = waiting
        self.columns: set[ColumnKey] = set()
        self.aliases: set[str] = set()
        self.members: list[Member] = []
        self._left = sorted(members, key=lambda member: member.on is not None)
        self.learn(())

    def learn(self, columns: Iterable[ColumnKey]) -> None:
        """Take single columns as known too, and add the members that were waiting for them."""
        self.columns.update(columns)
        while member := next(filter(self._can_join, self._left), None):
            self._left.remove(member)
            self.members.append(member)
            self.aliases |= member.joined.aliases

    def _can_join(self, member: Member) -> bool:
        own = member.joined.aliases
        if isinstance(member.joined, Join) and any(tree.free_aliases(part) - own for part in member.joined.parts()):
            return False  # a bracketed join cannot see outside itself
        parts = (*member.joined.parts(), *(member.on or ()))
        return not own & self.waiting and all(self.can_evaluate(part, own) for part in parts)

    def can_evaluate(self, value: exp.Expr, also: frozenset[str] = frozenset()) -> bool:
        return (
            all(
                column.table in self.aliases or column.table in also or (column.table, column.name) in self.columns
                for column in tree.free_columns(value)
            )
            and not tree.aliases_defined(value) & self.waiting
            and not is_random(value)
            and (isinstance(value, tree.QUERIES) or not any(map(_needs_other_rows, tree.own_nodes(value))))
        )


def _needs_other_rows(node: exp.Expr) -> bool:
    return isinstance(node, exp.Window) or tree.is_aggregate_call(node)


def _as_column(value: exp.Expr) -> ColumnKey | None:
    value = tree.bare(value)
    while tree.function_name(value) == NORMALIZE:  # a URL column that went through a UNION with other text
        value = tree.bare(value.expressions[0])
    return (value.table, value.name) if isinstance(value, exp.Column) else None


def _inputs(alias: str, keys: set[Key], context: Context, known: _Known) -> Iterator[tuple[exp.Expr, Input]]:
    """Each condition of the form `key = value` or `key LIKE value` whose value is known."""
    for condition in context.conditions:
        by_pattern = isinstance(condition, exp.Like) and not condition.args.get("negate")
        if not by_pattern and not isinstance(condition, exp.EQ | exp.NullSafeEQ):
            continue
        sides = [(condition.this, condition.expression), (condition.expression, condition.this)]
        for side, value in sides[:1] if by_pattern else sides:
            column = _as_column(side)
            for key in keys:
                is_key = key.by_pattern == by_pattern and column in ((alias, key.column), (alias, key.twin))
                if is_key and known.can_evaluate(value):
                    yield condition, Input(key, value, by_id=column == (alias, key.twin))


def _binding(
    alias: str, access: Access, options: list[tuple[exp.Expr, Input]], context: Context, known: _Known
) -> Binding:
    # A constant is the narrowest choice. The other equalities stay behind as filters.
    options = sorted(options, key=lambda option: bool(tree.free_aliases(option[1].value)))
    chosen = [next(filter(lambda option: option[1].key == key, options), None) for key in access.inputs]
    used = [option for option in chosen if option]
    exact = [given.key for _, given in used if not given.key.by_pattern]
    known.learn((alias, name) for key in exact for name in (key.column, key.twin) if name)
    conditions = [
        weaken(condition, known.can_evaluate)
        for condition in context.conditions
        if not any(condition is spent for spent, _ in used)
    ]
    usable = replace(context, members=tuple(known.members), conditions=tuple(filter(None, conditions)))
    return Binding(alias, access, tuple(given for _, given in used), usable)


def _split(context: Context, columns: set[ColumnKey], known: _Known) -> list[Context] | None:
    """Cases in place of the first condition that could give one of `columns` a value."""
    useful = [condition for condition in context.conditions if _may_bind(condition, columns)]
    for condition in sorted(useful, key=lambda part: isinstance(part, exp.Or)):
        if cases := _cases(condition, context.without(condition), known):
            return cases
    return None


def _open_filter(alias: str, access: Access, context: Context, known: _Known) -> Context | None:
    """Join in an IN or EXISTS that cannot be evaluated whole, for what its known parts say about the keys."""
    columns = {(alias, name) for key in access.keys for name in (key.column, key.twin) if name}
    for condition in context.conditions:
        query = condition.this if isinstance(condition, exp.Exists) else condition.args.get("query")
        if not query or not _may_bind(condition, columns):
            continue
        unknown = [column for column in tree.free_columns(query) if (column.table, column.name) not in columns]
        if not all(map(known.can_evaluate, unknown)) or tree.aliases_defined(query) & known.waiting:
            needle = condition.this if isinstance(condition, exp.In) else None
            cases = _joined_in(tree.query_of(query), needle, context.without(condition))
            if cases and len(cases) == 1:
                return cases[0]
    return None


def _may_bind(condition: exp.Expr, columns: set[ColumnKey]) -> bool:
    def mentions_key(part: exp.Expr) -> bool:
        return any((column.table, column.name) in columns for column in part.find_all(exp.Column))

    def equates(part: exp.Expr) -> bool:
        if isinstance(part, exp.Or):
            return all(map(equates, tree.operands(part, exp.Or)))
        if isinstance(part, exp.And):
            return any(map(equates, tree.operands(part, exp.And)))
        return isinstance(part, exp.EQ | exp.NullSafeEQ | exp.Like | exp.In | exp.Exists) and mentions_key(part)

    is_row_equality = isinstance(condition, exp.EQ) and isinstance(tree.bare(condition.this), exp.Tuple)
    return (is_row_equality or isinstance(condition, exp.Or | exp.In | exp.Exists)) and equates(condition)


def _cases(condition: exp.Expr, rest: Context, known: _Known) -> list[Context] | None:
    if isinstance(condition, exp.Or):
        return [rest.where(tree.conjuncts(branch)) for branch in tree.operands(condition, exp.Or)]
    if isinstance(condition, exp.Exists):
        return _joined_in(tree.query_of(condition.this), None, rest)
    if isinstance(condition, exp.EQ):
        other = tree.bare(condition.expression)
        return [rest.where(_equalities(condition.this, other))] if isinstance(other, exp.Tuple) else None
    alias = f"squeal_in_{len(rest.members)}"
    if query := condition.args.get("query"):
        if not known.can_evaluate(query):
            return _joined_in(tree.query_of(query), condition.this, rest)
        source = tree.aliased(exp.Subquery(this=tree.query_of(query).copy()), alias)
        return [rest.joining(Leaf(source)).where(membership_equalities(condition, alias))]
    if any(map(tree.free_aliases, condition.expressions)):
        return [rest.where(_equalities(condition.this, item)) for item in condition.expressions]
    rows = [exp.Tuple(expressions=[value.copy() for value in _row(item)]) for item in condition.expressions]
    width = len(_row(condition.this))
    values = exp.Values(expressions=rows or [exp.Tuple(expressions=[exp.Null() for _ in range(width)])])
    row = exp.Tuple(expressions=[tree.column(alias, name) for name in tree.value_columns(values)])
    return [rest.joining(Leaf(tree.aliased(values, alias))).where(_equalities(condition.this, row))]


def _joined_in(query: exp.Expr, needle: exp.Expr | None, rest: Context) -> list[Context] | None:
    """Cases in which a subquery's sources are joined in, instead of being asked for a match."""
    if isinstance(query, exp.SetOperation):
        sides = [query.this, query.expression] if isinstance(query, exp.Union) else [query.this]
        found = [_joined_in(side, needle, rest) for side in sides]
        return [case for cases in found for case in cases or ()] if all(found) else None
    if tree.aggregates(query) and not tree.grouping(query):
        return None  # it has a row even when nothing matches
    filters = tree.conjuncts(query.args.get("where"))
    if needle is not None:
        filters += _equalities(needle, exp.Tuple(expressions=[item.this.copy() for item in query.expressions]))
    return [rest.joining(join_tree(query, filters)).where(filters)]


def _row(value: exp.Expr) -> list[exp.Expr]:
    value = tree.bare(value)
    return list(value.expressions) if isinstance(value, exp.Tuple) else [value]


def _equalities(left: exp.Expr, right: exp.Expr) -> list[exp.Expr]:
    return [
        exp.EQ(this=exp.Paren(this=ours.copy()), expression=exp.Paren(this=theirs.copy()))
        for ours, theirs in zip(_row(left), _row(right), strict=False)
    ]
