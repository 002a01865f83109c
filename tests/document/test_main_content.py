import pytest

from squeal.document.html import HtmlDocument
from squeal.document.plain import TextDocument

SENTENCES = [
    "The tide comes in twice a day, and the harbour master writes down how high it stood each time.",
    "In spring the water reaches the third step of the quay, which is why the boats are moored so loosely.",
    "Nobody had compared the ledgers until a student asked for them last winter, and found that they disagree.",
    "The difference is small, about a hand's breadth in a century, but it has always had the same sign.",
]
PROSE = "".join(f"<p>{sentence} {sentence.replace('e', 'a')}</p>" for sentence in SENTENCES)
MENU = "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Home", "News", "Sport", "Weather", "Contact"))


def framed(content, head=""):
    return f"""<title>Tides</title>{head}<body>
        <header class=site-header><nav><ul>{MENU}</ul></nav></header>
        <div class=page>{content}
          <div class=sidebar><h3>Most read</h3>
            <ul><li><a href=/1>Ferry is late</a><li><a href=/2>Gull steals</a></ul></div>
        </div>
        <div class=cookie-banner><p>We use cookies to improve your experience. <button>Accept</button></div>
        <footer><p>© 2024 Harbour Press. All rights reserved.</footer>"""


def article_of(html):
    return HtmlDocument.from_response("http://a.test/", html.encode(), "utf-8").article


def has_no_frame(text):
    return not any(words in text for words in ("Weather", "Most read", "Ferry", "cookies", "rights reserved"))


def test_a_story_loses_its_frame_and_the_page_keeps_it():
    document = HtmlDocument.from_response("http://a.test/", framed(f"<div><h1>Tides</h1>{PROSE}</div>").encode(), None)
    assert document.article.text.splitlines() == ["Tides", *(f"{s} {s.replace('e', 'a')}" for s in SENTENCES)]
    assert "Ferry is late" in document.text


def test_a_story_keeps_its_structure():
    parts = """<h2 id=method class=wp-heading>Method</h2><p>Three things:
        <ul><li>rope<li><a href=/lead>lead</a><li>chalk</ul>
        <figure><img src=/quay.jpg alt=Quay><figcaption>Photo: Ann</figcaption></figure>
        <div class=scroll><table><tr><th>Year<th>cm<tr><td>1900<td>3<tr><td>2000<td></table></div>
        <div class=highlight><pre>x = 1</pre></div><div class=math>\\[h = 2t\\]</div>"""
    article = article_of(framed(f"<article><h1>Tides</h1>{PROSE}{parts}{PROSE.replace('i', 'y')}</article>"))
    for piece in ("## Method", "[lead](http://a.test/lead)", "![Quay](http://a.test/quay.jpg)", "x = 1", "h = 2t"):
        assert piece in article.markdown
    assert {"Photo: Ann", "Year cm", "1900 3", "2000"} <= set(article.text.splitlines())
    assert article.content.select_one("h2#method") is not None
    assert has_no_frame(article.text)


def test_a_thread_keeps_every_post():
    posts = "".join(
        f"<div class=post><div class=user><a href=/u>Joined 2019</a></div><div class=post-body><p>{sentence}</div>"
        "<div class=actions><a href=/r>Reply</a> <a href=/s>Share</a></div></div>"
        for sentence in SENTENCES
    )
    text = article_of(framed(f"<div class=thread><h1>Tides</h1>{posts}</div>")).text
    assert all(sentence in text for sentence in SENTENCES)
    assert has_no_frame(text) and "Reply" not in text


@pytest.mark.parametrize("opening, closing", [("<div role=main>", "</div>"), ("<div class=chapter>", "</div>")])
def test_a_manual_is_kept_whole(opening, closing):
    index = "".join(f"<div class=row><a href=/f{n}>function{n}</a></div>" for n in range(30))
    chapter = f"""<h1>Tides</h1>{PROSE}<div class=summary>{index}</div>
        <section id=comments><h2>Comments</h2>
        <p>A comment starts with a hash sign, and runs to the end of the line.</section>
        <aside class=footnote><p>Or a semicolon.</aside><div class=navfooter><a href=/n>Next chapter</a></div>"""
    text = article_of(framed(opening + chapter + closing, "<meta name=generator content='Docutils 0.19'>")).text
    assert all(f"function{n}" in text.splitlines() for n in range(30))
    assert "hash sign" in text and "Or a semicolon." in text
    assert has_no_frame(text) and "Next chapter" not in text


