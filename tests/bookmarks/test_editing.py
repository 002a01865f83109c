import io
import shlex
import zipfile

import pytest

import squeal
from squeal.formats.bookmarks.profiles import find_profiles
from squeal.language.listener import Listener
from tests.bookmarks.whole import ICON, WHOLE
from tests.server import redirect


@pytest.fixture
def web(web, tmp_path):
    (tmp_path / "whole.html").write_text(WHOLE)
    web.import_bookmarks(tmp_path / "whole.html")
    return web


def exported(web, **options):
    web.export_bookmarks(file := io.BytesIO(), **options)
    return file.getvalue().decode()


def ids(web):
    return dict(web.execute("SELECT title, id FROM bookmark_entry WHERE kind = 'bookmark'"))


@pytest.mark.parametrize("format", ["html", "json", "xbel"])
def test_all_that_was_imported_comes_back(web, tmp_path, format):
    web.export_bookmarks(path := tmp_path / f"copy.{format}")
    assert [web.import_bookmarks(path, owner="ann").imported for _ in range(2)] == [3, 0]
    assert exported(web, owner="ann") == exported(web) == WHOLE
    assert web.execute("SELECT count(*) FROM bookmark WHERE owner = 'me'").fetchall() == [(3,)]
    assert web.execute("SELECT DISTINCT icon FROM bookmark_entry WHERE title = 'Crabs'").fetchall() == [(ICON,)]


def test_a_repaired_copy_is_whole_too(server, web):
    server.pages |= {"http://a.test/guide": "Guide", "http://b.test/": "Tides"}
    done = web.check_bookmarks(output=(file := io.BytesIO()), drop_dead=True, drop_duplicates=True)
    assert (done.checked, done.skipped, done.findings, file.getvalue().decode()) == (3, 0, [], WHOLE)


def test_an_export_gets_no_attribute_that_a_browser_would_run(web, tmp_path):
    (tmp_path / "odd.html").write_text(WHOLE.replace(">Tides", ' onclick="x()" STYLE="x" ICON="&quot;><b>">Tides'))
    web.import_bookmarks(tmp_path / "odd.html", replace=True)
    assert '<A HREF="http://b.test/" ICON="&quot;&gt;&lt;b&gt;">' in exported(web)


def test_every_edit_can_be_undone(web):
    crabs, kelp, tides = ids(web).values()
    steps = [
        lambda editor: editor.add("c.test/new", "New", "Coast/Later", ["a"], "Mine"),
        lambda editor: editor.change(kelp, "http://a.test/kelp", "Wrack", "Coast", [], "", ["unread"]),
        lambda editor: editor.tag([crabs, tides], ["sea", " "], ["shore"]),
        lambda editor: editor.move([tides], "Coast/Later"),
        lambda editor: editor.change_folder(["Coast", "Later"], "Soon/Now", "A note"),
        lambda editor: editor.repair({crabs: "http://a.test/new"}),
        lambda editor: editor.merge({kelp: crabs}),
        lambda editor: editor.delete_folder(["Coast"]),
    ]
    states = []
    for step in steps:
        states.append(exported(web))
        with web.bookmark_editor("me") as editor:
            step(editor)
    assert len(set(states)) == len(steps)
    assert "http://a.test/new#crabs" in states[-1]
    assert web.execute("SELECT title, folder, tags FROM bookmark").fetchall() == [
        ("Tides", "Soon/Now", "sea"),
        ("New", "Soon/Now", "a"),
    ]
    while states:
        with web.bookmark_editor("me") as editor:
            editor.undo(web.last_bookmark_edit("me")[0])
        assert exported(web) == states.pop()


def test_a_new_folder_goes_under_one_with_a_slash_in_its_name(web, tmp_path):
    (tmp_path / "slash.html").write_text(WHOLE.replace("Coast", "TCP/IP"))
    web.import_bookmarks(tmp_path / "slash.html", replace=True)
    with web.bookmark_editor("me") as editor:
        assert editor.change_folder(["TCP/IP", "Later"], "TCP/IP/Soon/ Now/", "") == ("TCP/IP", "Soon", "Now")


def test_a_search_gives_titles_first_and_the_text_of_pages_last(server, web):
    server.pages |= {"http://a.test/guide": "<p>Spring tides", "http://b.test/": "Tables"}
    web.check_bookmarks()
    crabs, kelp, tides = ids(web).values()
    assert list(web.find_bookmarks("me", "tides", Listener())) == [tides, crabs, kelp]
    assert list(web.find_bookmarks("me", "spring", Listener())) == [kelp, crabs]
    assert list(web.find_bookmarks("me", "#Shore", Listener())) == [crabs]


