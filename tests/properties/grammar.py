"""Random statements from most of SQLite's grammar, in which every relation is bound and the answer is determined.

A query is *closed* if it binds all its relations itself. A *keyed* one leaves one to whoever uses it, who must bind
its first column, as for a relation. Each source is bound by the sources before it, so there is always an order to
fill them in. A query's columns are given as a string of kinds (see `scopes`), such as "unw".
"""

from dataclasses import dataclass, field, replace

from squeal.apps import RELATIONS
from tests.properties.scopes import KINDS, NAMES, Scope, Source
from tests.properties.webs import WORDS

TABLES = """CREATE TABLE s (url TEXT, n INTEGER, word TEXT COLLATE NOCASE);
    CREATE TABLE t (u TEXT, position INTEGER, title TEXT);
    CREATE TABLE one (url TEXT);
    CREATE TABLE made (url TEXT UNIQUE, n INTEGER)"""

_RELATIONS = {
    "link": ["source_url", "dest_url", "position", "anchor"],
    "page": ["url", "final_url", "status", "title"],
    "header": ["url", "level"],
}
_ALL_COLUMNS = {relation.name: relation.signature.columns for relation in RELATIONS if relation.name in _RELATIONS}
_USER_TABLES = {"s": ["url", "n", "word"], "t": ["u", "position", "title"]}
_JOINS = ["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN", ","]
_ALIASES = ["a", "b", "c", "d", "s", "page", "link", "x"]
_NESTING = (0.2, 0.06, 0.02, 0)  # by depth, the chance of a subquery where one could stand


@dataclass
class Case:
    sql: str
    setup: list = field(default_factory=list)
    views: dict = field(default_factory=dict)
    is_ordered: bool = False
    limit: int | None = None  # any rows of the answer will do, up to this many

    def __str__(self):
        views = [f"CREATE VIEW {name} {definition}" for name, definition in self.views.items()]
        return ";\n".join([*self.setup, *views, self.statement])

    @property
    def statement(self):
        return self.sql if self.limit is None else f"{self.sql} LIMIT {self.limit}"


@dataclass(frozen=True)
class Place:
    """What a query can see where it stands."""

    urls: list
    named: dict = field(default_factory=dict)  # CTEs and views, as sources
    hidden: frozenset = frozenset()  # the names of all the CTEs around it
    outer: Scope | None = None
    depth: int = 0

    def inside(self, outer):
        return replace(self, outer=outer, depth=self.depth + 1)

    def nests(self, c, weight=1):
        return c.chance(weight * _NESTING[min(self.depth, 3)]) and self.depth < 3

    def table(self, name):
        return f"main.{name}" if name in self.hidden else name


def statement(c, urls):
    place, views = Place(urls), {}
    for name in ["v1", "v2"][: c.pick([0] * 18 + [1, 2])]:
        source, views[name] = definition(c.part("definition"), name, place)
        place = replace(place, named={**place.named, name: source})
    ending = c.pick(["all"] * 6 + ["first", "first", "any", "write"])
    if ending == "write":
        setup = ["DELETE FROM made", "INSERT OR IGNORE INTO made SELECT url, n FROM s"]
        return Case(write(c.part("write"), place), setup, views)
    sql = query(c.part("query"), place, "unw", ending={"first": "limit", "any": "none"}.get(ending))[0]
    return Case(sql, [], views, ending == "first", c.pick([1, 2, 5]) if ending == "any" else None)


def write(c, place):
    made = Source("made", ["url", "n"], alias="made")
    kind = c.pick(["delete", "update", "update from", "upsert"])
    if kind == "upsert":
        rows = query(c.part("query"), place.inside(None), "un")[0]
        return f"INSERT INTO made SELECT * FROM ({rows}) WHERE 1 ON CONFLICT (url) DO UPDATE SET n = max(n, excluded.n)"
    scope, tail = Scope([made], None), []
    other = kind == "update from" and named_as(c, source(c.part("source"), place), scope.sources)
    if other:
        scope.sources.append(other)
        tail = [binder(c.part("binder"), place, scope, other, [made], False)] if other.key else []
    where = " AND ".join([*tail, condition(c.part("condition"), place, scope)])
    if kind == "delete":
        return f"DELETE FROM made WHERE {where} RETURNING url"
    # A subquery could see rows that the statement has changed already, if it read `made` itself. None does.
    number = value(c.part("value"), place, scope.only([made]), "n")
    return f"UPDATE made SET n = {number}{f' FROM {other.sql}' if other else ''} WHERE {where} RETURNING url, n"


