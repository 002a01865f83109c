import pytest

from squeal.mining import home_addresses as addresses
from squeal.mining import names
from squeal.mining.names import Name


@pytest.mark.parametrize(
    ("typed", "text", "likeness"),
    [
        ("ada byron", "ADA BYRON", names.SAME),
        ("Dr. Ada Byron, PhD", "Ada Byron", names.SAME),
        ("Byron, Ada", "Ada Byron", names.SAME),
        ("van Dam, Piet", "Piet van Dam", names.SAME),
        ("Jose Nunez", "José Núñez", names.SAME),
        ("Jose\u0301 Nu\u0301n\u0303ez", "Jose Nunez", names.SAME),
        ("Jörg Müller", "Joerg Mueller", names.SAME),
        ("Joerg Mueller", "Jörg Müller", names.SAME),
        ("Soren Walesa", "Søren Wałęsa", names.SAME),
        ("Mei-Ling Ko", "Meiling Ko", names.SAME),
        ("Sean O'Dowd", "Sean O’Dowd", names.SAME),
        ("山田 花子", "山田花子のホームページ", names.SAME),
        ("Пётр Орлов", "Петр Орлов", names.SAME),
        ("Tern & Gull, Inc.", "Tern and Gull", names.SAME),
        ("Ada Byron", "Byron, Ada", names.REORDERED),
        ("Ko Meiling", "Mei-Ling Ko", names.REORDERED),
        ("Ada Byron", "Ada K. Byron", names.OTHER_MIDDLE),
        ("Ada King Byron", "Ada Byron", names.OTHER_MIDDLE),
        ("J. Edgar Marsh", "Edgar Marsh", names.OTHER_MIDDLE),
        ("Bill Marsh", "William Marsh", names.NICKNAME),
        ("William Marsh", "Bill Marsh", names.NICKNAME),
        ("A. Byron", "Ada Byron", names.SPELLED_OUT),
        ("A.K. Byron", "Ada King Byron", names.SPELLED_OUT),
        ("J. Edgar Marsh", "John Edgar Marsh", names.SPELLED_OUT),
        ("P. van der Dam", "Piet van der Dam", names.SPELLED_OUT),
        ("Ada Byron", "A. Byron", names.INITIAL),
        ("Ada Byron", "Alan Byron", names.NAMESAKE),
        ("Ada K. Byron", "Ada M. Byron", names.NAMESAKE),
        ("Albert Marsh", "Alan Marsh", names.NAMESAKE),
    ],
)
def test_ways_to_write_a_name(typed, text, likeness):
    assert Name(typed).mention(text) == (likeness, "is")


@pytest.mark.parametrize(
    ("text", "extent"),
    [
        ("Welcome to Prof. Ada Byron's Home Page!", "is"),
        ("Hi, I'm Ada Byron", "is"),
        ("Home | Ada Byron", "is"),
        ("Ada Byron | Department of Mathematics", "begins with"),
        ("Ada Byron, mathematician", "begins with"),
        ("Ada Byron's publications", "contains"),
        ("A talk by Ada Byron", "contains"),
    ],
)
def test_how_much_of_a_text_is_the_name(text, extent):
    assert Name("Ada Byron").mention(text) == (names.SAME, extent)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("Ann Lee", "Joann Leeds"),
        ("Ada Byron", "Ada and Byron"),
        ("Ada Byron", "George Byron, Ada Marsh"),
        ("Ada Byron", ""),
        ("University of Kelp", "Kelp University"),
    ],
)
def test_what_is_not_the_name(typed, text):
    assert Name(typed).mention(text) is None


@pytest.mark.parametrize(
    ("typed", "label", "is_label", "resembles"),
    [
        ("Ada K. Byron", "ada-byron", True, True),
        ("Ada K. Byron", "abyron2", False, True),
        ("Ada K. Byron", "akb", False, True),
        ("Ada K. Byron", "marsh", False, False),
        ("Ada K. Byron", "canada", False, False),
        ("Ada K. Byron", "lord-byron-society", False, False),
        ("North Cove Marine Laboratory", "ncml", True, True),
        ("University of Kelp", "kelp", True, True),
    ],
)
def test_domains_and_user_names(typed, label, is_label, resembles):
    assert (Name(typed).is_label(label), Name(typed).resembles_label(label)) == (is_label, resembles)


@pytest.mark.parametrize(
    ("url", "is_personal", "is_profile"),
    [
        ("http://u.test/~ada/", True, False),
        ("http://u.test/%7Eada/index.html", True, False),
        ("http://u.test/people/ada/ada.html", True, False),
        ("http://u.test/~ada/ada.html", True, False),
        ("http://u.test/faculty/ada-byron", True, False),
        ("http://u.test/profiles/ada-byron", True, False),
        ("https://sites.google.com/view/adabyron/home", True, False),
        ("http://u.test/~ada/papers.html", False, False),
        ("http://u.test/people/", False, False),
        ("https://ada.github.io/", False, False),
        ("https://github.com/ada", False, True),
        ("https://github.com/", False, False),
        ("http://social.test/@ada", False, True),
    ],
)
def test_forms_of_address(url, is_personal, is_profile):
    assert (addresses.is_personal(url), addresses.is_profile(url)) == (is_personal, is_profile)


@pytest.mark.parametrize("typed", ["World Otter Organization", "Cove Hospital", "Universität Nordbucht"])
def test_an_organisation_has_no_initial_for_a_given_name(typed):
    assert Name(typed).mention(f"{typed[0]}. {typed.split()[-1]}") is None
