"""Find where a relation's defining columns get their values (sideways information passing).

Every form of binding is reduced to one, `key = value`, by splitting the context into cases. An OR gives a case for
each branch. An IN or EXISTS is unnested: its sources enter the context as if they had been joined.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.context import Context, Member, membership_equalities, result_values, weaken
from squeal.planner.dialect import ColumnKey
from squeal.planner.joins import Joined, Leaf, join_tree, rejects_padding, simplify
from squeal.planner.ordering import is_marker, leading_sort_keys
from squeal.planner.sequences import on_next_row
from squeal.planner.signature import Access, Key, column_names
from squeal.planner.url_comparisons import NORMALIZE
from squeal.planner.volatile import is_random

MAX_CASES = 2000  # a guard against exponential growth; SQLite itself allows 1,000 ORs in a row


@dataclass(frozen=True)
class Input:
    """The expression that gives a key its values. It gives ids, not text, if `by_id` is set."""

    key: Key
    value: exp.Expr
    by_id: bool


@dataclass(frozen=True)
class Binding:
    """One way in which a relation is bound: `inputs` range over the rows of `context`, which can be evaluated now."""

    alias: str
    access: Access
    inputs: tuple[Input, ...]
    context: Context
    sort_keys: tuple[exp.Expr, ...]  # as many of the first terms of the statement's ORDER BY as can be evaluated now

    @property
    def is_literal(self) -> bool:
        """Return whether the values are written in the statement or passed as parameters."""
        sources = [member.joined.source for member in self.context.members if isinstance(member.joined, Leaf)]
        lists = {source.alias: source for source in sources if isinstance(source, exp.Values)}
        values = [given.value for given in self.inputs]
        read = tree.free_aliases(*values)
        return read <= lists.keys() and not any(
            tree.find_all(part, exp.Table) for part in (*values, *map(lists.__getitem__, read))
        )


def find_bindings(
    alias: str, accesses: Sequence[Access], context: Context, waiting: set[str], thorough: bool = False
) -> list[Binding] | None:
    """Return bindings that together cover every row of `alias` that can matter, or None if it cannot be bound.

    `waiting` holds the aliases of the relations that are not filled yet, and so cannot supply values.
    A `thorough` search also takes apart the members that cannot be read as a whole, at the cost of some filters.
    """
    found: list[Binding] = []
    cases = [context]
    while cases:
        case = cases.pop()
        available = _Available(waiting, case.members)
        options = list(_inputs(alias, {key for access in accesses for key in access.inputs}, case, available))
        bound = {option.key for _, option in options}
        access = next((access for access in accesses if bound.issuperset(access.keys)), None)
        missing = {key for candidate in ([access] if access else accesses) for key in candidate.inputs} - bound
        if parts := _split(case, _key_columns(alias, missing), available, thorough):
            cases += reversed(parts)
        elif access and (unnested := _unnest_filter(alias, access, case, available)):
            cases.append(unnested)
        elif access:
            found.append(_binding(alias, access, options, case, available))
        elif thorough and (parts := _take_apart(case, available)):
            cases += reversed(parts)
        else:
            return None
        if len(found) + len(cases) > MAX_CASES:
            raise NotSupportedError(f"{alias} is bound by over {MAX_CASES} OR branches; use IN or a table")
    return found


class _Available:
    """Tracks the members of a context that can be read now, in an order that puts each after those it depends on."""

    def __init__(self, waiting: set[str], members: Iterable[Member]) -> None:
        self.waiting = waiting
        self.columns: set[ColumnKey] = set()
        self.aliases: set[str] = set()
        self.members: list[Member] = []
        self._remaining = sorted(members, key=lambda member: member.on is not None)
        self.add_columns(())

    def add_columns(self, columns: Iterable[ColumnKey]) -> None:
        """Make single columns available, and add the members that were waiting for them."""
        self.columns.update(columns)
        while member := next(filter(self._can_join, self._remaining), None):
            self._remaining.remove(member)
            self.members.append(member)
            self.aliases |= member.joined.aliases

    def _can_join(self, member: Member) -> bool:
        own = member.joined.aliases
        return not own & self.waiting and all(self.can_evaluate(part, own) for part in member.parts())

    def can_evaluate(self, value: exp.Expr, also: frozenset[str] = frozenset()) -> bool:
        nodes = tree.walk(value)
        inside = {node.alias for node in nodes if tree.is_source(node)}
        if inside & self.waiting and not value.meta.get(tree.ROWS_SO_FAR):
            return False
        known = {"", *inside, *also, *self.aliases}
        for node in nodes:
            if type(node) is exp.Column and node.table not in known and (node.table, node.name) not in self.columns:
                return False
        if not any(isinstance(node, exp.Anonymous | exp.Window) and node.name != NORMALIZE for node in nodes):
            return True  # the usual case, which spares two more walks
        return not is_random(value) and (
            isinstance(value, tree.QUERIES) or not any(map(_needs_other_rows, tree.own_nodes(value)))
        )


def _key_columns(alias: str, keys: Iterable[Key]) -> set[ColumnKey]:
    return {(alias, name) for name in column_names(keys)}


def _needs_other_rows(node: exp.Expr) -> bool:
    return isinstance(node, exp.Window) or tree.is_aggregate_call(node)


def _as_column(value: exp.Expr) -> ColumnKey | None:
    value = tree.plain(value)
    while tree.function_name(value) == NORMALIZE:  # a URL column that went through a UNION with other text
        value = tree.plain(value.expressions[0])
    return (value.table, value.name) if isinstance(value, exp.Column) else None


def _inputs(alias: str, keys: set[Key], context: Context, available: _Available) -> Iterator[tuple[exp.Expr, Input]]:
    """Yield each condition of the form `key = value` or `key LIKE value` whose value can be evaluated now."""
    for condition in context.conditions:
        by_pattern = isinstance(condition, exp.Like) and not condition.args.get("negate")
        if not by_pattern and not isinstance(condition, exp.EQ | exp.NullSafeEQ):
            continue
        sides = tree.both_ways(condition)
        for side, value in sides[:1] if by_pattern else sides:
            column = _as_column(side)
            for key in keys:
                is_key = key.by_pattern == by_pattern and column in ((alias, key.column), (alias, key.twin))
                if is_key and available.can_evaluate(value):
                    yield condition, Input(key, tree.plain(value), by_id=column == (alias, key.twin))


def _binding(
    alias: str, access: Access, options: list[tuple[exp.Expr, Input]], context: Context, available: _Available
) -> Binding:
    """Choose a value for each input, and keep as much of the context as can be evaluated before the fill."""
    # A constant is the narrowest choice. The other equalities stay behind as filters.
    options = sorted(options, key=lambda option: bool(tree.free_aliases(option[1].value)))
    chosen = [next(filter(lambda option: option[1].key == key, options), None) for key in access.inputs]
    used = [option for option in chosen if option]
    available.add_columns(_key_columns(alias, (given.key for _, given in used if not given.key.by_pattern)))
    conditions = [condition for condition in context.conditions if not any(condition is binder for binder, _ in used)]
    if access.numbered_by:
        conditions = list(on_next_row(conditions, alias, access, {given.key for _, given in used}))
    known = list(filter(None, (weaken(condition, available.can_evaluate) for condition in conditions)))
    filters = tuple(condition for condition in known if not is_marker(condition))
    usable = replace(context, members=tuple(available.members), conditions=filters)
    return Binding(alias, access, tuple(given for _, given in used), usable, leading_sort_keys(known))


def _take_apart(context: Context, available: _Available) -> list[Context] | None:
    """Replace the first member that cannot be read yet with its parts, some of which perhaps can."""
    for member in context.members:
        if member in available.members:
            continue
        joined, rest = member.joined, replace(context, members=tuple(m for m in context.members if m is not member))
        if member.on is not None:
            if rejects_padding(context.conditions, joined):
                return [rest.joining(simplify(joined, (*context.conditions, *member.on))).where(member.on)]
            if not all(available.can_evaluate(part, joined.aliases) for part in member.on):
                return [_matched_or_not(joined, rest)]
        elif not isinstance(joined, Leaf):  # a FULL JOIN
            simpler = simplify(joined, context.conditions)
            if isinstance(simpler, Leaf) or not (simpler.keeps_left and simpler.keeps_right):
                return [rest.joining(simpler)]
            return [_matched_or_not(joined.right, _matched_or_not(joined.left, rest))]
        elif isinstance(joined.source, exp.Subquery) and (cases := _flatten(joined.source, rest)):
            return cases
    return None


def _matched_or_not(joined: Joined, rest: Context) -> Context:
    """Add the optional side of a join whose ON is not known yet: each of its rows, and the padded row as well."""
    alias = _unused_alias("squeal_matches", rest)
    either = exp.Values(expressions=[exp.Tuple(expressions=[exp.Literal.number(truth)]) for truth in (0, 1)])
    return rest.joining(Leaf(tree.aliased(either, alias))).left_joining(joined, (tree.column(alias, "column1"),))


def _unused_alias(stem: str, context: Context) -> str:
    taken = {alias for member in context.members for alias in member.joined.aliases}
    return next(alias for number in count(1) if (alias := f"{stem}_{number}") not in taken)


def _flatten(source: exp.Expr, rest: Context) -> list[Context] | None:
    """Put a subquery's own sources in its place, with a case for each UNION branch."""
    cases = []
    for branch in _contributing_branches(source.this):
        values = result_values(source.this, branch).items()
        of_one_row = {name: value for name, value in values if not any(map(_needs_other_rows, tree.own_nodes(value)))}
        cases.append(_with_sources_of(branch, [], rest.substituting(source.alias, of_one_row)))
    return list(filter(None, cases)) if all(cases) else None


