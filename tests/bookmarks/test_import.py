import json

import pytest

import squeal
from squeal.formats.bookmarks.profiles import find_profiles

A, B, C = "http://a.test/", "http://b.test/", "http://c.test/"


@pytest.fixture
def file(tmp_path):
    def write(*records, name="marks.json"):
        (tmp_path / name).write_text(json.dumps([{"url": one} if isinstance(one, str) else one for one in records]))
        return tmp_path / name

    return write


def rows(web, columns="href"):
    return web.execute(f"SELECT {columns} FROM bookmark").fetchall()


def test_every_entry_is_imported_or_skipped_with_a_reason(web, file):
    recommended = {"url": B, "folder": ["Other", "Recommended by Squeal", "Tea"]}
    result = web.import_bookmarks(file(A, A, "", "two words", "javascript:void(0)", recommended))
    assert (result.files[0].entries, result.imported) == (6, 3)
    assert result.skipped == {"no address": 1, "the address is not a URL": 1, "in the folder Recommended by Squeal": 1}
    assert rows(web) == [(A,), (A,), ("javascript:void(0)",)]


def test_importing_again_adds_only_what_is_new(web, file):
    web.import_bookmarks(file({"url": A, "title": "old", "tags": ["x"], "note": "n"}, B, B))
    result = web.import_bookmarks(file(C, B, B, {"url": A, "title": "new", "tags": ["y"]}))
    assert (result.imported, result.updated, result.skipped) == (2, 1, {"imported already": 2})
    assert rows(web, "url, title, tags, note") == [
        (A, "new", "x,y", "n"),
        *((url, None, "", None) for url in (B, B, C)),
    ]


def test_replace_mirrors_the_files_for_one_owner(web, file):
    for owner in ("me", "ida"):
        web.import_bookmarks(file(A, {"url": B, "tags": ["x"]}), owner=owner)
    result = web.import_bookmarks([file(C, B), file(B, name="second")], replace=True)
    assert (result.imported, result.removed, result.skipped) == (2, 1, {"in an earlier file too": 1})
    assert rows(web, "owner, url, tags") == [("ida", A, ""), ("ida", B, "x"), ("me", C, ""), ("me", B, "")]


def test_a_bad_or_cut_file_replaces_nothing(web, file, tmp_path):
    web.import_bookmarks(file(A))
    cut = tmp_path / "cut.html"
    cut.write_text(f'<DL><p><DT><A HREF="{B}">b</A><DT><A HREF="http://c.te')
    with pytest.raises(squeal.DataError, match="cut short"):
        web.import_bookmarks(cut, replace=True)
    with pytest.raises(squeal.DataError, match="no such file"):
        web.import_bookmarks([file(C), tmp_path / "missing"], replace=True)
    assert "cut short" in web.import_bookmarks(cut).notices[0]
    assert rows(web) == [(A,), (B,)]


def test_the_relation_joins_with_page(web, server, file):
    server.pages[A] = "<title>Otters</title>"
    web.import_bookmarks(file({"url": "HTTP://A.test:80#top", "folder": ["F", "AC/DC"], "added_at": 1600000000}, B))
    sql = """SELECT p.title, b.url, href, folder, folder_list ->> 1, added_at, owner
        FROM bookmark b JOIN page p USING (url) WHERE folder LIKE 'F/%'"""
    cursor = web.execute(sql)
    assert cursor.fetchall() == [
        ("Otters", A, "HTTP://A.test:80#top", "F/AC/DC", "AC/DC", "2020-09-13 12:26:40.000", "me")
    ]
    assert (server.requested, cursor.notices) == ([A], [])
    assert web.execute("SELECT count(*) FROM bookmark WHERE url = 'A.test'").fetchall() == [(1,)]


