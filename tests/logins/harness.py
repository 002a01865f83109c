import sqlite3
from contextlib import closing

from squeal.store.compression import decompress
from tests.server import Reply

SECRET = "s3cr3t-t0ken-4711"
BEARER = f"Authorization: Bearer {SECRET}"
SESSION = f"a.test FALSE / FALSE 0 session {SECRET}"
SIGN_IN_FORM = """<title>Welcome</title><form method=post action=/session><input name=user>
    <input type=password name=pw><button>Sign in</button></form>"""


def for_members(page, otherwise=None):
    """Serve `page` to a request that has the secret in any header."""
    return lambda handler: page if SECRET in str(handler.headers) else otherwise or Reply("Who are you?", 401)


def got_secret(server):
    return [request.target for request in server.log if SECRET in str(request.headers)]


def fetch(web, url, columns="title"):
    row = web.execute(f"SELECT {columns} FROM page WHERE url = ?", [url]).fetchone()
    return row if "," in columns else row[0]


def everything_in(store):
    """Return the bytes of the file, of its write-ahead log, and of all that is compressed in it."""
    with closing(sqlite3.connect(store)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%zstd BLOB%'")
        packed = [blob for (table,) in tables.fetchall() for (blob,) in db.execute(f"SELECT zstd FROM {table}") if blob]
    files = b"".join(path.read_bytes() for path in store.parent.glob(f"{store.name}*"))
    return files + b"".join(map(decompress, packed))
