import pytest

import squeal


@pytest.mark.parametrize(
    ("sql", "message", "place"),
    [
        ("SELECT titel FROM page", "did you mean title?", (1, 8)),
        ("SELECT 'é',\n  p.when, p.stauts FROM page p", "did you mean status?", (2, 11)),
        ("SELECT url FROM link", "did you mean source_url or dest_url", (1, 8)),
        ("SELECT * FROM links", "did you mean link?", (1, 15)),
        ("SELECT hots(url) FROM page", "did you mean host?", (1, 8)),
        ("SELECT url FORM page", "did you mean FROM?", (1, 17)),
        ("SELCT 1", "did you mean SELECT?", (1, 1)),
        ("SELECT 1;\nSELECT url FROM page, redirect", "ambiguous", (2, 8)),
        ("SELECT * FROM page WHERE", "ends too early", (1, 25)),
        ("SELECT 'open", "never closed", (1, 8)),
        ("SELECT 'a' REGEXP '('", "bad regular expression", None),
        ("DELETE FROM page", "read-only", None),
        ("DROP TABLE link", "read-only", None),
        ("CREATE TABLE page (x)", "one of Squeal's relations", None),
        ("DELETE FROM squeal_link", "belong to the store", None),
        ("DROP TABLE squeal_body", "belong to the store", None),
        ("PRAGMA user_version = 9", "part of the store's format", None),
        ("CREATE VIEW v AS SELECT nothing_here FROM page", "no such column", (1, 25)),
        ("SELECT ?", "parameters", None),
    ],
)
def test_the_error_says_what_and_where(sql, message, place, server, web):
    with pytest.raises(squeal.ProgrammingError) as caught:
        web.execute(sql)
    assert message in str(caught.value)
    assert place == (caught.value.place and (caught.value.place.line, caught.value.place.column))
    assert web.execute("SELECT name FROM sqlite_schema WHERE name IN ('v', 'page')").fetchall() == []


def test_a_bad_statement_fetches_nothing(server, web):
    with pytest.raises(squeal.ProgrammingError):
        web.execute("SELECT nonsense FROM page WHERE url = 'a.test'")
    assert server.log == []


def test_a_trigger_cannot_fetch(web):
    web.execute("""CREATE TABLE t (u, title);
        CREATE TRIGGER fill AFTER INSERT ON t BEGIN UPDATE t SET title = (SELECT title FROM page WHERE url = u); END""")
    with pytest.raises(squeal.NotSupportedError, match="trigger"):
        web.execute("INSERT INTO t VALUES ('a.test', NULL)")
