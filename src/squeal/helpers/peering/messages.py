"""The messages between peers, and their limits. The readers take any bytes, and raise only `BadMessage`."""

from __future__ import annotations

import base64
import json
import re
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

from squeal import urls
from squeal.helpers.privacy import without_credentials
from squeal.helpers.questions import MAX_QUERY
from squeal.mining.terms import language_of, terms
from squeal.settings import MAX_PEER_DEADLINE, peer_address

VERSION = 1
PATH = "/6s"
KINDS = ("search", "backlinks", "profile")

MAX_QUERY_BYTES = 64_000
MAX_RESPONSE_BYTES = 8_000_000  # more than a response at all the other limits takes
MAX_TTL = 4
MAX_TERMS = 32
MAX_WANTED = 500
MAX_RESULTS = 1000  # in a response, counting a page once for each contributor
MAX_PEERS = 200  # contributors to a response, failures in it, and addresses in a query
MAX_PROFILE = 1000  # terms
MAX_RELATED = 16
MAX_URL = 2000
MAX_NAME, MAX_TITLE, MAX_SNIPPET, MAX_REASON = 40, 200, 300, 100

_ENTRY = struct.Struct("<IB")  # of a profile: a term, and its weight in 255ths


class BadMessage(Exception):
    pass


class Query(NamedTuple):
    id: str
    kind: str
    text: str  # words, a URL, or nothing
    terms: tuple[int, ...]  # for routing; each peer derives them from the text
    ttl: int  # hops that it may still make
    wanted: int
    seconds: float  # within which the response is due
    asked: tuple[str, ...] = ()  # peers that have it already, or are known to be down
    is_internal: bool = False  # about a host that the asker knows to be private, which a relay may not


class Result(NamedTuple):
    url: str
    score: float
    title: str | None = None  # of a backlink, its anchor
    snippet: str | None = None


class Contribution(NamedTuple):
    """One peer's own part of a response."""

    address: str  # as its caller reached it; empty until then
    name: str
    results: tuple[Result, ...]
    quality: float  # of its results before any were trimmed: the reinforcement rule's S
    related: tuple[int, ...]
    profile: Mapping[int, float]


class Failure(NamedTuple):
    address: str
    reason: str


class Response(NamedTuple):
    """The sender's contribution comes first. There is none in the response to a repeated query."""

    contributions: tuple[Contribution, ...] = ()
    failures: tuple[Failure, ...] = ()


NO_CONTRIBUTION = Contribution("", "", (), 0.0, (), {})


def routing_terms(kind: str, text: str) -> tuple[int, ...]:
    """Return the term ids that a query is routed by. A backlink query is routed by the site of its URL."""
    from squeal.mining.vectors import term_id

    found = [f"site:{urls.site(text)}"] if kind == "backlinks" else terms(text, language_of(text))
    return tuple(dict.fromkeys(map(term_id, found)))[:MAX_TERMS]


def write_query(query: Query) -> bytes:
    return _packed({name: value for name, value in query._asdict().items() if name != "terms"})


def read_query(data: bytes) -> Query:
    message = _unpacked(data, MAX_QUERY_BYTES)
    identity, kind, text = (_of_type(message.get(name), str, name) for name in ("id", "kind", "text"))
    if not re.fullmatch(r"[0-9a-f]{32}", identity):
        raise BadMessage("id is not 32 hexadecimal digits")
    if kind not in KINDS:
        raise BadMessage(f"kind is none of {', '.join(KINDS)}")
    if len(text) > MAX_QUERY:
        raise BadMessage(f"text is longer than {MAX_QUERY:,} characters")
    text = _url(text) if kind == "backlinks" else one_line(text, MAX_QUERY) or ""
    return Query(
        identity,
        kind,
        text,
        routing_terms(kind, text),
        _whole(message.get("ttl"), 0, MAX_TTL - 1, "ttl"),
        _whole(message.get("wanted"), 1, MAX_WANTED, "wanted"),
        _number(message.get("seconds"), 0, MAX_PEER_DEADLINE, "seconds"),
        tuple(map(_address, _list(message.get("asked"), MAX_PEERS, "asked"))),
        _of_type(message.get("is_internal"), bool, "is_internal"),
    )


def write_response(response: Response) -> bytes:
    contributions = [
        {**part._asdict(), "results": [hit._asdict() for hit in part.results], "profile": _encoded(part.profile)}
        for part in response.contributions
    ]
    return _packed({"contributions": contributions, "failures": [failure._asdict() for failure in response.failures]})


