"""The two properties of a correct planner: the same answer as over the whole web, and no wasted request.

PROPERTY_SEEDS=500 runs a longer search.
"""

import os
from collections import Counter
from random import Random

import pytest

from tests.properties.queries import VIEWS, flat_join, pipeline
from tests.properties.webs import USER_TABLES, make_web

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", 12)))


@pytest.fixture(params=SEEDS)
def random(request):
    return Random(request.param)


@pytest.fixture
def model(random, server, web):
    """A random web, with the same user tables in Squeal as in the oracle."""
    model = make_web(random)
    server.pages.update(model.replies)
    model.oracle.execute(VIEWS)
    web.execute(f"{USER_TABLES}; {VIEWS}")
    for table, rows in model.user_rows.items():
        web.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
    return model


def check_requests(server, model, query):
    assert len(server.requested) == len(set(server.requested)), query.sql
    needed = {url for sql in query.needs for (url,) in model.oracle.execute(sql)}
    assert set(server.requested) <= model.with_redirect_targets(needed), query.sql


@pytest.mark.parametrize("generate", [pipeline, flat_join])
def test_same_answer_and_no_waste(generate, random, model, server, connect):
    # With max-age 0 each query makes all its requests, in a store that earlier ones left in some state.
    cold, warm = connect(max_age=0, strict=True), connect(strict=True)
    for _ in range(15):
        query = generate(random, model)
        expected = Counter(model.oracle.execute(query.sql))
        server.log.clear()
        assert Counter(cold.execute(query.sql)) == expected, query.sql
        check_requests(server, model, query)
        server.log.clear()
        assert Counter(warm.execute(query.sql)) == expected, query.sql
        assert server.requested == [], query.sql


@pytest.mark.parametrize("generate", [pipeline, flat_join])
def test_stopping_at_a_limit_gives_rows_of_the_full_answer(generate, random, model, server, connect):
    cold = connect(max_age=0, strict=True)
    for _ in range(15):
        query, limit = generate(random, model), random.randint(1, 5)
        everything = Counter(model.oracle.execute(query.sql))
        server.log.clear()
        rows = Counter(cold.execute(f"SELECT * FROM ({query.sql}) LIMIT {limit}"))
        assert rows <= everything, query.sql
        assert rows.total() == min(limit, everything.total()), query.sql
        check_requests(server, model, query)


def test_writes_see_the_same_rows(random, model, connect):
    cold = connect(max_age=0, strict=True)
    rows, more = (f"SELECT u FROM ({pipeline(random, model).sql})" for _ in range(2))
    for sql in [
        f"CREATE TABLE made AS SELECT u, 0 AS n FROM ({rows})",
        f"INSERT INTO made SELECT u, 1 FROM ({more})",
        "UPDATE made SET n = (SELECT count(*) FROM link WHERE source_url = u) WHERE n = 0",
        "UPDATE made AS m SET u = p.final_url FROM page p WHERE p.url = m.u AND m.n > 0",
        "DELETE FROM made WHERE EXISTS (SELECT 1 FROM page WHERE url = made.u AND status = 404)",
    ]:
        cold.execute(sql)
        model.oracle.execute(sql)
        assert Counter(cold.execute("SELECT * FROM made")) == Counter(model.oracle.execute("SELECT * FROM made")), sql
