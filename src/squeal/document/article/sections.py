"""An article split at its headings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from uuid import uuid4

from turbohtml import Element, Node, Text

from squeal.document.article import Section
from squeal.document.decoding import Tree
from squeal.document.hiding import is_hidden
from squeal.document.images import real_source
from squeal.document.markdown import to_markdown
from squeal.document.markdown.prose import NOTICE
from squeal.document.references import Resolver
from squeal.document.visible import ANY_HEADING, HEADINGS, lines, shorten

# A heading in a quotation, a notice, code or a table of data divides only that.
_DIVIDING = f":is({ANY_HEADING}):not(:is(blockquote,{NOTICE},pre,{ANY_HEADING},table:has(> * > tr > th)) *)"
_NAMED = "[id],a[name]"


def split(content: Element, page: Tree, resolver: Resolver | None = None) -> list[Section]:
    """Return the sections of `content`, which is a part of `page`. Without a resolver, they have no Markdown."""
    content = deepcopy(content)
    targets = _targets(content, page)
    headings = [(heading, _fragment(heading, targets)) for heading in content.select(_DIVIDING)]
    return _split_at(headings, content, lambda: to_markdown(content, resolver) if resolver else "")


def split_at_terms(content: Element, page: Tree, resolver: Resolver | None = None) -> list[Section]:
    """Return the sections, divided also at each defined term that a fragment leads to.

    Reference manuals list their functions and options in that way, hundreds of them under one heading. Without a
    resolver, the sections have no Markdown, which saves time.
    """
    content = deepcopy(content)
    targets = _targets(content, page)
    headings = [(heading, _fragment(heading, targets)) for heading in content.select(f"{_DIVIDING},dt")]
    dividing = [(heading, name) for heading, name in headings if name or heading.tag != "dt"]
    return _split_at(dividing, content, lambda: to_markdown(content, resolver) if resolver else "")


def _split_at(
    headings: Iterable[tuple[Element, str | None]], content: Element, markdown: Callable[[], str]
) -> list[Section]:
    """Divide `content` at these headings, each of which comes with its fragment.

    A numbered mark is put before each heading, and the text and the Markdown of the whole are cut at those. So the
    sections add up to the article, however deeply its headings are wrapped.
    """
    worded = [(heading, fragment, own) for heading, fragment in headings if (own := list(lines(heading)))]
    mark = uuid4().hex  # no page can hold it
    for number, (heading, _, _) in enumerate(worded, 1):
        # It has the heading's attributes, so that it is hidden if the heading is.
        paragraph = Element("p", {name: heading.attr(name) or "" for name in heading.attrs})
        paragraph.append(Text(f"{mark}{number}x"))
        heading.insert_before(paragraph)
    texts = _cut("\n".join(lines(content)), mark)
    markdowns = _cut(markdown(), mark)

    # The Markdown has no say in this, or leaving it out would change the sections.
    before = worded[0][0].preceding if worded else content.descendants
    has_start = texts[0] or any(isinstance(node, Element) and _is_picture(node) for node in before)
    sections = [Section(0, None, None, None, texts[0], markdowns[0])] if has_start else []
    above: dict[int, str] = {}
    for number, (heading, fragment, own_lines) in enumerate(worded, 1):
        if number in texts:
            level, title = _level(heading), shorten(" ".join(own_lines))
            above = {outer: name for outer, name in above.items() if outer < level} | {level: title}
            path = " > ".join(above.values())
            text = texts[number].removeprefix("\n".join(own_lines)).strip()
            sections.append(Section(level, title, path, fragment, text, markdowns.get(number, "")))
    return sections


def _is_picture(element: Element) -> bool:
    return element.tag == "img" and bool(real_source(element)) and not is_hidden(element)


def _level(heading: Element) -> int:
    """Return 1 to 6 for a heading. A term comes below those, and below the terms in whose definitions it stands."""
    if heading.tag != "dt":
        return int(heading.tag[1])
    return len(HEADINGS) + 1 + sum(isinstance(outer, Element) and outer.tag == "dd" for outer in heading.ancestors)


def _cut(text: str, mark: str) -> dict[int, str]:
    """Return the text after each numbered mark, and as number 0 the text before the first."""
    pieces = ["0", *re.split(f"{mark}([0-9]+)x", text)]
    return {int(number): piece.strip() for number, piece in zip(pieces[::2], pieces[1::2], strict=True)}


def _targets(content: Element, page: Tree) -> dict[Node, str]:
    """Return the elements of `content` that a fragment leads to. A name that is repeated leads to its first use."""
    named = content.select(_NAMED)
    in_content, in_page = Counter(map(_name, named)), Counter(map(_name, page.select(_NAMED)))
    first = {_name(element): element for element in reversed(named)}
    return {element: name for name, element in first.items() if name and in_content[name] == in_page[name]}


def _name(element: Element) -> str:
    return element.attr("id") or element.attr("name") or ""


def _fragment(heading: Element, targets: dict[Node, str]) -> str | None:
    return next((targets[node] for node in _same_place(heading) if node in targets), None)


def _same_place(heading: Element) -> Iterator[Node]:
    """Yield the elements that start where the heading does: itself, its parts, its wrappers and empty ones before."""
    yield heading
    yield from heading.iter_elements()
    node: Node = heading
    while isinstance(parent := node.parent, Element):
        empty: list[Node] = []
        for sibling in node.previous_siblings:
            if _has_content(sibling):
                yield from empty
                return
            if isinstance(sibling, Element):
                empty += (sibling, *sibling.iter_elements())
        # Of a `section` and an anchor at its start, the section's id is the one that its permalink uses.
        yield from (parent, *empty) if parent.tag == "section" else (*empty, parent)
        node = parent


def _has_content(node: Node) -> bool:
    return bool(node.data.strip()) if isinstance(node, Text) else isinstance(node, Element) and any(lines(node))
