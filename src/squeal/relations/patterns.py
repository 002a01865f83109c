"""The SQL functions of regular expressions, in Python's syntax."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from squeal.errors import ProgrammingError

_SECONDS = 10  # for one pattern on one text


def regexp(pattern: str, text: str) -> bool:
    with _compiled(pattern) as compiled:
        return compiled.search(text, concurrent=True, timeout=_SECONDS) is not None


def regexp_extract(text: str, pattern: str, group: str | None = None) -> str | None:
    """Return a group of the first match: by default the first group, or the whole match if there is none."""
    with _compiled(pattern) as compiled:
        wanted = min(compiled.groups, 1) if group is None else int(group) if group.isdecimal() else group
        if wanted not in (*range(compiled.groups + 1), *compiled.groupindex):
            raise ProgrammingError(f"the regular expression {pattern!r} has no group {group}")
        match = compiled.search(text, concurrent=True, timeout=_SECONDS)
        return match[wanted] if match else None


def regexp_replace(text: str, pattern: str, replacement: str) -> str:
    import regex

    with _compiled(pattern) as compiled:
        try:
            return str(compiled.sub(replacement, text, concurrent=True, timeout=_SECONDS))
        except IndexError:
            raise ProgrammingError(f"{replacement!r} names a group that {pattern!r} does not have") from None
        except regex.error as error:
            raise ProgrammingError(f"bad replacement {replacement!r} for {pattern!r}: {error}") from None


@contextmanager
def _compiled(pattern: str) -> Iterator[Any]:
    """Give the compiled pattern, and name it in any error that using it causes."""
    import regex  # unlike `re`, it can be stopped, and lets other threads run

    try:
        yield regex.compile(pattern)
    except (regex.error, ValueError) as error:  # the second is for flags that exclude each other
        raise ProgrammingError(f"bad regular expression {pattern!r}: {error}") from None
    except TimeoutError:
        raise ProgrammingError(f"the regular expression {pattern!r} took over {_SECONDS} s on one text") from None
