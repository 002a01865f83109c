"""`squeal table` and `squeal extract`."""

import pytest

import squeal
from squeal.document.tables import tables_of_cells
from tests.server import Reply

URL = "http://a.test/"
TOWNS = """
<table class=navbox><tr><th>A<th>B<th>C<tr><td>1<td>2<td>3<tr><td>1<td>2<td>3<tr><td>4<td>5<td>6</table>
<table><tr><td><a href=/>Home</a><td><h1>Towns</h1>
<table><caption>Largest towns</caption>
<tr><th rowspan=2>Town
<th colspan=2>People<sup><a href=#n2>[2]</a></sup><th rowspan=2>Code<th rowspan=2>Area (km<sup>2</sup>)
<tr><th>2010<th>2020
<tr><td>Alby<sup><a href=#n1>[1]</a></sup><td><span style="display:none">0001250</span>1,250<td>1,300†<td>007<td>4.5
<tr><th rowspan=2>Town<th colspan=2>People<th rowspan=2>Code<th rowspan=2>Area (km<sup>2</sup>)
<tr><th>2010<th>2020
<tr><td>Borg<sup>3</sup><td>—<td>980[a]<td>112<td>12
<tr><td colspan=5>Source: the census
</table></table>
<h2>Rivers</h2><table><tr><th>River<th>Length<tr><td>Ume<td>470</table>
"""


def table_of(*rows):
    head, *body = rows
    lines = ["<tr>" + "".join(f"<th>{text}" for text in head)]
    lines += ["<tr>" + "".join(f"<td>{text}" for text in row) for row in body]
    return f"<table>{''.join(lines)}</table>"


def test_the_main_table_has_its_own_names_and_numbers(web, server):
    server.pages[URL] = TOWNS
    found = web.table(URL)
    assert found.columns == ["Town", "People / 2010", "People / 2020", "Code", "Area (km²)"]
    assert found.rows == [("Alby", 1250, 1300, "007", 4.5), ("Borg", None, 980, "112", 12)]


def test_other_tables_are_listed_and_chosen(cli, server):
    server.pages[URL] = TOWNS
    assert "4,0,1,Rivers" in cli("table", URL, "--list")[1].replace("False", "0").replace("false", "0")
    for choice in ("4", "rivers", "length"):
        _, out, err = cli("table", URL, "--table", choice)
        assert out.split() == ["River,Length", "Ume,470"], err
    status, _, err = cli("table", URL, "--table", "9")
    assert status and "no table '9'" in err


def test_a_page_with_only_layout_says_so(cli, server):
    server.pages[URL] = "<table><tr><td><a href=/a>A</a><td><a href=/b>B</a><tr><td><a href=/c>C</a><td></table>"
    status, out, err = cli("table", URL, "--save", "t")
    assert (status, out) == (0, "")
    assert "for layout" in err and "the view t was not made" in err


@pytest.mark.parametrize(
    ("texts", "values", "notice"),
    [
        (["1.234", "12,5"], [1234, 12.5], ""),
        (["1.234", "12.5"], [1.234, 12.5], ""),
        (["1.234", "2.345"], [1.234, 2.345], "was read as 1.234"),
        (["$5", "($1,200.50)", "–"], [5, -1200.5, None], ""),
        (["5", "n/a"], [5, None], "has null for"),
        (["5 kg", "7 kg"], [5, 7], "without 'kg'"),
        (["Rent: $5/month", "Rent: $7/month"], [5, 7], "without"),
        (["USD $5", "USD $7"], [5, 7], ""),
        (["Card $5", "Card $7"], None, ""),
        (["1,5", "1.5"], None, "not all in one notation"),
        (["$5", "€5"], None, "both $ and €"),
        (["5", "6", "about 7"], None, "because of"),
        (["5", "6", "10⁴"], None, "because of"),
        (["007", "12"], None, ""),
        (["(1999)", "(2004)"], None, ""),
        (["2 March", "5 March"], None, ""),
        (["12345678901234567890123", "1"], None, ""),
    ],
)
def test_a_column_is_numeric_only_if_nothing_is_lost_unsaid(web, server, caplog, texts, values, notice):
    server.pages[URL] = table_of(["Name", "Value"], *(["x", text] for text in texts))
    assert [value for _, value in web.table(URL).rows] == (values or texts)
    assert notice in caplog.text if notice else not caplog.text