def test_an_old_id_never_stands_for_another_bookmark(web, tmp_path):
    old = ids(web)["Tides"]
    (tmp_path / "other.csv").write_text("url\n" + "".join(f"http://c.test/{n}\n" for n in range(9)))
    web.import_bookmarks(tmp_path / "other.csv", replace=True)
    with pytest.raises(squeal.ProgrammingError, match="no longer in"), web.bookmark_editor("me") as editor:
        editor.delete([old])
    with pytest.raises(squeal.ProgrammingError, match="changed since"), web.bookmark_editor("me") as editor:
        editor.undo(web.last_bookmark_edit("me")[0] - 1)


def test_pockets_download_is_read_as_it_is(web, tmp_path):
    with zipfile.ZipFile(tmp_path / "pocket.zip", "w") as archive:
        for n in range(2):
            archive.writestr(
                f"part_00000{n}.csv", f"title,url,time_added,tags,status\nP,http://p.test/{n},15 Mar 2024,,unread"
            )
        archive.writestr("__MACOSX/._part_000000.csv", "\0")
        archive.writestr("annotations/part_000000.json", "[]")
    done = web.import_bookmarks(tmp_path / "pocket.zip", owner="ann")
    assert (done.imported, len(done.notices), "annotations/" in done.notices[0]) == (2, 1, True)
    assert web.execute("SELECT DISTINCT date(added_at) FROM bookmark WHERE owner = 'ann'").fetchall() == [
        ("2024-03-15",)
    ]


def test_passwords_beside_an_export_are_never_read(web, tmp_path):
    with zipfile.ZipFile(tmp_path / "safari.zip", "w") as archive:
        archive.writestr("Passwords.csv", "Title,URL,Password,Notes\nBank,http://bank.test/,x,secret")
    with pytest.raises(squeal.DataError, match="no HTML"):
        web.import_bookmarks(tmp_path / "safari.zip")


def test_passwords_are_known_by_their_heading_in_any_language(web, tmp_path):
    with zipfile.ZipFile(tmp_path / "safari.zip", "w") as archive:
        archive.writestr("Passwörter.csv", "Title,URL,Password,Notes\nBank,http://bank.test/,x,secret")
    with pytest.raises(squeal.DataError, match=r"safari\.zip.Passwörter\.csv: it holds passwords"):
        web.import_bookmarks(tmp_path / "safari.zip")


def test_columns_that_are_left_out_are_named(web, tmp_path):
    (tmp_path / "drops.csv").write_text("url,note,cover,highlights\nhttp://c.test/,Mine,,A fine line")
    assert web.import_bookmarks(tmp_path / "drops.csv").notices[0].endswith("were not read: 'highlights'")


def test_firefox_from_the_microsoft_store(tmp_path):
    profile = (
        tmp_path / "AppData/Local/Packages/Mozilla.Firefox_n8/LocalCache/Roaming/Mozilla/Firefox/Profiles/x.default"
    )
    profile.mkdir(parents=True)
    (profile / "places.sqlite").touch()
    assert [one.path for one in find_profiles(tmp_path, "win32", {})] == [profile]


@pytest.mark.parametrize(("count", "verdict"), [(2, "moved"), (5, "soft_404")])
def test_bookmarks_that_lead_to_one_notice_are_not_duplicates(server, web, tmp_path, count, verdict):
    menu = "<nav>" + "".join(f'<a href="/s{n}">Section number {n}</a> ' for n in range(120)) + "</nav>"
    server.pages["http://n.test/hello"] = f"<title>Hello</title>{menu}<main>Thank you for all those years.</main>"
    old = [f"http://n.test/{name}" for name in ["otters", "seals", "whales", "eels", "crabs"][:count]]
    server.pages |= dict.fromkeys(old, redirect("http://n.test/hello", 301))
    (tmp_path / "old.csv").write_text("\n".join(["url", *old]))
    done = web.check_bookmarks(tmp_path / "old.csv", output=io.BytesIO(), drop_duplicates=True)
    assert ([one.verdict for one in done.findings], [one.url for one in done.bookmarks]) == ([verdict] * count, old)


def test_a_check_says_how_to_adopt_its_copy(server, web, cli):
    server.pages |= {"http://a.test/guide": redirect("http://a.test/book", 301), "http://a.test/book": "Guide"}
    advice = cli("bookmarks", "check", "-o", "all new.html")[2].rpartition(": squeal ")[2]
    assert cli(*shlex.split(advice))[0] == 0
    assert "http://a.test/book#kelp" in exported(web) and "/guide" not in exported(web)
