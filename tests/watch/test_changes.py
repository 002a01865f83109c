import json
import threading
from datetime import timedelta
from itertools import islice

import pytest

import squeal
from squeal.apps import schedule
from squeal.formats.rows import FORMATS
from tests.bookmarks.test_watch import Clock
from tests.server import Reply
from tests.test_docs import blocks
from tests.watch.shop import LIST, SHOP, listing, watcher


def test_the_baseline_and_then_each_kind_of_change_once(cli, server):
    server.pages[SHOP] = listing(lamp=10, desk=50, rug=7)
    status, out, err = cli("watch", LIST, "--key", "name")
    assert (status, out) == (0, "change,name,price,old_price\n") and "baseline is recorded (3 rows)" in err
    watch = watcher(cli, LIST)
    server.pages[SHOP] = listing(rug=7, desk=50, lamp=10, advert="12:01")
    assert watch()[:2] == (0, [])
    server.pages[SHOP] = listing(lamp=12, rug=7, vase=3)
    assert watch()[:2] == (0, ["changed lamp 12 10", "added vase 3", "removed desk 50 50"])
    assert cli("watch", LIST, "--key", "name", "--quiet") == (0, "", "")
    assert server.requested == [SHOP] * 4


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_old_values(cli, server, format):
    server.pages[SHOP] = [listing(lamp=10), listing(lamp=12)]
    _, (_, out, _) = (cli("watch", LIST, "--key", "name", "--format", format) for _ in range(2))
    assert all(word in out for word in ("changed", "lamp", "12", "old_price", "10"))


def test_a_view_from_python_and_its_history(web, server):
    server.pages[SHOP] = [listing(lamp=10), listing(lamp=12), listing()]
    web.execute(f"CREATE VIEW items AS {LIST}")
    runs = [web.watch("SELECT * FROM items WHERE price > ?", "NAME", [1], name="shop") for _ in range(3)]
    assert [run.is_baseline for run in runs] == [True, False, False]
    assert runs[1].changes == [
        ("changed", {"name": "lamp"}, {"name": "lamp", "price": 12}, {"name": "lamp", "price": 10})
    ]
    history = "SELECT watch, change, key ->> 'name', new_row ->> 'price', old_row ->> 'price' FROM watch_change"
    assert web.execute(history).fetchall() == [
        ("shop", "changed", "lamp", 12, 10),
        ("shop", "removed", "lamp", None, 12),
    ]
    assert web.execute("SELECT name, key, parameters, changes FROM watch").fetchall() == [("shop", "name", "[1]", 2)]


def test_the_examples_in_the_manual(web, server, capsys):
    server.pages[SHOP] = [listing(Anglepoise=95), listing(Anglepoise=79)]
    web.execute(f"CREATE VIEW lamps AS {LIST}")
    for _ in range(2):
        exec(blocks("watching.md", "python")[0], {"web": web})
    assert capsys.readouterr().out.startswith("changed {'name': 'Anglepoise'}")
    assert [row[1:] for row in web.execute(blocks("watching.md", "sql")[0])] == [(95, 79)]


def test_a_watch_is_its_query_parameters_and_key(web):
    assert web.watch("SELECT ? AS a, 2 AS b", "a", [1]).is_baseline
    assert not web.watch("select ? as a, -- the same\n 2 as b;", "A", [1]).is_baseline
    assert web.watch("SELECT ? AS a, 2 AS b", "a", [2]).is_baseline
    assert web.watch("SELECT ? AS a, 2 AS b", "b", [1]).is_baseline


def test_a_named_watch_may_be_edited_listed_and_forgotten(cli):
    def watch(sql):
        return watcher(cli, sql, "a")("--name", "mine")

    watch("SELECT 1 AS a, 2 AS b")
    _, rows, err = watch("SELECT 3 AS b, 1 AS a")
    assert rows == ["changed 3 1 2"] and "was edited" in err
    _, rows, err = watch("SELECT 1 AS a, 4 AS c")
    assert rows == [] and "a new baseline" in err
    (listed,) = json.loads(cli("watch", "--list", "--format", "json")[1])
    assert (listed["name"], listed["changes"]) == ("mine", 1)
    assert cli("watch", "--forget", "mine")[0] == 0
    assert "first run" in watch("SELECT 1 AS a, 4 AS c")[2]
    assert cli("query", "SELECT count(*) AS n FROM watch_change")[1] == "n\n0\n"


