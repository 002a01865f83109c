import pytest

from squeal.language.passwords import without_passwords


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("SELECT 'http://me:pw@a.test' || path", "SELECT 'http://me@a.test' || path"),
        ("SELECT 'http://me:pw@a.test/#/route'", "SELECT 'http://me@a.test/#/route'"),
        ("SELECT 'http://me:p@ss@a.test/'", "SELECT 'http://me@a.test/'"),
        ("SELECT 1 -- OR url = 'http://me:pw@a.test/'", "SELECT 1 -- OR url = 'http://me@a.test/'"),
        ("/* see HTTP://me:pw@a.test/ */", "/* see http://me@a.test/ */"),
        ("SELECT 'bob@a.test', 'mailto:bob@a.test'", "SELECT 'bob@a.test', 'mailto:bob@a.test'"),
    ],
)
def test_only_the_passwords_go(written, kept):
    assert without_passwords(written) == kept
