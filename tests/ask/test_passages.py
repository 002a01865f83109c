"""`passage` and `squeal ask`, by words."""

import json
import os
import pty
import random
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

import squeal
from squeal.document.article import Section
from squeal.document.article.passages import split_into_passages
from squeal.language.listener import GatheringListener
from squeal.mining.passages.question import Question
from squeal.store import passages as stored_passages
from tests.server import Reply

MENU = "<nav><a href=/>Home</a> <a href=/tides>Zebra tours</a></nav>"
FOOTER = "<footer>Copyright Walrus Holdings</footer>"
FILLER = "The shore is a fine place for a long walk in any kind of weather, and many people go there every day."


def page(title, body, lang="en"):
    return f"<html lang={lang}><title>{title}</title>{MENU}<main><h1>{title}</h1>{body}</main>{FOOTER}"


def section(name, heading, text):
    return f"<h2 id='{name}'>{heading}</h2><p>{text}</p>"


SITE = {
    "http://a.test/": page(
        "Shore guide", f"<p>{FILLER} Read of <a href=/crabs>crabs</a> and <a href=/tides>tides</a>."
    ),
    "http://a.test/crabs": page(
        "Crabs",
        section("food", "Feeding", "They eat worms, mussels and whatever the sea has left behind.")
        + section("moult", "Moulting", "A crab sheds its shell in order to grow, and hides until the new one is hard."),
    ),
    "http://a.test/tides": page(
        "Tides",
        section("spring", "Spring tides", "The range is greatest just after a full moon or a new moon.")
        + section("neap", "Neap tides", "The range is least at the quarters."),
    ),
}


@pytest.fixture
def shore(server, web):
    server.pages.update(SITE)
    web.crawl("a.test")
    return web


def store(server, web, pages):
    server.pages.update(pages)
    for url in pages:
        web.execute("SELECT status FROM page WHERE url = ?", [url]).fetchall()


def links(web, question, **options):
    return [answer.url for answer in web.ask(question, **options)]


def notices(web, question, **options):
    listener = GatheringListener()
    web.ask(question, **options, listener=listener)
    return " ".join(listener.notices)


def test_the_section_that_has_some_of_the_words_answers(shore):
    best = shore.ask("Why would a lobster or crab be shedding shells?")[0]
    assert best[:4] == (1, "http://a.test/crabs#moult", "Moulting", "crab, sheds, shell")
    assert best.text.startswith("A crab sheds") and best.score == 1


def test_the_relation_joins_and_never_fetches(shore, server):
    requests = len(server.log)
    cursor = shore.execute("SELECT * FROM passage WHERE query = 'full moon' AND rank = 1")
    assert " ".join(column[0] for column in cursor.description) == "query rank url fragment heading text score"
    assert cursor.fetchall()[0][:5] == ("full moon", 1, "http://a.test/tides", "spring", "Spring tides")
    shore.execute("CREATE TABLE asked AS SELECT 'worms' AS q UNION SELECT 'quarters'")
    sql = "SELECT q, p.fragment FROM asked JOIN passage p ON p.query = q AND p.rank = 1 ORDER BY q"
    assert shore.execute(sql).fetchall() == [("quarters", "neap"), ("worms", "food")]
    assert len(server.log) == requests


@pytest.mark.parametrize("word", ["walrus", "zebra"])
def test_menus_and_footers_do_not_answer(shore, word):
    assert links(shore, word) == []
    assert f"no stored passage has any word of '{word}'" in notices(shore, word)


def test_a_heading_counts_for_the_sections_below_it(server, web):
    body = "".join(
        f"<h2>{bird}</h2><h3 id={bird}>Eggs</h3><p>There are four in a clutch.</p><p>{bird[::-1]}</p>"
        for bird in ("Curlew", "Plover")
    )
    store(server, web, {"http://a.test/": page("Waders", body)})
    assert links(web, "plover eggs") == ["http://a.test/#Plover", "http://a.test/#Curlew"]
    assert links(web, "curlew eggs") == ["http://a.test/#Curlew", "http://a.test/#Plover"]


def test_a_defined_term_is_a_passage_with_its_own_fragment(server, web):
    terms = "".join(
        f"<dt id='tide.{name}'>tide.{name}(port)<dd><p>Return the {what} at a port. {FILLER}"
        for name, what in [("height", "depth in metres"), ("nextHighWater", "time")]
    )
    store(server, web, {"http://a.test/": page("Functions", f"<dl>{terms}</dl>")})
    assert web.ask("metres")[0][1:3] == ("http://a.test/#tide.height", "tide.height(port)")
    assert links(web, "high water") == ["http://a.test/#tide.nextHighWater"]


