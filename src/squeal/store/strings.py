"""Ids for URLs and other strings. An id, once committed, never changes."""

from __future__ import annotations

from collections.abc import Collection

from squeal.store.database import Store, as_json
from squeal.store.hiding import refuse_if_hiding

INSERTED_PARTS = "squeal_parse"  # the table that takes the rows of an INSERT INTO parse

Part = tuple[str, str, int]  # of a URL: component, value, depth


def intern_all(store: Store, texts: Collection[str], are_urls: bool) -> dict[str, int]:
    """Return the id of each text. The store is written only if one is new."""
    ids = known_ids(store, texts, are_urls)
    new = [text for text in texts if text not in ids]
    if new and store.is_read_only:  # negative, so as never to be a stored string's
        ids |= {text: -1 - abs(hash(text)) // 2 for text in new}
    elif new:
        with store.writing():
            ids |= intern_while_writing(store, new, are_urls)
    return ids


def intern_while_writing(store: Store, texts: Collection[str], are_urls: bool) -> dict[str, int]:
    """Return the id of each text, inside a transaction. This is quicker than `intern_all` when most are new."""
    found = store.db.execute(
        "INSERT INTO squeal_string (text, is_url) SELECT value, ?2 FROM json_each(?1) WHERE true "
        "ON CONFLICT DO UPDATE SET is_url = max(is_url, excluded.is_url) RETURNING text, id",
        (as_json(texts), are_urls),
    )
    return dict(found)


def known_ids(store: Store, texts: Collection[str], are_urls: bool) -> dict[str, int]:
    found = store.db.execute(
        "SELECT s.text, s.id FROM json_each(?) wanted CROSS JOIN squeal_string s ON s.text = wanted.value "
        "WHERE s.is_url >= ?",
        (as_json(texts), are_urls),
    )
    return dict(found)


def intern(store: Store, text: str, is_url: bool) -> int:
    """Return the id of one text. This is safe inside an SQL function, where no transaction may begin or end."""
    found = store.value("SELECT id FROM squeal_string WHERE text = ? AND is_url >= ?", (text, is_url))
    return int(
        found
        or store.value(
            "INSERT INTO squeal_string (text, is_url) VALUES (?, ?) ON CONFLICT DO UPDATE SET is_url = 1 RETURNING id",
            (text, is_url),
        )
    )


def unused_id(store: Store) -> int:
    return int(store.value("INSERT INTO squeal_string (text) VALUES (NULL) RETURNING id"))


def text_of(store: Store, string_id: object, is_url: bool = False) -> str | None:
    text: str | None = store.value(
        "SELECT text FROM squeal_string WHERE is_url >= ?2 "
        "AND id = coalesce((SELECT url_id FROM squeal_alias WHERE value_id = ?1), ?1)",
        (string_id, is_url),
    )
    return text


def text_of_given(store: Store, string_id: object, is_url: bool = False) -> str | None:
    """Return `text_of` an id that a statement gives, which may be that of any page's text."""
    if string_id is not None:
        refuse_if_hiding(store, "looking up an id (use the columns of text instead)")
    return text_of(store, string_id, is_url)


def look_up(store: Store, ids: Collection[object]) -> list[tuple[int, int, str, bool]]:
    """Return (id, the id that it is an alias of or else itself, text, whether it is a URL) for each id that exists."""
    return store.rows(
        "SELECT asked.id, s.id, s.text, s.is_url FROM json_each(?) wanted "
        "CROSS JOIN squeal_string asked ON asked.id = wanted.value LEFT JOIN squeal_alias a ON a.value_id = asked.id "
        "CROSS JOIN squeal_string s ON s.id = coalesce(a.url_id, asked.id) WHERE s.text IS NOT NULL",
        (as_json(ids),),
    )


def all_urls(store: Store) -> list[tuple[int, str]]:
    return store.rows("SELECT id, text FROM squeal_string WHERE is_url")


def is_unused(store: Store, value_id: object) -> bool:
    return bool(store.value("SELECT 1 FROM squeal_string WHERE id = ? AND text IS NULL", (value_id,)))


def alias(store: Store, value_id: object, url: str) -> None:
    """Make an unused id stand for `url`."""
    store.rows("REPLACE INTO squeal_alias VALUES (?, ?)", (value_id, intern(store, url, is_url=True)))


def last_inserted(store: Store) -> int:
    """Return the number of the latest row inserted into `parse`."""
    return int(store.value("SELECT coalesce(max(rowid), 0) FROM squeal_parse"))


def ids_given_parts(store: Store, after: int) -> list[object]:
    rows = store.rows("SELECT DISTINCT url_value_id FROM squeal_parse WHERE rowid > ?", (after,))
    return [value_id for (value_id,) in rows]


def inserted_parts(store: Store, value_id: object) -> list[Part]:
    columns = "component, coalesce(value, ''), coalesce(depth, 0)"
    return store.rows(f"SELECT {columns} FROM squeal_parse WHERE url_value_id = ? ORDER BY rowid", (value_id,))
