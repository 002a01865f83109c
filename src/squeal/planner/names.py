"""Resolve names, so that later passes need no scopes.

Views and CTEs are inlined where they are used, every source gets an alias that is unique in the statement, every
column is qualified, `*` is expanded and USING becomes ON:

    WITH p AS (SELECT url FROM page) SELECT * FROM t JOIN p USING (url)
    SELECT t.url AS url FROM t AS t JOIN (SELECT page.url AS url FROM page AS page) AS p ON t.url = p.url

SQLite has accepted the statement by now, so nothing here reports a wrong name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.dialect import SOURCE_TEXT, parse
from squeal.planner.scopes import Definition, Output, Scope, Source, Tables, by_name, merge_using
from squeal.planner.signature import Catalog, Signature

MAX_SOURCES = 1000  # after inlining; a chain of CTEs that each use the last one twice doubles at each step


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


_Deferred = list[tuple[exp.Expr | None, Scope]]  # expressions that are resolved once all the sources are known


def resolve_names(statement: exp.Expr, catalog: Catalog) -> Names:
    resolver = _Resolver(catalog)
    scope = Scope(None, Tables())
    if isinstance(statement, exp.Insert | exp.Create):
        resolver.expression(statement.expression, resolver.enter(statement, scope))
    else:
        resolver.expression(statement, scope)
    return resolver.names


class _Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._relation, self._schema_of = cache(catalog.relation), cache(catalog.schema_of)
        self._columns = cache(lambda *place: (*catalog.columns(*place), catalog.collations(*place)))
        self.names = Names()

    def enter(self, node: exp.Expr, outer: Scope) -> Scope:
        """Return a new scope, and move the CTEs of `node` out of the tree and into it."""
        tables = outer.tables
        if clause := node.args.get("with_"):
            ctes = dict(tables.ctes)
            tables = replace(tables, ctes=ctes)
            for cte in clause.pop().expressions:
                identity = (tables.view, cte.args["alias"].this.meta.get("start"), cte.this)
                ctes[cte.alias.lower()] = Definition(cte.this, cte.alias_column_names, identity, tables)
        return Scope(outer, tables)

    def expression(self, root: exp.Expr | None, scope: Scope) -> None:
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

    def _query(self, query: exp.Expr, outer: Scope, use: Source | None = None, renamed: Sequence[str] = ()) -> None:
        """Resolve a query. `use` learns its columns from the first branch, in time for a recursive one."""
        scope = self.enter(query, outer)
        terms = [ordered.this for ordered in tree.order_terms(query)]
        for number, block in enumerate(tree.branches(query)):
            inner = self.enter(block, scope)
            self._block(block, inner, renamed if number == 0 else ())
            if use and number == 0:
                for item in block.expressions:
                    use.add(item.alias, tree.collation(item.this))
            terms = [term for term in terms if not self._order_by_position(term, block, inner)]
            if block is query:
                for term in terms:
                    self.expression(term, inner)
        for clause in ("limit", "offset"):
            self.expression(query.args.get(clause), scope)

    def _block(self, block: exp.Expr, scope: Scope, renamed: Sequence[str]) -> None:
        deferred: _Deferred = []
        if not isinstance(block, exp.Select):
            target = self._new_source(block.this, scope)
            self._add_table_columns(target, block.this)  # no CTE hides it, and a view there is not read
            scope.star = target.star
        if clause := block.args.get("from_"):
            scope.star = scope.star + self._joined(clause.this, block.args.get("joins", []), scope, deferred)
        if isinstance(block, exp.Select):
            self._projections(block, scope, renamed)
        else:
            deferred += [(assignment.expression, scope) for assignment in block.expressions]
        clauses = [block.args.get(key) for key in ("where", "group", "having")] + block.args.get("windows", [])
        for clause, its_scope in deferred + [(clause, scope) for clause in clauses]:
            self.expression(clause, its_scope)

    def _projections(self, select: exp.Select, scope: Scope, renamed: Sequence[str]) -> None:
        written = {item.alias.lower(): item.this.copy() for item in reversed(select.expressions) if item.alias}
        found = [
            (name, value, bool(item.alias) or item.is_star)
            for item in select.expressions
            for name, value in self._projection(item, scope)
        ]
        taken: set[str] = set()
        select.set("expressions", [])
        for number, (name, value, is_named) in enumerate(found):
            if is_named:
                scope.positions.setdefault(name.lower(), number + 1)
            name = _unused(renamed[number] if renamed else name, taken, ":", 1)
            taken.add(name.lower())
            select.append("expressions", exp.Alias(this=value, alias=tree.name(name)))
        scope.result_aliases = written

    def _projection(self, item: exp.Expr, scope: Scope) -> Iterator[tuple[str, exp.Expr]]:
        if isinstance(item, exp.Star):
            yield from ((output.name, output.value()) for output in scope.star)
        elif isinstance(item, exp.Column) and isinstance(item.this, exp.Star):
            for source in scope.sources:
                if source.written_as == item.table.lower():
                    yield from ((output.name, output.value()) for output in source.star)
        else:
            alias = item.alias if isinstance(item, exp.Alias) else None
            holder = exp.Paren(this=item.this if isinstance(item, exp.Alias) else item)
            written, text = _without_collate(item), item.meta.get(SOURCE_TEXT, "column")
            name = written.name if isinstance(written, exp.Column) else text
            self.expression(holder, scope)
            if isinstance(value := _without_collate(holder), exp.Column) and value.name.lower() == name.lower():
                name = value.name  # as its table spells it
            yield name if alias is None else alias, holder.this

    def _joined(self, first: exp.Expr, joins: list[exp.Join], scope: Scope, deferred: _Deferred) -> list[Output]:
        """Add a chain of joins to the scope, and return what `*` means for it. An ON may name a later source."""
        first = _with_named_values(_without_idle_brackets(first))
        joins = first.args.get("joins", []) + joins
        if _is_bracketed_join(first):
            star = self._bracketed_join(first, scope, deferred)
        else:
            star = self._source(first, scope, deferred).star
        for join in joins:
            right = self._joined(join.this, [], scope, deferred)
            deferred.append((join.args.get("on"), scope))
            star = merge_using(join, star, right)
        return star

    def _bracketed_join(self, brackets: exp.Expr, scope: Scope, deferred: _Deferred) -> list[Output]:
        """Add a join in brackets. Its ONs see only its own sources, unless it stands first and has no alias."""
        if not scope.sources and not brackets.alias:
            return self._joined(brackets.this, [], scope, deferred)
        inner = Scope(scope.outer, scope.tables)
        inner.star = self._joined(brackets.this, [], inner, deferred)
        whole = Source(brackets.alias.lower(), inner.sources[0].alias, inner.star, by_name(inner.star))
        brackets.set("alias", None)
        scope.sources += [*inner.sources, whole]
        return whole.star

    def _new_source(self, node: exp.Expr, scope: Scope) -> Source:
        written_as = node.alias or (node.this.name if isinstance(node, exp.Table) else "")
        source = Source(written_as.lower(), self.names.new_alias(written_as or "subquery"))
        tree.aliased(node, source.alias)
        scope.sources.append(source)
        return source

    def _source(self, node: exp.Expr, scope: Scope, deferred: _Deferred) -> Source:
        source = self._new_source(node, scope)
        beside = Scope(scope.outer, scope.tables)  # a subquery in FROM cannot see its neighbours
        if isinstance(node, exp.Values):
            self.expression(node, beside)
            for name, value in zip(tree.value_columns(node), node.expressions[0].expressions, strict=True):
                source.add(name, tree.collation(value))
        elif isinstance(node, exp.Subquery):
            self._query(node.this, beside, source)
        elif definition := self._definition(node, scope.tables):
            self._inline(definition, node, source, beside)
        elif relation := self._relation(node.this.name.lower()):
            if isinstance(node.this, exp.Anonymous):
                raise NotSupportedError(f"{relation.name} takes no arguments: bind its columns in WHERE or ON")
            self.names.relations[source.alias] = relation
            for name in relation.columns:
                source.add(name)
        else:
            deferred.append((node.this, scope))  # the arguments of a table-valued function
            self._add_table_columns(source, node)
        return source

    def _add_table_columns(self, source: Source, table: exp.Expr) -> None:
        shown, hidden, collations = self._columns(table.text("db").lower(), table.this.name.lower())
        for name in (*shown, *hidden):
            source.add(name, collations.get(name), is_hidden=name not in shown)

    def _definition(self, table: exp.Expr, tables: Tables) -> Definition | None:
        """Return the CTE or view that `table` names, if it names one. In a stored view, give it the view's schema."""
        schema, name = table.text("db").lower(), table.this.name.lower()
        if not schema and name in tables.ctes:
            return tables.ctes[name]
        if not schema and tables.schema and self._schema_of(tables.schema, name):
            table.set("db", tree.name(schema := tables.schema))
        found = self._schema_of(schema, name)
        if not found or not (sql := self.catalog.view(found, name)):
            return None
        view, inside = parse(sql), Tables({}, sql, "" if found == "temp" else found)
        return Definition(view.expression, [column.name for column in view.this.expressions], (found, sql), inside)

    def _inline(self, definition: Definition, table: exp.Expr, source: Source, scope: Scope) -> None:
        if definition.expanding:
            for output in definition.expanding.star:
                source.add(output.name, tree.collation(output.value()))
            self.names.self_references[source.alias] = definition.expanding.alias
            return
        query = definition.query.copy()
        table.replace(exp.Subquery(this=query, alias=table.args["alias"], joins=table.args.get("joins") or []))
        self.names.identities[source.alias] = definition.identity
        definition.expanding = source
        self._query(query, Scope(scope.outer, definition.tables), source, definition.columns)
        definition.expanding = None

    def _column(self, node: exp.Column, innermost: Scope) -> None:
        wanted, qualifier = node.name.lower(), node.table.lower()
        scope: Scope | None = innermost
        while scope:
            candidates = [
                source.columns.get(wanted) for source in scope.sources if qualifier in ("", source.written_as)
            ]
            if not qualifier:
                candidates = [*(output for output in scope.star if output.name.lower() == wanted), *candidates]
            if found := next(filter(None, candidates), None):
                node.replace(found.value())
                return
            if not qualifier and wanted in scope.result_aliases:
                self._result_alias(node, scope)
                return
            scope = scope.outer
        if not qualifier and node.this.quoted:
            node.replace(exp.Literal.string(node.name))

    def _result_alias(self, node: exp.Column, scope: Scope) -> None:
        """Replace the name of a result column with its value."""
        value: exp.Expr = tree.bracketed(scope.result_aliases[node.name.lower()])
        if tree.plain(value).is_int:  # in GROUP BY, a number would mean a position
            value = exp.Paren(this=exp.Add(this=value, expression=exp.Literal.number(0)))
        for call in filter(tree.is_aggregate_call, tree.own_nodes(value)) if scope.sources else ():
            call.meta[tree.AGGREGATE_OF] = scope.sources[0].alias
        self.expression(node.replace(value), replace(scope, result_aliases={}))

    def _order_by_position(self, term: exp.Expr, select: exp.Expr, scope: Scope) -> bool:
        """Turn an ORDER BY term that stands for a result column into its number."""
        if tree.plain(term).is_int:
            return True
        term = _without_collate(term)
        position = scope.positions.get(term.name.lower()) if isinstance(term, exp.Column) and not term.table else None
        if not position and not tree.find_all(term, *tree.QUERIES):
            self.expression(resolved := tree.bracketed(term), scope)
            values = [tree.bare(item.this) for item in select.expressions]
            if isinstance(select.parent, exp.SetOperation):  # there a term must match, and SQLite overlooks COLLATE
                values = list(map(_without_collate, values))
            position = next((n for n, value in enumerate(values, 1) if value == tree.bare(resolved)), None)
        if position:
            term.replace(exp.Literal.number(position))
        return bool(position)


