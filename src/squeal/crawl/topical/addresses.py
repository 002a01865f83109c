"""What a URL tells about its page: the words of its name, and the folders that it lies in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from squeal.crawl.topical.page_terms import Integers, term_ids
from squeal.mining.function_words import FUNCTION_WORDS
from squeal.mining.terms import words
from squeal.mining.vectors import term_id

_MAX_PARTS = 12  # words of a name, or folders of a path
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pl|md|txt|pdf)$", re.IGNORECASE)


class Spans(NamedTuple):
    """The terms of several URLs, one after another."""

    terms: Integers
    spans: Integers  # a start and an end for each URL


def name_words(url: str) -> list[str]:
    """Return the words of the last part of a URL's path, which for an index page is its folder.

    >>> name_words("http://a.test/animals/Sea_otter.html?page=2")
    ['sea', 'otter']
    """
    steps = (_EXTENSION.sub("", step) for step in reversed(_steps(url)[1:]))
    name = next((step for step in steps if step.lower() not in ("index", "default")), "")
    return words(unquote(name).replace("_", " "))[:_MAX_PARTS]


def names(urls: Sequence[str], language: str) -> Spans:
    common = FUNCTION_WORDS.get(language, ())
    found = [[word for word in name_words(url) if word not in common] for url in urls]
    return Spans(term_ids(list(chain(*found)), language), _spans(found))


def folders(urls: Sequence[str]) -> Spans:
    """Make a term of each URL's host, and of each longer start of its path."""
    found = [list(accumulate(_steps(url)[:_MAX_PARTS], "{}/{}".format)) for url in urls]
    return Spans(np.fromiter(map(term_id, chain(*found)), np.int64), _spans(found))


def shared_folder(urls: Sequence[str]) -> list[str]:
    """Return the host and the steps to the deepest folder that holds all of several URLs, if there is one.

    >>> shared_folder(["http://a.test/zoo/otters/", "http://a.test/zoo/otters/diet"])
    ['a.test', 'zoo', 'otters']
    >>> shared_folder(["http://a.test/otters", "http://a.test/seals"])
    []
    """
    shared = []
    for steps in zip(*map(_steps, urls), strict=False):
        if len(set(steps)) > 1:
            break
        shared.append(steps[0])
    while shared and shared[-1].isdecimal():  # a blog's year or month says nothing of the topic
        shared.pop()
    return shared if len(urls) > 1 and len(shared) > 1 else []


def is_in(url: str, folder: list[str]) -> bool:
    return bool(folder) and _steps(url)[: len(folder)] == folder


def _steps(url: str) -> list[str]:
    """Return the host, and then the parts of the path."""
    return url.partition("?")[0].split("://", 1)[-1].rstrip("/").split("/")


def _spans(groups: Sequence[Sequence[str]]) -> Integers:
    bounds = np.cumsum([0, *map(len, groups)])
    return np.column_stack([bounds[:-1], bounds[1:]])
