import pytest

from squeal.document.files import Unreadable, decode
from squeal.errors import DataError
from squeal.formats.files import errors_naming
from squeal.formats.markup import files as markup

WORDS = ["Café", "Müller", "São Paulo", "Größe", "£5", "20 €", "it’s", "© 2020", "Tromsø", "Acme™", "µm", "Œuvre"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_files_with_one_special_character(encoding):
    for word in WORDS:
        for text in (word, f"name\n{word}\n", f"url;title\nhttps://a.test/;{word}\n"):
            notices = []
            assert decode(text.replace("\n", "\r\n").encode(encoding), None, notices) == text
            assert len(notices) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_into_a_file(encoding):
    text = "https://a.test/,Page\n" * 50_000 + "https://b.test/,Café\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(("encoding", "quoted"), [("utf-8", "iso-8859-1"), ("cp1252", "utf-8")])
def test_a_quoted_meta_tag_is_not_obeyed(encoding, quoted):
    text = f"url,html\na.test,<meta charset={quoted}>Café\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "a", "a\n\x1a", "\x1b[1mbold\x1b[0m"])
def test_ascii_needs_no_notice(text):
    notices = []
    assert (decode(text.encode(), None, notices), notices) == (text, [])


def test_errors_name_the_file_and_the_line(tmp_path):
    with pytest.raises(DataError, match=r"^standard input, line 3: odd$"), errors_naming("-"):
        raise Unreadable("odd", 3)
    with pytest.raises(DataError, match="absent: no such file"), errors_naming(tmp_path / "absent"):
        (tmp_path / "absent").read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "shift_jis"])
def test_a_source_file_is_written_back_byte_for_byte(encoding):
    text = '<meta charset="shift_jis">\r\n<a href="お茶.html">お茶</a>\r'
    decoded = markup.decode(text.encode(encoding), "html")
    assert (decoded.text, decoded.encode(text)) == (text, text.encode(encoding))
