"""WARC records whose Content-Length is wrong."""

import gzip

import pytest

import squeal
from squeal.formats.archives.boundaries import TOLERANCE
from squeal.formats.archives.records import Damage, read_archive
from squeal.formats.archives.salvage import salvage_archive
from tests.archives import gzipped, http, record, rows

BLOCKS = [http(f"<title>{n}</title>{'text ' * 60}\r\n\r\n</html>\n") for n in range(4)]

packings = pytest.mark.parametrize(
    "pack",
    [lambda *records: b"".join(records), gzipped, lambda *records: gzip.compress(b"".join(records))],
    ids=["plain", "gzip for each record", "gzip in one piece"],
)
readers = pytest.mark.parametrize("read", [read_archive, salvage_archive])


def misstated(block, error, path=""):
    stated = (b"Content-Length: %d\r" % length for length in (len(block), len(block) + error))
    return record(f"http://a.test/{path}", block).replace(*stated)


def archive(wrong, error):
    return [misstated(block, error * (n in wrong), n) for n, block in enumerate(BLOCKS)]


@pytest.fixture
def blocks_of(tmp_path):
    def run(data, read=read_archive, max_block=10_000):
        (tmp_path / "a").write_bytes(data)
        return [None if isinstance(item, Damage) else item.block for item in read(tmp_path / "a", max_block)]

    return run


@packings
@readers
def test_a_length_that_is_a_little_off_is_corrected(blocks_of, pack, read):
    for error in (-TOLERANCE, *range(-14, 15), TOLERANCE):
        for wrong in ([1], range(4)):
            assert blocks_of(pack(*archive(wrong, error)), read) == BLOCKS, error


@packings
@readers
@pytest.mark.parametrize("error", [-TOLERANCE - 1, -300, TOLERANCE + 1, 700, 10**9])
def test_a_length_that_is_far_off_costs_only_its_record(blocks_of, pack, read, error):
    assert blocks_of(pack(*archive([1], error)), read) == [BLOCKS[0], None, *BLOCKS[2:]]


@packings
@pytest.mark.parametrize("error", [700, 10**9])
@pytest.mark.parametrize("wrong", [[1], [0, 2]])
def test_a_wrong_length_beyond_what_is_kept_costs_only_its_record(blocks_of, pack, error, wrong):
    expected = [None if n in wrong else block[:50] for n, block in enumerate(BLOCKS)]
    assert blocks_of(pack(*archive(wrong, error)), max_block=50) == expected


def test_going_back_is_limited_and_the_loss_is_named(tmp_path):
    (tmp_path / "a").write_bytes(misstated(BLOCKS[0], 10**9) * 30)
    reasons = [damage.reason for damage in read_archive(tmp_path / "a", 50)]
    assert ["are lost" in reason for reason in reasons] == [False] * 20 + [True]


@pytest.mark.parametrize("error", [-3, 9])
def test_a_record_that_is_too_big_to_keep_is_corrected_too(blocks_of, error):
    assert blocks_of(b"".join(archive([1], error)), max_block=50) == [block[:50] for block in BLOCKS]


@pytest.mark.parametrize("between", [b"", b"\n", b"\r\n", b"\n\n", b"\r\n" * 3, b"\r\n" * 300])
def test_other_line_ends_between_records_change_no_block(blocks_of, between):
    assert blocks_of(b"".join(one[:-4] + between for one in archive([], 0))) == BLOCKS


def test_a_right_length_is_believed_whatever_the_block_holds(blocks_of):
    block = http(b"A record ends so:\r\n\r\nWARC/1.0\r\n")
    assert blocks_of(record("http://a.test/", block) * 2) == [block] * 2


@pytest.mark.parametrize("error", range(-6, 7))
def test_a_chunked_and_compressed_body_survives(web, load, error):
    body = gzip.compress(b"<title>Whole</title>")
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    load(misstated(http(chunks, Transfer_Encoding="chunked", Content_Encoding="gzip"), error), archive([], 0)[1])
    assert rows(web, "SELECT title FROM page ORDER BY url") == [("Whole",), ("1",)]


def test_the_user_is_told(cli, web, load, tmp_path):
    (tmp_path / "near.warc").write_bytes(b"".join(archive([1, 2], -3)))
    status, _, err = cli("import", "near.warc")
    assert (status, "2 records had a Content-Length that was a few bytes off" in err) == (0, True)
    assert rows(web, "SELECT count(*) FROM page WHERE contents LIKE '%</html>_'") == [(4,)]
    with pytest.raises(squeal.PartialAnswer, match=r"after 1 record: .* Content-Length says \(and 1 more fault\)"):
        load(*archive([1, 2], -200))
