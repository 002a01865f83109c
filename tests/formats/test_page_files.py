import random
import re
import unicodedata
from pathlib import PurePosixPath

import pytest
import yaml

from squeal import urls
from squeal.formats.page_files import read_stamp, stamped_file
from squeal.formats.page_names import file_names, folder_test

PIECES = [
    *["a", "A", "a.md", "a.html", "A.HTM", "index.html", ".git", "%2e%2e%2f", "..%5c", "%2F", "%00", "%ff"],
    *["C:", "con", "NUL.txt", "com%C2%B9", "aux.md"],
    *["é", "e\u0301", "ß", "ss", "ı", "I", "．．", "a.", "a ", "", "~", "-", "*", "日本" * 90, "x" * 300],
]


@pytest.mark.parametrize("seed", range(20))
def test_hostile_urls_get_safe_and_distinct_names(seed):
    choose = random.Random(seed)
    typed = (
        choose.choice(["http://a.test/", "https://a.test/", "http://me@con:81/"][: 2 + seed % 2])
        + "/".join(choose.choices(PIECES, k=choose.choice([1, 1, 2, 3, 60])))
        + choose.choice(["", "", "?a", "?A", "?../a"])
        for _ in range(300)
    )
    pages = list({urls.normalize(url) for url in typed})
    names = file_names(pages)
    assert names == file_names(sorted(pages))

    def folded(path):
        return unicodedata.normalize("NFD", str(path)).upper()

    files = set(map(folded, names.values()))
    folders = {folder for name in names.values() for folder in PurePosixPath(name).parents}
    assert len(files) == len(pages) and len(set(map(folded, folders))) == len(folders)
    assert not files & set(map(folded, folders))
    assert all(map(folder_test(pages), (part for folder in folders for part in folder.parts)))
    for name in names.values():
        assert len(name.encode()) <= 200
        for part in name.split("/"):
            assert re.fullmatch(r'[^\x00-\x20.][^\x00-\x20<>:"\\|?*#%]*(?<!\.)', part), name
            assert not re.match(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\.|$)", part, re.IGNORECASE), name


def test_a_page_keeps_its_file_when_a_namesake_appears():
    assert file_names(["http://a.test/a", "http://a.test/a.html"], {"http://a.test/a.html": "a.md"}, ["a.md"]) == {
        "http://a.test/a": "a-0babca87.md",
        "http://a.test/a.html": "a.md",
    }


@pytest.mark.parametrize(
    "title", ["no", "1e3", "2024-01-01", "a: b # c", "!!python/object x", "\n---\nurl: x", "\"\\'", "\x85\u2028\x1b😀"]
)
def test_a_title_stays_text(title):
    contents = stamped_file("a.md", "abc", {"url": "http://a.test/", "title": title}, "Words")
    assert yaml.safe_load(contents.decode().split("\n---\n")[0])["title"] == title
    assert read_stamp("a.md", contents) == ("http://a.test/", "abc", True)


def test_a_stamp_shows_edits_and_moves_but_not_line_ends():
    contents = stamped_file("a.md", "abc", {"url": "http://a.test/?\\"}, "Words")
    assert read_stamp("a.md", contents.replace(b"\n", b"\r\n")) == ("http://a.test/?\\", "abc", True)
    assert not read_stamp("a.md", contents + b"!").is_intact
    assert read_stamp("b.md", contents) is None
    assert read_stamp("a.md", b"# Notes\n") is None
