"""The decisions behind `moved`, on evidence that is written out."""

import pytest

from squeal.mining.move_evidence import Age, Evidence
from squeal.mining.move_verdicts import Doubt, judge
from squeal.mining.rewrites import name_of
from squeal.mining.successors import Features

MOVED = Evidence(text=0.9, words=0.9, phrases=0.8, names=1, keeps_name=True, path=0.5, is_match=True)
TWIN = Evidence(text=0.7, words=0.7, names=0.8, path=0.5, age=Age.LINKED_BESIDE)
RENAMED = Evidence(text=0.5, words=0.5, phrases=0.05, names=0.6, path=0.5, by_anchor=0.4, rule=True)
STUB = Evidence(text=0.02, words=0.02, length=0.05, names=1, keeps_name=True, by_anchor=0.6)


@pytest.mark.parametrize(
    ("row", "doubt"),
    [
        (MOVED, None),
        (MOVED._replace(is_parallel=True), Doubt.PARALLEL),
        (MOVED._replace(is_parallel=True, by_anchor=0.5), None),
        (MOVED._replace(age=Age.UNKNOWN), None),
        (MOVED._replace(age=Age.UNKNOWN, is_match=False), Doubt.UNKNOWN_AGE),
        (MOVED._replace(age=Age.OLDER, phrases=0), None),
        (MOVED._replace(age=Age.LINKED_BESIDE, phrases=0), Doubt.STOOD_BESIDE),
        (MOVED._replace(keeps_name=False, subject=0), Doubt.OTHER_SUBJECT),
        (MOVED._replace(keeps_name=False, subject=0, by_place=0.5), Doubt.OTHER_SUBJECT),
        (MOVED._replace(keeps_name=False, subject=0, by_anchor=0.5), None),
        (TWIN._replace(rule=True), Doubt.STOOD_BESIDE),
        (TWIN._replace(cited=True), Doubt.STOOD_BESIDE),
        (TWIN._replace(rule=True, cited=True), None),
        (TWIN._replace(gained_words=0.2), Doubt.STOOD_BESIDE),
        (TWIN._replace(gained_words=0.4), None),
        (TWIN._replace(phrases=0.2, subject=0.1), Doubt.OTHER_SUBJECT),
        (TWIN._replace(phrases=0.6, subject=0.1), None),
        (RENAMED, Doubt.ALL_CHANGED),
        (RENAMED._replace(keeps_name=True), None),
        (RENAMED._replace(phrases=0.3), None),
        (RENAMED._replace(words=0.8), None),
        (Evidence(text=0.4, words=0.3, names=0.5, keeps_name=True, by_anchor=0.5), None),
        (Evidence(text=0.4, words=0.3, names=0.5, keeps_name=True, by_place=0.5), Doubt.UNLIKELY),
        (STUB, Doubt.LITTLE_TEXT),
        (STUB._replace(length=0.5), None),
        (STUB._replace(text=0.15), None),
    ],
)
def test_doubts(row, doubt):
    (candidate,) = judge({"page": row})
    assert (candidate.doubt, candidate.probability > 0.5) == (doubt, doubt is None)


@pytest.mark.parametrize(
    "more",
    [
        {"text": 0.8},
        {"words": 0.8},
        {"gained_words": 0.7},
        {"phrases": 0.7},
        {"names": 1},
        {"path": 0.9},
        {"by_place": 0.4},
        {"rule": True},
        {"parent": True},
        {"cited": True},
    ],
    ids=str,
)
def test_each_kind_of_evidence_can_decide(more):
    row = Evidence(text=0.4, words=0.5, gained_words=0.15, phrases=0.15, names=0.3, path=0.4, age=Age.OLDER)
    assert [judge({"page": one})[0].doubt for one in (row, row._replace(**more))] == [Doubt.UNLIKELY, None]


def test_of_two_equal_candidates_neither_is_the_answer():
    assert [one.doubt for one in judge({"one": MOVED, "two": MOVED})] == [Doubt.UNLIKELY] * 2


def test_another_edition_takes_nothing_from_the_successor():
    first, _ = judge({"v1": MOVED._replace(is_parallel=True), "renamed": MOVED._replace(names=0.5, is_match=False)})
    assert (first.url, first.doubt) == ("renamed", None)


@pytest.mark.parametrize(("path", "name"), [("Array.map", "array.map"), ("os.path.html", "os.path"), ("x.php", "x")])
def test_only_a_real_ending_is_left_out_of_a_name(path, name):
    assert name_of(f"http://a.test/api/{path}") == name
    assert Features(f"http://a.test/api/{path}", "").terms["name"] == Features("http://a.test/", name).terms["title"]
