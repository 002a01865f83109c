"""Work out which rows of a source can matter to the statement's result.

The answer is a `Context`: other sources, and conditions. A row matters only if it joins with those sources so that
every condition holds, which makes the context a semi-join filter. Dropping a source or a condition is always safe,
and merely fetches more; adding one is where the care goes. The context is gathered from the top of the statement
down to the source, as in predicate pushdown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.guards import guards, only_truth_matters
from squeal.planner.joins import Join, Joined, Leaf, join_tree
from squeal.planner.ordering import sort_markers
from squeal.planner.url_comparisons import NORMALIZE

_Test = Callable[[exp.Expr], bool]


@dataclass(frozen=True, eq=False)
class Member:
    """A source, or a join that cannot be taken apart, in a context."""

    joined: Joined
    on: tuple[exp.Expr, ...] | None = None  # set if it is the optional side of an outer join

    def parts(self) -> list[exp.Expr]:
        return [*self.joined.parts(), *(self.on or ())]

    @cached_property
    def free_aliases(self) -> set[str]:
        return tree.free_aliases(*self.parts())


@dataclass(frozen=True)
class Context:
    members: tuple[Member, ...] = ()
    conditions: tuple[exp.Expr, ...] = ()
    # A lenient context also takes in conditions that users expect to bind although rows outside them can
    # matter: the ON of a FULL JOIN (whose unmatched rows then come from the store), and NOT IN.
    lenient: bool = False
    crosses_full_join: bool = False

    def where(self, conditions: Iterable[exp.Expr]) -> Context:
        return replace(self, conditions=(*self.conditions, *conditions))

    def without(self, condition: exp.Expr) -> Context:
        return replace(self, conditions=tuple(part for part in self.conditions if part is not condition))

    def joining(self, joined: Joined | None) -> Context:
        """Add sources that must produce a row, split into as many members as their joins allow."""
        if joined is None:
            return self
        if isinstance(joined, Leaf) or (joined.keeps_left and joined.keeps_right):
            return replace(self, members=(*self.members, Member(joined)))
        if joined.keeps_left:
            return self.joining(joined.left).left_joining(joined.right, joined.on)
        if joined.keeps_right:
            return self.joining(joined.right).left_joining(joined.left, joined.on)
        return self.joining(joined.left).joining(joined.right).where(joined.on)

    def left_joining(self, joined: Joined, on: tuple[exp.Expr, ...]) -> Context:
        return replace(self, members=(*self.members, Member(joined, on)))

    def ignoring(self, aliases: frozenset[str]) -> Context:
        """Drop the conditions and members that refer to these sources."""
        conditions = (weaken(part, lambda atom: not tree.free_aliases(atom) & aliases) for part in self.conditions)
        members = (member for member in self.members if not member.free_aliases & aliases)
        return replace(self, members=tuple(members), conditions=tuple(filter(None, conditions)))

    def substituting(self, alias: str, values: Mapping[str, exp.Expr]) -> Context:
        """Write these values for the columns of the subquery `alias`. Its other columns stay unknown."""

        def substituted(condition: exp.Expr) -> exp.Expr:
            columns = tree.find_all(condition, exp.Column)
            if not any(column.table == alias for column in columns):
                return condition
            # A column brings its collation to a comparison, while an expression yields to that of the other side.
            is_collated = any(map(tree.is_collated, columns))
            usable = {name: value for name, value in values.items() if not is_collated or isinstance(value, exp.Column)}
            holder = tree.bracketed(condition)
            for column in tree.find_all(holder, exp.Column):
                if column.table == alias and column.name in usable:
                    column.replace(tree.bracketed(usable[column.name]))
            return holder

        conditions = [part for condition in self.conditions for part in tree.conjuncts(substituted(condition))]
        members = [replace(member, on=member.on and tuple(map(substituted, member.on))) for member in self.members]
        return replace(self, conditions=tuple(conditions), members=tuple(members))


def weaken(condition: exp.Expr, keep: Callable[[exp.Expr], bool]) -> exp.Expr | None:
    """Return what follows from `condition` using only the parts to `keep`: `(a AND x) OR b` gives `a OR b`."""
    if keep(condition):
        return condition
    if not isinstance(condition, exp.And | exp.Or):
        return None
    parts = [weaken(part, keep) for part in tree.operands(condition, type(condition))]
    kept = [part.copy() for part in parts if part]
    if not kept or (isinstance(condition, exp.Or) and len(kept) < len(parts)):
        return None
    return tree.bare(tree.connect(kept, type(condition)))


class Contexts:
    """Finds the contexts in one query, and keeps them: the sources of a block share most of the work."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, int, bool], Context] = {}

    def clear(self) -> None:
        self._known.clear()

    def of(self, node: exp.Expr, lenient: bool = False) -> Context:
        """Return the context of a source, or of a subquery in an expression."""
        return self._once(_context_of_node, node, lenient)

    def of_block(self, block: exp.Expr, lenient: bool) -> Context:
        return self._once(_context_of_block, block, lenient)

    def _once(self, find: Callable[[exp.Expr, bool, Contexts], Context], node: exp.Expr, lenient: bool) -> Context:
        if (key := (find, id(node), lenient)) not in self._known:
            self._known[key] = find(node, lenient, self)
        return self._known[key]


