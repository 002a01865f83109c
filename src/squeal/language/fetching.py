"""Translate FETCH on a relation into queries, which are run only for the pages that they fetch."""

from __future__ import annotations

from itertools import product

from squeal.errors import ProgrammingError, did_you_mean
from squeal.language.phrases import split
from squeal.language.syntax import Fetch, Snippet
from squeal.language.translation import Parts, joined
from squeal.planner.signature import column_names
from squeal.planner.tokens import quote_name, tokenize
from squeal.relations.relation import Relation


def fetch_queries(fetch: Fetch, relation: Relation) -> list[Parts]:
    """Return a query for each choice among the `|` alternatives. The caller applies the argument `num`."""
    inputs = column_names(key for access in relation.accesses for key in access.inputs)
    arguments = [(name.lower(), value) for name, value in fetch.arguments if name.lower() != "num"]
    for name, value in arguments:
        if name not in inputs or relation.over_store:
            known = "it never fetches" if relation.over_store else f"it is filled by {', '.join(sorted(inputs))}"
            raise ProgrammingError(
                f"cannot fetch {relation.name} by {name}{did_you_mean(name, inputs)}: {known}", value.place
            )
    if not relation.defining & {name for name, _ in arguments}:
        needed = " or ".join(sorted(relation.defining))
        raise ProgrammingError(f"FETCH {relation.name} needs a value for {needed}", fetch.whole.place)

    searched = column_names(key for access in relation.accesses if not access.first_hand for key in access.keys)
    choices = [
        [(name, _terms(choice, "&")) for choice in _terms(value, "|")] if name in searched else [(name, [value])]
        for name, value in arguments
    ]
    return [_query(relation, list(choice), fetch.rows) for choice in product(*choices)]


def _terms(value: Snippet, operator: str) -> list[Snippet]:
    tokens = tokenize(value.text)
    spans = split(tokens, 0, len(tokens), operator)
    if any(first == end for first, end in spans):
        raise ProgrammingError(f"expected a value on each side of {operator}", value.place)
    return [Snippet(value.source, value.start + tokens[a].start, value.start + tokens[b - 1].end) for a, b in spans]


def _query(relation: Relation, arguments: list[tuple[str, list[Snippet]]], rows: Snippet | None) -> Parts:
    """Build one query. `dest_url = a & b` joins the relation to itself; other terms become words of one search."""
    tests: list[tuple[str, Parts]] = []
    tables = [f"{relation.name} squeal_0"]
    for name, terms in arguments:
        if name.startswith("dest_url"):
            tables += [f"JOIN {relation.name} squeal_{n} USING (source_url_id)" for n in range(1, len(terms))]
            tests += [(f"squeal_{n}.{name}", [term]) for n, term in enumerate(terms)]
        elif len(terms) > 1:
            words = joined(", ' ', ", (["value(" if name.endswith("_id") else "(", term, ")"] for term in terms))
            text: Parts = ["strcat(", *words, ")"]
            tests.append((f"squeal_0.{name}", ["value_id(", *text, ")"] if name.endswith("_id") else text))
        else:
            tests.append((f"squeal_0.{quote_name(name)}", [terms[0]]))
    values = joined(", ", (value for _, value in tests))
    start = f"SELECT count(*) FROM {' '.join(tables)} WHERE "
    if rows:
        return [f"{start}({', '.join(column for column, _ in tests)}) IN (SELECT ", *values, " ", rows, ")"]
    return [start, *joined(" AND ", ([f"{column} = (", *value, ")"] for column, value in tests))]
