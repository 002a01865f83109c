"""Hidden text that is stuffed with keywords. Menus, tabs and dialogs are hidden too, but do not read like this."""

from __future__ import annotations

import re
from collections import Counter

# These limits were chosen by judgement, to lean towards missing spam.
_MIN_WORDS = 20
_MIN_REPEATS = 5
_MIN_KEYWORD_SHARE = 0.02  # of a block's words, for one word; in long prose every word repeats
_MIN_STUFFED_SHARE = 2 / 3  # for all keywords together
_MAX_STOP_WORD_SHARE = 0.2
_STOP_WORDS = frozenset(
    {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "in", "is", "it", "not", "of", "on", "or"}
    | {"our", "that", "the", "this", "to", "was", "we", "will", "with", "you", "your"}
)

# A style attribute or sheet, and then the text of the attribute's element, if it holds nothing but text.
_CSS = re.compile(
    rb"""style(?:\s*+=\s*+("[^"]*+|'[^']*+|[^\s>]*+)(?:[^<>]{0,200}+>([^<]++)</)?"""
    rb"""|(?:\s[^<>]{0,200})?>((?:\s*+<!--)?[^<]*))"""
)
_HIDING = re.compile(
    rb"display\s*+:\s*+none|hidden|collapse|clip|opacity|color|background|font(?:-size)?\s*+:\s*+[01.]|:\s*+-"
)
# The word comes first, and what precedes it is checked afterwards, because a pattern's literal start is found fast.
_COLOUR_ATTRIBUTE = re.compile(rb"""color(?:(?<=[\s"']color)|(?<=bgcolor))\s*+=""")
_BODY_COLOUR = re.compile(rb"<body\s[^<>]{0,500}?(?:text|link)\s*+=")


def may_hide_stuffing(body: bytes, encoding: str) -> bool:
    """Return False if a page's styles and colours can hide nothing, or only harmless text. That saves parsing it."""
    if encoding.upper().startswith("UTF-16"):
        return True
    source = body.lower()
    texts = [text for inline, text, sheet in _CSS.findall(source) if _HIDING.search(inline or sheet)]
    return bool(
        not all(texts)
        or any(map(_may_be_stuffed, [*texts, b" ".join(texts)]))
        or _COLOUR_ATTRIBUTE.search(source)
        or _BODY_COLOUR.match(source, max(source.find(b"<body"), 0))
    )


def _may_be_stuffed(markup: bytes) -> bool:
    if not markup.isascii() or b"&" in markup:  # only the parser can read it
        return len(markup) >= 2 * _MIN_WORDS
    return stuffing(" ".join(markup.decode().split())) is not None


def stuffing(hidden_text: str) -> str | None:
    """Return why the text counts as stuffed, or None. Each line is judged alone, as a label may repeat down a page."""
    for line in hidden_text.casefold().splitlines():
        words = re.findall(r"[^\s,.!|]+", line)
        if len(words) < _MIN_WORDS or sum(word in _STOP_WORDS for word in words) > _MAX_STOP_WORD_SHARE * len(words):
            continue
        often = max(_MIN_REPEATS, _MIN_KEYWORD_SHARE * len(words))
        keywords = [(word, n) for word, n in Counter(words).most_common() if n >= often and _is_keyword(word)]
        if sum(n for _, n in keywords) >= _MIN_STUFFED_SHARE * len(words):
            return f"{len(words):,} hidden words repeat " + ", ".join(f'"{w}" {n:,} times' for w, n in keywords[:3])
    return None


def _is_keyword(word: str) -> bool:
    return 2 < len(word) < 40 and word.replace("-", "").isalpha()
