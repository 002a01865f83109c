"""The SQL of `page_change`, which compares each visit of a URL with the one before."""

from squeal.store.views import READ_TIME, timestamp
from squeal.store.visits import begun_by

_DOCUMENT = "JOIN squeal_document d ON d.id = v.document_id AND v.hops IS NULL"
# Field -> its value at a visit, and what a visit must join with in order to have one.
_FIELDS = {
    "status": ("coalesce(v.hops ->> '$[0][1]', v.status)", ""),
    "title": ("d.title", _DOCUMENT),
    "canonical": ("d.canonical_url", _DOCUMENT),
    "noindex": ("d.noindex", _DOCUMENT),
}


def _changes_of(field: str, value: str, join: str) -> str:
    return f"""SELECT s.text AS url, {timestamp("began_at")} AS changed_at, '{field}' AS field, old, new FROM (
            SELECT v.url_id, v.began_at, row_number() OVER own AS number,
                CAST(lag({value}) OVER own AS TEXT) AS old, CAST({value} AS TEXT) AS new
            FROM squeal_visit v {join} WHERE {begun_by(READ_TIME)}
            WINDOW own AS (PARTITION BY v.url_id ORDER BY v.began_at, v.id)
        ) JOIN squeal_string s ON s.id = url_id WHERE number > 1 AND old IS NOT new"""


PAGE_CHANGES = " UNION ALL ".join(_changes_of(field, *source) for field, source in _FIELDS.items())
