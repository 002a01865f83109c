"""Fill the table that stands for each use of a relation, from the lake's tables or from the parts of its pages."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.cluster import parts, relations, unusable
from squeal.cluster.archives import ArchiveLake
from squeal.cluster.checking import local_keys
from squeal.cluster.lake import Lake
from squeal.cluster.pages import LakePages
from squeal.cluster.parts import Inputs, PartReader
from squeal.cluster.sql.expressions import pending_view
from squeal.cluster.sql.values import Value, as_text
from squeal.cluster.tables import Tables, slot_table
from squeal.planner.demand import Demand
from squeal.planner.steps import Fill, Plan, Use
from squeal.relations.relation import Relation

NO_URLS = "SELECT '' AS url WHERE false"

_FEW_LINK_FILES = 4  # chosen by judgement: joining that many with their pages takes less time than a step


class Slots:
    def __init__(self, lake: Lake, tables: Tables, plan: Plan) -> None:
        self._lake, self._tables, self._plan, self._job = lake, tables, plan, tables.local.context.job
        self._pages = LakePages(lake, self._job)
        self._first_pages = ""  # a view of the pages as they were before anything was fetched
        self._stored: dict[Use, list[str]] = {}  # the rows of an unbound or searched use, besides those filled
        self._filled: dict[Use, str] = {}  # a view of keys: `url`, and `k1` and so on for further inputs
        self._read: dict[Use, list[str]] = {}  # the rows of a part, for those keys
        self._applied: dict[Use, set[Sequence[str | None]]] = {}  # the inputs of a part that every page has had
        self._whole: set[Use] = set()
        self._problems: list[str] = []  # queries for `url` and `cause`

    def begin(self) -> None:
        """Give each use the rows that it has before any step."""
        plan, lake = self._plan, self._lake
        known = {use: inputs for use in plan.unbound if (inputs := self._known_inputs(use))}
        readers = {use: self._reader(use, inputs) for use, inputs in known.items()}
        read = lake.read(plan.uses, readers, self._reads_bodies_later()) if isinstance(lake, ArchiveLake) else {}
        self._first_pages = lake.table("page")
        for use in plan.uses:
            if use in known:
                self._apply(use, known[use], read.get(use))
            elif use in plan.unbound and not self._relation(use).page_part:
                self._stored[use] = [relations.stored_rows(lake, use.relation.name, only_followed=True)]
                self._report_bodiless(use, self._first_pages)
            elif self._needs_no_step(use):
                self._whole.add(use)
            self._define(use)

    def fill(self, step: Fill, size: int | None) -> bool:
        """Fill for all of a step's keys, or for `size` of them. Return whether some are left."""
        use, is_left = step.use, False
        if use in self._whole:
            return False
        first_hand = [one for one in step.demands if one.access.first_hand and not use.relation.over_store]
        for demand in (one for one in first_hand if one.access.over_store and not self._tables.is_local(one.sql)):
            self._apply(use, self._inputs(use, self._keys(demand)))
        if by_url := [one for one in first_hand if not one.access.over_store]:
            is_left = self._fill_by_url(step, by_url, size)
        if len(first_hand) < len(step.demands):
            self._stored[use] = [relations.stored_rows(self._lake, use.relation.name, only_followed=False)]
            if not use.relation.over_store:
                self._job.notice("backlinks and searches are only as complete as the lake; no helper is asked")
        self._define(use)
        return is_left

    def report_problems(self) -> None:
        unusable.report(self._lake, self._job, list(dict.fromkeys(self._problems)))

    def _relation(self, use: Use) -> Relation:
        return self._tables.catalog.relations[use.relation.name]

    def _needs_no_step(self, use: Use) -> bool:
        """Tell whether a whole table can stand for its bound rows, as it can when nothing may be fetched or skipped."""
        if not self._job.policy.stored_only or self._relation(use).page_part or self._reads_bodies(use):
            return False
        fills = (step for step in self._plan.query.all_steps() if isinstance(step, Fill) and step.use is use)
        is_cheap = use.relation.name != "link" or _files_of(self._lake, "link") <= _FEW_LINK_FILES
        is_bound = all(demand.access.first_hand for step in fills for demand in step.demands)
        return is_cheap and is_bound and not use.relation.over_store

    def _fill_by_url(self, step: Fill, demands: Sequence[Demand], size: int | None) -> bool:
        lake, use = self._lake, step.use
        further = [f"k{n}" for n in range(1, len(demands[0].access.inputs))]
        demanded = " UNION ALL ".join(map(self._keys, demands))
        keys = f"SELECT DISTINCT {', '.join(['k0 AS url', *further])} FROM ({demanded})"
        done = self._filled.get(use)
        batch, count = lake.checkpoint(f"{keys} EXCEPT SELECT * FROM {done}" if done else keys)
        is_left, pending = size is not None and count > size, NO_URLS
        if is_left:
            every, batch = batch, lake.view(f"SELECT * FROM {batch} ORDER BY ALL LIMIT {size}")
            pending = f"SELECT url FROM (SELECT * FROM {every} EXCEPT SELECT * FROM {batch})"
        if step.incremental:
            lake.spark.sql(pending).createOrReplaceTempView(pending_view(use.slot))
        if not count:
            return False
        if further:
            self._inputs(use, f"SELECT {', '.join(further)} FROM {batch}")
        wanted = lake.view(f"SELECT DISTINCT url FROM {batch}") if further else batch
        self._pages.get(wanted, followed=use.relation.name == "link" and not step.from_store)
        self._filled[use] = lake.view(f"SELECT * FROM {batch} UNION ALL SELECT * FROM {done}") if done else batch
        pages = self._pages_among(wanted)
        if self._relation(use).page_part:
            inputs = f"collect_list(CAST(array({', '.join(further)}) AS array<string>))"
            given = f"{self._pages.view()} JOIN (SELECT url, {inputs} AS inputs FROM {batch} GROUP BY url) USING (url)"
            self._read.setdefault(use, []).append(self._rows_of(self._parsed(self._reader(use, None), given)))
            self._problems.append(unusable.failures_sql(pages))
        self._report_bodiless(use, pages)
        return is_left

    def _keys(self, demand: Demand) -> str:
        """Return the SQL for a demand's values, as the texts `k0`, `k1` and so on."""
        names = [f"k{n}" for n in range(len(demand.access.inputs))]
        if self._tables.is_local(demand.sql):
            sent = self._lake.view_of(local_keys(demand, self._tables), dict.fromkeys(names, "string"))
            return f"SELECT * FROM {sent}"
        rows = self._tables.translator.translate(demand.sql)
        texts = (f"{as_text(Value(f'c{n}', kind)).sql} AS k{n}" for n, kind in enumerate(rows.schema.values()))
        given = " AND ".join(["true", *(f"c{n} IS NOT NULL" for n in range(len(demand.access.keys)))])
        return f"SELECT {', '.join(texts)} FROM ({rows.sql}) WHERE {given}"

    def _inputs(self, use: Use, sql: str) -> Inputs:
        """Return the distinct values that a query gives for a part's keys and options, and raise if any is wrong."""
        found = [tuple(row) for row in self._lake.rows(f"SELECT DISTINCT * FROM ({sql})")]
        part = self._relation(use).page_part
        assert part
        for values in found:
            part.check(*values)
        return found

    def _known_inputs(self, use: Use) -> Inputs:
        """Return the inputs for every page that an unbound part has before any step has run."""
        if not (part := self._relation(use).page_part):
            return []
        if not (demands := self._plan.store_demands(use)):
            return [] if part.keys else [(None,) * len(part.options)]
        local = (demand for demand in demands if self._tables.is_local(demand.sql))
        return list(dict.fromkeys(key for demand in local for key in local_keys(demand, self._tables)))

    def _apply(self, use: Use, inputs: Inputs, parsed: str | None = None) -> None:
        """Read a part of every page, for those of these inputs that are new, unless that has been `parsed` already."""
        applied = self._applied.setdefault(use, set())
        if new := [values for values in inputs if values not in applied]:
            applied.update(new)
            parsed = parsed or self._parsed(self._reader(use, new), self._first_pages)
            self._stored.setdefault(use, []).append(self._rows_of(parsed))
            self._report_bodiless(use, self._first_pages)

    def _reader(self, use: Use, inputs: Inputs | None) -> PartReader:
        return PartReader.of(self._relation(use), use, self._tables.local.context, inputs)

    def _parsed(self, reader: PartReader, pages: str) -> str:
        """Run a reader over the pages, and return a view of `url` and `part`. Later steps then parse nothing again."""
        from pyspark.sql.pandas.types import from_arrow_type

        lake, columns = self._lake, [*parts.PAGE_COLUMNS, *["inputs"] * (reader.inputs is None)]
        frame = lake.spark.sql(f"SELECT {', '.join(columns)} FROM {pages} WHERE verdict = 'ok'")
        cores = lake.spark.sparkContext.defaultParallelism
        if max(1, _files_of(lake, "page")) < cores:  # or some cores would have no pages
            frame = frame.repartition(2 * cores)
        return lake.checkpoint(frame.mapInArrow(reader, from_arrow_type(reader.batch_type)))[0]

    def _rows_of(self, parsed: str) -> str:
        self._problems.append(parts.problems_sql(parsed))
        return parts.rows_sql(parsed)

    def _reads_bodies(self, use: Use) -> bool:
        """Tell whether a use needs more of a page's body than the lake's own columns."""
        is_page = use.relation.name == "page"
        return bool(self._relation(use).page_part or (is_page and relations.from_documents(use.columns)))

    def _reads_bodies_later(self) -> bool:
        """Tell whether a page's body is needed for more than the parts whose inputs are known from the start."""
        plan = self._plan
        demands = [(step.use, one) for step in plan.query.all_steps() if isinstance(step, Fill) for one in step.demands]
        later = {use for use, one in demands if not (one.access.over_store and self._tables.is_local(one.sql))}
        pages = (use for use in plan.uses if use.relation.name == "page")
        shows_bodies = any("contents" in use.columns or self._reads_bodies(use) for use in pages)
        return shows_bodies or any(self._relation(use).page_part for use in later)

    def _report_bodiless(self, use: Use, pages: str) -> None:
        if self._reads_bodies(use):
            self._problems.append(unusable.bodiless_sql(pages))

    def _pages_among(self, keys: str) -> str:
        return f"(SELECT * FROM {self._pages.view()} SEMI JOIN {keys} USING (url))"

    def _define(self, use: Use) -> None:
        """Register the rows that a use has so far, under the name by which the plan reads them."""
        lake, relation, keys = self._lake, self._relation(use), self._filled.get(use)
        rows = self._stored.get(use, [])
        if use in self._whole:
            rows = [relations.bound_rows(lake, relation.name, lake.table("page"))]
        elif relation.over_store and not rows:
            rows = [relations.stored_rows(lake, relation.name, only_followed=False)]
        elif keys:  # the stored rows give way
            key = "source_url" if relation.name == "link" else "url"
            rows = [f"SELECT s.* FROM ({sql}) s ANTI JOIN {keys} k ON k.url = s.{key}" for sql in rows]
            rows += self._read.get(use) or [relations.bound_rows(lake, relation.name, self._pages_among(keys))]
        if rows:
            every = " UNION ALL ".join(f"({sql})" for sql in rows)
            selected = relations.selected(relation, use.columns, every, self._tables.translator)
            self._tables.define(slot_table(use), selected)


def _files_of(lake: Lake, table: str) -> int:
    return sum(batch.files for batch in lake.commit.tables.get(table, {}).values())
