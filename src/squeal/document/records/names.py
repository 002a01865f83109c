"""Names for fields, from their labels and classes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

_MAX_WORDS = 4  # in a name


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that say what a field holds. In a class they outweigh all others.
FIELD_WORDS = _word_set("""
    address age amount artist author availability avatar badge bathrooms baths bedrooms beds brand byline caption
    category categories city comments company condition cost count country currency date description desc discount
    distance duration email employer excerpt genre headline location logo mileage name phone points price published
    publisher quantity rank rating ratings replies reviews role salary score seller shipping sku snippet source stars
    status stock subject subtitle summary tag tags teaser time title user username venue views votes year
""")
_QUALIFIERS = _word_set("""
    old new sale was original regular unit total start end first last min max review comment reply view vote updated
    created store shop
""")
# Words for the record itself and for boxes, which a name does without.
_CONTAINER_WORDS = _word_set("""
    article body box card cell container content contents data detail details element entry field group holder info
    inner item items js link list listing main meta module outer panel post product result results search section tile
    value wrap wrapper wp
""")
# Words of layout and style, as in the utility classes of CSS frameworks. A class with one of them says nothing.
_STYLE_WORDS = _word_set("""
    absolute active align aligncenter alignleft alignright alt antialiased auto bg big black block blue bold border
    bottom break btn button capitalize caps center clamp clear clearfix col color cols column css cursor dark default
    display ellipsis even fa fab fas fill first fixed flex float fluid font footer full gap gray green grey grid grow
    has header hidden hover icon image img inline invisible is italic justify large last lazy lazyload lazyloaded
    leading left lg light line lowercase md medium middle mui muted no normal nowrap object odd only opacity overflow
    overlay primary prose pull red relative responsive right rounded row sc secondary selected shadow shrink small
    span sr static sticky stretched strong style styled styles svelte tabular thumb top tracking transition truncate
    typography undefined underline unstyled uppercase visible white whitespace widget xl xs
""")
# Utility classes that are made of words which mean something elsewhere, as in `start-date` and `user-name`.
_UTILITY_CLASS = re.compile(
    r"""(?:items|self|content|place-\w+)-(?:start|end|stretch|baseline|between|around|evenly)
    | [a-z-]+-none | duration-\d.* | (?:animate|basis|decoration|divide|ease|fs|outline|scroll)-[a-z-]+
    | (?:border|fill|ring|stroke)-brand.* | caption-(?:top|bottom) | aspect-(?:square|video) | list-(?:disc|decimal)
    | collapsed? | fade | form-control | hide | isolate | outline | peer | show | transform""",
    re.VERBOSE,
)

_WORDS = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+")


def identifier(label: str) -> str:
    """Return a label such as "Unit price:" or "datePublished" as a name in SQL's style."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", label).lower())
    return "_".join(words[:_MAX_WORDS])


@lru_cache(maxsize=4096)
def class_words(name: str) -> tuple[str, ...]:
    """Return the words of a class that say what its element holds: ("price",) for `product-card__price--big`."""
    if not re.fullmatch(r"[\w-]{1,100}", name) or _UTILITY_CLASS.fullmatch(name):
        return ()
    # In BEM the last part names the element. In CSS modules it is a hash, and the one before does.
    parts = [[word.lower() for word in _WORDS.findall(part)] for part in name.partition("--")[0].split("__")]
    for words in reversed(parts):
        if FIELD_WORDS.intersection(words) and words[0] not in ("text", "bg", "font", "has", "is", "icon", "fa"):
            kept = [word for word in words if word in FIELD_WORDS or word in _QUALIFIERS]
            return tuple(dict.fromkeys(word for word in kept if word != "amount" or "price" not in kept))
        if words and all(map(_is_word, words)):
            is_style = _STYLE_WORDS.intersection(words) or "text" in words
            return () if is_style else tuple(word for word in words if word not in _CONTAINER_WORDS)[-2:]
    return ()


def names_container(name: str) -> bool:
    """Return whether a class ends in a word such as "card" or "list"."""
    return any(word.lower() in _CONTAINER_WORDS for word in _WORDS.findall(name)[-1:])


def _is_word(word: str) -> bool:
    """Return whether this could be a word, and is not part of a hash or an abbreviation such as `mt`."""
    return word == "js" or (word.isalpha() and len(word) > 2 and not re.search(r"[^aeiouy]{4}|^[^aeiouy]+$", word))


def class_name(classes: Sequence[str], *, known_only: bool) -> str | None:
    """Return the name that the first telling class gives. With `known_only`, it must have one of `FIELD_WORDS`."""
    for words in map(class_words, classes):
        if FIELD_WORDS.intersection(words) or (words and not known_only):
            return "_".join(words)
    return None
