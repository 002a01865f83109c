import sys

import networkx
import pyarrow.parquet
import pytest
from warcio.archiveiterator import ArchiveIterator

import squeal
from squeal.formats import parquet
from tests.archives import http, moved, page, record, rows


def responses(path):
    """As warcio reads them, with their digests checked."""
    with path.open("rb") as file:
        return [
            (found.rec_headers["WARC-Target-URI"], found.http_headers.get_statuscode(), found.content_stream().read())
            for found in ArchiveIterator(file, check_digests="raise")
            if found.rec_type == "response"
        ]


@pytest.mark.parametrize("name", ["out.warc.gz", "out.warc"])
def test_a_warc_gives_back_the_same_rows(name, varied, server, connect, tmp_path):
    server.pages["http://a.test/robots.txt"] = "User-agent: *\nDisallow: /secret"
    asked = (*(url for url in varied if url != "http://a.test/guide"), "http://a.test/secret")
    web = connect(maxpage=5000, max_age=0)
    for title in ("One", "Two", "Two"):
        server.pages["http://a.test/latin"].body = b"<title>Caf\xe9 %b</title><a href=x>\xe9</a>" % title.encode()
        rows(web, f"SELECT count(*) FROM link WHERE source_url IN {asked}")
    web.export(tmp_path / name)
    read = responses(tmp_path / name)
    assert ("http://a.test/zipped", "200", b"<title>Small</title><a href=/>home</a>") in read
    assert {("http://a.test/guide", "302", b""), ("http://a.test/gone", "404", b"")} < set(read)

    copy = connect(db=tmp_path / "copy.db", offline=True)
    assert copy.import_archive(tmp_path / name).skipped == {}
    for relation in ("page", "link", "redirect", "page_version"):
        columns = [column[0] for column in web.execute(f"SELECT * FROM {relation}").description]
        selected = ", ".join(f'"{column}"' for column in columns if not column.endswith("_id"))
        sql = f"SELECT {selected} FROM {relation} ORDER BY {selected}"
        assert rows(copy, sql) == rows(web, sql) != []
    assert rows(copy, "SELECT title FROM page_version WHERE url = 'a.test/latin' ORDER BY fetched_at") == [
        ("Café One",),
        ("Café Two",),
    ]
    assert rows(copy, "SELECT verdict FROM page WHERE url = 'a.test/secret'") == [("disallowed",)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], b"1234"),
        (["--latest"], b"234"),
        (["--since", "2020-01-03"], b"34"),
        (["--site", "a.test"], b"123"),
        (["--as-of", "2020-01-02", "--latest"], b"12"),
    ],
)
def test_choosing_what_goes_in_a_warc(options, expected, load, cli, tmp_path):
    hosts = ["a.test", "www.a.test", "a.test", "data.test"]
    load(*(record(f"http://{host}/", http(str(day)), day) for day, host in enumerate(hosts, 1)))
    assert cli("export", "out.warc", *options)[0] == 0
    assert b"".join(body for _, _, body in responses(tmp_path / "out.warc")) == expected


@pytest.mark.parametrize(("name", "read"), [("g.graphml", networkx.read_graphml), ("g.gexf", networkx.read_gexf)])
def test_graphs(name, read, web, load, tmp_path):
    links = "<a href=old></a><a href=b></a><a href=#top></a><a href=absent></a><a href=//b.test></a>"
    home, b, other = "http://a.test/?x&y='", "http://a.test/b", "http://b.test/"
    load(
        record(home, http(f'<title><&"\x01]]></title>{links}')),
        moved("old", "b"),
        page("b", "B"),
        record(other, http()),
    )
    assert web.export(tmp_path / name).counts == {"node": 3, "edge": 2}
    graph, home = read(tmp_path / name), home.replace("'", "%27")
    assert set(graph.edges(data="weight")) == {(home, b, 2), (home, other, 1)}
    assert graph.nodes[home]["title"] == '<&"\ufffd]]>'
    web.export(tmp_path / name, by="site")
    graph = read(tmp_path / name)
    assert list(graph.edges(data="weight")) == [("a.test", "b.test", 1)]
    assert dict(graph.nodes(data="pages")) == {"a.test": 2, "b.test": 1}


def test_parquet_of_relations(connect, load, tmp_path):
    web, path = connect(strict=True), tmp_path / "out.parquet"
    web.export(path)
    assert pyarrow.parquet.read_schema(path).field("status").type == "int64"
    load(page("a", "A"))
    web.export(path)
    assert pyarrow.parquet.read_table(path).select(["title", "status"]).to_pylist() == [{"title": "A", "status": 200}]
    web.export(path, table="link")
    assert pyarrow.parquet.read_table(path)["dest_url"].to_pylist() == ["http://a.test/next"]


def test_a_later_row_may_change_a_columns_type(web, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_GROUP_ROWS", 1)
    query = f"SELECT 1 a, 1 b, NULL c, {2**60 + 1} d, 1 a UNION ALL SELECT 2.5, 'x', x'00', 0.5, NULL"
    web.export(tmp_path / "out.parquet", query=query)
    file = pyarrow.parquet.ParquetFile(tmp_path / "out.parquet")
    assert file.num_row_groups == 2
    assert file.read().to_pydict() == {
        "a": [1.0, 2.5],
        "b": ["1", "x"],
        "c": [None, b"\0"],
        "d": [str(2**60 + 1), "0.5"],
        "a_2": [1, None],
    }


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["old.parquet", "--table", "pages"], 2, "pages"),
        (["old.parquet", "--query", "SELECT 1; SELECT 2"], 2, "several results"),
        (["old.parquet", "--offline", "--query", "SELECT title FROM page WHERE url = 'a.test'"], 3, "nothing was"),
        (["old.parquet", "--by", "site"], 2, "is for .graphml and .gexf"),
        (["new.warc", "--since", "May"], 2, "expected a date"),
        (["new.xls"], 2, ".warc.gz, .warc, .parquet, .graphml, .gexf"),
        (["absent/new.warc"], 2, "cannot write absent/new.warc"),
    ],
)
def test_a_failure_leaves_the_folder_as_it_was(arguments, status, message, cli, tmp_path):
    (tmp_path / "old.parquet").write_text("old")
    exit_status, _, err = cli("export", *arguments)
    assert (exit_status, message in err) == (status, True), err
    assert {path.name for path in tmp_path.iterdir()} == {"old.parquet", "web.db"}
    assert (tmp_path / "old.parquet").read_text() == "old"


def test_it_says_what_to_do_instead(load, cli):
    load(page("a", "A"))
    assert "use squeal query --format csv" in cli("export", "rows.csv")[2]
    assert "no page of b.test is stored" in cli("export", "out.warc", "--site", "b.test")[2]
    assert "note" not in cli("export", "out.warc", "--site", "a.test")[2]


def test_the_store_is_never_overwritten(web, tmp_path):
    (tmp_path / "out.warc").symlink_to(tmp_path / "web.db")
    with pytest.raises(squeal.ProgrammingError, match="the store itself"):
        web.export(tmp_path / "out.warc")


def test_parquet_names_its_extra(web, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(squeal.NotSupportedError, match=r"\[parquet\]"):
        web.export(tmp_path / "out.parquet")
