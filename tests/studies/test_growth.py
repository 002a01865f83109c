import csv
import io

import numpy as np
import pytest
from pytest import approx

import squeal
from squeal.apps.studies.growth import MODELS, Growth
from squeal.cli.studies import GROWTH_TABLES
from squeal.mining import growth, statistics
from tests.studies.small_web import COSINE, PAGES, WEB, A, D, fetch

SIZE = 4000
PLACES = np.random.default_rng(0).random(SIZE)  # the nearer two pages are on this line, the more alike


def grow(kind, links=1, **parameters):
    """The in-degrees, and the lexical distance of each link."""
    model, lengths = kind(SIZE, links, np.random.default_rng(1), **parameters), []
    for page in range(SIZE):
        distances = 100 * abs(PLACES[:page] - PLACES[page])
        targets = model.add(links, 1 / (1 + distances))
        assert len(set(targets)) == min(links, page)
        lengths += list(distances[targets])
    return model.in_degrees, np.array(lengths)


def shares(in_degrees):
    return approx(list(np.bincount(in_degrees)[:3] / SIZE), abs=0.02)


def first_shares(uniform):
    """From the rate equation, when a link goes to a page by `uniform` + (1 - `uniform`) * its in-degree."""
    found = [1 / (1 + uniform)]
    for degree in (1, 2):
        found.append(found[-1] * (uniform + (1 - uniform) * (degree - 1)) / (1 + uniform + (1 - uniform) * degree))
    return found


def test_preferential_attachment_has_the_cubic_law():
    in_degrees, _ = grow(growth.Preferential, links=3)
    assert shares(in_degrees) == [2 * 3 * 4 / (k * (k + 1) * (k + 2)) for k in (3, 4, 5)]
    assert statistics.tail_exponent(in_degrees + 3) == approx(3, abs=0.3)


@pytest.mark.parametrize("beta", [0.3, 0.7])
def test_copying_is_preferential_without_knowing_degrees(beta):
    assert shares(grow(growth.Copying, beta=beta)[0]) == first_shares(beta)


def test_the_uniform_mixture_goes_from_a_power_law_to_a_geometric_one():
    assert shares(grow(growth.UniformMixture, psi=1)[0]) == [1 / 2, 1 / 4, 1 / 8]
    assert shares(grow(growth.UniformMixture, psi=0.2)[0]) == first_shares(0.2 + 0.8 / 2)


def test_the_trade_off_goes_from_a_star_through_hubs_to_nearest_neighbours():
    star, hubs, nearest = (grow(growth.TradeOff, phi=phi)[0].max() for phi in (0.005, 0.5, 10**5))
    assert nearest < 20 and 100 < hubs < SIZE / 4 and star == SIZE - 1


def test_local_content_is_preferential_within_its_reach():
    assert shares(grow(growth.LocalContent, rho=100, alpha=1.7)[0]) == [2 / 3, 1 / 6, 1 / 15]
    in_degrees, lengths = grow(growth.LocalContent, rho=5, alpha=20)
    assert shares(in_degrees) == [2 / 3, 1 / 6, 1 / 15]
    assert np.mean(lengths < 6) > 0.99


def test_the_degree_similarity_mixture_keeps_the_degrees_and_shortens_the_links():
    in_degrees, lengths = grow(growth.DegreeSimilarity, psi=0.2, alpha=1.7)
    assert shares(in_degrees) == first_shares(0.2 + 0.8 / 2)
    assert np.mean(lengths < 1) == approx(0.2 + 0.8 * 0.02, abs=0.03)


def test_distances_and_exponents():
    assert statistics.ks_distance(np.array([0, 1, 1, 5]), np.array([1, 2])) == 0.25
    assert statistics.tail_exponent(np.random.default_rng(0).pareto(1.5, 50_000) * 1000 + 1000) == approx(2.5, abs=0.1)


def test_the_stores_own_graph(server, web):
    server.pages.update(WEB)
    fetch(web, *PAGES)
    study = web.study_growth(psi=0.5)
    assert study.summary[0] == ("store", "", None, None, None, 3, 1, None, approx((1 + COSINE) / 3, rel=1e-3))
    assert [point[2:] for point in study.degrees if point.model == "store"] == [(0, 1), (1, 0.75)]
    assert [share.low for share in study.similarities if share.model == "store" and share.share] == [0, 0.1, 0.7]
    assert {fit.model for fit in study.summary[1:]} == set(MODELS)
    assert study == web.study_growth(psi=[0.5])
    with pytest.raises(squeal.ProgrammingError, match="psi must be one or more numbers from 0 to 1"):
        web.study_growth(psi=float("nan"))


def test_a_web_of_cliques_is_told_from_one_grown_without_content(server, web):
    for n in range(60):
        links = "".join(f'<a href="{n // 20 * 20 + (n + step) % 20}"></a>' for step in (1, 2))
        server.pages[f"http://w.test/{n}"] = f"subject{n // 20}x page{n}x {links}"
    fetch(web, *list(server.pages))
    study = web.study_growth(psi=1, phi=1)
    distances = {fit.model: fit.similarity_distance for fit in study.summary[1:]}
    assert max(distances["trade-off"], distances["degree-similarity"]) < 0.1
    assert distances["uniform-mixture"] == approx(2 / 3, abs=0.12)
    assert [fit.rank for fit in study.summary] == [None, *range(1, 9)]
    assert study != web.study_growth(psi=1, phi=1, random_seed=1)
    assert web.study_growth(max_pages=30).summary[0].links < study.summary[0].links == 120


@pytest.mark.parametrize("pages, rows", [([], 1), ([A, D], 1), (PAGES, 14)])
def test_any_store_gives_a_table_and_a_plot(server, web, cli, tmp_path, pages, rows):
    assert Growth._fields == GROWTH_TABLES
    server.pages.update(WEB)
    fetch(web, *pages)
    status, out, _ = cli("study", "growth", "--psi", 0, 0.5, 1, "--plot", "g.svg")
    assert (status, len(list(csv.DictReader(io.StringIO(out))))) == (0, rows)
    assert "In-degree" in (tmp_path / "g.svg").read_text()
