"""Each idea has one home in the source. `make lint` checks the imports; these check what imports cannot show."""

import re
from contextlib import closing
from pathlib import Path

import pytest

import squeal
from squeal.store.database import Store

SOURCE = Path(squeal.__file__).parent


def files_with(pattern):
    paths = (path for path in SOURCE.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(SOURCE).as_posix() for path in paths}


def test_only_the_store_names_its_tables(tmp_path):
    with closing(Store(tmp_path / "new.db")) as store:
        names = [name for (name,) in store.rows("SELECT name FROM sqlite_schema WHERE name GLOB 'squeal_*'")]
    found = files_with(rf"\b(?:{'|'.join(names)})\b")
    assert {path.partition("/")[0] for path in found} == {"store"}, found


@pytest.mark.parametrize(
    ("pattern", "homes"),
    [
        (r"ended_at > \{", {"store/visits.py"}),
        (r"raise PartialAnswer", {"pages/job.py"}),
        # Spark joins the redirects of all pages at once, in SQL.
        (r"range\(.*REDIRECTS \+ 1\)|len\(.*hops\) > ", {"net/redirects.py", "cluster/redirects.py"}),
        (r"nofollow. in .*rel|(?:GLOB|LIKE) .*nofollow", {"document/robots.py"}),
        (r"\b(?:if|not|and|or) [\w.]*is_html", {"document/readers.py"}),
    ],
    ids=["the as-of condition", "refusing a partial answer", "following redirects", "nofollow", "is it HTML"],
)
def test_a_mechanism_is_written_once(pattern, homes):
    assert files_with(pattern) == homes
