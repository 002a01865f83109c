import json
import plistlib
from contextlib import closing
from datetime import datetime

import apsw
import lz4.block
import pytest

from squeal.errors import DataError
from squeal.formats.bookmarks.read import read_bookmarks
from squeal.store.bookmarks import Bookmark

WHEN = 1_600_000_000 * 10**6
DOCTYPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
A, B, C = "http://a.test/", "http://b.test/", "http://c.test/"


@pytest.fixture
def read(tmp_path):
    """The file's name gives nothing away."""

    def read_contents(contents, **options):
        if not isinstance(contents, str | bytes):
            contents = json.dumps(contents)
        (tmp_path / "file").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_bookmarks(tmp_path / "file", **options)

    return read_contents


def netscape(body):
    return f"{DOCTYPE}<DL><p>\n{body}\n</DL><p>\n"


def test_links_after_a_subfolder_are_in_the_folder_above(read):
    body = f"""<DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Food</H3><DD>About the folder
        <DL><p><DT><H3>Bread</H3><DL><p><DT><A HREF="{A}" TAGS="x, two words">Rye</A></DL><p>
        <DT><A HREF="{B}">Soup</A><DD>One<BR>two <a href="http://n.test/">three</a></DL><p>
        <HR><!-- <DT><A HREF="http://no.test/">no</A> --><dt><a href='{C}' private=1 toread=1 shortcuturl=c></a>"""
    assert read(netscape(body)).bookmarks == [
        Bookmark(A, "Rye", ("Food", "Bread"), ("x", "two words"), flags=("toolbar",)),
        Bookmark(B, "Soup", ("Food",), note="One\ntwo three", flags=("toolbar",)),
        Bookmark(C, keyword="c", flags=("private", "unread")),
    ]


def test_safari_html_has_no_outer_list(read):
    collection = read(f'{DOCTYPE}<DT><H3 FOLDED>F</H3><DL><p><DT><A HREF="{A}">a</A></DL><p><DT><A HREF="{B}">b</A>')
    assert collection.bookmarks == [Bookmark(A, "a", ("F",)), Bookmark(B, "b")]
    assert not collection.notices


def test_bare_ampersands_and_brackets_stay(read):
    body = f'<DT><A HREF="{A}?a=1&copy=2&amp;b&not_it;&reg">List<T> &amp;\xa0R&D&#39;s</A>'
    assert read(netscape(body)).bookmarks == [Bookmark(f"{A}?a=1&copy=2&b&not_it;&reg", "List<T> & R&D's")]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((f"1600000000{'0' * zeros}", WHEN) for zeros in (0, 3, 6, 9)),
        ("13244473600000000", WHEN),
        ("2020-09-13T14:26:40+02:00", WHEN),
        ("13/Sep/2020:15:26:40 +0300", WHEN),
        ("Sun, 13 Sep 2020 12:26:40 GMT", WHEN),
        ("0", None),
        ("", None),
    ],
)
def test_dates(read, written, expected):
    collection = read(netscape(f'<DT><A HREF="{A}" ADD_DATE="{written}">a</A>'))
    assert (collection.bookmarks[0].added_at, collection.notices) == (expected, [])


@pytest.mark.parametrize("written", ["01/02/2024", "9" * 20, "9999-12-31T23:59:59-12:00", "45000"])
def test_a_doubtful_date_is_left_out_aloud(read, written):
    collection = read(netscape(f'<DT><A HREF="{A}" ADD_DATE="{written}">a</A>'))
    assert collection.bookmarks == [Bookmark(A, "a")]
    assert written in collection.notices[0]


def test_encodings(read):
    text = '<META CONTENT="text/html; charset=windows-1251">' + netscape(f'<DT><A HREF="{A}">Чай</A>')
    for encoding in ("cp1251", "utf-8", "utf-8-sig", "utf-16"):
        assert read(text.encode(encoding)).bookmarks == [Bookmark(A, "Чай")]
    assert read(f"url,title\n{A},お茶".encode("shift_jis"), encoding="shift_jis").bookmarks == [Bookmark(A, "お茶")]


