"""An article's title, author, date and image."""

import json

import pytest

from squeal.document.html import HtmlDocument

PROSE = "<p>" + "The tide came in over the flats, and the boats lifted one by one. " * 4 + "</p>"


def article(head="", body="", url="http://harbour.test/news/tides"):
    return HtmlDocument.from_response(url, f"<head>{head}</head><body>{body}".encode(), "UTF-8").article


def under_headline(byline, head=""):
    return article(f"<title>Spring tides</title>{head}", f"<h1>Spring tides</h1>{byline}{PROSE * 3}")


def json_ld(*items):
    return f'<script type="application/ld+json">{json.dumps({"@graph": items})}</script>'


@pytest.mark.parametrize(
    ("head", "body", "title"),
    [
        ("<title>Spring tides | The Post</title>", "", "Spring tides"),
        ("<title>Harbour - Spring tides</title>", "", "Spring tides"),
        ("<title>Tides - why they come twice a day</title>", "", "Tides - why they come twice a day"),
        ("<title>Spring tides - Harbour</title>", "<h1>Harbour</h1><h2>Spring tides</h2>", "Spring tides"),
        ("<title>Spring tides 2024</title>", "<h1>Menu</h1><h1>Spring tides<a href=#t>¶</a></h1>", "Spring tides"),
        ('<meta property="og:title" content="Ebb &amp;amp; flow">', "", "Ebb & flow"),
        ("", "<h1>Spring tides</h1>", "Spring tides"),
        ("", "<p>Nothing", None),
    ],
)
def test_title(head, body, title):
    assert article(head, body).title == title


@pytest.mark.parametrize(
    ("byline", "author", "published"),
    [
        ("<p>By Ada Marsh | March 4, 2024", "Ada Marsh", "2024-03-04"),
        ("<p>Posted by <b>ada_m</b> on <time datetime=2024-03-04>Monday</time>", "ada_m", "2024-03-04"),
        ("<p>Von Ada Marsh, 4. März 2024", "Ada Marsh", "2024-03-04"),
        ("<p>Joined: 2 May 2011<p><a href=/members/ada>ada</a> 4 Mar 2024", "ada", "2024-03-04"),
        ("<p class=author>Ada Marsh<p>Updated 9 May 2024<p>4 March 2024", "Ada Marsh", "2024-03-04"),
        (f"<ol><li><div>4 Mar 2024</div><div class=username>ada</div>{PROSE}</ol>", "ada", "2024-03-04"),
        ("<p>Last updated 9 May 2024", None, "2024-05-09"),
        ("<p>Reviewed by Ben Reed", None, None),
        ("<p>By far the highest<p>Offer ends 9 May 2024", None, None),
        ("<figure><figcaption>By Claude Monet, 9 May 2024</figcaption></figure>", None, None),
        ("<table><tr><th>Opened<td>9 May 2024</table>", None, None),
        (f"<p>On 9 May 2024, <a href=/x>a ship</a> sank. {PROSE[3:]}", None, None),
        ("<p>9 May 1824", None, None),
        ("<p>Storms<p>9 May 2024<p>Calms<p>8 May 2024<p>Fogs<p>7 May 2024", None, None),
        ("<p>03/04/2024", None, None),
        ("<p class=author-box>Write to us", None, None),
        ("<h2><a href=/other>Another story of the sea</a></h2><p>By Ben Reed, 9 May 2024", None, None),
    ],
)
def test_a_shown_byline(byline, author, published):
    found = under_headline(byline)
    assert (found.author, found.published) == (author, published)


def test_json_ld_is_followed_through_ids_and_comments_are_passed_over():
    post = {
        "@type": "BlogPosting",
        "comment": {"@type": "Comment", "author": "Troll", "datePublished": "2024-06-01"},
        "author": [{"@id": "#ada"}, {"name": "Ben Reed"}],
        "datePublished": "2024-03-04T09:00:00Z",
        "image": {"@id": "#picture"},
    }
    head = json_ld(post, {"@id": "#ada", "name": "Ada Marsh"}, {"@id": "#picture", "url": "../tide.jpg"})
    found = under_headline("", head)
    assert (found.author, found.published) == ("Ada Marsh, Ben Reed", "2024-03-04")
    assert found.image == "http://harbour.test/tide.jpg"


@pytest.mark.parametrize("odd", [None, 7, [], [[]], {}, {"@id": []}, {"name": {}}, {"name": []}, True, ""])
def test_json_ld_of_an_odd_shape_says_nothing(odd):
    found = under_headline("", json_ld({"@type": ["Article", odd], "@id": odd, "author": odd, "datePublished": odd}))
    assert (found.author, found.published) == (None, None)


def test_half_a_surrogate_pair_is_not_passed_on():
    assert under_headline("", json_ld({"@type": "Article", "author": "Ada \ud83d"})).author == "Ada \ufffd"


def test_a_person_in_the_byline_beats_the_site_in_a_meta_element():
    assert under_headline("<p>By Ada Marsh", "<meta name=author content=Harbour>").author == "Ada Marsh"


def test_a_stated_name_is_kept_whole():
    assert under_headline("", '<meta name=author content="Society for the Sea">').author == "Society for the Sea"


def test_scholarly_names_are_turned_round():
    head = '<meta name=citation_author content="Marsh, Ada"><meta name=citation_author content="Reed, Ben">'
    assert under_headline("", head).author == "Ada Marsh, Ben Reed"


def test_the_dateline_beats_a_statement_unless_it_is_later():
    head = '<meta property="article:published_time" content="2024-03-05T01:00:00Z">'
    assert under_headline("<p>March 4, 2024", head).published == "2024-03-04"
    assert under_headline("<p>May 9, 2024", head).published == "2024-03-05"


def test_a_review_does_not_date_a_product():
    review = "<div itemscope itemtype=https://schema.org/Review><meta itemprop=datePublished content=2024-03-04></div>"
    assert under_headline(review).published is None


def test_a_date_in_the_url():
    assert article(url="http://harbour.test/2024/03/04/tides").published == "2024-03-04"


@pytest.mark.parametrize(
    ("head", "images", "image"),
    [
        ('<meta property="og:image" content="/a.jpg">', "<img src=b.jpg>", "http://harbour.test/a.jpg"),
        ('<meta property="og:image" content="/site-logo.png">', "<img src=/b.jpg>", "http://harbour.test/b.jpg"),
        ("", '<img src=i.png width=16><img src="data:," data-src=/b.jpg>', "http://harbour.test/b.jpg"),
        ("", "<img src=/icons/next.png><img src=/rule.gif><img src=/flag.png>", None),
        ('<meta property="og:image" content="javascript:go()">', "", None),
    ],
)
def test_image(head, images, image):
    assert article(head, f"<article><h1>Tides</h1>{PROSE}<p>{images}</p>{PROSE}</article>").image == image


@pytest.mark.parametrize("title", ["Learning C#", "#MeToo at sea", "§ 12 Harbour dues"])
def test_a_title_keeps_signs_that_are_no_permalink(title):
    assert article(f"<title>{title}</title>", f"<h1>{title}<a href=#top>#</a></h1>{PROSE}").title == title


def test_an_image_keeps_a_query_that_looks_like_character_references():
    head = "<meta property=og:image content='/crab.jpg?w=9&amp;region=eu&amp;amp;times=2'>"
    assert article(head).image == "http://harbour.test/crab.jpg?w=9&region=eu&times=2"
