import pytest

from tests.document import stored


def json_ld(script):
    body = f"<script type='Application/LD+JSON; charset=utf-8'>{script}</script>".encode()
    return [f"{key}={value}" for source, key, value in stored(body).metadata() if source == "json-ld"]


def test_meta_elements():
    body = b"""<meta charset=utf-8><meta NAME=Author content=" Tea &amp; Co "><meta name=empty>
        <meta property=OG:Title name=title content=T><meta name=article:tag content=a>
        <meta property=twitter:card content=c><meta http-equiv=Refresh content=9>
        <template><meta name=inert content=x></template>"""
    assert stored(body).metadata() == [
        ("meta", "charset", "utf-8"),
        ("meta", "author", "Tea & Co"),
        ("meta", "title", "T"),
        ("opengraph", "og:title", "T"),
        ("opengraph", "article:tag", "a"),
        ("meta", "twitter:card", "c"),
        ("meta", "refresh", "9"),
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('{"author": [{"name": "A"}, {"name": "B"}]}', ["author.name=A", "author.name=B"]),
        ('{"@graph": [{"@type": "Book"}, {"@type": "Offer"}]}', ["@type=Book", "@type=Offer"]),
        ('[{"lowPrice": 9.90, "free": false, "none": null}, 1]', ["lowPrice=9.90", "free=false"]),
        ('//<![CDATA[\n{"a": "two\nlines"};\n//]]>', ["a=two\nlines"]),
        (r'{"a": "\ud83d"}', ["a=\ufffd"]),
        ('{"a": 1, "b": ', []),
        ('{"a":' * 65 + "1" + "}" * 65, []),
        ("[" * 5000, []),
    ],
)
def test_json_ld(script, expected):
    assert json_ld(script) == expected
