import pytest
import turbohtml

from squeal.document import footnotes
from squeal.document.images import real_source
from squeal.document.visible import lines, one_line
from tests.document import read, stored

TEX = "<annotation encoding=application/x-tex>{\\displaystyle x^2}</annotation>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<span style='display:none'>0001250</span>1,250", "1,250"),
        ("<span style='color:red; VISIBILITY: hidden'>00</span>7<div hidden>no</div>", "7"),
        ("<span class='d-none'>no</span><span class='hidden md:inline'>wide</span>", "wide"),
        ("More<span class=sr-only> about tea</span>", "More"),
        ("<i class=material-icons>home</i><i>\uf015</i><svg><title>Icon</title></svg> Home", "Home"),
        ("<span>By</span><span>Ann</span><b>12</b> <b>T</b><span>EA</span> <b>p</b><i>ot</i>", "By Ann 12 TEA pot"),
        ("tea&shy;pot<wbr>s\u200b", "teapots"),
        ("<ruby>東<rp>(<rt>tō<rp>)</ruby><ruby>京<rt>kyō</ruby>", "東京"),
        ("10<sup>4</sup> 10<sup>−<b>3</b></sup> 2<sup>0.5</sup> 4<sup>th</sup>", "10⁴ 10⁻³ 2^0.5 4th"),
        ("H<sub>2</sub>O 101<sub>2</sub> 1<sup>1</sup>/<sub>2</sub>", "H2O 101₂ 1¹/₂"),
        (f"<span style='display:none'><math><semantics><mi>x</mi>{TEX}</semantics></math></span>", "x^2"),
        ("<math><mfrac><mn>1</mn> <msup><mn>10</mn><mn>4</mn></msup></mfrac></math>", r"\frac{1}{10^{4}}"),
        ("<div role=tabpanel hidden>Tab</div><details><summary>Q</summary>A</details>", "Tab Q A"),
        ("<div style='display:none'><h1>Not loaded yet</h1></div>", "Not loaded yet"),
    ],
)
def test_every_part_reads_the_same_text(markup, text):
    document = stored(f"<table><tr><td><a href=x>{markup}</a></table>".encode())
    assert one_line(document.tree.root) == text
    assert document.cells()[0][-1] == text
    assert document.links[0][1] == text
    assert document.select("td")[0][0] == text
    assert next(value for _, name, value in document.attributes() if name == "anchor") == text


def test_what_is_asked_for_keeps_its_text():
    document = stored(b"<ul hidden><li><a href=a>Tea</a></ul><a href=b><i></i><span class=sr-only>Cart</span></a>")
    assert (one_line(document.tree.root), document.text) == ("", "Tea\nCart")
    assert [link[1] for link in document.links] == ["Tea", "Cart"]
    assert document.select("ul")[0][0] == "Tea"


def test_links_that_touch_are_separate_words_and_permalinks_are_none():
    tree = stored("<h2>Tea<a href=#tea>¶</a></h2><a href=a>Home</a><a href=b>Us</a>".encode()).tree
    assert list(lines(tree)) == ["Tea", "Home Us"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Alby<sup><a href=#n1>[1]</a></sup><sup>[citation needed]</sup>", "Alby"),
        ("1,250<a href=#n><sup>2</sup></a><sup>†</sup>", "1,250"),
        ("10<sup>4</sup> <a href=#top>Top</a>", "10⁴ Top"),
    ],
)
def test_footnote_marks_can_be_removed(markup, text):
    tree = turbohtml.parse(markup)
    footnotes.remove_marks(tree)
    assert one_line(tree.root) == text


@pytest.mark.parametrize(
    "markup",
    [
        "<img src='data:image/gif;base64,R0' data-src=/pool.jpg>",
        "<img src=/blank.gif data-srcset='/small.jpg 300w, /pool.jpg 900w'>",
        "<picture><source srcset='/pool.jpg 2x'><img></picture>",
    ],
)
def test_lazy_images_are_found(markup):
    assert real_source(turbohtml.parse(markup).select_one("img")) == "/pool.jpg"
    assert ("http://a.test/pool.jpg", "image") in read(markup).resources


def test_a_switch_for_lazy_loading_is_no_address():
    markup = "<img src=/crab.jpg data-lazy=true>"
    assert real_source(turbohtml.parse(markup).select_one("img")) == "/crab.jpg"
    assert read(markup).resources == [("http://a.test/crab.jpg", "image")]


@pytest.mark.parametrize(
    ("name", "is_read"), [("readMore", True), ("tab-pane", True), ("japanese", False), ("baltimore", False)]
)
def test_only_the_name_of_a_panel_makes_hidden_text_count(name, is_read):
    assert bool(one_line(turbohtml.parse(f"<p><span hidden class={name}>words").root)) == is_read
