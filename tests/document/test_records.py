import json

import pytest

from squeal import ProgrammingError
from squeal.document.html import HtmlDocument

URL = "http://shop.test/list/"
MENU = "".join(f"<li><a href='/d{n}'>Department number {n}</a></li>" for n in range(30))
PAGER = "<ul class='pager'>" + "".join(f"<li><a href='?p={n}'>{n}</a></li>" for n in range(1, 9)) + "</ul>"
PROSE = "The river rose through the night, and by morning the lower town had been cut off from the rest of the valley. "


def page(main):
    return f"<nav><ul>{MENU}</ul></nav><h1>Things</h1>{main}{PAGER}<footer><ul>{MENU}</ul></footer>"


def listing(main, selector=None):
    document = HtmlDocument(URL, page(main).encode(), "UTF-8")
    found = document.listing(selector)
    if found:
        assert document.listing(found.selector).records == found.records
    return found


def fields(main, selector=None):
    return [record.fields for record in listing(main, selector).records]


def each(template, count=8):
    return "".join(template(n) if callable(template) else template.format(n=n) for n in range(1, count + 1))


def card(n, price=None, badge=""):
    price = f"<p class='product-price mt-2'>${n}.50</p>" if price is None else price
    return (
        f"<div class='product'>{badge}<a href='p{n}'><img src='data:,' data-src='/{n}.jpg'></a>"
        f"<h3><a href='p{n}'>Kettle {n}</a></h3>{price}<span class='brand'>Maker {n}</span><button>Buy</button></div>"
    )


def kettle(n, **others):
    own = {"title": f"Kettle {n}", "link": f"{URL}p{n}", "image": f"http://shop.test/{n}.jpg", "brand": f"Maker {n}"}
    return {**own, "price": f"${n}.50", **others}


KETTLES = [kettle(n) for n in range(1, 9)]


def test_cards_are_found_and_their_fields_named():
    found = listing(each(card))
    assert found.selector == "div.product"
    assert [record.fields for record in found.records] == KETTLES
    assert found.records[1].link_url == f"{URL}p2"


def test_a_missing_field_is_null():
    found = fields(each(lambda n: card(n, price="" if n % 4 == 1 else None)))
    assert found == [kettle(n, price=None) if n % 4 == 1 else kettle(n) for n in range(1, 9)]


def test_fields_without_classes_are_told_apart_by_their_values():
    def item(n):
        price = f"<span>£{n}.00</span>" * (n % 3 > 0)
        return f"<li><a href='p{n}'>Book {n}</a> {price} <span>2024-03-0{n}</span></li>"

    found = fields(f"<ul>{each(item)}</ul>")
    assert found[2] == {"title": "Book 3", "link": f"{URL}p3", "price": None, "date": "2024-03-03"}
    assert found[3]["price"] == "£4.00"


@pytest.mark.parametrize(
    "sale",
    [
        "<p class='product-price'><del>$9.00</del> $3.50</p>",
        "<p class='product-price'><del>$9.00</del> <ins>$3.50</ins></p>",
        "<p class='product-price'><span class='was'>$9.00</span><span class='now'>$3.50</span></p>",
        "<p class='product-price old'>$9.00</p><p class='product-price sale'>$3.50</p>",
    ],
)
def test_a_sale_shifts_and_renames_nothing(sale):
    found = fields(each(lambda n: card(n, sale, "<span class='badge'>Sale</span>") if n == 3 else card(n)))
    assert found[2].items() >= kettle(3, old_price="$9.00", badge="Sale").items()
    assert found[3].items() >= kettle(4, old_price=None, badge=None).items()


def test_a_price_in_parts_is_one_value():
    found = fields(each(lambda n: card(n, f"<p class='price'><span>$</span><span>{n}</span><sup>50</sup></p>")))
    assert found == KETTLES


@pytest.mark.parametrize(
    "advert",
    [
        "<div class='product ad'><h3><a href='/x'>Win a car</a></h3></div>",
        "<div class='promo'><a href='/x'>Win a car</a></div>",
        "<div class='product'><b>Free delivery</b></div>",
        "<div class='product'></div>",
    ],
)
def test_adverts_are_left_out(advert):
    assert fields(each(lambda n: card(n) + advert * (n % 3 == 0))) == KETTLES


@pytest.mark.parametrize("width", [2, 3, 4, 7])
def test_a_grid_gives_its_cells(width):
    rows = ("".join(map(card, range(first, min(first + width, 9)))) for first in range(1, 9, width))
    assert fields("".join(f"<div class='row'>{row}</div>" for row in rows)) == KETTLES


def test_a_grid_may_be_a_table():
    rows = each(lambda n: f"<tr><td>{card(2 * n - 1)}<td>{card(2 * n)}", 4)
    assert fields(f"<table>{rows}</table>") == KETTLES


