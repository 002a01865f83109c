"""The relations that an audit's rules read, and the one that keeps what they found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from squeal import urls
from squeal.apps.audit.records import Options, Survey
from squeal.pages.job import JobState
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows, Shape
from squeal.store import audits
from squeal.store.views import timestamp

# A job surveys a site once, however many statements read it. An audit puts its own survey here first.
SURVEYS: WeakKeyDictionary[JobState, dict[str, Survey]] = WeakKeyDictionary()


def _survey(context: Context, site: str) -> Survey:
    from squeal.apps.audit.survey import survey_site

    job, known = context.job, SURVEYS.setdefault(context.job.state, {})
    if site not in known:
        # A job apart, or the rest of the statement would take the stored pages for fresh ones.
        offline = replace(context, job=job.as_dry_run().using(offline=True), on_fetched=lambda pages: None)
        known[site] = survey_site(offline, site, Options())
        if not known[site].pages:
            job.notice(f"no page of {site} is stored; squeal audit or squeal crawl fetches them")
    return known[site]


def _of_site(name: str, meaning: str, columns: Sequence[Column], rows: Callable[[Survey], Rows]) -> Relation:
    def fill(context: Context, request: Request) -> Rows:
        return [(site, *row) for site in filter(urls.is_http, request.values) for row in rows(_survey(context, site))]

    columns = [Column("site", "URL", "the start page; the site is all under its folder"), *columns]
    # With the usual index on the defining column, SQLite would expect one row for a site, and join all with all.
    shape = Shape(name, tuple(f"{each.name} {each.type.replace('URL', 'TEXT')}" for each in columns), indexed=("url",))
    return Relation(name, meaning, columns, [Access((Key("site"),))], fill, shape=shape, explains_failures=True)


SITE_PAGE = _of_site(
    "site_page",
    "The working HTML pages of a stored site that its links or sitemaps lead to, each once. It never fetches.",
    [
        Column("url", "URL", "the page, after any redirects"),
        Column("depth", "INTEGER", "the fewest clicks from the start page; null if no links lead here from it"),
        Column("linked_from", "INTEGER", "how many other pages of the site link to it"),
        Column("in_sitemap", "INTEGER", "1 if an address in a sitemap leads here"),
        Column("indexable", "INTEGER", "0 if it is noindex, a script shell, or a copy whose canonical is another page"),
        Column("title", "TEXT", "the title"),
        Column("description", "TEXT", "from `<meta name=description>`"),
        Column("h1", "TEXT", "the text of its `h1`; null if it has none"),
        Column("lang", "TEXT", "the language that it declares"),
        Column("canonical_url", "URL", "from `<link rel=canonical>`"),
        Column("content_digest", "TEXT", "equal for pages with the same text and images in `main`, else in `body`"),
        Column("images_without_alt", "TEXT", "a JSON array of the images that need an `alt` and have none"),
    ],
    lambda survey: survey.pages,
)

SITE_URL = _of_site(
    "site_url",
    "The addresses that a stored site names: as links, images, scripts, styles, canonicals, translations, or in its "
    "sitemaps. It never fetches.",
    [
        Column("url", "URL", "the address, as named"),
        Column("internal", "INTEGER", "1 if it is on the site's host"),
        Column("in_sitemap", "INTEGER", "1 if a sitemap lists it"),
        Column("found_on", "URL", "a page that names it; null if none does"),
        Column("verdict", "TEXT", "as in `health`, or `unchecked`. What is not a URL is `gone`"),
        Column("reason", "TEXT", "why"),
        Column("final_url", "URL", "where its redirects end"),
        Column("redirects", "INTEGER", "how many there are"),
    ],
    lambda survey: survey.urls,
)

FINDING = Relation(
    "finding",
    "What each audit found, and what had become of the findings of the audit before it.",
    [
        Column("site", "URL", "the start page", "w.site"),
        Column("audited_at", "TEXT", "when the audit ended (UTC)", timestamp("w.at")),
        Column("rule", "TEXT", "the rule's name", "f.rule"),
        Column("url", "URL", "the page or address at fault", "f.url"),
        Column("severity", "TEXT", "error, warning or notice", "f.severity"),
        Column("detail", "TEXT", "what is wrong", "f.detail"),
        Column("target", "TEXT", "the link or file at fault, if the rule names one", "f.target"),
        Column("change", "TEXT", "new, same, fixed, or `unchecked` if this audit could not tell", "f.change"),
    ],
    stored=audits.AUDITS,
    source=audits.FINDING_SOURCE,
    covers="the audits that squeal audit has made",
    over_store=True,
    is_untraceable=True,
)

AUDIT = (SITE_PAGE, SITE_URL, FINDING)