def test_other_columns_and_then_the_language_settle_the_decimal_mark(web, server):
    server.pages[URL] = table_of(["a", "b"], ["1.234", "0,5"])
    server.pages[URL + "de"] = "<html lang=de>" + table_of(["a", "b"], ["1.234", "x"])
    assert web.table(URL).rows == [(1234, 0.5)]
    assert web.table(URL + "de").rows == [(1234, "x")]


@pytest.mark.parametrize(
    ("html", "columns", "rows"),
    [
        ("<tr><td><b>A</b><td><b>B</b><tr><td>x<td>y", ["A", "B"], [("x", "y")]),
        ("<tr><td>A<td>B<tr><td>x<td>1<tr><td>y<td>2", ["A", "B"], [("x", 1), ("y", 2)]),
        ("<tr><td>A<td>2020<tr><td>x<td>1<tr><td>y<td>2", ["A", "2020"], [("x", 1), ("y", 2)]),
        ("<tr><td>w<td>0<tr><td>x<td>1<tr><td>y<td>2", ["column_1", "column_2"], [("w", 0), ("x", 1), ("y", 2)]),
        ("<tr class=top><td>A<td>B" + "<tr><td>x<td>y" * 3, ["A", "B"], [("x", "y")] * 3),
        (
            "<tr><th colspan=2>A<th>C<tr><td>a<td>b<td>" + "<tr><td>1<td>2<td>3" * 2,
            ["A / a", "A / b", "C"],
            [(1, 2, 3)] * 2,
        ),
        ("<tr><td><td>A<td>B<tr><td>x<td>y<td>z", ["column_1", "A", "B"], [("x", "y", "z")]),
        ("<tr><th>Born<td>Alby<tr><th>Died<td>Borg", ["column_1", "column_2"], [("Born", "Alby"), ("Died", "Borg")]),
        ("<tr><th colspan=2>Title<tr><th>A<th>B<tr><td>x<td><code>-</code>", ["A", "B"], [("x", "-")]),
        ("<tr><th>A<th>B<tr><th colspan=2>North<tr><td>x<td>1", ["A", "B", "section"], [("x", 1, "North")]),
        ("<tr><th colspan=2>A<th>B<th><tr><td colspan=2>x<td>1<td><img src=a>", ["A", "B"], [("x", 1)]),
    ],
)
def test_headers_are_found_however_they_are_written(web, server, html, columns, rows):
    server.pages[URL] = f"<table>{html}</table>"
    assert web.table(URL)[:2] == (columns, rows)


def test_any_heading_survives_the_query_and_the_view(cli, server):
    headings = [
        "it's",
        'a "b"',
        "$ each",
        "[x]",
        "2020",
        "1",
        "a.b",
        "a\\b",
        "Group",
        "url",
        "URL",
        "url",
        "{}",
        "?",
        "r",
    ]
    server.pages[URL] = table_of(headings, range(1, len(headings) + 1))
    rows = cli("table", URL, "--save", "my table")[1]
    assert rows.splitlines()[1] == ",".join(map(str, range(1, len(headings) + 1)))
    assert cli("query", cli("table", URL, "--sql")[1])[1] == rows
    assert cli("query", 'SELECT * FROM "my table"')[1] == rows