def names_for(c, kinds):
    names = []
    for kind in kinds:
        names.append(c.pick([name for name in NAMES[kind] if name not in names]))
    return names


def definition(c, name, place):
    """Return a CTE or a view as a source, and its text after the name."""
    keyed = c.chance(0.4)
    sql, columns = query(c.part("query"), place.inside(None), "unw", keyed)
    listed = names_for(c, "unw") if c.chance(0.4) else []
    columns = listed or columns
    return Source(name, columns, columns[0] if keyed else None), f"({', '.join(listed)}) " * bool(listed) + f"AS {sql}"


def with_clause(c, place):
    """Return a WITH clause, whose names may hide tables, and the place after it."""
    names = list(dict.fromkeys(c.pick(["r", "q", "page", "link", "s"]) for _ in range(c.pick([1, 1, 2]))))
    named = {name: source for name, source in place.named.items() if name not in names}
    place, parts = replace(place, named=named, hidden=place.hidden | set(names)), []
    for name in names:
        is_recursive = c.chance(0.35)
        source, text = (recursion if is_recursive else definition)(c.part("definition"), name, place)
        head, _, body = text.partition("AS ")
        parts.append(f"{name} {head}AS {c.pick(['', '', 'MATERIALIZED ', 'NOT MATERIALIZED '])}({body})")
        place = replace(place, named={**place.named, name: source})
    return f"WITH RECURSIVE {', '.join(parts)} ", place


def recursion(c, name, place, outer=None):
    columns, inner = names_for(c, "un"), place.inside(outer)
    seed = select(c.part("select"), inner, "un")[0]
    if c.chance(0.3):
        seed = f"SELECT * FROM ({seed} ORDER BY 1 DESC, 2 LIMIT 2)"
    itself = Source(name, columns, alias="me")
    terms = []
    for _ in range(c.pick([1, 1, 1, 2])):
        step = named_as(c, source(c.part("source"), inner, keyed=True), [itself])
        scope = Scope([itself, step], outer)
        url, number = (c.pick(scope.spellings(itself, column)) for column in columns)
        on = f"{c.pick(scope.spellings(step, step.key))} = {url}"
        joined = c.pick(["{0} JOIN {1}", "{1} JOIN {0}", "{0} LEFT JOIN {1}", "{1} RIGHT JOIN {0}"])
        where = f"{number} < 3" + (f" AND {condition(c.part('condition'), inner, scope)}" if c.chance(0.3) else "")
        target = c.pick(scope.only([step]).own_values("u")[::-1])
        terms.append(f"SELECT {c.pick(['', '', 'DISTINCT '])}{target}, {number} + 1")
        terms[-1] += f" FROM {joined.format(f'{name} me', step.sql)} ON {on} WHERE {where}"
    ending = c.pick(["", "", "", " ORDER BY 2 DESC, 1 LIMIT 7", " ORDER BY 1 COLLATE NOCASE, 2 LIMIT 5 OFFSET 1"])
    return Source(name, columns), f"({', '.join(columns)}) AS " + c.pick([" UNION ", " UNION ALL "]).join(
        [seed, *terms]
    ) + ending


def query(c, place, kinds, keyed=False, ending=None):
    """Return a whole query and the names of its columns."""
    head = ""
    if place.nests(c.part("with"), 0.8):
        head, place = with_clause(c.part("with"), place)
    else:
        c.part("with")
    operators = [c.pick(["UNION ALL", "UNION", "EXCEPT", "INTERSECT"]) for _ in range(c.pick([1, 1, 2]))]
    operators = operators if place.nests(c, 0.6) else []
    place, merges = place.inside(place.outer) if operators else place, bool(set(operators) - {"UNION ALL"})
    awaits_intersect = not keyed and operators[-1:] == ["INTERSECT"] and kinds[0] == "u" and c.chance(0.5)
    sql, names = select(c.part("select"), place, kinds, keyed or awaits_intersect, merges)
    for number, operator in enumerate(operators, 1):
        is_bound = keyed or (number < len(operators) if awaits_intersect else not operator.startswith("UNION"))
        is_keyed = is_bound and kinds[0] == "u" and c.chance(0.6)
        sql += f" {operator} {select(c.part('select'), place, kinds, is_keyed, merges)[0]}"
    if ending == "limit" or (not ending and not keyed and c.chance(0.12)):
        terms = [f"{c.pick([number, number, name])}" for number, name in enumerate(names, 1)]
        terms = [term + " COLLATE BINARY" * (kind == "w") for term, kind in zip(terms, kinds, strict=True)]
        terms = [terms.pop(c.pick(range(len(terms)))) + c.pick(["", " DESC", " NULLS LAST"]) for _ in kinds]
        sql += f" ORDER BY {', '.join(terms)} LIMIT {c.pick(['1', '3', '2 OFFSET 1'])}"
    return head + sql, names


