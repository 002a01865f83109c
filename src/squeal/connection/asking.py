"""Questions to the stored pages."""

from __future__ import annotations

from typing import Annotated

from squeal.apps.ask import MAX_PASSAGES, Answer, Indexed
from squeal.connection.arguments import Texts, listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.language.listener import Listener
from squeal.mining.passages.question import Question

_Sites = Annotated[Texts | None, Arg("only the pages of this host, or under this URL; may be repeated", "SITE")]
_Folders = Annotated[Texts | None, Arg("only the bookmarks in this folder; may be repeated", "NAME")]


class AskingMethods(BaseConnection):
    @operation(route=True, progress="looking", needs=())
    def ask(
        self,
        question: Annotated[str, Arg("in your own words; put -- before one that names an --option", words=True)],
        *,
        site: _Sites = (),
        folder: _Folders = (),
        limit: Annotated[int, Arg(f"passages to show, up to {MAX_PASSAGES}", least=1, short="-n")] = 5,
        listener: Listener | None = None,
    ) -> list[Answer]:
        """Find the passages of stored pages that best answer a question. No text is generated."""
        from squeal.apps.ask.answering import answers

        query = str(Question(question, listed(site or ()), listed(folder or ())))
        return self._perform(lambda context: answers(context, query, limit), listener)

    @operation(progress="indexing")
    def index(self, *, site: _Sites = (), folder: _Folders = (), listener: Listener | None = None) -> list[Indexed]:
        """Prepare the stored pages for questions: index their passages, and embed them if there is a model.

        A question does as much of this as it needs. What is done is kept, so an interrupted run goes on from there.
        """
        from squeal.apps.ask.answering import index_pages

        question = Question("", listed(site or ()), listed(folder or ()))
        return self._perform(lambda context: [index_pages(context, question)], listener)
