import json
import random

import pytest
from selectolax.lexbor import LexborHTMLParser

import squeal

BLANK = {"title": None, "folder": [], "tags": [], "note": None, "added_at": None, "keyword": None, "flags": []}
RECORDS = [
    BLANK | record
    for record in (
        {"url": "http://z.test/first", "title": "</A><script>alert(1)</script> &amp; 茶"},
        {
            "url": "http://a.test/?a=1&copy=2&amp;#part",
            "folder": ["Bar", "AC/DC", "<H3>"],
            "tags": ["z", "a, b", 'say "c"'],
            "note": "one\n\n  <DT>two & three",
            "added_at": "2020-09-13T12:26:40Z",
            "keyword": "k",
            "flags": ["private", "toolbar", "unread"],
        },
        {"url": "javascript:if (a<b && c) {\n alert(\"#1 > 'x'\") }", "folder": ["Bar"], "flags": ["toolbar"]},
        {"url": "place:sort=8&maxResults=10", "folder": [""]},
        {"url": "file:///C:/My Files/a.txt", "folder": ["AC", "DC"]},
        {"url": "https://Bücher.test/%s"},
    )
]


def through(web, folder, records, extension):
    (folder / "in.json").write_text(json.dumps(records))
    web.import_bookmarks(folder / "in.json", replace=True)
    web.export_bookmarks(folder / f"out.{extension}")
    web.import_bookmarks(folder / f"out.{extension}", owner="copy", replace=True)
    web.export_bookmarks(folder / "copy.json", owner="copy")
    return json.loads((folder / "copy.json").read_bytes())


@pytest.mark.parametrize("extension", ["html", "json", "xbel"])
def test_everything_survives_a_round_trip(web, tmp_path, extension):
    assert through(web, tmp_path, RECORDS, extension) == RECORDS


@pytest.mark.parametrize("extension", ["html", "json", "xbel"])
def test_text_that_looks_like_markup_survives(web, tmp_path, extension):
    choose = random.Random(1).choices
    pieces = [*"<>&\"'=,;#/\\é", "<!--", "-->", "]]>", "&lt;", "&#44;", "<DL>", "</DL>", "<xbel>", "<br>", "a b"]

    def text():
        return "".join(choose(pieces, k=5))

    records = [
        BLANK
        | {"url": f"javascript:{text()}", "title": text(), "folder": [f"{n}{text()}"], "tags": [text()], "note": text()}
        for n in range(200)
    ]
    assert through(web, tmp_path, records, extension) == records


def test_an_html_parser_sees_the_same_links_and_no_script(web, tmp_path):
    through(web, tmp_path, RECORDS, "html")
    tree = LexborHTMLParser((tmp_path / "out.html").read_text())
    links = [(link.attributes["href"], link.text() or None) for link in tree.css("a")]
    assert links == [(record["url"], record["title"]) for record in RECORDS]
    assert [heading.text() for heading in tree.css("h3[personal_toolbar_folder]")] == ["Bar"]
    assert not tree.css("script")


def test_a_folder_is_written_once(web, tmp_path):
    records = [BLANK | {"url": f"http://a.test/{n}", "folder": [name]} for n, name in enumerate("FGF")]
    assert through(web, tmp_path, records, "html") == [records[0], records[2], records[1]]


def test_xbel_has_what_floccus_needs_and_no_control_character(web, tmp_path):
    (copy,) = through(web, tmp_path, [{"url": "http://a.test/", "title": "a\x1bb", "folder": ["F"]}], "xbel")
    assert copy["title"] == "a\ufffdb"
    text = (tmp_path / "out.xbel").read_text()
    assert text.startswith('<?xml version="1.0" encoding="UTF-8"?>\n<xbel version="1.0">\n<!--- highestId :2:')


def test_refusals(web, tmp_path):
    through(web, tmp_path, RECORDS, "html")
    with pytest.raises(squeal.DataError, match="the owners are 'copy', 'me'"):
        web.export_bookmarks(tmp_path / "a.html", owner="nobody")
    with pytest.raises(squeal.ProgrammingError, match="html, json, xbel"):
        web.export_bookmarks(tmp_path / "a.doc")
    with pytest.raises(squeal.ProgrammingError, match="only ever read"):
        web.export_bookmarks(tmp_path / "Bookmarks", format="json")


def test_the_command_writes_to_standard_output(cli, web, tmp_path):
    through(web, tmp_path, RECORDS, "html")
    assert cli("bookmarks", "export") == (0, (tmp_path / "out.html").read_text(), "standard output: 6 bookmarks\n")
    assert json.loads(cli("bookmarks", "export", "--format", "json")[1]) == RECORDS
