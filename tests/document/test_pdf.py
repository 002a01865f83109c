import random
import sys

import pytest

from squeal.document import read_response
from squeal.document.pdf.characters import cleaned
from squeal.document.pdf.fragments import Destinations
from tests.pdfs import link, pdf, text


def read(body, content_type="application/pdf"):
    return read_response("http://a.test/papers/otters.pdf", body, content_type)


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("Otters of Alaska", "Otters of Alaska"),
        ("Microsoft Word - x.doc", "Sea otters and their tools"),
        ("untitled", "Sea otters and their tools"),
        ("paper.dvi", "Sea otters and their tools"),
        ("", "Sea otters and their tools"),
    ],
)
def test_the_title_is_the_stated_one_or_else_the_largest_text(stated, title):
    stamp = "BT /F 30 Tf 0 1 -1 0 40 200 Tm (preprint) Tj ET "
    page = text("A journal", y=740) + text("Sea otters", "and their tools", y=700, size=20) + text("They dive.") + stamp
    assert read(pdf(page, info=f"/Title ({stated})")).title == title
    assert "pypdfium2" not in sys.modules


def test_lines_become_paragraphs_with_whole_words():
    page = text(
        "Sea otters crack open the shell\x01sh that they under-",
        "take to find, with a stone that is well-known to the",
        "keepers of the aquarium, and that is just as well-",
        "known in the bay.",
        "A new paragraph.",
    )
    assert read(pdf(page)).text.splitlines() == [
        "Sea otters crack open the shellfish that they undertake to find, with a stone that is well-known to the "
        "keepers of the aquarium, and that is just as well-known in the bay.",
        "A new paragraph.",
    ]


def test_running_heads_are_in_the_text_but_not_in_the_article():
    bodies = ["Kelp grows.", "Urchins graze.", "Otters dive."]
    pages = (text("Otter Review", y=750) + text(body) + text(f"Page {n}", y=40) for n, body in enumerate(bodies, 1))
    document = read(pdf(*pages))
    assert document.text.splitlines()[:3] == ["Otter Review", "Kelp grows.", "Page 1"]
    assert document.article.text.splitlines() == bodies
    assert [(each.fragment, each.text) for each in document.article.sections] == [
        (f"page={number}", body) for number, body in enumerate(bodies, 1)
    ]


def test_a_line_that_is_alone_on_its_page_is_no_running_head():
    assert read(pdf(text("Sheet 1", y=750), text("Sheet 2", y=750))).article.text == "Sheet 1\nSheet 2"


def test_a_figure_at_the_foot_of_each_page_is_no_page_number():
    pages = (text("An invoice") + text(f"Total {amount}", y=40) for amount in (120, 75, 310))
    assert read(pdf(*pages)).article.text.count("Total") == 3


def test_sections_are_cut_where_the_outline_points():
    first = text("Preface.", y=700) + text("1 Diet", size=14) + text("*Clams*", y=570)
    second = text("Also crabs.", y=700) + text("1.1 Tools", y=500, size=12) + text("Stones.", y=470)
    third = text("More stones.", y=700) + text("Kelp forests.", y=300)
    outline = [("Diet", 1, "/XYZ 72 615 0", [("Tools", 2, "/Fit", [])]), ("Habitat", 3, "/FitH 320", [])]
    assert read(pdf(first, second, third, outline=outline)).article.sections == [
        (0, None, None, "page=1", "Preface.", "Preface."),
        (
            1,
            "Diet",
            "Diet",
            "page=1",
            "*Clams*\nAlso crabs.",
            "# 1 Diet\n\n\\*Clams\\*\n\nAlso crabs.",
        ),
        (2, "Tools", "Diet > Tools", "page=2", "Stones.\nMore stones.", "## 1.1 Tools\n\nStones.\n\nMore stones."),
        (1, "Habitat", "Habitat", "page=3", "Kelp forests.", "# Habitat\n\nKelp forests."),
    ]


def test_links_come_from_annotations_and_from_the_text():
    pages = text("See the tide table for more."), text("At http://b.test/Kelp, or", "http://c.test/")
    links = {1: [link("../tides#may", "120 597 180 609")], 2: [link("http://c.test/real", "72 585 156 597")]}
    document = read(pdf(*pages, links=links))
    assert [(url, anchor, fragment, page) for url, anchor, fragment, _, page, *_ in document.links] == [
        ("http://a.test/tides", "tide table", "may", 1),
        ("http://b.test/Kelp", "http://b.test/Kelp", None, 2),
        ("http://c.test/real", "http://c.test/", None, 2),
    ]
    assert document.markdown.startswith("See the [tide table](http://a.test/tides#may) for more.")


def test_a_written_url_may_go_on_in_the_next_line():
    page = text("See http://b.test/kelp/", "forests.html, http://sea.", "test/otters and http://d.test/", "for more.")
    assert [row[0] for row in read(pdf(page)).links] == [
        "http://b.test/kelp/forests.html",
        "http://sea.test/otters",
        "http://d.test/",
    ]


def test_ligatures_are_spelled_out():
    assert cleaned("o\ufb03ce con\x1cgure di\x1b x\x1b") == "office configure diff x"


def test_properties_give_the_author_the_date_and_metadata():
    document = read(pdf(text("Hi"), info="/Author (Otter Trust) /CreationDate (D:20240305101500+01'00')"))
    assert (document.article.author, document.article.published) == ("Otter Trust", "2024-03-05")
    assert document.lang == "en-GB"
    assert {("pdf", "author", "Otter Trust"), ("pdf", "pages", "1")} < set(document.metadata())
    unsure = read(pdf(text("Hi"), info="/Author (Windows User) /CreationDate (D:20241399)")).article
    assert (unsure.author, unsure.published) == (None, None)


@pytest.mark.parametrize(
    ("content_type", "warnings"), [("text/html", 0), (None, 1), ("text/html", 35), ("application/pdf", 35)]
)
def test_a_pdf_is_known_by_its_bytes(content_type, warnings):
    junk = b"<b>Warning</b>: headers already sent\n" * warnings
    assert read(junk + pdf(text("Otters dive.")), content_type).text == "Otters dive."


def test_a_pdf_inside_the_template_of_a_page():
    file = pdf(text("Otters dive.")) + b"% \0 as in a compressed stream\n"
    assert read(b"<p>Header</p>\n" + file + b"<p>Footer</p>" * 20, "text/html").text == "Otters dive."


def test_a_page_is_not_taken_for_a_pdf():
    assert read(b"<title>Format</title><pre>%PDF-1.7\n%%EOF\n</pre>", "text/html").title == "Format"
    assert read(b"<!doctype html><title>Sign in</title>", "application/pdf").title == "Sign in"


@pytest.mark.parametrize("fragment", ["page=5", "page=2&zoom=50", "zoom=200", "search=a", "nameddest=a%20b", "diet"])
def test_fragments_that_a_viewer_finds(fragment):
    assert Destinations(["diet", "a b"], 5).why_missing(fragment) is None


@pytest.mark.parametrize("fragment", ["page=6", "page=0", "page=x", "zoom=5&page=99", "nameddest=tools", "tools"])
def test_fragments_that_a_viewer_does_not_find(fragment):
    assert Destinations(["diet"], 5).why_missing(fragment)


def test_a_cut_file_gives_all_its_text_or_a_reason():
    whole, generator = pdf(text("Kelp."), text("Urchins."), text("Otters.")), random.Random(1)
    for size in generator.sample(range(5, len(whole)), 6):
        document = read(whole[:size])
        assert document.problem or document.text == "Kelp.\nUrchins.\nOtters."