def test_keys_that_are_composite_shared_or_null(cli, web):
    web.execute("CREATE TABLE t (a, b, c); INSERT INTO t VALUES (1, 1, 'x'), (1, 2, 'y'), (NULL, 3, x'00ff')")
    by_both, by_one = watcher(cli, "SELECT * FROM t", "a,b"), watcher(cli, "SELECT * FROM t", "a")
    assert "duplicate" not in by_both()[2]
    err = by_one()[2]
    assert "duplicate key (a): 1" in err and "is null" in err
    web.execute("UPDATE t SET c = 9e999 WHERE b > 1; INSERT INTO t VALUES (1, 1, 'x')")
    assert by_both()[1] == ["changed 1 2 inf y", "changed  3 inf 00ff"]
    assert by_one()[1] == ["changed 1 2 inf 2 y", "changed  3 inf 3 00ff"]
    web.execute("DELETE FROM t WHERE b = 2")
    assert by_one()[1] == ["removed 1 2 inf 2 inf"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([LIST], "needs a key"),
        ([LIST, "--key", "nmae"], "did you mean name"),
        ([LIST, "--key", "nmae", "--every", "1h"], "did you mean name"),
        (["SELECT 1 AS a, 2 AS Change", "--key", "a"], "two columns called change"),
        (["SELECT 1 AS a, 2 AS b, 3 AS old_b", "--key", "a"], "two columns called old_b"),
        (["SELECT 1 AS a, 2 AS a", "--key", "a"], "two columns called a"),
        (["DELETE FROM t RETURNING a", "--key", "a"], "writes"),
        (["WITH x AS (SELECT 1) DELETE FROM t RETURNING a", "--key", "a"], "writes"),
        (["SELECT 1 AS a; DELETE FROM t", "--key", "a"], "one statement"),
        (["PRAGMA user_version", "--key", "a"], "takes a SELECT"),
        ([LIST, "--key", "name", "--once", "--every", "1h"], "either"),
        ([LIST, "--key", "name", "--every", "0"], "more than 0"),
        ([LIST, "--key", "name", "--as-of", "2020-01-01"], "as-of"),
        ([], "give one of"),
    ],
)
def test_mistakes_are_refused_and_write_nothing(cli, web, arguments, message):
    web.execute("CREATE TABLE t AS SELECT 1 AS a")
    status, out, err = cli("watch", *arguments)
    assert (status, out) == (2, "") and message in err
    assert web.execute("SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM watch)").fetchall() == [(1, 0)]


def test_a_password_in_the_query_is_not_stored(web, server, tmp_path):
    server.pages[SHOP] = listing(lamp=1)
    sql = "SELECT url, title FROM page WHERE url IN ('http://me:hunter2@shop.test/', ?)"
    web.watch(sql, "url", ["http://you:hunter2@shop.test/"])
    assert len(web.watches()) == 1
    assert not [file for file in tmp_path.glob("web.db*") if b"hunter2" in file.read_bytes()]


def test_two_runs_at_once_report_once(connect, server, caplog):
    first, second, meanwhile = connect(), connect(), []
    server.pages[SHOP] = listing(lamp=10)
    first.watch(LIST, "name")

    def slow_page(_):
        other = threading.Thread(target=lambda: meanwhile.append(second.watch(LIST, "name")))
        other.start()
        other.join()
        return listing(lamp=12)

    server.pages[SHOP] = slow_page
    assert first.watch(LIST, "name").rows == [("changed", "lamp", 12, 10)]
    assert meanwhile[0].rows == [] and "another process is running" in caplog.text


def test_the_loop_outlives_failures_and_stops_at_ctrl_c(cli, server, monkeypatch):
    monkeypatch.setattr(schedule, "UtcClock", lambda: Clock(interrupt_after=timedelta(hours=3, minutes=30)))
    server.pages[SHOP] = [listing(lamp=10), listing(lamp=11), Reply(status=403), listing(lamp=12)]
    status, out, err = cli("watch", LIST, "--key", "name", "--every", "1h")
    assert (status, out) == (130, "change,name,price,old_price\nchanged,lamp,11,10\nchanged,lamp,12,11\n")
    assert "403" in err


def test_the_loop_outlives_an_error(web):
    web.execute("CREATE TABLE t AS SELECT 1 AS a")
    cycles = web.watch_every("1ms", "SELECT a FROM t", "a")
    assert next(cycles).run.is_baseline
    web.execute("DROP TABLE t")
    assert isinstance(next(cycles).error, squeal.ProgrammingError)
    web.execute("CREATE TABLE t AS SELECT 1 AS a UNION SELECT 2")
    assert [cycle.run.rows for cycle in islice(cycles, 2)] == [[("added", 2)], []]


@pytest.mark.parametrize(
    ("sql", "parameters"),
    [("SELECT :a AS x, :b AS y, :a AS z", {"a": 1, "b": 2}), ("SELECT ?2 AS x, ?1 AS y", [1, 2])],
)
def test_a_watch_can_be_run_again_from_what_is_stored(web, sql, parameters):
    web.watch(sql, "x", parameters)
    (stored,) = web.watches()
    again = web.watch(stored.query, stored.key, json.loads(stored.parameters))
    assert (again.name, again.is_baseline, again.changes) == (stored.name, False, [])
