"""A generated web of hosts h0.test, h1.test, ..., served as a proxy that never forwards."""

import argparse
import asyncio
import random
import signal
import time
from pathlib import Path


def make_pages(hosts, pages, links, size):
    """A function from (host, page) to its HTML. Each page leads to the next of its host, and to others at random."""
    seeded = random.Random(0)
    words = ["".join(seeded.choices("etaoinshrdlucmfw", k=seeded.randint(2, 9))) for _ in range(5000)]
    text = " ".join(seeded.choices(words, k=200_000))
    anchors = [
        [f'<li><a href="http://h{host}.test/{page}">{words[page % 5000]} {host}</a>' for page in range(pages)]
        for host in range(hosts)
    ]

    def html(host, page):
        chance = random.Random(host * pages + page)
        chosen = [anchors[host][(page + 1) % pages], anchors[(host + 1) % hosts][0]][:links]
        chosen += chance.choices(anchors[host], k=links * 9 // 10)
        chosen += [chance.choice(chance.choice(anchors)) for _ in range(links - len(chosen))]
        start, listed = chance.randrange(len(text) - size), "".join(chosen)
        filler = text[start : start + max(0, size - len(listed))]
        return f"<title>Page {page} of {host}</title><h1>{page}</h1><p>{filler}<ul>{listed}</ul>".encode()

    return html


async def serve(options):
    html, loop, log = (
        make_pages(options.hosts, options.pages, options.links, options.size),
        asyncio.get_running_loop(),
        [],
    )

    class Proxy(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport, self.received = transport, b""

        def data_received(self, data):
            self.received += data
            if not self.received.endswith(b"\r\n\r\n"):
                return
            _, _, name, path = self.received.split(b" ", 2)[1].decode().split("/", 3)
            self.received, host = b"", int(name[1:].removesuffix(".test"))
            log.append(f"{time.monotonic()} {host} {path}\n")
            body = html(host, int(path)) if path.isdecimal() else b""
            head = f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\nContent-Type: text/html\r\n"
            reply = f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body
            loop.call_later(
                options.slow if host == 0 and options.slow else options.latency, self.transport.write, reply
            )

    server, stopped = await loop.create_server(Proxy, "127.0.0.1", 0, backlog=2048), asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stopped.set)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await stopped.wait()
    if options.log:
        options.log.write_text("".join(log))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"hosts": 100, "pages": 10, "links": 10, "size": 2000, "latency": 0.0, "slow": 0.0}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    parser.add_argument("--log", type=Path, help="gets time, host and path of each request")
    asyncio.run(serve(parser.parse_args()))
