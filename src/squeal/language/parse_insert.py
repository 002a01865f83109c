"""`parse` is the one relation that takes INSERT."""

from __future__ import annotations

from collections.abc import Callable

from squeal.engine.engine import Engine
from squeal.language.phrases import keyword_at
from squeal.language.translation import Translation
from squeal.planner.tokens import Edit, tokenize
from squeal.relations import parse


def prepare_parse_insert(translation: Translation, engine: Engine) -> Callable[[], None] | None:
    """Send the rows to the table behind `parse`, and return what must follow in the same transaction."""
    tokens = tokenize(translation.sql) if "parse" in translation.sql.lower() else []
    for index, token in enumerate(tokens):
        if (
            token.value.lower() == "parse"
            and keyword_at(tokens, index - 1) == "INTO"
            and engine.catalog.relation("parse")
        ):
            translation.edit([Edit(token.start, token.end, parse.INSERTED_PARTS)])
            before = parse.last_inserted(engine.store)
            return lambda: parse.adopt_inserted(engine.store, before)
    return None
