import csv
import io
import json
import random

import pytest

import squeal
from tests.server import Reply, redirect

ADA = "http://uni.test/~ada/"
STAFF = "http://uni.test/staff.html"


def page(title, body="", head=""):
    return f"<!doctype html><title>{title}</title>{head}<body>{body}"


def own_page(name, about=""):
    return page(name, f"<h1>{name}</h1><p>{about}")


def link(url, anchor):
    return f'<p><a href="{url}">{anchor}</a></p>'


def prose(seed):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices("bcdfgklmnoprstuv", k=6)) for _ in range(150))


@pytest.fixture
def store(server, web):
    """Serves the pages and puts them in the store. `unseen` ones are only served."""

    def put(pages, unseen=None):
        server.pages |= pages | (unseen or {})
        web.execute("SELECT url FROM page WHERE url IN (SELECT value FROM json_each(?))", [json.dumps(list(pages))])

    return put


def found(web, *arguments, **options):
    return [answer.url for answer in web.homepage(*arguments, **options)]


def points(answer):
    return [(reason.points, reason.kind) for reason in answer.reasons]


def searching(server, *hits):
    server.pages["http://find.test/search"] = Reply(json.dumps({"results": [{"url": url} for url in hits]}))
    return {"helpers": "local,searxng", "searxng_url": "http://find.test"}


def test_the_points_of_1998(web, store):
    home, plain = "http://uni.test/people/ada/ada.html", "http://uni.test/talk.html"
    store(
        {
            STAFF: link(home, "Ada Byron") + link(home, "Prof. Ada Byron") + link(ADA, "ada byron"),
            "http://club.test/": link(home, "Ada Byron") + link(plain, "A talk by Ada Byron"),
            home: page("Ada Byron", '<h1>Ada Byron</h1><h2>Ada Byron at work</h2><img src="a.png" alt="Ada Byron">'),
            ADA: page("Welcome"),
            plain: page("A talk"),
            "http://unlinked.test/": own_page("Ada Byron"),
        }
    )
    answers = web.homepage("Ada Byron", method="thesis")
    assert [(answer.url, answer.score) for answer in answers] == [(home, 53), (ADA, 23), (plain, 1)]
    assert [reason.points for reason in answers[0].reasons] == [4, 3, 1, 10, 5, 20, 10]


def test_reasons_add_up_and_only_the_linked_page_is_fetched(web, store, server):
    store({STAFF: link(ADA, "Ada Byron") + link("/~bo/", "Bo Marsh")}, unseen={ADA: own_page("Ada Byron")})
    (answer,) = web.homepage("Ada Byron")
    assert (answer.rank, answer.url, answer.score) == (1, ADA, 75)
    assert points(answer) == [(30, "title"), (20, "heading"), (10, "anchor"), (10, "url"), (5, "url")]
    assert f'linked as "Ada Byron" from {STAFF} (+10)' in answer.reason
    assert [url for url in server.requested if "~bo" in url] == []


def test_a_row_for_each_reason(cli, store):
    store({"http://uni.test/a.html": own_page("Ada Byron")})
    assert list(csv.reader(io.StringIO(cli("homepage", "Ada Byron", "--reasons")[1]))) == [
        ["rank", "url", "points", "kind", "reason"],
        ["1", "http://uni.test/a.html", "30", "title", 'the title is the name: "Ada Byron"'],
        ["1", "http://uni.test/a.html", "20", "heading", 'the first heading is the name: "Ada Byron"'],
    ]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("William Marsh", "Bill Marsh"),
        ("Bill Marsh", "William T. Marsh"),
        ("William Marsh", "W. Marsh"),
        ("William Marsh", "Marsh, William"),
        ("Ko Mei-Ling", "Meiling Ko"),
        ("José Núñez", "jose nunez"),
        ("Jörg Müller", "Joerg Mueller"),
        ("Joerg Mueller", "Jörg Müller"),
        ("Soren Walesa", "Søren Wałęsa"),
        ("Søren Wałęsa", "Soren Walesa"),
        ("Sean O’Dowd", "Sean O'Dowd"),
        ("山田花子", "山田 花子"),
        ("Пётр Орлов", "Петр Орлов"),
        ("김민준", "김민준"),
    ],
)
def test_a_name_is_found_however_it_is_written(web, store, written, typed):
    store({"http://uni.test/~u1/": own_page(written), "http://uni.test/~u2/": own_page("Walter Mars")})
    assert found(web, typed) == ["http://uni.test/~u1/"]


