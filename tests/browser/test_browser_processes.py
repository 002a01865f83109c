"""A bad page costs only itself, and nothing of the browser outlasts Squeal."""

import gc
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

import squeal
from squeal.browser import browser, memory, page_load, tab
from tests.browser.scripted import shell, show

pytestmark = [pytest.mark.system, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

GOOD = shell("root.textContent = 'otters'")
FETCHING = shell("root.textContent = await (await fetch('/data')).text()")
CHROMIUM, DRIVER = "--remote-debugging-pipe", "run-driver"  # parts of their commands


@pytest.fixture(autouse=True)
def _no_garbage_left():
    """A killed driver leaves failed futures in Playwright, which asyncio would log in whichever test frees them."""
    yield
    gc.collect()


@pytest.fixture
def temporary(monkeypatch):
    """The folder for temporary files. Its name is short, since the browser puts a socket in it."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def processes(temporary):
    """Return the command of each process that has been started with that folder, by its id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (folder / "cmdline").read_bytes()
            if bytes(temporary) in command + (folder / "environ").read_bytes():
                found[int(folder.name)] = command.decode(errors="replace")
    return found


def signal_all(temporary, part, number):
    """Signal the browser's main process, or Playwright's driver, whichever has `part` in its command."""
    found = [pid for pid, command in processes(temporary).items() if part in command and "--type=" not in command]
    assert found
    for pid in found:
        os.kill(pid, number)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)


def test_more_pages_of_a_site_start_no_more_processes(connect, server, temporary):
    def renderers_after(numbers):
        pages = json.dumps([f"http://a.test/?{number}" for number in numbers])
        sql = "SELECT DISTINCT text FROM json_each(?) JOIN page ON url = value"
        assert web.execute(sql, [pages]).fetchall() == [("otters",)]
        return {pid for pid, command in processes(temporary).items() if "--type=renderer" in command}

    server.pages["http://a.test/"] = GOOD
    web = connect(render="always", tabs=2)
    first = renderers_after(range(4))
    assert set() < renderers_after(range(4, 8)) <= first


def test_the_features_that_playwright_disables_stay_disabled(connect, server, temporary):
    server.pages["http://a.test/"] = GOOD
    web = connect(render="always")
    assert show(web, "a.test").text == "otters"
    [command] = [each for each in processes(temporary).values() if CHROMIUM in each and "--type=" not in each]
    playwrights, ours = (set(names.split(",")) for names in re.findall(r"--disable-features=([\w,]+)", command))
    assert playwrights < ours


def test_a_page_that_hangs_or_eats_memory_costs_only_itself(connect, server, monkeypatch):
    monkeypatch.setattr(memory, "MAX_TAB_BYTES", 500_000_000)
    eating = "const all = []; for (let n = 0; n < 12; n++) all.push(new Uint8Array(5e7).fill(1)); for (;;);"
    server.pages |= {"http://a.test/hang": shell("for (;;);"), "http://a.test/eat": shell(eating)}
    server.pages["http://a.test/leave"] = shell("root.textContent = 'seals'; onpagehide = () => { for (;;); }")
    server.pages["http://a.test/"] = GOOD
    web = connect(render="always", timeout=8)
    pages = [f"http://a.test/{path}" for path in ("hang", "eat", "leave", "")]
    found = web.execute("SELECT url, coalesce(error, text) FROM page WHERE url IN (?, ?, ?, ?)", pages).fetchall()
    assert [dict(found)[page] for page in pages] == [
        "rendering: a script was still running after 8 s",
        "rendering: the page crashed its tab, perhaps for lack of memory",
        "seals",
        "otters",
    ]
    assert show(web, "a.test/?again").text == "otters"


@pytest.mark.parametrize("part", [CHROMIUM, DRIVER])
def test_a_dead_browser_is_started_again(connect, server, temporary, part):
    server.pages["http://a.test/"] = GOOD
    web = connect(render="always")
    assert show(web, "a.test").text == "otters"
    signal_all(temporary, part, signal.SIGKILL)
    wait_until(lambda: not any("--type=" in command for command in processes(temporary).values()))
    assert show(web, "a.test/?again").text == "otters"


