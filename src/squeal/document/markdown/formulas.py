"""Formulas in Markdown: TeX between dollar signs, however the page wrote them."""

from __future__ import annotations

import re

from turbohtml import Element, Node, Text

from squeal.document.formulas import bare_tex, tex_of

_MARKED = ".math,.arithmatex,.latex,.tex,:is(span,div)[class^=math-]"
_CANDIDATES = f"math,script[type^='math/tex'],{_MARKED}"
# One formula, and not two with words between them.
_DELIMITED = re.compile(
    r"""(?:\\\[|\$\$) (?P<block>(?:\\[^]]|\$(?!\$)|[^\\$])++) (?:\\\]|\$\$)
    | (?:\\\(|\$) (?P<inline>(?:\\[^)]|[^\\$])++) (?:\\\)|\$)
    | (?P<environment>\\begin\{.+\})""",
    re.DOTALL | re.VERBOSE,
)
# A private character, of which the page's own text has none left by then.
_PLACEHOLDER = re.compile("\ue000([0-9]+)\ue000")
# TeX ignores a space, and with one a reader of Markdown that knows no TeX sees neither a tag nor a link.
_STARTS_MARKUP = re.compile(r"<(?=\S)|\](?=\()")


class Formulas:
    """The formulas of one page. They are kept out of the conversion, which would escape their backslashes."""

    def __init__(self) -> None:
        self._written: dict[str, str] = {}

    def set_aside(self, root: Element) -> None:
        for picture in root.select(":has(> math) + img[aria-hidden=true]"):
            picture.extract()  # of the same formula
        for element in root.select(_CANDIDATES):
            tex, is_block = _read(element)
            if tex and element.closest("pre,code") is None:
                element.replace_with(self._placeholder(element, tex, is_block))

    def put_back(self, markdown: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._written.get(found[1], ""), markdown)

    def _placeholder(self, element: Element, tex: str, is_block: bool) -> Node:
        tex = _STARTS_MARKUP.sub(r"\g<0> ", tex)
        if element.closest("td,th") is not None:
            tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()
        number = str(len(self._written))
        self._written[number] = f"$${tex}$$" if is_block else f"${tex}$"
        placeholder = Element("p" if is_block else "span")
        placeholder.append(Text(f"\ue000{number}\ue000"))
        _reveal_wrapper(element)
        return placeholder


def _reveal_wrapper(formula: Element) -> None:
    """Keep the wrapper of MathML from counting as hidden once the formula is no longer in it."""
    if formula.tag == "math" and isinstance(wrapper := formula.parent, Element):
        for name in ("class", "style", "hidden"):
            wrapper.attrs.pop(name, None)


def _read(element: Element) -> tuple[str, bool]:
    """Return an element's TeX, which is empty if it has none, and whether it stands on a line of its own."""
    if element.tag == "math":
        return tex_of(element), element.attr("display") == "block"
    if element.tag == "script":
        return bare_tex(element.text), "display" in (element.attr("type") or "")
    if element.tag == "img":
        return bare_tex(element.attr("alt") or ""), False
    own_text = "".join(child.data for child in element if isinstance(child, Text)).strip()
    if found := _DELIMITED.fullmatch(own_text):
        return bare_tex(found["block"] or found["inline"] or found["environment"]), found["inline"] is None
    return "", False
