"""Questions about a sqlglot tree. Once names are resolved, an alias means one source in the whole statement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from sqlglot import exp

QUERIES = (exp.Select, exp.SetOperation)
BLOCKS = (exp.Select, exp.Update, exp.Delete)  # the nodes that have sources and a WHERE

IS_URL = "is_url"  # meta key of a column: it is a URL column of a relation

_AGGREGATES = frozenset(
    """avg count group_concat json_group_array json_group_object jsonb_group_array jsonb_group_object max
    median min percentile percentile_cont percentile_disc string_agg sum total""".split()  # noqa: SIM905
)


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def column(alias: str, column_name: str) -> exp.Column:
    return exp.Column(this=name(column_name), table=name(alias))


def call(function: str, *arguments: exp.Expr) -> exp.Anonymous:
    return exp.Anonymous(this=function, expressions=list(arguments))


def aliased(source: exp.Expr, alias: str) -> exp.Expr:
    source.set("alias", exp.TableAlias(this=name(alias)))
    return source


def select_from(query: exp.Expr, alias: str) -> exp.Select:
    """`SELECT * FROM (query) AS alias`, with its names resolved."""
    items = [exp.Alias(this=column(alias, output), alias=name(output)) for output in outputs(query)]
    return exp.Select(expressions=items, from_=exp.From(this=aliased(exp.Subquery(this=query), alias)))


def wrap(node: exp.Expr, build: Callable[[exp.Expr], exp.Expr]) -> None:
    """Replace `node` with something built around it."""
    hole = node.replace(exp.Null())
    hole.replace(build(node))


def all_of(conditions: Iterable[exp.Expr]) -> exp.Expr:
    first, *rest = (exp.Paren(this=condition) for condition in conditions)
    combined: exp.Expr = first
    for condition in rest:
        combined = exp.And(this=combined, expression=condition)
    return combined


def bare(node: exp.Expr) -> exp.Expr:
    """`node` without brackets around it."""
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def function_name(node: exp.Expr) -> str | None:
    return node.name.lower() if isinstance(node, exp.Anonymous) else None


def operands(node: exp.Expr, connector: type[exp.Connector]) -> list[exp.Expr]:
    """The parts of a chain of ANDs or of ORs, looking through brackets and NOT."""
    found, stack = [], [node]
    while stack:
        part = _without_not(bare(stack.pop()))
        if isinstance(part, connector):
            stack += [part.expression, part.this]
        else:
            found.append(part)
    return found


def _without_not(node: exp.Expr) -> exp.Expr:
    """Also without the wrappers that leave a condition as true or untrue as it was."""
    if function_name(node) in ("likely", "unlikely", "likelihood"):
        return _without_not(bare(node.expressions[0]))
    if isinstance(node, exp.Is) and node.expression == exp.true() and not node.args.get("negate"):
        return _without_not(bare(node.this))
    if not isinstance(node, exp.Not):
        return node
    inner = bare(node.this)
    if isinstance(inner, exp.Not):
        return _without_not(bare(inner.this))
    if isinstance(inner, exp.NEQ):
        return exp.EQ(this=inner.this.copy(), expression=inner.expression.copy())
    if isinstance(inner, exp.And | exp.Or):
        left, right = (exp.Not(this=exp.Paren(this=side.copy())) for side in (inner.this, inner.expression))
        return (exp.Or if isinstance(inner, exp.And) else exp.And)(this=left, expression=right)
    return node


def conjuncts(clause: exp.Expr | None) -> list[exp.Expr]:
    """The conditions of a WHERE, HAVING or ON that must all hold."""
    if clause is None:
        return []
    return operands(clause.this if isinstance(clause, exp.Where | exp.Having) else clause, exp.And)


def query_of(node: exp.Expr) -> exp.Expr:
    """The query inside any number of brackets."""
    while isinstance(node, exp.Subquery | exp.Paren):
        node = node.this
    return node


def branches(query: exp.Expr) -> list[exp.Expr]:
    """The SELECTs of a compound, from left to right; of a simple query, itself."""
    found = []
    while isinstance(query, exp.SetOperation):
        found.append(query.expression)
        query = query.this
    return [query, *reversed(found)]


def outputs(query: exp.Expr) -> list[str]:
    return [projection.alias for projection in branches(query)[0].expressions]


def value_columns(values: exp.Values) -> list[str]:
    return [f"column{number + 1}" for number in range(len(values.expressions[0].expressions))]


def is_source(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table | exp.Subquery | exp.Values) and bool(node.args.get("alias"))


def aliases_defined(node: exp.Expr) -> set[str]:
    return {source.alias for source in node.walk() if is_source(source)}


def free_columns(node: exp.Expr) -> list[exp.Column]:
    """The columns that `node` takes from sources outside it."""
    inside = aliases_defined(node)
    return [found for found in node.find_all(exp.Column) if found.table and found.table not in inside]


def free_aliases(node: exp.Expr) -> set[str]:
    return {found.table for found in free_columns(node)}


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """The nodes under `node` that are not inside a subquery."""
    return node.walk(prune=lambda child: child is not node and isinstance(child, QUERIES))


def is_aggregate_call(node: exp.Expr) -> bool:
    function = function_name(node)
    if function not in _AGGREGATES or (function in ("min", "max") and len(node.expressions) > 1):
        return False
    outer = node.parent if isinstance(node.parent, exp.Filter) and node.arg_key == "this" else node
    return not (isinstance(outer.parent, exp.Window) and outer.arg_key == "this")


def aggregates(select: exp.Expr) -> bool:
    grouped = select.args.get("group") or select.args.get("having")
    return bool(grouped) or any(map(is_aggregate_call, own_nodes(select)))


def windows(select: exp.Expr) -> list[exp.Window]:
    return [node for node in own_nodes(select) if isinstance(node, exp.Window)]


def grouping(select: exp.Expr) -> list[exp.Expr]:
    """The GROUP BY expressions, with `GROUP BY 1` spelled out."""
    terms = [bare(term) for term in select.args["group"].expressions] if select.args.get("group") else []
    return [bare(select.expressions[int(term.name) - 1].this) if term.is_int else term for term in terms]
