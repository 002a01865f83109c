import pickle
import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from squeal import urls
from squeal.document import references
from squeal.document.visible import MAX_LABEL
from tests.document import URL, read

COLUMNS = ("url", "anchor", "fragment", "rel", "line", "heading", "region", "hstruct", "lstruct")
LINK = "<a href=x>x</a>"


def column(name, markup, **options):
    return [link[COLUMNS.index(name)] for link in read(markup, **options).links]


def test_a_whole_row():
    markup = '<h1>Tea</h1>\n<nav><ul><li>\n<a href="green#Sencha" rel=" ugc\nNoFollow">Green\n  tea</a>'
    row = ("http://a.test/dir/green", "Green tea", "Sencha", "ugc nofollow", 3, "Tea", "nav")
    assert read(markup).links == [(*row, "1.0.0.0.0.0", "1.0.0.0.0.0")]


@pytest.mark.parametrize(
    ("href", "url", "fragment"),
    [
        ("\n  http://b.test/x ", "http://b.test/x", None),
        ("?a=1&copy=2", "http://a.test/dir/page.html?a=1&copy=2", None),
        ("HTTP://A.TEST:80/v/aB3", "http://a.test/v/aB3", None),
        ("", URL, None),
        ("#", URL, ""),
        ("http:", URL, None),
        ("#a%3Ab", URL, "a%3Ab"),
        ("#menü", URL, "men%C3%BC"),
        ("#:~:text=soup", URL, ":~:text=soup"),
        ("a #b", "http://a.test/dir/a%20", "b"),
        ("..\\up", "http://a.test/up", None),
        ("/web/2001/http://b.test//x", "http://a.test/web/2001/http://b.test//x", None),
        ("mailto:me@a.test", "mailto:me@a.test", None),
        (" http://[broken#x ", "http://[broken#x", None),
    ],
)
def test_destinations(href, url, fragment):
    [link] = read(f'<a href="{href}">x</a>').links
    assert (link[0], link[2]) == (url, fragment)


def test_pages_of_one_directory_keep_their_own_file_names():
    for page in ("http://a.test/one", "http://a.test/two"):
        assert column("url", "<a href=?p></a><a href=http:?p></a>", url=page) == [page + "?p"] * 2


@pytest.mark.parametrize(
    ("base", "folder"),
    [
        ("<base target=_top><base href=/guide/><base href=/other/>", "http://a.test/guide/"),
        ("<base href='http://['>", "http://a.test/dir/"),
        ("<base href='javascript:0'>", "http://a.test/dir/"),
        ("<template><base href=/guide/></template>", "http://a.test/dir/"),
    ],
)
def test_the_first_base_applies_even_to_earlier_links(base, folder):
    assert column("url", "<a href=setup>x</a>" + base) == [folder + "setup"]


@pytest.mark.parametrize(
    ("charset", "word", "query"),
    [
        ("utf-8", "é", "%C3%A9"),
        ("iso-8859-1", "é €", "%E9%20%80"),
        ("iso-8859-1", "я", "%26%231103%3B"),
        ("shift_jis", "表", "%95\\"),
        ("koi8-r", "я", "%D1"),
    ],
)
def test_only_the_query_is_in_the_encoding_of_the_page(charset, word, query):
    body = f'<a href="/é?{word}#é">'.encode("ascii", "xmlcharrefreplace")
    [link] = read(body, content_type=f"text/html; charset={charset}").links
    assert (link[0], link[2]) == (f"http://a.test/%C3%A9?{query}", "%C3%A9")


def test_what_is_not_a_link():
    markup = f"<a name=n>x</a><template>{LINK}</template><!--{LINK}--><script>'{LINK}'</script>"
    assert read(markup + f"<div><template shadowrootmode=open>{LINK}</template></div>").links == []


@pytest.mark.parametrize(
    ("markup", "anchor"),
    [
        ("<a href=x><b>T</b>ea&nbsp; pot</a>", "Tea pot"),
        ("<a href=x>two<br>lines</a>", "two lines"),
        ("<a href=x><div>Card</div><p>title</p></a>", "Card title"),
        ("<a href=x><svg><style>g{}</style></svg>Home</a>", "Home"),
        ("<a href=x><script>go()</script></a>", ""),
        ("<a href=x> <img src=i><span><img alt=' The\nlogo'></span></a>", "The logo"),
        ("<a href=x><img alt=Logo>Home</a>", "Home"),
        ("<map><area href=x alt=North></map>", "North"),
        ("<a href=x></a><img alt=Outside>", ""),
    ],
)
def test_anchors(markup, anchor):
    assert column("anchor", markup) == [anchor]


