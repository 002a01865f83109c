import json
import random

import pytest

import squeal
from squeal.apps.watch import failures
from tests.server import Reply, redirect
from tests.watch.shop import DETAILS, ITEMS, LIST, PAGED, SHOP, listing, watcher, with_details

DOWN = Reply(status=503)
SIGN_IN = "<title>Sign in</title><form method=post><input name=user><input type=password name=pass></form>"
FAILURES = {
    "503": DOWN,
    "404": Reply(status=404),
    "within 0.5 s": Reply(wait=1),
    "check for robots": Reply(headers={"cf-mitigated": "challenge"}),
    "JavaScript": "<div id=root></div><script>start()</script>",
    "sign-in page": redirect("/login"),
    "maintenance": "<title>Down for maintenance</title><p>Back soon",
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failure_is_no_change_and_nor_is_recovery(cli, server, cause):
    watch = watcher(cli, LIST)
    server.pages |= {SHOP: listing(lamp=10, desk=50), f"{SHOP}login": SIGN_IN}
    watch()
    server.pages[SHOP] = FAILURES[cause]
    status, rows, err = watch(*["--timeout", "0.5"] * ("within" in cause))
    assert (status, rows) == (3, []) and cause in err
    assert cause in cli("watch", "--list")[1]
    server.pages[SHOP] = listing(lamp=10, desk=55)
    assert watch()[:2] == (0, ["changed desk 55 50"])


@pytest.mark.parametrize("columns", ["title", "md5", "count(*) AS n"])
@pytest.mark.parametrize("condition", ["1", "title NOT NULL AND status = 200"])
def test_a_failure_does_not_null_or_filter_a_row_of_page(cli, server, columns, condition):
    server.pages |= with_details(lamp=1, desk=2)
    sql = f"SELECT url, {columns} FROM page WHERE url IN ('{SHOP}lamp', '{SHOP}desk') AND {condition} GROUP BY url"
    watch = watcher(cli, sql, "url")
    watch()
    server.pages[f"{SHOP}lamp"] = Reply(status=403)
    assert watch()[:2] == (3, [])


def test_an_expired_login(cli, server):
    watch, header = watcher(cli, LIST), ("--send-header", "Cookie: session=0a1b2c3d4e5f")
    server.pages[SHOP] = [listing(lamp=10), *[SIGN_IN] * 4, listing(lamp=10)]
    runs = [watch(*header) for _ in range(6)]
    assert [run[:2] for run in runs] == [(0, []), *[(3, [])] * 4, (0, [])]
    assert "not signed in" in runs[4][2]


def test_a_spent_budget(cli, server):
    watch = watcher(cli, DETAILS)
    server.pages |= with_details(lamp=1, desk=2)
    watch()
    status, rows, err = watch("--max-fetches", 2, "--allow-partial")
    assert (status, rows) == (3, []) and "budget" in err
    assert watch()[:2] == (0, [])


def test_python_raises_with_the_changes_that_are_sure(web, server):
    server.pages |= with_details(lamp=1, desk=2)
    web.watch(DETAILS, "name")
    server.pages |= with_details(lamp=1, desk=3) | {f"{SHOP}lamp": Reply(status=403)}
    with pytest.raises(squeal.PartialAnswer, match="403") as raised:
        web.watch(DETAILS, "name")
    assert raised.value.rows == [("changed", "desk", 3, 2)]


def pages(*contents):
    names = ["", *range(2, len(contents) + 1)]
    following = [*names[1:], None]
    return {
        f"{SHOP}{name}": listing(then, **items) for name, then, items in zip(names, following, contents, strict=True)
    }


def test_a_row_that_moves_to_a_failing_page_of_a_pager_is_not_removed(cli, server):
    watch = watcher(cli, PAGED)
    server.pages |= pages({"a": 1, "b": 2}, {"c": 3, "d": 4}, {"e": 5, "f": 6}, {"g": 7})
    watch()
    later = pages({"new": 9, "a": 1}, {"b": 2, "c": 3}, {"d": 4, "e": 5}, {"f": 6, "g": 8})
    server.pages |= later | {f"{SHOP}3": Reply(status=403)}
    del server.log[:]
    status, rows, err = watch()
    assert (status, rows) == (3, ["added new 9", "changed g 8 7"]) and "held back" in err
    assert len(server.requested) == 4
    server.pages |= later
    assert watch()[:2] == (0, [])


def test_a_row_that_moves_to_a_new_page_that_fails_is_not_removed(cli, server):
    watch = watcher(cli, PAGED)
    server.pages |= pages({"a": 1, "b": 2})
    watch()
    later = pages({"new": 9, "a": 1}, {"b": 2})
    server.pages |= later | {f"{SHOP}2": Reply(status=403)}
    assert watch()[:2] == (3, [])
    server.pages |= later
    assert watch()[:2] == (0, ["added new 9"])


@pytest.mark.parametrize("seed", range(5))
def test_under_random_edits_and_outages_every_change_is_true_and_none_is_lost(connect, server, seed):
    web, chance = connect(allow_partial=True), random.Random(seed)
    items = [(f"old{number}", 1) for number in range(9)]
    replayed = dict(items)
    for step in range(9):
        if step:
            items.insert(chance.randrange(len(items)), (f"new{step}", 1))
            for place in chance.sample(range(len(items)), 2):
                items[place] = items[place][0], step
            if chance.random() < 0.6:
                del items[chance.randrange(len(items))]
        server.pages = pages(*(dict(items[start : start + 3]) for start in range(0, len(items), 3)))
        server.pages |= {url: Reply(status=403) for url in server.pages if 0 < step < 8 and chance.random() < 0.25}
        for change in web.watch(PAGED, "name").changes:
            name = change.key["name"]
            replayed[name] = change.new["price"] if change.new else None
            assert replayed[name] == dict(items).get(name)
    assert {name: price for name, price in replayed.items() if price} == dict(items)


def test_no_baseline_is_made_of_nothing(cli, server):
    watch = watcher(cli, LIST)
    status, _, err = watch()
    assert status == 3 and "no baseline" in err
    server.pages[SHOP] = listing(lamp=1)
    status, rows, err = watch()
    assert (status, rows) == (0, []) and "baseline is recorded" in err


def test_a_page_that_failed_at_the_baseline_joins_it_later(cli, server):
    watch = watcher(cli, PAGED)
    server.pages |= pages({"a": 1}, {"b": 2}, {"c": 3}) | {f"{SHOP}2": Reply(status=403)}
    assert watch()[:2] == (3, [])
    server.pages |= pages({"a": 1, "new": 9}, {"b": 2}, {"c": 3})
    assert watch()[:2] == (0, ["added new 9"])
    server.pages |= pages({"a": 1, "new": 9}, {"b": 2}, {"c": 4})
    assert watch()[:2] == (0, ["changed c 4 3"])


def test_a_page_that_stays_gone_is_believed(cli, server):
    watch = watcher(cli, DETAILS + " AND price NOT NULL")
    server.pages |= with_details(lamp=1, desk=2, rug=3)
    watch()
    del server.pages[f"{SHOP}lamp"]
    assert [watch()[:2] for _ in range(3)] == [(3, []), (3, []), (0, ["removed lamp 1 1"])]
    assert watch("--quiet") == (0, [], "")
    server.pages[f"{SHOP}rug"] = Reply(status=410)
    assert watch()[:2] == (0, ["removed rug 3 3"])


def test_a_whole_site_that_is_gone_is_never_removed_rows(cli, server):
    watch = watcher(cli, DETAILS)
    server.pages |= with_details(lamp=1)
    watch()
    server.pages.clear()
    assert [watch()[:2] for _ in range(4)] == [(3, [])] * 4


def test_one_dead_page_delays_removals_only_for_a_while(cli, server, monkeypatch):
    watch, dead = watcher(cli, DETAILS), {f"{SHOP}lamp": Reply(status=403)}
    server.pages |= with_details(lamp=1, desk=2, rug=3)
    watch()
    server.pages |= with_details(lamp=1, desk=4) | dead
    assert [watch()[:2] for _ in range(3)] == [(3, ["changed desk 4 2"]), (3, []), (3, [])]
    monkeypatch.setattr(failures, "_LONG_OUTAGE", 0)
    assert watch()[:2] == (3, ["removed rug 3 3"])


def test_a_rows_own_page_holds_back_only_that_row(cli, server):
    watch = watcher(cli, DETAILS.replace("AS price", "AS price, p.url"))
    server.pages |= with_details(lamp=1, rug=3)
    watch()
    server.pages |= with_details(lamp=1, vase=5) | {f"{SHOP}vase": Reply(status=403)}
    assert watch()[:2] == (3, [f"removed rug 3 {SHOP}rug 3 {SHOP}rug"])
    server.pages |= with_details(lamp=1, vase=5)
    assert watch()[:2] == (0, [f"added vase 5 {SHOP}vase"])


def test_a_pruned_version_cannot_stand_in(cli, web, server):
    watch = watcher(cli, DETAILS)
    server.pages |= with_details(lamp=1, desk=2)
    watch()
    web.forget(f"{SHOP}lamp")
    server.pages[f"{SHOP}lamp"] = Reply(status=403)
    assert [watch()[:2] for _ in range(2)] == [(3, [])] * 2


def test_a_page_without_its_list_is_believed_only_after_a_long_time(cli, server, monkeypatch):
    watch = watcher(cli, LIST)
    server.pages[SHOP] = [listing(lamp=1), "<title>Hello</title><p>It works"]
    assert [watch()[:2] for _ in range(5)] == [(0, []), *[(3, [])] * 4]
    monkeypatch.setattr(failures, "_LONG_OUTAGE", 0)
    assert watch()[:2] == (0, ["removed lamp 1 1"])


def test_a_lesser_problem_is_told_once(cli, server):
    watch = watcher(cli, LIST)
    server.pages[SHOP] = ["<title>Monday</title><p>None", "<title>Tuesday</title><p>None"]
    assert "nothing matches" in watch("--quiet")[2]
    assert watch("--quiet") == (0, [], "")


def test_a_list_may_run_empty_and_fill_again(cli, server):
    watch = watcher(cli, LIST)
    server.pages[SHOP] = [listing(), listing(lamp=1), listing()]
    assert [watch()[:2] for _ in range(3)] == [(0, []), (0, ["added lamp 1"]), (0, ["removed lamp 1 1"])]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (f"SELECT url, status FROM page WHERE url = '{SHOP}'", f"changed {SHOP} 503 200"),
        (f"SELECT url, status, title FROM page WHERE url = '{SHOP}'", f"changed {SHOP} 503  200 Shop"),
        (f"SELECT url FROM page WHERE url = '{SHOP}' AND status >= 500", f"added {SHOP}"),
        (f"SELECT url, verdict FROM health WHERE url = '{SHOP}'", f"changed {SHOP} unknown alive"),
    ],
)
def test_a_query_about_failures_reports_them_as_changes(cli, server, sql, expected):
    watch = watcher(cli, sql, "url")
    server.pages[SHOP] = [listing(), DOWN]
    assert [watch()[:2] for _ in range(2)] == [(0, []), (0, [expected])]


