"""Read a site's files and settings forgivingly: what is absent, or of the wrong type, counts as empty."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from squeal.apps.check.generators.base import text_of
from squeal.apps.check.generators.config import front_matter
from squeal.document.occurrences import Occurrence
from squeal.errors import DataError
from squeal.formats.markup.markdown import label_key
from squeal.formats.markup.prose import blanked

_FRONT_MATTER = re.compile(r"\s*((---|\+\+\+)[ \t]*\r?\n(?:.*?\n)??\2)(?=\s|\Z)", re.DOTALL)
_LABEL_IN_USE = re.compile(
    r"^```(?:(?!\n```).)*+\n```|^ {0,3}\[[^\[\]]+\]:|\[([^\[\]]+)\](?!\(|\[[^\]])", re.DOTALL | re.MULTILINE
)


def published_files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield each file with its path from the folder. Hidden and vendored files count, as a site may serve them."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True) if is_folder(folder) else ():
        real = os.path.realpath(parent)
        is_loop = real in seen and any(os.path.realpath(above) == real for above in Path(parent).parents)
        seen.add(real)
        folders[:] = [] if is_loop else sorted(set(folders) - {".git", "node_modules"})
        prefix = Path(parent).relative_to(folder).as_posix()
        for name in () if is_loop else sorted(names):
            yield name if prefix == "." else f"{prefix}/{name}", Path(parent, name)


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (`Path.is_file` raises for a name that is too long)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def text_if_any(path: Path) -> str:
    """Read a file that only informs the check. If it is checked itself, that is when a fault is reported."""
    with suppress(DataError):
        return text_of(path) if is_file(path) else ""
    return ""


def shown_links(links: Iterable[Occurrence], text: str) -> list[Occurrence]:
    """Leave out the definitions that nothing in the text uses, as no page shows those."""
    used = {label_key(label) for label in _LABEL_IN_USE.findall(text) if label}
    return [link for link in links if link.kind != "definition" or label_key(link.anchor) in used]


def split_front_matter(text: str) -> tuple[dict[str, Any] | None, str]:
    """Return a page's settings, or None if it has no front matter, and the page with that blanked."""
    found = _FRONT_MATTER.match(text)
    return (front_matter(found[1]), blanked(found[0]) + text[found.end() :]) if found else (None, text)


def settings_of(page: Path) -> dict[str, Any]:
    return split_front_matter(text_if_any(page))[0] or {}


def table(value: Any) -> dict[str, Any]:
    """Return a setting that should be a table, or else an empty one."""
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    """Return a setting that may be one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]