@pytest.mark.parametrize("part", [CHROMIUM, DRIVER])
def test_a_page_is_tried_again_if_the_browser_dies_under_it(connect, server, temporary, part):
    def kill(handler):
        server.pages["http://a.test/data"] = "otters"
        signal_all(temporary, part, signal.SIGKILL)
        return "seals"

    server.pages |= {"http://a.test/": FETCHING, "http://a.test/data": kill}
    assert show(connect(render="always"), "a.test")[:2] == ("otters", None)


def test_a_stuck_browser_does_not_hang_the_statement(connect, server, temporary, monkeypatch):
    def stop(handler):
        signal_all(temporary, CHROMIUM, signal.SIGSTOP)
        return "seals"

    server.pages |= {"http://a.test/": FETCHING, "http://a.test/data": stop}
    monkeypatch.setattr(browser, "_ATTEMPTS", 1)
    monkeypatch.setattr(browser, "_answers", AsyncMock(return_value=True))  # so the next page gets the same browser
    monkeypatch.setattr(page_load, "_GRACE", 1)
    monkeypatch.setattr(tab, "_CLOSE_TIMEOUT", 1)
    web = connect(render="always", timeout=5)
    try:
        assert "after 5 s" in show(web, "a.test").error
        monkeypatch.setattr(tab, "_OPEN_TIMEOUT", 1)
        assert show(web, "a.test/?again").error == "rendering: the browser opened no tab within 1 s"
    finally:
        signal_all(temporary, CHROMIUM, signal.SIGCONT)


def test_a_late_fault_is_raised_for_its_own_page_only(connect, server, monkeypatch):
    call = tab.Tab.call

    async def fail():
        raise squeal.OperationalError("the disk is full")

    async def call_and_fail(self, function, *arguments):
        result = await call(self, function, *arguments)
        if function == "serialize":
            self._start(fail())
        return result

    server.pages["http://a.test/"] = GOOD
    web = connect(render="always")
    with monkeypatch.context() as patch:
        patch.setattr(tab.Tab, "call", call_and_fail)
        with pytest.raises(squeal.OperationalError, match="the disk is full"):
            show(web, "a.test")
    assert show(web, "a.test/?again").text == "otters"


@pytest.mark.parametrize("end", ["success", "error", "ctrl-c", "kill"])
def test_nothing_is_left(server, tmp_path, temporary, end):
    is_running = threading.Event()
    server.pages["/running"] = lambda handler: is_running.set() or ""
    server.pages["/"] = shell("await fetch('/running'); for (;;);") if end in ("ctrl-c", "kill") else GOOD
    options = ["--db", tmp_path / "web.db", "--render", "always", *["--wait-for", "[["] * (end == "error")]
    sql = f"SELECT text FROM page WHERE url = '{server.url}'"
    command = [sys.executable, "-m", "squeal", "query", *options, sql]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        if end in ("ctrl-c", "kill"):
            assert is_running.wait(120)
            assert any("--type=renderer" in command for command in processes(temporary).values())
            if end == "kill":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode == 0) == (end == "success")
    wait_until(lambda: not processes(temporary))
    assert processes(temporary) == {}
    assert list(temporary.iterdir()) == []


def test_without_a_browser_the_error_says_how_to_get_one(connect, server, monkeypatch, tmp_path):
    server.pages["http://a.test/"] = GOOD
    with pytest.raises(squeal.NotSupportedError, match="browser-path is not a program"):
        show(connect(render="always", browser_path=tmp_path / "absent"), "a.test")
    with pytest.raises(squeal.NotSupportedError, match="cannot start /bin/false"):
        show(connect(render="always", browser_path="/bin/false"), "a.test")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(squeal.NotSupportedError, match="install Chrome, Edge or Chromium"):
        show(connect(render="always"), "a.test")
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    with pytest.raises(squeal.NotSupportedError, match=r"pip install '\.\[render\]'"):
        show(connect(render="always"), "a.test")
