"""Texts whose digits alone are not the amount."""

import pytest

from squeal.apps.extracting.columns import conversions
from squeal.document.numbers import parse_number


@pytest.mark.parametrize(
    "text", ["$5MM", "£2tn", "2 trn", "₹5 Cr", "€ 5 m", "5 m €", "$5 B", "3 Md€", "5 mld", "5 mil", "3兆円", "minus 3"]
)
def test_a_short_multiplier_or_a_sign_in_words_gives_null(text):
    assert parse_number(text) is None


@pytest.mark.parametrize("text", ["5 m", "5 B", "5 mm", "5 miles", "$5 monthly", "€5 m²", "5 Crates"])
def test_a_unit_is_no_multiplier(text):
    assert parse_number(text) == 5


def test_numbers_of_sections_stay_text():
    notices = []
    assert conversions({"rule": ["1.1", "1.9", "1.10"]}, "en", notices.append) == {}
    assert "1.10 is not 1.1" in notices[0]
    assert conversions({"price": ["1.1", "1.10", "2"]}, "en", notices.append) == {"price": "number({})"}


def test_a_bare_fraction_among_percentages_is_pointed_out():
    notices = []
    assert conversions({"share": ["12%", "0.5", "0"]}, "en", notices.append) == {"share": "number({})"}
    assert notices == ["column share has percentages, but '0.5' has no % sign and was read as it stands"]