def test_headings():
    markup = f"{LINK}<h1>A</h1>{LINK}<h2>B</h2>{LINK}<h2>C {LINK}</h2><h3>D</h3>{LINK}<h1></h1><h3>E</h3>{LINK}"
    assert column("heading", markup) == [None, "A", "B", "C x", "D", "E"]
    assert [s[:5] for s in column("hstruct", markup)] == [
        "0.0.0",
        "1.0.0",
        "1.1.0",
        "1.2.0",
        "1.2.1",
        "2.0.1",
    ]


def test_lists_are_numbered_under_their_parent():
    steps = ["<ul>", "<ol>", "</ol>", "</ul>", "<dl>", "<menu>", "</menu>", "<dir>", "</dir>", "</dl>"]
    counters = [s[:3] for s in column("lstruct", LINK.join(steps) + LINK)]
    assert " ".join(counters) == "1.0 1.1 1.0 0.0 2.0 2.1 2.0 2.2 2.0 0.0"


def test_lists_deeper_than_six_keep_the_sixth_counter():
    markup = "<ul>" * 7 + f"</ul><ul>{LINK}</ul></ul><ul>{LINK}"
    assert column("lstruct", markup) == ["1.1.1.1.1.1", "1.1.1.1.1.2"]


@pytest.mark.parametrize(
    ("around", "region"),
    [
        ("<div>", "main"),
        ("<nav></nav>", "main"),
        ("<header><div><ul><li>", "header"),
        ("<header><nav>", "nav"),
        ("<main><aside>", "aside"),
        ("<div role=ContentInfo><p>", "footer"),
        ("<ul role=navigation><li>", "nav"),
        ("<nav role=main>", "main"),
        ("<article><footer>", "main"),
        ("<section><div><header>", "main"),
        ("<aside><footer>", "aside"),
        ("<footer><section>", "footer"),
    ],
)
def test_regions(around, region):
    assert column("region", around + LINK) == [region]


def test_lines_count_every_kind_of_line_end():
    assert column("line", f"{LINK}\r\n{LINK}\r{LINK}\n\n{LINK}") == [1, 2, 3, 5]


def test_links_match_another_parser_on_tag_soup():
    tags = [
        "a",
        "a",
        "b",
        "i",
        "p",
        "div",
        "ul",
        "li",
        "table",
        "tr",
        "td",
        "h1",
        "h2",
        "nav",
        "span",
        "form",
        "object",
        "noscript",
        "template",
    ]
    hrefs = ["x", "../y#z", "?a&copy=1", "#é", " //b.test ", "", "a b", "mailto:m"]
    rng = random.Random(1998)
    total = 0
    for _ in range(1500):
        soup = "".join(
            rng.choice([f"<{tag}>", f"</{tag}>", f'<a href="{rng.choice(hrefs)}">', "word ", "<", "<br>"])
            for tag in rng.choices(tags, k=30)
        )
        theirs = LexborHTMLParser(soup).css("a[href]")
        expected = [urls.resolve(URL, link.attributes["href"] or "") for link in theirs]
        assert [(link[0], link[2]) for link in read(soup).links] == expected, soup
        total += len(expected)
    assert total > 5000


def test_repeated_strings_are_pickled_once():
    assert pickle.dumps(read("<a href=target>some words</a>" * 50)).count(b"some words") == 1


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<h1><span>", "<table><td>", "<nav>"])
def test_deep_nesting(opening):
    assert column("url", opening * 20_000 + LINK) == ["http://a.test/dir/x"]


def test_unclosed_elements_have_short_labels():
    facts = read(f"<title>{'t' * 9000}</title><h1><a href=x>{'word ' * 9000}")
    [link] = facts.links
    assert [len(text) for text in (facts.title, link[1], link[5])] == [MAX_LABEL, *[MAX_LABEL - 1] * 2]


def test_a_label_ends_where_the_next_of_its_kind_begins():
    markup = "<h1>One<div><a href=x>first<object><a href=y>second</a><h2>Two"
    assert column("anchor", markup) == ["first", "second"]
    assert column("heading", markup) == ["One firstsecond"] * 2


@pytest.mark.parametrize("opening", ["<p><a href={}>", "<p><a href=x rel={}>", "<base href={}/><p><a href=x>"])
def test_a_small_page_cannot_spell_out_endless_urls(opening, monkeypatch):
    monkeypatch.setattr(references, "MAX_URL_CHARACTERS", 100_000)
    assert len(read(opening.format("x" * 10_000) + "<p>x" * 1000).links) == 10