def _without_collate(value: exp.Expr) -> exp.Expr:
    while isinstance(value, exp.Paren | exp.Collate):
        value = value.this
    return value


def _is_bracketed_join(source: exp.Expr) -> bool:
    return isinstance(source, exp.Subquery) and not isinstance(source.this, tree.QUERIES)


def _without_idle_brackets(source: exp.Expr) -> exp.Expr:
    """Rewrite `(t) AS a` as `t AS a`."""
    while _is_bracketed_join(source) and not source.this.args.get("joins"):
        inner = source.this
        inner.set("alias", source.args.get("alias") or inner.args.get("alias"))
        inner.set("joins", source.args.get("joins"))
        source = source.replace(inner)
    return source


def _with_named_values(source: exp.Expr) -> exp.Expr:
    """Make the first row of a VALUES list a SELECT if it holds a column, whose name then replaces `columnN`."""
    if not isinstance(source, exp.Values):
        return source
    items = source.expressions[0].expressions
    is_column = [isinstance(_without_collate(item), exp.Column) for item in items]
    if not any(is_column):
        return source
    named = zip(items, is_column, tree.value_columns(source), strict=True)
    query: exp.Expr = exp.Select(expressions=[item if keeps else item.as_(name) for item, keeps, name in named])
    if rows := source.expressions[1:]:
        others = exp.Select(expressions=[exp.Star()], from_=exp.From(this=exp.Values(expressions=rows)))
        query = exp.Union(this=query, expression=others, distinct=False)
    return source.replace(exp.Subquery(this=query, alias=source.args.get("alias")))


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
