"""Generated statements give the same rows on Spark as in the embedded engine, or are refused before Spark starts.

SPARK_QUERIES=2000 goes on until both engines have answered that many, and SPARK_SEED starts elsewhere. Run it with
`-s` to see the counts. Most of a small statement's time goes on files, and on steps that fetch nothing. So the lake
holds the whole web, in memory, and most statements are run as MSELECT. One in 25 is run as written, on real files.
"""

import os
import re
from collections import Counter
from contextlib import closing, contextmanager
from itertools import cycle
from math import ceil
from random import Random

import pytest

import squeal
from squeal.cluster import LakeConnection
from squeal.cluster.lake import Lake
from squeal.cluster.session import open_session
from squeal.settings import Settings
from tests.cluster import FOR_FEW_ROWS, ON_SPARK
from tests.cluster.archives import response
from tests.properties import queries
from tests.properties.grammar import Case
from tests.properties.test_grammar import accepted_cases
from tests.properties.webs import USER_TABLES
from tests.properties.world import World

pytestmark = [pytest.mark.spark, pytest.mark.timeout(0)] if "SPARK_QUERIES" in os.environ else ON_SPARK

QUERIES = int(os.environ.get("SPARK_QUERIES", 8))
FIRST_SEED = int(os.environ.get("SPARK_SEED", 0))
QUERIES_PER_WEB = 250
AS_WRITTEN = 25  # one in this many
MOST_FAULTS = 40
SAME = "the same rows"

# A long run has Spark to itself, and one task at a time is quickest for so few rows.
ALONE = FOR_FEW_ROWS | {"spark.sql.shuffle.partitions": "1", "spark.sql.adaptive.enabled": "false"}


@contextmanager
def session(request):
    """A long run starts Spark anew for each web, as a thousand statements fill its memory with what it keeps."""
    if "SPARK_QUERIES" not in os.environ:
        yield request.getfixturevalue("spark")
        return
    with open_session("local[1]", ALONE) as spark:
        yield spark


def test_generated_statements(request, tmp_path):
    outcomes, faults = Counter(), []
    for seed in range(FIRST_SEED, FIRST_SEED + ceil(QUERIES / QUERIES_PER_WEB)):
        (folder := tmp_path / str(seed)).mkdir()
        goal = min(QUERIES, outcomes[SAME] + QUERIES_PER_WEB)
        with session(request), closing(compared(Random(seed), folder)) as results:
            while outcomes[SAME] < goal and len(faults) < MOST_FAULTS:
                case, outcome = next(results)
                if outcome.startswith("FAULT"):
                    faults.append(f"{outcome}\n{case}")
                    print(f"seed {seed}: {faults[-1]}\n", flush=True)
                outcomes[outcome.partition(":")[0] if outcome.startswith("FAULT") else outcome] += 1
        print(f"after seed {seed}:", *(f"{n:6} {what}" for what, n in outcomes.most_common()), sep="\n", flush=True)
    assert not faults, "\n\n".join(faults)


def compared(random, folder):
    """Yield the cases of one random web without end, each with what became of it."""
    world = World(random, folder)
    with engines(world, folder) as (embedded, on_files, in_memory):
        for number, case in enumerate(cases(world, random), 1):
            if number % AS_WRITTEN:
                yield case, compare(embedded, in_memory, case, case.statement.replace("SELECT", "MSELECT", 1))
            else:
                yield case, compare(embedded, on_files, case, case.statement)


@contextmanager
def engines(world, folder):
    """Yield connections to a store and to a lake that both hold the whole web, and the same tables of the user's."""
    web, archive = world.web, folder / "web.warc"
    archive.write_bytes(b"".join(archived(web, url) for url in web.urls))
    with world.cold_store() as embedded:
        embedded.import_archive(archive)
        embedded.execute(f"{USER_TABLES}; {queries.VIEWS}")
        for table, rows in web.user_rows.items():
            embedded.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        settings = Settings(db=embedded.settings.db, lake=str(folder / "lake"), offline=True, helpers=("local",))
        with closing(LakeConnection(settings)) as on_files, closing(LakeConnection(settings)) as in_memory:
            on_files.import_archives(archive)
            in_memory._lake = InMemory(on_files._lake)
            yield embedded, on_files, in_memory


class InMemory(Lake):
    """A copy of a lake that keeps its tables and its working rows in the driver."""

    def __init__(self, lake):
        super().__init__(open_session(None, {}), lake.log.files.location)
        with self.opened(may_be_new=False):
            for name in ("page", "link", "redirect", "_followed"):
                self._collected(f"SELECT * FROM {super().table(name)}")[0].createOrReplaceTempView(f"kept_{name}")

    def table(self, name):
        return f"kept_{name}"

    def checkpoint(self, rows):
        frame, count = self._collected(rows)
        return self.view(frame), count

    def _collected(self, rows):
        frame = self.spark.sql(rows) if isinstance(rows, str) else rows
        found = frame._jdf.collectAsList()
        local = self.spark._jsparkSession.createDataFrame(found, frame._jdf.schema())
        return type(frame)(local, self.spark), len(found)


def archived(web, url):
    if url in web.redirects:
        return response(url, status="302 Found", header=f"Location: {web.redirects[url]}")
    return response(url, page) if isinstance(page := web.replies[url], str) else response(url, status="404 Not Found")


def cases(world, random):
    """Yield statements without end: half from the grammar, and a quarter from each of the planner's generators."""
    from_grammar = (case for _, case, _ in accepted_cases(world, random))
    for generate in cycle([None, queries.pipeline, None, queries.flat_join]):
        yield Case(generate(random, world.web).sql) if generate else next(from_grammar)


def compare(embedded, lake, case, sql):
    """Return what became of a case. It starts with FAULT if the engines differ, or if Spark itself refused it."""
    if case.setup:
        return "refused: a write"
    for name, definition in case.views.items():
        embedded.execute(f"CREATE OR REPLACE VIEW {name} {definition}")
    if not embedded._engine._statements.prepare(case.sql).plan:
        return "not counted: it reads no relation, so Spark has no part in it"
    try:
        expected = embedded.execute(case.sql).fetchall()
    except squeal.ProgrammingError as error:
        if "unbound" not in str(error):
            raise
        return "not counted: the planner, which both engines share, finds a relation unbound"
    try:
        rows = lake.execute(sql).fetchall()
    except squeal.Error as error:
        if isinstance(error, squeal.NotSupportedError) and "Spark says" not in str(error):
            return "refused: " + re.sub(r"^.*?: (it has .* but )?|(?<=CTE) \S+", "", str(error))
        return f"FAULT {type(error).__name__}: {error}"
    found, wanted = Counter(rows), Counter(expected)
    if case.limit is not None:
        is_same = found <= wanted and len(rows) == min(case.limit, len(expected))
    else:
        is_same = rows == expected if case.is_ordered else found == wanted
    return SAME if is_same else f"FAULT in the rows: too many: {found - wanted}; missing: {wanted - found}"
