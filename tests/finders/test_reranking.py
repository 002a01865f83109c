import numpy as np

from squeal.mining.dense import unit
from squeal.mining.reranking import expanded_cosines
from squeal.mining.vectors import Bag


def test_a_point_of_the_querys_cluster_passes_a_nearer_one_of_another():
    def at(*degrees):
        return [[np.cos(np.radians(one)), np.sin(np.radians(one))] for one in degrees]

    query, stranger, own = at(0), at(30), at(*range(-25, -37, -1))
    points = unit(np.array(query + stranger + own + at(*range(40, 52))))
    last_own = len(own) + 1
    assert points[1] @ points[0] > points[last_own] @ points[0]
    cosines = expanded_cosines(points, queries=1)
    assert cosines[1] < cosines[last_own]


def test_a_bag_keeps_the_places_and_names_when_saved():
    bag = Bag.from_bytes(Bag.of(["otter", "kelp", "otter", "tide", "tide", "tide"], {"kelp"}).to_bytes())
    assert bag.counts[bag.places.argsort()].tolist() == [2, 1, 3]
    assert bag.is_name[bag.places.argsort()].tolist() == [False, True, False]
    assert bag.term_ids.tolist() == sorted(bag.term_ids.tolist())
