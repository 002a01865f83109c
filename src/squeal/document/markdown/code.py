"""Code as Markdown has it: bare lines in a fence that names their language."""

from __future__ import annotations

import re
from itertools import islice
from textwrap import dedent

from turbohtml import Element, Text

from squeal.document.visible import one_line

_MAX_WRAPPERS = 6  # Pygments, with line numbers in a table, names the language this far above the `pre`
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode\s+)([\w+#-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "auto"})
_NOT_CODE = "button,.ln,.lnt,.line-number,.linenumber,[data-linenos]"


def simplify(root: Element) -> None:
    for element in root.select("tt,samp,kbd,dt.sig"):
        if element.tag == "dt":  # Sphinx's signature of a function
            element.set_text(one_line(element))
            element.wrap_children(Element("code"))
        else:
            element.tag = "code"
    for block in root.select("pre:not(pre pre)"):
        _simplify_block(block)
    for span in root.select("code:not(pre *):has(> a[href]:only-child)"):
        _link_outside(span)


def _simplify_block(block: Element) -> None:
    language = _language(block)
    block.remove(_NOT_CODE)
    if not block.text.strip() or _is_gutter(block):
        block.extract()
        return
    if label := _label_before(block, language):
        label.extract()
    block.set_text(dedent(_source(block)).strip("\n").rstrip())
    block.attrs.clear()
    if language:
        block.attrs["class"] = f"language-{language}"


def _source(block: Element) -> str:
    """Return the code, of which highlighters may put each line in a `div` or end it with a `br`."""
    for line in block.select("div:not(:has(div,br))"):
        following = line.next_sibling
        if not line.text.endswith("\n") and not (isinstance(following, Text) and following.data.startswith("\n")):
            line.append(Text("\n"))
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    return block.text


def _language(block: Element) -> str | None:
    wrappers = (node for node in islice(block.ancestors, _MAX_WRAPPERS) if isinstance(node, Element))
    for element in (*islice(block.iter_elements("code"), 1), block, *wrappers):
        if element.tag in ("body", "main", "article"):
            break  # there `lang-en` is the language of the prose
        stated = element.attr("data-language") or element.attr("data-lang")
        if found := _LANGUAGE.search(f"lang-{stated}" if stated else element.attr("class") or ""):
            return None if found[1].lower() in _NO_LANGUAGE else found[1].lower()
    return None


def _is_gutter(block: Element) -> bool:
    """Return whether the block is the column of line numbers in a table whose next cell has the code."""
    return block.closest("td:first-child:has(+ td pre)") is not None and "".join(block.text.split()).isdigit()


def _label_before(block: Element, language: str | None) -> Element | None:
    """Return the caption that only names the block's language, if it has one."""
    before = next((node for node in block.previous_siblings if isinstance(node, Element)), None)
    return before if before is not None and before.tag == "div" and one_line(before).lower() == language else None


def _link_outside(span: Element) -> None:
    """Turn code that is all one link into a link that is all code, since Markdown has no links inside code."""
    link = span.select_one("a")
    if link is not None and not any(isinstance(child, Text) and child.data.strip() for child in span):
        span.tag, link.tag = "a", "code"
        span.attrs["href"] = link.attr("href")
