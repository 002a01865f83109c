"""The ids that Python-Markdown and its extensions give to headings, tabs, footnotes and marked elements."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial

from squeal.apps.check.generators.common.config import table
from squeal.apps.check.generators.mkdocs.settings import Options, text
from squeal.formats.markup.markdown import Markdown, plain_words

Slugify = Callable[[str], str]

_ATTRIBUTES = re.compile(r" +\{:? *[^{}\s][^{}]*\} *$")
_ID = re.compile(r"""\{:?(?:[^{}\n]*?\s)?(?:#|id=["']?)([^\s{}"']+)[^{}\n]*\}""")
_ID_OF_BLOCK = re.compile(r"""(?m)^[> \t]*+/{3}[^\n|]*+\|[^\n#]*+#([\w-]+)|\bid: *["']?([\w.:-]+)""")
_FENCE_LINE = re.compile(r"^[> \t]*(?:```|~~~).*", re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^([^\]]*)\]")
_TAB = re.compile(r"""^[> \t]*(?:===[!+]{0,2} +"(.*)"|/{3,} *tab *\| *(.*))""", re.MULTILINE)
_NUMBERED = re.compile(r"(.*)_(\d+)")
# What an extension turns into an icon or a sign, which leaves no trace in a slug. Code is matched so as to be kept.
_SIGNS = {
    "pymdownx.emoji": r":[\w+-]+:",
    "smarty": r"-{2,3}",
    "pymdownx.smartsymbols": r"\((?:c|r)\)|\+/-|<-->|-->|<--|=/=",
    "footnotes": _FOOTNOTE.pattern,
}
_HIGHLIGHTING = re.compile(r"(?<=`)(?:#!|:::)[\w#.+-]* +")
_PYMDOWNX_CASES = {"uslugify": "lower", "uslugify_cased": "none", "gfm": "lower-ascii"}


def slug(words: str, separator: str = "-", keep_unicode: bool = False) -> str:
    """Make Python-Markdown's own slug."""
    if not keep_unicode:
        words = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    kept = re.sub(r"[^\w\s-]", "", words).strip().lower()
    return re.sub(rf"[{re.escape(separator)}\s]+", lambda _: separator, kept)


def _pymdownx_slug(words: str, separator: str, case: str, form: str = "NFC") -> str:
    words = unicodedata.normalize(form, words).strip()  # type: ignore[arg-type]
    cased = {"lower": words.lower(), "fold": words.casefold(), "lower-ascii": words.encode().lower().decode()}
    return re.sub(r"[^\w\- ]", "", cased.get(case, words)).replace(" ", separator)


def slugify_for(options: Options) -> Slugify | None:
    """Return the function that `toc` or a tab is told to use, or None if it is the project's own."""
    separator, chosen = text(options.get("separator")) or "-", options.get("slugify")
    if isinstance(chosen, dict):  # the arguments of `pymdownx.slugs.slugify`
        arguments = table(chosen.get("kwds"))
        form = name if (name := arguments.get("normalize")) in ("NFD", "NFKC", "NFKD") else "NFC"
        return partial(_pymdownx_slug, separator=separator, case=text(arguments.get("case")), form=form)
    module, _, name = text(chosen).removesuffix("_encoded").rpartition(".")
    if chosen is None or module == "markdown.extensions.toc":
        return partial(slug, separator=separator, keep_unicode=name == "slugify_unicode")
    if module == "pymdownx.slugs" and name in _PYMDOWNX_CASES:
        return partial(_pymdownx_slug, separator=separator, case=_PYMDOWNX_CASES[name])
    return None


def outside_code(page: Markdown, source: str) -> str:
    """Return the text that is not code, and the lines that open fences, which hold their options."""
    return "\n".join([*(source[start:end] for start, end in page.blocks), *_FENCE_LINE.findall(source)])


def anchors(page: Markdown, prose: str, extensions: dict[str, Options]) -> set[str]:
    """Return the ids of a page, given its text outside code."""
    marked = set()
    for found in _ID.finditer(prose):
        if "attr_list" in extensions or _FENCE_LINE.match(prose, prose.rfind("\n", 0, found.start()) + 1):
            marked.add(found[1].replace("\\", ""))
    if any(name.startswith("pymdownx.blocks") for name in extensions):
        marked.update(first or second for first, second in _ID_OF_BLOCK.findall(prose))
    headings: set[str] = set()
    # Only the generator knows whether `:a:` is an emoji, so a heading has a slug with its signs, and one without.
    for signs in ("", "|".join(pattern for name, pattern in _SIGNS.items() if name in extensions)):
        headings.update(_heading_ids(page, extensions, signs, set(marked)))
    footnotes = {f"{prefix}:{label}" for label in _FOOTNOTE.findall(prose) for prefix in ("fn", "fnref")}
    return page.ids | marked | headings | footnotes | set(_tab_ids(prose, extensions, headings | marked))


def _heading_ids(page: Markdown, extensions: dict[str, Options], signs: str, taken: set[str]) -> Iterator[str]:
    slugify = slugify_for(extensions.get("toc", {})) or slug
    for heading in page.headings:
        written = _HIGHLIGHTING.sub("", heading.text) if "pymdownx.inlinehilite" in extensions else heading.text
        if "attr_list" in extensions and (attributes := _ATTRIBUTES.search(written)):
            if _ID.search(attributes[0]):
                continue
            written = written[: attributes.start()]
        if signs:
            written = re.sub(rf"(`+).*?\1|(?P<sign>{signs})", _without_sign, written)
        yield _unique(slugify(" ".join(plain_words(written).split())), taken)


def _without_sign(found: re.Match[str]) -> str:
    """An icon or a footnote's mark is not text, but a dash or an arrow is, and keeps the spaces around it apart."""
    return found[0] if not found["sign"] else "" if found[0][0] in ":[" else "\N{EN DASH}"


def _tab_ids(prose: str, extensions: dict[str, Options], headings: set[str]) -> Iterator[str]:
    for options in (extensions.get("pymdownx.tabbed", {}), extensions.get("pymdownx.blocks.tab", {})):
        if options.get("slugify") and (slugify := slugify_for(options)):
            taken = set(headings)
            for title in map("".join, _TAB.findall(prose)):
                own = slugify(plain_words(title))
                yield from (own, _unique(own, taken))
                if options.get("combine_header_slug"):
                    yield from (f"{heading}{options.get('separator', '-')}{own}" for heading in headings)


def _unique(wanted: str, taken: set[str]) -> str:
    while not wanted or wanted in taken:
        found = _NUMBERED.fullmatch(wanted)
        wanted = f"{found[1]}_{int(found[2]) + 1}" if found else f"{wanted}_1"
    taken.add(wanted)
    return wanted
