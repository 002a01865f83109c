"""An audit as one HTML page that loads nothing and runs nothing."""

from __future__ import annotations

import html
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from squeal import urls
from squeal.apps.audit.charts import Bar, bar_chart
from squeal.apps.audit.records import SEVERITIES, UNCHECKED, Audit, AuditFinding, AuditRule
from squeal.apps.audit.rulebook import query_of
from squeal.formats.escaping import printable
from squeal.formats.palette import PALETTE
from squeal.wording import counted

_MAX_ROWS = 1000  # in one table; a browser grows slow beyond some tens of thousands in all
_OPEN_ROWS = 25  # a longer table starts folded
_MAX_PAGES, _OPEN_PAGES = 200, 3  # likewise, for the pages of one row
_DEEPEST_BAR = 8

_STYLE_SHEETS = (PALETTE, Path(__file__).with_name("report.css"))
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_VERDICTS = {
    "alive": ("working", "good"),
    "moved": ("moved", "good"),
    "gone": ("gone", "error"),
    "soft_404": ("soft 404", "error"),
    "blocked": ("blocked", "plain"),
    "unknown": ("unknown", "plain"),
    UNCHECKED: ("not checked", "plain"),
}


def render(audit: Audit) -> str:
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in _STYLE_SHEETS)
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Audit of {_text(audit.site)}</title>
<style>{style}</style>
<main>
<h1>Audit of {_link(audit.site, audit.site)}</h1>
<p class="faint">{_time(audit.audited_at)} UTC</p>
{"".join(f'<p class="alert">Partial: {_text(reason)}</p>' for reason in audit.partial)}
{_totals(audit)}
<div class="charts">{_charts(audit)}</div>
{_limits(audit)}
{_changes(audit)}
{_findings(audit)}
</main>
</html>
"""


def _totals(audit: Audit) -> str:
    counts = audit.severities
    totals = [("plain", audit.pages, "page"), *((kind, counts[kind], kind) for kind in SEVERITIES)]
    cards = (
        f'<p><b class="{kind if number else "plain"}">{number:,}</b> {noun}{"s" * (number != 1)}</p>'
        for kind, number, noun in totals
    )
    return f'<div class="totals">{"".join(cards)}</div>'


def _charts(audit: Audit) -> str:
    by_rule = Counter((finding.rule, finding.severity) for finding in audit.findings)
    audits = [*audit.history, (audit.audited_at, audit.severities)] if audit.history else []
    charts = {
        "Findings by rule": [Bar(rule, {severity: number}) for (rule, severity), number in by_rule.items()],
        "Findings at each audit": [Bar(_time(at), {kind: found[kind] for kind in SEVERITIES}) for at, found in audits],
        "Pages by clicks from the start": _depth_bars(audit.depths),
        "Links and files": [
            Bar(label, {kind: audit.verdicts[verdict]})
            for verdict, (label, kind) in _VERDICTS.items()
            if audit.verdicts[verdict]
        ],
    }
    return "".join(
        f"<figure><figcaption>{title}</figcaption>{bar_chart(title, bars)}</figure>"
        for title, bars in charts.items()
        if bars
    )


def _depth_bars(depths: Counter[int | None]) -> list[Bar]:
    counts = Counter(min(depth, _DEEPEST_BAR) for depth in depths.elements() if depth is not None)
    bars = [Bar(f"{depth}{' or more' * (depth == _DEEPEST_BAR)}", {"good": counts[depth]}) for depth in sorted(counts)]
    return bars + [Bar("not reached", {"warning": depths[None]})] * bool(depths[None])


def _limits(audit: Audit) -> str:
    items = "".join(f"<li>{_text(notice)}</li>" for notice in audit.notices)
    return f"<h2>Limits of this audit</h2><ul>{items}</ul>" if items else ""


def _changes(audit: Audit) -> str:
    if not audit.history:
        return '<h2>Changes</h2><p class="faint">This is the first audit of these pages.</p>'
    new = [finding for finding in audit.findings if finding.change == "new"]
    tables = [
        _folded(audit, f'<b class="{kind}">{len(findings):,} {label}</b>', findings, with_rule=True)
        for label, kind, findings in (("new", "error", new), ("fixed", "good", audit.fixed))
        if findings
    ]
    body = "".join(tables) or '<p class="faint">Nothing is new, and nothing was fixed.</p>'
    return f"<h2>Changes since {_time(audit.history[-1][0])}</h2>{body}"


def _findings(audit: Audit) -> str:
    by_rule: dict[str, list[AuditFinding]] = {rule.name: [] for rule in audit.rules}
    for finding in audit.findings:
        by_rule[finding.rule].append(finding)
    sections = "".join(_rule_section(audit, rule, by_rule[rule.name]) for rule in audit.rules if by_rule[rule.name])
    clean = ", ".join(_text(name) for name, findings in by_rule.items() if not findings)
    return f"<h2>Findings</h2>{sections}" + f'<p class="faint">Nothing was found by {clean}.</p>' * bool(clean)


def _rule_section(audit: Audit, rule: AuditRule, findings: Sequence[AuditFinding]) -> str:
    heading = (
        f'<code>{_text(rule.name)}</code> <b class="{rule.severity}">{counted(len(findings), rule.severity)}</b> '
        f'<span class="faint">{_text(rule.meaning)}</span>'
    )
    sql = f'<details class="sql"><summary>SQL</summary><pre>{_text(query_of(rule, audit.site))}</pre></details>'
    return _folded(audit, heading, findings, with_rule=False, after=sql)


def _folded(audit: Audit, heading: str, findings: Sequence[AuditFinding], with_rule: bool, after: str = "") -> str:
    """Return a table of findings under a heading. One fault on many pages, such as a dead footer link, is one row."""
    by_cause: dict[tuple[str, str], list[AuditFinding]] = {}
    for finding in findings:
        by_cause.setdefault((finding.rule, finding.detail), []).append(finding)
    causes = sorted(by_cause.values(), key=len, reverse=True)
    rows = "\n".join(_row(audit, cause, with_rule) for cause in causes[:_MAX_ROWS])
    body = f"<table>{rows}</table>{_more(len(causes) - _MAX_ROWS)}{after}"
    return f"<details{' open' * (len(causes) <= _OPEN_ROWS)}><summary>{heading}</summary>{body}</details>\n"


def _row(audit: Audit, cause: Sequence[AuditFinding], with_rule: bool) -> str:
    def place(finding: AuditFinding) -> str:
        is_on_site = urls.origin(finding.url) == urls.origin(audit.site)
        badge = ' <span class="badge">new</span>' * bool(audit.history and finding.change == "new" and not with_rule)
        return f"<div>{_link(finding.url, urls.path(finding.url) if is_on_site else finding.url)}{badge}</div>"

    places = "".join(map(place, cause[:_MAX_PAGES])) + _more(len(cause) - _MAX_PAGES)
    if len(cause) > _OPEN_PAGES:
        places = f"<details><summary>{len(cause):,} pages</summary>{places}</details>"
    first = cause[0]
    rule = f'<td class="rule"><code class="{first.severity}">{_text(first.rule)}</code></td>' * with_rule
    return f'<tr>{rule}<td class="url">{places}</td><td>{_text(first.detail)}</td></tr>'


def _more(number: int) -> str:
    return f'<p class="faint">And {number:,} more, which the table <code>finding</code> has.</p>' * (number > 0)


def _link(url: str, label: str) -> str:
    """Make a link only of a web address: a user's rule may give any text as its `url`."""
    return f'<a href="{_text(url)}">{_text(label)}</a>' if urls.is_http(url) else _text(label)


def _text(text: str) -> str:
    return html.escape(printable(text))


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
