"""Archives written by hand, so that a test can hold anything that a crawler might record."""

import gzip


def record(url, block, day=1, kind="response", **fields):
    head = {"WARC-Type": kind, "WARC-Target-URI": url, "WARC-Date": f"2020-01-{day:02}T00:00:00Z"}
    head |= {name.replace("_", "-"): value for name, value in fields.items()} | {"Content-Length": len(block)}
    return b"WARC/1.0\r\n" + lines(head) + block + b"\r\n\r\n"


def http(body=b"", status=200, **headers):
    headers = {"Content-Type": "text/html; charset=utf-8"} | {k.replace("_", "-"): v for k, v in headers.items()}
    return b"HTTP/1.1 %d X\r\n" % status + lines(headers) + (body.encode() if isinstance(body, str) else body)


def page(path, title, day=1, **fields):
    return record(f"http://a.test/{path}", http(f"<title>{title}</title><a href=next>on</a>"), day, **fields)


def moved(path, location, day=1):
    return record(f"http://a.test/{path}", http(status=301, Location=location), day)


def lines(fields):
    return "".join(f"{name}: {value}\r\n" for name, value in fields.items()).encode() + b"\r\n"


def gzipped(*records):
    return b"".join(map(gzip.compress, records))


def rows(web, sql):
    return web.execute(sql).fetchall()
