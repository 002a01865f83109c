"""Learning a view from example pages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from squeal.connection.base import BaseConnection
from squeal.connection.operation import operation
from squeal.language.listener import Listener
from squeal.relations.relation import Context

if TYPE_CHECKING:
    from squeal.apps.extracting import Extracted


class LearningMethods(BaseConnection):
    @operation(progress="learning")
    def learn(
        self,
        name: str,
        examples: Iterable[Mapping[str, object]],
        partial: bool = False,
        *,
        listener: Listener | None = None,
    ) -> Extracted:
        """Make a view that reads the same fields from a site's other pages, and return its rows for the examples.

        An example is `{"url": ..., "price": "4.50", "steps": [...]}`, with None for a field that its page lacks.
        A value that cannot be learned is an error, or with `partial` a column of nulls.
        The view gives text as the page writes it, so compare and sort amounts by `number(price)`.
        """
        from squeal.apps.learn import checked_examples, learn_view

        given = checked_examples(examples)

        def work(context: Context) -> Extracted:
            return learn_view(self._engine, context, name, given, partial)

        return self._perform(work, listener, written=[example.url for example in given])