def test_a_manuals_short_page_is_not_taken_for_its_sidebar():
    html = framed("<div role=main><h1>Index</h1><a href=/t>tide</a></div>", "<meta name=generator content=mkdocs-1.6>")
    assert article_of(html).text == "Index\ntide"


def test_a_paragraph_written_twice_for_two_screen_sizes_is_given_once():
    text = article_of(
        framed(f"<div><h1>Tides</h1><div class=wide>{PROSE}</div><div class=narrow>{PROSE}</div></div>")
    ).text
    assert [text.count(sentence) for sentence in SENTENCES] == [1] * 4


def test_an_unclosed_menu_does_not_take_the_story_with_it():
    assert SENTENCES[0] in article_of(f"<nav><ul>{MENU}</ul><h1>Tides</h1>{PROSE}").text


def test_a_page_laid_out_with_a_table_loses_its_menu():
    text = article_of(f"<table><tr><td><ul>{MENU}</ul><td>{'<br><br>'.join(SENTENCES)}</table>").text
    assert text.splitlines() == SENTENCES


def test_text_without_spaces_counts_as_prose():
    sentences = [
        f"第{n}年，港口的潮水每天涨落两次，管理员把每一次的高度都记在本子上，从来没有间断过。" for n in range(5)
    ]
    text = article_of(framed(f"<div><h1>潮汐</h1><p>{'<p>'.join(sentences)}</div>")).text
    assert text.splitlines() == ["潮汐", *sentences]


@pytest.mark.parametrize(
    "html, text",
    [
        ("", ""),
        ("<frameset><frame src=a></frameset>", ""),
        ("Hello", "Hello"),
        ("<h1>A</h1><p>one<h2>B</h2><p>two<ul><li>three</ul>", "A\none\nB\ntwo\nthree"),
        ("<nav><a href=/>Home</a></nav><main><p>Closed today.</main><footer>© Us</footer>", "Closed today."),
        ("<nav><a href=/>Home</a></nav>", "Home"),
        ("<meta name=generator content=Sphinx><nav><a href=/>Home</a></nav>", "Home"),
    ],
)
def test_a_small_page(html, text):
    assert article_of(html).text == text


def test_a_deep_page_and_a_long_one():
    assert SENTENCES[0] in article_of("<div>" * 5000 + PROSE).text
    paragraphs = [f"{n}. {SENTENCES[n % 4]}" for n in range(1000)]
    assert article_of(framed(f"<div><p>{'<p>'.join(paragraphs)}</div>")).text.splitlines() == paragraphs


def test_the_relation_and_the_method_agree(server, web):
    server.pages["http://a.test/"] = framed(f"<div><h1>Tides</h1>{PROSE}</div>")
    article = web.article("http://a.test/")
    rows = web.execute(f"SELECT {', '.join(article._fields)} FROM article WHERE url = 'http://a.test/'")
    assert rows.fetchall() == [article]
    assert article.title == "Tides" and SENTENCES[0] in article.text and has_no_frame(article.markdown)


def test_the_article_of_plain_text_is_all_of_it():
    document = TextDocument.from_response("http://a.test/", b"Home | News\nHello", None)
    assert document.article.text == "Home | News\nHello"


@pytest.mark.parametrize(
    "ending",
    [
        '<div class="highlight-python"><div class=highlight><pre>x = 1</pre></div></div>',
        "<div class=wide><table><tr><td>x = 1<td>2</table></div>",
        "<div class=end><h2>x = 1</h2></div>",
    ],
)
def test_a_short_main_region_keeps_its_structure(web, server, ending):
    server.pages["http://a.test/"] = (
        "<div class=sphinxsidebar><a href=/x>Side bar</a></div><div role=main class=body><h1>T</h1>"
        f"<p>A long paragraph of words that is the article, more or less.{ending}</div>"
    )
    text = web.article("http://a.test/").text
    assert "x = 1" in text and "Side bar" not in text
