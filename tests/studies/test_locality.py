import csv
import io
import json
from statistics import correlation

import numpy as np
import pytest
from pytest import approx

import squeal
from squeal.apps.studies.locality.pairs import LinkProbability, decay
from squeal.apps.studies.locality.paths import greedy_steps
from squeal.apps.studies.locality.study import Locality
from squeal.cli.studies import LOCALITY_TABLES
from squeal.formats.categories import read_categories
from squeal.mining.ranks import link_matrix
from tests.studies.small_web import CATEGORIES, COSINE, LIN, PAGES, WEB, A, B, C, D, fetch

# Of the pairs ab, ac, ad, bc, bd and cd.
CONTENT = [1, COSINE, 0, COSINE, 0, 0]
LINK = [2 / 4, 1 / 5, 0, 2 / 4, 1 / 4, 2 / 3]
TREE = [1, LIN, 0, LIN, 0, 0]


def near(expected):
    return approx(expected, rel=1e-3)


def figures(study):
    return {figure.measure: figure.value for figure in study.summary}


@pytest.fixture
def stored(server, web):
    server.pages.update(WEB)
    fetch(web, *PAGES)
    return web


@pytest.fixture
def study(stored):
    return stored.study_locality(CATEGORIES)


def test_correlations_and_distributions(study):
    assert [found[:4] for found in study.correlations] == [
        ("content", "link", 6, near(correlation(CONTENT, LINK))),
        ("content", "tree", 6, near(correlation(CONTENT, TREE))),
        ("link", "tree", 6, near(correlation(LINK, TREE))),
    ]
    assert study.correlations[1].spearman == 1
    assert {b.low: b.pairs for b in study.distributions if b.similarity == "link" and b.pairs} == {0: 1, 0.2: 2, 0.5: 3}


def test_precision_and_recall(study):
    assert [cell[1:] for cell in study.maps if cell.precision] == [
        near((0.1, 0.2, 1, LIN, LIN / sum(TREE))),
        near((0.1, 0.5, 1, LIN, LIN / sum(TREE))),
        near((0.7, 0.5, 1, 1, 1 / sum(TREE))),
    ]
    (point,) = (point for point in study.rankings if point[1:3] == ("link", 0.5))
    assert point[3:] == near((3, (1 + LIN) / 3, (1 + LIN) / sum(TREE)))


def test_link_distance(study):
    # From a, b and c. Only a and b are related, and each is one of the other's three.
    assert study.distance[0] == near((1, 3, 1, 1, (1 + COSINE) / 3, (1 + COSINE) / 3, 1 / 3, 2 / 9, 1.5))
    assert study.distance[2][:6] == near((3, 3, 2, 1.5, ((1 + COSINE) / 3 + COSINE / 2) / 3, 0))
    distances, similarities = [1, 1.5, 2, 1, 1.5, 1], [1, (1 + COSINE) / 2, (1 + COSINE) / 3, COSINE, COSINE / 2, 0]
    assert figures(study)["distance_similarity_correlation"] == near(correlation(distances, similarities))


def test_link_probability(study):
    assert [(c.distance, c.low, c.pairs, c.linked, c.neighbours) for c in study.links] == [
        ("lexical", 0, 1, 1, 1),
        ("lexical", 4, 2, 0.5, 1),
        ("semantic", 0, 1, 1, 1),
        ("semantic", 0.7, 2, 0.5, 1),
        ("semantic", 0.9, 3, 0.3333, 0.6667),
    ]
    power = [LinkProbability("lexical", r, 2 * r, r, 1000, r**-2, 0) for r in (1, 2, 4, 64)]
    assert decay(power, "lexical") == (approx(2), 3)
    exponential = [LinkProbability("semantic", h, h + 0.1, h, 1000, np.exp(-3 * h), 0) for h in (0, 0.5, 0.9)]
    assert decay(exponential, "semantic") == (approx(3), 3)


def test_a_greedy_walk():
    links = link_matrix(4, np.array([0, 0, 2]), np.array([1, 2, 3]))  # 1 is a dead end
    good, misleading = np.array([0, 0, 1, 0]), np.array([0, 1, 0, 0])
    assert [greedy_steps(links, 0, 3, appeal, 4) for appeal in (good, misleading)] == [2, 4]
    assert greedy_steps(links, 0, 3, misleading, 3) is greedy_steps(links, 1, 3, good, 9) is None


def test_content_guides_a_walk_on_a_ring_and_the_seed_decides_the_sample(server, web):
    for n in range(30):
        words = " ".join(f"word{(n + step) % 30}x" for step in range(16))
        server.pages[f"http://r.test/{n}"] = words + "".join(f'<a href="{(n + s) % 30}"></a>' for s in (-1, 1))
    web.crawl("r.test/0", scope="any")
    study = web.study_locality(sample=20)
    walks = {walker.guide: walker for walker in study.navigation}
    assert walks["content"].arrived == 1
    assert walks["content"].mean_steps == walks["content"].mean_shortest < walks["random"].mean_steps
    assert study.correlations[0].pairs == 30 * 29 // 2 - 10 * 9 // 2
    assert [point.cluster_ratio for point in study.distance] == near([29 / 2, 29 / 4, 29 / 6])
    assert study == web.study_locality(sample=20) != web.study_locality(sample=20, random_seed=1)


