import json

import pytest

from squeal.document.json_ld import UNREADABLE
from squeal.document.limits import CUT_SHORT
from tests.document import stored

OFFERS = [
    {"@type": "Offer", "price": "9.90", "priceCurrency": "EUR"},
    {"@type": "Offer", "price": "11", "priceCurrency": "USD"},
]
LAMP = {"@type": "Product", "name": "Tom & Co lamp", "image": "http://a.test/lamp.jpg", "offers": OFFERS}
MARKUP = """<div {0}"https://schema.org/Product"><h1 {1}=name>Tom &amp; Co<br>lamp<script>x</script></h1>
    <img {1}=image src=/lamp.jpg>
    <p {1}=offers {0}"https://schema.org/Offer"><b {1}=price content=9.90>9,90</b><meta {1}=priceCurrency content=EUR>
    <p {1}=offers {0}"schema:Offer"><b {1}=price>11</b><i hidden {1}=priceCurrency>USD</i></div>"""


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def read(markup):
    document, warnings = stored(markup.encode()), []
    document.warn = warnings.append
    return [(source, kind, json.loads(data)) for source, kind, data in document.entities()], warnings


def test_the_three_syntaxes_give_one_shape():
    written = json.dumps(LAMP | {"@type": "http://schema.org/Product", "name": "Tom &amp; Co lamp"})
    markup = script(written) + MARKUP.format("itemscope itemtype=", "itemprop") + MARKUP.format("typeof=", "property")
    assert read(markup) == ([(source, "Product", LAMP) for source in ("json-ld", "microdata", "rdfa")], [])


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ('{"@context": "x", "@graph": [{"@type": "A"}, {"@type": ["B", "schema:C"]}]}', ["A", "B", "C"]),
        ('[{"@type": "A"}, [{"@graph": {"@type": "B"}}], 1, {"name": "x"}]', ["A", "B", None]),
        ('{"@type": "A"},\n{"@type": "B"};', ["A", "B"]),
        ('/*<![CDATA[*/ {"@type": "A"}} ', ["A"]),
        ('<!-- [{"@type": "A",}, {"@type": "B"},] -->', ["A", "B"]),
        ("{&quot;@type&quot;: &quot;A&quot;}", ["A"]),
        (" ", []),
    ],
)
def test_each_outermost_thing_is_a_row(text, types):
    rows, warnings = read(script(text))
    assert ([kind for _, kind, _ in rows], warnings) == (types, [])


@pytest.mark.parametrize(
    "text",
    [
        '{"@type": "A", "name": "a \\"b\\" c", "n": 4.5,}',
        '{"@type": "A" "name": "a "b" c", "n": 4.5}',
        """{'@type': 'A', /* a note */ name: 'a "b" c', "n": 4.5}""",
    ],
)
def test_slips_are_mended_for_metadata_too(text):
    assert read(script(text)) == ([("json-ld", "A", {"@type": "A", "name": 'a "b" c', "n": 4.5})], [])
    assert ("json-ld", "n", "4.5") in stored(script(text).encode()).metadata()


@pytest.mark.parametrize("text", ['{"@type": "A", "price": 12', "{{ schema }}", "Array", "[" * 5000])
def test_unreadable_json_is_reported_and_the_rest_is_read(text):
    assert read(script(text) + script('{"@type": "B"}')) == ([("json-ld", "B", {"@type": "B"})], [UNREADABLE])


def test_values_stay_valid_json():
    ((_, _, data),), _ = read(script(r'{"a": NaN, "b": 1e999, "c": "\ud83d", "d": "?a&copy=1&regs;", "e": 3}'))
    assert data == {"a": "NaN", "b": "1e999", "c": "\ufffd", "d": "?a&copy=1&regs;", "e": 3}


def test_itemref_and_items_that_nothing_holds():
    markup = """<p id=b itemprop=brand itemscope itemtype=Brand itemref=b><i itemprop=name>Ax</i></p>
        <p itemscope itemtype=Product itemref="b nowhere"></p><img typeof=foaf:Image src=x>
        <p itemprop=mainEntity itemscope itemtype=Event><time itemprop="start end" datetime=2020>then</time></p>
        <template><p itemscope itemtype=Inert></p></template>"""
    assert [data for _, _, data in read(markup)[0]] == [
        {"@type": "Product", "brand": {"@type": "Brand", "name": "Ax"}},
        {"@type": "Event", "start": "2020", "end": "2020"},
    ]


def test_items_that_multiply_are_cut_short():
    levels = "".join(f'<p id=i{n} itemprop="a b" itemscope itemref=i{n + 1}></p>' for n in range(40))
    assert read(f"<p itemscope itemref=i0></p>{levels}<meta id=i40 itemprop=a content={'x' * 10000}>") == (
        [],
        [CUT_SHORT],
    )


def test_an_image_that_loads_late_has_its_real_address():
    rows, _ = read("<p itemscope><img itemprop=image src='data:image/gif;base64,R0' data-src=/lamp.jpg>")
    assert rows == [("microdata", None, {"image": "http://a.test/lamp.jpg"})]
