"""Represent a FROM clause as a binary tree of joins, and simplify its outer joins.

An outer join *keeps* (preserves) the unmatched rows of a side, and pads them with NULLs for the other. If a later
filter is *null-rejecting* on that other side, no padded row survives, and the join can be treated as an inner one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.url_comparisons import NORMALIZE

# These are strict: a NULL operand makes the result NULL.
_STRICT_OPERATORS = (
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Like, exp.Glob, exp.RegexpLike, exp.Escape),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.DPipe, exp.Neg, exp.Not, exp.Paren, exp.Cast),
    *(exp.Collate, exp.Pos),
)
_STRICT_FUNCTIONS = frozenset(
    {NORMALIZE, "abs", "host", "instr", "length", "lower", "site", "substr", "trim", "upper", "url"}
)


@dataclass(frozen=True, eq=False)
class Leaf:
    source: exp.Expr

    @cached_property
    def aliases(self) -> frozenset[str]:
        return frozenset({self.source.alias})

    def parts(self) -> Iterator[exp.Expr]:
        """Yield the expressions inside the source, without the joins that sqlglot may hang on it."""
        yield from (part for part in self.source.iter_expressions() if not isinstance(part, exp.Join))


@dataclass(frozen=True, eq=False)
class Join:
    left: Joined
    right: Joined
    on: tuple[exp.Expr, ...]
    keeps_left: bool = False  # whether rows of that side survive without a match
    keeps_right: bool = False
    node: exp.Join | None = None

    @cached_property
    def aliases(self) -> frozenset[str]:
        return self.left.aliases | self.right.aliases

    def parts(self) -> Iterator[exp.Expr]:
        yield from (*self.left.parts(), *self.right.parts(), *self.on)


Joined = Leaf | Join


def move_forward_references(statement: exp.Expr) -> None:
    """Move an inner join's ON into the WHERE if it names a later source, as SQLite does."""
    for select in tree.find_all(statement, exp.Select):
        joins = select.args.get("joins") or []
        for number, join in enumerate(joins[:-1], 1):
            later = {alias for other in joins[number:] for alias in _chain(other.this, []).aliases}
            if not join.side and join.args.get("on") and tree.free_aliases(join.args["on"]) & later:
                tree.add_filter(select, join.args["on"].pop())


def join_tree(block: exp.Expr, filters: Sequence[exp.Expr]) -> Joined | None:
    """Return the sources of a block as a tree. An outer join whose padded rows cannot pass `filters` becomes inner."""
    clause = block.args.get("from_")
    joined = _chain(clause.this, block.args.get("joins") or []) if clause else None
    if not isinstance(block, exp.Select):
        joined = Join(Leaf(block.this), joined, ()) if joined else Leaf(block.this)
    return joined and simplify(joined, filters)


def is_optional(joined: Joined, aliases: set[str]) -> bool:
    """Return whether an outer join may pad one of these sources with NULLs."""
    if isinstance(joined, Leaf):
        return False
    sides = (joined.left, joined.keeps_right), (joined.right, joined.keeps_left)
    return any(is_padded or is_optional(side, aliases) for side, is_padded in sides if side.aliases & aliases)


def _chain(first: exp.Expr, joins: list[exp.Join]) -> Joined:
    joined = Leaf(_readable(first)) if tree.is_source(first) else _chain(first.this, [])
    for join in (first.args.get("joins") or []) + joins:
        on = tuple(tree.conjuncts(join.args.get("on")))
        kept = join.side in ("LEFT", "FULL"), join.side in ("RIGHT", "FULL")
        joined = Join(joined, _chain(join.this, []), on, *kept, join)
    return joined


