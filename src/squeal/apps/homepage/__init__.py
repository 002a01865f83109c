"""Find the home page of a person or an organisation. The work is in `finder`, which is loaded only when needed."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows

METHODS = ("default", "thesis")
KINDS = ("anchor", "title", "heading", "text", "metadata", "url")  # of evidence


class Reason(NamedTuple):
    points: int
    kind: str  # one of KINDS, or hint, profile or unread
    text: str


class HomePage(NamedTuple):
    name: str
    rank: int
    url: str
    score: int  # the sum of its reasons' points
    reasons: tuple[Reason, ...]
    mirrors: tuple[str, ...] = ()  # other addresses of the same page

    @property
    def reason(self) -> str:
        also = [f"also at {', '.join(self.mirrors)}"] if self.mirrors else []
        return "; ".join([f"{reason.text} ({reason.points:+})" for reason in self.reasons] + also)


class Question(NamedTuple):
    name: str
    hint: str | None = None


def _fill(context: Context, request: Request) -> Rows:
    from squeal.apps.homepage.finder import find_home_pages

    batches: defaultdict[tuple[str | None, str | None], list[Question]] = defaultdict(list)
    for name, hint, method, without in request.keys:
        batches[method, without].append(Question(name, hint))
    for (method, without), questions in batches.items():
        answers = find_home_pages(context, questions, method, without or (), ask_outside=not request.stays_local)
        for (name, hint), pages in answers.items():
            for page in pages:
                yield name, hint, method or METHODS[0], page.rank, page.url, page.score, page.reason, without


HOMEPAGE = Relation(
    "homepage",
    "The home page of a person or an organisation. There is no row when none is found.",
    [
        Column("name", "TEXT", "whose"),
        Column("hint", "TEXT", "words that tell namesakes apart, such as a place or a subject; fix it with `=`"),
        Column("method", "TEXT", "fix it with `= 'thesis'` for the points of 1998"),
        Column("rank", "INTEGER", "1 for the best answer"),
        Column("url", "URL", "the page"),
        Column("score", "INTEGER", "the sum of the points in `reason`"),
        Column("reason", "TEXT", "each piece of evidence, with its points"),
        Column(
            "without", "TEXT", f"pages, sites or kinds of evidence to leave out ({', '.join(KINDS)}); fix it with `=`"
        ),
    ],
    accesses=[
        Access(
            (Key("name", kind="value"),),
            options=tuple(Key(option, kind="value") for option in ("hint", "method", "without")),
        )
    ],
    fill=_fill,
    explains_failures=True,
)
