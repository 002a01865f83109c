"""The writes that need more than SQLite does: CREATE OR REPLACE TABLE, and INSERT INTO parse.

Each is edited before it runs, and may leave work that must follow it in the same transaction.
"""

from __future__ import annotations

from collections.abc import Callable

from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.language.phrases import keyword_at
from squeal.language.translation import Translation
from squeal.planner.tokens import Edit, quote_name, tokenize
from squeal.relations import parse
from squeal.store import strings, user_tables

FollowUp = Callable[[], None] | None


def prepare_write(translation: Translation, engine: Engine, in_procedure: bool) -> FollowUp:
    return _prepare_create(translation, engine, in_procedure) or _prepare_parse_insert(translation, engine)


def _prepare_create(translation: Translation, engine: Engine, in_procedure: bool) -> FollowUp:
    """Let a CREATE TABLE replace a table: with OR REPLACE, or in a procedure if a procedure made the old one.

    A replacement is built under another name first, so it may read the old table, and a failure leaves that whole.
    """
    tokens = tokenize(translation.sql[:1000])
    if keyword_at(tokens, 0) != "CREATE":
        return None
    or_replace = [token.keyword for token in tokens[1:3]] == ["OR", "REPLACE"]
    at = 3 if or_replace else 1
    is_temporary = keyword_at(tokens, at) in ("TEMP", "TEMPORARY")
    at += is_temporary
    if keyword_at(tokens, at) != "TABLE" or keyword_at(tokens, at + 1) in ("IF", ""):
        return None
    schema = "temp" if is_temporary else "main"
    if keyword_at(tokens, at + 2) == "." and at + 3 < len(tokens):
        schema, at = tokens[at + 1].value.lower(), at + 2
    written = tokens[at + 1]
    store, name = engine.store, written.value
    record = name if schema == "main" else f"{schema}.{name}"
    exists = engine.catalog.has(schema, name)
    if exists and not or_replace and not (in_procedure and user_tables.was_made_by_procedure(store, record)):
        message = f"table {name} already exists; CREATE OR REPLACE TABLE would replace it"
        raise ProgrammingError(message, translation.place(written.start))
    draft = f"{name} (replacement)"
    edits = [Edit(tokens[1].start, tokens[2].end, "")] if or_replace else []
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
