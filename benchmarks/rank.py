"""PageRank from a store of a folder of HTML, against reading the same edges into igraph and ranking there.

python -m benchmarks.rank /usr/share/doc/openjdk-17-doc/api
"""

import argparse
import sys
import tempfile
from pathlib import Path

import squeal
from benchmarks.common import medians, seconds, show
from squeal.pages.content import read_content
from squeal.store.database import Store, now
from squeal.store.derived import advance_generation
from squeal.store.writer import Visit, Writer
from squeal.urls import normalize

PAGES = """
SELECT v.url_id, s.text FROM squeal_visit v JOIN squeal_string s ON s.id = v.url_id"""
EDGES = """
SELECT DISTINCT source.url_id, l.dest_id FROM squeal_visit source
CROSS JOIN squeal_document d ON d.id = source.document_id AND NOT d.nofollow
CROSS JOIN squeal_link l ON l.document_id = d.id
WHERE l.dest_id <> source.url_id AND l.dest_id IN (SELECT url_id FROM squeal_visit)
AND coalesce(l.rel, '') NOT LIKE '%nofollow%'"""


def html_files(folder):
    return sorted(folder.rglob("*.html")) or sys.exit(f"{folder} holds no .html files")


def build_store(path, folder, files):
    store = Store(path)
    writer = Writer(store)
    for start in range(0, len(files), 200):
        visits = []
        for file in files[start : start + 200]:
            url = normalize(f"http://docs.test/{file.relative_to(folder).as_posix()}")
            visits.append(Visit(url, url, now(), "ok", 200, content=read_content(url, file.read_bytes(), None, None)))
        writer.write(visits)
    return store


def with_igraph(store):
    import igraph

    pages = store.rows(PAGES)
    node = {url_id: number for number, (url_id, _) in enumerate(pages)}
    edges = [(node[source], node[dest]) for source, dest in store.db.execute(EDGES)]
    scores = igraph.Graph(len(pages), edges, directed=True).pagerank(damping=0.85)
    return {url: score for (_, url), score in zip(pages, scores, strict=True)}


def compare(store):
    with squeal.connect(store.path, offline=True) as web:

        def ours():
            return {page.url: page.score for page in web.rank(limit=None)}

        def after_a_change():
            advance_generation(store)
            ours()

        expected = with_igraph(store)  # both sides' libraries are loaded before anything is timed
        import scipy.sparse  # noqa: F401

        first, scores = seconds(ours), ours()
        show("pages, links", f"{len(scores):,}, {store.value('SELECT count(*) FROM squeal_link'):,}")
        show("largest difference from igraph", f"{max(abs(scores[url] - expected[url]) for url in expected):.1e}")
        peer, *times = medians([lambda: with_igraph(store), after_a_change, ours], 3)
        show("igraph: read, load and rank", f"{peer:.2f} s")
        cases = ("the first time", "after the store changes", "unchanged store")
        for case, taken in zip(cases, [first, *times], strict=True):
            show(f"PageRank, {case}", f"{taken:.2f} s, {taken / peer:.2f} x", "at most 1 x")
        show("HITS", f"{seconds(lambda: web.rank('hubs')):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        compare(build_store(Path(scratch, "web.db"), folder, html_files(folder)))


if __name__ == "__main__":
    main()