def test_the_exact_name_comes_before_a_nickname_and_another_given_name_never(web, store):
    people = ["William Marsh", "Bill Marsh", "Bella Marsh"]
    store({f"http://uni.test/~u{n}/": own_page(name) for n, name in enumerate(people)})
    assert found(web, "Bill Marsh") == ["http://uni.test/~u1/", "http://uni.test/~u0/"]


def test_a_link_by_initial_does_not_give_away_a_namesakes_page(web, store):
    store({STAFF: link("/~byron/", "A. Byron"), "http://uni.test/~byron/": own_page("Alan Byron")})
    assert found(web, "Ada Byron") == []


def test_a_middle_initial_is_not_a_given_name(web, store):
    store({STAFF: link("/~byron/", "George A. Byron"), "http://uni.test/~byron/": own_page("George A. Byron")})
    assert found(web, "Ada Byron") == []


def test_a_page_that_is_known_only_by_its_links(web, store):
    store({STAFF: link("/~k9/", "Ada Byron"), "http://uni.test/~k9/": page("Hello", "<img src=me.gif>")})
    assert found(web, "Ada Byron") == ["http://uni.test/~k9/"]


@pytest.mark.parametrize("about", ["I study tides.", prose(1)], ids=["short", "long"])
def test_mirrors_are_one_answer_with_the_links_of_all(web, store, about):
    mirror = "http://mirror.test/pub/x1.html"
    body = own_page("Ada Byron", about)
    store(
        {
            STAFF: link(ADA, "Ada Byron"),
            "http://club.test/": link(mirror, "Ada Byron"),
            "http://old.test/": link("http://old.test/byron", "Ada Byron"),
            ADA: body,
            mirror: body + "<!-- copied -->",
        },
        unseen={"http://old.test/byron": redirect(ADA, 301)},
    )
    (answer,) = web.homepage("Ada Byron")
    assert (answer.url, answer.mirrors) == (ADA, (mirror,))
    assert (20, "anchor") in points(answer)


def test_a_page_names_its_own_address(web, store):
    own = "http://tides.test/"
    canonical = f'<link rel="canonical" href="{own}">'
    copy = page("Ada Byron", f"<h1>Ada Byron</h1>{prose(1)}", canonical)
    store({"http://adabyron.pages.test/": copy, own: page("Ada Byron", prose(2), canonical)})
    (answer,) = web.homepage("Ada Byron")
    assert (answer.url, answer.mirrors) == (own, ("http://adabyron.pages.test/",))


def test_namesakes_stay_apart_and_a_hint_chooses(web, store):
    chemist, poet = "http://northcove.test/people/byron1", "http://northcove.test/people/byron2"
    frame = f"<nav>{link('/poetry', 'Poetry')}{link('/chemistry', 'Chemistry')}</nav><footer>{prose(3)}</footer>"
    store(
        {
            STAFF: link(chemist, "Ada Byron"),
            chemist: page("Ada Byron", "<main><h1>Ada Byron</h1><p>I teach chemistry.</main>" + frame),
            poet: page("Ada Byron", "<main><h1>Ada Byron</h1><p>I write poetry about otters.</main>" + frame),
            "http://www.ukelp.test/~b/": page("Ada Byron"),
        }
    )
    assert found(web, "Ada Byron") == [chemist, poet, "http://www.ukelp.test/~b/"]
    assert found(web, "Ada Byron", "otter")[0] == poet
    assert found(web, "Ada Byron", "poetry")[0] == poet
    assert found(web, "Ada Byron", "Kelp")[0] == "http://www.ukelp.test/~b/"
    for answer in web.homepage("Ada Byron", "otter"):
        assert answer.score == sum(reason.points for reason in answer.reasons)


