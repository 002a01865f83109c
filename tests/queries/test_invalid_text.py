import pytest

from squeal import DataError

BAD = "CAST(x'61ff' AS TEXT)"


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT {BAD}",
        f"SELECT 'a' UNION ALL SELECT {BAD}",
        f"SELECT host({BAD})",
        f"SELECT title FROM page WHERE url = {BAD}",
        f"LET x = {BAD}",
        f"CREATE TABLE t (a); INSERT INTO t VALUES ({BAD}) RETURNING a",
    ],
)
def test_text_that_is_not_utf8_is_a_clear_error(web, sql):
    with pytest.raises(DataError, match=r"not valid UTF-8 \(it has the byte FF\)"):
        web.execute(sql)
    assert web.execute(f"SELECT hex({BAD})").fetchall() == [("61FF",)]


def test_the_command_says_so_too(cli):
    status, _, err = cli("query", f"SELECT {BAD}")
    assert status and "not valid UTF-8" in err and "Traceback" not in err
