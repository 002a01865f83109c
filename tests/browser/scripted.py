"""Pages that scripts draw, and one browser for all the tests of a file: it takes seconds to start."""

from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

import squeal
from tests.server import Reply, Server

_numbers = count()


def shell(script, body=""):
    return f"<!doctype html><title>Shell</title>{body}<div id=root></div><script type=module>{script}</script>"


def javascript(source, **headers):
    return Reply(source, headers={"Content-Type": "text/javascript", **headers})


class Shown(NamedTuple):
    text: str
    error: str
    notices: str
    html: str
    final_url: str


def show(web, url):
    cursor = web.execute("SELECT text, error, contents, final_url FROM page WHERE url = ?", [url])
    [(text, error, html, final_url)] = cursor.fetchall()
    return Shown(text, error, "\n".join(map(str, cursor.notices)), html, final_url)


class Site:
    """A host that no other test has used."""

    def __init__(self, server, web):
        self.server, self.web = server, web
        self.url = f"http://site{next(_numbers)}.test"

    def __setitem__(self, path, page):
        self.server.pages[self.url + path] = page

    def show(self, path="/"):
        return show(self.web, self.url + path)

    def run(self, script, body=""):
        self["/"] = shell(script, body)
        return self.show()

    def requests(self, path):
        return [request for request in self.server.log if request.target == self.url + path]


@contextmanager
def shared_browser(folder, **settings):
    """Give a function that makes a new site."""
    settings = {"delay": 0, "render": "always"} | settings
    with Server() as server, squeal.connect(db=folder / "web.db", proxy=server.url, **settings) as web:
        yield lambda: Site(server, web)
