"""Stop fetching once a LIMIT is met.

That is safe when every row seen so far is a row of the full answer. It holds where the query is *monotone* in a
relation: filling more of it can only add rows. Under a LEFT JOIN or in a subquery, a page that is not fetched yet
would show as a missing one, so a filter is added that hides the rows whose page is still pending:

    FROM t LEFT JOIN page p ON p.url = t.u WHERE NOT squeal_pending(slot, t.u) LIMIT 5

Under an ORDER BY whose first terms are known before the fetch (see `ordering`), keys are filled in that order instead.
The rows that sort before every key still unfilled are final. This is the threshold rule of top-k query processing.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.binding import Binding
from squeal.planner.demand import text_of
from squeal.planner.dialect import render
from squeal.planner.joins import Joined, Leaf, join_tree
from squeal.planner.steps import EarlyStop, Fill, OrderedStop, Step, Use
from squeal.planner.volatile import is_random

PENDING = "squeal_pending"

_LAST = "'last'"  # text sorts after any number


def select_bounds(query: exp.Expr) -> exp.Select:
    """Build a SELECT of the query's LIMIT and OFFSET. No LIMIT is -1."""
    clauses = (query.args.get("limit"), -1), (query.args.get("offset"), 0)
    values = [clause.expression.copy() if clause else exp.Literal.number(default) for clause, default in clauses]
    return exp.Select(expressions=values)


