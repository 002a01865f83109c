import pytest
from markdown_it import MarkdownIt

from tests.document import stored

MATH = r"<math alttext='{\displaystyle a_1 \le b}'><mi>a</mi></math>"


def markdown(markup):
    return stored(markup.encode()).markdown


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h2>1.&nbsp;<a href=#t>Tea</a><a class=headerlink href=#t>¶</a></h2>", "## 1. Tea"),
        ("<ul><li>a<ol><li>b</ol><li></ul>", "- a\n  1. b"),
        ("<ul><li><a href=/t><h3>Tea</h3><p>Hot</p></a></ul>", "### [Tea](http://a.test/t)\n\nHot"),
        ("<p>10<sup>4</sup><span hidden>0</span> <a href=/x></a>", "10⁴"),
        ("<b>One <i>two</i><br></b><b>a</b><b>b </b>c <b>d:</b>e", "**One *two***  \n**ab** c <strong>d:</strong>e"),
        ("<p style='white-space:pre-wrap'>Prose", "Prose"),
        ("<code><a href=/f>f()</a></code>", "[`f()`](http://a.test/f)"),
        ("<div class='admonition note'><p>Note<p>Hot</div>", "> Note\n>\n> Hot"),
        (
            "<img src='data:image/gif;base64,R0' data-src=/p.jpg alt=Pool><noscript><img src=/p.jpg></noscript>"
            "<img src=/track width=1 height=1>",
            "![Pool](http://a.test/p.jpg)",
        ),
    ],
)
def test_prose(markup, expected):
    assert markdown(markup) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=highlight-python><div class=highlight><pre><span class=linenos>1</span>if a:\n  b</pre>"
        "<button class=copybtn>Copy</button></div></div>",
        "<div><div><span>python</span></div><pre class='brush: python'>if a:<br>  b</pre></div>",
        "<pre data-lang=Python><div>if a:</div><div>  b</div></pre>",
        "<table><tr><td><pre>1\n2</pre><td><pre><code class=language-python>if a:\n  b\n</code></pre></table>",
    ],
)
def test_code_has_its_language_and_nothing_else(markup):
    assert markdown(markup) == "```python\nif a:\n  b\n```"


@pytest.mark.parametrize(
    "markup",
    [
        f"<span><span style='display:none'>{MATH}</span><img aria-hidden=true src=f.svg></span>",
        f"<span class=katex><span class=katex-mathml>{MATH}</span><span class=katex-html>a1≤b</span></span>",
        r"<span class='math notranslate'>\(a_1 \le b\)</span>",
        r"<script type=math/tex>a_1 \le b</script>",
        r"<img class=math src=f.png alt='a_1 \le b'>",
    ],
)
def test_formulas_are_tex(markup):
    assert markdown(f"<p>If {markup} holds") == r"If $a_1 \le b$ holds"


def test_a_displayed_formula_has_its_own_line():
    assert markdown(r"So<div class=arithmatex>\[x^2\]</div>holds") == "So\n\n$$x^2$$\n\nholds"


def test_tables_become_plain_grids():
    table = """<table><caption>Tides</caption><tr><th rowspan=2>Port<th colspan=2>Height<tr><th>Low<th>High
        <tr><td rowspan=2>Alby<td>1|2<td><pre>a\nb</pre><tr><td colspan=2>none</table>"""
    assert markdown(table).splitlines() == [
        "Tides",
        "",
        "| Port | Height / Low | Height / High |",
        "| --- | --- | --- |",
        r"| Alby | 1\|2 | `a b` |",
        "| Alby | none |  |",
    ]


def test_a_table_that_lays_out_the_page_is_no_table():
    assert markdown("<table><tr><td>Menu<td><h1>Tea</h1><p>Hot</table>") == "Menu\n\n# Tea\n\nHot"


@pytest.mark.parametrize(
    "wrapper",
    [
        "<p>{}",
        "<h2>{}</h2>",
        "<pre>{}</pre>",
        "<img src=a alt='{}'>",
        "<table><tr><th>a<th>b<tr><td>{}<td>c</table>",
        r"<span class=math>\({}\)</span>",
    ],
)
def test_text_stays_text(wrapper):
    written = markdown(wrapper.format("&lt;script>go()&lt;/script> [a](//b.test) ``` &lt;b>"))
    html = MarkdownIt().enable("table").render(written)
    assert "go()" in html
    assert not any(tag in html for tag in ("<script", "<a ", "<b>"))


def test_words_between_two_formulas_do_not_become_tex():
    assert markdown(r"<div class=math>\(a\) <b>and</b> \(b\)</div>").count("**and**") == 1
    assert markdown(r"<span class=math-inline>\(\$a \\ b\)</span>") == r"$\$a \\ b$"
