"""The functions that Squeal adds to SQL. Those named `squeal_...` serve the relations' own SQL."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import apsw

from squeal import urls
from squeal.document.problems import Kind
from squeal.helpers.words import snippet
from squeal.mining.soft_404 import is_probe
from squeal.pages.addresses import page_address
from squeal.planner.url_comparisons import NORMALIZE
from squeal.relations.deviation import StandardDeviation
from squeal.relations.patterns import regexp, regexp_extract, regexp_replace
from squeal.relations.scraping_functions import css, css_all, number, parse_date, xpath, xpath_all
from squeal.relations.series import Series
from squeal.relations.similarities import Similarities
from squeal.store import strings
from squeal.store.bodies import DocumentCache
from squeal.store.database import Store

if TYPE_CHECKING:
    from squeal.relations.relation import Context

PLUS = "squeal_plus"

_SERIES = "a table whose `value` runs from `start` to `stop`, by 1 or by a third argument"


@dataclass(frozen=True)
class Function:
    usage: str  # such as "host(url)"
    meaning: str
    call: Callable[..., Any] | None  # None if SQLite has it already; a class for an aggregate or a table
    kind: Literal["scalar", "aggregate", "table"] = field(default="scalar", kw_only=True)
    deterministic: bool = True
    writes: bool = False
    prepare: Callable[[], None] | None = None  # called before a statement that uses it
    # Spark gives each column one type, so it must know that of the result. URL is text in normal form.
    returns: Literal["TEXT", "URL", "INTEGER", "REAL"] = field(default="TEXT", kw_only=True)
    is_local: bool = field(default=False, kw_only=True)  # it reads the store, or reports to the job

    @property
    def is_portable(self) -> bool:
        """Whether its arguments are all that it needs, so that it can run on a cluster."""
        return self.deterministic and not (self.writes or self.is_local)

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    @property
    def arguments(self) -> int:
        """The number of arguments that it takes, or -1 for any number."""
        return -1 if "..." in self.usage else len(re.findall(r"[(,] ?\w", self.usage))

    def register(self, db: apsw.Connection) -> None:
        if self.call is None:
            return
        if self.kind == "table":
            db.create_module(self.name, self.call(), use_bestindex_object=True, eponymous_only=True, read_only=True)
        elif self.kind == "aggregate":
            db.create_window_function(self.name, self.call, self.arguments)
        else:
            db.create_scalar_function(self.name, self.call, self.arguments, deterministic=self.deterministic)


def as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def as_url(value: object) -> str | None:
    """Return a value as it is compared with a URL column. What is not a URL is kept, and finds a `refused` row."""
    if isinstance(value, str):
        return urls.normalize(value) or value
    return None if value is None else as_text(value)


def functions(
    store: Store, running: Callable[[], Context] | None = None, documents: DocumentCache | None = None
) -> list[Function]:
    """Return the functions over one store. `running` gives the context of the statement that is calling."""
    cache = documents or DocumentCache(store)

    def with_route(url: str | None, typed: object) -> str | None:
        """Return a normalised URL, with the route that was typed if that makes it another page."""
        if running and url and isinstance(typed, str) and "#" in typed:
            address = page_address(store, running().job.policy, typed) or ""
            return urls.with_route(url, address.partition("#")[2])
        return url

    def compared_url(value: object) -> str | None:
        if running and (found := as_url(value)) != value:
            running().job.typed_urls.add([value])
            return with_route(found, value)
        return as_url(value)

    def url(value: object) -> str | None:
        if isinstance(value, str) and not value.isdecimal():
            return with_route(urls.normalize(value, keep_password=True), value)
        return strings.text_of_given(store, value, is_url=True)

    def resolved(reference: object, base: object) -> str | None:
        target = reference is not None and (page := url(base)) and urls.resolve(page, as_text(reference))
        return with_route(target[0], urls.with_route(*target)) if target else None

    def expect(value: object, field: object, page: object) -> object:
        if value not in (None, "", "[]"):
            return value
        if running:
            running().job.report_page(as_text(page), f"nothing matched the field {as_text(field)!r}", Kind.EMPTY)
        return None

    def url_id(value: object) -> int | None:
        typed = strings.text_of_given(store, value) if isinstance(value, int) else value
        found = with_route(as_url(typed), typed)
        return None if found is None else strings.intern(store, found, is_url=True)

    def value_id(value: object) -> int | None:
        return None if value is None else strings.intern(store, as_text(value), is_url=False)

    def contents(document_id: int | None) -> str | None:
        return document.contents if document_id and (document := cache.get(document_id)) else None

    def of_url(piece: Callable[[str], str | None]) -> Callable[[object], str | None]:
        return lambda value: piece(found) if (found := url(value)) else None

    alike = Similarities(store, running)
    extract, date = of_texts(regexp_extract), of_texts(parse_date)
    return [
        Function("host(url)", "the host, without the port", of_url(urls.host)),
        Function("authority(url)", "the host, with the port if the URL has one", of_url(urls.authority)),
        Function("site(url)", "the registrable domain, by the Public Suffix List", of_url(urls.site)),
        Function("directory(url)", "the URL without its file name", of_url(urls.directory), returns="URL"),
        Function(
            "dirparent(url)", "the directory above; null at the root", of_url(urls.parent_directory), returns="URL"
        ),
        Function("page_key(url)", "a key that the usual spellings of one page share", of_url(urls.page_key)),
        Function(
            "is_probe(url)",
            '1 if Squeal made the URL up, to learn how its site says "not found"',
            of_texts(is_probe),
            returns="INTEGER",
        ),
        Function("url(id)", "the URL with this id; given text, its normal form", url, returns="URL"),
        Function(
            "url(reference, base)",
            "where an `href` leads from the page at `base`; null if nowhere",
            resolved,
            returns="URL",
        ),
        Function("url_id(url)", "the id of a URL, given as text or as a value id", url_id, writes=True),
        Function(
            "value(id)", "the string with this id", lambda value: strings.text_of_given(store, value), is_local=True
        ),
        Function("value_id(text)", "the id of a string", value_id, writes=True),
        Function("value_id()", "an unused id", lambda: strings.unused_id(store), deterministic=False, writes=True),
        Function("strcat(a, ...)", "its arguments joined; null if one is null", _strcat),
        Function(
            "regexp(pattern, text)",
            "`text REGEXP pattern`: whether it occurs, in Python's syntax",
            of_texts(regexp),
            returns="INTEGER",
        ),
        Function("regexp_extract(text, pattern)", "the first match, or its first group; null if none", extract),
        Function("regexp_extract(text, pattern, group)", "that group of it, by number or name", extract),
        Function(
            "regexp_replace(text, pattern, replacement)",
            "the text with every match replaced; `\\1` stands for a group",
            of_texts(regexp_replace),
        ),
        Function("css(html, selector)", "the text of the first match in a page or a piece of one", of_texts(css)),
        Function("css(html, selector, attribute)", "that match's attribute, as written", of_texts(css)),
        Function("css_all(html, selector)", "the texts of all matches, as a JSON array", of_texts(css_all)),
        Function("css_all(html, selector, attribute)", "the attribute of each match that has it", of_texts(css_all)),
        Function("xpath(html, expression)", "its value in XPath 1.0; of nodes, the first's text", of_texts(xpath)),
        Function("xpath_all(html, expression)", "the texts of all its nodes, as a JSON array", of_texts(xpath_all)),
        Function(
            "expect(value, field, url)",
            "the value; if it is null, `''` or `'[]'`, null and a notice",
            expect,
            is_local=True,
        ),
        Function(
            "number(text)",
            "the one number in `$1,234.50`, `1.234,50 €` or `(12)`; null if unsure",
            number,
            returns="REAL",
        ),
        Function("number(text, mark)", "the same, given the decimal mark: `'.'` or `','`", number, returns="REAL"),
        Function("parse_date(text)", "the date in a text as YYYY-MM-DD; null if unsure, as of 03/04/2024", date),
        Function("parse_date(text, order)", "the same, reading numbers in the order `dmy`, `mdy` or `ymd`", date),
        Function("matching_words(text, question)", "the question's words that the text has", of_texts(_matching_words)),
        Function("median(number)", "aggregate: the middle value", None, kind="aggregate", returns="REAL"),
        Function(
            "stddev(number)",
            "aggregate: the sample standard deviation",
            StandardDeviation,
            kind="aggregate",
            returns="REAL",
        ),
        Function("generate_series(start, stop, ...)", _SERIES, Series, kind="table"),
        Function(
            "content_similarity(url, url)",
            "the TF-IDF cosine of two stored pages, from 0 to 1",
            alike.content,
            deterministic=False,
            prepare=alike.save_terms,
        ),
        Function(
            "link_similarity(url, url)",
            "the share of their link neighbours that two stored pages have in common",
            alike.link,
            deterministic=False,
        ),
        Function(
            "semantic_similarity(url, url)",
            "how near two stored pages are in your table `categories`, or in the last study's categories",
            alike.semantic,
            deterministic=False,
        ),
        Function(
            "semantic_similarity(url, url, table)",
            "the same by the table with this name, which has `url` and `category`",
            alike.semantic,
            deterministic=False,
        ),
        Function(f"{NORMALIZE}(value)", "", compared_url, returns="URL"),
        Function(f"{PLUS}(a, b)", "", _plus),
        Function(
            "squeal_media_type(header)",
            "",
            lambda header: header and header.partition(";")[0].strip().lower(),
        ),
        Function("squeal_contents(document)", "", contents),
        Function("squeal_snippet(text, words)", "", snippet),
    ]


def _matching_words(text: str, question: str) -> str:
    from squeal.mining.passages.words import matching_words

    return matching_words(text, question)


def _strcat(*values: object) -> str | None:
    return None if None in values else "".join(map(as_text, values))


def _plus(left: Any, right: Any) -> Any:
    if left is None or right is None:
        return None
    if isinstance(left, str | bytes) or isinstance(right, str | bytes):
        return as_text(left) + as_text(right)
    total = left + right
    return total if abs(total) < 2**63 else float(total)


def of_texts(call: Callable[..., Any]) -> Callable[..., Any]:
    """Make an SQL function of a Python one that takes texts. A null argument gives null."""
    return lambda *values: None if None in values else call(*map(as_text, values))
