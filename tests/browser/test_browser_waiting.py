"""When a page is read: after it has settled, after a selector matches, and after loading more."""

import re

import pytest

import squeal
from squeal.browser import settling, traffic
from tests.browser.scripted import shared_browser, shell, show
from tests.server import Reply

pytestmark = pytest.mark.system

MENU = "<nav>Home</nav>"
DRAW = "async () => root.textContent = await (await fetch('/data')).text()"
SLICED = f"""const {{port1, port2}} = new MessageChannel(), end = performance.now() + 300;
    port1.onmessage = () => performance.now() < end ? port2.postMessage(0) : ({DRAW})();
    port2.postMessage(0)"""
ADD = """let n = 0;
    const add = async () => {
        await fetch('/data');
        if (n < LAST) root.insertAdjacentHTML('beforeend', `<p style="height: 1500px">item${++n}</p>`);
        if (n == LAST) document.querySelector('#more')?.remove();
    };
    await add();"""
PRESSED = ADD + "more.onclick = add"
SCROLLED = ADD + "new IntersectionObserver(([seen]) => seen.isIntersecting && add()).observe(end)"


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    with shared_browser(tmp_path_factory.mktemp("store")) as make:
        yield make


@pytest.fixture(scope="module")
def new_list(tmp_path_factory):
    with shared_browser(tmp_path_factory.mktemp("store"), load_more=3) as make:
        yield make


@pytest.mark.parametrize(
    ("script", "body"),
    [
        (f"setTimeout(() => setTimeout(() => setTimeout({DRAW}, 200), 200), 200)", MENU),
        (f"setTimeout({DRAW}, 2000)", ""),
        (f"setTimeout({DRAW}, 2000)", "Loading…"),
        (f"setInterval(() => clock.textContent = Date.now(), 10); ({DRAW})()", "<p id=clock>"),
        (
            f"(function move() {{ clock.innerHTML = '<b>.</b>'; requestAnimationFrame(move) }})(); ({DRAW})()",
            "<p id=clock>",
        ),
        (f"setInterval({DRAW}, 1000); for (;;) await fetch('/poll?at=' + Date.now())", ""),
        (f"await ({DRAW})(); for (let n = 0; ; n++) await fetch('/poll?n=' + n)", ""),
        (f"setTimeout(() => root.remove(), 60_000); ({DRAW})()", MENU),
        (SLICED, MENU),
        (f"new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage, 300, 1)']))).onmessage = {DRAW}", MENU),
        (f"new EventSource('/poll'); ({DRAW})()", ""),
        (f"alert(1); confirm(2); prompt(3); print(); open('/poll'); onbeforeunload = () => 'Stay'; ({DRAW})()", ""),
    ],
    ids=[
        "timers",
        "empty",
        "loading",
        "clock",
        "animation",
        "polling",
        "counting",
        "long timer",
        "slices",
        "worker",
        "stream",
        "dialogs",
    ],
)
def test_a_page_gives_its_content(new_site, script, body):
    site = new_site()
    site["/data"], site["/poll"] = Reply("otters", wait=0.3), Reply("", wait=0.1)
    shown = site.run(script, body)
    assert "otters" in shown.text
    assert shown.notices == ""


def test_a_request_that_is_held_open_is_named(new_site, monkeypatch):
    monkeypatch.setattr(settling, "LONG_POLL", 0.5)
    site = new_site()
    site["/poll"] = Reply("", wait=25)
    shown = site.run("root.textContent = 'otters'; fetch('/poll')")
    assert shown.text == "otters"
    assert "/poll: no response yet" in shown.notices


def test_a_page_that_grows_for_ever_is_read_and_says_so(new_site, monkeypatch):
    monkeypatch.setattr(settling, "MAX_GROWTH", 2)
    shown = new_site().run("setInterval(() => root.append('otters '), 60)")
    assert "otters" in shown.text
    assert "still growing" in shown.notices


def test_requests_are_bounded(new_site, monkeypatch):
    monkeypatch.setattr(traffic, "MAX_REQUESTS", 5)
    site = new_site()
    shown = site.run("root.textContent = 'otters'; for (let n = 0; n < 20; n++) fetch('/data')")
    assert "after 5 requests" in shown.notices
    assert len(site.requests("/data")) == 5


def test_responses_are_bounded_in_all(new_site, monkeypatch):
    monkeypatch.setattr(traffic, "MAX_BYTES", 250)
    site = new_site()
    site["/data"] = "x" * 100
    shown = site.run("root.textContent = 'otters'; for (let n = 0; n < 9; n++) await fetch('/data?' + n)")
    assert "after 250 bytes" in shown.notices
    assert len([target for target in site.server.requested if target.startswith(f"{site.url}/data")]) == 3


def test_parallel_responses_are_bounded_too(new_site, monkeypatch):
    monkeypatch.setattr(traffic, "MAX_BYTES", 250)
    site = new_site()
    site["/data"] = Reply("x" * 100, wait=0.3)
    shown = site.run("""const all = Array.from({length: 60}, (_, n) => fetch('/data?' + n));
        root.textContent = (await Promise.allSettled(all)).filter(each => each.value).length""")
    assert shown.text == "2"
    assert "after 250 bytes" in shown.notices
    assert len([target for target in site.server.requested if target.startswith(f"{site.url}/data")]) < 30