def test_the_list_behind_a_query_about_failures_still_has_to_be_read(cli, server):
    watch = watcher(cli, DETAILS.replace("AS price", "AS price, p.status"))
    server.pages |= with_details(lamp=1)
    watch()
    server.pages[SHOP] = Reply(status=403)
    assert watch()[:2] == (3, [])


def test_a_column_of_the_users_called_status_is_not_about_failures(cli, server):
    watch = watcher(cli, f"SELECT 'a' AS name, text AS status FROM cell WHERE url = '{SHOP}'")
    server.pages[SHOP] = ["<table><tr><td>Open</table>", FAILURES["maintenance"], Reply(status=403)]
    assert [watch()[:2] for _ in range(3)] == [(0, []), (3, []), (3, [])]


@pytest.mark.system
def test_a_rendered_page_whose_data_changes_and_fails(cli, server):
    def data(**prices):
        return Reply(json.dumps(prices), headers={"Content-Type": "application/json"})

    server.pages[SHOP] = """<title>Shop</title><ul id=root></ul><script>
        fetch("/data").then(reply => reply.json()).then(prices => root.innerHTML = Object.entries(prices)
            .map(([name, price]) => `<li class=item><b>${name}</b> <i>${price}</i> in stock`).join(""))
        </script>"""
    watch, runs = watcher(cli, LIST), []
    for reply in (data(lamp=1, desk=2), DOWN, data(lamp=1, desk=3)):
        server.pages[f"{SHOP}data"] = reply
        runs.append(watch("--render", "auto")[:2])
    assert runs == [(0, []), (3, []), (0, ["changed desk 3 2"])]


