"""Legal SQLite of kinds that the generator makes seldom or never, from `statements.sql`."""

import re
from pathlib import Path
from random import Random

import pytest

from squeal.planner import tree
from squeal.planner.dialect import parse
from tests.properties.grammar import Case
from tests.properties.world import World

STATEMENTS = re.sub(r"--.*", "", Path(__file__).with_name("statements.sql").read_text()).split(";")[:-1]
VIEWS = """CREATE VIEW stored AS SELECT url FROM one; CREATE TEMP TABLE one AS SELECT u AS url FROM t LIMIT 2;
    CREATE VIEW editable AS SELECT * FROM made;
    CREATE TRIGGER edit INSTEAD OF UPDATE ON editable BEGIN UPDATE made SET n = new.n WHERE url = old.url; END"""


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    world = World(Random(1), tmp_path_factory.mktemp("world"))
    linking = "SELECT quote(source_url) FROM link GROUP BY 1 HAVING count(*) > 1 LIMIT 2"
    a, b = (url for (url,) in world.web.oracle.execute(linking))
    with world.cold_store() as web:
        for database in (web, world.web.oracle):
            database.execute(f"INSERT INTO s VALUES ({a}, 1, 'fir'), ({b}, 2, 'FIR'); {VIEWS}")

        def fault(sql):
            case = Case(sql.format(a=a, b=b), ["DELETE FROM made", "INSERT OR IGNORE INTO made SELECT url, n FROM s"])
            expected = world.expected(case)
            assert expected is not None, "SQLite refuses it"
            return world.fault(web, case, expected)

        yield fault


@pytest.mark.parametrize("sql", STATEMENTS, ids=range(len(STATEMENTS)))
def test_statement(check, sql):
    assert check(sql) is None, sql


def test_the_planner_knows_every_aggregate_function(web):
    only_over_windows = """row_number rank dense_rank percent_rank cume_dist ntile
        lag lead first_value last_value nth_value"""
    listed = "SELECT DISTINCT name FROM pragma_function_list WHERE type <> 's' AND name NOT GLOB 'geopoly_*'"
    for name in {name for (name,) in web.execute(listed)} - set(only_over_windows.split()):
        assert tree.is_aggregate_call(parse(f"SELECT {name}(1)").expressions[0]), name
