from tests.document import read, stored


def test_headers():
    assert stored(b"<h1>A</h1>\r\n<h2>B\n b</h2><template><h2>no</h2></template><h3></h3>").headings() == [
        ("1.0.0.0.0.0", 0, 1, "A"),
        ("1.1.0.0.0.0", 12, 2, "B b"),
        ("1.1.1.0.0.0", 57, 3, ""),
    ]


def test_lists_count_within_their_parent():
    rows = stored(b"<ul><ol></ol></ul><ul><dl></dl><ul></ul></ul>").lists()
    assert " ".join(struct[:3] for struct, _ in rows) == "1.0 1.1 1.0 0.0 2.0 2.1 2.0 2.2 2.0 0.0"
    assert [offset for _, offset in rows] == [0, 4, 13, 18, 18, 22, 31, 31, 40, 45]


def test_an_unclosed_list_ends_with_its_parent():
    assert stored(b"<div><ul><li>x</div>y").lists() == [("1.0.0.0.0.0", 5), ("0.0.0.0.0.0", 14)]


def test_lists_deeper_than_six_change_nothing():
    assert len(stored(b"<ul>" * 9).lists()) == 12


def test_the_last_row_before_a_link_holds_its_counters():
    markup = "<h1>A</h1><ul><li><a href=0></a><nav><ol><h2>B</h2><a href=1></a></nav><a href=2></a></ul><a href=3>"
    body = markup.encode()
    links = read(markup).links
    assert len(links) == 4
    for number, link in enumerate(links):
        offset = markup.index(f"<a href={number}")
        before = [
            [row[0] for row in rows if row[1] <= offset] for rows in (stored(body).headings(), stored(body).lists())
        ]
        assert link[-2:] == (before[0][-1], before[1][-1])
