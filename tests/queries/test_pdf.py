import sys
from contextlib import closing

import apsw
import pytest

from squeal.document import isolation
from squeal.document.pdf import reader
from squeal.pages import parsers
from tests.pdfs import PICTURE, link, pdf, text
from tests.server import Reply

A = "http://a.test"
PAPER = pdf(
    text("Sea otters crack urchins."),
    text("More on clams"),
    info="/Title (Otters)",
    links={2: [link("clams.pdf#page=9", "120 597 150 609")]},
    names=["diet"],
)
CLAMS = pdf(text("Sea otters crack clams and mussels."))


def serve(server, **files):
    for name, body in files.items():
        server.pages[f"{A}/{name}.pdf"] = Reply(body, headers={"Content-Type": "application/pdf"})


def test_a_crawl_follows_pdfs_and_search_finds_them(server, web, monkeypatch):
    monkeypatch.setattr(reader, "in_worker", None)  # so all that follows the fetch must come from the store
    server.pages[f"{A}/"] = "<a href=paper.pdf>paper</a> <a href=moon>moon</a>"
    server.pages[f"{A}/moon"] = "<p>Tides follow the moon"
    serve(server, paper=PAPER, clams=CLAMS)
    web.crawl(f"{A}/")
    assert web.execute("SELECT url FROM rcontains WHERE value = 'mussels'").fetchall() == [(f"{A}/clams.pdf",)]
    assert web.execute("SELECT title, text FROM page WHERE url = 'a.test/paper.pdf'").fetchall() == [
        ("Otters", "Sea otters crack urchins.\nMore on clams")
    ]
    assert web.execute("SELECT content_similarity('a.test/paper.pdf', 'a.test/clams.pdf')").fetchone()[0] > 0
    assert "pypdfium2" not in sys.modules


@pytest.mark.parametrize(
    "sql",
    [
        "text FROM page WHERE url",
        "title FROM page WHERE url",
        "text FROM section WHERE url",
        "anchor FROM link WHERE source_url",
    ],
)
@pytest.mark.parametrize(
    ("body", "cause"),
    [(pdf(PICTURE), "scan"), (pdf(text("Secret"), password="x"), "encrypted"), (PAPER[:60], "damaged")],
    ids=["scan", "encrypted", "damaged"],
)
def test_a_pdf_that_gives_nothing_says_why(server, cli, sql, body, cause):
    serve(server, a=body)
    status, _, errors = cli("query", f"SELECT {sql} = 'a.test/a.pdf'")
    assert status == 0
    assert errors.count(cause) == 1


def test_verdicts(server, web):
    serve(server, open=pdf(text("Free"), password=""), shut=pdf(text("Secret"), password="x"), cut=PAPER[:60])
    sql = "SELECT verdict, error, text FROM page WHERE url IN ('a.test/open.pdf', 'a.test/shut.pdf', 'a.test/cut.pdf')"
    assert web.execute(f"{sql} ORDER BY url").fetchall() == [
        ("error", "the PDF is damaged", None),
        ("ok", None, "Free"),
        ("ok", None, None),
    ]


def test_a_pdf_that_never_ends_costs_only_itself(server, web, monkeypatch):
    start = "from squeal.document import worker; worker.isolation.MAX_SECONDS = 1; worker.serve()"
    monkeypatch.setattr(parsers, "COMMAND", (sys.executable, "-c", start))
    monkeypatch.setattr(parsers, "_MAX_WORKERS", 1)
    forms = [f"/X{number + 1} Do " * 10 for number in range(12)]  # each draws the next ten times
    serve(server, a=pdf("/X0 Do", forms=[*forms, text("x")]), b=CLAMS, c=PAPER)
    sql = "SELECT error FROM page WHERE url IN ('a.test/a.pdf', 'a.test/b.pdf', 'a.test/c.pdf') ORDER BY url"
    assert web.execute(sql).fetchall() == [(isolation.TOO_MUCH_TIME,), (None,), (None,)]


def test_check_judges_fragments_and_the_links_in_a_pdf(server, web, tmp_path):
    fragments = ["page=2", "page=99", "nameddest=diet", "diet", "tools", "zoom=50"]
    page = "".join(f'<a href="paper.pdf#{fragment}">x</a>' for fragment in fragments)
    server.pages[f"{A}/"] = page
    serve(server, paper=PAPER, clams=CLAMS)
    folder = tmp_path / "site"
    folder.mkdir()
    for name, body in {"index.html": page.encode(), "paper.pdf": PAPER, "clams.pdf": CLAMS, "cut.pdf": b""}.items():
        (folder / name).write_bytes(body)
    for given in (f"{A}/", str(folder)):
        result = web.check(given)
        assert not result.partial
        assert [(each.link.rpartition("/")[2], each.reason) for each in result.findings] == [
            ("paper.pdf#page=99", "there is no page 99: the PDF has 2 pages"),
            ("paper.pdf#tools", "the PDF has no destination named tools"),
            ("clams.pdf#page=9", "there is no page 9: the PDF has 1 page"),
        ]


def test_a_pdf_that_was_stored_unread_gains_its_title_links_and_words(server, connect):
    serve(server, paper=PAPER)
    web = connect()
    web.execute("SELECT url FROM page WHERE url = 'a.test/paper.pdf'").fetchall()
    search = "SELECT url FROM rcontains WHERE value = 'urchins'"
    web.execute(search).fetchall()
    path = web.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()[0]
    web.close()
    with closing(apsw.Connection(path)) as store:  # as the migration from format 1 leaves it
        store.execute(
            """UPDATE squeal_document SET title = NULL; UPDATE squeal_extract SET zstd = NULL; DELETE FROM squeal_link;
            DELETE FROM squeal_anchor; DELETE FROM squeal_anchor_words;
            REPLACE INTO squeal_page_words (rowid, title, text) SELECT id, '', '' FROM squeal_document"""
        )
    web = connect(offline=True)
    sql = "SELECT title, anchor FROM page JOIN link ON source_url = url WHERE url = 'a.test/paper.pdf'"
    assert web.execute(sql).fetchall() == [("Otters", "clams")]
    assert web.execute(search).fetchall() == [(f"{A}/paper.pdf",)]
    assert "pypdfium2" not in sys.modules