def _context_of_node(node: exp.Expr, lenient: bool, contexts: Contexts) -> Context:
    context = _enclosing_context(node, lenient, contexts)
    if not (own := tree.aliases_defined(*Leaf(node).parts())):
        return context
    # A condition that holds the subquery says nothing about it, and unnesting that would bring its sources in twice.
    # It is known by its aliases, since pushing a condition down copies it.
    return replace(context, conditions=tuple(c for c in context.conditions if not tree.aliases_defined(c) & own))


def _enclosing_context(node: exp.Expr, lenient: bool, contexts: Contexts) -> Context:
    path = [node]
    while path[-1].parent and not isinstance(path[-1].parent, tree.BLOCKS):
        path.append(path[-1].parent)
    block, clause = path[-1].parent, path[-1].arg_key
    if block is None or clause in ("limit", "offset"):
        return Context(lenient=lenient)

    context = contexts.of_block(block, lenient)
    context = context.where(tree.conjuncts(block.args.get("where"))).where(_filters_on_groups(block))
    joined = join_tree(block, context.conditions)
    target = next((step for step in path if tree.is_source(step) or step.arg_key == "on"), None)
    if joined is None or target is None:
        return context.joining(joined).where(guards(path))
    if tree.is_source(target):
        return _descend(context, joined, lambda part: isinstance(part, Leaf) and part.source is target)
    context = _descend(context, joined, lambda part: isinstance(part, Join) and part.node is target.parent)
    return context.where(guards(path))


def _descend(context: Context, joined: Joined, is_target: Callable[[Joined], bool]) -> Context:
    """Walk down to a source, or to the ON of a join, taking in the other side of each join on the way."""
    if isinstance(joined, Leaf):
        return context
    if is_target(joined):
        if joined.keeps_left:
            context = context.ignoring(joined.right.aliases)
        if joined.keeps_right:
            context = context.ignoring(joined.left.aliases)
        return context.joining(joined.left).joining(joined.right).where(joined.on)

    near, far, keeps_near, keeps_far = joined.left, joined.right, joined.keeps_left, joined.keeps_right
    if not any(map(is_target, _subtrees(near))):
        near, far, keeps_near, keeps_far = far, near, keeps_far, keeps_near
    is_written_full = joined.node is not None and joined.node.side == "FULL"
    on_merged = _on_merged_columns(context.conditions, near.aliases, joined.on) if is_written_full else []
    if keeps_far:
        # Leaving out a near row leaves a padded row behind, which the conditions so far might let through.
        context = context.ignoring(near.aliases)
    context = context.where(on_merged)
    if not keeps_near:
        context = context.joining(far).where(joined.on)
    elif not keeps_far:
        context = context.left_joining(far, joined.on)
    elif context.lenient:
        context = replace(context.joining(far).where(joined.on), crosses_full_join=True)
    return _descend(context, near, is_target)


def _on_merged_columns(conditions: Iterable[exp.Expr], near: frozenset[str], on: Iterable[exp.Expr]) -> list[exp.Expr]:
    """Return what the conditions say about one side of a FULL JOIN through a URL column that USING has merged.

    `coalesce(a.url, b.url)` is the same in a matched row and in the padded row that would replace it. So a row of `a`
    that fails a condition on it can be left out, and in the rows of `a` it is simply `a.url`.
    """
    merged: dict[tuple[exp.Expr, bool], exp.Expr] = {}
    for equality in filter(_equates_url_columns, on):
        for ours, theirs in tree.both_ways(equality):
            if tree.free_aliases(ours) <= near and not tree.free_aliases(theirs) & near:
                for (first, first_wrapped), (second, second_wrapped) in permutations(map(_unwrapped, (ours, theirs))):
                    column = tree.call("coalesce", first.copy(), second.copy())
                    merged[column, True] = merged[column, first_wrapped or second_wrapped] = ours

    def substituted(condition: exp.Expr, by: Callable[[exp.Expr], exp.Expr]) -> exp.Expr:
        return condition.transform(lambda node: by(found) if (found := merged.get(_unwrapped(node))) else node)

    def uses_only_merged(condition: exp.Expr) -> bool:
        return not tree.free_aliases(substituted(condition, lambda _: exp.Null())) & near

    kept = (weaken(part, uses_only_merged) for part in conditions if merged and tree.free_aliases(part) & near)
    return [substituted(part, lambda column: column.copy()) for part in kept if part]


def _unwrapped(value: exp.Expr) -> tuple[exp.Expr, bool]:
    """Return a value without the call that normalises it as a URL, and whether it had that call."""
    if name := value.meta.get(tree.NORMAL_FORM_OF):
        return tree.column(value.text("table"), name), True
    return (tree.bare(value.expressions[0]), True) if tree.function_name(value) == NORMALIZE else (value, False)


