"""Recognise a list that goes on behind a button or a script, so that its first page does not pass for the whole."""

from __future__ import annotations

import re

from turbohtml import Element

from squeal.document.decoding import Tree
from squeal.document.pagers import markup
from squeal.document.pagers.labels import meaning_of
from squeal.document.visible import label

SCRIPTED = "its next page is a button or needs JavaScript, so it cannot be followed; --load-more N may press it"
LOADS_MORE = "it has a button that loads more; --load-more N presses it"

_CONTROLS = 'button, a[href^="javascript:"], a[href="#"][onclick]'
_LOAD = re.compile(r"\b(?:load|charger|cargar|carregar|carica|laden|загрузить)|加载", re.IGNORECASE)
_AFTER_A_LIST = ":is(ul, ol):has(> li:nth-child(3)) + button:not(:is(nav, header, footer, aside, form, li) *)"
_POSTBACK = re.compile(r"__doPostBack\(.*'Page\$(\d+|Next)'")


def why_not_followed(tree: Tree) -> str | None:
    """Return a warning if the page has such a control."""
    controls = tree.select(_CONTROLS)
    if any(map(_loads_more, controls)):
        return LOADS_MORE
    return SCRIPTED if any(map(_is_scripted_next, controls)) else None


def _loads_more(control: Element) -> bool:
    """Return whether it adds to a list. A mere "more" elsewhere opens a menu, or the rest of a text."""
    words = label(control, stop_at=("a", "button"))
    if meaning_of(words) != "more" or markup.is_disabled(control):
        return False
    return bool(_LOAD.search(f"{words} {markup.names([control])}")) or control.matches(_AFTER_A_LIST)


def _is_scripted_next(control: Element) -> bool:
    if _posts_back_for_later_page(control):
        return True
    words = label(control, stop_at=("a", "button")), control.attr("aria-label") or ""
    if not {"next", "more"}.intersection(map(meaning_of, words)) or markup.is_disabled(control):
        return False
    names = markup.names([control, *markup.ancestors(control)], ("class", "id", "aria-label"))
    does_nothing = (
        re.fullmatch(r"javascript:(?:void\W*0\W*|;)?", control.attr("href") or "") and "onclick" not in control.attrs
    )
    return bool(markup.PAGER.search(names)) and not markup.WIDGET.search(names) and not does_nothing


def _posts_back_for_later_page(control: Element) -> bool:
    """Return whether it is a link in the pager of an ASP.NET grid, after the current page, which is no link."""
    if not (match := _POSTBACK.search(control.attr("href") or "")):
        return False
    cell = control.closest("td")
    before = cell.previous_sibling if cell else None
    while before is not None and not isinstance(before, Element):
        before = before.previous_sibling
    return match[1] == "Next" or (before is not None and before.select_one("a") is None)
