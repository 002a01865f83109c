"""Questions to the stored pages: the relation `passage`, and the query that `squeal ask` runs on it."""

from __future__ import annotations

from typing import NamedTuple

from squeal.mining.passages.question import Question
from squeal.planner.signature import Access, Key
from squeal.planner.tokens import quote_text
from squeal.relations.relation import Column, Context, Relation, Request, Rows

MAX_PASSAGES = 100  # for one question


class Answer(NamedTuple):
    """A passage that answers a question."""

    rank: int
    url: str  # with the fragment
    heading: str | None
    words: str  # those of the question that it has, as it spells them, with commas between
    text: str
    score: float


class Indexed(NamedTuple):
    """What is ready for questions."""

    pages: int
    passages: int
    embedded: int
    model: str | None


def ask_sql(question: Question, limit: int) -> str:
    """Return the query whose rows are the `Answer`s to a question."""
    return (
        "SELECT rank, url || coalesce('#' || replace(fragment, ' ', '%20'), '') AS url, heading,\n"
        "  matching_words(concat_ws(' ', heading, text), query) AS words, text, score\n"
        f"FROM passage WHERE query = {quote_text(str(question))} AND rank <= {limit:d} ORDER BY rank"
    )


def _fill(context: Context, request: Request) -> Rows:
    from squeal.apps.ask.answering import find_passages

    for query in request.values:
        yield from ((query, rank, *found) for rank, found in enumerate(find_passages(context, str(query)), 1))


PASSAGE = Relation(
    "passage",
    f"The {MAX_PASSAGES} passages of stored pages that best answer a question. It never fetches.",
    [
        Column("query", "TEXT", 'the question. `site:HOST/PATH` or `folder:"NAME"` in it limits the pages'),
        Column("rank", "INTEGER", "from 1"),
        Column("url", "URL", "the page"),
        Column("fragment", "TEXT", "the id that leads to the passage's section, without the #; null if there is none"),
        Column("heading", "TEXT", "the section's heading, or else the page's title"),
        Column("text", "TEXT", "the section's text, or the best part of a long one"),
        Column("score", "REAL", "higher is better, and 1 is the best for this question"),
    ],
    [Access((Key("query", kind="value"),), first_hand=False)],
    _fill,
)
