"""Sites that docsify, Swagger UI and Vue build in the browser. `make .venv/installed-sites` installs those."""

import json
import mimetypes
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.server import Reply

pytestmark = pytest.mark.system

PACKAGES = Path(sys.prefix) / "node_modules"
DOCS, API, SHOP = "http://docs.test/", "http://api.test/", "http://shop.test/"


def packaged(path):
    return Reply((PACKAGES / path).read_bytes(), headers={"Content-Type": mimetypes.guess_type(path)[0]})


def typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})


@pytest.fixture
def docsify(server):
    texts = {
        "README.md": "# Tide tables\n\nStart with [the guide](guide.md), or [its part on springs](guide.md#springs).",
        "_sidebar.md": "- [Home](/)\n- [Guide](guide.md)\n- [Questions](more/faq.md)",
        "guide.md": "# Guide\n\nRead the height first.\n\n## Springs\n\nThey follow the full moon.",
        "more/faq.md": "# Questions\n\n| port | range |\n|---|---|\n| Dover | 6.7 |\n| Hull | 7.1 |",
    }
    server.pages.update({DOCS + name: typed(text, "text/markdown") for name, text in texts.items()})
    server.pages[f"{DOCS}docsify.js"] = packaged("docsify/dist/docsify.min.js")
    server.pages[DOCS] = """<!doctype html><meta charset=utf-8><div id=app></div>
        <script>window.$docsify = {loadSidebar: true, subMaxLevel: 2}</script><script src=docsify.js></script>"""


def test_a_crawl_of_docsify_finds_each_route_once(docsify, connect, server):
    connect(render="auto").crawl(DOCS)
    offline = connect(offline=True)
    assert offline.execute("SELECT url, title FROM article ORDER BY url").fetchall() == [
        (DOCS, "Home"),
        (f"{DOCS}#/guide", "Guide"),
        (f"{DOCS}#/more/faq", "Questions"),
    ]
    assert server.requested.count(f"{DOCS}docsify.js") == server.requested.count(DOCS) == 1
    links = "SELECT dest_url, fragment FROM link WHERE source_url = ? AND anchor = 'its part on springs'"
    assert offline.execute(links, [DOCS]).fetchall() == [(f"{DOCS}#/guide", "springs")]
    assert offline.table("docs.test/#/more/faq").rows == [("Dover", 6.7), ("Hull", 7.1)]
    assert [hit.url for hit in offline.search("full moon")] == [f"{DOCS}#/guide"]


def test_check_finds_a_dead_route_and_a_missing_heading(docsify, connect, server):
    text = "# Questions\n\n[Gone](gone.md), [neaps](guide.md#neaps) and [springs](guide.md#springs)."
    server.pages[f"{DOCS}more/faq.md"] = typed(text, "text/markdown")
    findings = connect(render="auto").check([DOCS]).findings
    assert [(finding.link, finding.verdict) for finding in findings] == [
        (f"{DOCS}#/gone", "soft_404"),
        (f"{DOCS}#/guide#neaps", "missing_fragment"),
    ]


def test_a_route_is_no_page_of_its_own_without_rendering(docsify, web):
    cursor = web.execute("SELECT url, text FROM page WHERE url = 'docs.test/#/guide'")
    assert cursor.fetchall() == [(DOCS, "")]
    assert "--render" in cursor.notices[0]


def test_an_archive_has_the_bytes_received_and_the_rendering(docsify, connect, server, tmp_path):
    from warcio import ArchiveIterator

    sql = "SELECT url, text FROM page WHERE url = 'docs.test/#/guide'"
    web = connect(render="auto")
    rows = web.execute(sql).fetchall()
    assert "full moon" in rows[0][1]
    web.export(tmp_path / "docs.warc")
    with (tmp_path / "docs.warc").open("rb") as file:
        records = {record.rec_type: record.content_stream().read() for record in ArchiveIterator(file)}
    assert records["response"] == server.pages[DOCS].encode()
    assert b"full moon" in records["conversion"]
    copy = connect(db=tmp_path / "copy.db", offline=True)
    copy.import_archive(tmp_path / "docs.warc")
    assert copy.execute(sql).fetchall() == rows