def test_requests_keep_the_pace_and_that_is_not_the_pages_time(connect, server):
    script = "for (const n of [1, 2, 3, 4]) root.append(await (await fetch('/data?' + n)).text())"
    server.pages |= {"http://a.test/": shell(script), "http://a.test/data": "o"}
    assert show(connect(render="always", delay=1.5, timeout=4), "a.test")[:3] == ("oooo", None, "")
    assert server.log[-1].time - server.log[-4].time > 3  # three gaps; a busy machine only makes them longer


def test_wait_for(connect, server):
    server.pages["http://a.test/"] = shell("setTimeout(() => root.innerHTML = '<p class=late>otters</p>', 2500)", MENU)
    server.pages["http://a.test/never"] = shell("root.textContent = 'seals'")
    web = connect(wait_for=".late", timeout=8)
    assert "otters" in show(web, "a.test").text
    shown = show(web, "a.test/never")
    assert shown.text == "seals"
    assert "nothing matched wait-for (.late)" in shown.notices


def test_a_bad_selector_is_an_error(connect, server):
    server.pages["http://a.test/"] = shell("")
    with pytest.raises(squeal.ProgrammingError, match=r"wait-for is not a CSS selector: p\[\["):
        show(connect(wait_for="p[["), "a.test")


@pytest.mark.parametrize(
    ("script", "control", "last", "items", "is_cut"),
    [
        (PRESSED, "<button id=more>Load more</button>", 3, 3, False),
        (PRESSED, "<a id=more href=#>Weitere Artikel laden</a>", 4, 4, False),
        (PRESSED, "<div id=more role=button>加载更多</div>", 9, 4, True),
        (PRESSED, "<a id=more href=/all>Show more</a>", 9, 1, False),
        (PRESSED, "<button id=more>Learn more</button>", 9, 1, False),
        (SCROLLED, "<p id=end>.</p><footer style='height: 1500px'></footer>", 3, 3, False),
        (SCROLLED, "<p id=end>.</p>", 9, 4, True),
    ],
    ids=["button", "exactly", "cut", "link", "other words", "scroll", "scroll cut"],
)
def test_load_more(new_list, script, control, last, items, is_cut):
    site = new_list()
    site["/"], site["/data"] = shell(script.replace("LAST", str(last))) + control, Reply("", wait=0.2)
    shown = site.show()
    assert (shown.text.count("item"), "raise load-more" in shown.notices) == (items, is_cut)


def test_the_button_of_a_web_component(new_list):
    component = "more.attachShadow({mode: 'open'}).innerHTML = '<button><slot></slot></button>';"
    site = new_list()
    site["/data"] = ""
    shown = site.run(component + PRESSED.replace("LAST", "2"), "<x-button id=more>Load more</x-button>")
    assert (shown.text.count("item"), shown.notices) == (2, "")


PAGED = """let page = 0;
    const rows = () => Array.from({length: page == 2 ? 1 : 12},
        (_, n) => `<tr><td>item${page * 12 + n}<td>same`).join('');
    const draw = () => root.innerHTML = `<h1>Lamps</h1><div><table><tr><th>Name<th>Kind${rows()}</table></div>
        <div>Page ${page + 1} of 3 <button ${page == 2 ? 'LAST' : ''}>Next ›</button></div>`;
    onclick = () => (page = (page + 1) % 3, draw());
    draw()"""


@pytest.mark.parametrize("last", ["disabled", ""], ids=["ends", "wraps round"])
def test_a_next_button_that_replaces_the_list_gives_the_rows_of_every_page(new_list, last):
    shown = new_list().run(PAGED.replace("LAST", last))
    assert (re.findall(r"Name|item\d+", shown.text), shown.notices) == (["Name", *(f"item{n}" for n in range(25))], "")


def test_a_list_that_keeps_only_the_rows_in_view_says_so(new_list):
    script = """root.style.height = '9000px';
        const rows = () => Array.from({length: 20}, (_, n) => `<p>item${scrollY + n}</p>`);
        (onscroll = () => root.innerHTML = rows().join(''))()"""
    assert "removed earlier text" in new_list().run(script).notices


@pytest.mark.parametrize(
    ("button", "notice"),
    [
        ("<button onclick=\"location = '/all'\">Show more</button>", "tried to go to {}/all"),
        ("<button onclick=location.reload()>Show more</button>", "tried to go to {}/"),
        ("<form method=post action=/all><button>Show more</button></form>", "sent a form to {}/all"),
    ],
    ids=["script", "reload", "form"],
)
def test_a_button_that_leaves_keeps_the_page_and_says_so(new_list, button, notice):
    site = new_list()
    shown = site.run("root.textContent = 'otters'", button)
    assert "otters" in shown.text
    assert notice.format(site.url) in shown.notices
    assert not site.requests("/all")


def test_more_button(connect, server):
    server.pages["http://a.test/"] = shell(PRESSED.replace("LAST", "3")) + "<span id=more>+</span>"
    server.pages["http://a.test/data"] = server.pages["http://a.test/none"] = "otters"
    web = connect(load_more=5, more_button="#more")
    assert show(web, "a.test").text.count("item") == 3
    assert "more-button (#more) matched nothing" in show(web, "a.test/none").notices