def test_a_bookmarked_private_host_is_fetched_but_a_recommended_one_is_not(connect, server, file):
    web = connect(proxy=None, max_age=0)
    server.pages["/"] = "<title>Intranet</title>"
    unwritten = f"char({', '.join(str(ord(letter)) for letter in server.url)})"
    sql = f"SELECT verdict FROM page WHERE url = {unwritten} AND EXISTS (SELECT 1 FROM bookmark)"
    web.import_bookmarks(file(A, {"url": server.url, "folder": ["Recommended by Squeal"]}))
    assert web.execute(sql).fetchall() == [("refused",)]
    web.import_bookmarks(file(server.url))
    web.import_bookmarks(file(A), replace=True)
    assert web.execute(sql).fetchall() == [("refused",)]
    web.import_bookmarks(file(server.url))
    assert web.execute(sql).fetchall() == [("ok",)]


def place(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("platform", "browser", "path"),
    [
        ("linux", "chrome", ".config/google-chrome/Profile 1/AccountBookmarks"),
        ("linux", "chromium", "snap/chromium/common/chromium/Default/Bookmarks"),
        ("linux", "brave", ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser/Default/Bookmarks"),
        ("linux", "opera", ".config/opera/Bookmarks"),
        ("linux", "firefox", ".mozilla/firefox/ab.default/places.sqlite"),
        ("linux", "firefox", "snap/firefox/common/.mozilla/firefox/ab.default/places.sqlite"),
        ("linux", "firefox", ".var/app/org.mozilla.firefox/.mozilla/firefox/ab.default/places.sqlite"),
        ("darwin", "firefox", "Library/Application Support/Firefox/Profiles/ab.default/places.sqlite"),
        ("darwin", "safari", "Library/Safari/Bookmarks.plist"),
        ("win32", "edge", "AppData/Local/Microsoft/Edge/User Data/Default/Bookmarks"),
        ("win32", "firefox", "AppData/Roaming/Mozilla/Firefox/Profiles/ab.default/places.sqlite"),
    ],
)
def test_profiles_are_found(tmp_path, platform, browser, path):
    place(tmp_path / path)
    folder = (tmp_path / path).parent
    assert find_profiles(tmp_path, platform, {}) == [(browser, folder.name, folder)]


def test_firefox_may_keep_a_profile_anywhere(tmp_path):
    place(tmp_path / "disk/100%/places.sqlite")
    place(
        tmp_path / ".mozilla/firefox/profiles.ini", f"[Profile0]\nName=work\nIsRelative=0\nPath={tmp_path}/disk/100%\n"
    )
    assert find_profiles(tmp_path, "linux", {}) == [("firefox", "work", tmp_path / "disk/100%")]


def test_the_command_lists_profiles_and_reads_the_chosen_one(cli, web, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    root = tmp_path / "chromium"
    for path, url in (("Default/Bookmarks", A), ("Profile 1/Bookmarks", B), ("Profile 1/AccountBookmarks", C)):
        place(root / path, json.dumps({"roots": {"other": {"name": "Other", "children": [{"url": url}]}}}))
    place(root / "Locked/EncryptedBookmarks2")
    place(root / "Local State", json.dumps({"profile": {"info_cache": {"Profile 1": {"name": "Work"}}}}))

    status, out, _ = cli("bookmarks", "import")
    assert (status, out.splitlines()[-1], rows(web)) == (0, f"chromium,Work,{root}/Profile 1", [])
    status, _, err = cli("bookmarks", "import", "--browser", "Chromium:work")
    assert (status, err.splitlines()[-1], rows(web)) == (0, "2 imported, 0 skipped", [(B,), (C,)])
    assert "encrypts" in cli("bookmarks", "import", "--browser", "chromium:Locked")[2]
    assert "there are chromium:Default" in cli("bookmarks", "import", "--browser", "edge")[2]


def test_plain_import_points_to_the_right_command(cli, tmp_path):
    place(tmp_path / "my marks.html", "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL></DL>")
    status, _, err = cli("import", "my marks.html")
    assert status == 2
    assert err.endswith("squeal bookmarks import 'my marks.html'\n")