def _readable(source: exp.Expr) -> exp.Expr:
    """Return a source that can be read anywhere: a recursive CTE's reference to itself becomes the whole CTE."""
    if not source.meta.get(tree.ROWS_SO_FAR) or not (clause := source.find_ancestor(exp.With)) or not clause.parent:
        return source
    whole = clause.parent.copy()
    whole.meta[tree.ROWS_SO_FAR] = True
    query = whole.args["with_"].expressions[0].this
    if offset := query.args.pop("offset", None):  # the rows that it skips are expanded too
        limit = query.args["limit"].expression
        total = exp.Add(
            this=tree.bracketed(limit), expression=tree.call("max", offset.expression, exp.Literal.number(0))
        )
        is_endless = exp.LT(this=tree.bracketed(limit), expression=exp.Literal.number(0))
        limit.replace(tree.call("iif", is_endless, limit.copy(), total))
    return tree.derived_table(whole, source.alias)


def simplify(joined: Joined, filters: Sequence[exp.Expr]) -> Joined:
    """Turn each outer join whose padded rows cannot pass `filters` into an inner one."""
    if isinstance(joined, Leaf):
        return joined
    keeps_left = joined.keeps_left and not rejects_padding(filters, joined.right)
    keeps_right = joined.keeps_right and not rejects_padding(filters, joined.left)
    left = simplify(joined.left, filters if keeps_left else (*filters, *joined.on))
    right = simplify(joined.right, filters if keeps_right else (*filters, *joined.on))
    return replace(joined, left=left, right=right, keeps_left=keeps_left, keeps_right=keeps_right)


def rejects_padding(filters: Sequence[exp.Expr], side: Joined) -> bool:
    """Return whether no row in which `side` is padded with NULLs can pass the filters."""
    aliases = side.aliases
    return any(_is_null_rejecting(condition, aliases) for condition in filters)


def _is_null_rejecting(condition: exp.Expr, aliases: frozenset[str]) -> bool:
    """Return whether `condition` cannot be true when every column of these sources is NULL."""
    if isinstance(condition, exp.Or):
        return all(_is_null_rejecting(part, aliases) for part in tree.operands(condition, exp.Or))
    if isinstance(condition, exp.And):
        return any(_is_null_rejecting(part, aliases) for part in tree.operands(condition, exp.And))
    if isinstance(condition, exp.Exists):
        return _is_empty(tree.query_of(condition.this), aliases)
    if isinstance(condition, exp.In):
        query, items = condition.args.get("query"), condition.expressions
        return (
            _has_null(condition.this, aliases)
            or (bool(items) and all(_has_null(item, aliases) for item in items))
            or (query is not None and _is_empty(tree.query_of(query), aliases))
        )
    if isinstance(condition, exp.Is | exp.NullSafeEQ) and not condition.args.get("negate"):
        return any(_is_null(side, aliases) and _is_never_null(other) for side, other in tree.both_ways(condition))
    if isinstance(condition, exp.Between) or (isinstance(condition, exp.Is) and condition.expression == exp.Null()):
        return _is_null(condition.this, aliases)  # BETWEEN, or IS NOT NULL
    return _is_null(condition, aliases)


def _is_empty(query: exp.Expr, aliases: frozenset[str]) -> bool:
    """Return whether a correlated subquery has no rows when every column of these outer sources is NULL."""
    return all(
        (tree.grouping(branch) or not tree.is_aggregated(branch))
        and any(_is_null_rejecting(condition, aliases) for condition in tree.conjuncts(branch.args.get("where")))
        for branch in tree.branches(query)
    )


def _has_null(row: exp.Expr, aliases: frozenset[str]) -> bool:
    return any(_is_null(value, aliases) for value in tree.row_values(row))


def _is_never_null(value: exp.Expr) -> bool:
    value = tree.plain(value)
    if tree.function_name(value) == NORMALIZE:
        return _is_never_null(value.expressions[0])
    return isinstance(value, exp.Literal)


def _is_null(value: exp.Expr, aliases: frozenset[str]) -> bool:
    if isinstance(value, exp.Column):
        return value.table in aliases
    if isinstance(value, _STRICT_OPERATORS) or tree.function_name(value) in _STRICT_FUNCTIONS:
        return any(_is_null(operand, aliases) for operand in value.iter_expressions())
    return False
