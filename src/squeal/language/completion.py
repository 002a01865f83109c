"""Completion for the shell and the workbench: what could come next, and whether the text is ready to run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import apsw

from squeal.engine.engine import Engine
from squeal.errors import Error
from squeal.language.parser import Unfinished, parse_program
from squeal.language.phrases import keyword_at
from squeal.language.syntax import Source
from squeal.language.variables import Definitions
from squeal.planner.tokens import Token, tokenize

_SQUEAL_KEYWORDS = "DEFFUNC DEFPROC DESCRIBE ENDIF ENDPROC EXIT FETCH HELP INPUT LET MSELECT OUTPUT PRINT QUIT RETURN"
KEYWORDS = frozenset({*apsw.keywords, *_SQUEAL_KEYWORDS.split()})

_NEED_NO_SEMICOLON = ("HELP", "QUIT", "EXIT", "DESCRIBE", "?", ".", "\\")
_BEFORE_A_TABLE = ("FROM", "JOIN", "INTO", "UPDATE", "TABLE", "DESCRIBE", "FETCH")


class Suggestion(NamedTuple):
    text: str
    kind: str
    replaces: int  # characters before the cursor


def is_complete(text: str) -> bool:
    tokens = tokenize(text)
    if not tokens:
        return True
    if any(token.text in ("'", '"') for token in tokens):  # a quote that is still open
        return False
    try:
        parse_program(Source(text))
    except Unfinished:
        return False
    except Error:
        pass
    return tokens[-1].keyword in (";", "ENDPROC", "ENDIF") or tokens[0].keyword in _NEED_NO_SEMICOLON


def suggestions(engine: Engine, defined: Definitions, text: str, cursor: int) -> list[Suggestion]:
    typed = re.findall(r"\w*$", text[:cursor])[0]
    before = tokenize(text[: cursor - len(typed)])
    found = {
        name: kind
        for name, kind in reversed(list(_candidates(engine, defined, before, tokenize(text))))
        if name.lower().startswith(typed.lower())
    }
    return [Suggestion(name, kind, len(typed)) for name, kind in reversed(found.items())]


def _candidates(
    engine: Engine, defined: Definitions, before: list[Token], tokens: list[Token]
) -> Iterator[tuple[str, str]]:
    catalog = engine.catalog
    tables = {name.lower(): name for name in (*catalog.relations, *catalog.user_tables())}
    mentioned = {token.value.lower(): token.value.lower() for token in tokens if token.value.lower() in tables}
    for index, token in enumerate(tokens):
        alias = index + 1 + (keyword_at(tokens, index + 1) == "AS")
        if token.value.lower() in tables and alias < len(tokens) and tokens[alias].keyword not in KEYWORDS:
            mentioned.setdefault(tokens[alias].value.lower(), token.value.lower())

    last = keyword_at(before, len(before) - 1)
    if last == "." and len(before) > 1:
        mentioned = {alias: table for alias, table in mentioned.items() if alias == before[-2].value.lower()}
    if last not in _BEFORE_A_TABLE:
        for table in dict.fromkeys(mentioned.values() or ([] if last == "." else ["page", "link"])):
            yield from ((column, f"column of {table}") for column in catalog.columns("", table)[0])
    if last == ".":
        return
    yield from ((name, "table") for name in tables.values())
    yield from ((procedure.name, "procedure") for procedure in defined.procedures.values())
    if last not in _BEFORE_A_TABLE:
        yield from ((name, "variable") for name in defined.variables)
        yield from ((f"{name}(", "function") for name in (*defined.functions, *catalog.function_names()))
        yield from ((word, "keyword") for word in sorted(KEYWORDS))
