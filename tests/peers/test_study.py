import random

import pytest

from squeal.apps.studies.peer_simulation import Network, shape_of
from squeal.errors import DataError, ProgrammingError
from squeal.helpers.peering.messages import NO_CONTRIBUTION
from tests.peers.harness import page, query


@pytest.fixture
def subjects(fill):
    """Ten subjects of twelve pages, each with words of its own."""
    chance = random.Random(0)
    pages = {
        f"http://s{subject}.test/{n}": page("", " ".join(f"w{subject}x{chance.randrange(12)}" for _ in range(40)))
        for subject in range(10)
        for n in range(12)
    }
    return fill("web", pages)


def test_the_shape_of_a_triangle_with_a_tail():
    # Clustering is 1, 1, 1/3 and 0; the six distances are 1, 1, 1, 1, 2 and 2.
    assert shape_of([[1, 2], [0, 2], [3], []]) == pytest.approx((7 / 12, 2, 8 / 6))


def test_a_repeat_counts_as_a_message_and_is_answered_once():
    # The asker chooses two of its three others, and both of those pass the query to the third.
    outcome = Network(4, "learned", 2, 0).ask(0, query(ttl=2), lambda peer: NO_CONTRIBUTION._replace(address=str(peer)))
    assert (outcome.messages, sorted(part.address for part in outcome.response.contributions)) == (4, list("0123"))


def test_asking_everyone_equals_the_central_index(subjects):
    points = subjects.study_peers(6, rounds=2, step=2, neighbours=5, ttl=1)
    assert [(p.precision, p.messages, p.clustering, p.diameter) for p in points] == [(1, 5, 1, 1)] * 4


def test_learning_beats_chance_at_equal_messages_and_makes_clusters(subjects):
    points = subjects.study_peers(60, ["learned", "random-known"], rounds=10, step=5, neighbours=2, pages_per_peer=4)
    _, learned, _, by_chance = points
    assert learned.messages == by_chance.messages == 6
    assert learned.precision > 1.5 * by_chance.precision
    assert learned.clustering > 2 * by_chance.clustering


def test_the_command_is_repeatable_and_plots(subjects, cli, tmp_path):
    first, second = (cli("study", "peers", 12, "--rounds", 3, "--step", 2, *more) for more in ([], ["--plot", "p.svg"]))
    assert first[:2] == second[:2]
    assert [line.split(",")[:2] for line in first[1].splitlines()[1:3]] == [["learned", "2"], ["learned", "3"]]
    assert b"<svg" in (tmp_path / "p.svg").read_bytes()


def test_mistakes_are_explained(web):
    with pytest.raises(ProgrammingError, match="did you mean greedy"):
        web.study_peers(routings="gredy")
    with pytest.raises(DataError, match="at least 10 stored pages"):
        web.study_peers()