def test_chrome(read):
    def link(url):
        return {"type": "url", "url": url, "name": "n\ud800", "date_added": "13244473600000000"}

    def folder(name, *children):
        return {"type": "folder", "name": name, "children": children}

    roots = {
        "other": folder("Other", link(B), {"type": "url"}),
        "bookmark_bar": folder("Bar", folder("In", link(A))),
        "sync_transaction_version": "1",
        "trash": folder("Trash", folder("Old", link(C))),
    }
    collection = read({"version": 1, "roots": roots})
    assert collection.bookmarks == [
        Bookmark(A, "n\ufffd", ("Bar", "In"), added_at=WHEN, flags=("toolbar",)),
        Bookmark(B, "n\ufffd", ("Other",), added_at=WHEN),
    ]
    assert collection.skipped == {"no address": 1, "in the browser's trash": 1}


@pytest.mark.parametrize("pack", [bytes, lambda data: b"mozLz40\0" + lz4.block.compress(data)])
def test_firefox_backup(read, pack):
    link = {"type": "text/x-moz-place", "uri": A, "title": "a", "dateAdded": WHEN, "tags": "x,y", "keyword": "k"}
    link["annos"] = [{"name": "bookmarkProperties/description", "value": "n"}]
    folder = {"type": "text/x-moz-place-container"}
    children = [
        folder
        | {"title": "toolbar", "root": "toolbarFolder", "children": [{"type": "text/x-moz-place-separator"}, link]},
        folder | {"title": "tags", "root": "tagsFolder", "children": [folder | {"title": "x", "children": [link]}]},
    ]
    collection = read(pack(json.dumps(folder | {"children": children}).encode()))
    assert collection.bookmarks == [
        Bookmark(A, "a", ("Bookmarks Toolbar",), ("x", "y"), "n", WHEN, None, "k", ("toolbar",))
    ]
    assert not collection.skipped