def _split(context: Context, columns: set[ColumnKey], available: _Available, thorough: bool) -> list[Context] | None:
    """Split the context into cases on the first condition that could give one of `columns` a value."""
    useful = [condition for condition in context.conditions if _may_bind(condition, columns)]
    for condition in sorted(useful, key=lambda part: isinstance(part, exp.Or)):
        if cases := _cases(condition, context.without(condition), available, thorough):
            return cases
    return None


def _unnest_filter(alias: str, access: Access, context: Context, available: _Available) -> Context | None:
    """Unnest an IN or EXISTS that cannot be evaluated whole yet, so that the parts which can still filter the keys."""
    columns = _key_columns(alias, access.keys)
    for condition in context.conditions:
        query = condition.this if isinstance(condition, exp.Exists) else condition.args.get("query")
        if not query or not _may_bind(condition, columns):
            continue
        unknown = [column for column in tree.free_columns(query) if (column.table, column.name) not in columns]
        if not all(map(available.can_evaluate, unknown)) or tree.aliases_defined(query) & available.waiting:
            operand = tree.row_values(condition.this) if isinstance(condition, exp.In) else []
            cases = _unnest(tree.query_of(query), operand, context.without(condition))
            if cases and len(cases) == 1:
                return cases[0]
    return None


def _may_bind(condition: exp.Expr, columns: set[ColumnKey]) -> bool:
    """Return whether splitting on `condition` could produce an equality on one of `columns`."""

    def mentions_key(part: exp.Expr) -> bool:
        return any((column.table, column.name) in columns for column in tree.find_all(part, exp.Column))

    def equates(part: exp.Expr) -> bool:
        if isinstance(part, exp.Or):
            return all(map(equates, tree.operands(part, exp.Or)))
        if isinstance(part, exp.And):
            return any(map(equates, tree.operands(part, exp.And)))
        return isinstance(part, exp.EQ | exp.NullSafeEQ | exp.Like | exp.In | exp.Exists) and mentions_key(part)

    return isinstance(condition, exp.Or | exp.In | exp.Exists) and equates(condition)


