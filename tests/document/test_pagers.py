import pytest

from squeal.document import read_response

SITE = "http://a.test"


def next_of(markup, path="/list"):
    url = read_response(SITE + path, markup.encode(), "text/html; charset=utf-8").next_url
    return url and url.removeprefix(SITE)


def row(current, last, href="/list?page={}"):
    return " ".join(
        f"<b>{n}</b>" if n == current else f'<a href="{href.format(n)}">{n}</a>' for n in range(1, last + 1)
    )


@pytest.mark.parametrize(
    "words",
    [
        *("Next", "next page »", "Next 20 results", "« Older posts", "Page suivante", "Nächste Seite", "Weiter"),
        *("Siguiente", "Proxima", "Następna strona", "Следующая", "Далее →", "Sonraki", "Trang sau", "Επόμενη"),
        *("下一页", "次へ", "次のページ", "次の20件", "다음", "التالي", "הבא", "अगला", "ถัดไป"),
        '<img src="n.gif" alt="Next">',
        '» <span class="sr-only">Next</span>',
    ],
)
def test_words_alone_are_enough(words):
    assert next_of(f'<a href="/a">Previous</a> <a href="/b">{words}</a> <a href="/c">Last</a>') == "/b"


@pytest.mark.parametrize(
    ("markup", "path", "expected"),
    [
        ('<link rel="next" href="b">', "/a", "/b"),
        ('<base href="/x/"><a rel="nofollow NEXT" href="b#top">Installing</a>', "/a", "/x/b"),
        ('<a href="/b" aria-label="Go to next page"><svg></svg></a>', "/a", "/b"),
        ('<a href="?page=3">&gt;</a> <a href="?page=9">&gt;&gt;</a>', "/list?page=2", "/list?page=3"),
        ('<a href="?start=0">«</a> <a href="?start=40">»</a>', "/list?start=20", "/list?start=40"),
        ('<a href="?page=2"><i class="fa fa-chevron-right"></i></a>', "/list", "/list?page=2"),
        ('<a href="?page=2"><i class="icons">chevron_right</i></a>', "/list", "/list?page=2"),
        ('<html dir=rtl><p class=pager><a href="/l/1">→</a> <a href="/l/3">←</a>', "/l/2", "/l/3"),
        ('<a class="pagerNext" href="/b">❯</a>', "/a", "/b"),
        ('<a href="?after=x7">Load more</a>', "/list", "/list?after=x7"),
        ('<p class=pager><a href="?page=2">Ymlaen</a>', "/list", "/list?page=2"),
        ('<a href="/page/3/">« Previous entries</a> <a href="/">Next entries »</a>', "/page/2/", "/page/3/"),
        (row(1, 3), "/list", "/list?page=2"),
        (row(2, 3, "/list_{}.html"), "/list_2.html", "/list_3.html"),
        (f"<p>Page 2 of 3: {row(2, 3, '/x{}')}", "/list", "/x3"),
        ('<p><b>1</b> <a href="?page=1">2</a> <a href="?page=2">3</a>', "/list", "/list?page=1"),
        ('<p>1-20 | <a href="?from=20">21-40</a> | <a href="?from=40">41-60</a>', "/list", "/list?from=20"),
        ('<ul class=pager><li class=active><a href="/a">1</a><li><a href="/b">2</a></ul>', "/list", "/b"),
        ('<p><b>1,999</b> <a href="/l/2000">2,000</a>', "/l/1999", "/l/2000"),
        ('<a class="disabled:faint" href="/b">Next</a>', "/a", "/b"),
    ],
)
def test_kinds_of_pager(markup, path, expected):
    assert next_of(markup, path) == expected


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        (row(3, 3), "/list?page=3"),
        (f'<link rel=next href="?page=4"><p>{row(3, 3)}', "/list?page=3"),
        ('<a href="?page=1">Next</a>', "/list?page=3"),
        ('<a href="?page=3#top">Next</a> <a href="#">Next</a>', "/list?page=3"),
        ('<li class="page-item disabled"><a href="?page=4">Next</a></li>', "/list?page=3"),
        ('<a aria-disabled="true" href="?page=4">Next</a>', "/list?page=3"),
        ('<p class=pager><a href="?page=9">Last »</a> <a href="?page=9">»</a>', "/list"),
        ('<div class="carousel"><a class="next" href="/slide">Next</a></div>', "/list"),
        ('<a href="/news/1">Next steps for the council</a> <a href="/news/2">More</a>', "/list"),
        ('<a rel="next" href="/bread">Next post: Bread</a>', "/soup"),
        ('<body class="single"><a rel="next" href="/bread">Bread</a>', "/soup"),
        ('<a href="/soup/comment-page-2/">Next</a>', "/soup/"),
        ('<a href="http://b.test/">Next</a> <a href="mailto:a@a.test">Next</a>', "/list"),
        ('<table><tr><td>1<td>2<td><a href="/list?day=3">3</a><td>4</table>', "/list"),
        ('<p>Posts: 3 Likes: <a href="/likes">4</a>', "/list"),
        ('<a href="/topic">Topic</a> <a href="/topic?page=2">2</a> <a href="/topic?page=3">3</a>', "/forum"),
        ('<template><a href="?page=2">Next</a></template>', "/list"),
    ],
)
def test_what_is_no_next_page(markup, path):
    assert next_of(markup, path) is None


@pytest.mark.parametrize("path", ["/p1", "/p1?o=10"])
@pytest.mark.parametrize("target", ["/p1?o=20", "/p1?offset=20", "/p1?after=abc"])
def test_the_query_may_count_pages_under_a_numbered_path(path, target):
    assert next_of(f'<a href="{target}">Next</a>', path) == target


def test_the_same_page_in_another_order_is_not_next():
    assert next_of('<a href="/page/2?sort=price">Next</a>', "/page/2") is None
