"""Do a block's grouping in a subquery of its own, where the block has subqueries that work on the groups.

    SELECT n FROM t GROUP BY n HAVING max(u) IN (SELECT url FROM page)
    SELECT g.c1 FROM (SELECT n AS c1, max(u) AS c2 FROM t GROUP BY n) AS g WHERE g.c2 IN (SELECT url FROM page)

An aggregate is then a column like any other, and can bind a relation. The later passes may also assume that a subquery
which reads a relation is evaluated for rows of its block's sources, and that an aggregate stands in its own block.
"""

from __future__ import annotations

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.joins import join_tree
from squeal.planner.names import Names

_AFTER_GROUPING = ("expressions", "having", "windows", "order")


def separate_grouping(statement: exp.Expr, names: Names) -> None:
    calls = list(filter(tree.is_aggregate_call, tree.walk(statement)))
    for block in tree.find_all(statement, exp.Select):
        clauses: list[exp.Expr] = [part for part in block.iter_expressions() if part.arg_key in _AFTER_GROUPING]
        if not (calls or block.args.get("group")) or not any(tree.find_all(clause, exp.Select) for clause in clauses):
            continue
        own = [_with_filter(call) for call in calls if _block_of(call) is block]
        is_grouped = own or block.args.get("group")
        is_nested = any(call.find_ancestor(exp.Select) is not block for call in own)
        if is_nested or (is_grouped and tree.aliases_defined(*clauses) & names.relations.keys()):
            _group_in_subquery(block, clauses, own, names.new_alias("groups"))


def _with_filter(call: exp.Expr) -> exp.Expr:
    return call.parent if isinstance(call.parent, exp.Filter) and call.arg_key == "this" else call


def _sources(block: exp.Expr) -> frozenset[str]:
    return joined.aliases if (joined := join_tree(block, ())) else frozenset()


def _block_of(call: exp.Expr) -> exp.Expr | None:
    """Return the block whose rows an aggregate sums up: the innermost one of which it uses a column."""
    used = {call.meta[tree.AGGREGATE_OF]} if tree.AGGREGATE_OF in call.meta else tree.free_aliases(_with_filter(call))
    block = call.find_ancestor(exp.Select)
    while block and used and not used & _sources(block):
        block = block.find_ancestor(exp.Select)
    return block


def _group_in_subquery(block: exp.Expr, clauses: list[exp.Expr], aggregates: list[exp.Expr], alias: str) -> None:
    sources, groups = _sources(block), tree.grouping(block)
    inner = exp.Select(expressions=[])

    def move_inside(value: exp.Expr) -> int:
        position = len(inner.expressions) + 1
        value.replace(tree.column(alias, f"c{position}", tree.collation(value)))
        inner.append("expressions", exp.Alias(this=value, alias=tree.name(f"c{position}")))
        return position

    def is_of_group(node: exp.Expr) -> bool:
        is_own_column = isinstance(node, exp.Column) and node.table in sources
        return is_own_column or any(node is call for call in aggregates) or (node in groups and not node.is_int)

    numbered = map(tree.plain, block.args["group"].expressions) if block.args.get("group") else ()
    terms = [term for term in numbered if term.is_int]
    positions = {text: move_inside(block.expressions[int(text) - 1].this) for text in sorted({t.name for t in terms})}
    for term in terms:
        term.replace(exp.Literal.number(positions[term.name]))
    for node in [node for clause in clauses for node in tree.walk(clause, prune=is_of_group) if is_of_group(node)]:
        move_inside(node)
    for clause in ("from_", "joins", "where", "group"):
        inner.set(clause, block.args.pop(clause, None))
    inner.set("expressions", inner.expressions or [exp.Alias(this=exp.Null(), alias=tree.name("c1"))])
    block.set("from_", exp.From(this=tree.derived_table(inner, alias)))
    if having := block.args.pop("having", None):
        block.set("where", exp.Where(this=having.this))