def read_response(data: bytes, sender: str) -> Response:
    """Parse a response. Its first contribution is the sender's, whatever address it claims."""
    message = _unpacked(data, MAX_RESPONSE_BYTES)
    parts = [_of_type(part, dict, "a contribution") for part in _list(message.get("contributions"), MAX_PEERS, "peers")]
    if sum(len(_list(part.get("results"), MAX_WANTED, "results")) for part in parts) > MAX_RESULTS:
        raise BadMessage(f"it has more than {MAX_RESULTS:,} results")
    failures = [
        _of_type(failure, dict, "a failure") for failure in _list(message.get("failures"), MAX_PEERS, "failures")
    ]
    return Response(
        tuple(_contribution(part, _address(part.get("address")) if n else sender) for n, part in enumerate(parts)),
        tuple(Failure(_address(one.get("address")), _text(one.get("reason"), MAX_REASON) or "") for one in failures),
    )


def one_line(text: str | None, maximum: int) -> str | None:
    """Cut a text to length, and drop controls, lone surrogates and the marks that reorder text on a terminal."""
    if text is None:
        return None
    shown = "".join(mark if mark.isprintable() or mark in "\u200c\u200d" else " " for mark in text[:maximum])
    return " ".join(shown.split()) or None


def _contribution(part: dict[str, Any], address: str) -> Contribution:
    return Contribution(
        address,
        _text(part.get("name"), MAX_NAME) or "",
        tuple(_result(_of_type(result, dict, "a result")) for result in part["results"]),
        _number(part.get("quality"), 0, 1, "quality"),
        tuple(map(_term, _list(part.get("related"), MAX_RELATED, "related"))),
        _decoded(_of_type(part.get("profile"), str, "profile")),
    )


def _encoded(profile: Mapping[int, float]) -> str:
    return base64.b64encode(b"".join(_ENTRY.pack(term, round(255 * w)) for term, w in profile.items())).decode()


def _decoded(text: str) -> dict[int, float]:
    try:
        packed = base64.b64decode(text, validate=True)
        if len(packed) > MAX_PROFILE * _ENTRY.size:
            raise BadMessage(f"a profile has more than {MAX_PROFILE:,} terms")
        return {term: weight / 255 for term, weight in _ENTRY.iter_unpack(packed)}
    except (ValueError, struct.error):
        raise BadMessage("a profile is not terms and weights in Base64") from None


def _result(result: dict[str, Any]) -> Result:
    return Result(
        _url(result.get("url")),
        _number(result.get("score"), 0, 1, "a score"),
        _text(result.get("title"), MAX_TITLE),
        _text(result.get("snippet"), MAX_SNIPPET),
    )


def _packed(message: dict[str, Any]) -> bytes:
    text = json.dumps({"version": VERSION, **message}, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace")


def _unpacked(data: bytes, maximum: int) -> dict[str, Any]:
    if len(data) > maximum:
        raise BadMessage(f"it is larger than {maximum:,} bytes")
    try:
        message = json.loads(data.decode())
    except (ValueError, RecursionError):
        raise BadMessage("it is not JSON") from None
    if not isinstance(message, dict) or message.get("version") != VERSION:
        raise BadMessage(f"it is not in version {VERSION} of the protocol")
    return message


def _of_type(value: Any, kind: type, what: str) -> Any:
    if type(value) is not kind:
        raise BadMessage(f"{what} is missing or of the wrong type")
    return value


def _list(value: Any, maximum: int, what: str) -> list[Any]:
    if len(_of_type(value, list, what)) > maximum:
        raise BadMessage(f"{what} has more than {maximum:,} items")
    return list(value)


def _number(value: Any, minimum: float, maximum: float, what: str) -> float:
    if type(value) not in (int, float) or not minimum <= value <= maximum:  # NaN fails too
        raise BadMessage(f"{what} is not a number from {minimum:,} to {maximum:,}")
    return float(value)


def _whole(value: Any, minimum: int, maximum: int, what: str) -> int:
    return int(_number(_of_type(value, int, what), minimum, maximum, what))


def _term(value: Any) -> int:
    return _whole(value, 0, 2**32 - 1, "a term")


def _text(value: Any, maximum: int) -> str | None:
    return None if value is None else one_line(_of_type(value, str, "a text"), maximum)


def _url(value: Any) -> str:
    is_plain = len(_of_type(value, str, "a URL")) <= MAX_URL and value.isascii() and value.isprintable()
    url = urls.normalize_http(value) if is_plain else None
    if url is None or without_credentials(url) != url or len(url) > MAX_URL:
        raise BadMessage("a URL is not a web address, is too long or has credentials")
    return url


def _address(value: Any) -> str:
    try:
        return peer_address(_of_type(value, str, "an address"))
    except ValueError:
        raise BadMessage("an address is not that of a peer") from None