def _equates_url_columns(condition: exp.Expr) -> bool:
    """Return whether this is an equality such as USING makes, of columns that are compared as URLs."""
    parts = tree.walk(condition)[1:]
    return (
        isinstance(condition, exp.EQ)
        and all(
            isinstance(part, exp.Column | exp.Identifier | exp.Collate | exp.Var)
            or tree.function_name(part) in ("coalesce", NORMALIZE)
            for part in parts
        )
        and bool(condition.meta.get(tree.COMPARES_URLS))
    )


def _subtrees(joined: Joined) -> Iterator[Joined]:
    yield joined
    if isinstance(joined, Join):
        yield from (*_subtrees(joined.left), *_subtrees(joined.right))


def _filters_on_groups(block: exp.Expr) -> list[exp.Expr]:
    """Return the parts of HAVING that use only grouping columns, and so could stand in WHERE."""
    groups = tree.grouping(block)
    return [
        condition
        for condition in tree.conjuncts(block.args.get("having"))
        if groups
        and all(column in groups and not tree.is_collated(column) for column in tree.free_columns(condition))
        and not any(map(tree.is_aggregate_call, tree.walk(condition)))
    ]


def _context_of_block(block: exp.Expr, lenient: bool, contexts: Contexts) -> Context:
    """Push the enclosing query's conditions down into this block, rewritten in terms of the block's own sources."""
    query, is_limited = block, bool(block.args.get("limit"))
    while isinstance(query.parent, exp.SetOperation):
        query = query.parent
        is_limited = is_limited or bool(query.args.get("limit"))
    is_recursive = isinstance(query.parent, exp.CTE)  # no other CTE is left
    holder = (is_recursive and query.find_ancestor(exp.Subquery)) or query
    while isinstance(holder.parent, exp.Subquery) and not tree.is_source(holder):
        holder = holder.parent
    context = contexts.of(holder, lenient) if holder.parent else Context(lenient=lenient)
    can_push_down = _pushdown_test(block)
    context = _matching_other_branches(context, block, can_push_down)
    alias = holder.alias or f"squeal_output_{holder.depth}"  # stands for the query's own result in the context
    if holder.parent is None or isinstance(holder.parent, exp.Insert | exp.Create):
        return context.where(sort_markers(block, can_push_down) if query is block else ())
    if holder.arg_key == "query" and (lenient or only_truth_matters(holder.parent)):
        context = context.where(membership_equalities(holder.parent, alias))
    elif not tree.is_source(holder):
        return context  # nothing is known about its result
    values = {} if is_limited or is_recursive else result_values(query, block)
    return context.substituting(alias, {name: value for name, value in values.items() if can_push_down(value)})


def result_values(query: exp.Expr, branch: exp.Expr) -> dict[str, exp.Expr]:
    """Return what the result columns of `query` are in one of its branches, where the two compare alike."""
    found = {}
    for position, output in enumerate(tree.outputs(query)):
        value = tree.bare(branch.expressions[position].this)
        is_same_column = isinstance(value, exp.Column) and query is branch and not query.args.get("distinct")
        is_binary = not any(tree.is_collated(other.expressions[position].this) for other in tree.branches(query))
        if is_same_column or is_binary or value.meta.get(tree.IS_URL):  # no collation makes two URLs the same
            found[output] = value
    return found


def _matching_other_branches(context: Context, block: exp.Expr, can_push_down: _Test) -> Context:
    """Restrict a branch after EXCEPT, or on either side of INTERSECT, to the rows that the other side has."""
    side = block
    while isinstance(operation := side.parent, exp.SetOperation):
        is_left = side.arg_key == "this"
        if isinstance(operation, exp.Intersect) or (isinstance(operation, exp.Except) and not is_left):
            other = operation.expression if is_left else operation.this
            alias, values = f"squeal_branch_{operation.depth}", result_values(operation, block)
            conditions = [
                exp.NullSafeEQ(this=tree.bracketed(values[output]), expression=theirs)
                for output, theirs in zip(tree.outputs(operation), tree.columns_of(other, alias), strict=True)
                if output in values and can_push_down(values[output]) and not tree.find_all(values[output], exp.Select)
            ]
            context = context.joining(Leaf(tree.derived_table(other.copy(), alias))).where(conditions)
        side = operation
    return context


def membership_equalities(membership: exp.Expr, alias: str) -> list[exp.Expr]:
    """Return the conditions `x = alias.column` for `x IN (query)`, where `alias` stands for the query."""
    columns = tree.columns_of(tree.query_of(membership.args["query"]), alias)
    return tree.equalities(tree.row_values(membership.this), columns)


def _pushdown_test(block: exp.Expr) -> _Test:
    """Return a test of whether filtering on a value before grouping and windows leaves the other rows unchanged."""
    keys = [tree.partition(window, block) for window in tree.windows(block)]
    keys += [tree.grouping(block)] if tree.is_aggregated(block) else []
    return lambda value: all(value in key and not tree.is_collated(value) for key in keys)
