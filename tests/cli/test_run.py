from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(cli, tmp_path):
    def run(name, call):
        (tmp_path / "call.sql").write_text(call)
        status, out, err = cli("run", EXAMPLES / name, "call.sql")
        assert status == 0, err
        return out

    return run


def test_cited_beside(example, server):
    items = (
        '<h2>Tea</h2><ul><li><a href="//seed.test">S</a><li><a href="//both.test">B</a><li><a href="/own">O</a></ul>'
    )
    server.pages.update(dict.fromkeys(["http://a.test/", "http://b.test/"], items + '<a href="//far.test">F</a>'))
    out = example(
        "cited_beside.sql", "FETCH page(url = 'a.test'); FETCH page(url = 'b.test'); CitedBeside('seed.test', 2)"
    )
    assert out == "url,citing_pages,anchor\nhttp://both.test/,2,B\n"


def test_find_moved(example, server):
    server.pages.update(
        {
            "http://a.test/": '<a href="new/">new</a>',
            "http://a.test/new/": '<a href="notes">notes</a>',
            "http://a.test/new/notes": "<title>Notes</title>",
        }
    )
    out = example("find_moved.sql", "FindMoved('a.test/old/x/notes', 'Notes'); FindMoved('a.test/x', 'Other')")
    assert out == "Found at http://a.test/new/notes\nNot found within 3 links\n"


def test_tables_behind(example, server):
    server.pages["http://a.test/"] = '<a href="p">Our prices</a> <a href="q">About</a>'
    server.pages["http://a.test/p"] = "<table><tr><th>Item<tr><td>Tea</table>"
    out = example("tables_behind.sql", "FETCH TablesBehind(start = 'a.test', word = 'prices')")
    assert out == "url,row_no,heading,text\nhttp://a.test/p,1,Item,Tea\n"
    assert "http://a.test/q" not in server.requested


def test_input_output_and_errors_that_name_the_file(cli, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/main.sql").write_text(
        "INPUT 'more.sql';\r\nOUTPUT 'out.json'; show(1); OUTPUT;\r\nshow(2); bad();"
    )
    (tmp_path / "lib/more.sql").write_text(
        "DEFPROC show(n) SELECT n ENDPROC\nDEFPROC bad()\n  SELECT json('{');\nENDPROC", encoding="utf-16"
    )
    status, out, err = cli("run", "lib/main.sql")
    assert (status, out) == (2, "n\n2\n")
    assert "more.sql, line 3, column 3" in err
    assert "".join((tmp_path / "out.json").read_text().split()) == '[{"n":1}]'
