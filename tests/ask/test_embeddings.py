"""Answers by meaning: the model, where it comes from, and its saved vectors."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import squeal
from squeal.apps.ask import answering
from squeal.embeddings import embedder, source
from squeal.embeddings.model import Model
from squeal.language.listener import Listener
from tests.ask.test_passages import SITE, links, notices, page, section, store
from tests.models import default_model, write_model


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model", "eat diet", "moon lunar")


@pytest.fixture
def shore(server, connect, model):
    server.pages.update(SITE)
    web = connect(model=model)
    web.crawl("a.test")
    return web


@pytest.fixture
def encoded(monkeypatch):
    """The passages that the model has been given."""
    texts, encode = [], Model.encode

    def recording(self, new):
        texts.extend(text for text in new if "\n" in text)  # a question is one line
        return encode(self, new)

    monkeypatch.setattr(Model, "encode", recording)
    return texts


def test_a_passage_in_other_words_is_found(shore, connect):
    assert links(connect(), "diet") == []
    assert links(shore, "diet") == ["http://a.test/crabs#food"]
    assert "these are the nearest in meaning" in notices(shore, "diet")


def test_words_and_meaning_are_fused(shore):
    assert links(shore, "lunar range") == ["http://a.test/tides#spring", "http://a.test/tides#neap"]
    assert links(shore, "least lunar range")[:2] == ["http://a.test/tides#spring", "http://a.test/tides#neap"]


def test_a_text_is_embedded_once_for_each_model(server, shore, connect, model, encoded, tmp_path):
    assert shore.index()[0][:3] == (3, 5, 5) and len(encoded) == 5
    changed = SITE["http://a.test/tides"].replace("least", "smallest")
    store(server, connect(max_age=0), {"http://a.test/tides": changed})
    moved = connect(model=model.rename(tmp_path / "moved"))
    moved.ask("diet")
    moved.prune()
    moved.ask("diet")
    assert len(encoded) == 6 and "smallest" in encoded[-1]
    other = connect(model=write_model(tmp_path / "other", "shell carapace", "sea", "moon"))
    assert links(other, "carapace") == ["http://a.test/crabs#moult"] and len(encoded) == 11
    other.forget("a.test")
    assert other.execute("SELECT count(*) FROM squeal_vector").fetchone() == (0,)


def test_a_question_embeds_only_a_few_and_first_those_with_its_words(shore, encoded, monkeypatch):
    monkeypatch.setattr(answering, "_EMBEDDED_FOR_A_QUESTION", 2)
    assert "squeal index embeds them all" in notices(shore, "quarters")
    assert len(encoded) == 2 and "quarters" in encoded[0]
    shore.ask("range")
    assert notices(shore, "range") == "" and len(encoded) == 5


def test_an_interrupted_index_goes_on(shore, encoded, monkeypatch):
    class Interrupting(Listener):
        def status(self, text):
            if text.startswith("embedded 2 of 5"):
                shore.cancel()

    monkeypatch.setattr(answering, "_EMBEDDED_AT_ONCE", 2)
    monkeypatch.setattr(embedder, "_BATCH", 2)
    with pytest.raises(squeal.Cancelled):
        shore.index(listener=Interrupting())
    assert len(encoded) == 2
    assert shore.index()[0].embedded == 5 and len(encoded) == 5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "onnx/model.onnx").unlink(), "lacks onnx/model.onnx"),
        (lambda folder: (folder / "onnx/model.onnx").write_text("version https://git-lfs"), "cannot use the model in"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "cannot use the model in"),
        (lambda folder: folder.rename(folder.with_name("gone")), "is neither a folder nor a name on the hub"),
    ],
)
def test_a_bad_folder_is_an_error_that_names_the_cause(shore, model, damage, message):
    damage(model)
    with pytest.raises(squeal.DataError, match=message):
        shore.ask("diet")


def test_without_the_extra_only_a_chosen_model_is_an_error(monkeypatch):
    assert source.model_name(None) == "Xenova/all-MiniLM-L6-v2"
    monkeypatch.setattr(source, "find_spec", lambda name: None)
    assert source.model_name(None) is None
    with pytest.raises(squeal.NotSupportedError, match="embeddings extra"):
        source.model_name("a/b")


@pytest.fixture
def hub(model):
    """A stand-in for the hub, which has the model under the name sea/tiny."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.paths.append(self.path)
            name, _, file = self.path.partition("/resolve/main/")
            found = name == "/sea/tiny" and (model / file).is_file()
            body = (model / file).read_bytes() if found else b""
            self.send_response(503 if server.is_down else 200 if found else 404)
            if not (found or server.is_down):
                self.send_header("X-Error-Code", "EntryNotFound" if name == "/sea/tiny" else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.is_down = [], False
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def ask(shore, hub, tmp_path):
    """Runs the command in a process of its own, since the hub's client reads its variables once."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    variables |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "cache")}

    def run(*options, model="sea/tiny"):
        command = [sys.executable, "-m", "squeal", "ask", "diet moon", "--db", tmp_path / "web.db", "--model", model]
        return subprocess.run([*command, *options], env=variables, capture_output=True, text=True)

    return run


def test_the_model_is_downloaded_once_and_never_offline(ask, hub):
    offline = ask("--offline")
    assert "#spring" in offline.stdout and "#food" not in offline.stdout and hub.paths == []
    assert "going by words alone: the model sea/tiny is not downloaded yet" in offline.stderr
    first = ask()
    assert "#food" in first.stdout and "downloaded the model sea/tiny" in first.stderr
    hub.paths.clear()
    again = ask()
    assert again.stdout == first.stdout and "download" not in again.stderr and hub.paths == []


def test_an_unknown_model_is_an_error(ask):
    done = ask(model="sea/none")
    assert done.returncode == 2 and "the hub has no public model of that name" in done.stderr


def test_while_the_hub_is_down_words_answer(ask, hub):
    hub.is_down = True
    done = ask()
    assert done.returncode == 0 and "#spring" in done.stdout and "could not be downloaded" in done.stderr


@pytest.mark.system
def test_the_default_model_knows_what_words_mean(server, connect):
    web = connect(model=default_model())
    body = section("a", "Pets", "Kittens need warm milk.") + section("b", "Cars", "Check the engine's oil monthly.")
    store(server, web, {"http://a.test/": page("Notes", body)})
    assert links(web, "feeding a young cat") == ["http://a.test/#a"]
    assert links(web, "automobile maintenance") == ["http://a.test/#b"]


@pytest.mark.system
def test_the_default_model_leaves_other_languages_to_words(server, connect, encoded):
    web = connect(model=default_model())
    store(server, web, {"http://a.test/": page("猫", section("a", "食事", "子猫には温かいミルクが必要です。"), "ja")})
    assert links(web, "子猫のミルク") == ["http://a.test/#a"]
    store(server, web, {"http://b.test/": page("Cats", section("b", "Food", "Kittens need warm milk."))})
    assert "the model reads only English" in notices(web, "子猫のミルク") and encoded == []
    assert web.index()[0][1:3] == (2, 1)