class EarlyStopAnalysis:
    """Decides which steps of one query can run a batch at a time."""

    def __init__(self, query: exp.Expr, relation_aliases: set[str]) -> None:
        self._query = query
        self._monotone: set[str] = set()  # sources whose rows only ever add to the answer
        self._blocks: list[exp.Expr] = []  # and the blocks of which that is true
        bounds = list(filter(None, (query.args.get("limit"), query.args.get("offset"))))
        bounds_are_known = not tree.aliases_defined(*bounds) & relation_aliases
        self._can_stop = (
            bool(bounds) and bounds_are_known and not is_random(query) and not tree.has_own_recursion(query)
        )
        if self._can_stop:
            self._visit_query(query)

    def only_adds_rows(self, alias: str) -> bool:
        return alias in self._monotone

    def hide_pending_rows(self, source: exp.Expr, slot: int, bindings: list[Binding]) -> bool:
        """Add a filter that hides the rows which still wait for this source. Return False if no WHERE can say that."""
        if len(bindings) != 1 or not self._blocks:
            return False
        inputs = {given.key: text_of(given) for given in bindings[0].inputs}
        values = [inputs.get(key, exp.Null()) for key in bindings[0].access.inputs]
        is_ready = exp.Not(this=tree.call(PENDING, exp.Literal.number(slot), *values))
        block = source.find_ancestor(exp.Select)
        while block and not any(block is known for known in self._blocks):
            block = block.find_ancestor(exp.Select)
        joined = block and join_tree(block, tree.conjuncts(block.args.get("where")))
        keys = tree.free_aliases(is_ready)
        if (
            not block
            or not joined
            or not keys <= joined.aliases
            or _null_extension_hides_key(joined, source.alias, keys)
        ):
            return False
        tree.add_filter(block, is_ready)
        return True

    def early_stop(self) -> EarlyStop:
        count_sql = f"SELECT count(*) FROM (SELECT 1 FROM ({render(self._unlimited())}) LIMIT :wanted)"
        return EarlyStop(render(select_bounds(self._query)), count_sql)

    def sorted_steps(self, steps: Sequence[Step], unbound: Container[Use]) -> dict[int, Fill]:
        """Return the fills that can run in the order of the answer, by their numbers.

        They are the last ones, since a fill that ran in full after them would work from their unfinished tables.
        """
        found = {}
        for number, step in reversed(list(enumerate(steps if self._can_stop else ()))):
            if isinstance(step, Fill) and step.use.relation.over_store:
                continue
            if not isinstance(step, Fill) or not all(demand.sort_keys for demand in step.demands):
                break
            if step.use in unbound and not step.scans:
                break
            found[number] = step
        return found

    def ordered_stop(self, fills: Mapping[int, Fill]) -> OrderedStop:
        """Write the queue. A key sorts before the rows that tie with it on the terms that are known for it."""
        demands = [(step, n, demand) for step, fill in fills.items() for n, demand in enumerate(fill.demands)]
        terms = tree.order_terms(self._query)[: max(demand.sort_keys for *_, demand in demands)]
        width = 2 + max(len(demand.access.inputs) for *_, demand in demands)

        def branch(entry: list[str], known: int, rank: str, rows: str) -> str:
            # Each term is followed by a rank: the step's number after a key's last known term, and else a higher value.
            order = [
                f"t{n}, {rank if n == known - 1 else _LAST}" if n < known else "NULL, NULL" for n in range(len(terms))
            ]
            return f"SELECT {', '.join([*entry, *['NULL'] * (width - len(entry)), *order])} FROM {rows}"

        answer = self._unlimited()
        for n, term in enumerate(terms):
            answer.append("expressions", exp.Alias(this=tree.sorted_by(term, answer), alias=tree.name(f"squeal_t{n}")))
        sort_keys = ", ".join(f"squeal_t{n} AS t{n}" for n in range(len(terms)))
        branches = [branch([], len(terms), _LAST, f"(SELECT {sort_keys} FROM ({render(answer)}))")]
        for step, n, demand in demands:
            keys = [f"k{position}" for position in range(len(demand.access.inputs))]
            columns = ", ".join([*(f"t{position}" for position in range(demand.sort_keys)), *keys])
            rows = f"(WITH squeal_keys ({columns}) AS ({demand.sort_keys_sql}) SELECT * FROM squeal_keys)"
            branches.append(branch([str(step), str(n), *keys], demand.sort_keys, str(step), rows))
        order = []
        for n, term in enumerate(terms):
            direction = "DESC" if term.args.get("desc") else "ASC"
            nulls = "FIRST" if term.args.get("nulls_first") else "LAST"
            order.append(f"{width + 2 * n + 1} {direction} NULLS {nulls}, {width + 2 * n + 2}")
        queue_sql = f"{' UNION ALL '.join(branches)} ORDER BY {', '.join(order)}"
        return OrderedStop(render(select_bounds(self._query)), queue_sql)

    def _unlimited(self) -> exp.Expr:
        query = self._query.copy()
        for clause in ("order", "limit", "offset"):
            query.set(clause, None)
        return query

    def _visit_query(self, query: exp.Expr) -> None:
        # SQLite keeps the order of a subquery where it can, and users count on that.
        if query.args.get("order") or (query.args.get("limit") and query is not self._query):
            return
        if isinstance(query, exp.Union):
            self._visit_query(query.this)
            self._visit_query(query.expression)
        elif isinstance(query, exp.Select) and not tree.is_aggregated(query) and not tree.windows(query):
            self._blocks.append(query)
            filters = tree.conjuncts(query.args.get("where"))
            if joined := join_tree(query, filters):
                self._visit_joined(joined)
            for condition in filters:
                if isinstance(condition, exp.Exists):
                    self._visit_query(tree.query_of(condition.this))
                elif isinstance(condition, exp.In) and condition.args.get("query"):
                    self._visit_query(tree.query_of(condition.args["query"]))

    def _visit_joined(self, joined: Joined) -> None:
        if isinstance(joined, Leaf):
            self._monotone.add(joined.source.alias)
            if isinstance(joined.source, exp.Subquery):
                self._visit_query(joined.source.this)
            return
        if not joined.keeps_right:
            self._visit_joined(joined.left)
        if not joined.keeps_left:
            self._visit_joined(joined.right)


def _null_extension_hides_key(joined: Joined, alias: str, keys: set[str]) -> bool:
    """Return whether a pending page can make an outer join put NULL for the key, so that the row passes the filter."""
    if isinstance(joined, Leaf):
        return False
    for is_optional, side in ((joined.keeps_left, joined.right), (joined.keeps_right, joined.left)):
        deciding = side.aliases | tree.aliases_defined(*side.parts(), *joined.on)
        if is_optional and alias in deciding and keys & side.aliases:
            return True
    return _null_extension_hides_key(joined.left, alias, keys) or _null_extension_hides_key(joined.right, alias, keys)
