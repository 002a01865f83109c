import pytest

from squeal.language.completion import is_complete


@pytest.mark.parametrize(
    ("text", "ready"),
    [
        ("SELECT 1", False),
        ("SELECT 1; -- done", True),
        ("SELECT ';", False),
        ("DEFPROC p() ? 1;", False),
        ("DEFPROC p() ? 1; ENDPROC", True),
        ("help link", True),
        ("LET x 1;", True),
    ],
)
def test_enter_runs_only_a_whole_statement(text, ready):
    assert is_complete(text) is ready


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT * FROM re|", ["redirect", "resource", "request", "record", "relevance", "recommendation"]),
        ("SELECT l.dest| FROM page p, link AS l", ["dest_url", "dest_url_id"]),
        ("SELECT no| FROM mine", ["notes", "NO", "NOT", "NOTHING", "NOTNULL"]),
        ("SELECT dirp|", ["dirparent("]),
    ],
)
def test_completion(text, expected, web):
    web.execute("CREATE TABLE mine (notes)")
    assert [found.text for found in web.complete(text.replace("|", ""), text.index("|"))] == expected