@pytest.mark.parametrize(("href", "expected"), [("/old#moult", "crabs#moult"), ("/crabs", "crabs#food")])
def test_the_words_of_a_link_lead_to_its_target_and_its_fragment(server, shore, href, expected):
    server.pages["http://a.test/old"] = Reply(status=301, headers={"Location": "/crabs"})
    citing = page("Terms", f"<p>{FILLER} See <a href='http://a.test{href}'>ecdysis</a>.")
    store(server, shore, {"http://b.test/": citing, "http://a.test/old": server.pages["http://a.test/old"]})
    assert set(links(shore, "ecdysis")) == {"http://b.test/", f"http://a.test/{expected}"}


def test_a_nofollow_link_says_nothing_of_its_target(server, shore):
    citing = page("Terms", f"<p>{FILLER} See <a rel=nofollow href='http://a.test/crabs'>ecdysis</a>.")
    store(server, shore, {"http://b.test/": citing})
    assert links(shore, "ecdysis") == ["http://b.test/"]


@pytest.mark.parametrize("favoured", ["x", "y"])
def test_of_two_like_pages_the_one_that_is_cited_in_the_right_context_wins(server, web, favoured):
    twins = {f"http://a.test/{name}": page("Notes", f"<p>Limpets cling to rock {name}.") for name in "xy"}
    other = "y" if favoured == "x" else "x"
    body = section("a", "One", f"Limpets are described <a href=/{favoured}>here</a>. {FILLER}")
    body += section("b", "Two", f"Something is described <a href=/{other}>here</a>. {FILLER}")
    store(server, web, twins | {"http://a.test/": page("Guide", body)})
    found = links(web, "limpets")
    assert found.index(f"http://a.test/{favoured}") < found.index(f"http://a.test/{other}")


@pytest.mark.parametrize("favoured", ["x", "y"])
def test_of_two_like_pages_the_more_central_wins(server, web, favoured):
    twins = {f"http://a.test/{name}": page("Notes", f"<p>Limpets cling to rock {name}.") for name in "xy"}
    store(server, web, twins | {"http://a.test/": page("Guide", f"<p>{FILLER} <a href=/{favoured}>More</a>")})
    assert links(web, "limpets")[0] == f"http://a.test/{favoured}"


def test_words_that_stand_together_win(server, web):
    apart, together = "Rock and sand and mud make a pool here.", "Sand and mud and make a rock pool here."
    store(server, web, {"http://a.test/": page("A", section("a", "One", apart) + section("b", "Two", together))})
    assert links(web, "rock pool")[0] == "http://a.test/#b"


@pytest.mark.parametrize(
    ("lang", "texts", "question", "words"),
    [
        (
            "ja",
            ["潮は月の引力によって満ち引きします。", "カニは成長するために殻を脱ぎます。"],
            "カニが成長するのはなぜ",
            "カニ, 成長する",
        ),
        ("zh", ["潮汐是由月球引力造成的。", "螃蟹为了生长而脱壳。"], "螃蟹为什么脱壳？", "螃蟹为, 脱壳"),
        ("zh", ["潮汐是由月球引力造成的。", "我的小猫在睡觉。"], "猫", "猫"),
        ("de", ["Der Mond macht die Gezeiten.", "Die Häuser stehen auf dem Deich."], "Wo ist das Haus?", "Häuser"),
    ],
)
def test_other_languages(server, shore, lang, texts, question, words):
    body = section("a", "1", texts[0]) + section("b", "2", texts[1])
    store(server, shore, {"http://b.test/": page("B", body, lang)})
    best = shore.ask(question)[0]
    assert best.url == "http://b.test/#b"
    assert lang == "de" or best.words == words


def test_a_long_section_gives_its_best_part_once(server, web):
    text = "</p><p>".join([FILLER] * 30 + ["An otter was seen at dawn."] + [FILLER] * 30 + ["No otter since."])
    store(server, web, {"http://a.test/": page("Log", section("log", "Entries", text))})
    (answer,) = web.ask("otter at dawn")
    assert "An otter was seen at dawn." in answer.text and len(answer.text) < 1100


@pytest.mark.parametrize("seed", range(20))
def test_cutting_loses_no_text(seed):
    draw = random.Random(seed)
    pieces = ["word ", "end. ", "潮", "。", "line\n", "x" * 900]
    text = "".join(draw.choices(pieces, [draw.random() ** 4 for _ in pieces], k=draw.randrange(1, 900))).strip()
    parts = [passage.text for passage in split_into_passages([Section(0, None, None, None, text, "")])]
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert max(map(len, parts)) < 1500


