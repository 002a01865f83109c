import pytest

from squeal.errors import ProgrammingError
from squeal.settings import config_path, load_settings


def test_a_keyword_beats_a_variable_which_beats_the_file(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    config_path().parent.mkdir(parents=True)
    config_path().write_text('max-age = "7d"\nper-host = 3\ntimeout = 5\noffline = true', encoding="utf-8-sig")
    monkeypatch.setenv("SQUEAL_PER_HOST", "4")
    monkeypatch.setenv("SQUEAL_TIMEOUT", "6")
    settings = load_settings(timeout="1.5m", maxpage="30k")
    assert (settings.max_age, settings.per_host, settings.timeout) == (7 * 86400, 4, 90)
    assert (settings.offline, settings.maxpage) == (True, 30_000)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_ag": 1}, "did you mean max_age"),
        ({"max_age": "soon"}, "max-age: expected a duration"),
        ({"delay": -1}, "delay: expected"),
        ({"per_host": 0}, "1 or more"),
        ({"as_of": "1/2/2026"}, "expected a date"),
        ({"user_agent": "x\r\nCookie: y"}, "one line"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(ProgrammingError, match=message):
        load_settings(**given)


def test_printed_settings_show_no_password():
    settings = load_settings(proxy="http://me:s3cret@127.0.0.1:1", searxng_url="http://me:s3cret@127.0.0.1:1")
    assert "s3cret" not in repr(settings)