def test_a_hint_may_fit_the_page_that_links(web, store):
    store(
        {
            "http://a.test/staff": page("Geology staff", link("http://a.test/~x/", "Ada Byron")),
            "http://b.test/staff": page("Botany staff", link("http://b.test/~y/", "Ada Byron")),
            "http://a.test/~x/": own_page("Ada Byron", prose(1)),
            "http://b.test/~y/": own_page("Ada Byron", prose(2)),
        }
    )
    assert found(web, "Ada Byron", "botany")[0] == "http://b.test/~y/"
    assert found(web, "Ada Byron", "geology")[0] == "http://a.test/~x/"


def test_a_hint_that_fits_nobody_is_noted(cli, store):
    store({ADA: own_page("Ada Byron")})
    _, out, err = cli("homepage", "Ada Byron", "--hint", "otters")
    assert ADA in out
    assert "no page found for Ada Byron fits the hint" in err


def test_pages_that_only_speak_of_someone_are_not_theirs(web, store):
    news = "http://news.test/2024/prize"
    store(
        {
            STAFF: link(news, "Ada Byron wins a prize"),
            news: page("Ada Byron wins a prize", "<h1>Ada Byron wins a prize</h1><p>Ada Byron has won."),
            "http://uni.test/~bo/": page("Bo Marsh", "<h1>Bo Marsh</h1><p>Advisor:<p>Ada Byron<p>Room 4"),
        }
    )
    assert found(web, "Ada Byron") == []


def test_a_blog_post_leads_to_the_front_page_of_a_personal_domain(web, store):
    post = page("Tides | Ada Byron", "<h1>Tides</h1>", '<meta name="author" content="Ada Byron">')
    front = page("Notes", "<h1>Notes</h1>", '<meta property="og:site_name" content="Ada Byron">')
    store({"http://adabyron.test/2024/tides/": post}, unseen={"http://adabyron.test/": front})
    assert found(web, "Ada Byron") == ["http://adabyron.test/"]


def test_the_front_page_stands_for_a_site_whose_other_pages_have_the_name_more(web, store):
    site = "http://k9.github.io/"
    store(
        {
            site: page("Ada Byron", "<h1>Posts</h1>"),
            site + "about/": page("About | Ada Byron", "<h1>Ada Byron</h1>" + prose(1)),
            site + "cv/": page("Ada Byron - CV", "<h1>Ada Byron</h1>" + prose(2)),
        }
    )
    assert found(web, "Ada Byron") == [site]


def test_a_page_that_scripts_fill_is_known_by_its_metadata(web, store):
    data = '<script type="application/ld+json">{"@type": "Person", "name": "Ada Byron"}</script>'
    store({"http://adabyron.test/": page("Portfolio", '<div id="root"></div>', data), STAFF: page("Staff")})
    assert found(web, "Ada Byron") == ["http://adabyron.test/"]


@pytest.mark.parametrize("title", ["Ada Byron | Mathematics | Kelp University", "Kelp University - People - Ada Byron"])
def test_a_faculty_profile(web, store, title):
    profile = "http://kelp.test/directory/profile?id=17"
    body = "<header><h1>Kelp University</h1></header><main><h2>Ada Byron, Ph.D.</h2><p>Professor of Tides</main>"
    store({profile: page(title, body), "http://kelp.test/directory/": page("People", link(profile, "View profile"))})
    assert found(web, "Ada Byron") == [profile]


def test_an_article_leads_to_their_own_site_and_a_profile_ranks_below_it(connect, server):
    article, profile, own = "http://facts.test/wiki/Ada_Byron", "http://social.test/@ada", "http://tides.test/"
    server.pages[article] = own_page("Ada Byron", "A mathematician." + link(own, "Official website"))
    server.pages[profile] = own_page("Ada Byron", "Mathematician. Posts and replies")
    server.pages[own] = page("Tides and more")
    web = connect(**searching(server, article, profile))
    assert found(web, "Ada Byron") == found(web, "Ada Byron", "mathematician") == [own, profile]