def select(c, place, kinds, keyed=False, merges=False, totals=False):
    """Return one SELECT and the names of its columns. If rows get merged, words are put in one case."""
    names = names_for(c, kinds)
    style = "totals" if totals else c.pick(["plain"] * 7 + ["distinct", "grouped", "grouped", "window", "totals"])
    style = "plain" if keyed and style == "totals" else style
    sql, scope, where, key = from_clause(c.part("from"), place, tuple(names), keyed)
    groups, tail = [], ""
    if style in ("grouped", "totals"):
        columns = [(source, name) for source in scope.sources for name in source.columns if KINDS[name] != "w"]
        groups = [key or c.pick(columns), *[c.pick(columns)] * c.chance(0.3)] if style == "grouped" else []
        items = [aggregate(c.part("aggregate"), place, scope, groups, kind) for kind in kinds]
    else:
        items = [value(c.part("value"), place, scope, kind) for kind in kinds]
    if key:
        items[0] = c.pick(scope.spellings(*key))
    if style == "window" and "n" in kinds:
        partition = items[0] if key else column(c, scope, "u")
        window = f"PARTITION BY {partition} ORDER BY {column(c, scope, 'n')}"
        tail = f" WINDOW w AS ({window})" if c.chance(0.4) else ""
        call = c.pick(["count(*)", "rank()", f"sum({items[kinds.index('n')]})"])
        items[kinds.index("n")] = f"{call} OVER {'w' if tail else f'({window})'}"
    if merges or style == "distinct":
        items = [f"lower({item})" if kind == "w" else item for item, kind in zip(items, kinds, strict=True)]
    for _ in range(c.pick([0, 0, 1, 1, 2] if place.depth == 0 else [0, 0, 1])):
        seen = replace(scope, aliases_are_usable=style == "plain" and "SELECT" not in "".join(items))
        where.insert(c.pick(range(len(where) + 1)), condition(c.part("condition"), place, seen))
    sql += f" WHERE {' AND '.join(where)}" * bool(where)
    if groups:
        terms = ["1" if group == key and c.chance(0.5) else c.pick(scope.spellings(*group)) for group in groups]
        sql += f" GROUP BY {', '.join(terms)}"
        if c.chance(0.5):
            after = replace(scope, usable=groups, aliases_are_usable=True)
            sql += f" HAVING {condition(c.part('condition'), place, after)}"
    selected = ", ".join(f"{item} AS {name}" for item, name in zip(items, names, strict=True))
    return f"SELECT {'DISTINCT ' * (style == 'distinct')}{selected} FROM {sql}{tail}", names


def column(c, scope, kind):
    """Return one of the block's own columns."""
    return c.pick(scope.own_values(kind) or ["NULL"])


def aggregate(c, place, scope, groups, kind):
    if c.chance(0.3):
        return value(c.part("value"), place, replace(scope, usable=groups), kind)
    argument = column(c, scope, kind)
    if place.nests(c, 0.5) and argument != "NULL":
        argument = f"coalesce({value(c.part('value'), place, scope, kind, nested=True)}, {argument})"
    call = c.pick(["count(*)", "sum({})", "count(DISTINCT {})"] if kind == "n" else ["max({})", "min({})"])
    call = call.format(f"lower({argument})" if kind == "w" else argument)
    if c.chance(0.15):  # with a column of its own, it cannot be an aggregate of an outer query
        test = condition(c.part("condition"), place, scope)
        call += f" FILTER (WHERE {test} OR {column(c, scope, 'u')} IS NULL)"
    return call