def test_saving_never_overwrites(web, server):
    server.pages[URL] = TOWNS
    web.execute("CREATE TABLE mine (a)")
    web.table(URL, save="towns")
    web.table(URL, save="towns")
    for name, words in {"towns": "DROP VIEW towns", "mine": "name of a table", "Link": "name of a table"}.items():
        with pytest.raises(squeal.ProgrammingError, match=words):
            web.table(URL, 4, save=name)
    assert web.execute("SELECT town FROM towns").fetchall() == [("Alby",), ("Borg",)]


def test_a_table_is_followed_through_its_pages_wherever_it_stands(cli, server):
    advert = table_of(["Offer", "Price"], ["a", 1], ["b", 2])
    server.pages[URL] = table_of(["Town", "People"], ["Alby", "1.250"]) + "<a rel=next href=/2>Next</a>"
    server.pages[URL + "2"] = advert + table_of(["Town", "People", "Note"], ["Borg", "1.000.000", "new"])
    _, out, _ = cli("table", URL, "--all-pages", "--max-age", "0")
    assert out.split() == ["Town,People,Note", "Alby,1250,", "Borg,1000000,new"]
    assert [url for url in server.requested if "robots" not in url] == [URL, URL + "2"]


def test_a_type_that_has_only_cells_has_tables():
    (table,) = tables_of_cells([(1, 1, 1, "a", "x"), (1, 1, 2, None, "-"), (1, 2, 2, None, "5")])
    assert (table.headings, table.rows) == (["a", "column_2"], [["x", None], [None, "5"]])


def shop_page(page):
    def card(n):
        price = f'<span class="price">${n},000.50</span>' if n % 4 else ""
        badge = '<span class="badge">Sale</span>' if page == 3 and n % 2 else ""
        return f'<li class="product"><h3><a href="lamp/{n}">Lamp {n}</a></h3>{price}{badge}</li>'

    cards = "".join(map(card, range(page * 6 - 5, min(page * 6, 19) + 1)))
    pager = f'<a rel="next" href="/?page={page + 1}">Next</a>' if page < 4 else ""
    return f'<nav><a href="/">Home</a></nav><main><h1>Lamps</h1><ul class="products">{cards}</ul>{pager}</main>'


def test_a_paged_shop_with_gaps_becomes_one_table(cli, server):
    pages = {URL + (f"?page={page}" if page > 1 else ""): shop_page(page) for page in range(1, 5)}
    server.pages.update(pages)
    _, out, _ = cli("extract", URL, "--all-pages", "--max-age", "0", "--save", "lamps")
    assert [url for url in server.requested if "robots" not in url] == list(pages)
    header, *lines = out.splitlines()
    assert header.split(",")[2:] == ["price", "badge"]
    assert lines == [
        f"Lamp {n},{URL}lamp/{n},{n * 1000 + 0.5 if n % 4 else ''},{'Sale' if n in (13, 15, 17) else ''}"
        for n in range(1, 20)
    ]
    assert cli("query", cli("extract", URL, "--all-pages", "--sql")[1])[1] == out
    assert cli("query", "SELECT * FROM lamps")[1] == out


def test_a_selector_chooses_the_list(web, server):
    server.pages[URL] = shop_page(1) + "<p class=tip><b>Dust</b> <i>3</i><p class=tip><b>Wipe</b> <i>4</i>"
    assert web.extract(URL, "p.tip").rows == [("Dust", 3), ("Wipe", 4)]
    with pytest.raises(squeal.ProgrammingError, match="'p >' is not a CSS selector"):
        web.extract(URL, "p >")


def test_a_field_of_dates_is_typed_and_a_next_page_is_mentioned(web, server, caplog):
    posts = "".join(f"<p><b>{n} March 2024</b> <i>Fair of {n} May 2024</i>" for n in (1, 2))
    server.pages[URL] = posts + "<div><a rel=next href=/2>Next</a></div>"
    assert web.extract(URL, "p").rows == [("2024-03-01", "Fair of 1 May 2024"), ("2024-03-02", "Fair of 2 May 2024")]
    assert "--all-pages" in caplog.text


