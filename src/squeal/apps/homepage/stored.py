"""Evidence from the store: links and pages that have a name, and what a page says."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable

from squeal import urls
from squeal.apps.homepage.evidence import Link, Reading
from squeal.document.metadata import metadata
from squeal.document.structure import headers
from squeal.document.tags import attributes
from squeal.document.text import main_text, page_text
from squeal.mining.home_addresses import front, is_front_page
from squeal.mining.names import Name
from squeal.relations.relation import Context
from squeal.store.bodies import describe, load_document
from squeal.store.search_index import phrase

_BY_TEXT = 20  # pages for each name that are read only because their text has it
_OPENING_LINES = 3
_MAX_TEXT = 20_000  # characters
_MAX_LABEL = 300  # characters of a title, heading or anchor

_CURRENT = "v.began_at <= ?2 AND v.ended_at > ?2 AND v.url_id = v.final_url_id"
_LINKS = f"""
SELECT DISTINCT source.text, dest.text, substr(anchor.text, 1, {_MAX_LABEL}), coalesce(d.title, '')
FROM squeal_anchor_words(?1)
CROSS JOIN squeal_anchor a ON a.id = squeal_anchor_words.rowid
CROSS JOIN squeal_link l ON l.dest_id = a.dest_id AND l.anchor_id = a.anchor_id
CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND {_CURRENT}
CROSS JOIN squeal_document d ON d.id = l.document_id
CROSS JOIN squeal_string source ON source.id = v.url_id
CROSS JOIN squeal_string dest ON dest.id = a.dest_id
CROSS JOIN squeal_string anchor ON anchor.id = a.anchor_id"""
_PAGES = f"""
SELECT s.text, substr(d.title, 1, {_MAX_LABEL}) FROM squeal_page_words(?1)
CROSS JOIN squeal_visit v ON v.document_id = squeal_page_words.rowid AND {_CURRENT}
CROSS JOIN squeal_document d ON d.id = v.document_id CROSS JOIN squeal_string s ON s.id = v.url_id"""
# "/" is the character after ".", so this is a range of the index.
# Strings outlive their pages, so each must be a page, or be linked to from one, at the read_time.
_UNDER_LABELS = f"""
SELECT s.text FROM json_each(?1) CROSS JOIN squeal_string s ON s.text > value || '.' AND s.text < value || '/'
WHERE s.text NOT GLOB '*/*/*/?*' AND (
    EXISTS (SELECT 1 FROM squeal_visit v WHERE v.url_id = s.id AND v.began_at <= ?2 AND v.ended_at > ?2)
    OR EXISTS (SELECT 1 FROM squeal_link l CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND {_CURRENT}
        WHERE l.dest_id = s.id))"""
_OUTLINKS = """
SELECT dest.text, anchor.text, l.rel FROM squeal_link l CROSS JOIN squeal_string dest ON dest.id = l.dest_id
CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id WHERE l.document_id = ?"""

_OWN_SITE = re.compile(r"(?:(?:my|official|personal) )*(?:web ?(?:site|page)|home ?page)|official site", re.IGNORECASE)
_NAMES_THE_SUBJECT = ("og:title", "name", "alternateName", "legalName", "mainEntity.name")
_NAMES_THE_OWNER = ("og:site_name", "application-name", "author", "author.name", "publisher.name")


def links_naming(context: Context, name: Name) -> list[Link]:
    """Those whose anchors may have the name. The caller decides."""
    rows = context.store.rows(_LINKS, (_any_of(name.keys()), context.job.read_time))
    return sorted(link for link in map(Link._make, rows) if urls.is_http(link.dest_url))


def titles_naming(context: Context, name: Name) -> dict[str, str]:
    return dict(context.store.db.execute(_PAGES, (f"title : {_any_of(name.keys())}", context.job.read_time)))


def texts_naming(context: Context, name: Name) -> list[str]:
    query = " AND ".join(f"text : {_any_of(choices)}" for choices in (name.keys(), name.given_names()) if choices)
    best = f"{_PAGES} ORDER BY bm25(squeal_page_words), s.text LIMIT {_BY_TEXT}"
    return [url for url, _ in context.store.rows(best, (query, context.job.read_time))]


def domains_naming(context: Context, name: Name) -> list[str]:
    """The front pages, stored or only linked to, whose hosts begin with the name."""
    starts = [
        f"{scheme}://{www}{label}" for scheme in ("https", "http") for www in ("", "www.") for label in name.labels()
    ]
    rows = context.store.rows(_UNDER_LABELS, (json.dumps(starts), context.job.read_time))
    return [url for (url,) in rows if urls.normalize(url) == url]


def _any_of(phrases: Iterable[str]) -> str:
    # Korean joins particles to a name.
    return "(" + " OR ".join(phrase(text) + "*" * ("\uac00" <= text[-1] <= "\ud7af") for text in phrases) + ")"


def read(context: Context, document_id: int, without: Collection[str], for_thesis: bool) -> Reading:
    url, body, encoding, is_html = load_document(context.store, document_id)
    if not encoding:
        return Reading()
    title, _, canonical_url, *_ = describe(context.store, document_id)
    reading = Reading(title="" if "title" in without else (title or "")[:_MAX_LABEL], canonical_url=canonical_url)
    if is_html and "heading" not in without:
        reading = reading._replace(headings=tuple(row[3][:_MAX_LABEL] for row in headers(body, encoding) if row[3]))
    if for_thesis:
        found = attributes(body, encoding) if is_html and "metadata" not in without else []
        return reading._replace(attributes=tuple(value for _, key, value in found if key != "anchor"))
    links = [row for row in context.store.rows(_OUTLINKS, (document_id,)) if urls.is_http(row[0])]
    if "text" not in without:
        text, whole_text = (extract(body, encoding, is_html)[:_MAX_TEXT] for extract in (main_text, page_text))
        leading_away = {anchor for dest, anchor, _ in links if front(dest) != front(url)}
        lines = text.split("\n", _OPENING_LINES)[:_OPENING_LINES]
        opening = tuple(line[:_MAX_LABEL] for line in lines if line not in leading_away)
        reading = reading._replace(opening=opening, text=text, whole_text=whole_text)
    if is_html and "metadata" not in without:
        reading = reading._replace(declared=_declared(url, metadata(body, encoding), "title" not in without))
    own = [
        dest
        for dest, anchor, rel in links
        if ("metadata" not in without and "me" in (rel or "").lower().split())
        or ("anchor" not in without and _OWN_SITE.fullmatch(anchor) and not _is_above(dest, url))
    ]
    others = [dest for dest, _, _ in links if dest.count("/") == 3 and dest.endswith("/") and not _is_above(dest, url)]
    return reading._replace(own_sites=tuple(own), other_sites=tuple(others) if "anchor" not in without else ())


def _is_above(dest: str, url: str) -> bool:
    return urls.site(dest) == urls.site(url) and is_front_page(dest)


def _declared(url: str, statements: list[tuple[str, str, str]], with_titles: bool) -> tuple[tuple[str, str], ...]:
    """Every page of a site names its owner, which says something only on the front page."""
    keys = _NAMES_THE_SUBJECT + (_NAMES_THE_OWNER if is_front_page(url) else ())
    values = {key: value for _, key, value in statements}
    found = [(key, value) for _, key, value in statements if key in keys and (with_titles or key != "og:title")]
    for first, last in (("profile:first_name", "profile:last_name"), ("givenName", "familyName")):
        found += [(last, f"{values[first]} {values[last]}")] if first in values and last in values else []
    return tuple((key, value[:_MAX_LABEL]) for key, value in found)
