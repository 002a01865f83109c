"""What an audit reads from the store in bulk, and the record of past audits."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal.store.database import Row, Store, as_json
from squeal.store.views import READ_TIME
from squeal.store.visits import urls_of

AUDITS = f"SELECT * FROM squeal_audit WHERE at <= {READ_TIME}"
FINDING_SOURCE = "{rows} w JOIN squeal_finding f ON f.audit_id = w.id"

_AMONG = "json_each(?) wanted CROSS JOIN"


class Directives(NamedTuple):
    title: str | None
    lang: str | None
    canonical_url: str | None
    noindex: bool
    needs_javascript: bool
    md5: str


class PastAudit(NamedTuple):
    id: int
    at: int
    severities: Counter[str]  # of its open findings


def link_targets(store: Store, document_ids: Iterable[int]) -> dict[int, list[str]]:
    """Return the distinct URLs that each document links to. A URL is one object, however many pages name it."""
    sql = "SELECT value, (SELECT json_group_array(DISTINCT dest_id) FROM squeal_link WHERE document_id = value) "
    rows = store.db.execute(sql + "FROM json_each(?)", (as_json(document_ids),))
    targets = {document_id: json.loads(ids) for document_id, ids in rows}
    texts = urls_of(store, set().union(*targets.values()))
    return {document_id: list(map(texts.__getitem__, ids)) for document_id, ids in targets.items()}


def loaded_files(store: Store, document_ids: Iterable[int], kinds: Sequence[str]) -> dict[str, int]:
    """Return each file of these kinds that the documents load, with the first document that does."""
    sql = f"""SELECT s.text, first.document_id FROM (
            SELECT r.url_id, r.document_id, min(wanted.key) FROM {_AMONG} squeal_resource r
            ON r.document_id = wanted.value WHERE r.kind IN (SELECT value FROM json_each(?)) GROUP BY r.url_id
        ) first CROSS JOIN squeal_string s ON s.id = first.url_id"""
    return dict(store.rows(sql, (as_json(document_ids), as_json(kinds))))


def directives_of(store: Store, document_ids: Iterable[int]) -> dict[int, Directives]:
    sql = f"SELECT d.id, {', '.join(Directives._fields)} FROM {_AMONG} squeal_document d ON d.id = wanted.value"
    return {row[0]: Directives(*row[1:]) for row in store.db.execute(sql, (as_json(document_ids),))}


def past_audits(store: Store, site: str, scope: str, read_time: int, limit: int) -> list[PastAudit]:
    """Return the latest audits of the same pages, the oldest first."""
    latest = "SELECT id, at FROM squeal_audit WHERE (site, scope) = (?, ?) AND at <= ? ORDER BY id DESC LIMIT ?"
    counts = "SELECT severity, count(*) FROM squeal_finding WHERE audit_id = ? AND change <> 'fixed' GROUP BY severity"
    return [
        PastAudit(audit_id, at, Counter(dict(store.rows(counts, (audit_id,)))))
        for audit_id, at in reversed(store.rows(latest, (site, scope, read_time, limit)))
    ]


def open_findings(store: Store, audit_id: int) -> list[Row]:
    """Return the rule, URL, severity, detail and target of each finding that an audit did not see fixed."""
    sql = "SELECT rule, url, severity, detail, target FROM squeal_finding WHERE audit_id = ? AND change <> 'fixed'"
    return store.rows(sql, (audit_id,))


def record(store: Store, site: str, scope: str, at: int, findings: Iterable[Row]) -> None:
    """Keep an audit. A finding has the columns of `open_findings`, and then its change."""
    with store.writing():
        audit_id = store.value("INSERT INTO squeal_audit VALUES (NULL, ?, ?, ?) RETURNING id", (site, scope, at))
        rows = [(audit_id, *finding) for finding in findings]
        store.db.executemany("INSERT INTO squeal_finding VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