def test_cross_links_add_the_graph_form_and_unfiled_pages_are_left_out(stored):
    study = stored.study_locality([*CATEGORIES[:2], {"category": "Life.Birds", "also_under": "Life.Mammals"}])
    assert [(f.measure, f.value, f.cases) for f in study.summary[3:5]] == [
        ("mean_tree_similarity", 0.3333, 3),
        ("mean_graph_similarity", 0.3333, 3),  # mammals now hold everything
    ]
    study = stored.study_locality([*CATEGORIES, {"category": "Rocks", "also_under": "Life.Birds"}])
    # Birds hold c and d, of which d is half.
    assert figures(study)["mean_graph_similarity"] == near((1 + 2 * np.log(2) / (np.log(2) + np.log(4))) / 6)
    assert {cell.form for cell in study.maps} == {"tree", "graph"}


@pytest.mark.parametrize("pages", [[], [A], [A, D], PAGES])
@pytest.mark.parametrize("options", [[], ["--categories", "c.json"]])
def test_any_store_gives_every_table_and_a_plot(server, web, cli, tmp_path, pages, options):
    server.pages.update(WEB)
    fetch(web, *pages)
    (tmp_path / "c.json").write_text(json.dumps(CATEGORIES))
    status, out, _ = cli("study", "locality", *options, "--table", "all", "--plot", "l.svg", "--format", "markdown")
    assert (status, out.count("\n| --- "), "nan" in out) == (0, len(LOCALITY_TABLES), False)
    assert f"| pages | {len(pages)} |" in out
    assert "Link-cluster ratio" in (tmp_path / "l.svg").read_text()


def test_the_command(stored, cli, tmp_path):
    assert Locality._fields == LOCALITY_TABLES
    (tmp_path / "categories.csv").write_text(f"url,category\n{A},x\n{B},x\n{C},y\n")
    assert cli("import", "categories.csv")[0] == 0
    status, out, err = cli("study", "locality", "--table", "correlations")
    assert (status, [row["pairs"] for row in csv.DictReader(io.StringIO(out))]) == (0, ["6", "3", "3"])
    assert "pages with a category: 3 of 4" in err
    assert cli("study", "locality", "--random-seed", "-1")[0] == 2


@pytest.mark.parametrize(
    "name, text",
    [
        ("c.jsonl", f'{{"category": "Life.Sea birds", "urls": ["{A}"]}}\n\n{{"category": "Life", "url": "b.test"}}'),
        ("c.csv", f"URL,Category\n{A},Life/Sea birds\n{B},life\n{B},life\n"),
        ("c.csv", f"My directory\n\nTopic;Title;Web address\nLife > Sea  birds;x;{A}\nLife;y;b.test\n"),
        ("c.csv", f"Life.Sea birds,{A}\nLife,{B}\n"),
        ("c.tsv", f"subcategory\tcategory\turl\nSea birds\tLife\t{A}\n\tLife\t{B}\n"),
    ],
)
def test_forms_of_the_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_categories(tmp_path / name).filings == [(A, ("life", "sea birds")), (B, ("life",))]


def test_a_workbook_with_cross_links_and_gaps(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    rows = [["url", "category", "See also", "Also under"], [A, "cats; toys"], [None, "cats", "toy", "toys"], [B]]
    for row in [*rows, ["soon", "cats"]]:
        book.active.append(row)
    book.save(tmp_path / "c.xlsx")
    filings, links, notices = read_categories(tmp_path / "c.xlsx")
    assert filings == [(A, ("cats",)), (A, ("toys",))]
    assert links == {(("cats",), ("toy",)): 0.5, (("toys",), ("cats",)): 1}
    assert [notice.partition(": ")[2] for notice in notices] == [
        "entries that are not URLs were skipped: 1, as 'soon'",
        f"entries that have no category were skipped: 1, as '{B}'",
        "cross-linked categories without pages: 1, as 'toy' (did you mean toys?)",
    ]


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("c.jsonl", '{"category": "x"}\n{"category"}', "line 2 is not JSON"),
        ("c.jsonl", '{"category": "x"}\n\n{"urls": []}', "line 3: expected an object with `category`"),
        ("c.json", '[{"category": "x", "urls": [1]}]', "item 1: `urls` must be text"),
        ("c.csv", f"url\n{A}\n", "needs the columns url and category, and has url"),
        ("c.csv", "url,category\n", "files no URL"),
    ],
)
def test_bad_files(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(squeal.DataError, match=message):
        read_categories(tmp_path / name)