@pytest.mark.parametrize(
    ("html", "columns", "rows"),
    [
        ("<tr><td>Name<td>Seat<td>Party<tr><td>a<td>b<td>c", ["Name", "Seat", "Party"], [("a", "b", "c")]),
        ("<tr><td>Name<td>Ann<tr><td>Seat<td>Alby", ["column_1", "column_2"], [("Name", "Ann"), ("Seat", "Alby")]),
        ("<tr><td>Town<td>People<tr><td>Alby<td>1,250", ["Town", "People"], [("Alby", 1250)]),
        ("<tr><td>War<td>Began<tr><td>a<td>1914<tr><td>b<td>–", ["War", "Began"], [("a", 1914), ("b", None)]),
        ("<tr><th>A<th>B</table><table><tr><td>x<td>y<tr><td>z<td>w", ["A", "B"], [("x", "y"), ("z", "w")]),
        ("<tr><th>A<th>B<tr><td style='display: none'>17<td>x<td>1", ["A", "B"], [("x", 1)]),
        ("<tr><th>A<th>B<tr><td style='visibility: hidden'><td>1", ["A", "B"], [(None, 1)]),
        ("<tr><th>A<th>B<tr><td>12<br>345<td>12 345", ["A", "B"], [("12; 345", 12345)]),
        ("<tr><th><img alt=Gold><th>B<tr><td><img alt=Yes><td><img alt=flag> Peru", ["Gold", "B"], [("Yes", "Peru")]),
        ("<tr><th>A<th>B<tr><td><input value=3><td><input type=checkbox checked>", ["A", "B"], [(3, "✓")]),
        ("<tr><th>A<th>B<tr><td>▼ 3.5<td>:<tr><td>▲ 1<td>2", ["A", "B"], [("▼ 3.5", None), ("▲ 1", 2)]),
    ],
)
def test_a_table_reads_as_it_looks(web, server, html, columns, rows):
    server.pages[URL] = f"<table>{html}</table>"
    assert web.table(URL)[:2] == (columns, rows)


def test_a_printed_query_finds_a_heading_with_control_characters(cli, server):
    server.pages[URL] = table_of(["a\x1b[2J", "b"], [1, 2])
    assert cli("query", cli("table", URL, "--sql")[1])[1].splitlines()[1] == "1,2"


def test_a_table_that_is_too_wide_says_what_to_do(web, server):
    server.pages[URL] = table_of([f"c{n}" for n in range(2001)], range(2001))
    with pytest.raises(squeal.ProgrammingError, match=r"2,001 columns.*table_row"):
        web.table(URL)


@pytest.mark.parametrize("selector", ["", " AND selector = 'div.p-4'"])
def test_a_field_keeps_its_column_on_pages_that_lack_the_one_before_it(web, server, selector):
    def cards(numbers):
        def card(n):
            maker = f"<p>Made by {'ABC'[n % 3]}</p>" if n in (1, 2, 4, 5) else ""
            return f"<div class=p-4><a href=/{n}>Lamp number {n}</a>{maker}<p>{n + 2} reviews</p></div>"

        return f"<main><div class=grid>{''.join(map(card, numbers))}</div></main>"

    server.pages[URL] = cards(range(6)) + "<a rel=next href=/last>Next</a>"
    server.pages[URL + "last"] = cards([6])
    found = web.extract(URL, all_pages=True)
    assert found.rows[5:] == [
        ("Lamp number 5", URL + "5", "Made by C", "7 reviews"),
        ("Lamp number 6", URL + "6", None, "8 reviews"),
    ]
    query = f"SELECT fields ->> ? FROM aligned_record WHERE url = ? AND first_url = ?{selector}"
    assert web.execute(query, (found.columns[-1], URL + "last", URL)).fetchall() == [("8 reviews",)]


