"""Compare Squeal, which starts with no page, with plain SQLite over a whole random web."""

import shutil
from collections import Counter
from contextlib import closing, contextmanager
from functools import partial
from itertools import count

import apsw

import squeal
from squeal.settings import Settings
from tests.properties import grammar
from tests.properties.choices import shrink
from tests.properties.webs import WORDS, Transport, make_web

MAX_ORACLE_STEPS = 300_000  # a query that takes more is a huge cross product, and is passed over


class World:
    """A random web with some tables of the user's: whole in plain SQLite, and in stores that hold no page yet."""

    def __init__(self, random, folder):
        self.web, self._folder, self._numbers = make_web(random), folder, count()
        self.generate = partial(grammar.statement, urls=self.web.urls)
        self.transport = Transport(self.web)
        self._template = folder / "template.db"
        with self._connect(self._template) as web:
            urls = [*self.web.urls[:14], None]
            words = [*WORDS, *map(str.upper, WORDS), None]
            rows = [
                (random.choice(urls), random.choice([0, 1, 1, 2, 200, None]), random.choice(words)) for _ in range(10)
            ]
            for database in (web, self.web.oracle):
                database.execute(grammar.TABLES)
                database.executemany("INSERT INTO s VALUES (?, ?, ?)", rows[:6])
                database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows[6:])
                database.execute("INSERT INTO one SELECT u FROM t UNION SELECT url FROM s WHERE n = 1")

    def cold_store(self):
        return self._connect(shutil.copy(self._template, self._folder / f"{next(self._numbers)}.db"))

    def _connect(self, path):
        # With a proxy no name is looked up, and the transport connects to nothing.
        settings = Settings(db=path, proxy="http://127.0.0.1:9", delay=0, strict=True, helpers=("local",))
        return closing(squeal.Connection(settings, lambda _: self.transport))

    def expected(self, case):
        """Return SQLite's rows over the whole web, or None if it refuses the statement or takes too long."""
        oracle = self.web.oracle
        try:
            for name, definition in case.views.items():
                oracle.execute(f"DROP VIEW IF EXISTS {name}; CREATE VIEW {name} {_normal(definition)}")
                oracle.execute(f"SELECT 1 FROM {name} LIMIT 0")
            with _step_limit(oracle):
                return _run(oracle, case, _normal(case.sql))
        except (apsw.SQLError, apsw.InterruptError):
            return None

    def fault(self, web, case, expected):
        """Return the kind of mistake that Squeal makes with a case, and the details, or None."""
        self.transport.requested.clear()
        try:
            for name, definition in case.views.items():
                web.execute(f"CREATE OR REPLACE VIEW {name} {definition}")
            rows, notices = _run(web, case, case.statement, with_notices=True)
        except Exception as error:
            return "unbound" if "unbound" in str(error) else type(error).__name__, str(error)
        if searches := [notice for notice in notices if "only as complete as" in notice]:
            return "unbound", searches
        if len(set(self.transport.requested)) < len(self.transport.requested):
            return "requested twice", self.transport.requested
        found, wanted = Counter(rows), Counter(expected)
        if case.limit is not None:
            is_right = found <= wanted and len(rows) == min(case.limit, len(expected))
        else:
            is_right = rows == expected if case.is_ordered else found == wanted
        return None if is_right else ("wrong rows", f"too many: {found - wanted}; missing: {wanted - found}")

    def shrunk(self, record, kind):
        """Return the simplest case that can be found which has the same kind of fault, and that fault."""
        with self.cold_store() as web:

            def fault(case):
                return (expected := self.expected(case)) is not None and self.fault(web, case, expected)

            case = shrink(record, self.generate, lambda case: (fault(case) or [None])[0] == kind)
            return f"{fault(case)}\n{case}"


def _normal(sql):
    return sql.replace("HTTP:", "http:")


def _run(database, case, sql, with_notices=False):
    for statement in case.setup:
        database.execute(statement)
    cursor = database.execute(sql)
    rows, notices = cursor.fetchall(), with_notices and cursor.notices
    rows += database.execute("SELECT 'made', * FROM made").fetchall() if case.setup else []
    return (rows, notices) if with_notices else rows


@contextmanager
def _step_limit(oracle):
    oracle.set_progress_handler(lambda: True, MAX_ORACLE_STEPS)
    try:
        yield
    finally:
        oracle.set_progress_handler(None)
