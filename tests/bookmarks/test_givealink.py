"""Every expected score is worked out here from the formulas."""

from math import log

import numpy as np
import pytest

from squeal.mining.givealink import centrality, prestige
from tests.bookmarks.feeder import keep, link_list, names, publish, url
from tests.server import Reply


def scores(found):
    return pytest.approx(dict(zip(names(found), (one.score for one in found), strict=True)), rel=1e-3)


def lin(whole, common, one, other):
    """From the sizes of the collection and of three folders."""
    return 2 * log(common / (whole + 1)) / (log(one / (whole + 1)) + log(other / (whole + 1)))


TREE = {"b": 1, "c": lin(5, 3, 2, 1), "d": lin(5, 5, 2, 2), "e": lin(5, 5, 2, 2)}  # to a


def test_lin_on_a_folder_tree(web):
    keep(web, {"Birds/Owls": "a b", "Birds/Gulls": "c", "Maps": "d e"})
    assert scores(web.similar("a.test", "givealink")) == TREE


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Birds</h1><h2>Owls</h2>{link_list('a', 'b')}<h2>Gulls</h2>{link_list('c')}"
        f"<h1>Maps</h1>{link_list('d', 'e')}",
        f"<ul><li>{link_list('a', 'b')}<li>{link_list('c')}</ul>{link_list('d', 'e')}<nav>{link_list('menu')}</nav>",
    ],
    ids=["headings", "lists"],
)
def test_a_link_list_is_the_same_tree(server, web, body):
    publish(server, web, {"list": body, "prose": '<p><a href="http://a.test/">a</a> <a href="http://z.test/">z</a>'})
    assert scores(web.similar("a.test", "givealink")) == TREE


def test_the_mean_over_collections_flat_ones_and_other_spellings_too(web):
    keep(web, {"": "a b c"}, owner="ann")
    keep(web, {"X": "https://www.a.test/ b"}, owner="bob")
    keep(web, {"X": "y z"}, owner="cy")
    found = web.similar("a.test", "givealink")
    assert scores(found) == {"b": 2 / 3, "c": 1 / 3}
    assert found[0].reason == 'cited beside it by the bookmarks of ann, the bookmarks of bob under "X"'
    sql = "SELECT url FROM similar WHERE seed_url = 'a.test' AND method = 'givealink' ORDER BY rank"
    assert web.execute(sql).fetchall() == [(url("b"),), (url("c"),)]


@pytest.fixture
def chain(web):
    """a - b - c, each step with a similarity of 1/2."""
    keep(web, {"": "a b"}, owner="ann")
    keep(web, {"": "b c"}, owner="bob")
    return web


# The ends have p = 0.15 + 0.85 q / 2, and the middle q = 0.15 + 0.85 * 2 p.
END = (0.15 + 0.85 * 0.15 / 2) / (1 - 0.85**2)
MIDDLE = 0.15 + 1.7 * END


def test_prestige(chain):
    assert scores(chain.similar("a.test", "prestige")) == {"b": MIDDLE / 2}
    assert scores(chain.similar("b.test", "prestige")) == {"a": END / 2, "c": END / 2}


def test_centrality(chain):
    """A step is 1 long, so a page counts 1, 1/2 or 1/3."""
    assert scores(chain.similar("a.test", "centrality")) == {"b": (1 / 2 + 1 + 1 / 2) / 3 / 2}
    assert scores(chain.similar("b.test", "centrality")) == dict.fromkeys("ac", (1 + 1 / 2 + 1 / 3) / 3 / 2)


def test_a_page_that_is_like_no_other():
    sigma = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], float)
    assert prestige(sigma) == pytest.approx([1, 1, 0.15])
    assert centrality(sigma) == pytest.approx([2 / 3, 2 / 3, 1 / 3])


def test_novelty(chain):
    keep(chain, {"X": "a", "Y": "c"}, owner="cy")
    weak = lin(2, 2, 1, 1) / 3
    found = chain.similar("a.test", "novelty")
    assert scores(found) == {"c": 1 / (1 + 3 + 3 - 2) / weak, "b": 1 / (1 + 1 / weak + 3 - 2) / (1 / 3)}
    assert found[0].reason.endswith("reached through http://b.test/")


def test_personal_ranking_trusts_a_rare_bookmark_more(web):
    keep(web, {"Mine": "common rare"})
    keep(web, {"": "common x"}, owner="ann")
    keep(web, {"": "common x"}, owner="bob")
    keep(web, {"": "rare y"}, owner="cy")
    found = web.recommend(method="personal")
    assert scores(found) == {"y": 1 / 4 * log(4 / 2), "x": 2 / 4 * log(4 / 3)}
    assert (names(found), found[0].title) == (["y", "x"], "y")
    assert found[0].reason == "filed with your http://rare.test/ in the bookmarks of cy"


@pytest.mark.parametrize("method", ["givealink", "prestige", "centrality", "novelty", "personal"])
def test_as_a_method_of_recommend(server, web, method):
    publish(server, web, {"dead": Reply("", 404), "list": "<h2>Owls</h2>" + link_list("a", "b", "c", "dead")})
    keep(web, {"Birds": "a"})
    keep(web, {"Maps": "y z"}, owner="ann")
    found = web.recommend(method=method)
    assert (sorted(names(found)), {one.method for one in found}) == (["b", "c"], {method})
    assert found[0].reason.startswith('filed with your http://a.test/ in http://list.test/ under "Owls"')
    assert (web.recommend(method=method), server.requested) == ([], [])