def test_a_running_firefox_is_read_with_its_log_and_left_untouched(tmp_path):
    def files():
        return {path.name: (path.stat().st_mtime_ns, path.read_bytes()) for path in tmp_path.iterdir()}

    with closing(apsw.Connection(str(tmp_path / "places.sqlite"))) as firefox:
        firefox.execute(f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
            CREATE TABLE moz_places (id INTEGER PRIMARY KEY, url);
            CREATE TABLE moz_keywords (keyword, place_id);
            CREATE TABLE moz_bookmarks (id INTEGER PRIMARY KEY, type, fk, parent, position, title, dateAdded, guid);
            PRAGMA wal_checkpoint(TRUNCATE);
            INSERT INTO moz_places VALUES (1, '{A}'), (2, '{B}'), (3, 'http://only-visited.test/');
            INSERT INTO moz_keywords VALUES ('k', 2);
            INSERT INTO moz_bookmarks VALUES
                (1, 2, NULL, 1, 0, '', 0, 'root________'), (2, 2, NULL, 1, 0, 'menu', 0, 'menu________'),
                (3, 2, NULL, 1, 1, 'tags', 0, 'tags________'), (4, 2, NULL, 3, 0, 'tea', 0, 'g4'),
                (5, 1, 1, 4, 0, NULL, 0, 'g5'), (6, 1, 1, 2, 2, 'a', {WHEN}, 'g6'), (7, 3, NULL, 2, 1, NULL, 0, 'g7'),
                (8, 1, 2, 2, 0, 'b', 0, 'g8'), (9, 1, 2, 99, 0, 'orphan', 0, 'g9')""").fetchall()
        before = files()
        collection = read_bookmarks(tmp_path / "places.sqlite")
        assert files() == before
    assert collection.bookmarks == [
        Bookmark(B, "b", ("Bookmarks Menu",), keyword="k"),
        Bookmark(A, "a", ("Bookmarks Menu",), ("tea",), added_at=WHEN),
    ]
    assert collection.skipped == {"in no folder": 1}


def safari_list(title, children):
    return {"WebBookmarkType": "WebBookmarkTypeList", "Title": title, "Children": children}


@pytest.mark.parametrize("format", [plistlib.FMT_BINARY, plistlib.FMT_XML])
def test_safari(read, format):
    leaf = {"WebBookmarkType": "WebBookmarkTypeLeaf", "URLString": A, "URIDictionary": {"title": "é"}}
    later = leaf | {"ReadingList": {"DateAdded": datetime(2020, 9, 13, 12, 26, 40), "PreviewText": "p"}}
    children = [
        {"WebBookmarkType": "WebBookmarkTypeProxy", "Title": "History"},
        {"WebBookmarkType": "WebBookmarkTypeList", "Title": "BookmarksMenu"},
        safari_list("BookmarksBar", [leaf]),
        safari_list("com.apple.ReadingList", [later]),
    ]
    collection = read(plistlib.dumps(safari_list("", children), fmt=format))
    assert collection.bookmarks == [
        Bookmark(A, "é", ("Favorites",), flags=("toolbar",)),
        Bookmark(A, "é", ("Reading List",), note="p", added_at=WHEN, flags=("unread",)),
    ]
    assert not collection.skipped


def test_xbel_whose_dtd_is_not_fetched(read, server):
    collection = read(f"""<?xml version="1.0"?><!DOCTYPE xbel SYSTEM "{server.url}/xbel.dtd"><xbel version="1.0">
        <folder><title>F</title><bookmark id="b" href="{A}" added="2020-09-13T12:26:40Z"><title>a</title>
        <desc>d</desc></bookmark><separator/></folder><alias ref="b"/></xbel>""")
    assert collection.bookmarks == [Bookmark(A, "a", ("F",), note="d", added_at=WHEN)]
    assert (collection.skipped, server.log) == ({"an alias of another entry": 1}, [])


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (
            [
                {
                    "href": A,
                    "description": False,
                    "extended": "n",
                    "time": "2020-09-13T12:26:40Z",
                    "shared": "no",
                    "tags": "x y",
                }
            ],
            Bookmark(A, None, (), ("x", "y"), "n", WHEN, flags=("private",)),
        ),
        (
            f'title,url,time_added,tags,status\n"a\nb",{A},1600000000,"x, y|z",Unread\n',
            Bookmark(A, "a b", (), ("x, y", "z"), None, WHEN, flags=("unread",)),
        ),
        (
            f'URL,Title,Selection,Folder,Timestamp,Tags\n{A},007,n,AC/DC,1600000000,"[""x"",""y""]"\n',
            Bookmark(A, "007", ("AC/DC",), ("x", "y"), "n", WHEN),
        ),
        (
            "My links;;\n\nURL;Folder;Tags\na.test#top;F / G;x, y\n",
            Bookmark(A, None, ("F", "G"), ("x", "y"), href=f"{A}#top"),
        ),
        (
            f'<html><h1>Unread</h1><ul><li><a href="{A}" time_added="1600000000" tags="x,y">a</a></li></ul></html>',
            Bookmark(A, "a", ("Unread",), ("x", "y"), None, WHEN, flags=("unread",)),
        ),
    ],
    ids=["pinboard", "pocket", "instapaper", "spreadsheet", "pocket html"],
)
def test_services(read, contents, expected):
    assert read(contents).bookmarks == [expected]


def doubling_plist():
    children = [{"WebBookmarkType": "WebBookmarkTypeLeaf", "URLString": A}]
    for _ in range(60):
        children = [safari_list("x", children), safari_list("y", children)]
    return plistlib.dumps(safari_list("", children), fmt=plistlib.FMT_BINARY)


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
REFUSED = {
    "declares XML entities": f"<!DOCTYPE xbel [{LAUGHS}]><xbel><title>&e12;</title></xbel>",
    "entity declarations": f"<!DOCTYPE plist [{LAUGHS}]><plist><string>&e12;</string></plist>",
    "more than once": doubling_plist(),
    "nested more": netscape("<DT><H3>f</H3><DL>" * 5000),
    "more than 100": "<xbel>" + "<folder>" * 5000 + "</folder>" * 5000 + "</xbel>",
    "100 deep": "[" * 100_000,
    "more than 200 MB": b"mozLz40\0\xff\xff\xff\xff\x10a",
    "holds more": netscape(f"<DT><H3>{'f' * 10**6}</H3><DL>" + f'<DT><A HREF="{A}"></A>' * 300),
    "cannot hold the size": b"mozLz40\0\0\0\0\x08\x10a",
    "cannot be unpacked": b"mozLz40\0\x40\0\0\0\xf0\xff",
    "damaged plist": b"bplist00" + b"\xff" * 40,
    "is damaged": b"SQLite format 3\0" + b"\xff" * 200,
    "not a list": {"roots": {"other": {"children": 5}}},
    "line 2: it is not valid JSON": '{"roots":\n{',
    "line 3: it is not valid XML": "\n<xbel>\n<folder></xbel>",
    "not an export": f'<html><a href="{A}">a page</a></html>',
    "JSON, but not": {"a": 1},
    "no known bookmark format": "a,b\n1,2\n",
    "unpack it": b"PK\x03\x04",
    "empty": " \n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(read, cause):
    with pytest.raises(DataError, match=cause):
        read(REFUSED[cause])
