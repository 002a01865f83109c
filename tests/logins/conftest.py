import subprocess

import pytest

from squeal.settings import config_path


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """A saved login or a config.toml would otherwise reach the other tests."""
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def config():
    def write(text):
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_text(text)

    return write


@pytest.fixture
def cookie_file(tmp_path):
    """Writes a cookies.txt file from lines whose fields are separated by spaces."""

    def write(*lines):
        path = tmp_path / "cookies.txt"
        path.write_text("".join(line.replace(" ", "\t") + "\n" for line in lines))
        return path

    return write


@pytest.fixture
def display(monkeypatch):
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{int(xvfb.stdout.readline())}")
        yield
        xvfb.terminate()


@pytest.fixture
def as_the_user(display, monkeypatch):
    """Takes a coroutine function, which acts on the window that `login` opens as soon as that shows the site."""
    from playwright.async_api import Page

    def install(act):
        async def goto_and_act(page, *arguments, **options):
            await goto(page, *arguments, **options)
            monkeypatch.setattr(Page, "goto", goto)
            await act(page)

        goto = Page.goto
        monkeypatch.setattr(Page, "goto", goto_and_act)

    return install
