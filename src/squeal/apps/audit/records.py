"""The values that the parts of an audit pass to one another."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, NamedTuple

from squeal.net.redirects import LOOP, too_many

SEVERITIES = ("error", "warning", "notice")
UNCHECKED = "unchecked"
MAX_PAGES = 20_000  # as for a check; a calendar or a search form can make a site endless


class Options(NamedTuple):
    scope: str = "dir"
    exclude: tuple[str, ...] = ()
    external: bool = True
    max_pages: int = MAX_PAGES


class AuditRule(NamedTuple):
    name: str
    severity: str
    meaning: str
    needs_whole_site: bool  # whether a page that was not seen could prove its findings wrong
    sql: str  # the whole file


class AuditFinding(NamedTuple):
    rule: str
    url: str
    severity: str
    detail: str
    target: str | None = None  # the link or file at fault, which tells the findings of one page apart
    change: str = "new"  # since the last audit: new, same, fixed or unchecked


class SitePage(NamedTuple):
    """A row of `site_page`, without the site."""

    url: str
    depth: int | None
    linked_from: int
    in_sitemap: bool
    indexable: bool
    title: str | None
    description: str | None
    h1: str | None
    lang: str | None
    canonical_url: str | None
    content_digest: str
    images_without_alt: str


class SiteUrl(NamedTuple):
    """A row of `site_url`, without the site."""

    url: str
    internal: bool
    in_sitemap: bool
    found_on: str | None
    verdict: str
    reason: str
    final_url: str | None
    redirects: int

    @property
    def loops(self) -> bool:
        return self.reason.endswith((LOOP, too_many()))


@dataclass
class Survey:
    """A site as the store has it: what the rules read, and what is missing from that."""

    pages: list[SitePage]
    urls: list[SiteUrl]
    unvisited: list[str]  # in its scope, but not fetched
    unread: list[str]  # those whose links are unknown: the unvisited, and what failed, is excluded or is a shell
    listed_elsewhere: list[str]  # in the sitemap, but out of scope
    sitemap_problems: dict[str, str]  # why each of these files lists nothing


@dataclass
class Audit:
    """The outcome of an audit. `columns` and `rows` are its findings as a table."""

    columns: ClassVar[tuple[str, ...]] = ("rule", "url", "severity", "detail")

    site: str
    audited_at: datetime
    findings: list[AuditFinding]
    fixed: list[AuditFinding]  # of the last audit's findings
    rules: list[AuditRule]  # those that were run
    depths: Counter[int | None]  # pages, by their clicks from the start
    verdicts: Counter[str]  # of the addresses that the site names
    history: list[tuple[datetime, Counter[str]]]  # earlier audits, with their findings by severity
    notices: list[str] = field(default_factory=list)
    partial: list[str] = field(default_factory=list)  # why it is incomplete, if it is

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [(each.rule, each.url, each.severity, each.detail) for each in self.findings]

    @property
    def severities(self) -> Counter[str]:
        return Counter(finding.severity for finding in self.findings)

    @property
    def pages(self) -> int:
        return self.depths.total()
