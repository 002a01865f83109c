import http.client
import secrets

from aiohttp import web

from squeal.helpers.peering import messages
from squeal.helpers.peering.messages import NO_CONTRIBUTION, Query, Response, Result

KEY = "a-key-for-the-tests-only"


def page(title, text="", *links, head=""):
    anchors = "".join(f'<li><a href="{url}">{anchor}</a>' for url, anchor in links)
    return f"<title>{title}</title>{head}<p>{text}</p><ul>{anchors}</ul>"


def query(kind="search", text="otter", **changes):
    return Query(secrets.token_hex(16), kind, text, messages.routing_terms(kind, text), 0, 50, 60.0)._replace(**changes)


def post(address, body, key=KEY, method="POST", path=messages.PATH):
    connection = http.client.HTTPConnection(address.removeprefix("http://"))
    try:
        connection.request(method, path, body, {"Authorization": f"Bearer {key}"} if key else {})
        reply = connection.getresponse()
        return reply.status, reply.read()
    finally:
        connection.close()


def ask(address, asked):
    status, body = post(address, messages.write_query(asked))
    assert status == 200
    return messages.read_response(body, address)


def found(address, kind, text):
    return sorted(result.url for result in ask(address, query(kind, text)).contributions[0].results)


def having(name, *urls, address=""):
    return NO_CONTRIBUTION._replace(address=address, name=name, results=tuple(Result(url, 0.5) for url in urls))


def saying(*contributions):
    async def respond(_):
        return web.Response(body=messages.write_response(Response(contributions)))

    return respond


def search(connection, words="otter"):
    sql = "SELECT url, contributor FROM rcontains WHERE value = ? AND helper = 'peers' ORDER BY url"
    return connection.execute(sql, [words]).fetchall()
