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
    at += keyword_at(tokens, at) in ("TEMP", "TEMPORARY")
    if keyword_at(tokens, at) != "TABLE" or keyword_at(tokens, at + 1) in ("IF", ""):
        return None
    at += 3 if keyword_at(tokens, at + 2) == "." else 1
    store, name = engine.store, tokens[min(at, len(tokens) - 1)].value
    exists = name.lower() in map(str.lower, engine.catalog.user_tables())
    if exists and not or_replace and not (in_procedure and user_tables.was_made_by_procedure(store, name)):
        raise ProgrammingError(
            f"table {name} already exists; CREATE OR REPLACE TABLE would replace it",
            translation.place(tokens[at].start),
        )
    draft = f"{name} (replacement)"
    edits = [Edit(tokens[1].start, tokens[2].end, "")] if or_replace else []
    translation.edit(edits + [Edit(tokens[at].start, tokens[at].end, quote_name(draft))] * exists)

    def finish() -> None:
        if exists:
            store.rows(f"DROP TABLE {quote_name(name)}")
            user_tables.forget(store, name)
            store.rows("PRAGMA legacy_alter_table = ON")  # or a view of the old table would stop the renaming
            try:
                store.rows(f"ALTER TABLE {quote_name(draft)} RENAME TO {quote_name(name)}")
            finally:
                store.rows("PRAGMA legacy_alter_table = OFF")
            user_tables.rename(store, draft, name)
        if in_procedure:
            user_tables.mark_made_by_procedure(store, name)

    return finish
