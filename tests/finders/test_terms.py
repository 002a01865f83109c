import pytest

from squeal.mining.terms import language_of, terms


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "the running otters", "Otter runs"),
        ("de", "die Häuser", "HAUS"),
        ("fr", "les châteaux", "chateau"),
        ("ru", "выдры и", "выдра"),
        ("tr", "İstanbul", "istanbul"),
        ("hi", "लड़कियाँ", "लड़की"),
        ("en", "ｏｔｔｅｒ", "otter"),
    ],
)
def test_forms_of_a_word_are_one_term(language, one, other):
    assert sorted(terms(one, language)) == sorted(terms(other, language)) != []


@pytest.mark.parametrize(
    ("text", "word"), [("我喜欢海獭和猫", "海獭"), ("ラッコは海にいる", "ラッコ"), ("นากทะเลกินหอย", "ทะเล")]
)
def test_a_word_is_found_in_text_without_spaces(text, word):
    assert set(terms(word, "und")) < set(terms(text, "und"))


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("Der Otter ist ein Tier, das sich im Wasser und auf dem Land bewegt.", None, "de"),
        ("Der Otter ist ein Tier, das sich im Wasser und auf dem Land bewegt.", "en", "de"),
        ("La loutre est un animal qui vit dans les rivières.", None, "fr"),
        ("Otter", "de-AT", "de"),
        ("Otter", "nb_NO", "no"),
        ("A vidra a folyóban él, de nem a tengerben", "hu", "hu"),
        ("", None, "en"),
    ],
)
def test_language(text, declared, language):
    assert language_of(text, declared) == language


@pytest.mark.parametrize("language", ["", "x-klingon", "日本語"])
def test_an_unknown_language_keeps_words_whole(language):
    assert terms("Otters", language) == ["otters"]