def test_a_sitemap_that_fails(cli, server):
    watch = watcher(cli, f"SELECT url FROM sitemap WHERE site = '{SHOP}map.xml'", "url")
    listed = Reply(f"<urlset><url><loc>{SHOP}a</loc></url></urlset>", headers={"Content-Type": "text/xml"})
    server.pages[f"{SHOP}map.xml"] = [listed, Reply(status=404), Reply(status=403), listed]
    assert [watch()[:2] for _ in range(4)] == [(0, []), (3, []), (3, []), (0, [])]


def table(title="Shop", **prices):
    rows = "".join(f"<tr><td>{name}<td>{price}" for name, price in prices.items())
    return f"<title>{title}</title><table><tr><th>Name<th>Price{rows}</table>"


CELLS = f"SELECT text AS name FROM cell WHERE url = '{SHOP}' AND col_no = 1"
MAIN_LIST = f"{ITEMS} FROM record WHERE url = '{SHOP}'"


@pytest.mark.parametrize(("sql", "page"), [(CELLS, table), (LIST, listing), (MAIN_LIST, listing)])
@pytest.mark.parametrize(
    "error_page",
    ["", Reply("", 204), "<title>Shop</title><p>Sorry, something went wrong.", "<title>Welcome</title><p>It works"],
)
def test_an_error_page_with_a_good_status_removes_no_row(cli, server, sql, page, error_page):
    watch, good = watcher(cli, sql), page(lamp=1, desk=2, rug=3)
    server.pages[SHOP] = [good, error_page, good]
    assert [watch()[:2] for _ in range(3)] == [(0, []), (3, []), (0, [])]


