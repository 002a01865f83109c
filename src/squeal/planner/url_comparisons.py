"""The passes that make comparisons with URL columns mean "the same URL", and keep them fast.

`normalize_compared_urls` normalises every value that is compared with a URL column:

    p.url = t.address    becomes    p.url = squeal_url(t.address)

SQLite cannot index `squeal_url(t.address)`, so under a LEFT JOIN or in a correlated subquery it would normalise all
of `t` again for every outer row. `index_compared_urls` reads such a table through a copy, with the normal form as
an indexed column.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import contextmanager

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.names import Names

NORMALIZE = "squeal_url"

_COMPARISONS = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)


def normalize_set_operations(statement: exp.Expr, names: Names) -> exp.Expr:
    """Make EXCEPT and INTERSECT compare URLs as NOT IN and IN do, and return the statement, which may be a new node.

    The rows come from the left side, and keep its spelling. So if that side needs normalising, the operation becomes
    an anti-join or a semi-join, whose comparisons `normalize_compared_urls` then treats like any others.
    """
    for operation in reversed(tree.find_all(statement, exp.Except, exp.Intersect)):  # innermost first
        origins, left, right = _Origins(statement, names), operation.this, operation.expression
        traced = [(origins.of(left, n), origins.of(right, n)) for n in range(len(tree.outputs(left)))]
        urls = {n: sides for n, sides in enumerate(traced) if True in sides[0] | sides[1]}
        holder = exp.Subquery(this=right)
        for position in (n for n, (_, of_right) in urls.items() if False in of_right):
            _normalize(holder, position, names)
        operation.set("expression", holder.this)
        if any(False in of_left for of_left, _ in urls.values()):
            rewritten = operation.replace(_as_semi_join(operation, urls.keys(), names))
            statement = rewritten if operation is statement else statement
    return statement


def _as_semi_join(operation: exp.Expr, url_positions: Container[int], names: Names) -> exp.Select:
    """Rewrite `a INTERSECT b` as a join on all columns, and `a EXCEPT b` as a LEFT JOIN that keeps the unmatched."""
    left, right = (
        tree.select_from(operation.args[side], names.new_alias("compared")) for side in ("this", "expression")
    )
    alias, conditions = names.new_alias("compared"), list[exp.Expr]()
    for position, (item, other) in enumerate(zip(left.expressions, right.expressions, strict=True)):
        ours, theirs = item.this, tree.column(alias, other.alias)
        conditions.append(exp.NullSafeEQ(this=ours.copy(), expression=theirs))
        if position not in url_positions:  # unlike IS, a compound never converts between text and numbers
            conditions.append(exp.EQ(this=_is_text(ours), expression=_is_text(theirs)))
        if tree.is_collated(other.this):
            tree.wrap(other.this, lambda value: exp.Collate(this=value, expression=exp.Var(this="BINARY")))
    right.append("expressions", exp.Alias(this=exp.Literal.number(1), alias=tree.name("squeal_found")))
    right.set("distinct", exp.Distinct())  # so that SQLite evaluates it once, and indexes it
    side = "LEFT" if isinstance(operation, exp.Except) else None
    left.set("joins", [exp.Join(this=tree.derived_table(right, alias), on=tree.connect(conditions), side=side)])
    if side:
        tree.add_filter(left, exp.Is(this=tree.column(alias, "squeal_found"), expression=exp.Null()))
    left.set("distinct", exp.Distinct())
    for clause in ("order", "limit", "offset"):
        left.set(clause, operation.args.get(clause))
    return left


def _is_text(value: exp.Expr) -> exp.Expr:
    return exp.Paren(this=exp.EQ(this=tree.call("typeof", value.copy()), expression=exp.Literal.string("text")))


def normalize_compared_urls(statement: exp.Expr, names: Names) -> None:
    origins = _Origins(statement, names)
    for node in tree.find_all(statement, *_COMPARISONS, exp.In, exp.Case):
        if isinstance(node.parent, exp.Update):
            continue  # an assignment
        sides = [tree.bare(side) for side in _compared(node)]
        traced = [[origins.of(side, position) for position in range(_width(side))] for side in sides]
        for position, kinds in enumerate(zip(*traced, strict=False)):
            if any(True in kind for kind in kinds):
                node.meta[tree.COMPARES_URLS] = True
                with _list_detached(node):
                    for side, kind in zip(sides, kinds, strict=True):
                        if False in kind:
                            _normalize(side, position, names)


@contextmanager
def _list_detached(node: exp.Expr) -> Iterator[None]:
    """Give each item of an IN list a parent of its own for a while, as sqlglot walks a whole list to replace one."""
    holders = [exp.Paren(this=item) for item in node.expressions] if isinstance(node, exp.In) else []
    yield
    if holders:
        node.set("expressions", [holder.this for holder in holders])


def _compared(node: exp.Expr) -> list[exp.Expr]:
    if isinstance(node, exp.Case):
        return [node.this, *(branch.this for branch in node.args["ifs"])] if node.this else []
    if isinstance(node, exp.In):
        return [node.this, *node.expressions, *filter(None, [node.args.get("query")])]
    return [node.this, node.expression]


def _width(side: exp.Expr) -> int:
    """Return the number of columns in one side of a comparison. Those of a row value are compared one by one."""
    if isinstance(side, exp.Subquery):
        return len(tree.outputs(tree.query_of(side)))
    return len(tree.row_values(side))


def _normalize(side: exp.Expr, position: int, names: Names) -> None:
    values = [tree.row_values(side)[position]]
    if isinstance(side, exp.Subquery):
        query = tree.query_of(side)
        if _compares_its_own_rows(query):
            side.set("this", query := tree.select_from(query, names.new_alias("compared")))
        values = [branch.expressions[position].this for branch in tree.branches(query)]
    for value in values:
        tree.wrap(tree.plain(value), lambda inner: tree.call(NORMALIZE, inner))


def _compares_its_own_rows(query: exp.Expr) -> bool:
    """Return whether the query groups, sorts or removes rows. It must then be normalised from outside."""
    if any(query.args.get(clause) for clause in ("group", "order", "limit")):
        return True
    if isinstance(query, exp.Union):
        return _compares_its_own_rows(query.this) or _compares_its_own_rows(query.expression)
    return isinstance(query, exp.SetOperation)


class _Origins:
    """Traces values back through subqueries and CTEs to the columns that they come from (column lineage)."""

    def __init__(self, statement: exp.Expr, names: Names) -> None:
        self._names = names
        self._subqueries = {node.alias: node.this for node in tree.find_all(statement, exp.Subquery) if node.alias}

    def of(self, side: exp.Expr, position: int) -> set[bool]:
        """Return, for each place that one column of `side` may come from, whether that place is a URL column."""
        if isinstance(side, (exp.Subquery, *tree.QUERIES)):
            return set(self._trace_output(tree.query_of(side), position, frozenset()))
        return set(self._trace(tree.row_values(side)[position], frozenset()))

    def _trace(self, value: exp.Expr, seen: frozenset[exp.Expr]) -> Iterator[bool]:
        value = tree.plain(value)
        if isinstance(value, exp.Null) or value in seen:
            return
        if isinstance(value, exp.Subquery):
            yield from self._trace_output(tree.query_of(value), 0, seen)
        elif tree.function_name(value) in ("coalesce", "ifnull", "min", "max"):
            for argument in value.expressions:
                yield from self._trace(argument, seen)
        elif not isinstance(value, exp.Column):
            yield tree.function_name(value) == NORMALIZE
        elif relation := self._names.relations.get(value.table):
            yield value.name in relation.url_columns
        elif query := self._subqueries.get(self._names.self_references.get(value.table, value.table)):
            yield from self._trace_output(query, tree.outputs(query).index(value.name), seen | {value})
        else:
            yield False

    def _trace_output(self, query: exp.Expr, position: int, seen: frozenset[exp.Expr]) -> Iterator[bool]:
        for branch in tree.branches(query):
            yield from self._trace(branch.expressions[position].this, seen)


def index_compared_urls(statement: exp.Expr, names: Names) -> None:
    sources = {node.alias: node for node in tree.walk(statement) if tree.is_source(node)}
    calls: defaultdict[str, list[exp.Expr]] = defaultdict(list)
    for equality in tree.find_all(statement, exp.EQ):
        for side, other in tree.both_ways(equality):
            value = tree.bare(side.expressions[0]) if tree.function_name(side) == NORMALIZE else None
            if isinstance(value, exp.Column) and _is_probed_per_row(
                sources[value.table], tree.free_aliases(other), names
            ):
                calls[value.table].append(side)
    for alias, found in calls.items():
        _read_through_copy(statement, sources[alias], found, names)


def _is_probed_per_row(source: exp.Expr, probing: set[str], names: Names) -> bool:
    """Return whether SQLite would search `source` once for each row of the `probing` sources, and a copy is safe."""
    block = source.find_ancestor(*tree.BLOCKS)
    if not probing or not isinstance(block, exp.Select) or source.args.get("joins"):
        return False
    is_recursive = source.alias in names.self_references.values()
    changes = tree.aliases_defined(source) & (names.relations.keys() | names.self_references.keys())
    if tree.free_aliases(source) or (changes and not is_recursive):
        return False
    is_optional = isinstance(source.parent, exp.Join) and source.parent.side in ("LEFT", "FULL")
    return is_optional or not probing <= tree.aliases_defined(block)


def _read_through_copy(statement: exp.Expr, source: exp.Expr, calls: list[exp.Expr], names: Names) -> None:
    inner, alias = source.alias, names.new_alias(f"{source.alias} indexed")
    values: dict[str, exp.Expr] = {}
    for call in calls:
        plain_name = tree.bare(call.expressions[0]).name
        name = f"{plain_name} as a URL"
        values[name] = call.copy()
        call.replace(tree.column(alias, name)).meta[tree.NORMAL_FORM_OF] = plain_name
    names.indexed[alias] = tuple(values)
    for column in tree.find_all(statement, exp.Column):
        if column.table == inner:
            values[column.name] = column.copy()
            column.set("table", tree.name(alias))
    tree.wrap(source, lambda table: tree.derived_table(tree.select(values, table), alias))