def source(c, place, keyed=None):
    """Return something to select from. `keyed` may demand that it is keyed, or that it is not."""
    keyed = c.chance(0.6) if keyed is None else keyed
    named = [found for found in place.named.values() if bool(found.key) == keyed]
    if named and c.chance(0.7):
        return replace(c.pick(named))
    if place.nests(c):
        sql, columns = query(c.part("query"), place.inside(place.outer), "unw", keyed)
        return Source(f"({sql})", columns, columns[0] if keyed else None)
    if keyed:
        name = c.pick(["link", "page", "link", "page", "header"])
        return Source(place.table(name), _RELATIONS[name], _RELATIONS[name][0], _ALL_COLUMNS[name])
    if place.outer and place.depth < 3 and c.chance(0.05):
        found, text = recursion(c.part("definition"), "own", place, place.outer)
        head, _, body = text.partition("AS ")
        return replace(found, sql=f"(WITH own {head}AS ({body}) SELECT * FROM own)")
    if c.chance(0.1):
        url = c.pick([literal(c, place, "u"), *(place.outer.values("u") if place.outer else ())])
        return Source(f"(VALUES ({literal(c, place, 'u')}, 1), ({url}, 2))", ["column1", "column2"])
    name = c.pick(list(_USER_TABLES))
    return Source(place.table(name), _USER_TABLES[name])


def named_as(c, source, others):
    """Give a source an alias, or leave it under its table's name."""
    taken, own = {other.alias for other in others}, source.sql.removeprefix("main.")
    if own.isalnum() and own not in taken and not c.chance(0.5):
        return replace(source, alias=own)
    alias = c.pick([alias for alias in _ALIASES if alias not in taken])
    return replace(source, sql=f"{source.sql} {alias}", alias=alias)


def from_clause(c, place, results, keyed):
    """Return the text, the scope, the binders for WHERE, and the (source, column) that is left to bind, if any."""
    count = c.pick([[1, 1, 2, 2, 2, 2, 3], [1, 1, 1, 2], [1, 1, 1, 1, 2]][min(place.depth, 2)])
    left_open = c.pick(range(count)) if keyed else None
    scope, items = Scope([], place.outer, results), []
    for number in range(count):
        part = c.part("item")
        if number and number != left_open and part.chance(0.06):
            members = [Source("json_each", ["value"], others=("key", "type", "id"))]
        else:
            members = [source(part.part("source"), place, True if number == left_open else None)]
            members += [source(part.part("source"), place) for _ in range(number != left_open and part.chance(0.08))]
        for member in members:
            scope.sources.append(named_as(part, member, scope.sources))
        items.append(scope.sources[-len(members) :])
    kinds = [None] + [_join_kind(c, number, left_open, items[number][0]) for number in range(1, count)]
    shared = [[]] + [_using(c, scope, items, number, kinds[number]) for number in range(1, count)]

    sql, where, on = "", [], [[] for _ in items]
    for number, (first, *_) in enumerate(items):
        if not first.key or number == left_open:
            continue
        part, kind, before = c.part("binder"), kinds[number], [one for item in items[:number] for one in item]
        is_padded = kind in ("LEFT JOIN", "FULL JOIN") or {"RIGHT JOIN", "FULL JOIN"} & set(kinds[number + 1 :])
        is_padded = bool(is_padded) or len(items[number]) > 1
        second = items[1][0] if number == 0 and count > 1 and kinds[1] in ("JOIN", "RIGHT JOIN") else None
        if second and not second.key and second.columns != ["value"] and not shared[1] and part.chance(0.7):
            on[1].append(binder(part, place, scope, first, [second], len(items[0]) > 1))
        elif first.key in shared[number] and kind in ("JOIN", "LEFT JOIN", "CROSS JOIN"):
            pass
        elif first.key in shared[number] and kind == "FULL JOIN" and count == 2 and part.chance(0.7):
            where.append(f"{first.key} IN ({literal(part, place, 'u')}, {literal(part, place, 'u')})")
        elif kind in ("JOIN", "LEFT JOIN", "CROSS JOIN") and not shared[number] and not part.chance(0.15):
            on[number].append(binder(part, place, scope, first, before, len(items[number]) > 1))
        else:
            where.append(binder(part, place, scope, first, before, is_padded))
    for number, item in enumerate(items):
        part, so_far = c.part("join"), [one for earlier in items[: number + 1] for one in earlier]
        text = _item(part, place, scope, item, so_far)
        if shared[number]:
            is_natural = shared[number] == _common_names(so_far) and part.chance(0.5)
            sql += (
                f" NATURAL {kinds[number]} {text}"
                if is_natural
                else f" {kinds[number]} {text} USING ({', '.join(shared[number])})"
            )
        elif number:
            if part.chance(0.3) or (not on[number] and kinds[number] != ","):
                on[number].append(condition(part.part("condition"), place, scope.only(so_far)))
            sql += f" {kinds[number]} {text}" + f" ON {' AND '.join(on[number])}" * bool(on[number])
        else:
            sql = text
    return sql, scope, where, (items[left_open][0], items[left_open][0].key) if keyed else None