def test_copies_are_given_once(server, shore):
    store(server, shore, {"http://mirror.test/crabs": SITE["http://a.test/crabs"]})
    assert links(shore, "worms") == ["http://a.test/crabs#food"]


def test_plain_text_answers_but_code_and_noindex_pages_do_not(server, web):
    def typed(kind):
        return Reply(b"the otter swims", headers={"Content-Type": kind})

    pages = {f"http://a.test/{kind}": typed(f"text/{kind}") for kind in ("plain", "css", "javascript")}
    store(server, web, pages | {"http://b.test/": "<meta name=robots content=noindex><p>An otter dives"})
    assert links(web, "otter") == ["http://a.test/plain"]
    assert "left out 1 page marked noindex" in notices(web, "otter", site="b.test")


def test_a_site_limits_the_answers_and_what_is_indexed(server, shore):
    store(server, shore, {f"http://b.test/{name}/": page(name, "<p>Worms dig.") for name in ("mud", "sand")})
    assert links(shore, "worms", site="b.test/mud/") == links(shore, "worms site:b.test/mud") == ["http://b.test/mud/"]
    assert shore.execute("SELECT count(*) FROM squeal_passages").fetchone() == (1,)
    assert len(links(shore, "worms", site=["a.test", "b.test/sand"])) == 2
    assert "no page of c.test is stored" in notices(shore, "worms", site="c.test")


def test_a_bookmark_folder_limits_the_answers(shore, tmp_path):
    (tmp_path / "marks.html").write_text(
        """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Sea life</H3><DL><DT><H3>Shells</H3><DL>
        <DT><A HREF="http://a.test/crabs">C</A><DT><A HREF="http://unread.test/">U</A></DL></DL>
        <DT><H3>Water</H3><DL><DT><A HREF="http://a.test/tides#neap">T</A></DL></DL>"""
    )
    shore.import_bookmarks(tmp_path / "marks.html")
    for folder in ("sea life", "Shells", "Sea life/Shells"):
        assert links(shore, "worms moon", folder=folder) == ["http://a.test/crabs#food"]
    assert links(shore, "worms moon folder:water") == ["http://a.test/tides#spring"]
    assert "no working page is stored for 1 of 2 bookmarks" in notices(shore, "worms", folder="Shells")
    with pytest.raises(squeal.ProgrammingError, match=r"no bookmark is in a folder named Shell \(did you mean Shells"):
        shore.ask("worms", folder="Shell")


@pytest.mark.parametrize("name", ["plain", "two words", 'a "quote"', "site:x", ""])
def test_any_name_survives_being_written_as_an_operator(name):
    question = Question("why", ("a.test",), (name,))
    assert Question.parse(str(question)) == question


def test_as_of_answers_from_that_time_and_pruning_keeps_the_present(server, shore, connect):
    assert links(shore, "worms")
    before = datetime.now(UTC)
    time.sleep(0.01)
    store(server, connect(max_age=0), {"http://a.test/crabs": page("Crabs", section("food", "Feeding", "Seaweed."))})
    past = connect(as_of=before)
    assert [bool(links(one, word)) for one in (past, shore) for word in ("worms", "seaweed")] == [1, 0, 0, 1]
    shore.prune()
    assert links(shore, "seaweed moon") and not links(past, "worms")
    assert shore.execute("SELECT count(*) FROM squeal_postings WHERE term = 'worm'").fetchone() == (0,)


def test_scores_do_not_depend_on_how_the_index_grew(server, shore, connect, tmp_path, monkeypatch):
    monkeypatch.setattr(stored_passages, "_BATCH", 1)
    piecemeal = connect(db=tmp_path / "other.db", max_age=0)
    store(server, piecemeal, {"http://a.test/crabs": page("Old", "<p>The moon, the range and the worms.")})
    for url in reversed(SITE):
        piecemeal.ask("worms")
        store(server, piecemeal, {url: SITE[url]})
    answers = piecemeal.ask("range of crabs and tides", limit=10)
    monkeypatch.undo()
    assert len(answers) == 5 and answers == shore.ask("range of crabs and tides", limit=10)


def test_a_read_only_store_answers(shore, connect, monkeypatch):
    shore.ask("worms", site="a.test/crabs")
    shore.close()
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert links(connect(offline=True), "moon worms") == ["http://a.test/tides#spring", "http://a.test/crabs#food"]


