"""Drives a Client from ordinary, synchronous tests."""

import asyncio
import socket
from itertools import pairwise

from squeal.net.client import Client
from squeal.settings import Settings


class Cache(dict):
    put = dict.__setitem__


class Resolver:
    """Knows the names that it is given: each has a list of addresses, or an exception."""

    def __init__(self, names=(), waits=()):
        self.names, self.waits, self.asked = dict(names), dict(waits), []

    async def __call__(self, name):
        self.asked.append(name)
        await asyncio.sleep(self.waits.get(name, 0))
        answer = self.names.get(name, socket.gaierror(socket.EAI_NONAME, "Name or service not known"))
        if isinstance(answer, Exception):
            raise answer
        return answer


class Fetcher:
    def __init__(self, runner, cache=None, resolver=None, known_host=None, has_room=None, **settings):
        self.run = runner.run
        self.cache = Cache() if cache is None else cache

        async def create():
            look_up = resolver or Resolver()
            return Client(Settings(**settings), self.cache, lambda: known_host, look_up, has_room=has_room)

        self.client = self.run(create())

    def request(self, url, may_be_private=lambda host: True, **options):
        return self.client.get(url, may_be_private=may_be_private, **options)

    def get(self, url, **options):
        return self.run(self.request(url, **options))

    def get_all(self, urls, **options):
        async def together():
            return await asyncio.gather(*(self.request(url, **options) for url in urls))

        return self.run(together())


def raw(*pieces):
    """A page that writes these bytes and hangs up."""
    return lambda handler: handler.wfile.writelines(pieces)


def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


def gaps(requests):
    return [later - earlier for earlier, later in pairwise(sorted(request.time for request in requests))]
