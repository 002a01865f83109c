"""The writes that need more than SQLite does: CREATE OR REPLACE, and INSERT INTO parse.

Each is edited before it runs, and may have work that must go with it in the same transaction.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.language.phrases import keyword_at
from squeal.language.translation import Translation
from squeal.planner.tokens import Edit, Token, quote_name, tokenize
from squeal.relations import parse
from squeal.store import strings, user_tables

FollowUp = Callable[[], None] | None


class _Creation(NamedTuple):
    """The start of a CREATE statement."""

    kind: str  # such as TABLE or VIEW
    schema: str
    name: Token
    or_replace: Edit | None  # takes those words out


@contextmanager
def prepared_write(translation: Translation, engine: Engine, in_procedure: bool) -> Iterator[FollowUp]:
    """Edit a statement that will run inside this block, and give the work that must follow it."""
    creation = _creation(translation.sql)
    if creation and creation.kind == "VIEW" and creation.or_replace:
        _refuse_other_kind(creation, translation, engine)
        translation.edit([creation.or_replace])
        with engine.store.writing():  # so that a bad definition brings the old view back
            if engine.catalog.has(creation.schema, creation.name.value):
                engine.store.rows(f"DROP VIEW {quote_name(creation.schema)}.{quote_name(creation.name.value)}")
            yield None
    elif creation and creation.kind == "TABLE":
        _refuse_other_kind(creation, translation, engine)
        yield _prepare_table(creation, translation, engine, in_procedure)
    else:
        yield _prepare_parse_insert(translation, engine)


def _creation(sql: str) -> _Creation | None:
    """Read the start of a CREATE statement, unless it says IF NOT EXISTS."""
    tokens = tokenize(sql[:1000])
    if keyword_at(tokens, 0) != "CREATE":
        return None
    or_replace = [token.keyword for token in tokens[1:3]] == ["OR", "REPLACE"]
    at = 3 if or_replace else 1
    is_temporary = keyword_at(tokens, at) in ("TEMP", "TEMPORARY")
    at += is_temporary
    if keyword_at(tokens, at + 1) in ("IF", ""):
        return None
    kind, schema = keyword_at(tokens, at), "temp" if is_temporary else "main"
    if keyword_at(tokens, at + 2) == "." and at + 3 < len(tokens):
        schema, at = tokens[at + 1].value.lower(), at + 2
    return _Creation(kind, schema, tokens[at + 1], Edit(tokens[1].start, tokens[2].end, "") if or_replace else None)


def _refuse_other_kind(creation: _Creation, translation: Translation, engine: Engine) -> None:
    name = creation.name.value
    found = "VIEW" if engine.catalog.view(creation.schema, name) else "TABLE"
    if found != creation.kind and engine.catalog.has(creation.schema, name):
        message = f"{name} already exists as a {found.lower()}; DROP {found} would remove it"
        raise ProgrammingError(message, translation.place(creation.name.start))


def _prepare_table(creation: _Creation, translation: Translation, engine: Engine, in_procedure: bool) -> FollowUp:
    """Let a CREATE TABLE replace a table: with OR REPLACE, or in a procedure if a procedure made the old one.

    A replacement is built under another name first, so it may read the old table, and a failure leaves that whole.
    """
    _, schema, written, or_replace = creation
    store, name = engine.store, written.value
    record = name if schema == "main" else f"{schema}.{name}"
    exists = engine.catalog.has(schema, name)
    if exists and not or_replace and not (in_procedure and user_tables.was_made_by_procedure(store, record)):
        message = f"table {name} already exists; CREATE OR REPLACE TABLE would replace it"
        raise ProgrammingError(message, translation.place(written.start))
    draft = f"{name} (replacement)"
    edits = [or_replace] if or_replace else []
    translation.edit(edits + [Edit(written.start, written.end, quote_name(draft))] * exists)

    def finish() -> None:
        if exists:
            store.rows(f"DROP TABLE {quote_name(schema)}.{quote_name(name)}")
            store.rows("PRAGMA legacy_alter_table = ON")  # or a view of the old table would stop the renaming
            try:
                store.rows(f"ALTER TABLE {quote_name(schema)}.{quote_name(draft)} RENAME TO {quote_name(name)}")
            finally:
                store.rows("PRAGMA legacy_alter_table = OFF")
            user_tables.forget(store, record)
            user_tables.rename(store, draft, name)
        user_tables.set_made_by_procedure(store, record, in_procedure)

    return finish


def _prepare_parse_insert(translation: Translation, engine: Engine) -> FollowUp:
    """Send the rows of an INSERT INTO parse, the one relation that takes any, to the table behind it."""
    tokens = tokenize(translation.sql) if "parse" in translation.sql.lower() else []
    for index, token in enumerate(tokens):
        is_target = token.value.lower() == "parse" and keyword_at(tokens, index - 1) == "INTO"
        if is_target and engine.catalog.relation("parse"):
            translation.edit([Edit(token.start, token.end, strings.INSERTED_PARTS)])
            before = strings.last_inserted(engine.store)
            return lambda: parse.adopt_inserted(engine.store, before)
    return None