def test_a_users_table_named_passage_does_not_stop_the_command(shore):
    shore.execute("CREATE TABLE passage (ship)")
    assert links(shore, "worms") == ["http://a.test/crabs#food"]


@pytest.mark.parametrize("question", ["", "?!", "site:a.test"])
def test_a_question_without_words_says_so(shore, question):
    assert "has no words" in notices(shore, question)


def test_a_huge_question_is_refused(shore):
    with pytest.raises(squeal.ProgrammingError, match="200 different words"):
        shore.ask(" ".join(f"w{number}" for number in range(201)))


def test_the_printed_query_gives_the_commands_rows(shore, cli):
    asked = ("ask", "what's", "the", "crab's", "range?", "--site", "a.test", "-n", "3")
    rows = json.loads(cli(*asked, "--format", "json")[1])
    assert len(rows) == 3 and json.loads(cli("query", cli(*asked, "--sql")[1], "--format", "json")[1]) == rows


def test_a_terminal_shows_the_matching_words_and_no_page_can_steer_it(server, web, tmp_path):
    store(server, web, {"http://a.test/": page("Otters", section("s", "Play", "Otters slide [red]\x1b]0;x\x07 down."))})
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "squeal", "ask", "sliding", "--db", tmp_path / "web.db"]
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run(command, stdout=theirs, check=True, env=environment)
    shown = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert "http://a.test/#s" in shown and "\x1b[1;4mslide\x1b[0m [red]" in shown and "\x1b]" not in shown


def test_a_rollback_takes_no_answers_away(shore):
    for _ in range(2):
        shore.execute("BEGIN")
        assert links(shore, "moon") == ["http://a.test/tides#spring"]
        shore.execute("ROLLBACK")
    assert links(shore, "moon") == ["http://a.test/tides#spring"]


def test_small_segments_are_merged_and_another_connection_follows(server, shore, connect, monkeypatch):
    monkeypatch.setattr(stored_passages, "_MAX_SMALL_SEGMENTS", 2)
    store(server, shore, {f"http://b.test/{number}": f"<p>Otter number {number}" for number in range(9)})
    other = connect()
    assert links(other, "moon", site="a.test")
    for number in range(9):
        assert links(shore, "otter", site=f"b.test/{number}") == [f"http://b.test/{number}"]
        assert shore.execute("SELECT count(*) FROM squeal_segment").fetchone()[0] <= 3
    assert links(other, "moon", site="a.test")


def test_a_table_of_contents_comes_after_the_page_that_it_lists(server, web):
    names = ["limpets", "crabs", "whelks", "prawns", "mussels", "cockles"]
    pages = {f"http://a.test/{name}": page("Notes", f"<p>{FILLER} So do {name}. {FILLER}") for name in names}
    contents = " ".join(f"<a href=/{name}>Chapter</a> {name}." for name in names)
    store(server, web, pages | {"http://a.test/": page("Notes", f"<p>{contents}")})
    assert links(web, "whelks") == ["http://a.test/whelks", "http://a.test/"]


@pytest.mark.parametrize(
    ("name", "loose"), [("url_for", "url"), ("--leak-check", "check leak"), ("os.path", "path os")]
)
def test_a_name_finds_its_definition(server, web, name, loose):
    body = section("a", loose, f"The {loose} is {loose}.") + f"<dl><dt id=b>{name}(x)<dd><p>{FILLER}</dl>"
    store(server, web, {"http://a.test/": page("Reference", body)})
    best = web.ask(f"what is {name}?")[0]
    assert (best.url, best.words) == ("http://a.test/#b", name)


def test_a_heading_with_nothing_under_it_is_found(server, web):
    body = section("a", "Gulls", FILLER) + "<h2 id=b>Albatross</h2>" + section("c", "Terns", FILLER)
    store(server, web, {"http://a.test/": page("Birds", body)})
    assert links(web, "albatross") == ["http://a.test/#b"]


def test_no_part_of_a_question_is_ignored_without_a_word(shore):
    assert notices(shore, "is the kraken eating worms") == "no stored passage has these words of the question: kraken"
    assert "no page of c.test is stored" in notices(shore, "worms", site=["a.test", "c.test"], folder=None)
    assert links(shore, "worms moon SITE:a.test/crabs") == ["http://a.test/crabs#food"]
    with pytest.raises(squeal.ProgrammingError, match="cannot leave out a site"):
        shore.ask("worms -site:a.test")


def test_a_notice_does_not_repeat_the_password_of_a_site(shore):
    said = notices(shore, "worms", site="http://me:sesame@c.test/")
    assert "c.test/ is stored" in said and "sesame" not in said
