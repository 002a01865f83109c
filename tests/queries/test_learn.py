"""Views learned from examples, judged by what they give for other pages."""

import json

import pytest

import squeal
from squeal.document import fragments
from tests.server import Reply

ONE, TWO, THREE = (f"http://shop.test/item/{number}" for number in (1, 2, 3))


def product(number, name, price, features, extra=""):
    cost = f"<p class='price'>Price: ${price}</p>" if price else ""
    items = "".join(f"<li>{feature}" for feature in features)
    return f"""<title>{name} | Shop</title><nav><ul><li>Home<li>Lamps</ul></nav>
        <main id="item-{number}"><h1 class="css-{number}x9z8y">{name}</h1>{extra}
        <div class="offer">{cost}<img class="photo" src="../img/{number}.jpg"></div>
        <h2>Features</h2><ul>{items}</ul><h2>Care</h2><ul><li>Dust it</ul></main>
        <aside><p class="price">Price: $99.00</p></aside>"""


@pytest.fixture(autouse=True)
def _shop(server):
    server.pages[ONE] = product(1, "Desk lamp", "4.50", ["Brass", "Dimmable"])
    server.pages[TWO] = product(2, "Floor lamp", "1,200.00", ["Tall", "Oak", "Heavy"], "<p>New!</p><ul><li>Sale</ul>")
    server.pages[THREE] = product(3, "Lantern", None, ["Tin"])


def read(web, url, view="v"):
    return web.execute(f"SELECT * FROM {view} WHERE url = ?", [url]).fetchone()[1:]


def test_a_view_reads_other_pages(web, server):
    example = {"name": "Desk lamp", "price": "4.50", "photo": "/img/1.jpg", "features": ["Brass", "Dimmable"]}
    learned = web.learn("v", [{"url": ONE, **example}])
    assert learned.rows == [(ONE, "Desk lamp", "4.50", "http://shop.test/img/1.jpg", '["Brass","Dimmable"]')]
    assert read(web, TWO) == ("Floor lamp", "1,200.00", "http://shop.test/img/2.jpg", '["Tall","Oak","Heavy"]')
    assert [url for url in server.requested if "/item/" in url] == [ONE, TWO]


def test_a_view_is_stored_and_binds_through_a_join(connect, server):
    with connect() as web:
        web.learn("v", [{"url": ONE, "name": "Desk lamp"}])
    server.pages["http://shop.test/"] = "<a href=item/2>2</a><a href=item/3>3</a>"
    sql = "SELECT name FROM link l JOIN v ON v.url = l.dest_url WHERE l.source_url = 'shop.test' ORDER BY 1"
    assert connect().execute(sql).fetchall() == [("Floor lamp",), ("Lantern",)]


def test_a_missing_field_is_null_with_a_notice(web, caplog):
    web.learn("v", [{"url": ONE, "price": "4.50"}])
    assert read(web, THREE) == (None,)  # not the price in the sidebar
    assert caplog.messages == [f"{THREE}: nothing matched the field 'price'"]


def test_a_page_that_fails_has_no_row_and_one_notice(web, caplog):
    web.learn("v", [{"url": ONE, "price": "4.50"}])
    assert web.execute("SELECT * FROM v WHERE url = 'shop.test/none'").fetchall() == []
    assert len(caplog.messages) == 1 and "404" in caplog.text


def test_a_page_is_parsed_once_for_all_fields(web):
    web.learn("v", [{"url": ONE, "name": "Desk lamp", "price": "4.50", "features": ["Brass", "Dimmable"]}])
    fragments.parse_fragment.cache_clear()
    assert len(web.execute("SELECT * FROM v WHERE url IN (?, ?, ?)", [ONE, TWO, THREE]).fetchall()) == 3
    assert fragments.parse_fragment.cache_info().misses == 3


def json_ld(**members):
    return f'<script type="application/ld+json">{json.dumps({"@type": "Product", **members})}</script><p>A thing'


