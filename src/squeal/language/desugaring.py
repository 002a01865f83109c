"""Desugaring: each function yields the edits that turn one of Squeal's additions to SQL into SQLite's own syntax."""

from __future__ import annotations

from collections.abc import Iterator

from squeal.language.phrases import Tokens, calls, ends_value, keyword_at, term_end
from squeal.planner.tokens import Edit, Token, closing_bracket, quote_name, scan, tokenize
from squeal.relations.functions import PLUS


def blank_out(sql: str) -> Iterator[Edit]:
    """Blank out `//` comments, and the no-break spaces that come with SQL copied from a web page."""
    for token in scan(sql):
        if token.text.startswith("//") or (token.kind == "space" and not token.text.isascii()):
            yield Edit(token.start, token.end, " ")


def quote_names(sql: str) -> Iterator[Edit]:
    """Quote `#name`, which is a temporary table, and `when`, which is a column of `page` wherever a value can begin."""
    tokens = tokenize(sql)
    for index, token in enumerate(tokens):
        before = keyword_at(tokens, index - 1)
        is_column = token.keyword == "WHEN" and before != "CASE" and not ends_value(tokens, index - 1)
        if is_column or (token.kind == "word" and token.text.startswith("#")):
            yield Edit(token.start, token.end, quote_name(token.text))
        if token.keyword == "TABLE" and before in ("CREATE", "REPLACE"):
            name = index + (4 if keyword_at(tokens, index + 1) == "IF" else 1)
            if keyword_at(tokens, name).startswith("#"):
                yield Edit(token.start, token.start, "TEMP ")


def convert_to_cast(sql: str) -> Iterator[Edit]:
    """Rewrite `CONVERT(type, e)` as `CAST(e AS type)`."""
    tokens = tokenize(sql)
    for name, arguments, last in calls(tokens, ["CONVERT"]):
        if len(arguments) == 2 and arguments[0][0] < arguments[0][1]:
            first, comma = arguments[0]
            yield Edit(tokens[name].start, tokens[comma].end, "CAST(")
            type_name = sql[tokens[first].start : tokens[comma].start]
            yield Edit(tokens[last].start, tokens[last].start, f" AS {type_name}")


def join_strings(sql: str, by_value: bool = False) -> Iterator[Edit]:
    """Make `+` join strings when one side is a string literal that is not a number.

    With `by_value`, as in PRINT and LET, it joins whatever turns out to be text, except inside a subquery.
    """
    tokens = tokenize(sql)
    if not any(token.text == "+" for token in tokens):
        return
    subquery_end = -1
    seen: set[int] = set()
    for start, token in enumerate(tokens):
        if token.text == "(" and keyword_at(tokens, start + 1) in ("SELECT", "WITH") and start > subquery_end:
            yield from _join_chain(tokens, start, by_value, seen)
            subquery_end = closing_bracket(tokens, start)
        elif not ends_value(tokens, start - 1):
            yield from _join_chain(tokens, start, by_value and start > subquery_end, seen)


def _join_chain(tokens: Tokens, start: int, by_value: bool, seen: set[int]) -> Iterator[Edit]:
    """Rewrite `'a' + b - c` as `plus('a', b) - c`."""
    operator = term_end(tokens, start)
    is_text = operator == start + 1 and _is_non_numeric_string(tokens[start])
    while operator and operator not in seen and keyword_at(tokens, operator) in ("+", "-"):
        seen.add(operator)
        end = term_end(tokens, operator + 1)
        if end is None:
            return
        is_plus = tokens[operator].text == "+"
        is_text = is_plus and (is_text or (end == operator + 2 and _is_non_numeric_string(tokens[operator + 1])))
        if is_plus and (is_text or by_value):
            yield Edit(tokens[start].start, tokens[start].start, f" {PLUS}(")
            yield Edit(tokens[operator].start, tokens[operator].end, ",")
            yield Edit(tokens[end - 1].end, tokens[end - 1].end, ")")
        operator = end


def _is_non_numeric_string(token: Token) -> bool:
    if token.kind != "string":
        return False
    try:
        return not abs(float(token.value)) < float("inf")
    except ValueError:
        return True


def lock_at_begin(sql: str) -> Iterator[Edit]:
    """Make BEGIN take the write lock at once.

    Any query here may write pages, and a transaction that has read cannot write once another process has.
    """
    tokens = tokenize(sql[:100])
    if keyword_at(tokens, 0) == "BEGIN" and keyword_at(tokens, 1) in ("", "TRANSACTION"):
        yield Edit(tokens[0].end, tokens[0].end, " IMMEDIATE")
