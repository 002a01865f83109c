import io
from contextlib import closing

import pytest

import squeal
from squeal.apps.recommend.feedback import learn_from_collection, recommended_folder
from squeal.language.listener import Listener
from squeal.store.bookmarks import RECOMMENDED, Bookmark
from squeal.store.database import Store
from tests.bookmarks.feeder import keep, names, publish, subject_pages, url


@pytest.fixture
def web(server, connect):
    """With sea1, sea2 and sea3 recommended for Sea, and the like for Sky."""
    web = connect()
    publish(server, web, subject_pages(4))
    keep(web, {"Bookmarks bar/Sea/Shore": "sea0", "Sky": "sky0"})
    assert len(web.recommend()) == 6
    return web


@pytest.fixture
def store(web):
    with closing(Store(web.settings.store_path)) as opened:
        yield opened


def decided(web):
    return dict(web.execute("SELECT title, feedback FROM recommendation WHERE feedback IS NOT NULL").fetchall())


def folders(web, name):
    return [folder for (folder,) in web.execute("SELECT folder FROM bookmark WHERE url = ?", [url(name)])]


@pytest.mark.parametrize(
    ("actions", "outcome"),
    [("read add delete", "add"), ("read delete", "delete"), ("delete read", "delete"), ("delete add add", "add")],
)
def test_the_strongest_action_decides(web, actions, outcome):
    for action in actions.split():
        last = web.rate_recommendation("https://www.sea1.test/index.html", action)
    assert (last.feedback, decided(web)) == (outcome, {"sea1": outcome})
    assert folders(web, "sea1") == ["Bookmarks bar/Sea"] * (outcome == "add")
    assert "sea1" not in names(web.recommendations())


@pytest.mark.parametrize(
    ("folder", "path"), [("Sea/Shore", "Bookmarks bar/Sea/Shore"), ("New/Place", "New/Place"), (("Sky",), "Sky")]
)
def test_adding_to_another_folder(web, folder, path):
    web.rate_recommendation(url("sea1"), "add", folder=folder)
    assert folders(web, "sea1") == [path]


def test_adding_for_a_tag_gives_the_tag(web):
    keep(web, {"": "pan0 pan1"}, owner="ann", tags=("bread",))
    web.rate_recommendation(web.recommend(owner="ann")[0].url, "add", owner="ann")
    assert web.execute("SELECT count(*) FROM bookmark WHERE tags LIKE '%bread%'").fetchall() == [(3,)]


def test_what_was_passed_over_is_ignored_only_in_that_folder_and_until_it_is_touched(server, web):
    web.rate_recommendation(url("sea1"), "read")
    assert decided(web) == {"sea1": "read"}
    publish(server, web, subject_pages(5))
    assert sorted(names(web.recommend())) == ["sea4", "sky4"]
    web.rate_recommendation(url("sea1"), "read")
    web.recommend()
    assert decided(web) == {"sea1": "read", "sea2": "ignore", "sea3": "ignore"}
    assert web.rate_recommendation(url("sea2"), "read").feedback == "read"
    assert len(web.recommendations()) == 8


@pytest.mark.parametrize(
    ("name", "action", "options", "message"),
    [
        ("pan1", "add", {}, "never recommended to 'me'"),
        ("sea1", "add", {"owner": "ann"}, "never recommended to 'ann'"),
        ("sea1", "ignore", {}, "add, delete, read"),
        ("sea1", "add", {"folder": RECOMMENDED}, "a folder of your own"),
    ],
)
def test_bad_feedback_changes_nothing(web, name, action, options, message):
    with pytest.raises(squeal.ProgrammingError, match=message):
        web.rate_recommendation(url(name), action, **options)
    assert decided(web) == {}


def test_a_cycle_as_of_the_past_is_refused(web, connect):
    web.rate_recommendation(url("sea1"), "read")
    past = connect(as_of="2001-01-01")
    for method in (past.recommend, past.watch_bookmarks):
        with pytest.raises(squeal.ProgrammingError, match="as-of"):
            method()
    assert decided(web) == {"sea1": "read"}


def test_a_cancelled_cycle_changes_nothing(server, web):
    class Cancelling(Listener):
        def fetching(self, tally):
            web.cancel()

    web.rate_recommendation(url("sea1"), "read")
    keep(web, {"Sky": "sky9"})
    with pytest.raises(squeal.Cancelled):
        web.recommend(listener=Cancelling())
    assert decided(web) == {"sea1": "read"}


def test_a_forgotten_site_is_no_longer_recommended_but_feedback_stays(web, store):
    web.rate_recommendation(url("sea1"), "delete")
    web.forget("sea1.test")
    web.forget("sea2.test")
    assert sorted(names(web.recommendations())) == ["sea3", "sky1", "sky2", "sky3"]
    assert decided(web) == {"sea1": "delete"}
    assert store.value("SELECT count(*) FROM squeal_snapshot") == 0


class TestFiles:
    def test_others_can_write_while_an_export_waits_for_its_reader(self, web, connect):
        class Pipe(io.BytesIO):
            def write(self, data):
                connect().rate_recommendation(url("sea1"), "read")

        assert web.export_bookmarks(Pipe()).recommendations == 6
        assert decided(web) == {"sea1": "read"}

    def test_moved_is_added_and_missing_is_deleted(self, server, web, store):
        web.export_bookmarks(io.BytesIO())
        exported = {one.title: one for one in recommended_folder(store, "me")}
        assert exported["sea1"].folder == (RECOMMENDED, "Sea")
        publish(server, web, subject_pages(5))
        web.recommend()
        del exported["sea1"], exported["sea2"]
        on_the_bar = [one._replace(folder=("Bookmarks bar", *one.folder)) for one in exported.values()]
        learn_from_collection(store, "me", [Bookmark("https://sea1.test/#top", folder=("Kept",)), *on_the_bar])
        web.recommend()
        assert decided(web) == {"sea1": "add", "sea2": "delete", "sea3": "ignore"}  # sea4 was never in the file

    def test_a_file_without_the_folder_deletes_nothing(self, web, store):
        web.export_bookmarks(io.BytesIO())
        learn_from_collection(store, "me", [Bookmark(url("sea0"))])
        assert decided(web) == {}

    def test_an_older_file_does_not_delete_what_came_later(self, server, web, tmp_path):
        web.export_bookmarks(tmp_path / "for the browser.html")
        publish(server, web, subject_pages(5))
        assert len(web.recommend()) == 2
        web.export_bookmarks(tmp_path / "backup.html")
        web.import_bookmarks(tmp_path / "for the browser.html")
        assert decided(web) == {}

    def test_export_edit_and_import(self, web, tmp_path):
        file = tmp_path / "bookmarks.html"
        web.export_bookmarks(file)
        web.import_bookmarks(file)
        assert decided(web) == {}
        file.write_text("".join(line for line in file.read_text().splitlines(True) if "sea2.test" not in line))
        web.import_bookmarks(file)
        assert decided(web) == {"sea2": "delete"}
