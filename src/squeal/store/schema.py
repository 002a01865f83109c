"""The store's format. docs/store.md describes it.

A release never edits a migration that has shipped; it appends one. A new store runs them all.
"""

from __future__ import annotations

from typing import Any

from squeal import urls

APPLICATION_ID = 0x5351_4C57  # "SQLW"
PREFIX = "squeal_"  # of every name that is ours; all other names in the file are the user's
FOREVER = 2**62  # `ended_at` of a current visit. Times are microseconds since 1970, UTC.
CREDENTIALS_USED = "credentials used"  # a row of squeal_derived, which is never removed

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
_WORDS = f"content = '', contentless_delete = 1, tokenize = \"{_TOKENIZER}\""

_FORMAT_1 = f"""
-- URLs, anchors and other strings. One id space, so a URL's url_id is also its value_id.
CREATE TABLE squeal_string (
    id INTEGER PRIMARY KEY,
    text TEXT UNIQUE,
    is_url INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE squeal_body (
    id INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    bytes INTEGER NOT NULL,
    zstd BLOB NOT NULL
);

-- A body as read at one URL, which its relative links depend on.
CREATE TABLE squeal_document (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url_id INTEGER NOT NULL,
    body_id INTEGER NOT NULL,
    md5 TEXT NOT NULL,
    content_type TEXT,
    encoding TEXT,
    is_html INTEGER NOT NULL,
    title TEXT,
    canonical_url TEXT,
    noindex INTEGER NOT NULL,
    nofollow INTEGER NOT NULL,
    needs_javascript INTEGER NOT NULL,
    lang TEXT
);
CREATE INDEX squeal_document_by_body ON squeal_document (body_id, url_id);
CREATE INDEX squeal_document_by_md5 ON squeal_document (md5);

-- Few combinations occur, so links share them.
CREATE TABLE squeal_place (
    id INTEGER PRIMARY KEY,
    region TEXT NOT NULL,
    hstruct TEXT NOT NULL,
    lstruct TEXT NOT NULL,
    UNIQUE (region, hstruct, lstruct)
);

CREATE TABLE squeal_link (
    document_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    dest_id INTEGER NOT NULL,
    anchor_id INTEGER NOT NULL,
    fragment TEXT,
    rel TEXT,
    line INTEGER,
    heading_id INTEGER,
    place_id INTEGER NOT NULL,
    PRIMARY KEY (document_id, position)
) WITHOUT ROWID;
CREATE INDEX squeal_link_by_dest ON squeal_link (dest_id, document_id);

CREATE TABLE squeal_resource (
    document_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    PRIMARY KEY (document_id, position)
) WITHOUT ROWID;

-- What a URL gave from began_at until ended_at. Seeing the same again only moves checked_at.
CREATE TABLE squeal_visit (
    id INTEGER PRIMARY KEY,
    url_id INTEGER NOT NULL,
    began_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL DEFAULT {FOREVER},
    fetched_at INTEGER NOT NULL,
    checked_at INTEGER NOT NULL,
    checks INTEGER NOT NULL DEFAULT 1,
    final_url_id INTEGER NOT NULL,
    document_id INTEGER,
    status INTEGER,
    verdict TEXT NOT NULL,
    imported INTEGER NOT NULL DEFAULT 0,
    size_limit INTEGER,
    error TEXT,
    hops TEXT,
    headers TEXT
);
CREATE INDEX squeal_visit_by_url ON squeal_visit (url_id, ended_at);
CREATE INDEX squeal_visit_by_document ON squeal_visit (document_id);

-- When an archive captured each URL, of which a visit keeps only the first and last. Revisits look up the digest.
CREATE TABLE squeal_capture (
    url_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    digest TEXT,
    PRIMARY KEY (url_id, at)
) WITHOUT ROWID;
CREATE INDEX squeal_capture_by_digest ON squeal_capture (digest) WHERE digest IS NOT NULL;

-- Pages that were crawled, imported or asked for their links: what an unbound `link` shows.
CREATE TABLE squeal_followed (url_id INTEGER PRIMARY KEY);

CREATE TABLE squeal_robots (origin TEXT PRIMARY KEY, fetched_at INTEGER NOT NULL, rules TEXT NOT NULL);

-- A sitemap or sitemap index as it was read: zstd of the JSON [pages, sitemaps, problem].
CREATE TABLE squeal_sitemap (
    url TEXT NOT NULL,
    fetched_at INTEGER NOT NULL,
    checked_at INTEGER NOT NULL,
    zstd BLOB NOT NULL,
    PRIMARY KEY (url, fetched_at)
);

-- Rows that the user inserted into `parse`, and the URL that each such value id stands for.
CREATE TABLE squeal_parse (url_value_id INTEGER NOT NULL, component TEXT NOT NULL, value TEXT, depth INTEGER);
CREATE INDEX squeal_parse_by_id ON squeal_parse (url_value_id);
CREATE TABLE squeal_alias (value_id INTEGER PRIMARY KEY, url_id INTEGER NOT NULL);

-- For each thing that can be made again from the documents, what it was last made from.
CREATE TABLE squeal_derived (name TEXT PRIMARY KEY, state) WITHOUT ROWID;

-- The full-text index: a row for each document, and one for each anchor text that some link gives a URL.
CREATE VIRTUAL TABLE squeal_page_words USING fts5 (title, text, {_WORDS});
CREATE TABLE squeal_anchor (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dest_id INTEGER NOT NULL,
    anchor_id INTEGER NOT NULL,
    UNIQUE (dest_id, anchor_id)
);
CREATE VIRTUAL TABLE squeal_anchor_words USING fts5 (text, {_WORDS});

-- Ranks, duplicates and the like, as columns of numbers. One holds only for its generation and horizon.
CREATE TABLE squeal_result (
    name TEXT PRIMARY KEY,
    generation INTEGER NOT NULL,
    horizon INTEGER NOT NULL,
    columns BLOB NOT NULL
);

-- The MinHash signature of a document's main text, followed by its shingles: 32-bit numbers.
CREATE TABLE squeal_sketch (document_id INTEGER PRIMARY KEY, value BLOB NOT NULL);

-- The terms of a document's title and main text: their CRC-32s, followed by their counts, as 32-bit numbers.
-- The highest bit of a count marks a proper name.
CREATE TABLE squeal_terms (document_id INTEGER PRIMARY KEY, value BLOB NOT NULL);

-- The text vectors of one set of documents, which `digest` stands for: NumPy's .npz. There is one row at most.
CREATE TABLE squeal_text_space (digest BLOB NOT NULL, arrays BLOB NOT NULL);

-- Why a document's hidden text counts as stuffed with keywords; null if it does not.
CREATE TABLE squeal_stuffing (document_id INTEGER PRIMARY KEY, value TEXT);

-- What an outside helper said, as a JSON list of at most `wanted` results.
CREATE TABLE squeal_answer (
    helper TEXT NOT NULL,
    kind TEXT NOT NULL,
    question TEXT NOT NULL,
    base_url TEXT NOT NULL,
    asked_at INTEGER NOT NULL,
    wanted INTEGER NOT NULL,
    results TEXT NOT NULL,
    PRIMARY KEY (kind, question, helper, base_url, asked_at)
);

-- A crawl that has not finished, and every URL that it has taken on. `state` is 0 waiting, 1 done, 2 failed.
CREATE TABLE squeal_crawl (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    definition TEXT NOT NULL UNIQUE,
    roots TEXT NOT NULL,
    pages_at_last_limit INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE squeal_frontier (
    crawl_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    host_id INTEGER NOT NULL,
    state INTEGER NOT NULL DEFAULT 0,
    priority REAL NOT NULL,
    depth INTEGER NOT NULL,
    parent_body INTEGER,
    streak INTEGER NOT NULL,
    PRIMARY KEY (crawl_id, url_id)
) WITHOUT ROWID;
CREATE INDEX squeal_frontier_queues ON squeal_frontier (crawl_id, host_id, priority) WHERE state = 0;

-- The visits of an unfinished topical crawl, in order. It resumes by reading these documents again.
CREATE TABLE squeal_trail (
    crawl_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    document_id INTEGER,
    PRIMARY KEY (crawl_id, position)
) WITHOUT ROWID;

-- The pages of the latest crawl of each topic.
CREATE TABLE squeal_relevance (
    topic TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    score REAL NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (topic, url_id)
) WITHOUT ROWID;

-- In the order of their files. `folder`, `tags` and `flags` are JSON lists, as a name may hold any character.
CREATE TABLE squeal_bookmark (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    url TEXT NOT NULL,
    title TEXT,
    folder TEXT NOT NULL,
    tags TEXT NOT NULL,
    note TEXT,
    added_at INTEGER,
    href TEXT,
    keyword TEXT,
    flags TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX squeal_bookmark_by_url ON squeal_bookmark (url, owner);

-- When each cycle of recommendations ended.
CREATE TABLE squeal_cycle (
    owner TEXT NOT NULL,
    cycle INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (owner, cycle)
) WITHOUT ROWID;

-- Every page ever recommended. `seen_cycle` is the latest cycle that its owner had before them when they acted on it.
CREATE TABLE squeal_recommendation (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    url TEXT NOT NULL,
    title TEXT,
    folder TEXT NOT NULL,
    score REAL NOT NULL,
    method TEXT NOT NULL,
    reason TEXT NOT NULL,
    cycle INTEGER NOT NULL,
    feedback TEXT,
    seen_cycle INTEGER,
    exported INTEGER NOT NULL DEFAULT 0,
    UNIQUE (owner, url)
);

-- The categories that a study was last given: the JSON [filings, cross-links]. There is one row at most.
CREATE TABLE squeal_categories (directory TEXT NOT NULL);

-- Other Squeals. `state` is approved, waiting or removed, and null for one that was only ever listed in the settings.
-- `weights` is JSON: its own profile, the focused one and the expanded one, each as pairs of a term id and a weight.
CREATE TABLE squeal_peer (
    address TEXT PRIMARY KEY,
    state TEXT,
    name TEXT NOT NULL DEFAULT '',
    via TEXT,
    weights TEXT NOT NULL DEFAULT '[]'
);

-- The owner's latest searches of peers, and the pages that crawling for those and for bookmarks first brought.
CREATE TABLE squeal_peer_search (words TEXT PRIMARY KEY, asked_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE squeal_idle_page (url_id INTEGER PRIMARY KEY, is_certain INTEGER NOT NULL);

-- Hosts that the user wrote into a table, for the private-address rule.
CREATE TABLE squeal_written_host (
    table_name TEXT NOT NULL COLLATE NOCASE,
    host TEXT NOT NULL,
    PRIMARY KEY (table_name, host)
) WITHOUT ROWID;

-- Tables that a procedure made, which a procedure may therefore replace.
CREATE TABLE squeal_procedure_table (table_name TEXT PRIMARY KEY COLLATE NOCASE) WITHOUT ROWID;

-- The shape of a grown store, so that SQLite picks the same good join orders from the first page on.
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES
    ('squeal_string', 'sqlite_autoindex_squeal_string_1', '10000000 1'),
    ('squeal_document', 'squeal_document_by_md5', '1000000 1'),
    ('squeal_document', 'squeal_document_by_body', '1000000 1 1'),
    ('squeal_link', 'squeal_link', '50000000 50 1'),
    ('squeal_link', 'squeal_link_by_dest', '50000000 200 1'),
    ('squeal_resource', 'squeal_resource', '10000000 10 1'),
    ('squeal_visit', 'squeal_visit_by_url', '1000000 1 1'),
    ('squeal_visit', 'squeal_visit_by_document', '1000000 1');
ANALYZE sqlite_schema;
"""

