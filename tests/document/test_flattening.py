"""The quick way to a page's text gives just what the walk that defines it gives."""

import random

import pytest

from squeal.document.decoding import parse_html
from squeal.document.flattening import take_text
from squeal.document.readers import read_html
from squeal.document.visible import BLOCKS, CELLS, INLINE, REWRITTEN, UNSEEN, lines

TAGS = [
    *sorted(BLOCKS - {"plaintext"} | CELLS | UNSEEN),
    *sorted(INLINE | REWRITTEN) * 4,
    *("code", "svg", "desc", "metadata", "rp", "video", "datalist", "mi", "img", "wbr", "my-widget"),
]
ATTRIBUTES = [
    *[""] * 8,
    *(" hidden", " style='display: none'", " class=sr-only", " class='hidden md:block'", " class='hide panel'"),
    *(" class=d-none", " href=#top", " href=/next", " selected", " display=block"),
]
TEXTS = ["low", "Tide", "4", " ", "\n", " a  b ", "¶", "#", "x\u00ady", "\u200b", "\u00a0", "<!-- c -->", "<?pi x?>"]
TEXTS += ["<![CDATA[raw]]>", "&lt;", "\0"]


def markup(chance, depth=0):
    if depth > 4 or (depth and chance.random() < 0.45):
        return chance.choice(TEXTS)
    tag = chance.choice(TAGS) if depth else "div"
    inside = "".join(markup(chance, depth + 1) for _ in range(chance.randint(0, 5)))
    return f"<{tag}{chance.choice(ATTRIBUTES)}>{inside}" + f"</{tag}>" * (chance.random() < 0.95)


@pytest.mark.parametrize("with_hidden", [False, True])
def test_generated_pages_read_the_same(with_hidden):
    chance, worded = random.Random(1), 0
    for _ in range(1500):
        page = markup(chance)
        tree = parse_html(page.encode(), "UTF-8")
        root = chance.choice([tree.root, tree.root, chance.choice(tree.select(":not(template)"))])
        expected = "\n".join(lines(root, with_hidden=with_hidden))
        assert take_text(root, with_hidden=with_hidden) == expected, page
        worded += bool(expected)
    assert worded > 700


@pytest.mark.parametrize(
    ("page", "content", "frame"),
    [
        (
            "<nav>Home</nav>Tides<main><p>Low<p hidden>High</main>Ebb<footer>End</footer>",
            "Low\nHigh",
            "Tides\nEbb\nHome\nEnd",
        ),
        ("<span role=navigation>Home</span><span class=menu>Shop</span><p>Low", "Low", "Home\nShop"),
        ("<title>Tides</title><nav>Home</nav>", "Home", ""),
        ("<frameset></frameset>", "", ""),
    ],
)
def test_an_index_gets_every_word_once(page, content, frame):
    assert read_html(page).content_and_frame() == (content, frame)
