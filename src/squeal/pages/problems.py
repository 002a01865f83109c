"""Word the problems that a job met in its pages: one sentence for each cause, however many pages share it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from squeal import urls
from squeal.document.problems import Kind
from squeal.formats.escaping import printable
from squeal.net.addresses import PRIVATE_ADDRESS, PRIVATE_DENIED
from squeal.wording import counted, some_of

SHELL = "empty until JavaScript fills it; --render auto runs the scripts"
STILL_EMPTY = "empty even after its JavaScript ran; see what it asked for in `request`, or try --wait-for"

# These were chosen by judgement, so that the notices of a statement fit on a screen.
_MAX_CAUSES = 10
_MAX_EXAMPLES = 3
_MAX_URL = 200  # characters


class Problem(NamedTuple):
    """The reason why a page gave fewer rows than the user may expect, or none."""

    url: str
    cause: str
    kind: Kind = Kind.OTHER


def summarize(problems: Iterable[Problem]) -> list[str]:
    """Return a sentence for each cause, the commonest first.

    >>> summarize([Problem("a", "HTTP 503"), Problem("b", "HTTP 400: no name"), Problem("c", "HTTP 400: no date")])
    ['2 pages (b, c): HTTP 400', 'a: HTTP 503']
    """
    by_cause: defaultdict[str, list[Problem]] = defaultdict(list)
    problems = list(problems)
    shells = {problem.url for problem in problems if problem.cause == SHELL}
    for problem in problems:
        if problem.cause == SHELL or problem.url not in shells:  # that explains whatever else it lacks
            by_cause[_general(problem.cause)].append(problem)
    groups = sorted(by_cause.items(), key=lambda item: -len(item[1]))
    if rare := [problem for _, group in groups[_MAX_CAUSES:] for problem in group]:
        groups[_MAX_CAUSES:] = [("other causes", rare)]
    return [_sentence(general, group) for general, group in groups]


def _general(cause: str) -> str:
    """Return a cause without what is particular to one page: the name of a private host, or a server's message."""
    for refusal in (PRIVATE_ADDRESS, PRIVATE_DENIED):
        if cause.endswith(refusal):
            return f"each is at {refusal}"
    return cause.partition(": ")[0] if cause.startswith("HTTP 4") else cause


def _sentence(general: str, group: list[Problem]) -> str:
    pages = [_shown(url) for url in dict.fromkeys(problem.url for problem in group)]
    subject = pages[0] if len(pages) == 1 else f"{counted(len(pages), 'page')} ({some_of(pages, _MAX_EXAMPLES)})"
    cause, *others = {problem.cause for problem in group}
    return printable(f"{subject}: {general if others else cause}")  # a log may go to a terminal too


def _shown(url: str) -> str:
    url = urls.without_password(url)  # one that could not be parsed still has it
    return url[:_MAX_URL] + "..." * (len(url) > _MAX_URL) or "''"