def test_table_headers_name_the_fields():
    rows = each(lambda n: f"<tr><td><a href='t{n}'>Town {n}</a><td>{n * 100 if n != 2 else ''}<td>{n}.5")
    found = fields(f"<table><tr><th>Town<th>Population<th>Area (km)</tr>{rows}</table>")
    assert len(found) == 8
    assert found[1] == {"town": "Town 2", "link": f"{URL}t2", "population": None, "area_km": "2.5"}


def test_itemprops_and_labels_name_the_fields():
    def item(n):
        colour = f"<p><b>Colour:</b> shade {n}</p>" * (n != 2)
        return f"<div><h2 itemprop='jobTitle'>Job {n}</h2>{colour}<p><b>Size:</b> {n} m</p><p>Town: T{n}</p></div>"

    assert fields(each(item))[1] == {"job_title": "Job 2", "colour": None, "size": "2 m", "town": "T2"}


def test_any_number_of_tags_is_one_field():
    def item(n):
        tags = each("<a class='tag' href='/t{n}'>t{n}</a> ", n % 4)
        author = f"<span>by <i class='author'>A{n}</i></span>"
        return f"<div class='quote'><q>Saying {n}</q> {author}<div class='tags'>Tags: {tags}</div></div>"

    found = fields(each(item))
    assert [record["tags"] for record in found[:4]] == ["t1", "t1, t2", "t1, t2, t3", None]
    assert found[0]["author"] == "A1"


def test_terms_go_with_their_definitions():
    found = listing("<dl>" + each("<dt>Term {n}</dt><dd>The meaning of term {n}</dd>") + "</dl>")
    assert found.selector == "dl > dt, dl > dt ~ dd"
    assert found.records[7].fields == {"title": "Term 8", "description": "The meaning of term 8"}


def test_a_record_may_be_several_table_rows():
    rows = each(
        "<tr class='story'><td>{n}.<td><a href='s{n}'>A story about {n}</a></tr>"
        "<tr><td><td><span class='score'>{n} points</span> by <a class='user' href='u{n}'>u{n}</a></tr><tr></tr>"
    )
    found = listing(f"<table>{rows}<tr><td><td><a href='?p=2'>More</a></table>").records
    assert [(record.link_url, record.fields["score"]) for record in found] == [
        (f"{URL}s{n}", f"{n} points") for n in range(1, 9)
    ]
    assert "More" not in found[-1].text


def test_a_heading_goes_with_its_paragraphs():
    posts = each(lambda n: f"<h2><a href='n{n}'>News {n}</a></h2>" + f"<p>{n}. {PROSE}</p>" * (1 + n % 2))
    assert [record.text.count("river") for record in listing(posts).records] == [2, 1] * 4


def test_a_plain_list_of_links_is_a_list():
    found = fields("<ul>" + each("<li><a href='r{n}'>Annual report {n}</a></li>") + "</ul>")
    assert found == [{"title": f"Annual report {n}", "link": f"{URL}r{n}"} for n in range(1, 9)]


@pytest.mark.parametrize(
    "main",
    [
        "",
        f"<p>{PROSE}</p>" * 3,
        each(f"<h2>Part {{n}}</h2><p>{PROSE * 2}</p><p>{PROSE}</p>"),
        each(f"<section><h2>Part {{n}}</h2><p>{PROSE * 3}</p><p>{PROSE * 2}</p></section>"),
        f"<article>{f'<p>{PROSE}</p>' * 9}</article><div>{each(card, 3)}</div>",
        f"<p><span>{PROSE}</span></p>" * 9,
        each(lambda n: f"<div class='block'>{f'<p>{PROSE}</p>' * (1 + n % 3)}</div>"),
    ],
    ids=["frame", "paragraphs", "headings", "sections", "teasers", "spans", "chunks"],
)
def test_a_page_without_a_list_has_no_records(main):
    assert listing(main) is None


def test_the_selector_does_not_depend_on_a_state():
    cards = each(lambda n: card(n).replace("'product'", "'in-stock product'"))
    assert listing(cards).selector == "div.product"


def test_deep_nesting_is_no_trouble():
    assert len(fields(each(lambda n: "<div>" * 400 + card(n) + "</div>" * 400), "body > div")) == 8


def test_the_relation_takes_a_selector_or_finds_one(server, web):
    server.pages[URL] = page(each(card))
    rows = web.execute("SELECT position, selector, link_url, fields FROM record WHERE url = ?", [URL]).fetchall()
    assert rows[0][:3] == (1, "div.product", f"{URL}p1")
    assert [json.loads(row[3]) for row in rows] == KETTLES
    chosen = web.execute("SELECT text FROM record WHERE url = ? AND selector = '.pager li'", [URL]).fetchall()
    assert chosen == [(str(n),) for n in range(1, 9)]
    with pytest.raises(ProgrammingError, match=r"'div\[' is not a CSS selector"):
        web.execute("SELECT * FROM record WHERE url = ? AND selector = 'div['", [URL]).fetchall()


