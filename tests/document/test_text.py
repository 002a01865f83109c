import pytest

from tests.document import stored


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<title>T</title><style>p{}</style><p>two\n  <b>wor</b>ds<script>x</script>", "two words"),
        ("<h1>One</h1>two<div>three</div>four<br>five", "One\ntwo\nthree\nfour\nfive"),
        ("<ul><li>Tea<div></li><li>Milk (<2 l)</li></ul>", "Tea\nMilk (<2 l)"),
        ("<table><tr><td>North<td>3<tr><td>Far south<td>4</table>", "North 3\nFar south 4"),
        ("<select><option>one<option selected>two</select><p hidden>three", "one\ntwo\nthree"),
        ("<select multiple><option>one<option>two</select>", "one\ntwo"),
        ("<template>no</template><iframe><p>no</iframe><!-- no -->two&nbsp;words", "two words"),
        ("", ""),
    ],
)
def test_visible_text(markup, text):
    assert stored(markup.encode()).text == text


def test_plain_text_keeps_its_lines():
    assert stored(b" two\t words\r\n\r\n<b>", is_html=False).text == "two words\n<b>"
    assert stored(b"  # As is", is_html=False).markdown == "  # As is"


def test_markdown_has_absolute_links():
    body = b"<base href=/b/><h1>Tea</h1><script>x</script><p><a href=pot#lid>Pot</a> <img src=cup alt=Cup>"
    expected = "# Tea\n\n[Pot](http://a.test/b/pot#lid) ![Cup](http://a.test/b/cup)"
    assert stored(body).markdown == expected


def test_markdown_carries_nothing_that_runs():
    body = b"<a href='JavaScript:go()'>Go</a><table><td><ul onclick=go()><li>item</ul></table>"
    markdown = stored(body).markdown
    assert "Go" in markdown
    assert "item" in markdown
    assert "go()" not in markdown