def test_an_organisation(web, store):
    name, front = "North Cove Marine Laboratory", "http://shore.test/"
    store(
        {f"http://fan{n}.test/": link(front, f"The {name}") for n in range(3)}
        | {
            front: page("Welcome"),
            front + "about.html": page(f"About the {name}", f"<h1>About the {name}</h1>"),
            "http://uni.test/~bo/": page("Bo Marsh", f"<h1>Bo Marsh</h1><p>{name}"),
        }
    )
    assert found(web, name) == [front]


def test_a_search_helper_finds_the_page_that_links(connect, server):
    server.pages |= {STAFF: link(ADA, "Ada Byron"), ADA: own_page("Ada Byron")}
    web = connect(**searching(server, STAFF))
    assert found(web, "Ada Byron") == found(web, "Ada Byron", method="thesis") == [ADA]


def test_a_failed_helper_is_a_note_and_not_a_partial_answer(cli, store, server):
    store({ADA: own_page("Ada Byron")})
    server.pages["http://find.test/search"] = Reply(status=403)
    status, out, err = cli("homepage", "Ada Byron", "--helpers", "local,searxng", "--searxng-url", "http://find.test")
    assert status == 0
    assert ADA in out
    assert "searxng" in err


@pytest.mark.parametrize(
    "reply",
    [Reply(status=404), page("Page not found", "Sorry."), redirect("http://uni.test/")],
    ids=["404", "soft", "sent home"],
)
def test_a_dead_page_is_not_offered(cli, store, reply):
    store({STAFF: link(ADA, "Ada Byron")}, unseen={ADA: reply, "http://uni.test/": page("Kelp University")})
    status, out, err = cli("homepage", "Ada Byron")
    assert (status, out.splitlines()) == (0, ["rank,url,score,reason"])
    assert "no home page found for Ada Byron" in err


def test_offline_an_unread_page_is_offered_for_less(connect, store):
    store({STAFF: link(ADA, "Ada Byron")})
    (answer,) = connect(offline=True).homepage("Ada Byron")
    assert (answer.url, answer.score, answer.reasons[-1].text) == (ADA, 13, "not checked: offline, and not stored")


def test_leaving_out_a_kind_of_evidence(web, cli, store):
    store({STAFF: link(ADA, "Ada Byron"), ADA: own_page("Ada Byron")})
    (answer,) = web.homepage("Ada Byron", without=["titles", "url"])
    assert points(answer) == [(20, "heading"), (10, "anchor")]
    sql = "SELECT score FROM homepage WHERE name = 'Ada Byron' AND without = 'title, url'"
    assert web.execute(sql).fetchall() == [(30,)]
    _, out, _ = cli("homepage", "Ada", "Byron", "--without", "title", "--without", "url")
    assert [(row["score"], row["reason"]) for row in csv.DictReader(io.StringIO(out))] == [("30", answer.reason)]


@pytest.mark.parametrize("method", ["default", "thesis"])
@pytest.mark.parametrize("source", ["http://list.test/people.html", "list.test"])
def test_leaving_out_a_list_leaves_out_its_copies(web, store, source, method):
    listing = link(ADA, "Ada Byron") + prose(1)
    store({"http://list.test/people.html": listing, "http://copy.test/people.html": listing, ADA: page("Hello")})
    assert found(web, "Ada Byron", method=method) == [ADA]
    assert found(web, "Ada Byron", method=method, without=source) == []


def test_a_join_does_a_whole_list(cli, store, tmp_path):
    store(
        {
            "http://a.test/~x/": own_page("Ada Byron", "Otters"),
            "http://b.test/~y/": own_page("Ada Byron", "Tides"),
            "http://b.test/~z/": own_page("William Marsh"),
        }
    )
    rows = "name,field\nAda Byron,tides\nAda Byron,otters\nBill Marsh,\nNo Body,kelp\n???,kelp\n"
    (tmp_path / "people.csv").write_text(rows)
    cli("import", "people.csv")
    status, out, err = cli(
        "query",
        "SELECT h.url FROM people p LEFT JOIN homepage h "
        "ON h.name = p.name AND h.hint = coalesce(p.field, '') AND h.rank = 1",
        "--format=json",
    )
    urls = [row["url"] for row in json.loads(out)]
    assert (status, urls) == (0, ["http://b.test/~y/", "http://a.test/~x/", "http://b.test/~z/", None, None])
    assert "no home page found for 1 of 4 names" in err