_FORMAT_2 = f"""
-- What a server said with a 4xx status. From now on, a visit's `checks` is 0 if its failure may have been our outage.
ALTER TABLE squeal_visit ADD COLUMN error_body TEXT;

-- A keyed digest of the credentials that something was fetched with; null if there were none.
ALTER TABLE squeal_visit ADD COLUMN credentials TEXT;
ALTER TABLE squeal_sitemap ADD COLUMN credentials TEXT;
CREATE INDEX squeal_visit_with_credentials ON squeal_visit (document_id) WHERE credentials IS NOT NULL;

-- The body of a rendered document is what the browser made of `received_body_id`, by these `steps` (JSON).
ALTER TABLE squeal_document ADD COLUMN received_body_id INTEGER;
ALTER TABLE squeal_document ADD COLUMN steps TEXT;
ALTER TABLE squeal_document ADD COLUMN rendering_digest BLOB;
ALTER TABLE squeal_document ADD COLUMN rendering_warnings TEXT;

-- What a rendered document loaded.
CREATE TABLE squeal_request (
    document_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    url TEXT NOT NULL,
    method TEXT NOT NULL,
    status INTEGER,
    content_type TEXT,
    body_id INTEGER,
    error TEXT,
    PRIMARY KEY (document_id, position)
) WITHOUT ROWID;

-- The origins at which a script shell has been rendered.
CREATE TABLE squeal_scripted_site (origin TEXT PRIMARY KEY) WITHOUT ROWID;

-- What a reader took out of a document's body, if that is costly: zstd of `Document.extract`. Null asks for the body
-- to be read again, as those of format 1 must be that may be PDFs.
CREATE TABLE squeal_extract (document_id INTEGER PRIMARY KEY, zstd BLOB);
CREATE INDEX squeal_extract_waiting ON squeal_extract (document_id) WHERE zstd IS NULL;
INSERT INTO squeal_extract (document_id) SELECT id FROM squeal_document WHERE encoding IS NULL;

-- A costly part of a body, such as its text: zstd of JSON. `reading` is what else it depends on. See store/parts.py.
CREATE TABLE squeal_part (
    body_id INTEGER NOT NULL,
    reading NOT NULL,
    name TEXT NOT NULL,
    zstd BLOB NOT NULL,
    UNIQUE (body_id, reading, name)
);

-- A watched query. The last six columns are JSON, and hold the `Baseline` of store/watches.py.
CREATE TABLE squeal_watch (
    name TEXT PRIMARY KEY,
    uuid TEXT NOT NULL,
    query TEXT NOT NULL,
    parameters TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    checked_at INTEGER NOT NULL,
    failure TEXT,
    columns TEXT NOT NULL,
    key TEXT NOT NULL,
    rows TEXT NOT NULL,
    pages TEXT NOT NULL,
    failures TEXT NOT NULL,
    remarks TEXT NOT NULL,
    selectors TEXT NOT NULL
);

-- The watches that the workbench runs by itself, every so many seconds, and the setting `render` for them.
CREATE TABLE squeal_schedule (watch TEXT PRIMARY KEY, seconds INTEGER NOT NULL, render TEXT) WITHOUT ROWID;

CREATE TABLE squeal_saved_query (name TEXT PRIMARY KEY, sql TEXT NOT NULL, saved_at INTEGER NOT NULL);

-- What a watch has reported. The key and the rows are JSON objects.
CREATE TABLE squeal_watch_change (
    id INTEGER PRIMARY KEY,
    watch TEXT NOT NULL,
    seen_at INTEGER NOT NULL,
    change TEXT NOT NULL,
    key TEXT NOT NULL,
    new_row TEXT,
    old_row TEXT,
    is_undelivered INTEGER NOT NULL
);
CREATE INDEX squeal_watch_change_by_watch ON squeal_watch_change (watch, is_undelivered);

-- The `Markup` of an HTML document, as a JSON list. A document of format 1 gets its row when an audit first reads it.
CREATE TABLE squeal_markup (document_id INTEGER PRIMARY KEY, value TEXT NOT NULL);

-- Each audit of a site. It is compared with the last one of the same `scope`: the options that chose its pages.
CREATE TABLE squeal_audit (id INTEGER PRIMARY KEY, site TEXT NOT NULL, scope TEXT NOT NULL, at INTEGER NOT NULL);
CREATE TABLE squeal_finding (
    audit_id INTEGER NOT NULL,
    rule TEXT NOT NULL,
    url TEXT NOT NULL,
    severity TEXT NOT NULL,
    detail TEXT NOT NULL,
    target TEXT,
    change TEXT NOT NULL
);
CREATE INDEX squeal_finding_by_audit ON squeal_finding (audit_id);

-- The full-text index now keeps a page's frame apart from its own text. It is filled again when it is needed.
DROP TABLE squeal_page_words;
CREATE VIRTUAL TABLE squeal_page_words USING fts5 (title, text, frame, {_WORDS});
DELETE FROM squeal_derived WHERE name = 'search index';

-- Zstd of lines of JSON: a document's title and language, then each `Passage`. `segment_id` is null until indexed.
CREATE TABLE squeal_passages (document_id INTEGER PRIMARY KEY, segment_id INTEGER, zstd BLOB NOT NULL);
CREATE INDEX squeal_passages_by_segment ON squeal_passages (segment_id);

-- The inverted index of passages. The blobs are the arrays of mining/passages/segment.py; a segment's are compressed.
CREATE TABLE squeal_segment (
    id INTEGER PRIMARY KEY,
    pages BLOB NOT NULL,
    passages BLOB NOT NULL,
    links BLOB NOT NULL
);
CREATE TABLE squeal_postings (
    segment_id INTEGER NOT NULL,
    term TEXT NOT NULL,
    postings BLOB NOT NULL,
    PRIMARY KEY (segment_id, term)
) WITHOUT ROWID;

-- The embedding of a text, at a byte a dimension. `digest` stands for the text, which came from this document.
CREATE TABLE squeal_vector (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model_id INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    document_id INTEGER NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (digest, model_id)
);
CREATE INDEX squeal_vector_by_document ON squeal_vector (document_id);

-- A sketch is now a `Sketch` of mining/sketches.py, which knows the page's layout. What came of the old ones goes too.
DELETE FROM squeal_sketch;
DELETE FROM squeal_result;

-- Terms are now kept in the order in which they first occur, and the early ones weigh more.
DELETE FROM squeal_terms;

-- A short MinHash signature of the terms of a document's main text: see mining/fingerprints.py.
CREATE TABLE squeal_fingerprint (document_id INTEGER PRIMARY KEY, value BLOB NOT NULL);

-- 64-bit digests of a page and of its host: the document's own, and then each that its content links to.
CREATE TABLE squeal_link_features (document_id INTEGER PRIMARY KEY, value BLOB NOT NULL);

-- The text space, and the ranks for searches, as they were last worked out: see store/snapshots.py.
DROP TABLE squeal_text_space;
CREATE TABLE squeal_snapshot (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    part INTEGER NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (version, part)
);
CREATE INDEX squeal_snapshot_by_name ON squeal_snapshot (name, part);

-- Backlinks are indexed apart for each 4,096 documents. In one index, each link of a new page dirties another leaf, so
-- a crawl slows as the store grows. A look-up skip-scans the groups; the statistics tell SQLite that this is cheap.
DROP INDEX squeal_link_by_dest;
CREATE INDEX squeal_link_by_dest ON squeal_link (document_id >> 12, dest_id, document_id);
INSERT INTO sqlite_stat1 VALUES ('squeal_link', 'squeal_link_by_dest', '50000000 50000000 200 1');
ANALYZE sqlite_schema;

-- A collection now has entries of three kinds: bookmark, folder and separator. A folder's `folder` is its own path.
-- `attributes` is a JSON object of what else its file said, such as its icon, under the names of Netscape's format.
ALTER TABLE squeal_bookmark ADD COLUMN kind TEXT NOT NULL DEFAULT 'bookmark';
ALTER TABLE squeal_bookmark ADD COLUMN attributes TEXT NOT NULL DEFAULT '{{}}';

-- The latest edits of each collection, for undo. `before` is a JSON object: each id with its old entry, or with null.
CREATE TABLE squeal_bookmark_edit (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    description TEXT NOT NULL,
    highest_id INTEGER NOT NULL,
    before TEXT NOT NULL
);

-- Format 1 sent the passwords in URLs, and kept no digest. No digest equals this mark. See also store/hiding.py.
WITH with_password AS (SELECT id FROM squeal_string
    WHERE is_url AND text GLOB '*:*:*@*' AND text <> squeal_without_passwords(text, ''))
UPDATE squeal_visit SET credentials = 'unknown' WHERE url_id IN with_password OR final_url_id IN with_password
    OR (hops GLOB '*@*' AND hops <> squeal_without_passwords(hops, ''));
UPDATE OR REPLACE squeal_sitemap SET credentials = 'unknown', url = squeal_without_passwords(url, '')
    WHERE url <> squeal_without_passwords(url, '');
INSERT INTO squeal_derived SELECT '{CREDENTIALS_USED}', 1
    WHERE 'unknown' IN (SELECT credentials FROM squeal_visit UNION SELECT credentials FROM squeal_sitemap);

-- Format 1 kept those passwords. Where two URLs differed in nothing else, one that worked gets the plain name.
UPDATE OR IGNORE squeal_string SET text = squeal_without_passwords(text, '') WHERE is_url AND text GLOB '*:*:*@*'
    AND id IN (SELECT url_id FROM squeal_visit WHERE verdict = 'ok');
UPDATE OR IGNORE squeal_string SET text = squeal_without_passwords(text, '') WHERE is_url AND text GLOB '*:*:*@*';
UPDATE squeal_string SET text = squeal_without_passwords(text, '-' || id) WHERE is_url AND text GLOB '*:*:*@*';
UPDATE squeal_visit SET hops = squeal_without_passwords(hops, '') WHERE hops GLOB '*@*';
UPDATE squeal_visit SET headers = squeal_without_passwords(headers, '') WHERE headers GLOB '*location*@*';
UPDATE squeal_document SET canonical_url = squeal_without_passwords(canonical_url, '') WHERE canonical_url GLOB '*@*';
UPDATE OR IGNORE squeal_crawl SET definition = squeal_without_passwords(definition, ''),
    roots = squeal_without_passwords(roots, '');
UPDATE squeal_bookmark SET href = coalesce(href, url), url = squeal_without_passwords(url, '')
    WHERE url <> squeal_without_passwords(url, '');
"""


def without_passwords(*arguments: Any) -> str:
    """Drop the password from a URL, or from each URL in a JSON text, and add a suffix to the user name."""
    text, user_suffix = arguments
    return urls.PASSWORD.sub(lambda found: f"{found[1]}{found[2] or '-'}{user_suffix}@", text)


# Tables with a `document_id`, whose rows go when the document does.
DOCUMENT_TABLES = (
    "squeal_extract",
    "squeal_fingerprint",
    "squeal_link",
    "squeal_link_features",
    "squeal_markup",
    "squeal_resource",
    "squeal_request",
    "squeal_sketch",
    "squeal_stuffing",
    "squeal_terms",
    "squeal_vector",
)

MIGRATIONS = [_FORMAT_1, _FORMAT_2]  # MIGRATIONS[n] takes a store from format n to n + 1