def _join_kind(c, number, left_open, right):
    """Choose a join that does not pad the key which is left open."""
    barred = {"RIGHT JOIN", "FULL JOIN"} if right.columns == ["value"] else set()
    if left_open is not None and number >= left_open:
        barred |= {"FULL JOIN", "LEFT JOIN" if number == left_open else "RIGHT JOIN"}
    return c.pick([kind for kind in _JOINS if kind not in barred])


def _common_names(sources):
    *before, last = sources
    return [name for name in dict.fromkeys([*last.columns, *last.others]) if any(one.has(name) for one in before)]


def _using(c, scope, items, number, kind):
    """Choose the columns of a USING, if any, and note in the scope that they are merged."""
    right, before = items[number][0], replace(scope, sources=[one for item in items[:number] for one in item])
    names = [name for name in right.columns if [name in one.columns for one in before.owners(name)] == [True]]
    if not names or kind == "," or len(items[number]) > 1 or not c.chance(0.6):
        return []
    names = names[: c.pick([1, 1, 3])]
    scope.merged |= {(right, name) for name in names}
    return names


def _item(c, place, scope, item, so_far):
    """Write a source, a table-valued function, or a join of two in brackets."""
    if item[0].columns == ["value"]:
        urls = [value(c.part("value"), place, scope.only(so_far[:-1]), "u") for _ in range(2)]
        return item[0].sql.replace("json_each", f"json_each(json_array({', '.join(urls)}))")
    if len(item) == 1:
        return item[0].sql
    first, second = item
    # In first place, brackets make no scope of their own.
    inside = (scope if first is scope.sources[0] else Scope(item, place.outer, scope.results)).only(item)
    if second.key:
        kind, on = c.pick(["JOIN", "LEFT JOIN"]), binder(c.part("binder"), place, inside, second, [first], False)
    else:
        kind, on = c.pick(_JOINS[:-1]), condition(c.part("condition"), place, inside)
    return f"({first.sql} {kind} {second.sql} ON {on})"


def binder(c, place, scope, bound, providers, is_padded):
    """Return a condition that binds a source. If the source may be padded, no row of NULLs passes it."""
    key, known = c.pick(scope.spellings(bound, bound.key)), scope.only(providers)

    def url():
        return value(c.part("value"), place, known, "u")

    def rows(kinds, ending=None):
        return query(c.part("query"), place.inside(known), kinds, ending=ending)[0]

    def exists():
        table = c.pick([name for name in ("e", "f", "g") if not key.startswith(f"{name}.")])
        qualified = f"{bound.alias}.{bound.key}"
        if not is_padded and c.chance(0.3):
            return f"EXISTS (SELECT 1 FROM (SELECT 1 FROM {place.table('t')} {table} WHERE {table}.u = {qualified}))"
        inner = named_as(c, source(c.part("source"), place.inside(known), keyed=False), [bound])
        return f"EXISTS (SELECT 1 FROM {inner.sql} WHERE {qualified} = {inner.alias}.{inner.columns[0]})"

    def either():
        parts = [binder(c.part("binder"), place.inside(place.outer), scope, bound, providers, is_padded) for _ in "ab"]
        return f"({parts[0]} OR {parts[1]} AND {condition(c.part('condition'), place, known)})"

    number = c.pick(scope.only([bound]).own_values("n") or ["1"])
    simple = [
        *[lambda: f"{key} = {url()}"] * 5,
        *[lambda: f"{url()} = {key}"] * 2,
        lambda: f"{key} IN ({url()}, {url()})",
        lambda: f"{key} {c.pick(['IS', 'IS NOT DISTINCT FROM'])} {literal(c, place, 'u') if is_padded else url()}",
        lambda: c.pick(["NOT ({} <> {})", "{} COLLATE NOCASE = {}", "{} = {} COLLATE BINARY"]).format(key, url()),
        lambda: c.pick(["+{} = {}", "({} = {}) IS TRUE", "{1} IN ({0})", "likely({} == {})"]).format(key, url()),
        lambda: f"({key}, {number}) = ({url()}, {value(c.part('value'), place, known, 'n')})",
        lambda: f"({key}, {number}) IN (VALUES ({url()}, 1), ({url()}, 200))",
        lambda: f"{key} IN {place.table('one')}",
        lambda: f"{key} = {misspelt(c, place)}",
    ]
    nested = [
        lambda: f"{key} IN ({rows('u')})",
        lambda: f"({key}, {number}) IN ({rows('un')})",
        lambda: f"({key}, {number}) {'=' if is_padded else c.pick(['=', 'IS'])} ({rows('un', 'limit')})",
        exists,
        either,
    ]
    return c.pick(nested if place.nests(c, 1.2) else simple)()


