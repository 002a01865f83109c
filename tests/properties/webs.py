"""Random webs, both as a server sends them and as plain SQLite tables made without Squeal."""

from dataclasses import dataclass, field

import apsw

from squeal.net import replies
from tests.server import Reply, redirect

WORDS = ["ash", "birch", "cedar", "elm"]

USER_TABLES = "CREATE TABLE seed (u TEXT, n INTEGER); CREATE TABLE other (u TEXT, n INTEGER)"


@dataclass
class Web:
    urls: list
    replies: dict = field(default_factory=dict)
    redirects: dict = field(default_factory=dict)
    oracle: apsw.Connection = None
    user_rows: dict = field(default_factory=dict)

    def with_redirect_targets(self, urls):
        found = set(urls)
        for url in urls:
            while url := self.redirects.get(url):
                found.add(url)
        return found


class Transport:
    """Serves a web without sockets, and logs what it was asked for, robots.txt aside."""

    def __init__(self, web):
        self._web, self.requested = web, []

    async def send(self, request, on_connected):
        on_connected()
        url = request.route.url
        self.requested += [url] * (not url.endswith("/robots.txt"))
        if target := self._web.redirects.get(url):
            return replies.Reply(url, "ok", 302, {"location": target}, location=target)
        if isinstance(page := self._web.replies.get(url), str):
            return replies.Reply(url, "ok", 200, {"content-type": "text/html"}, page.encode())
        return replies.Reply(url, "gone", 404, error="404 Not Found")

    async def close(self):
        pass


def make_web(random, size=24):
    web = Web([f"http://{'abc'[number % 3]}.test/{number}" for number in range(size)])
    pages = {}
    for number, url in enumerate(web.urls):
        kind = random.random()
        if kind < 0.12 and number + 1 < size:
            web.redirects[url] = random.choice(web.urls[number + 1 :])
            web.replies[url] = redirect(web.redirects[url])
        elif kind < 0.24:
            web.replies[url] = Reply(status=404)
        else:
            title = random.choice(WORDS)
            links = [(random.choice(WORDS), random.choice(web.urls)) for _ in range(random.randrange(4))]
            pages[url] = title, links
            items = "".join(f'<li><a href="{dest}">{anchor}</a></li>' for anchor, dest in links)
            web.replies[url] = (
                f'<title>{title}</title><meta name="about" content="{title}"><h2>{title}</h2><ul>{items}</ul>'
                f'<table><tr><td colspan="2">{title}</table><img src="{web.urls[0]}">'
            )

    web.oracle = apsw.Connection(":memory:")
    web.oracle.execute(
        f"""{USER_TABLES};
        CREATE TABLE page (url TEXT, final_url TEXT, status INTEGER, title TEXT);
        CREATE TABLE link (source_url TEXT, anchor TEXT, dest_url TEXT, position INTEGER);
        CREATE TABLE redirect (url TEXT, hop INTEGER, to_url TEXT);
        CREATE TABLE tag (url TEXT, tag_id, name TEXT);
        CREATE TABLE att (url TEXT, tag_id, name TEXT, value TEXT);
        CREATE TABLE header (url TEXT, level INTEGER, text TEXT);
        CREATE TABLE list (url TEXT, ord INTEGER);
        CREATE TABLE cell (url TEXT, col_no INTEGER, text TEXT);
        CREATE TABLE metadata (url TEXT, value TEXT);
        CREATE TABLE resource (source_url TEXT, url TEXT);
        CREATE TABLE parse (url TEXT, component TEXT, depth INTEGER);
        CREATE TABLE element (url TEXT, selector TEXT, position INTEGER, text TEXT)"""
    )
    for url in web.urls:
        final, hop = url, 0
        while final in web.redirects:
            final, hop = web.redirects[final], hop + 1
            _insert(web.oracle, "redirect", [(url, hop, final)])
        title, links = pages.get(final, (None, []))
        _insert(web.oracle, "page", [(url, final, 200 if title else 404, title)])
        _insert(web.oracle, "link", [(url, *link, number) for number, link in enumerate(links, 1)])
        _insert(web.oracle, "parse", [(url, "path", 1)])
        if title:
            for number, (_, dest) in enumerate(links):  # only the tags and attributes that queries look for
                _insert(web.oracle, "tag", [(url, f"{url} {name}{number}", name) for name in ("li", "a")])
                _insert(web.oracle, "att", [(url, f"{url} a{number}", "href", dest)])
            _insert(web.oracle, "header", [(url, 2, title)])
            _insert(web.oracle, "list", [(url, 1), (url, 2)])
            _insert(web.oracle, "cell", [(url, 1, title), (url, 2, title)])
            _insert(web.oracle, "metadata", [(url, title)])
            _insert(web.oracle, "resource", [(url, web.urls[0])])
            _insert(web.oracle, "element", [(url, "title", 1, title)])
            _insert(web.oracle, "element", [(url, "li a", n, link[0]) for n, link in enumerate(links, 1)])
    for table in ("seed", "other"):
        rows = [(random.choice([*web.urls, None]), random.randrange(4)) for _ in range(6)]
        web.user_rows[table] = rows
        _insert(web.oracle, table, rows)
    return web


def _insert(database, table, rows):
    for row in rows:
        database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
