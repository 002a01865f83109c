"""Run one SQL statement: on Spark if it reads a relation, and in the store otherwise."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from squeal.cluster.archives import ArchiveLake
from squeal.cluster.checking import check_plan, orders_untyped_values
from squeal.cluster.execution import SparkExecution
from squeal.cluster.lake import Lake
from squeal.cluster.relations import ID_COLUMNS, LakeCatalog, without_ids
from squeal.cluster.session import translating_errors
from squeal.cluster.sql.values import unsupported
from squeal.cluster.tables import Tables, slot_table
from squeal.engine.engine import Engine, Result
from squeal.engine.execution import Execution
from squeal.pages.job import Job
from squeal.planner.plan import make_plan
from squeal.planner.steps import Plan
from squeal.planner.tokens import tokenize
from squeal.wording import counted


class LakeEngine(Engine):
    lake: Callable[[], Lake]  # which starts Spark
    archives: Sequence[str] = ()  # if there are any, they are read in place of the lake's tables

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
        # Archives are all that there is to read, so a relation that is unbound needs no warning.
        self._begin(statement, job.using(stored_only=True) if self.archives else job)
        context = self.context(job.using(offline=True) if self.archives else job)
        local = Execution(self.catalog.relations, context, parameters)
        with self._diagnosing(sql, is_users_text=False), self._as_running(local):
            tables = Tables(self.catalog, self.functions, local)
            check_plan(plan, tables)
            if orders_untyped_values(plan):
                job.notice(
                    "on Spark, ->>, json_extract and xpath give text, so 9 sorts after 10; CAST a number AS REAL"
                )
            lake = self._lake_for(plan, job)
            with translating_errors(), lake.opened(job.policy.may_fetch or bool(self.archives)):
                self._describe_lake(lake, plan, job)
                answer = lake.spark.sql(SparkExecution(lake, tables, plan).answer().sql)
                self._report_failures(plan, job)
                yield Result(without_ids(statement.checked.columns), map(tuple, answer.toLocalIterator()))

    def _lake_for(self, plan: Plan, job: Job) -> Lake:
        if not self.archives:
            return self.lake()
        if any(use.relation.name == "pagerank" for use in plan.uses):
            raise unsupported("archives have no pagerank; import them, and run `squeal cluster rank`")
        lake = self.lake()
        return ArchiveLake(lake.spark, lake.log.files.location, self.archives, job)

    def _describe_lake(self, lake: Lake, plan: Plan, job: Job) -> None:
        if not lake.commit.number and not self.archives:
            job.notice(f"the lake at {lake.log.files.location} is new")
        if any(use.relation.name == "pagerank" for use in plan.uses):
            ranked = "is as `squeal cluster rank` last left it"
            job.notice(f"pagerank {ranked if lake.has('pagerank') else 'is empty until `squeal cluster rank` runs'}")

    def _report_failures(self, plan: Plan, job: Job) -> None:
        """Count the pages that failed. A statement that reads only parts of pages has had their causes already."""
        if job.tally.failed and not all(self.catalog.relations[use.relation.name].page_part for use in plan.uses):
            report = job.mark_partial if job.settings.require_ok else job.notice
            report(f"{counted(job.tally.failed, 'page')} failed; the column page.error says why")
