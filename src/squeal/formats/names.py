"""Make names for columns and tables."""

from __future__ import annotations

import re
import unicodedata


def sql_name(text: str) -> str:
    """Return a name for `text` that SQL takes without quotes.

    >>> [sql_name(text) for text in ("Old URL", "Größe (kB)", "Group", "2024")]
    ['old_url', 'größe_kb', 'group_', '_2024']
    """
    name = snake_case(text) or "unnamed"
    if name[0].isdigit():
        return "_" + name
    return name + "_" if _is_reserved(name) else name


def snake_case(text: str) -> str:
    text = re.sub(r"['’]", "", unicodedata.normalize("NFKC", text))
    if " " not in text:  # finalUrl is two words, but so is "GitHub stars"
        text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    # Marks count as letters: Indic and Thai words cannot be spelled without them.
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in text.lower())
    return "_".join("".join(kept).split())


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
