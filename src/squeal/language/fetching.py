"""FETCH on a relation is a query whose rows nobody reads."""

from __future__ import annotations

from itertools import product

from squeal.errors import ProgrammingError, did_you_mean
from squeal.language.phrases import split
from squeal.language.syntax import Fetch, Snippet
from squeal.planner.tokens import quote_name, tokenize
from squeal.relations.relation import Relation

Parts = list[Snippet | str]


def fetch_queries(fetch: Fetch, relation: Relation) -> list[Parts]:
    """One query for each choice among the `|` alternatives. `num` is the caller's to apply."""
    inputs = {name for access in relation.accesses for key in access.inputs for name in (key.column, key.twin) if name}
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

    searched = {n for a in relation.accesses if not a.first_hand for key in a.keys for n in (key.column, key.twin)}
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
    """`dest_url = a & b` joins the relation to itself on the source; other terms become words of one search."""
    tests: list[tuple[str, Parts]] = []
    tables = [f"{relation.name} squeal_0"]
    for name, terms in arguments:
        if name.startswith("dest_url"):
            tables += [f"JOIN {relation.name} squeal_{n} USING (source_url_id)" for n in range(1, len(terms))]
            tests += [(f"squeal_{n}.{name}", [term]) for n, term in enumerate(terms)]
        elif len(terms) > 1:
            words = [
                part for term in terms for part in (", ' ', ", "value(" if name.endswith("_id") else "(", term, ")")
            ]
            text: Parts = ["strcat(", *words[1:], ")"]
            tests.append((f"squeal_0.{name}", ["value_id(", *text, ")"] if name.endswith("_id") else text))
        else:
            tests.append((f"squeal_0.{quote_name(name)}", [terms[0]]))
    values = [part for _, value in tests for part in (", ", *value)][1:]
    start = f"SELECT count(*) FROM {' '.join(tables)} WHERE "
    if rows:
        return [f"{start}({', '.join(column for column, _ in tests)}) IN (SELECT ", *values, " ", rows, ")"]
    return [start, *[part for column, value in tests for part in (" AND ", f"{column} = (", *value, ")")][1:]]