def test_swagger_ui_shows_its_operations_and_the_json_behind_them(connect, server):
    paths = {
        f"/{name}": {"get": {"summary": f"List the {name}", "responses": {}}} for name in ("ports", "tides", "buoys")
    }
    specification = {"openapi": "3.0.0", "info": {"title": "Harbour API", "version": "1"}, "paths": paths}
    for name in ("swagger-ui-bundle.js", "swagger-ui-standalone-preset.js", "swagger-ui.css", "index.css"):
        server.pages[API + name] = packaged(f"swagger-ui-dist/{name}")
    server.pages[API] = packaged("swagger-ui-dist/index.html")
    start = "window.onload = () => SwaggerUIBundle({url: 'openapi.json', dom_id: '#swagger-ui'})"
    server.pages[f"{API}swagger-initializer.js"] = typed(start, "text/javascript")
    server.pages[f"{API}openapi.json"] = typed(json.dumps(specification), "application/json")

    web = connect(render="auto")
    shown = web.execute("SELECT text FROM element WHERE url = ? AND selector = '.opblock-summary-description'", [API])
    assert shown.fetchall() == [("List the ports",), ("List the tides",), ("List the buoys",)]
    behind = "SELECT request_url, contents ->> '$.info.title' FROM request WHERE url = ? AND content_type LIKE '%json'"
    assert web.execute(behind, [API]).fetchall() == [(f"{API}openapi.json", "Harbour API")]


@pytest.fixture
def vue_shop(server):
    def lamps(handler):
        start = int(parse_qs(urlsplit(handler.path).query)["from"][0])
        batch = [{"name": f"Lamp {number}", "price": number + 0.5} for number in range(start, min(start + 6, 20))]
        return typed(json.dumps(batch), "application/json")

    server.pages[f"{SHOP}lamps.json"] = lamps
    server.pages[f"{SHOP}vue.js"] = packaged("vue/dist/vue.global.prod.js")
    server.pages[SHOP] = """<!doctype html><title>Lamps</title><div id=app></div><script src=vue.js></script><script>
        Vue.createApp({
            data: () => ({lamps: [], done: false}),
            mounted() { this.more() },
            methods: { async more() {
                const batch = await (await fetch('lamps.json?from=' + this.lamps.length)).json()
                this.lamps.push(...batch)
                this.done = batch.length < 6
            } },
            template: `<ul><li v-for="lamp in lamps"><a class=name :href="'/lamp/' + lamp.price">{{ lamp.name }}</a>
                <span class=price>€{{ lamp.price.toFixed(2) }}</span></li></ul>
                <button v-if="!done" @click="more">Load more</button>`,
        }).mount('#app')</script>"""


def test_a_vue_list_grows_as_far_as_it_is_asked_to(vue_shop, connect, caplog):
    def prices(**settings):
        table = connect(**settings).extract(SHOP)
        return [row[table.columns.index("price")] for row in table.rows]

    assert prices(render="auto") == [number + 0.5 for number in range(6)]
    assert "--load-more" in caplog.text
    assert len(prices(render="auto", load_more=1)) == 12
    assert prices(load_more=10) == [number + 0.5 for number in range(20)]
    assert len(prices(offline=True)) == 20


def test_a_pager_of_buttons_leads_to_the_data_behind_it(connect, server, caplog):
    for page in (1, 2):
        lamps = [{"name": f"Lamp {page}-{number}", "price": number} for number in range(5)]
        server.pages[f"{SHOP}api?page={page}"] = typed(json.dumps({"lamps": lamps}), "application/json")
    server.pages[f"{SHOP}words.json"] = typed(json.dumps({"welcome": "Hello " * 200}), "application/json")
    server.pages[f"{SHOP}vue.js"] = packaged("vue/dist/vue.global.prod.js")
    server.pages[SHOP] = """<!doctype html><title>Lamps</title><div id=app></div><script src=vue.js></script><script>
        Vue.createApp({
            data: () => ({lamps: [], page: 0}),
            mounted() { fetch('words.json').then(this.next) },
            methods: { async next() { this.lamps = (await (await fetch('api?page=' + ++this.page)).json()).lamps } },
            template: `<ul><li v-for="lamp in lamps"><a :href="'/' + lamp.name">{{ lamp.name }}</a>
                <span class=price>€{{ lamp.price }}</span></li></ul>
                <div class=pager><button @click="next">Next</button></div>`,
        }).mount('#app')</script>"""
    web = connect(render="auto")
    assert len(web.extract(SHOP, all_pages=True).rows) == 5
    assert f"loaded a list from {SHOP}api?page=1;" in caplog.text
    sql = f"SELECT fields FROM generate_series(1, 2) JOIN record ON url = '{SHOP}api?page=' || value"
    assert len(web.execute(sql).fetchall()) == 10
    server.pages[f"{SHOP}api?page=3"] = server.pages[f"{SHOP}api?page=2"]
    names = [row[0] for row in connect(load_more=9).extract(SHOP).rows]
    assert names == [f"Lamp {page}-{number}" for page in (1, 2) for number in range(5)]
