"""CREATE OR REPLACE, and the CREATE TABLE of a procedure, which replaces a table that a procedure made."""

from __future__ import annotations

from collections.abc import Callable

from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.language.phrases import keyword_at
from squeal.language.translation import Translation
from squeal.planner.tokens import Edit, quote_name, tokenize
from squeal.store import user_tables


def prepare_create(translation: Translation, engine: Engine, in_procedure: bool) -> Callable[[], None] | None:
    """Edit a CREATE TABLE as needed, and return what must follow it in the same transaction.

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
