"""A store, and every helper pointed at the test's server under a path of its own name."""

import json
from urllib.parse import parse_qsl, urlsplit

from squeal.helpers.outside import OutsideHelpers
from squeal.pages.job import Job
from squeal.pages.pages import Pages
from squeal.pages.policy import Policy
from squeal.settings import Settings, parse_settings
from squeal.store.database import Store
from tests.server import Reply

KEY = "k3y/s3cret+"
TARGET = "https://example.org/otters"
OTHER = "https://example.net/seals"

PATHS = {
    "wikipedia": "/wikipedia/w/api.php",
    "hackernews": "/hackernews/search",
    "wayback": "/wayback/cdx/search/cdx",
    "marginalia": "/marginalia/search",
    "searxng": "/searxng/search",
    "brave": "/brave/web/search",
    "stackexchange": "/stackexchange/search/excerpts",
    "commoncrawl": "/commoncrawl/collinfo.json",
}


def as_json(value, status=200, headers=None):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json", **(headers or {})})


def parameters(target):
    return dict(parse_qsl(urlsplit(target).query))


def marginalia_page(*names, pages=1):
    return {"pages": pages, "results": [{"url": f"https://example.org/{name}"} for name in names]}


class Bench:
    def __init__(self, server, path):
        self.server = server
        self.store = Store(path)
        self.pages = Pages(self.store, Settings())
        self.outside = OutsideHelpers(self.store, self.pages)
        self.job = None

    def close(self):
        self.pages.close()
        self.store.close()

    def serve(self, name, *replies):
        """Each is a Reply, a JSON value, or a function from the query's parameters to one of those."""

        def serving(reply):
            def respond(handler):
                value = reply(parameters(handler.path)) if callable(reply) else reply
                return value if isinstance(value, Reply) else as_json(value)

            return respond

        self.server.pages[PATHS.get(name, name)] = [serving(reply) for reply in replies]

    def begin(self, helpers, **settings):
        urls = {f"{name}_url": f"{self.server.url}/{name}" for name in PATHS}
        self.job = Job(Policy(Settings(**parse_settings({"helpers": helpers, "brave_key": KEY, **urls, **settings}))))
        return self.job

    def search(self, name, query="otter", **settings):
        return self._only(self.outside.search(self.begin(name, **settings), [query]))

    def backlinks(self, name, *targets, **settings):
        return self._only(self.outside.backlinks(self.begin(name, **settings), [targets or (TARGET,)]))

    def snapshots(self, name, url=TARGET, **settings):
        return self._only(self.outside.snapshots(self.begin(name, **settings), [url]))

    def sent(self, parameter):
        return [parameters(target).get(parameter) for target in self.server.requested]

    def on_disk(self):
        return b"".join(path.read_bytes() for path in self.store.path.parent.glob("web.db*"))

    def _only(self, answers):
        assert len(answers) <= 1
        return answers[0][2] if answers else None
