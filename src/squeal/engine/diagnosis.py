"""Explain the mistakes in a statement: point at the place, and suggest the near name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import apsw

from squeal.engine.catalog import Catalog
from squeal.engine.checking import compile_only
from squeal.errors import Error, IntegrityError, Mistake, Place, ProgrammingError, did_you_mean
from squeal.planner.tokens import Token, tokenize
from squeal.store.database import Store

_UNKNOWN = re.compile(r"no such (table|column|function): (?:\"(.*)\" - .*|(.*))|table \S+ has no (column) named (.*)")
_READ_ONLY = re.compile(r"table (\w+) may not be (?:modified|dropped|indexed)|virtual tables may not be")

_COMPARISONS = ("=", "==", "<>", "!=", "<", "<=", ">", ">=", "LIKE", "GLOB", "REGEXP", "IN", "IS", "NOT", "BETWEEN")
_TYPO = 0.8  # the similarity of `titel` to `title`; `header` and `heading` have 0.62
_MAX_SUSPECTS = 50  # in one statement, as each costs a comparison with every column and may cost a compilation


def diagnose(error: apsw.Error, sql: str, catalog: Catalog, is_users_text: bool) -> Error:
    """Return the error to raise. SQLite's offset is used only if `is_users_text`: it was compiling `sql` itself."""
    message = str(error)
    if isinstance(error, apsw.ConstraintError):
        return IntegrityError(message)
    tokens = tokenize(sql)
    byte_offset = getattr(error, "error_offset", -1) if is_users_text else -1
    offset = len(sql.encode()[:byte_offset].decode(errors="ignore")) if byte_offset >= 0 else None
    mistake = Mistake.SYNTAX if message.endswith("syntax error") else None

    if curly := next((token for token in tokens if token.kind == "word" and token.text[0] in "‘’“”"), None):
        message, offset = "this is a curly quote; SQL takes straight ones", curly.start
    elif message == "parameters are not allowed in views":
        message = "a view outlasts variables and parameters, so it cannot use them"
    elif unknown := _UNKNOWN.fullmatch(message):
        kind, name = unknown[1] or unknown[4], (unknown[2] or unknown[3] or unknown[5] or "").rpartition(".")[2]
        known, mistake = _known_names(kind, tokens, catalog), Mistake(kind)
        if name.lower() not in map(str.lower, known):
            message += _longer_names(name, known) or did_you_mean(name, known)
        if offset is None:
            offset = next((token.start for token in tokens if token.value.lower() == name.lower()), None)
    elif mistake is Mistake.SYNTAX and offset is not None:
        message += _misspelt_keyword([token for token in tokens if token.start <= offset])
    elif message == "incomplete input":
        message, offset = "the statement ends too early", len(sql.rstrip())
    elif message.startswith("unrecognized token: ") and message[21:22] in ("'", '"'):
        message = "this quote is never closed"
    elif _READ_ONLY.match(message):
        message += ": Squeal's relations are read-only; copy rows into a table with CREATE TABLE ... AS SELECT"
    elif isinstance(error, apsw.BindingsError):
        message = f"the parameters do not match the statement: {message}"
    return ProgrammingError(message, None if offset is None else Place(sql, offset), mistake=mistake)


def names_read_as_text(
    store: Store, catalog: Catalog, sql: str, tokens: list[Token], results: Sequence[str]
) -> Iterator[str]:
    """Yield a notice for each name in double quotes that SQLite takes for a string, as no column has it.

    Programs do write strings that way. So it must stand where a column would, or be a slip of the pen from one.
    """
    quoted = [index for index, token in enumerate(tokens) if token.text.startswith('"')]
    known = _known_names("column", tokens, catalog) if quoted else []
    lower_case = set(map(str.lower, known))
    suspects = (index for index in quoted if known and tokens[index].value.lower() not in lower_case)
    for index in islice(suspects, _MAX_SUSPECTS):
        token, following = tokens[index], [token.keyword for token in tokens[index + 1 : index + 2]]
        is_compared = any(word in _COMPARISONS for word in following)
        in_columns_place = is_compared or token.text in results or tokens[index - 1].keyword == "BY"
        if in_columns_place:
            advice = _longer_names(token.value, known) or did_you_mean(token.value, known)
        else:
            advice = did_you_mean(token.value, known, _TYPO)
        if (in_columns_place or advice) and _is_string(store, sql, tokens, token):
            yield f"there is no column {token.text}, so it is read as text{advice}"


def _is_string(store: Store, sql: str, tokens: list[Token], token: Token) -> bool:
    """Ask SQLite, by putting the name in backticks: unlike double quotes, they never fall back to a string."""
    as_name = f"{sql[: token.start]}`{token.value.replace('`', '``')}`{sql[token.end :]}"
    try:
        compile_only(store, as_name, [None for token in tokens if token.kind == "parameter"], lambda _: None)
    except apsw.SQLError:
        return True
    return False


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
