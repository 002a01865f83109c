"""Make names for columns and tables."""

from __future__ import annotations

from squeal.wording import snake_case


def sql_name(text: str) -> str:
    """Return a name for `text` that SQL takes without quotes.

    >>> [sql_name(text) for text in ("Old URL", "Größe (kB)", "Group", "2024")]
    ['old_url', 'größe_kb', 'group_', '_2024']
    """
    name = snake_case(text) or "unnamed"
    if name[0].isdigit():
        return "_" + name
    return name + "_" if _is_reserved(name) else name


def _is_reserved(name: str) -> bool:
    """Ask SQLite whether this name needs quotes, since it takes many of its keywords as names."""
    import apsw

    if name.upper() not in apsw.keywords | {"TRUE", "FALSE"}:
        return False
    probe = f"""CREATE TABLE {name} ({name}); INSERT INTO {name} VALUES ('found');
        SELECT {name} FROM (SELECT {name} FROM {name}) WHERE ({name}) = 'found'"""
    try:
        return apsw.Connection(":memory:").execute(probe).fetchall() != [("found",)]
    except apsw.SQLError:
        return True
