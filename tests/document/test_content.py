import pytest

from tests.document import stored

FRAME = "<p>" + "Our shop sells pots, cups and trays to everyone. " * 50 + "</p>"  # half of 900 words
LINKS = "<a href=/>Every other page</a> " * 150
WORDS = " ".join(["Green tea, picked early, needs water well below boiling."] * 7)
ARTICLE = f"<h1>Brewing</h1><p>{WORDS}</p>"


def main(markup):
    return stored(markup.encode()).main_text


@pytest.mark.parametrize(
    "page",
    [
        f"{FRAME}<main>{ARTICLE}<nav>Next</nav></main>{FRAME}",
        f"{FRAME}<div role=main>{ARTICLE}</div><main hidden>{FRAME}</main>",
        f"<main>{FRAME}<article>{ARTICLE}</article>{FRAME}</main>",
        f"{FRAME}<article><header><h1>Brewing</h1></header>{WORDS}</article><aside><article>{FRAME}",
        f"<header>{FRAME}<main>{ARTICLE}</main>{FRAME}",
        f"<header>{FRAME}</header>{ARTICLE}<footer>{FRAME}</footer>",
        f"<div id=Header>{FRAME}</div>{ARTICLE}<div class='left sidebar'>{FRAME}</div>",
        f"<table><td>{FRAME}<td id=content>{ARTICLE}<td>{FRAME}</table>",
        f"<div id=content>{FRAME}<div class=post>{ARTICLE}</div>{FRAME}</div>",
        f"<title>Brewing | Shop</title><div>{FRAME}</div><div>{ARTICLE}</div><div>{FRAME}</div>",
        f"<div>{LINKS}</div><div>{ARTICLE}</div><div>{LINKS}</div>",
    ],
    ids=lambda page: page.replace(FRAME, "F").replace(LINKS, "L").replace(WORDS, "W"),
)
def test_any_clue_finds_the_article(page):
    assert main(page) == f"Brewing\n{WORDS}"


@pytest.mark.parametrize(
    "page",
    [
        "",
        "<frameset><frame src=a></frameset>",
        "<nav>Only a menu</nav>",
        "<main></main>A few words",
        "<h2 id=content>Content</h2>A few words",
        "<article>one</article><article>two</article>",
        f"<main><h1>News</h1>Today<article>{WORDS}</article></main>",
        f"<title>Brewing</title><div>{ARTICLE}</div><div>{FRAME}</div>",
    ],
    ids=lambda page: page[:40],
)
def test_without_a_frame_nothing_is_lost(page):
    assert main(page) == stored(page.encode()).text


def test_plain_text_is_all_content():
    assert stored(b"<nav>a  b</nav>", is_html=False).main_text == "<nav>a b</nav>"
