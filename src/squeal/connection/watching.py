"""Watch a query for changes."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from squeal.connection.arguments import PathLike, Texts, listed, optional_path
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters, checked_text
from squeal.permissions import Permission, require
from squeal.relations.relation import Context
from squeal.settings import positive_duration
from squeal.store import watches
from squeal.store.watches import Schedule, Watch

if TYPE_CHECKING:
    from squeal.apps.watch.run import WatchCycle, WatchRun

_LONGEST_INTERVAL = timedelta(days=366)


class WatchMethods(BaseConnection):
    @operation()
    def watch(
        self,
        sql: str,
        key: Texts,
        parameters: Parameters = (),
        *,
        name: Annotated[str | None, Arg("a name for the watch, under which its query may be edited")] = None,
        feed: Annotated[PathLike | None, Arg("write the latest changes to this file, as an Atom feed")] = None,
        webhook: Annotated[str | None, Arg("post the changes here as JSON (default: $SQUEAL_WEBHOOK)", "URL")] = None,
        listener: Listener | None = None,
    ) -> WatchRun:
        """Rerun a query against fresh pages, and give the rows that were added, removed or changed.

        The first run records the baseline. A failed fetch or delivery makes the answer partial.
        """
        return self._watch(sql, key, parameters, name, feed, webhook, listener, may_be_partial=False)

    def watch_every(
        self,
        interval: str | float | timedelta,
        sql: str,
        key: Texts,
        parameters: Parameters = (),
        *,
        name: str | None = None,
        feed: PathLike | None = None,
        webhook: str | None = None,
        listener: Listener | None = None,
    ) -> Iterator[WatchCycle]:
        """Run `watch` now, and again after each interval, for as long as the results are taken.

        Only a mistake that shows at the first run is raised. Later ones, and failures, are in the results.
        """
        from squeal.apps import schedule
        from squeal.apps.watch.run import WatchCycle

        require(Permission, self.settings.denied, "watch_every is not open to this connection")
        pause, key, clock = _interval(interval), listed(key), schedule.UtcClock()

        def cycle() -> WatchRun:
            try:
                return self._watch(sql, key, parameters, name, feed, webhook, listener, may_be_partial=True)
            finally:
                with self._session.lock:
                    self._pages.close()  # its sockets and its browser would idle until the next run

        for number, (run, error, next_at) in enumerate(
            schedule.repeat(cycle, clock.now(), lambda moment: moment + pause, clock)
        ):
            if number == 0 and isinstance(error, ProgrammingError):
                raise error
            yield WatchCycle(run, error, next_at)

    @operation(route=True, fetches=False)
    def watches(self, *, listener: Listener | None = None) -> list[Watch]:
        """List the watches."""

        def work(context: Context) -> list[Watch]:
            if not (found := watches.listed(context.store)):
                context.job.notice("no query is watched; squeal watch SQL --key COLUMN begins a watch")
            return found

        return self._perform(work, listener)

    @operation(route=True, fetches=False)
    def forget_watch(self, name: str) -> None:
        """Drop a watch, with its baseline and its history."""
        from squeal.apps.watch.run import forget_watch

        self._perform(lambda context: forget_watch(context, checked_text(name)))

    def watch_schedules(self) -> list[Schedule]:
        """List the watches that the workbench runs by itself. Like the next, this method is for front ends."""
        with self._in_use():
            return watches.schedules(self._store)

    def schedule_watch(self, name: str, seconds: int | None) -> None:
        """Have the workbench run a watch at this interval, rendering as this connection does; or with None, not."""
        if seconds is not None:
            _interval(seconds)
        with self._in_use():
            if not watches.load(self._store, name):
                raise ProgrammingError(f"no such watch: {name}")
            watches.set_schedule(self._store, name, seconds, self.settings.render)

    def _watch(
        self,
        sql: str,
        key: Texts,
        parameters: Parameters,
        name: str | None,
        feed: PathLike | None,
        webhook: str | None,
        listener: Listener | None,
        may_be_partial: bool,
    ) -> WatchRun:
        from squeal.apps.watch.delivery import check_webhook
        from squeal.apps.watch.query import Query
        from squeal.apps.watch.run import run_watch

        query = Query(self._engine, self._session.defined, sql, parameters)
        if not (columns := listed(key)):
            raise ProgrammingError("a watch needs a key: the column, or columns, that tell its rows apart")
        if webhook is not None:
            check_webhook(webhook, self.settings)
        chosen = checked_text(name) if name else query.default_name(columns)
        return self._perform(
            lambda context: run_watch(context, query, columns, chosen, optional_path(feed), webhook),
            listener,
            written=query.values.values(),
            may_be_partial=may_be_partial,
        )


def _interval(value: str | float | timedelta) -> timedelta:
    try:
        seconds = positive_duration(value)
    except ValueError as error:
        raise ProgrammingError(f"bad interval: {error}") from None
    if seconds > _LONGEST_INTERVAL.total_seconds():
        raise ProgrammingError("bad interval: expected a year at most")
    return timedelta(seconds=seconds)
