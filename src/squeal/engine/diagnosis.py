"""Turn SQLite's complaint about a statement into an error that points at the place and suggests the near name."""

from __future__ import annotations

import re
from itertools import pairwise

import apsw

from squeal.engine.catalog import Catalog
from squeal.errors import Error, IntegrityError, Place, ProgrammingError, did_you_mean
from squeal.planner.tokens import Token, tokenize

_UNKNOWN = re.compile(r"no such (table|column|function): (?:\"(.*)\" - .*|(.*))|table \S+ has no (column) named (.*)")
_READ_ONLY = re.compile(r"table (\w+) may not be (?:modified|dropped|indexed)|virtual tables may not be")


def diagnose(error: apsw.Error, sql: str, catalog: Catalog, is_users_text: bool) -> Error:
    """Return the error to raise. SQLite's offset is used only if `is_users_text`: it was compiling `sql` itself."""
    message = str(error)
    if isinstance(error, apsw.ConstraintError):
        return IntegrityError(message)
    tokens = tokenize(sql)
    byte_offset = getattr(error, "error_offset", -1) if is_users_text else -1
    offset = len(sql.encode()[:byte_offset].decode(errors="ignore")) if byte_offset >= 0 else None

    if curly := next((token for token in tokens if token.kind == "word" and token.text[0] in "‘’“”"), None):
        message, offset = "this is a curly quote; SQL takes straight ones", curly.start
    elif message == "parameters are not allowed in views":
        message = "a view outlasts variables and parameters, so it cannot use them"
    elif unknown := _UNKNOWN.fullmatch(message):
        kind, name = unknown[1] or unknown[4], (unknown[2] or unknown[3] or unknown[5] or "").rpartition(".")[2]
        known = _known_names(kind, tokens, catalog)
        if name.lower() not in map(str.lower, known):
            message += _longer_names(name, known) or did_you_mean(name, known)
        if offset is None:
            offset = next((token.start for token in tokens if token.value.lower() == name.lower()), None)
    elif message.endswith("syntax error") and offset is not None:
        message += _misspelt_keyword([token for token in tokens if token.start <= offset])
    elif message == "incomplete input":
        message, offset = "the statement ends too early", len(sql.rstrip())
    elif message.startswith("unrecognized token: ") and message[21:22] in ("'", '"'):
        message = "this quote is never closed"
    elif _READ_ONLY.match(message):
        message += ": Squeal's relations are read-only; copy rows into a table with CREATE TABLE ... AS SELECT"
    elif isinstance(error, apsw.BindingsError):
        message = f"the parameters do not match the statement: {message}"
    return ProgrammingError(message, None if offset is None else Place(sql, offset))


def _known_names(kind: str, tokens: list[Token], catalog: Catalog) -> list[str]:
    tables = [*catalog.user_tables(), *catalog.relations]
    if kind == "table":
        return tables
    if kind == "function":
        return catalog.function_names()
    mentioned = {token.value.lower() for token in tokens}
    aliases = [token.value for before, token in pairwise(tokens) if before.keyword == "AS"]
    return aliases + [
        column for table in tables if table.lower() in mentioned for column in catalog.columns("", table)[0]
    ]


def _longer_names(name: str, known: list[str]) -> str:
    """Suggest names that end with this one: for `url` in `link`, `source_url` is a better guess than `rel`."""
    longer = dict.fromkeys(other for other in known if other.lower().endswith(f"_{name.lower()}"))
    return f" (did you mean {' or '.join(longer)}?)" if longer else ""


def _misspelt_keyword(tokens: list[Token]) -> str:
    """Suggest a keyword for one of the last two words. SQLite takes a misspelt one for an alias, and fails after it."""
    common = "SELECT FROM WHERE JOIN GROUP ORDER HAVING LIMIT INSERT UPDATE DELETE CREATE VALUES WITH UNION LIKE"
    for token in tokens[-2:]:
        is_unknown = token.kind == "word" and token.keyword not in apsw.keywords and len(token.text) > 2
        if is_unknown and (suggestion := did_you_mean(token.text, common.split(), cutoff=0.7)):
            return suggestion
    return ""
