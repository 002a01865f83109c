from collections.abc import Collection

from squeal.helpers import local
from squeal.planner.signature import Access, Key
from squeal.relations import unusable
from squeal.relations.helper_lookup import HelperLookup, words_of
from squeal.relations.page_parts import BY_URL, PAGE_SET
from squeal.relations.relation import Column, Context, Relation, Request
from squeal.store import views
from squeal.store.views import timestamp
from squeal.store.visits import Page, pages_with_contents_like

BY_CONTENTS = Access((Key("contents", kind="value", by_pattern=True),), first_hand=False)

# The columns that are read from inside a page, each with the part of a `Document` that it needs.
_PARTS = {
    "title": "title",
    "text": "text",
    "markdown": "text",
    "contents": "contents",
    "lang": "lang",
    "canonical_url": "tree",
}


def _pages(context: Context, request: Request) -> list[Page]:
    pages = context.fetch(request.values) if request.access == BY_URL else _pages_with_contents(context, request)
    _report_unusable(context, pages, request.columns)
    return pages


def _report_unusable(context: Context, pages: list[Page], columns: Collection[str]) -> None:
    """Report what empties the columns that the statement reads, unless it also reads a column that says so."""
    job, store = context.job, context.store
    inside = {column: part for column, part in _PARTS.items() if column in columns}
    # The `*` of a view or a subquery reads every column, whichever of them reach the user.
    named = () if len(columns) == len(PAGE.columns) else columns

    def is_unexplained(*telling: str) -> bool:
        return bool(inside) and (job.settings.require_ok or set(telling).isdisjoint(named))

    if is_unexplained("verdict", "status", "error", "valid"):
        unusable.report_failures(job, pages)
    elif is_unexplained("verdict", "error", "valid"):
        unusable.report_other_failures(job, store, pages, shown=range(400, 1000))
    elif "error" not in columns:
        unusable.report_remedies(job, pages)
    if is_unexplained("needs_javascript"):
        unusable.report_shells(job, store, pages)
    if is_unexplained("content_type"):
        unusable.report_types(job, store, pages, inside.values(), " and ".join(inside) if named else "text")


def _pages_with_contents(context: Context, request: Request) -> list[Page]:
    # The index has only visible words, so the stored bodies are matched against the pattern itself.
    stored = pages_with_contents_like(context.store, context.job.read_time, request.values)
    claims = HelperLookup.for_verifying(context, request)
    if not request.is_literal:
        claims.report("search", len(stored))
        return stored
    found = []
    for words in map(words_of, request.values):
        found += [match.url for match in local.matches(context.store, context.job, words) if not match.document_id]
        found += [hit.url for _, hit in claims.search(words)]
    claims.report("search", len(stored) + len(found))
    return claims.verify([*(page.url for page in stored), *found])


PAGE = Relation(
    "page",
    "One row for each URL asked for, describing the latest attempt and the page that it landed on.",
    [
        Column("url", "URL", "the URL asked for"),
        Column("url_id", "INTEGER", "its id"),
        Column("final_url", "URL", "where its redirects ended", "f.text"),
        Column("status", "INTEGER", "HTTP status; null if there was no reply", "v.status"),
        Column("verdict", "TEXT", "ok, gone, blocked, disallowed, too_big, error, refused or skipped"),
        Column("error", "TEXT", "the reason, unless the verdict is ok"),
        Column(
            "content_type",
            "TEXT",
            "media type, without its parameters",
            "squeal_media_type(v.headers ->> 'content-type')",
        ),
        Column("headers", "TEXT", "response headers as a JSON object, names in lower case", "v.headers"),
        Column("title", "TEXT", "the title, white space collapsed", "d.title"),
        Column("text", "TEXT", "the visible text", "squeal_text(w.document_id)"),
        Column("markdown", "TEXT", "the page as Markdown", "squeal_markdown(w.document_id)"),
        Column("contents", "TEXT", "the decoded body; null if it is not text", "squeal_contents(w.document_id)"),
        Column("bytes", "INTEGER", "size of the body, after decompression", "b.bytes"),
        Column("md5", "TEXT", "MD5 of the body, in hex", "d.md5"),
        Column("canonical_url", "URL", "from `<link rel=canonical>`", "d.canonical_url"),
        Column("noindex", "INTEGER", "1 if a robots meta tag or X-Robots-Tag says so", "d.noindex"),
        Column("needs_javascript", "INTEGER", "1 if the page is a shell that scripts fill", "d.needs_javascript"),
        Column("lang", "TEXT", "the language that the page declares", "d.lang"),
        Column("fetched_at", "TEXT", "when this version was first seen (UTC)", timestamp("v.fetched_at")),
        Column("when", "TEXT", "the same as `fetched_at`", timestamp("v.fetched_at")),
        Column("checked_at", "TEXT", "when it was last confirmed", timestamp("v.checked_at")),
        Column(
            "valid",
            "TEXT",
            "`y` fetched, `b` too big, `n` otherwise",
            "CASE w.verdict WHEN 'ok' THEN 'y' WHEN 'too_big' THEN 'b' ELSE 'n' END",
        ),
    ],
    accesses=[BY_URL, BY_CONTENTS],
    fill=_pages,
    stored=views.ALL_PAGES,
    shape=PAGE_SET,
    joins=views.PAGE_JOINS,
    explains_failures=True,
    one_row_per_key=True,
)