# The example page, its value, another page, and the value there.
CASES = {
    "row heading": (
        "<table><tr><th>Size<td>S<tr><th>Weight<td>2 kg</table>", "2 kg",
        "<table><tr><th>Weight<td>5 kg<tr><th>Size<td>L</table>", "5 kg",
    ),
    "absent row": (
        "<table><tr><td>Size<td>S<tr><td>Weight<td>2 kg</table>", "2 kg",
        "<table><tr><td>Size<td>L<tr><td>Colour<td>Red</table>", None,
    ),
    "first row": (
        "<dl><dt>Size<dd>S<dt>Weight<dd>2 kg</dl>", "S", "<dl><dt>Colour<dd>Red<dt>Size<dd>L</dl>", "L",
    ),
    "bare text after a label": (
        "<p><b>Port:</b> Oban<br><b>Isle:</b>&nbsp;Mull\n<br><b>Sea:</b> Irish", "Mull",
        "<p><b>Isle:</b>&nbsp;Skye <br><b>Port:</b> Uig", "Skye",
    ),
    "label in the same text": (
        "<ul><li>Size: S<li>Colour: deep red</ul>", "deep red", "<ul><li>Colour: blue<li>Fit: slim</ul>", "blue",
    ),
    "label with quotes": (
        "<dl><dt>a<dd>1<dt>It's \"x\"<dd>2</dl>", "2", "<dl><dt>It's \"x\"<dd>3<dt>a<dd>4</dl>", "3",
    ),
    "number in a sentence": (
        "<p class=stock>In stock (22 available)", "22", "<p class=stock>In stock (1,003 available)", "1,003",
    ),
    "the page's own id": (
        "<p>Hi<div class=post id=post-812><p id=by-812>Ann</div>", "Ann",
        "<p>Hi<div class=post id=post-9><p id=by-9>Bo</div>", "Bo",
    ),
    "class that repeats the value": (
        "<p>x<p class='acme maker'>Acme", "Acme", "<p>x<p class='zeta maker'>Zeta", "Zeta",
    ),
    "id made from the headline": (
        "<h1>Desk lamp</h1><div class=row id=desk-lamp><b>4</b></div><b>9</b>", "4",
        "<h1>Old rug</h1><b>9</b><div class=row id=old-rug><b>7</b></div>", "7",
    ),
    "list of one": (
        "<div class=x><ul><li>a</ul></div><p>.", ["a"], "<div class=x><ul><li>b<li>c</ul></div><p>.", '["b","c"]',
    ),
    "after a dash": ("<p class=line>ABORT — stop it", "stop it", "<p class=line>BEGIN — start it", "start it"),
    "CSS module": (
        "<p>x<p class=Card_maker__a8Xk2>Acme", "Acme", "<p>x<p class=Card_maker__Zq71b>Zeta", "Zeta",
    ),
    "meta tag": ("<meta property=og:sku content=A-1><p>x", "A-1", "<meta property=og:sku content=B-2><p>x", "B-2"),
    "attribute": (
        "<time datetime=2020-05-01>May Day</time>", "2020-05-01", "<time datetime=2021-01-02>Then</time>", "2021-01-02",
    ),
    "class as a value": (
        "<p class='stars Three'></p>Hi", "Three", "<p class='stars One'></p>Hi", "One",
    ),
    "links under a base": (
        "<base href=/a/><p class=docs><a href=1>x</a><a href=2>y</a>", ["http://shop.test/a/1", "http://shop.test/a/2"],
        "<base href=/b/><p class=docs><a href=3>x</a>", '["http://shop.test/b/3"]',
    ),
    "list of two kinds": (
        "<p>x<div><b class=part>A</b><i>no</i><p class=step>b</div>", ["A", "b"],
        "<div><p class=step>c</p><i>no</i><b class=part>D</b></div><p>x", '["c","D"]',
    ),
    "JSON-LD": (json_ld(offers={"price": "4.50"}), "4.50", json_ld(sku="x", offers={"price": 7}), "7"),
    "JSON-LD list": (
        json_ld(review=[{"text": "Good"}, {"text": "Bad"}]), ["Good", "Bad"],
        json_ld(review=[{"text": "Fine"}, "stray", {}]), '["Fine"]',
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_rule_holds_on_another_page(web, server, case):
    server.pages[ONE], value, server.pages[TWO], expected = CASES[case]
    ((_, learned),) = web.learn("v", [{"url": ONE, "x": value}]).rows
    assert (learned if isinstance(value, str) else json.loads(learned)) == value
    assert read(web, TWO) == (expected,)


def test_a_second_example_settles_which_place_is_meant(web, server):
    page = "<h1>{}</h1><p class=maker>{}".format
    server.pages.update({ONE: page("Acme", "Acme"), TWO: page("Lamp", "Zeta"), THREE: page("Rug", "Loom")})
    web.learn("v", [{"url": ONE, "title": "Acme"}, {"url": TWO, "title": "Zeta"}])
    assert read(web, THREE) == ("Loom",)


def test_examples_in_two_layouts_give_a_rule_for_each(web, server):
    server.pages.update({ONE: "<i>x</i><b class=usual>4</b>", TWO: "<b>x</b><i class=sale>3</i>"})
    server.pages[THREE] = "<b>y</b><i class=sale>9</i>"
    assert [row[1] for row in web.learn("v", [{"url": ONE, "p": 4}, {"url": TWO, "p": 3}]).rows] == ["4", "3"]
    assert read(web, THREE) == ("9",)


def test_a_second_place_that_names_the_field_stands_in(web, server):
    server.pages[ONE] = "<p class=author>Ann</p><p class=editor>Ann</p><a rel=author>Ann</a>"
    server.pages.update({TWO: "<p class=author>Bo</p><p class=editor>Cy</p>", THREE: "<p class=editor>Cy</p>"})
    web.learn("v", [{"url": ONE, "author": "Ann"}])
    assert [read(web, TWO), read(web, THREE)] == [("Bo",), (None,)]


def test_a_position_is_the_last_resort_and_is_said(web, server, caplog):
    page = "<ul class=trail><li>Home<li>{}<li>Thing</ul>".format
    server.pages.update({ONE: page("Lamps"), TWO: page("Rugs")})
    web.learn("v", [{"url": ONE, "kind": "Lamps"}])
    assert read(web, TWO) == ("Rugs",) and "only by its position" in caplog.text


def test_an_example_may_lack_a_field(web, server):
    server.pages.update({ONE: "<div class=own><b class=price>4</b></div>", TWO: "<p><b class=price>8</b>"})
    web.learn("v", [{"url": ONE, "price": "4"}, {"url": TWO, "price": None}])
    assert [read(web, ONE), read(web, TWO)] == [("4",), (None,)]


def test_the_start_of_a_list_stands_for_all_of_it(web, caplog):
    assert web.learn("v", [{"url": TWO, "features": ["Tall", "Oak"]}]).rows == [(TWO, '["Tall","Oak","Heavy"]')]
    assert "more items than were given" in caplog.text


def test_a_value_that_is_not_there(web, caplog):
    example = {"url": ONE, "name": "Desk lamp", "price": "4.5"}
    with pytest.raises(squeal.DataError, match=r"'4.5' of 'price' is not on .* nearest text is '\$4.50'"):
        web.learn("v", [example])
    assert web.execute("SELECT name FROM sqlite_schema WHERE name = 'v'").fetchall() == []
    web.learn("v", [example], partial=True)
    assert read(web, TWO) == ("Floor lamp", None) and "'price'" in caplog.text


@pytest.mark.parametrize(
    ("examples", "words"),
    [
        ([], "nothing to learn"),
        ([{"name": "Desk lamp"}], "needs a url"),
        ([{"url": ONE, "name": {"a": 1}}], "'name' must be a text"),
        ([{"url": ONE, "name": "x", "Name": "y"}], "another column"),
        ([{"url": ONE, "name": ""}], "no example gives a value for 'name'"),
        ([{"url": ONE, "features": ["Dimmable", "Brass"]}], "in the page's order"),
        ([{"url": "shop.test/none", "name": "x"}], "404"),
        ([{"url": "shop.test/plain", "name": "x"}], "not HTML"),
    ],
)
def test_a_bad_example_is_named(web, server, examples, words):
    server.pages["http://shop.test/plain"] = Reply(b"x", headers={"Content-Type": "text/plain"})
    with pytest.raises(squeal.Error, match=words):
        web.learn("v", examples)


def test_learning_again_replaces_only_a_learned_view(web, caplog):
    web.learn("v", [{"url": ONE, "name": "Desk lamp"}])
    web.learn("V", [{"url": ONE, "price": "4.50"}])
    assert read(web, TWO) == ("1,200.00",) and "replaced" in caplog.text
    web.execute("CREATE TABLE mine AS SELECT 1; CREATE VIEW own AS SELECT 1")
    for name in ("mine", "own", "page"):
        with pytest.raises(squeal.ProgrammingError, match=name):
            web.learn(name, [{"url": ONE, "price": "4.50"}])
    assert web.execute("SELECT * FROM mine, own").fetchall() == [(1, 1)]


def test_names_and_labels_stay_text(web, server):
    page = "<dl><dt>a<dd>1<dt>'); DROP x; --<dd>{}</dl>".format
    server.pages.update({ONE: page("it's"), TWO: page("fine")})
    field = "a\"b' --"
    assert web.learn('my "view"', [{"url": ONE, field: "it's", "contents": "1"}]).columns == ["url", field, "contents"]
    assert read(web, TWO, '"my ""view"""') == ("fine", "1")


def test_the_command(cli):
    words = [
        "learn",
        "v",
        ONE,
        "price=4.50",
        "features=Brass",
        "features=Dimmable",
        THREE,
        "price=",
        'features=["Tin"]',
    ]
    status, rows, _ = cli(*words, "--format", "csv")
    assert status == 0 and rows.splitlines()[2] == f'{THREE},,"[""Tin""]"'
    assert cli("query", "--format", "csv", cli(*words, "--sql", "--save", "w")[1])[1] == rows
    for view in "vw":
        assert "1,200.00" in cli("query", f"SELECT price FROM {view} WHERE url = '{TWO}'")[1]
    assert "quote a value with spaces" in cli("learn", "v", ONE, "name=Desk", "lamp")[2]


def test_the_command_says_how_to_compare_the_amounts_that_it_gives_as_text(cli):
    _, _, err = cli("learn", "v", ONE, "name=Desk lamp", "unit price=4.50")
    assert 'made the view v; it gives text, so to compare or sort write number("unit price")\n' in err
    sql = f"SELECT name FROM v WHERE url IN ('{ONE}', '{TWO}') AND number(\"unit price\") > 100"
    assert cli("query", sql)[1].splitlines() == ["name", "Floor lamp"]
    assert "made the view w\n" in cli("learn", "w", ONE, "name=Desk lamp")[2]


def test_an_example_that_scripts_draw_leads_to_the_flag_for_that(cli, server):
    server.pages[ONE] = "<div id=app></div><script src=app.js></script>"
    status, _, err = cli("learn", "v", ONE, "price=4.50")
    assert status == 2 and "--render auto" in err
