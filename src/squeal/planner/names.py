"""Resolve names, so that later passes need no scopes.

Views and CTEs are inlined where they are used, every source gets an alias that is unique in the statement, every
column is qualified, `*` is expanded and USING becomes ON:

    WITH p AS (SELECT url FROM page) SELECT * FROM t JOIN p USING (url)
    SELECT t.url AS url FROM t AS t JOIN (SELECT page.url AS url FROM page AS page) AS p ON t.url = p.url

SQLite has accepted the statement by now, so nothing here reports a wrong name.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.dialect import SOURCE_TEXT, parse
from squeal.planner.signature import Catalog, Signature

MAX_SOURCES = 1000  # after inlining; a chain of CTEs that each use the last one twice doubles at each step

_Columns = list[tuple[str, exp.Expr]]  # what `*` stands for: each column's name and value


@dataclass
class Names:
    """Records what the aliases of a resolved statement stand for."""

    relations: dict[str, Signature] = field(default_factory=dict)
    # The uses of one CTE or view share its identity, so that they can share one evaluation.
    identities: dict[str, object] = field(default_factory=dict)
    # A recursive CTE's reference to itself -> the alias of the CTE's own use.
    self_references: dict[str, str] = field(default_factory=dict)
    indexed: dict[str, tuple[str, ...]] = field(default_factory=dict)  # subqueries to copy -> columns to index
    taken: set[str] = field(default_factory=set)
    memoized: int = 0  # how many calls of `squeal_once` have been numbered

    def new_alias(self, wanted: str) -> str:
        if len(self.taken) >= MAX_SOURCES:
            raise NotSupportedError(f"with its views and CTEs written out, this reads over {MAX_SOURCES} tables")
        alias = _unused(wanted, self.taken, "_", 2)
        self.taken.add(alias.lower())
        return alias


@dataclass
class _Source:
    written_as: str
    alias: str
    columns: Sequence[str]
    hidden: Sequence[str] = ()

    def find(self, wanted: str) -> exp.Expr | None:
        match = next((name for name in (*self.columns, *self.hidden) if name.lower() == wanted), None)
        return None if match is None else tree.column(self.alias, match)


@dataclass
class _Scope:
    outer: _Scope | None
    tables: Mapping[str, _Definition]
    sources: list[_Source] = field(default_factory=list)
    star: _Columns = field(default_factory=list)  # USING merges two columns into one
    result_aliases: dict[str, exp.Expr] = field(default_factory=dict)


@dataclass
class _Definition:
    """The definition of a CTE or a view."""

    query: exp.Expr
    columns: Sequence[str]
    identity: object
    tables: Mapping[str, _Definition]
    expanding: _Source | None = None  # set while it is inlined, to catch references to itself


def resolve_names(statement: exp.Expr, catalog: Catalog) -> Names:
    resolver = _Resolver(catalog)
    scope = _Scope(None, {})
    if isinstance(statement, exp.Insert | exp.Create):
        resolver.expression(statement.expression, resolver.enter(statement, scope))
    else:
        resolver.expression(statement, scope)
    return resolver.names


class _Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.names = Names()

    def enter(self, node: exp.Expr, outer: _Scope) -> _Scope:
        """Return a new scope, and move the CTEs of `node` out of the tree and into it."""
        tables = dict(outer.tables)
        if clause := node.args.get("with_"):
            for cte in clause.pop().expressions:
                columns = cte.alias_column_names
                identity = (cte.args["alias"].this.meta.get("start"), cte.this.copy())
                tables[cte.alias.lower()] = _Definition(cte.this, columns, identity, tables)
        return _Scope(outer, tables)

    def expression(self, root: exp.Expr | None, scope: _Scope) -> None:
        stack = [root] if root else []
        while stack:
            node = stack.pop()
            if isinstance(node, exp.Column):
                self._column(node, scope)
            elif isinstance(node, (*tree.QUERIES, *tree.BLOCKS)):
                self._query(node, scope)
            else:
                if isinstance(node, exp.In) and node.args.get("field"):
                    _select_from_field(node)
                children = [node.this] if isinstance(node, exp.Collate) else node.iter_expressions()
                stack += reversed(list(children))

    def _query(self, query: exp.Expr, outer: _Scope, use: _Source | None = None) -> None:
        """Resolve a query. `use` learns its columns from the first branch, in time for a recursive one."""
        scope = self.enter(query, outer)
        terms = [ordered.this for ordered in tree.order_terms(query)]
        for number, block in enumerate(tree.branches(query)):
            inner = self.enter(block, scope)
            self._block(block, inner, use.columns if use and number == 0 else ())
            if use and number == 0:
                use.columns = tree.outputs(block)
            terms = [term for term in terms if not self._order_by_position(term, block, inner)]
            if block is query:
                for term in terms:
                    self.expression(term, inner)
        for clause in ("limit", "offset"):
            self.expression(query.args.get(clause), scope)

    def _block(self, block: exp.Expr, scope: _Scope, column_names: Sequence[str]) -> None:
        conditions: list[exp.Expr] = []
        if not isinstance(block, exp.Select):
            scope.star = self._joined(block.this, [], scope, conditions)
        if clause := block.args.get("from_"):
            scope.star = scope.star + self._joined(clause.this, block.args.get("joins", []), scope, conditions)
        if isinstance(block, exp.Select):
            self._projections(block, scope, column_names)
        else:
            conditions += [assignment.expression for assignment in block.expressions]
        clauses = [block.args.get(key) for key in ("where", "group", "having")] + block.args.get("windows", [])
        for clause in conditions + clauses:
            self.expression(clause, scope)

    def _projections(self, select: exp.Select, scope: _Scope, column_names: Sequence[str]) -> None:
        written = {item.alias.lower(): item.this.copy() for item in reversed(select.expressions) if item.alias}
        found = [pair for item in select.expressions for pair in self._projection(item, scope)]
        taken: set[str] = set()
        select.set("expressions", [])
        for number, (name, value) in enumerate(found):
            name = _unused(column_names[number] if column_names else name, taken, ":", 1)
            taken.add(name.lower())
            select.append("expressions", exp.Alias(this=value, alias=tree.name(name)))
        scope.result_aliases = written

    def _projection(self, item: exp.Expr, scope: _Scope) -> Iterator[tuple[str, exp.Expr]]:
        if isinstance(item, exp.Star):
            yield from ((name, value.copy()) for name, value in scope.star)
        elif isinstance(item, exp.Column) and isinstance(item.this, exp.Star):
            for source in scope.sources:
                if source.written_as == item.table.lower():
                    yield from ((name, tree.column(source.alias, name)) for name in source.columns)
        else:
            alias = item.alias if isinstance(item, exp.Alias) else None
            written = item.name if isinstance(item, exp.Column) else item.meta.get(SOURCE_TEXT, "column")
            holder = exp.Paren(this=item.this if isinstance(item, exp.Alias) else item)
            self.expression(holder, scope)
            value = tree.bare(holder)
            is_same_name = isinstance(value, exp.Column) and value.name.lower() == written.lower().strip("()")
            yield alias if alias is not None else value.name if is_same_name else written, holder.this

    def _joined(self, first: exp.Expr, joins: list[exp.Join], scope: _Scope, conditions: list[exp.Expr]) -> _Columns:
        """Add a chain of joins to the scope, and return what `*` means for it.

        An ON may name a later source, so it is left in `conditions` to be resolved at the end.
        """
        joins = first.args.get("joins", []) + joins
        if isinstance(first, exp.Subquery) and not isinstance(tree.query_of(first), tree.QUERIES):
            first.set("alias", None)
            star = self._joined(first.this, [], scope, conditions)
        else:
            source = self._source(first, scope)
            scope.sources.append(source)
            star = [(name, tree.column(source.alias, name)) for name in source.columns]
        for join in joins:
            right = self._joined(join.this, [], scope, conditions)
            if join.args.get("on"):
                conditions.append(join.args["on"])
            star = _merge_using(join, star, right)
        return star

    def _source(self, node: exp.Expr, scope: _Scope) -> _Source:
        is_table = isinstance(node, exp.Table)
        name, schema = (node.this.name.lower(), node.text("db").lower()) if is_table else ("", "")
        written_as = node.alias or (node.this.name if is_table else "")
        source = _Source(written_as.lower(), self.names.new_alias(written_as or "subquery"), ())
        tree.aliased(node, source.alias)
        beside = _Scope(scope.outer, scope.tables)  # a subquery in FROM cannot see its neighbours
        if isinstance(node, exp.Values):
            self.expression(node, beside)
            source.columns = tree.value_columns(node)
        elif not is_table:
            node.set("this", tree.query_of(node))
            self._query(node.this, beside, source)
        elif definition := (not schema and scope.tables.get(name)) or self._view(schema, name):
            self._inline(definition, node, source, beside)
        elif relation := self.catalog.relation(name):
            if isinstance(node.this, exp.Anonymous):
                raise NotSupportedError(f"{name} takes no arguments: bind its columns in WHERE or ON")
            self.names.relations[source.alias] = relation
            source.columns = relation.columns
        else:
            self.expression(node.this, scope)  # the arguments of a table-valued function
            source.columns, source.hidden = self.catalog.columns(schema, name)
        return source

    def _view(self, schema: str, name: str) -> _Definition | None:
        sql = self.catalog.view(schema, name)
        if sql is None:
            return None
        view = parse(sql)
        return _Definition(view.expression, [column.name for column in view.this.expressions], sql, {})

    def _inline(self, definition: _Definition, table: exp.Expr, source: _Source, scope: _Scope) -> None:
        if definition.expanding:
            source.columns = definition.expanding.columns
            self.names.self_references[source.alias] = definition.expanding.alias
            return
        query = definition.query.copy()
        table.replace(exp.Subquery(this=query, alias=table.args["alias"], joins=table.args.get("joins") or []))
        self.names.identities[source.alias] = definition.identity
        source.columns = definition.columns
        definition.expanding = source
        self._query(query, _Scope(scope.outer, definition.tables), source)
        definition.expanding = None

    def _column(self, node: exp.Column, innermost: _Scope) -> None:
        wanted, qualifier = node.name.lower(), node.table.lower()
        scope: _Scope | None = innermost
        while scope:
            candidates = [source.find(wanted) for source in scope.sources if qualifier in ("", source.written_as)]
            if not qualifier:
                candidates = [value for name, value in scope.star if name.lower() == wanted] + candidates
            if found := next(filter(None, candidates), None):
                node.replace(found.copy())
                return
            if not qualifier and wanted in scope.result_aliases:
                value = node.replace(tree.bracketed(scope.result_aliases[wanted]))
                self.expression(value, _Scope(scope.outer, scope.tables, scope.sources, scope.star))
                return
            scope = scope.outer
        if not qualifier and node.this.quoted:
            node.replace(exp.Literal.string(node.name))

    def _order_by_position(self, term: exp.Expr, select: exp.Expr, scope: _Scope) -> bool:
        """Turn an ORDER BY term that stands for a result column into its number."""
        term = tree.bare(term.this if isinstance(term, exp.Collate) else term)
        if term.is_int:
            return True
        is_alias = isinstance(term, exp.Column) and not term.table and term.name.lower() in scope.result_aliases
        matches = [is_alias and item.alias.lower() == term.name.lower() for item in select.expressions]
        if not any(matches) and not term.find(*tree.QUERIES):
            resolved = exp.Paren(this=scope.result_aliases[term.name.lower()].copy() if is_alias else term.copy())
            self.expression(resolved, scope)
            matches = [tree.bare(item.this) == tree.bare(resolved) for item in select.expressions]
        if any(matches):
            term.replace(exp.Literal.number(matches.index(True) + 1))
        return any(matches)


def _merge_using(join: exp.Join, left: _Columns, right: _Columns) -> _Columns:
    """Turn USING or NATURAL into ON, and return the columns of the join."""
    shared = [column.name.lower() for column in join.args.get("using") or []]
    if join.method == "NATURAL":
        shared = [name.lower() for name, _ in left if any(name.lower() == other.lower() for other, _ in right)]
    left, right, equalities = list(left), list(right), []
    for wanted in dict.fromkeys(shared):
        position = [name.lower() for name, _ in left].index(wanted)
        name, ours = left[position]
        _, theirs = right.pop([name.lower() for name, _ in right].index(wanted))
        equalities.append(exp.EQ(this=ours.copy(), expression=theirs.copy()))
        if join.side == "RIGHT":
            left[position] = name, theirs
        elif join.side == "FULL":
            left[position] = name, tree.call("coalesce", ours, theirs)
    join.set("method", None)
    join.set("using", None)
    if equalities:
        join.set("on", tree.connect(equalities))
    return left + right


def _select_from_field(membership: exp.In) -> None:
    """Rewrite `x IN t` as `x IN (SELECT * FROM t)`."""
    written = membership.args.pop("field")
    is_name = isinstance(written, exp.Column)
    table = exp.Table(this=written.this, db=written.args.get("table")) if is_name else exp.Table(this=written)
    membership.set("query", exp.Subquery(this=exp.Select(expressions=[exp.Star()], from_=exp.From(this=table))))


def _unused(wanted: str, taken: set[str], separator: str, number: int) -> str:
    name = wanted
    while name.lower() in taken:
        name, number = f"{wanted}{separator}{number}", number + 1
    return name
