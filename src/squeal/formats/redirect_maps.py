"""Write redirects as the configuration of a web server, or as CSV.

Addresses come from pages, so none may mean anything to the server but itself. One that a format cannot express becomes
a comment that says so, as does an unsure one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes

from squeal import urls
from squeal.errors import one_of
from squeal.formats.escaping import csv_cell, printable, without_formula

_MAX_LINE = 4000  # bytes; nginx reads no longer word
_URL_SIGNS = "%/?#&=:@+,;~!*()"  # the other punctuation means something to one of the servers
_NETLIFY_PARAMETER = re.compile(r"[^=#]+=[^=:][^=]*")


class Redirect(NamedTuple):
    old_url: str
    new_url: str | None  # perhaps with a fragment; None if there is not even a guess
    is_sure: bool
    confidence: float | None
    reason: str
    is_exact: bool = False  # it must not match the same path with a query, where a page is alive


class _Rule(NamedTuple):
    path: str  # percent-encoded, as are the others
    query: str
    target: str
    is_exact: bool  # it has to match the request as the visitor sent it, and no other


class _Inexpressible(Exception):
    """The format has no way to write this redirect. The message says why."""


def map_text(redirects: Iterable[Redirect], format: str) -> str:
    lines = _csv(redirects) if one_of("format", format, FORMATS) == "csv" else _rules(redirects, format)
    return "".join(f"{line}\n" for line in lines)


def _csv(redirects: Iterable[Redirect]) -> Iterator[str]:
    yield "old_url,new_url,confidence,reason"
    for old_url, new_url, is_sure, confidence, reason, _ in redirects:
        cells = old_url, new_url, confidence and round(confidence, 2), _one_line(reason)
        yield ("" if is_sure else "# ") + ",".join(csv_cell(without_formula(cell)) for cell in cells)


def _rules(redirects: Iterable[Redirect], format: str) -> Iterator[str]:
    heading, write = _SERVERS[format]
    yield f"# {heading}"
    # The first rule that matches wins, and one without a query matches any.
    for redirect in sorted(redirects, key=lambda each: (not each.is_sure, "?" not in each.old_url)):
        old = urls.path(redirect.old_url)
        if redirect.new_url is None:
            yield _comment(f"no new address for {old}: {redirect.reason}")
            continue
        rule = _rule(redirect.old_url, redirect.new_url, redirect.is_exact)
        try:
            lines = write(rule)
            if any(len(line.encode()) > _MAX_LINE for line in lines):
                raise _Inexpressible("it is too long")
        except _Inexpressible as error:
            yield _comment(f"{old} has moved to {rule.target}, but {error}")
            continue
        if redirect.is_sure:
            yield from lines
        else:
            yield _comment(f"unsure ({redirect.confidence:.2f}): {redirect.reason}")
            yield from (f"# {line}" for line in lines)


def _rule(old_url: str, new_url: str, is_exact: bool) -> _Rule:
    path, _, query = urls.path(old_url).partition("?")
    is_local = urls.authority(new_url) == urls.authority(old_url) and not urls.path(new_url).startswith("//")
    origin = "" if is_local else urls.origin(new_url)
    target = origin + quote(urls.path(new_url), safe=_URL_SIGNS)
    # A server reads /folder/ as /folder/index.html and then tries its rules again, which would make a loop.
    target_path = re.split("[?#]", target)[0]
    would_loop = path == target_path or (path.startswith(f"{target_path}index.") and target_path.endswith("/"))
    return _Rule(path, query, target, is_exact=not query and (is_exact or would_loop))


def _nginx(rule: _Rule) -> list[str]:
    # A location is matched after decoding and the merging of slashes, and never sees the query.
    path = unquote(rule.path, errors="surrogateescape")
    if rule.query or rule.is_exact or not path.isprintable() or "//" in path:
        wanted = _pattern(rule.path.encode())
        if rule.query:
            wanted += f"\\?{_pattern(rule.query.encode())}$"
        else:
            wanted += "$" if rule.is_exact else "(\\?|$)"
        return [f'if ($request_uri ~ "^{wanted}") {{ return 301 "{rule.target}"; }}']
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    target, mark, fragment = rule.target.partition("#")
    arguments = "" if "?" in target else "$is_args$args"
    return [f'location = "{quoted}" {{ return 301 "{target}{arguments}{mark}{fragment}"; }}']


def _apache(rule: _Rule) -> list[str]:
    if "%2f" in rule.path.lower() or "%00" in rule.path:
        raise _Inexpressible("Apache refuses an encoded slash or null before it reads any rule")
    wanted = f"^{_pattern(re.sub(b'/+', b'/', unquote_to_bytes(rule.path)))}$"
    # RedirectMatch cannot see a query, and encodes its target once more.
    if not (rule.query or rule.is_exact or re.search("[%&]", rule.target)):
        return [f'RedirectMatch 301 "{wanted}" "{rule.target}"']
    target = rule.target.replace("%", r"\%")
    return [
        "RewriteEngine On",
        f'RewriteCond %{{REQUEST_URI}} "{wanted}"',
        *([f'RewriteCond %{{QUERY_STRING}} "^{_pattern(rule.query.encode())}$"'] if rule.query else []),
        *([r'RewriteCond %{THE_REQUEST} "^\S+\s' + _pattern(rule.path.encode()) + r'\s"'] if rule.is_exact else []),
        f'RewriteRule ^ "{target}" [R=301,L,NE{",QSD" * bool(rule.query)}]',
    ]


def _netlify(rule: _Rule) -> list[str]:
    parameters = rule.query.split("&") if rule.query else []
    if not all(map(_NETLIFY_PARAMETER.fullmatch, parameters)):
        raise _Inexpressible("Netlify matches only a query of name=value pairs")
    if not rule.query and rule.path.rstrip("/") == rule.target.partition("#")[0].rstrip("/"):
        raise _Inexpressible("Netlify ignores a slash at the end, so that would be a loop")
    if rule.is_exact:
        raise _Inexpressible("Netlify would apply the rule to a live page as well")
    path, target = (_without_placeholders(address) for address in (rule.path, rule.target))
    return [" ".join([path, *parameters, target, "301"])]


def _without_placeholders(address: str) -> str:
    """Encode what Netlify would take for a wildcard (`*`) or a placeholder (`:name`)."""
    origin = urls.origin(address)
    return origin + address.removeprefix(origin).replace("*", "%2A").replace(":", "%3A")


def _pattern(literal: bytes) -> str:
    """Return a regular expression for these bytes alone, which needs no further escaping in quotes."""
    escaped = re.sub(rb"[^\w/.=&-]", lambda match: rb"\x%02x" % match[0][0], literal)
    return escaped.decode().replace(".", r"\.")


def _comment(text: str) -> str:
    return "# " + _one_line(text)[: _MAX_LINE // 4].rstrip("\\")  # in Apache, a backslash would join the next line


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


_SERVERS: dict[str, tuple[str, Callable[[_Rule], list[str]]]] = {
    "nginx": ("Include this in the site's server block.", _nginx),
    "apache": ("Include this in the site's VirtualHost or top .htaccess.", _apache),
    "netlify": ("Add this to the site's _redirects file.", _netlify),
}
FORMATS = (*_SERVERS, "csv")
