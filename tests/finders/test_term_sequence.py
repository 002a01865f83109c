import numpy as np
import pytest

from squeal.mining import counts, term_sequence
from squeal.mining.term_sequence import TermSequence
from squeal.mining.terms import proper_names, terms
from squeal.mining.vectors import Bag

TEXTS = [
    ("en", "The otters of Alaska swim; an Otter doesn't. NOAA's snake_case, x86-64 and Java2 count."),
    ("en", "Café “Müller”\xa0sells ﬁsh—in İstanbul, as the café in Alaska does \ud800 not"),
    ("de", "Die Häuser und das Haus an der Straße"),
    ("ru", "Выдры живут на Аляске, и выдра плавает"),
    ("ja", "北海道のラッコ(Enhydra)は、海に住む。"),
    ("hi", "समुद्री ऊदबिलाव, Alaska में"),
    ("xx", "No Stemmer knows these words"),
    ("en", "the of ... "),
]


@pytest.mark.parametrize("remembered", [2, 1000])
@pytest.mark.parametrize(("language", "text"), TEXTS, ids=[language for language, _ in TEXTS])
def test_it_gives_the_same_bag_as_terms_and_proper_names(language, text, remembered, monkeypatch):
    monkeypatch.setattr(term_sequence, "_PIECES", remembered)
    expected = Bag.of(terms(text, language), proper_names(text, language))
    assert TermSequence.of(text, language).packed_bag() == expected.to_bytes()


def test_a_tally_in_batches_is_the_count_of_all(monkeypatch):
    monkeypatch.setattr(counts, "_BUFFER", 50)
    batches = np.random.default_rng(0).integers(200, size=(20, 30))
    tally = counts.Tally(np.int64)
    for batch in batches:
        tally.add(batch)
    assert tally.counts().of(np.arange(210)).tolist() == np.bincount(batches.ravel(), minlength=210).tolist()
