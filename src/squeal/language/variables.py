"""Variables: those that a connection keeps from one statement to the next, and which words of a statement are ones."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import pairwise
from typing import Any

from squeal.errors import Place, ProgrammingError
from squeal.language.phrases import Tokens, ends_value, keyword_at
from squeal.language.syntax import DefFunc, DefProc
from squeal.planner.tokens import Token, closing_bracket
from squeal.settings import Settings

SETTING_VARIABLES = ("tolinks", "maxpage")  # LET on one of these changes the setting

_CLAUSES = ("SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "SET", "VALUES", "RETURNING", "WITH")
_BEFORE_A_NAME = (".", "AS", "JOIN", "INTO", "UPDATE", "TABLE", "VIEW", "INDEX", "COLLATE", "IN", "EXISTS")
_NAMES_ONLY = "names"  # a clause that lists columns
_COMPARISONS = ("=", "==", "<>", "!=", "IS", "LIKE")


class Definitions:
    """The settings, variables, functions and procedures that a connection has so far. Names are in lower case."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.variables: dict[str, Any] = {name: getattr(settings, name) for name in SETTING_VARIABLES}
        self.variable_origins: dict[str, set[str]] = {}  # those of `variable_hosts` that stood in a statement itself
        self.variable_hosts: dict[str, set[str]] = {}  # the hosts that the user wrote on the way to each value
        self.functions: dict[str, DefFunc] = {}
        self.procedures: dict[str, DefProc] = {}


def variable_uses(sql: str, tokens: Tokens, variables: Container[str]) -> list[Token]:
    """Return the tokens that stand for a variable. `variables` holds names in lower case."""
    if not any(token.kind == "word" and token.text.lower() in variables for token in tokens):
        return []
    aliases = {token.keyword for index, token in enumerate(tokens) if keyword_at(tokens, index - 1) == "AS"}
    uses = [
        index
        for index, clause in _value_positions(tokens)
        if tokens[index].text.lower() in variables and not (clause == "ORDER" and tokens[index].keyword in aliases)
    ]
    for left, right in pairwise(uses):
        is_compared = right == left + 2 and tokens[left + 1].keyword in _COMPARISONS
        if is_compared and tokens[left].keyword == tokens[right].keyword:
            name = tokens[left].text
            raise ProgrammingError(
                f"{name} is a variable, so this compares it with itself; qualify the column, as in t.{name}",
                Place(sql, tokens[left].start),
            )
    return [tokens[index] for index in uses]


def _value_positions(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """Yield the index of each word that stands where a value can, with the clause that it is in."""
    clauses = [_NAMES_ONLY if keyword_at(tokens, 0) in ("CREATE", "ALTER", "DROP", "PRAGMA") else ""]
    for index, token in enumerate(tokens):
        before, after, clause = keyword_at(tokens, index - 1), keyword_at(tokens, index + 1), clauses[-1]
        if token.text == "(":
            clauses.append(_NAMES_ONLY if _opens_column_list(tokens, index, clause) else "")
        elif token.text == ")" and len(clauses) > 1:
            clauses.pop()
        elif token.keyword in _CLAUSES and (token.keyword, before) != ("FROM", "DISTINCT"):
            clauses[-1] = token.keyword
        elif token.kind == "word":
            is_listed = clause in ("FROM", "SET", "WITH") and before in (clause, ",", "RECURSIVE")
            is_name = is_listed or before in _BEFORE_A_NAME or after in (".", "(") or ends_value(tokens, index - 1)
            if clause != _NAMES_ONLY and not is_name:
                yield index, clause


def _opens_column_list(tokens: Tokens, index: int, clause: str) -> bool:
    before = keyword_at(tokens, index - 1)
    if before in ("USING", "CONFLICT") or clause == _NAMES_ONLY:
        return True
    if clause == "SET":
        return before in ("SET", ",")
    if clause == "WITH" and keyword_at(tokens, closing_bracket(tokens, index) + 1) == "AS":
        return True
    name_length = 3 if keyword_at(tokens, index - 2) == "." else 1
    return keyword_at(tokens, index - 1 - name_length) == "INTO"
