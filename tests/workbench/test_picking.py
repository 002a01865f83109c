"""From a click in a stored page to a query, without a browser."""

import re

import pytest

from squeal.document import read_html
from squeal.document.preview import preview
from tests.server import Reply, redirect


def cards(names):
    return "".join(
        f'<div class="card"><img data-src="{name}.png" src="data:,"><h3><a href="{name}.html">{name}</a></h3>'
        + (f'<span class="price">${len(name)},000.50</span>' if len(name) != 3 else "")
        + f"<span>by {name} Ltd</span></div>"
        for name in names
    )


def rows_for(web, url, *texts, all_pages=False, may_find_list=True):
    """Click the elements that start with these texts, and return the columns and the rows."""
    web.execute("SELECT 1 FROM page WHERE url = ?", [url])
    html, records, fields = web.preview(url).html, None, []
    for text in texts:
        pattern = r'<img [^>]*data-squeal="(\d+)"' if text == "img" else rf'data-squeal="(\d+)"[^>]*>{re.escape(text)}'
        records, found = web.fields_at(url, int(re.search(pattern, html)[1]), records, may_find_list)
        fields += found
    return web.picked(url, records, fields, all_pages=all_pages)[:2]


def test_cards_keep_their_own_values_on_every_page(server, web):
    server.pages |= {
        "http://a.test/lamps": redirect("http://a.test/lamps/", 301),
        "http://a.test/lamps/": f'<h1>Lamps</h1>{cards(["Desk", "Arc", "Floor"])}<a rel="next" href="?page=2">Next</a>',
        "http://a.test/lamps/?page=2": f"<h1>More</h1>{cards(['Wall'])}",
    }
    columns, rows = rows_for(web, "a.test/lamps", "Lamps", "Floor", "$4", "img", all_pages=True)
    assert columns == ["title", "title_2", "title_url", "price", "image"]
    assert rows[0] == ("Lamps", "Desk", "http://a.test/lamps/Desk.html", 4000.5, "http://a.test/lamps/Desk.png")
    assert [(row[0], row[1], row[3]) for row in rows[1:]] == [
        ("Lamps", "Arc", None),
        ("Lamps", "Floor", 5000.5),
        ("More", "Wall", 4000.5),
    ]


def test_a_cell_is_named_by_its_heading(server, web):
    towns = "".join(f"<tr><td>Town {n}<td>{n} March 2020<td>{n}00" for n in range(1, 5))
    server.pages["http://a.test/"] = f"<table><tr><th>Name<th>Founded<th>People{towns}</table>"
    columns, rows = rows_for(web, "a.test", "300", "2 March")
    assert (columns, rows[0], len(rows)) == (["people", "founded"], (100, "2020-03-01"), 4)


def test_a_heading_may_span_columns_or_be_missing_in_the_corner(server, web):
    clubs = "".join(f"<tr><td>{n}.<td>Club {n}<td>C{n}<td>{n}00" for n in range(1, 5))
    server.pages["http://a.test/"] = f"<table><tr><td><th colspan=2>Club<th>Points{clubs}</table>"
    assert rows_for(web, "a.test", "Club 2", "300")[0] == ["club", "points"]


def test_a_column_is_named_for_what_it_holds(server, web):
    server.pages["http://a.test/"] = "".join(
        f'<article class="post status-publish"><h2><a itemprop=url href=/{n}>Part {word}: more</a></h2><p>Words {n}</p>'
        f"<ul class=stats><li>Replies: {n}<li>Views: {n}0</ul></article>"
        for n, word in enumerate(["one", "two", "three", "four"])
    )
    columns, _ = rows_for(web, "a.test", "Part two", "Words 1", "Replies: 1", "Views: 1")
    assert columns == ["title", "title_url", "text", "replies", "views"]


def test_a_list_beside_the_main_one_and_a_page_as_one_row(server, web):
    aside = "".join(f"<li><b>Tag {n}</b>" for n in range(3))
    names = ["Desk", "Arc", "Floor", "Wall", "Spot"]
    server.pages["http://a.test/"] = f'<base href="/x/"><main>{cards(names)}</main><aside><ul>{aside}</ul></aside>'
    assert rows_for(web, "a.test", "Tag 1")[1] == [("Tag 0",), ("Tag 1",), ("Tag 2",)]
    assert rows_for(web, "a.test", "Floor", may_find_list=False)[1] == [("Floor", "http://a.test/x/Floor.html")]


def test_a_preview_names_no_address():
    page = """<base href="//x.test"><meta http-equiv=refresh content="0;url=//x.test">
        <link rel=preconnect href=//x.test>
        <style>@import "//x.test"; p { background: URL( //x.test ) }</style><script src=//x.test>x.test</script>
        <body background=//x.test onload="x.test"><a href=//x.test ping=//x.test>words</a><iframe src=//x.test></iframe>
        <img src=//x.test srcset=//x.test><video poster=//x.test><source src=//x.test></video>
        <object data=//x.test></object>
        <svg><image xlink:href=//x.test /><a><set attributeName=href to=//x.test /></a></svg><!-- x.test -->
        <form action=//x.test><input type=image src=//x.test formaction=//x.test></form>
        <p style="cursor: url(//x.test)">"""
    html = preview(read_html(page, "http://a.test/"), {})
    assert ("x.test" in html, ">words</a>" in html) == (False, True)


def test_a_preview_has_the_styles_and_pictures_that_are_stored(server, web):
    server.pages |= {
        "http://a.test/": '<link rel=stylesheet href=a.css><p>Hi<img src=a.png><img src="gone.png">',
        "http://a.test/a.css": Reply("p > b { color: red } </style><i>", headers={"Content-Type": "text/css"}),
        "http://a.test/a.png": Reply(b"\x89PNG\r\n\x1a\n\0", headers={"Content-Type": "image/png"}),
    }
    web.execute("SELECT 1 FROM page WHERE url = 'a.test'")
    assert web.preview("a.test").missing_files == 3
    web.fetch_files("a.test")
    html, _, missing = web.preview("a.test")
    assert ("p > b { color: red }" in html, "<i>" in html, 'src="data:image/png;' in html, missing) == (
        True,
        False,
        True,
        0,
    )


def test_what_cannot_be_shown_says_why(server, web):
    server.pages["http://a.test/notes"] = Reply("<b>plain</b>", headers={"Content-Type": "text/plain"})
    web.execute("SELECT 1 FROM page WHERE url IN ('a.test/notes', 'a.test/gone')")
    assert "&lt;b&gt;plain" in web.preview("a.test/notes").html
    with pytest.raises(Exception, match="no elements to click"):
        web.fields_at("a.test/notes", 1, None, True)
    with pytest.raises(Exception, match="no copy of"):
        web.preview("a.test/gone")


def test_a_short_list_wins_over_the_more_numerous_boxes_around_it(server, web):
    albums = "".join(f'<div class="album"><h2>Album {n}</h2></div>' for n in range(3))
    boxes = "".join(f'<div class="box">{inside}</div>' for inside in ("Log in", albums, "Search", "Share"))
    server.pages["http://a.test/"] = (
        f"<header>{boxes}</header><main>{cards(['Desk', 'Arc', 'Floor', 'Wall'] * 3)}</main>"
    )
    assert rows_for(web, "a.test", "Album 1")[1] == [(f"Album {n}",) for n in range(3)]