def test_a_row_may_tell_of_an_outage(cli, server):
    watch = watcher(cli, f"SELECT row_no AS name, text FROM cell WHERE url = '{SHOP}' AND col_no = 2")
    server.pages[SHOP] = [table(api="Up"), table(api="Service unavailable")]
    assert [watch()[:2] for _ in range(2)] == [(0, []), (0, ["changed 1 Service unavailable Up"])]


def test_a_count_in_the_title_does_not_keep_a_list_from_running_empty(cli, server):
    watch = watcher(cli, CELLS)
    server.pages[SHOP] = [table("Shop (1)", lamp=1), "<title>Shop (0)</title><p>Sold out"]
    assert [watch()[:2] for _ in range(2)] == [(0, []), (0, ["removed lamp"])]


@pytest.mark.parametrize("header", ["<tr><th>Name<th>Price", "<thead><tr><td>Name<td>Price</thead>"])
@pytest.mark.parametrize("sql", [CELLS, f"SELECT cells ->> 'Name' AS name FROM table_row WHERE url = '{SHOP}'"])
def test_the_header_of_an_empty_table_is_no_row(cli, server, sql, header):
    watch = watcher(cli, sql)
    empty, filled = (f"<title>Shop</title><table>{header}{rows}</table>" for rows in ("", "<tr><td>lamp<td>1"))
    server.pages[SHOP] = [empty, filled, empty, empty + "<p>Noon", filled]
    changes = [[], ["added lamp"], ["removed lamp"], [], ["added lamp"]]
    assert [watch()[:2] for _ in changes] == [(0, rows) for rows in changes]


def test_only_a_watch_passes_over_a_bare_header_and_it_says_so(cli, server, web):
    server.pages[SHOP] = table() + "<table><tr><th>lamp<tr><th>desk</table>"
    assert "table 1 has only a header" in watcher(cli, CELLS)()[2]
    web.watch(CELLS, "name", name="other")
    assert web.execute(CELLS).fetchall() == [("Name",), ("lamp",), ("desk",)]
    server.pages[SHOP] = table() + "<table><tr><th>lamp<tr><th>rug</table>"
    assert sorted(web.watch(CELLS, "name", name="other").rows) == [("added", "rug"), ("removed", "desk")]


def test_a_main_list_is_followed_while_it_is_too_short_to_be_found(cli, server):
    watch = watcher(cli, MAIN_LIST)
    server.pages[SHOP] = [listing(a=1, b=2, c=3), listing(a=1), listing(a=4), listing(), listing(b=5)]
    assert [watch()[:2] for _ in range(5)] == [
        (0, []),
        (0, ["removed b 2 2", "removed c 3 3"]),
        (0, ["changed a 4 1"]),
        (0, ["removed a 4 4"]),
        (0, ["added b 5"]),
    ]


def test_an_error_in_json_is_not_an_empty_list(cli, server):
    watch = watcher(cli, f"SELECT fields ->> 'name' AS name FROM record WHERE url = '{SHOP}'")
    bodies = '{"items": [{"name": "lamp"}]}', '{"error": "rate limited"}', '{"items": []}'
    server.pages[SHOP] = [Reply(body, headers={"Content-Type": "application/json"}) for body in bodies]
    assert [watch()[:2] for _ in bodies] == [(0, []), (3, []), (0, ["removed lamp"])]
