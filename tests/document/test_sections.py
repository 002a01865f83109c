import pytest

from squeal.errors import DataError
from tests.document import stored

PROSE = "The tide comes in twice a day, and the harbour master writes down how high it stood each time."


def article(markup):
    return stored(f"<main>{markup}</main>".encode()).article


def test_an_article_is_split_at_its_headings():
    found = article(
        f"<p>{PROSE}<h2 id=a>Tides</h2><p>High <b>water</b><ul><li><h3>Spring</h3><p>{PROSE}</ul>"
        f"<div class=note><h3>Note</h3>Wet</div><div hidden><h2>Unseen</h2></div><h2>Ports</h2><p>{PROSE}"
    )
    assert [section[:5] for section in found.sections] == [
        (0, None, None, None, PROSE),
        (2, "Tides", "Tides", "a", "High water"),
        (3, "Spring", "Tides > Spring", None, f"{PROSE}\nNote\nWet"),
        (2, "Ports", "Ports", None, PROSE),
    ]
    assert found.sections[1].markdown == "## Tides\n\nHigh **water**"
    assert "\n\n".join(section.markdown for section in found.sections) == found.markdown


@pytest.mark.parametrize(
    ("markup", "fragment"),
    [
        ("<div id=no><h2 id=it>Tides</h2></div>", "it"),
        ("<h2><a name=it></a>Tides</h2>", "it"),
        ("<a name=it></a>\n<h2>Tides</h2>", "it"),
        ("<section id=it><span id=old></span><h2>Tides</h2></section>", "it"),
        ("<div id=it><div><div><h2>Tides</h2></div></div></div>", "it"),
        (f"<div id=no><p>{PROSE}<h2>Tides</h2></div>", None),
        (f"<p id=twice>{PROSE}<h2 id=twice>Tides</h2>", None),
    ],
)
def test_the_fragment_leads_to_the_heading(markup, fragment):
    assert article(f"<p>{PROSE}</p>{markup}<p>{PROSE}").sections[-1].fragment == fragment


def test_the_relation_reads_html_and_plain_text(server, web):
    server.pages["http://a.test/"] = f"<h1 id=t>Tides</h1><p>{PROSE}"
    rows = web.execute("SELECT position, level, heading, fragment, text FROM section WHERE url = 'http://a.test/'")
    assert rows.fetchall() == [(1, 1, "Tides", "t", PROSE)]
    assert stored(b"Just words", is_html=False).article.sections == [(0, None, None, None, "Just words", "Just words")]


def test_the_method_gives_sections_or_says_why_not(server, web):
    server.pages["http://a.test/"] = f"<h1 id=t>Tides</h1><p>{PROSE}"
    assert [(part.heading, part.markdown) for part in web.sections("a.test")] == [("Tides", f"# Tides\n\n{PROSE}")]
    with pytest.raises(DataError, match="404"):
        web.sections("http://a.test/missing")
