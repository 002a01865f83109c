"""What rendering costs: `auto` where nothing needs it, 100 shells against plain Playwright, and memory over many.

    python -m benchmarks.render [--pages 1000]

The memory figures need Linux.
"""

import argparse
import asyncio
import json
import os
import shutil
import tempfile
from pathlib import Path

import squeal
from benchmarks.common import generated_web, medians, show
from tests.server import Answering, Reply, Server

TABS = 4
SHELL = "<!doctype html><title>Lamps</title><div id=app></div><script src=/app.js></script>"
APP = """fetch('/data' + location.pathname).then(reply => reply.json()).then(names => {
    app.innerHTML = '<ul>' + names.map(name => `<li><a href="/${name}">${name}</a>`).join('') + '</ul>' })"""


def shop(path):
    if path == "/app.js":
        return Reply(APP, headers={"Content-Type": "text/javascript", "Cache-Control": "max-age=3600"})
    if path.startswith("/data/"):
        names = [f"lamp{path[6:]}-{number}" for number in range(50)]
        return Reply(json.dumps(names), headers={"Content-Type": "application/json"})
    return Reply("", 404) if path == "/robots.txt" else SHELL


def connect(folder, **settings):
    return squeal.connect(db=Path(tempfile.mkdtemp(dir=folder)) / "web.db", tabs=TABS, **settings)


def read_with_squeal(web, pages):
    sql = "SELECT count(*) FROM json_each(?) JOIN link ON source_url = value"
    assert web.execute(sql, [json.dumps(pages)]).fetchall() == [(50 * len(pages),)]


async def read_with_playwright(pages):
    """Read the pages as a script that knows the site would: it waits for just the element that it wants."""
    from playwright.async_api import async_playwright

    waiting = list(pages)

    async def tab(context):
        page = await context.new_page()
        while waiting:
            await page.goto(waiting.pop())
            await page.wait_for_selector("li")
            assert (await page.content()).count("<li>") == 50

    async with async_playwright() as playwright:
        stay_local = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[stay_local])
        context = await browser.new_context()
        await asyncio.gather(*(tab(context) for _ in range(TABS)))
        await browser.close()


def megabytes_in_use(pid):
    """Return the proportional memory of a process and all that it has started."""
    own = Path(f"/proc/{pid}")
    try:
        kilobytes = int(own.joinpath("smaps_rollup").read_text().partition("Pss:")[2].split()[0])
        children = [child for task in own.glob("task/*/children") for child in task.read_text().split()]
    except (OSError, IndexError):  # it has just ended
        return 0
    return kilobytes / 1000 + sum(map(megabytes_in_use, children))


def without_shells(folder):
    with generated_web("--hosts", 1, "--pages", 3000) as proxy:

        def crawl(mode):
            with connect(folder, proxy=proxy, delay=0, render=mode) as web:
                web.crawl("h0.test/0")

        never, auto = medians([lambda: crawl("never"), lambda: crawl("auto")], runs=7)
    show("crawl of 3,000 plain pages, auto against never", f"{auto / never:.2f} times", "under 1.05")


def with_shells(folder, site):
    pages = [f"{site}/{number}" for number in range(100)]

    def ours():
        with connect(folder, render="auto") as web:
            read_with_squeal(web, pages)

    mine, theirs = medians([ours, lambda: asyncio.run(read_with_playwright(pages))], runs=3)
    show(f"100 shells in {TABS} tabs: {mine:.1f} s against {theirs:.1f} s", f"{mine / theirs:.2f} times", "under 1.3")


def memory(folder, site, count):
    with connect(folder, render="auto") as web:
        for start in range(0, count, count // 5):
            read_with_squeal(web, [f"{site}/{number}" for number in range(start, start + count // 5)])
            in_use = megabytes_in_use(os.getpid())
            show(f"all processes after {start + count // 5:,} pages", f"{in_use:,.0f} MB", "flat")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000, help="for the memory figures; 0 leaves them out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Answering({}, shop)) as server:
        without_shells(folder)
        with_shells(folder, server.url)
        if options.pages:
            memory(folder, server.url, options.pages)


if __name__ == "__main__":
    main()