def test_a_page_without_a_list_says_so():
    document, warnings = HtmlDocument(URL, page(f"<p>{PROSE}</p>").encode(), "UTF-8"), []
    document.warn = lambda *warning: warnings.append(warning)
    assert (document.listing(), document.listing(".nope")) == (None, None)
    assert warnings == [("no list was found", "no list"), ("nothing matches the selector '.nope'", "empty")]


def test_recommendations_are_not_part_of_the_list():
    others = each(lambda n: card(n + 20), 4)
    assert fields(f"<div>{each(card)}</div><div><h2>You may also like</h2>{others}</div>") == KETTLES


def test_the_blocks_of_a_front_page_are_one_list():
    offers = each(lambda n: f"<li>{card(n + 8).replace('product', 'offer')}</li>", 6)
    body = f"<section>{each(card)}</section><ul class='offers'>{offers}</ul>"
    document = HtmlDocument(URL, body.encode(), "UTF-8")
    assert [record.fields["price"] for record in document.listing().records] == [f"${n}.50" for n in range(1, 15)]
    assert len(listing(body).records) == 8  # with a pager


def test_a_header_row_of_plain_cells_names_the_fields():
    rows = each("<tr><td>Town {n}<td>{n}00")
    assert fields(f"<table><tr><td>Town<td>People</tr>{rows}</table>")[0] == {"town": "Town 1", "people": "100"}


def test_a_restaurants_menu_is_not_navigation():
    dishes = each("<li><b>Dish {n}</b> <i>with {n} beans</i> <span>€{n}.00</span></li>", 5)
    assert fields(f"<ul class='menu'>{dishes}</ul>")[4]["price"] == "€5.00"


def test_a_last_page_may_have_two_records():
    assert fields(each(card, 2)) == KETTLES[:2]


def test_records_from_python(server, web):
    server.pages[URL] = page(each(card))
    assert [record.fields for record in web.records(URL)] == KETTLES
    assert [record.link_url for record in web.records(URL, ".pager a")][:2] == [f"{URL}?p=1", f"{URL}?p=2"]


def test_bare_text_after_a_link_is_a_field():
    found = fields("<ul>" + each(lambda n: f"<li><a href='p{n}'>Cup {n}</a>" + f" - ${n}.00" * (n != 2)) + "</ul>")
    assert [(record["title"], record["price"]) for record in found[:2]] == [("Cup 1", "$1.00"), ("Cup 2", None)]


def test_lines_are_fields():
    found = fields(each("<p><b>Firm {n}</b><br>{n} High Street<br>Phone: 555 010{n}</p>"))
    assert found[0] == {"text": "Firm 1", "text_2": "1 High Street", "phone": "555 0101"}


def test_a_row_of_notes_goes_with_the_row_above():
    rows = each("<tr><td>Cup {n}<td>${n}</tr><tr><td colspan=2>A note on {n}</tr>")
    found = fields(f"<table><tr><th>Name<th>Price</tr>{rows}</table>")
    assert found == [{"name": f"Cup {n}", "price": f"${n}", "text": f"A note on {n}"} for n in range(1, 9)]


def test_a_text_stays_whole():
    sentence = "It is made of <span class='brand'>Steel {n}</span> from the north of the country. " + PROSE
    found = fields(each(f"<div><h3><a href='p{{n}}'>Cup {{n}}</a></h3><p>{sentence}</p><p>{PROSE}</p></div>"))
    assert found[0]["description"] == f"It is made of Steel 1 from the north of the country. {PROSE}{PROSE}".strip()


@pytest.mark.parametrize("gap", ["<br>", " | "])
def test_labelled_values_in_one_element_stay_apart(gap):
    def entry(n):
        values = {"Phone": f"555 {n}" * (n % 3 > 0), "Fax": f"556 {n}" * (n % 2), "City": f"Town {n}"}
        details = gap.join(f"<b>{label}:</b> {value}" for label, value in values.items() if value)
        return f"<div class='entry'><h3>Firm {n}</h3><p>{details}</p></div>"

    found = fields(each(entry))
    assert found[0] == {"title": "Firm 1", "phone": "555 1", "fax": "556 1", "city": "Town 1"}
    assert found[5] == {"title": "Firm 6", "phone": None, "fax": None, "city": "Town 6"}


def test_prices_and_dates_are_known_in_other_languages():
    found = fields(each("<div><h3>Buch {n}</h3><span>{n}00 Ft</span><span>{n}. März 2024</span></div>"))
    assert found[0] == {"title": "Buch 1", "price": "100 Ft", "date": "1. März 2024"}
