import pytest

from squeal import DataError, PartialAnswer
from tests.server import Reply

START = "http://shop.test/lamps"
NUMBERS = f"SELECT page_no FROM pagination WHERE url = '{START}'"


def address(number):
    return START if number == 1 else f"{START}?page={number}"


def listing(number, after=None, extra=""):
    lamps = "".join(f"<li><h3>Lamp {n}</h3><p class=price>${n}.50</p>" for n in range(number * 10, number * 10 + 6))
    return f"<h1>Lamps</h1><ul>{lamps}</ul>{extra}" + (f'<a href="{after}">Next</a>' if after else "")


@pytest.fixture
def shop(server):
    for number in range(1, 6):
        server.pages[address(number)] = listing(number, address(number + 1) if number < 5 else None)
    return server


def ask(web, sql=NUMBERS):
    cursor = web.execute(sql)
    return [value for (value,) in cursor], " ".join(cursor.notices)


def test_each_page_is_requested_once(shop, web):
    names, notices = ask(
        web,
        f"""SELECT e.text FROM pagination p JOIN element e ON e.url = p.page_url
            WHERE p.url = '{START}' AND e.selector = 'h3'""",
    )
    assert (len(set(names)), notices) == (30, "")
    assert shop.requested == [address(number) for number in range(1, 6)]


@pytest.mark.parametrize("bound", ["LIMIT 3", "AND page_no <= 3"])
def test_a_bound_stops_the_fetching(shop, web, bound):
    assert ask(web, f"{NUMBERS} {bound}") == ([1, 2, 3], "")
    assert len(shop.requested) == 3


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_loop_ends(shop, web, by_redirect):
    shop.pages["http://shop.test/start"] = Reply(status=302, headers={"Location": START})
    shop.pages[address(5)] = listing(5, "/start" if by_redirect else "/lamps?sort=name")
    shop.pages[f"{START}?sort=name"] = listing(6, START)
    numbers, notices = ask(web)
    assert numbers == list(range(1, 6 if by_redirect else 7)) and "end at page" in notices
    assert len(shop.requested) == len(set(shop.requested))


@pytest.mark.parametrize("extra", ["", "<h2>Page {0}</h2>", "<p>Made in 0.{0} s<p><b>{0}</b>"])
def test_a_last_page_served_again_ends_the_list(shop, web, extra):
    for number in range(1, 20):
        shop.pages[address(number)] = listing(min(number, 3), address(number + 1), extra.format(number))
    numbers, notices = ask(web)
    assert numbers == [1, 2, 3] and f"{address(4)} repeats" in notices
    assert len(shop.requested) == 4


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<h1>Shop</h1><p>Page {}</p>",
        "<p>{}</p>",
        "<p>a<p>b<p>c<p>Page {}, item 1</p>",
        "<h1>Art</h1><img src=/{}.jpg>",
    ],
)
def test_pages_that_differ_little_are_no_repeats(server, web, body):
    for number in range(1, 5):
        server.pages[address(number)] = body.format(number) + f'<a href="{address(number + 1)}">Next</a>' * (number < 4)
    assert ask(web) == ([1, 2, 3, 4], "")


def test_a_failure_is_no_silent_end(shop, web):
    shop.pages[address(3)] = Reply(status=403)
    numbers, notices = ask(web)
    assert numbers == [1, 2, 3] and "403" in notices and "may go on after page 3" in notices


def test_a_spent_budget_makes_the_answer_partial(shop, connect):
    with pytest.raises(PartialAnswer, match="max-fetches"):
        ask(connect(max_fetches=2))


@pytest.mark.parametrize(("state", "is_reported"), [("", True), ("disabled", False)])
def test_a_pager_that_needs_scripts_is_reported(server, web, state, is_reported):
    server.pages[START] = listing(1, extra=f"<nav class=pagination><button {state}>Next</button></nav>")
    numbers, notices = ask(web)
    assert numbers == [1] and ("JavaScript" in notices) == is_reported


def test_the_python_methods(shop, web):
    assert web.pagination(START, limit=2) == [START, address(2)] and len(shop.requested) == 2
    assert web.pagination("shop.test/lamps") == [address(number) for number in range(1, 6)]
    assert (web.next_page(START), web.next_page(address(5))) == (address(2), None)
    shop.pages["http://shop.test/lamp"] = "<p itemscope itemtype=https://schema.org/Product><b itemprop=name>Arc"
    assert web.entities("shop.test/lamp") == [("microdata", "Product", {"@type": "Product", "name": "Arc"})]
    assert web.entities(START) == []
    with pytest.raises(DataError, match="404"):
        web.next_page("shop.test/nothing")


def test_records_of_all_pages_are_read_only_as_far_as_the_limit(shop, web):
    sql = """SELECT css(r.html, 'h3') AS name, number(css(r.html, '.price')) AS price
        FROM pagination p JOIN record r ON r.url = p.page_url WHERE p.url = 'shop.test/lamps'"""
    assert web.execute(f"{sql} LIMIT 7").fetchall()[-2:] == [("Lamp 15", 15.5), ("Lamp 20", 20.5)]
    assert len(shop.requested) <= 3
    assert len(web.execute(sql).fetchall()) == 30 and len(shop.requested) == 5


def test_mselect_of_a_page_that_is_not_stored_gives_no_rows(web):
    assert web.execute("MSELECT * FROM pagination WHERE url = 'new.test'").fetchall() == []
