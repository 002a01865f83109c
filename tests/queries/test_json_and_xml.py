import json
from datetime import UTC, datetime

import pytest

from squeal import ProgrammingError
from squeal.net.link_header import link_target
from tests.server import Reply

API = "http://api.test/items"
TYPES = ["application/json", "text/html", "text/plain", "application/octet-stream"]
PAGES = f"SELECT page_url FROM pagination WHERE url = '{API}'"

XML = """<Catalog xmlns="urn:shop" xmlns:dc="urn:dc" xmlns:x="urn:x">
<Item ID="1" x:kind="lamp"><link>/a</link><title><![CDATA[A <b> &amp; Я]]></title><sold/><dc:Creator>Ann</dc:Creator>
<table><leg>4</leg></table><script>Latin</script></Item><Item ID="2" hidden="yes"><title>B</title></Item></Catalog>"""


def serve(server, url, data, link=(), content_type="application/json"):
    server.pages[url] = Reply(json.dumps(data, indent=1), headers={"Content-Type": content_type, "Link": list(link)})


def value(web, sql, *parameters):
    return web.execute(f"SELECT {sql}", parameters).fetchone()[0]


@pytest.mark.parametrize("content_type", TYPES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_under_any_type(server, web, content_type, encoding):
    body = '[{"name": "Zoë <meta charset=koi8-r>"}]'.encode(encoding)
    server.pages[API] = Reply(body, headers={"Content-Type": content_type})
    assert value(web, "contents ->> '$[0].name' FROM page WHERE url = ?", API) == "Zoë <meta charset=koi8-r>"
    assert value(web, "text FROM record WHERE url = ?", API) == "Zoë <meta charset=koi8-r>"


@pytest.mark.parametrize("content_type", ["text/xml", *TYPES[1:]])
def test_xml_in_its_own_encoding(server, web, content_type):
    body = f'<?xml version="1.0" encoding="koi8-r"?>{XML}'.encode("koi8-r")
    server.pages[API] = Reply(body, headers={"Content-Type": content_type})
    assert value(web, "xpath(contents, '//title') FROM page WHERE url = ?", API) == "A <b> &amp; Я"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("xpath(?, '/Catalog/Item[2]/@ID')", "2"),
        ("xpath(?, '//item')", None),
        ("xpath(?, '//Item/link')", "/a"),
        ("xpath(?, '//title/text()')", "A <b> &amp; Я"),
        ("xpath(?, 'count(//sold/*)')", 0),
        ("xpath(?, '//Item/dc:Creator')", "Ann"),
        ("xpath(?, '//*[local-name() = \"Creator\"]')", "Ann"),
        ("xpath(?, '//@x:kind')", "lamp"),
        ("xpath(?, '//media:thumbnail')", None),
        ("xpath(?, '//table/leg * 2')", 8),
        ("xpath(?, '//script')", "Latin"),
        ("xpath_all(?, '//Item[@hidden]')", '["B"]'),
        ("css(?, 'Item > link')", "/a"),
        ("css_all(?, 'Item', 'ID')", '["1","2"]'),
    ],
)
def test_xml_is_read_by_its_own_rules(web, call, expected):
    assert value(web, call, XML) == expected


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        ("<data><row><link>a</link></row></data>", "a"),
        ("<list><p:x/><link>a & caf&eacute;</link></list>", "a & café"),
        ('<?xml version="1.0"?><list><link>a</link><li', "a"),
        ('<!DOCTYPE r [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><r><link>&b;</link></r>', "&b;"),
        ('<?xml version="1.0"?><html><link>a</link></html>', ""),
        ("<div><link>a</link></div>", ""),
    ],
)
def test_what_counts_as_xml(web, xml, expected):
    assert value(web, "xpath(?, '//link')", xml) == expected


def test_a_wrong_expression_over_xml(web):
    with pytest.raises(ProgrammingError, match="not an XPath expression"):
        value(web, "xpath(?, '//[')", XML)


def test_extract_reads_the_main_array_over_all_pages(server, web):
    first = {"id": 1, "size": 1.234, "code": "12", "by": {"name": "Ann"}, "tags": ["a"], "url": "/1"}
    serve(server, API, {"facets": [{"n": 1}], "data": {"items": [first]}}, ["<?page=2>; rel=next"])
    serve(server, f"{API}?page=2", {"data": {"items": [{"id": 0, "sold": True}]}})
    found = web.extract(API, all_pages=True)
    assert found.columns == ["id", "size", "code", "by_name", "tags", "url", "sold"]
    assert found.rows == [(1, 1.234, "12", "Ann", '["a"]', "/1", None), (0, None, None, None, None, None, 1)]
    assert value(web, "link_url FROM record WHERE url = ?", API) == "http://api.test/1"
    assert web.extract(API, selector="$.facets").rows == [(1,)]


@pytest.mark.parametrize(
    ("body", "words"), [('{"a": [1]}', "no array"), ('[{"a": 1', "damaged"), ("[" * 9999, "damaged")]
)
def test_json_without_records_says_so(server, web, body, words):
    server.pages[API] = Reply(body, headers={"Content-Type": "application/json"})
    cursor = web.execute("SELECT * FROM record WHERE url = ?", (API,))
    assert cursor.fetchall() == []
    assert words in cursor.notices[0]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('<a>; rel="prev", <b>; rel="next", <c>; rel="next"', "b"),
        ('<a?ids=1,2;3>;REL = "last Next"', "a?ids=1,2;3"),
        (r'<a>; title="x\", <b>; rel=next"; rel=prev, <c>; rel=next', "c"),
        ('<a>; title="; rel=next"', None),
        ("<a>; rel=prev; rel=next", None),
        ("<a>; rel=next-archive", None),
        ('<a>; rel=next; anchor="/other"', None),
        ("next", None),
    ],
)
def test_the_link_header(header, expected):
    assert link_target(header, "next") == expected


@pytest.mark.parametrize("content_type", TYPES)
def test_pages_follow_the_link_header_offline_and_as_of(server, connect, content_type):
    addresses = [API, *(f"{API}?page={number}" for number in (2, 3, 4))]
    for number, url in enumerate(addresses, 1):
        links = ["</items>; rel=first", f"<?page={number + 1}>; rel=next"][: 2 if number < 4 else 1]
        # The last two pages differ in one number only.
        serve(server, url, [*(min(number, 3) * 100 + n for n in range(20)), number], links, content_type)
    expected = [(url,) for url in addresses]
    assert connect().execute(PAGES).fetchall() == expected
    then = datetime.now(UTC).isoformat()
    assert connect(offline=True).execute(PAGES).fetchall() == expected
    assert len(connect().execute("SELECT * FROM next_page").fetchall()) == 3
    serve(server, API, [])
    assert connect(max_age=0).execute(PAGES).fetchall() == [(API,)]
    assert connect(as_of=then).execute(PAGES).fetchall() == expected


def test_json_without_the_header_is_a_last_page(server, web):
    serve(server, API, {"next": "<a rel=next href=/2>Next</a>"})
    for sql, rows in (PAGES, [(API,)]), (f"SELECT * FROM next_page WHERE url = '{API}'", []):
        cursor = web.execute(sql)
        assert (cursor.fetchall(), list(cursor.notices)) == (rows, [])


def test_the_same_json_again_ends_the_pages(server, web):
    serve(server, API, [{"id": 1}], ["<?page=2>; rel=next"])
    cursor = web.execute(PAGES)
    assert cursor.fetchall() == [(API,)]
    assert "repeats an earlier one" in cursor.notices[0]
