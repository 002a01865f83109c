"""Recognise the small pieces of SQL that desugaring needs, in a list of tokens and without a full parse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from squeal.planner.tokens import Token, closing_bracket

Tokens = Sequence[Token]
Span = tuple[int, int]  # token indexes; the end is exclusive

# Words that never stand for a value or end one.
_KEYWORDS = frozenset(
    """ALL AND AS ASC BETWEEN BY CASE COLLATE CREATE CROSS DELETE DESC DISTINCT DO ELSE ESCAPE EXCEPT FROM FULL
    GLOB GROUP HAVING IN INNER INSERT INTERSECT INTO IS JOIN LEFT LIKE LIMIT MATCH NATURAL NOT OFFSET ON OR ORDER
    OUTER REGEXP RETURNING RIGHT SELECT SET TABLE THEN UNION UPDATE USING VALUES WHEN WHERE WITH""".split()  # noqa: SIM905
)
_READS = ("SELECT", "MSELECT", "VALUES")
_WRITES = ("INSERT", "REPLACE", "UPDATE", "DELETE")
_BEFORE_A_WRITTEN_NAME = ("TABLE", "VIEW", "EXISTS", "INTO", "UPDATE", "LET", "DEFFUNC", "DEFPROC")
_AFTER_RESULT_COLUMNS = ("FROM", "WHERE", "GROUP", "ORDER", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "ON", ")")


def keyword_at(tokens: Tokens, index: int) -> str:
    return tokens[index].keyword if 0 <= index < len(tokens) else ""


def ends_value(tokens: Tokens, index: int) -> bool:
    """Return whether an operator, and not an operand, would come after this token."""
    if index < 0:
        return False
    token = tokens[index]
    if token.kind == "word":
        return token.keyword not in _KEYWORDS or keyword_at(tokens, index - 1) == "."
    return token.kind != "symbol" or token.text == ")"


def outermost(tokens: Tokens, start: int, end: int) -> Iterator[int]:
    """Yield the indexes in a span that are outside brackets and CASE."""
    depth = 0
    for index in range(start, end):
        word = tokens[index].keyword
        if depth == 0:
            yield index
        if word in ("(", "CASE"):
            depth += 1
        elif depth and (word == ")" or (word == "END" and ends_value(tokens, index - 1))):
            depth -= 1


def split(tokens: Tokens, start: int, end: int, separator: str = ",") -> list[Span]:
    cuts = [index for index in outermost(tokens, start, end) if tokens[index].keyword == separator]
    return list(zip([start, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True)) if start < end else []


def calls(tokens: Tokens, names: Sequence[str]) -> Iterator[tuple[int, list[Span], int]]:
    """Yield (name, arguments, closing bracket) for each call of one of these functions, named in upper case."""
    for index, token in enumerate(tokens):
        is_call = token.kind == "word" and keyword_at(tokens, index + 1) == "("
        if is_call and token.keyword in names and keyword_at(tokens, index - 1) not in ("INTO", "TABLE", "."):
            last = closing_bracket(tokens, index + 1)
            yield index, split(tokens, index + 2, last), last


def unnamed_result_columns(tokens: Tokens) -> Iterator[Span]:
    """Yield the result columns, of every SELECT, that SQLite would name after their text."""
    for index, token in enumerate(tokens):
        if token.keyword != "SELECT":
            continue
        start = index + 1 + (keyword_at(tokens, index + 1) in ("DISTINCT", "ALL"))
        stops = (i for i in outermost(tokens, start, len(tokens)) if _ends_result_columns(tokens, i))
        for first, end in split(tokens, start, next(stops, len(tokens))):
            last = tokens[end - 1]
            is_name = last.kind in ("word", "quoted", "string") and last.keyword not in ("END", "NULL")
            before = keyword_at(tokens, end - 2)
            has_name = is_name and end - first > 1 and (before in ("AS", ".") or ends_value(tokens, end - 2))
            if first < end and not has_name and last.text != "*":
                yield first, end


def _ends_result_columns(tokens: Tokens, index: int) -> bool:
    return tokens[index].keyword in _AFTER_RESULT_COLUMNS and keyword_at(tokens, index - 1) != "DISTINCT"


def term_end(tokens: Tokens, start: int) -> int | None:
    """Return the end of the operand of `+` that begins at `start`, or None if none does."""
    index = start
    while True:
        while keyword_at(tokens, index) in ("-", "+", "~"):
            index += 1
        if index >= len(tokens):
            return None
        if tokens[index].keyword in ("(", "CASE"):
            index = next((i for i in outermost(tokens, index, len(tokens)) if i > index), len(tokens))
        elif ends_value(tokens, index) and tokens[index].text != ")":
            index += 1
            while keyword_at(tokens, index) == ".":
                index += 2
        else:
            return None
        while (word := keyword_at(tokens, index)) in ("(", "FILTER", "OVER", "COLLATE"):
            is_named = word in ("OVER", "COLLATE") and keyword_at(tokens, index + 1) != "("
            index = closing_bracket(tokens, index) + 1 if word == "(" else index + 1 + is_named
        if keyword_at(tokens, index) not in ("*", "/", "%", "||", "->", "->>"):
            return min(index, len(tokens))
        index += 1


def is_select(tokens: Tokens) -> bool:
    """Tell whether a statement is a query, by its first word or the one that follows its WITH clause."""
    index = 0
    while keyword_at(tokens, 0) == "WITH" and keyword_at(tokens, index) not in ("", *_READS, *_WRITES):
        index = 1 + (closing_bracket(tokens, index) if tokens[index].text == "(" else index)
    return keyword_at(tokens, index) in _READS


def names_written(tokens: Tokens) -> set[str]:
    """Return, in lower case, the tables, variables and definitions that a program may make or change."""
    before = (keyword_at(tokens, index - 1) for index in range(len(tokens)))
    is_deleted = (keyword_at(tokens, index - 2) == "DELETE" for index in range(len(tokens)))
    found = zip(tokens, before, is_deleted, strict=True)
    return {token.value.lower() for token, word, deleted in found if deleted or word in _BEFORE_A_WRITTEN_NAME}
