from random import Random

import numpy as np
import pytest

from squeal.helpers.peering.messages import NO_CONTRIBUTION, Response, Result
from squeal.helpers.peering.routing import MAX_WEIGHTS, KnownPeer, Node, RecentQueries, failed, merged, quality
from squeal.mining.peer_scores import page_scores, profile_of, related_terms
from tests.peers.harness import query

ASKED = query(terms=(1, 2), ttl=2, seconds=4)


def node(routing="learned", neighbours=2, **known):
    return Node(known, neighbours, Random(0), routing)


def part(address, **fields):
    return NO_CONTRIBUTION._replace(address=address, **fields)


def test_the_reinforcement_rule():
    peer = KnownPeer(profile={1: 0.5})
    peer.reinforce([1, 2], [3], theirs=0.8, ours=0.2)  # the reward is 1.8 / 1.2 - 1 = 0.5
    assert peer.focused == pytest.approx({1: 0.7 * 0.5 + 0.15, 2: 0.15})
    assert peer.score([2, 3]) == pytest.approx(0.8 * 0.15 + 0.2 * 0.15)
    peer.reinforce([2], [3], theirs=0, ours=0.25)  # and now -0.2
    assert (peer.focused[2], peer.expanded[3]) == pytest.approx((0.7 * 0.15 - 0.06, 0.15))


def test_a_profile_forgets_what_was_longest_untouched():
    peer = KnownPeer()
    for terms in (range(MAX_WEIGHTS), [0], [MAX_WEIGHTS]):
        peer.reinforce(terms, [], 1, 0)
    assert peer.focused.keys() == set(range(MAX_WEIGHTS + 1)) - {1}


def test_the_most_promising_are_chosen_among_those_that_may_be_and_were_not_asked():
    own = node(**{name: KnownPeer(focused={1: weight}) for name, weight in zip("abcde", (1, 5, 4, 3, 2), strict=True)})
    onward, chosen = own.route(ASKED._replace(asked=("b",)), "abde")
    assert (chosen, onward.ttl, onward.seconds, onward.asked) == (["d", "e"], 1, 3, ("b", "d", "e"))
    assert own.route(ASKED._replace(ttl=0), "abcde")[1] == []


@pytest.mark.parametrize(
    ("routing", "promise"),
    [("learned", 0.8 * (0.7 * 0.2 + 0.15 + 0.15)), ("profiles-only", 0.16), ("greedy", 0.8), ("random-known", 0)],
)
def test_peers_are_met_through_responses(routing, promise):
    own = node(routing, a=KnownPeer())
    own.merge_responses(ASKED, NO_CONTRIBUTION, [Response((part("a"), part("b", quality=0.5, profile={1: 0.2})))])
    assert own.known["b"].score(ASKED.terms) == pytest.approx(promise)


def test_hearsay_neither_overrules_a_peer_nor_marks_it_as_down():
    own = node(a=KnownPeer(), b=KnownPeer(), c=KnownPeer(profile={1: 0.9}))
    lying = Response((part("a"), part("b", name="fool")), failed("b", "down").failures)
    joined = own.merge_responses(
        ASKED, NO_CONTRIBUTION, [lying, Response((part("b", name="bo"),)), failed("c", "down")]
    )
    assert (own.known["b"].name, joined.failures) == ("bo", (("c", "down"),))
    assert own.known["c"].score([1]) == 0


def test_a_peer_that_only_a_relay_cannot_reach_keeps_its_place():
    own = node(a=KnownPeer(), b=KnownPeer(profile={1: 0.5}))
    joined = own.merge_responses(ASKED, NO_CONTRIBUTION, [Response((part("a"),), failed("b", "down").failures)])
    assert (joined.failures, own.known["b"].score([1])) == ((("b", "down"),), 0.4)


def test_a_peer_that_had_nothing_is_preferred_once_it_has_crawled_the_topic():
    own = node(a=KnownPeer())
    own.merge_responses(ASKED, NO_CONTRIBUTION, [Response((part("a"),))])
    own.merge_responses(query(terms=(3,)), NO_CONTRIBUTION, [Response((part("a", profile={1: 0.5}),))])
    assert own.known["a"].score([1]) == 0.4


def test_only_the_best_pages_travel_on_with_all_who_have_them():
    x, y, z = Result("x", 0.9), Result("y", 0.5), Result("z", 0.1)
    response = Response((part("a", results=(x, z)), part("b", results=(x, y)), part("c", results=(z,))))
    joined = node().merge_responses(ASKED._replace(wanted=2), NO_CONTRIBUTION, [response]).contributions
    assert [(result, [one.address for one in by]) for result, by in merged(joined)] == [(x, ["a", "b"]), (y, ["b"])]
    assert [one.address for one in joined] == ["", "a", "b", "c"]


def test_a_repeated_id_is_noticed():
    seen = RecentQueries()
    assert [seen.is_repeat(one) for one in (ASKED, query(), ASKED)] == [False, False, True]


def test_scores_and_profiles():
    scores = page_scores(np.array([[4, 12], [8, 0]]), np.array([[1, 0], [0, 0]]), np.array([500, 1500]))
    assert scores == pytest.approx([(0.35 + 0.3 + 0.525) / 2, 0.35 / 2])
    assert quality([Result("x", 0.9), Result("y", 0.5)]) == pytest.approx(0.14)
    assert profile_of([{1: 9, 2: 9}] * 10 + [{1: 1, 3: 1}] * 5, 2) == {1: 0.6, 2: 0.5}
    assert related_terms([{7: 5, 1: 3, 8: 3}, {7: 2, 9: 2, 1: 1}], [1], 5) == (7, 9)
