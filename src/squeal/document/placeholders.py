"""Pages that are served in place of the real one: a bot wall, or a shell that scripts fill.

Both are nearly empty, so a page with much text or many links is neither, whatever it says. The thresholds were
chosen by judgement, not tuned.
"""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

from turbohtml import Element, Text

from squeal.document.decoding import Tree
from squeal.document.visible import UNSEEN, lines

MAX_LINKS = 10
MAX_WALL_TEXT = 1500
MAX_SHELL_TEXT = 200

# A challenge says one of these as a sentence of its own, in its title or its first lines.
_CHALLENGE = re.compile(
    r"""(?:
        (?:please\ wait\W+(?:while\ )?)?(?:we(?:\ are|['’]re)\ )?(?:checking|verifying)\ your\ browser
            (?:\ before\ .*)?
        | checking\ if\ the\ site\ connection\ is\ secure
        | (?:please\ )?(?:verify(?:ing)?|confirm|making\ sure)\ (?:that\ )?you(?:\ are|['’]re)
            \ (?:(?:a\ )?human|not\ a\ (?:ro)?bot)
        | enable\ javascript\ and\ cookies\ to\ continue
        | a\ required\ part\ of\ this\ site\ couldn['’]t\ load                  # Fastly
        | you\ don't\ have\ permission\ to\ access\ ".*"\ on\ this\ server      # Akamai; Apache has no quotes
        | pardon\ our\ interruption                                             # Imperva
        | access\ to\ this\ page\ has\ been\ denied                             # PerimeterX
        | please\ wait\ while\ your\ request\ is\ being\ verified               # Imunify360
        | (?:.*\.\ ?)?your\ support\ id\ is:?\ <?\d+>?                          # F5
    )(?:[.…!]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_CHALLENGE_TITLE = re.compile(
    r"""just\ a\ moment(?:\.\.\.|…) | attention\ required!\ \|\ cloudflare | client\ challenge | ddos-guard
      | vercel\ security\ checkpoint | sucuri\ website\ firewall\ -\ access\ denied | robot\ check
      | robot\ challenge\ screen | radware\ (?:bot\ manager\ )?captcha(?:\ page)?
      | checking\ your\ browser\ -\ recaptcha""",
    re.IGNORECASE | re.VERBOSE,
)
# Only what vendors put in the challenge itself; their ordinary tracking scripts are on real pages too.
_CHALLENGE_CODE = re.compile(
    r"""_cf_chl_opt                                                             # Cloudflare
      | gokuProps                                                               # AWS WAF
      | /_fs-ch-\w+/(?:assets/styles\.css|errors\.js|script\.js)                # Fastly
      | /_sec/(?:cp_challenge/|verify\?)                                        # Akamai
      | captcha-delivery\.com                                                   # DataDome
      | captcha\.px-cdn\.net                                                    # PerimeterX
      | Incapsula\ incident\ ID                                                 # Imperva
      | anubis_(?:challenge|version) | /\.within\.website/x/cmd/anubis/
      | sucuri_cloudproxy_js
      | /ddos-guard/js-challenge/""",
    re.VERBOSE,
)
_CHALLENGE_ELEMENTS = "#sec-if-cpt-container, #px-captcha"  # Akamai and PerimeterX
_IMPERVA = "/_Incapsula_Resource?"  # on all of a site's pages, so a challenge only where there is nothing else

_SCRIPT_TYPE = re.compile(r"|module|\w+/(?:x-)?(?:java|ecma)script", re.IGNORECASE)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|requires?|needs?|turn on|without) javascript|javascript (?:is required|must be|enabled)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"(?:loading|please wait)?\W*", re.IGNORECASE)
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root"
_BOXES = ":is(div, section, ul, ol, table)[id], tbody, main"
_MAX_BOXES = 50  # each is read whole, and they may be nested
_WRITES_HTML = re.compile(r"innerHTML|textContent|innerText|insertAdjacent|replaceChildren|\.(?:append|html\()")
_WORDLESS_CONTENT = "a[href], area[href], img, frame, iframe, video, audio, embed, object, form"


def is_bot_wall(tree: Tree, title: str | None, link_count: int) -> bool:
    text = _short_text(tree, MAX_WALL_TEXT, UNSEEN) if link_count <= MAX_LINKS else None
    if text is None:
        return False
    return bool(
        _CHALLENGE_TITLE.fullmatch(title or "")
        or any(_CHALLENGE.match(line) for line in (title or "", *text[:3]))
        or any(map(_runs_challenge, tree.iter_elements(("script", "iframe", "link"))))
        or tree.select_one(_CHALLENGE_ELEMENTS) is not None
        or (not title and not text and _runs_only_imperva(tree))
    )


def needs_javascript(tree: Tree, scripts: Sequence[Element], link_count: int, is_rendered: bool) -> bool:
    if link_count > MAX_LINKS or not any(map(_is_program, scripts)):
        return False
    text = _short_text(tree, MAX_SHELL_TEXT, UNSEEN | {"noscript"})
    if text is None:
        return False
    if _PLACEHOLDER.fullmatch(" ".join(text)) and not _has_wordless_content(tree):
        return True
    if (mount_point := _textless_mount_point(tree)) is not None:
        return not _has_wordless_content(mount_point)
    if not is_rendered and _has_place_to_fill(tree, scripts):  # afterwards, an empty list is just that
        return True
    return any(map(_ASKS_FOR_SCRIPTS.search, lines(tree, with_hidden=True)))


def has_empty_mount_point(tree: Tree) -> bool:
    mount_point = _textless_mount_point(tree)
    return mount_point is not None and not _has_wordless_content(mount_point)


def _textless_mount_point(tree: Tree) -> Element | None:
    mount_point = tree.select_one(_MOUNT_POINTS)
    if mount_point is not None and _PLACEHOLDER.fullmatch(" ".join(lines(mount_point, with_hidden=True))):
        return mount_point
    return None


def _has_place_to_fill(tree: Tree, scripts: Sequence[Element]) -> bool:
    """Tell whether the page has a list with no items, a box that says "Loading", or one that a script writes in."""
    code = " ".join(map(_code, scripts))
    if "attachShadow" in code:
        return True
    for box in tree.select(_BOXES)[:_MAX_BOXES]:
        text = " ".join(lines(box, with_hidden=True))
        if _PLACEHOLDER.fullmatch(text) and not _has_wordless_content(box):
            is_written_in = (name := box.attr("id")) and name in code and _WRITES_HTML.search(code)
            if box.tag not in ("div", "section") or any(map(str.isalpha, text)) or is_written_in:
                return True
    return False


def _code(element: Element) -> str:
    return "".join(child.data for child in element if isinstance(child, Text))


def _runs_challenge(element: Element) -> bool:
    code = _code(element)
    return bool(_CHALLENGE_CODE.search(f"{element.attr('id')} {element.attr('src') or element.attr('href')} {code}"))


def _runs_only_imperva(tree: Tree) -> bool:
    sources = [element.attr("src") or "" for element in tree.iter_elements(("script", "iframe"))]
    return bool(sources) and all(source.startswith(_IMPERVA) for source in sources) and not _has_wordless_content(tree)


def _is_program(script: Element) -> bool:
    return bool(_SCRIPT_TYPE.fullmatch((script.attr("type") or "").strip()))


def _has_wordless_content(root: Tree | Element) -> bool:
    return root.select_one(f":is({_WORDLESS_CONTENT}):not(noscript > *)") is not None


def _short_text(tree: Tree, limit: int, skip: Container[str]) -> list[str] | None:
    """Return the page's lines, or None as soon as they exceed `limit` characters."""
    text = []
    for line in lines(tree, skip=skip, with_hidden=True):
        limit -= len(line)
        if limit < 0:
            return None
        text.append(line)
    return text
