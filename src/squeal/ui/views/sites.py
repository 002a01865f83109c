"""The Sites screen. A site is a host with its port, after any redirect of its start page."""

from __future__ import annotations

from squeal import urls
from squeal.errors import one_of
from squeal.tasks.task import Task
from squeal.ui.adapters import add_query, look_up, view

# The search for a moved page tries addresses that never worked and that nothing leads to. They are not the site's.
_GUESSES = """SELECT g.url FROM page g WHERE g.verdict = 'gone' AND g.url GLOB '*://*/?*'
            AND NOT EXISTS (SELECT 1 FROM link WHERE dest_url = g.url)
            AND NOT EXISTS (SELECT 1 FROM page_version v WHERE v.url = g.url)
            AND g.url NOT IN (SELECT final_url FROM page WHERE final_url <> url)"""
# An address that only leads to another page is not a page of its own.
_IS_PAGE = f"""(coalesce(final_url, url) = url OR verdict = 'error') AND NOT is_probe(url)
        AND url NOT IN ({_GUESSES})"""
_FIGURES = "count(*) AS pages, coalesce(sum(verdict <> 'ok'), 0) AS failed, substr(max(checked_at), 1, 16) AS checked"
_LAST_AUDIT = "audited_at = (SELECT max(audited_at) FROM finding WHERE authority(site) IN (:site, :typed))"

_SITES = f"""
    MSELECT authority(url) AS site, {_FIGURES},
        min(url) AS first_url
    FROM page WHERE {_IS_PAGE} GROUP BY 1 ORDER BY 2 DESC, 1"""
_SUMMARY = f"MSELECT :site AS site, :typed AS typed, {_FIGURES} FROM page WHERE authority(url) = :site AND {_IS_PAGE}"
_PARTS = {
    "broken_links": """
        MSELECT l.source_url, l.anchor, l.dest_url, p.verdict, p.error
        FROM page p JOIN link l ON l.dest_url = p.url
        WHERE p.verdict IN ('gone', 'error') AND authority(l.source_url) = :site AND NOT is_probe(l.source_url)
        ORDER BY l.dest_url, l.source_url""",
    "pages": f"""
        MSELECT url, title, verdict, status, content_type, bytes FROM page
        WHERE authority(url) = :site AND {_IS_PAGE} ORDER BY url""",
    "top_pages": """
        MSELECT r.url, p.title, round(r.score, 6) AS pagerank FROM pagerank r JOIN page p USING (url)
        WHERE authority(r.url) = :site ORDER BY r.score DESC, r.url LIMIT 1000""",
    "duplicates": """
        MSELECT url, other_url, round(similarity, 2) AS similarity FROM near_duplicate
        WHERE authority(url) = :site AND (url < other_url OR authority(other_url) <> :site)
        ORDER BY cluster, url""",
}
_FINDINGS = f"""
    MSELECT severity, rule, url, detail, change FROM finding WHERE {_LAST_AUDIT}
    ORDER BY change = 'fixed', instr('error warning notice', severity), rule, url"""
_RULES = f"""
    MSELECT severity, rule, count(*) AS findings, sum(change = 'new') AS new, substr(audited_at, 1, 16) AS audited
    FROM finding WHERE {_LAST_AUDIT} AND change <> 'fixed'
    GROUP BY 1, 2 ORDER BY instr('error warning notice', severity), 3 DESC"""


@view
def sites(task: Task) -> None:
    add_query(task, "sites", _SITES)


@view
def site(task: Task, url: str) -> None:
    add_query(task, "summary", _SUMMARY, **_names(task, url))


@view
def site_part(task: Task, url: str, part: str) -> None:
    add_query(task, part, _PARTS[one_of("part", part, _PARTS)], **_names(task, url))


@view
def site_audit(task: Task, url: str) -> None:
    names = _names(task, url)
    add_query(task, "rules", _RULES, **names)
    add_query(task, "findings", _FINDINGS, **names)
    task.add_records("meanings", task.web.audit_rules(), ["name", "meaning"])


def _names(task: Task, url: str) -> dict[str, str]:
    """Return the site that an address names, and the one to which it, or else the root beside it, redirects."""
    typed = urls.web_url(url)
    sql = "MSELECT final_url FROM page WHERE url IN (:url, :root) AND final_url NOT NULL ORDER BY url <> :url"
    landings = look_up(task, sql, url=typed, root=urls.origin(typed) + "/")
    return {"typed": urls.authority(typed), "site": urls.authority(landings[0][0] if landings else typed)}
