"""Scripts that show each query with its plan, the URLs that it fetched and its rows.

Each query runs on an empty store. UPDATE_GOLDEN=1 rewrites the scripts; review the difference like code.
"""

import os
from pathlib import Path

import pytest

from tests.server import Reply, redirect

SITE = {
    "http://a.test/": '<title>A</title><a href="1">one</a> <a href="2">two</a> <a href="//b.test/">B</a>',
    "http://a.test/1": '<title>One</title><a href="3">three</a> <a href="/">home</a>',
    "http://a.test/2": redirect("/1"),
    "http://a.test/3": '<title>Three</title><a href="gone">gone</a> <a href="mailto:x@a.test">mail</a>',
    "http://a.test/gone": Reply(status=404),
    "http://b.test/": '<title>B</title><a href="//a.test/3">three</a>',
}
TABLE = """CREATE TABLE t (u TEXT, n INTEGER);
INSERT INTO t VALUES ('HTTP://A.test:80/1#top', 1), ('a.test/3', 2), ('b.test', 3), (NULL, 4)"""


@pytest.mark.parametrize("script", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda path: path.stem)
def test_script(script, server, connect, tmp_path):
    server.pages.update(SITE)
    transcripts = []
    for number, block in enumerate(script.read_text().strip().split("\n\n")):
        sql = block.partition("\n----")[0]
        web = connect(db=tmp_path / f"{number}.db")
        web.execute(TABLE)
        statement = "\n".join(line for line in sql.splitlines() if not line.startswith("--"))
        plan = [" ".join(filter(None, step[1:4])) for step in web.execute(f"EXPLAIN {statement}")]
        assert server.requested == []
        cursor = web.execute(statement)
        lines = [sql, "----", f"plan:    {' > '.join(plan)}"]
        lines.append(f"fetched: {' '.join(url.removeprefix('http://') for url in sorted(server.requested))}".strip())
        lines += [f"note:    {notice}" for notice in cursor.notices]
        lines += [f"row:     {' | '.join(map(str, row))}" for row in cursor]
        transcripts.append("\n".join(lines))
        server.log.clear()
    actual = "\n\n".join(transcripts) + "\n"
    if os.environ.get("UPDATE_GOLDEN"):
        script.write_text(actual)
    assert actual == script.read_text()
