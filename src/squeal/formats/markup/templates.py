"""Read text that holds the tags of a template language, whose output is not known."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from squeal.formats.markup.prose import blanked

ANYTHING = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for a tag's output

_TAG = re.compile(r"\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}", re.DOTALL)
_ID = re.compile(r"""(?:\sid|<a\s+name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>"']+))""")
_RUN = re.compile(f"[-\\s]*(?:{ANYTHING}[-\\s]*)+")


def masked(tag: str) -> str:
    """Return a stand-in of the same length, which Markdown takes for one word."""
    first, *rest = re.split(r"(?=[\r\n])", tag, maxsplit=1)
    return ANYTHING * len(first) + blanked("".join(rest))


def ids_in(template: str) -> set[str]:
    """Return the ids in an HTML template, with `ANYTHING` for the parts that it computes."""
    return {_RUN.sub(ANYTHING, "".join(found)) for found in _ID.findall(_TAG.sub(ANYTHING, template))}


def slug_around_tags(words: str, slug: Callable[[str], str]) -> str:
    """Make a slug of words that may have `ANYTHING` among them."""
    return ANYTHING.join(map(slug, _RUN.split(words)))


def typeset(heading: str) -> str:
    """Turn runs of hyphens outside code into dashes, as a typographer does before a heading gets its id."""
    return re.sub(r"(`+).*?\1|\]\(.*?\)|(?<!\\)(---?)", lambda found: "\N{EN DASH}" if found[2] else found[0], heading)


def could_be(name: str, ids: Iterable[str]) -> bool:
    """Tell whether a name is one of the ids, in which `ANYTHING` matches any text."""
    return any(fnmatchcase(name, re.sub(f"{ANYTHING}+", "*", each)) for each in ids if ANYTHING in each or each == name)