def test_a_spent_budget_is_noted(cli, store):
    store({STAFF: link("/~a/", "Ada Byron") + link("/~b/", "Ada Byron")}, unseen={"http://uni.test/~a/": "Hello"})
    status, _, err = cli("homepage", "Ada Byron", "--max-fetches", "1")
    assert status == 0
    assert "raise max-fetches" in err


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_with_nothing_to_go_on_it_says_what_to_do(cli, method):
    status, _, err = cli("homepage", "Ada Byron", "--method", method)
    assert status == 0
    assert "no home page found for Ada Byron: no backlink has the name" in err
    assert "`squeal crawl` or `squeal import`" in err
    assert "no outside search helper was asked" in err
    assert "set helpers to local,wikipedia" in err


def test_the_lack_of_backlinks_is_noted_unless_they_were_left_out(cli, store):
    store({ADA: own_page("Ada Byron")})
    assert "no backlinks" in cli("homepage", "Ada Byron")[2]
    assert "backlinks" not in cli("homepage", "Ada Byron", "--without", "anchor")[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": " ?"}, "is not a name"),
        ({"name": "a" * 201}, "may have 200 characters"),
        ({"name": "Ada", "method": "best"}, "no such method: best; there are default, thesis"),
        ({"name": None}, "None is not a name"),
        ({"name": "Ada", "hint": float("nan")}, "a hint is text or None, not nan"),
        ({"name": "Ada", "without": "titel"}, "cannot leave out 'titel'.*title"),
    ],
)
def test_bad_input(web, options, message):
    with pytest.raises(squeal.Error, match=message):
        web.homepage(**options)


@pytest.mark.parametrize("name", ['Ada "OR" Byron*', "NEAR(a b)", "100%_", "Ada\0Byron", "Dr.", "C++ & R", 42, b"Ada"])
def test_odd_names_are_only_names(web, store, name):
    store({ADA: own_page("Bo Marsh")})
    assert web.execute("SELECT url FROM homepage WHERE name = ?", [name]).fetchall() == []


@pytest.mark.parametrize(("typed", "written"), [("Sean ODowd", "Sean O'Dowd"), ("Tern and Gull", "Tern &amp; Gull")])
def test_a_name_is_found_without_its_signs(web, store, typed, written):
    store({"http://uni.test/~x/": own_page(written)})
    assert found(web, typed) == ["http://uni.test/~x/"]


@pytest.mark.parametrize("url", ["http://news.test/tag/ada-byron/", "http://news.test/news/topics/ada-byron"])
def test_a_page_of_news_about_someone_is_not_theirs(web, store, url):
    store({url: own_page("Ada Byron")})
    assert found(web, "Ada Byron") == []


def test_the_table_names_the_default_method(web, store):
    store({ADA: own_page("Ada Byron")})
    assert web.execute("SELECT method, url FROM homepage WHERE name = 'Ada Byron'").fetchall() == [("default", ADA)]


def test_as_of_sees_no_later_page(store, web, connect):
    store({ADA: own_page("Ada Byron")})
    ((then,),) = web.execute("SELECT max(fetched_at) FROM page")
    store({"http://adabyron.test/": own_page("Ada Byron", prose(1))})
    assert "http://adabyron.test/" in found(web, "Ada Byron")
    assert found(connect(as_of=then), "Ada Byron") == [ADA]


def test_a_forgotten_site_is_no_lead(store, server, web):
    store({"http://adabyron.test/": own_page("Ada Byron")})
    web.forget("adabyron.test")
    server.log.clear()
    assert (found(web, "Ada Byron"), server.requested) == ([], [])
