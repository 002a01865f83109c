"""Work out which rows of a source can matter to the statement's result.

The answer is a `Context`: other sources, and conditions. A row matters only if it joins with those sources so that
every condition holds, which makes the context a semi-join filter. Dropping a source or a condition is always safe,
and merely fetches more; adding one is where the care goes. The context is gathered from the top of the statement
down to the source, as in predicate pushdown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.joins import Join, Joined, Leaf, join_tree
from squeal.planner.url_comparisons import NORMALIZE

_RESULT = "squeal_output"  # the alias under which a subquery's own result columns appear in its context


@dataclass(frozen=True, eq=False)
class Member:
    """A source, or a join that cannot be taken apart, in a context."""

    joined: Joined
    on: tuple[exp.Expr, ...] | None = None  # set if it is the optional side of an outer join

    def parts(self) -> list[exp.Expr]:
        return [*self.joined.parts(), *(self.on or ())]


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
        members = (member for member in self.members if not tree.free_aliases(*member.parts()) & aliases)
        return replace(self, members=tuple(members), conditions=tuple(filter(None, conditions)))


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


def context_of(node: exp.Expr, lenient: bool = False) -> Context:
    """Return the context of a source, or of a subquery in an expression."""
    context, own = _enclosing_context(node, lenient), tree.aliases_defined(*Leaf(node).parts())
    # A condition that holds the subquery says nothing about it, and unnesting that would bring its sources in twice.
    # It is known by its aliases, since pushing a condition down copies it.
    return replace(context, conditions=tuple(c for c in context.conditions if not tree.aliases_defined(c) & own))


def _enclosing_context(node: exp.Expr, lenient: bool) -> Context:
    path = [node]
    while path[-1].parent and not isinstance(path[-1].parent, tree.BLOCKS):
        path.append(path[-1].parent)
    block, clause = path[-1].parent, path[-1].arg_key
    if block is None or clause in ("limit", "offset"):
        return Context(lenient=lenient)

    context = _context_of_block(block, lenient)
    is_on_totals = (
        clause in ("expressions", "having", "order") and tree.is_aggregated(block) and not tree.grouping(block)
    )
    if is_on_totals and not tree.free_aliases(node):
        return context  # the one row of totals is there even if nothing passes the filters
    context = context.where(tree.conjuncts(block.args.get("where"))).where(_filters_on_groups(block))
    joined = join_tree(block, context.conditions)
    target = next((step for step in path if tree.is_source(step) or step.arg_key == "on"), None)
    if joined is None or target is None:
        return context.joining(joined).where(_guards(path))
    if tree.is_source(target):
        return _descend(context, joined, lambda part: isinstance(part, Leaf) and part.source is target)
    context = _descend(context, joined, lambda part: isinstance(part, Join) and part.node is target.parent)
    return context.where(_guards(path))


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
    if keeps_far:
        # Leaving out a near row leaves a padded row behind, which the conditions so far might let through.
        surviving = _on_merged_columns(context.conditions, near.aliases, joined.on) if keeps_near else []
        context = context.ignoring(near.aliases).where(surviving)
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
    parts = list(condition.walk())[1:]
    return (
        isinstance(condition, exp.EQ)
        and all(
            isinstance(part, exp.Column | exp.Identifier) or tree.function_name(part) in ("coalesce", NORMALIZE)
            for part in parts
        )
        and any(part.meta.get(tree.IS_URL) or _unwrapped(part)[1] for part in parts)
    )


def _subtrees(joined: Joined) -> Iterator[Joined]:
    yield joined
    if isinstance(joined, Join):
        yield from (*_subtrees(joined.left), *_subtrees(joined.right))


def _guards(path: list[exp.Expr]) -> Iterator[exp.Expr]:
    """Yield the conditions under which CASE, AND, OR, coalesce or iif needs the value of `path[0]` at all."""
    for step in path:
        parent = step.parent
        if isinstance(parent, exp.Connector):
            other = parent.this if step is parent.expression else parent.expression
            if isinstance(parent, exp.Or):
                yield _is_not_true(other)
            elif _only_truth_matters(parent):
                yield from tree.conjuncts(other)
        elif isinstance(parent, exp.If) and step.arg_key == "true" and parent.parent and not parent.parent.this:
            yield from tree.conjuncts(parent.this)
        elif isinstance(parent, exp.Case) and not parent.this:
            earlier = parent.args["ifs"][: step.index] if step.arg_key == "ifs" else parent.args["ifs"]
            yield from (_is_not_true(branch.this) for branch in earlier)
        elif parent and tree.function_name(parent) in ("coalesce", "ifnull"):
            for argument in parent.expressions[: step.index]:
                yield exp.Is(this=tree.bracketed(argument), expression=exp.Null())
        elif parent and tree.function_name(parent) == "iif" and len(parent.expressions) <= 3 and step.index:
            test = parent.expressions[0]
            yield from tree.conjuncts(test) if step.index == 1 else [_is_not_true(test)]


def _is_not_true(condition: exp.Expr) -> exp.Expr:
    return tree.call("iif", condition.copy(), exp.Literal.number(0), exp.Literal.number(1))


def _only_truth_matters(condition: exp.Expr) -> bool:
    """Return whether NULL and false have the same effect where `condition` stands."""
    while isinstance(condition.parent, exp.Paren | exp.Connector):
        condition = condition.parent
    return isinstance(condition.parent, exp.Where | exp.Having) or condition.arg_key == "on"


def _filters_on_groups(block: exp.Expr) -> list[exp.Expr]:
    """Return the parts of HAVING that use only grouping columns, and so could stand in WHERE."""
    groups = tree.grouping(block)
    return [
        condition
        for condition in tree.conjuncts(block.args.get("having"))
        if groups
        and all(column in groups for column in tree.free_columns(condition))
        and not any(map(tree.is_aggregate_call, condition.walk()))
    ]


def _context_of_block(block: exp.Expr, lenient: bool) -> Context:
    """Push the enclosing query's conditions down into this block, rewritten in terms of the block's own sources."""
    query, is_limited = block, bool(block.args.get("limit"))
    while isinstance(query.parent, exp.SetOperation):
        query = query.parent
        is_limited = is_limited or bool(query.args.get("limit"))
    holder = query
    while isinstance(holder.parent, exp.Subquery) and not tree.is_source(holder):
        holder = holder.parent
    context = context_of(holder, lenient) if holder.parent else Context(lenient=lenient)
    context, alias = _matching_other_branches(context, block), holder.alias if tree.is_source(holder) else _RESULT
    if holder.parent is None:
        return context
    if holder.arg_key == "query" and (lenient or _only_truth_matters(holder.parent)):
        context = context.where(membership_equalities(holder.parent, alias))
    if is_limited:
        return context
    values = {
        output: value
        for output, item in zip(tree.outputs(query), block.expressions, strict=True)
        if _can_push_down(value := tree.bare(item.this), block)
    }

    def substitute(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Column) and node.table == alias and node.name in values:
            return tree.bracketed(values[node.name])
        return node

    conditions = [part for condition in context.conditions for part in tree.conjuncts(condition.transform(substitute))]
    members = [
        replace(member, on=member.on and tuple(part.transform(substitute) for part in member.on))
        for member in context.members
    ]
    return replace(context, conditions=tuple(conditions), members=tuple(members))


def _matching_other_branches(context: Context, block: exp.Expr) -> Context:
    """Restrict a branch after EXCEPT, or on either side of INTERSECT, to the URLs that the other side has."""
    operation = block.parent
    if not isinstance(operation, exp.Intersect) and not (isinstance(operation, exp.Except) and block.arg_key != "this"):
        return context
    other = operation.expression if block.arg_key == "this" else operation.this
    alias = f"squeal_branch_{len(context.members)}"
    rows = tree.derived_table(other.copy(), alias)
    conditions = [
        exp.NullSafeEQ(this=value.copy(), expression=tree.call(NORMALIZE, tree.column(alias, output)))
        for item, output in zip(block.expressions, tree.outputs(other), strict=True)
        if (value := tree.bare(item.this)).meta.get(tree.IS_URL) and _can_push_down(value, block)
    ]
    return context.joining(Leaf(rows)).where(conditions) if conditions else context


def membership_equalities(membership: exp.Expr, alias: str) -> list[exp.Expr]:
    """Return the conditions `x = alias.column` for `x IN (query)`, where `alias` stands for the query."""
    outputs = tree.outputs(tree.query_of(membership.args["query"]))
    pairs = zip(tree.row_values(membership.this), outputs, strict=False)
    return [exp.EQ(this=tree.bracketed(value), expression=tree.column(alias, output)) for value, output in pairs]


def _can_push_down(value: exp.Expr, block: exp.Expr) -> bool:
    """Return whether filtering on `value` before grouping and windows leaves the other result rows unchanged."""
    if tree.is_aggregated(block) and value not in tree.grouping(block):
        return False
    return all(value in (window.args.get("partition_by") or []) for window in tree.windows(block))