def _cases(condition: exp.Expr, rest: Context, available: _Available, thorough: bool) -> list[Context] | None:
    """Return the contexts that replace `condition`: an OR, an EXISTS or an IN."""
    if isinstance(condition, exp.Or):
        return [rest.where(tree.conjuncts(branch)) for branch in tree.operands(condition, exp.Or)]
    if isinstance(condition, exp.Exists):
        return _unnest(tree.query_of(condition.this), [], rest)
    operand = tree.row_values(condition.this)
    alias = _unused_alias("squeal_in", rest)
    if query := condition.args.get("query"):
        if not (thorough or available.can_evaluate(query)):  # a thorough search takes it apart later, if it must
            return _unnest(tree.query_of(query), operand, rest)
        source = tree.derived_table(tree.query_of(query).copy(), alias)
        return [rest.joining(Leaf(source)).where(membership_equalities(condition, alias))]
    rows = [tree.row_values(item) for item in condition.expressions]
    if tree.free_aliases(*condition.expressions):
        return [rest.where(tree.equalities(operand, row)) for row in rows]
    rows = rows or [[exp.Null() for _ in operand]]
    values = exp.Values(expressions=[exp.Tuple(expressions=[value.copy() for value in row]) for row in rows])
    columns = [tree.column(alias, name) for name in tree.value_columns(values)]
    return [rest.joining(Leaf(tree.aliased(values, alias))).where(tree.equalities(operand, columns))]


def _unnest(query: exp.Expr, operand: list[exp.Expr], rest: Context) -> list[Context] | None:
    """Turn `operand IN (query)`, or an EXISTS if `operand` is empty, into a join, with a case for each UNION branch."""
    cases = []
    for branch in _contributing_branches(query):
        values = result_values(query, branch)
        compared = {
            output: item for output, item in zip(tree.outputs(query), operand, strict=False) if output in values
        }
        cases.append(
            _with_sources_of(branch, tree.equalities(compared.values(), map(values.__getitem__, compared)), rest)
        )
    return list(filter(None, cases)) if all(cases) else None


def _contributing_branches(query: exp.Expr) -> list[exp.Expr]:
    """Return the branches that rows can come from. Those after EXCEPT or INTERSECT only take rows away."""
    first, *others = tree.branches(query)
    return [first, *(branch for branch in others if isinstance(branch.parent, exp.Union))]


def _with_sources_of(select: exp.Expr, conditions: list[exp.Expr], rest: Context) -> Context | None:
    """Add the sources and the WHERE of a SELECT that must have a row, and some more conditions."""
    if select.args.get("with_") or (tree.is_aggregated(select) and not tree.grouping(select)):
        return None  # it is recursive, or has a row even when nothing matches
    if tree.aliases_defined(select) & {alias for member in rest.members for alias in member.joined.aliases}:
        return None  # a copy of this subquery has been unnested already
    filters = tree.conjuncts(select.args.get("where")) + conditions
    return rest.joining(join_tree(select, (*filters, *rest.conditions))).where(filters)