def condition(c, place, scope, is_negated=False):
    def of(kind):
        return value(c.part("value"), place, scope, kind)

    def rows(kinds, keyed=False):
        return query(c.part("query"), place.inside(scope), kinds, keyed)[0]

    def inner(negated=is_negated):
        return condition(c.part("condition"), place.inside(place.outer), scope, negated)

    def membership():
        url = c.pick(scope.values("u") or [literal(c, place, "u")])
        if is_negated or c.chance(0.4):  # whether NULL is among the rows of the whole web cannot be known
            return f"({url} NOT NULL AND {url} {c.pick(['NOT IN', 'IN'])} ({rows('u', keyed=True)}))"
        return f"{url} IN ({rows('u', keyed=True)})"

    def among_links():
        links = f"SELECT dest_url FROM {place.table('link')} WHERE source_url IN {place.table('one')}"
        sides = c.pick([list, reversed])([f"SELECT {misspelt(c, place)}", links])
        return f"(SELECT count(*) FROM ({c.pick([' EXCEPT ', ' INTERSECT ']).join(sides)})) % 2"

    simple = [
        lambda: f"{of('n')} {c.pick(['>', '<=', '=', '<>', 'IS NOT'])} {of('n')}",
        lambda: f"{of('n')} {c.pick(['>= 1', '< 3', 'BETWEEN 1 AND 200', 'NOT IN (2, 404)'])}",
        lambda: f"{of('u')} {c.pick(['=', '<>', 'IS', 'IS DISTINCT FROM', '<'])} {of('u')}",
        lambda: f"{of(c.pick('unw'))} {c.pick(['IS NOT NULL', 'IS NULL', 'NOTNULL'])}",
        lambda: f"{of('u')} {c.pick(['LIKE', 'NOT LIKE'])} '%{c.pick('abc')}.test%'",
        lambda: f"{of('w')} {c.pick(['<>', '=', '>='])} {of('w')}{c.pick(['', '', ' COLLATE NOCASE'])}",
        lambda: f"({of('n')}, {of('u')}) {c.pick(['<', '<>', 'IS NOT'])} ({of('n')}, {of('u')})",
        lambda: f"({inner()} OR {inner()})",
        lambda: f"NOT ({inner(True)} AND {inner(True)})",
    ]
    nested = [
        lambda: f"{c.pick(['', 'NOT '])}EXISTS ({rows('n')})",
        lambda: f"{of(kind := c.pick('uunw'))} {c.pick(['IN', 'NOT IN'])} ({rows(kind)})",
        lambda: f"({of('u')}, {of('n')}) {c.pick(['IN', 'NOT IN'])} ({rows('un')})",
        membership,
        among_links,
    ]
    return c.pick(nested if place.nests(c) else simple[: 7 if place.depth > 1 else None])()


def value(c, place, scope, kind, nested=False):
    if nested or place.nests(c, 0.15):
        if c.chance(0.5):
            return f"({select(c.part('select'), place.inside(scope), kind, totals=True)[0]})"
        return f"({query(c.part('query'), place.inside(scope), kind, ending='limit')[0]})"
    found = c.pick(scope.values(kind) or [None])
    if not found or c.chance(0.08):
        return literal(c, place, kind)
    if not c.chance(0.1):
        return found
    forms = [
        lambda: f"coalesce({found}, {value(c.part('value'), place, scope, kind)})",
        lambda: {"u": "trim({})", "n": "({} % 3)", "w": "{} COLLATE NOCASE"}[kind].format(found),
        lambda: f"CASE WHEN {condition(c.part('condition'), place.inside(place.outer), scope)} THEN {found} END",
        lambda: f"iif({found} IS NULL, {value(c.part('value'), place, scope, kind, place.depth < 2)}, {found})",
    ]
    return c.pick(forms)()


def misspelt(c, place):
    """Return a URL that is not in normal form, for a comparison with a URL column. The oracle gets it corrected."""
    return literal(c, place, "u").replace("http:", "HTTP:")


def literal(c, place, kind):
    if kind == "n":
        return c.pick(["1", "2", "200"])
    return f"'{c.pick(place.urls if kind == 'u' else [*WORDS, 'ASH', 'Elm'])}'"
