"""Run one SQL statement: on Spark if it reads a relation, and in the store otherwise."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from squeal.cluster.execution import SparkExecution, slot_table
from squeal.cluster.lake import Lake
from squeal.cluster.relations import ID_COLUMNS, LakeCatalog, without_ids
from squeal.cluster.session import translating_errors
from squeal.cluster.sql.values import unsupported
from squeal.engine.engine import Engine, Result
from squeal.engine.execution import Execution
from squeal.pages.job import Job
from squeal.planner.plan import make_plan
from squeal.planner.tokens import tokenize
from squeal.wording import counted


class LakeEngine(Engine):
    lake: Callable[[], Lake]

    @contextmanager
    def run(
        self, job: Job, sql: str, parameters: Sequence[Any] = (), then: Callable[[], None] | None = None
    ) -> Iterator[Result]:
        if any(token.keyword == "EXPLAIN" for token in tokenize(sql)[:1]):
            raise unsupported("it has no EXPLAIN; `squeal query` shows the same steps")
        with self._diagnosing(sql, is_users_text=True):
            statement = self._statements.prepare(sql)
        if statement.plan is None:
            with super().run(job, sql, parameters, then) as result:
                yield result
            return
        if statement.checked.changes_store:
            raise unsupported("it answers SELECT; save the rows to a file, and import that")
        if ids := statement.names & (ID_COLUMNS | {"value_id"}):
            raise unsupported(f"it has no ids, so no {min(ids)}; use the column with the text")
        plan = make_plan(sql, LakeCatalog(self.catalog), lambda use: f"SELECT * FROM {slot_table(use)}")
        self._begin(statement, job)
        lake = self.lake()
        local = Execution(self.catalog.relations, self.context(job), parameters)
        diagnosing = self._diagnosing(sql, is_users_text=False)
        with translating_errors(), diagnosing, self._as_running(local), lake.opened(job.policy.may_fetch):
            if not lake.commit.number:
                job.notice(f"the lake at {lake.log.files.location} is new")
            if any(use.relation.name == "pagerank" for use in plan.uses):
                ranked = "is as `squeal cluster rank` last left it"
                job.notice(
                    f"pagerank {ranked if lake.has('pagerank') else 'is empty until `squeal cluster rank` runs'}"
                )
            answer = lake.spark.sql(SparkExecution(lake, self.catalog, local).answer(plan).sql)
            if job.tally.failed:  # which ones they are is known only on the executors
                report = job.mark_partial if job.settings.require_ok else job.notice
                report(f"{counted(job.tally.failed, 'page')} failed; the column page.error says why")
            yield Result(without_ids(statement.checked.columns), map(tuple, answer.toLocalIterator()))