def test_a_pager_that_cannot_be_followed_is_not_passed_over_in_silence(cli, server):
    server.pages[URL] = table_of(["a", "b"], [1, 2]) + "<a href='javascript:turn(2)'>Next</a>"
    assert "only this page was read" in cli("table", URL, "--all-pages")[2]


def test_a_saved_table_tells_of_a_renamed_heading_but_not_of_an_empty_cell(cli, server):
    server.pages[URL] = table_of(["Town", "People"], ["[]", 1], ["Borg", ""])
    cli("table", URL, "--save", "towns")
    _, out, err = cli("query", "SELECT * FROM towns")
    assert out.split() == ["Town,People", "[],1", "Borg,"] and "nothing matched" not in err
    server.pages[URL] = table_of(["Town", "Inhabitants"], ["Alby", 1], ["Borg", 2])
    assert "nothing matched the field 'People'" in cli("query", "SELECT * FROM towns", "--max-age", "0")[2]


@pytest.mark.parametrize("options", [(), ("--all-pages",)])
def test_a_saved_list_tells_of_a_renamed_field(cli, server, options):
    cards = (f"<li><h3><a href=/{n}>Lamp {n}</a></h3><span class=price>${n}.50</span>" for n in range(1, 7))
    server.pages[URL] = page = f"<ul class=products>{''.join(cards)}</ul>"
    cli("extract", URL, "--save", "lamps", *options)
    assert "nothing matched" not in cli("query", "SELECT * FROM lamps")[2]
    server.pages[URL] = page.replace("<span class=price>$", "<span class=colour>shade ")
    assert "nothing matched the field 'price'" in cli("query", "SELECT * FROM lamps", "--max-age", "0")[2]


@pytest.mark.parametrize("options", [("--save", "t"), ("--table", "1"), ("--sql",), ("--all-pages",)])
def test_listing_tables_refuses_options_that_it_would_ignore(cli, options):
    status, _, err = cli("table", URL, "--list", *options)
    assert status and f"cannot go with {options[0]}" in err


@pytest.mark.parametrize(("command", "name"), [("extract", "record"), ("table", "table_row")])
def test_a_table_of_the_users_that_hides_the_relation_is_named(cli, command, name):
    cli("query", f"CREATE TABLE {name} (x)")
    status, _, err = cli(command, "a.test")
    assert status == 2 and f"your own {name} hides the built-in table" in err


def test_records_are_not_read_from_a_table_of_the_users(web):
    web.execute("CREATE TABLE record (url, position, text, html, link_url, fields)")
    with pytest.raises(squeal.ProgrammingError, match="your own record hides"):
        web.records(URL)


def test_records_without_fields_give_their_text(cli, server):
    server.pages[URL] = "<p>Sold out</p>" * 3
    status, out, err = cli("extract", URL, "--selector", "p")
    assert (status, out.splitlines()) == (0, ["text", "Sold out", "Sold out", "Sold out"]), err
    assert "no fields" in err


def test_an_empty_key_of_json_is_a_column(web, server):
    server.pages[URL] = Reply(body=b'[{"": 1, "a": 2}, {"": 3, "a": 4}]', headers={"Content-Type": "application/json"})
    assert web.extract(URL).rows == [(1, 2), (3, 4)]
    assert web.extract(URL, save="kept").rows == list(web.execute("SELECT * FROM kept"))


@pytest.mark.parametrize(
    "utility",
    ["items-start", "self-end", "sticky", "pointer-events-none", "not-prose", "user-select-none", "border-brand"],
)
def test_a_utility_class_does_not_name_a_column(web, server, utility):
    def columns(classes):
        item = '<li><h2>{0}</h2><div class="{1}">Grown near {0} by hand</div></li>'
        url = URL + classes
        server.pages[url] = (
            f"<ul>{''.join(item.format(town, classes) for town in ('Alby', 'Borg', 'Ume', 'Lund'))}</ul>"
        )
        return web.extract(url).columns

    assert columns(utility) == columns("flex")
