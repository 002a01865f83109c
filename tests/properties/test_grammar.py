"""Whatever SQLite accepts, Squeal answers: with the same rows, every relation bound, and no URL requested twice.

GRAMMAR_QUERIES=20000 runs a longer search, and GRAMMAR_SEED starts it elsewhere. A failing query is shrunk.
"""

import os
import re
import shutil
from functools import partial
from random import Random

import pytest

from tests.properties import grammar
from tests.properties.choices import Choices, Record, shrink
from tests.properties.world import World

QUERIES_PER_WEB = 50
QUERIES_PER_STORE = 10  # the first finds it cold, and the others partly warm
MAX_LENGTH = 1200  # characters, as the few longer statements are slow to plan

FIRST_SEED = int(os.environ.get("GRAMMAR_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("GRAMMAR_QUERIES", 300)) // QUERIES_PER_WEB)


def accepted_cases(world, random):
    """Yield (record, case, expected rows) without end. Few have no rows, since those would hide most mistakes."""
    while True:
        case = world.generate(Choices(record := Record(), random))
        if len(str(case)) <= MAX_LENGTH and re.search(r"\b(link|page|header)\b", str(case)):
            expected = world.expected(case)
            if expected or (expected is not None and random.random() < 0.15):
                yield record, case, expected


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_statements(seed, tmp_path):
    random = Random(seed)
    world = World(random, tmp_path)
    cases = accepted_cases(world, random)
    for _ in range(QUERIES_PER_WEB // QUERIES_PER_STORE):
        with world.cold_store() as web:
            for _, (record, case, expected) in zip(range(QUERIES_PER_STORE), cases, strict=False):
                if fault := world.fault(web, case, expected):
                    pytest.fail(f"{fault}\n{case}\n\nShrunk: {world.shrunk(record, fault[0])}", pytrace=False)
    shutil.rmtree(tmp_path)


def test_a_failing_case_is_shrunk():
    generate, random = partial(grammar.statement, urls=["http://a.test/"]), Random(0)
    while len(str(case := generate(Choices(record := Record(), random)))) < 1000 or "FULL JOIN" not in str(case):
        pass
    small = str(shrink(record, generate, lambda case: "FULL JOIN" in str(case)))
    assert "FULL JOIN" in small and len(small) < 300
