"""The examples of the manual run, page by page and in order, on a small web that has the sites which they name.

test_docs.py and test_recipes.py run those of the other pages, and check what they give.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import squeal
from squeal.cli.app import make_parser
from tests.cluster import ON_SPARK
from tests.cluster.archives import response
from tests.test_docs import PAGES

ELSEWHERE = {"recipes", "tutorial", "extracting", "queries", "internals", "python", "helpers"}
MARKS = {"access": [pytest.mark.system], "cluster": ON_SPARK}
# These never end, wait for a person or download from the Web. Only their arguments are checked.
NOT_RUN = re.compile(r"^(?:serve|login|bookmarks watch|peer (?!.*--preview))|--browser|wat\.paths|^bookmarks import$")

SEA = "Sea otters are marine mammals that dive for urchins in the kelp, and you can restore a backup of the count."
LAMPS = {"Anglepoise": 90, "Arc": 240, "Banker": 55, "Torch": 12}
LISTING = "".join(
    f'<li class="lamp"><h3 class="name"><a href="/lamps/{name.lower()}">{name}</a></h3><b class="price">${price}</b>'
    for name, price in LAMPS.items()
)
NAMES = ["otters", "seals", "terns", "rivers", "holts", "docs/", *(f"coast/{n}" for n in range(12))]
MENU = "".join(f'<li><a href="http://example.org/{name}">{name}</a>' for name in NAMES)
WEB = {
    **{f"http://example.org/{name}": f"<title>{name}</title><p>{SEA} On {name}.<ul>{MENU}</ul>" for name in NAMES},
    "http://example.org/otters": f"<title>otters</title><p>{SEA} On seals and terns.<ul>{MENU}</ul>",
    **{f"http://{host}/": f"<title>Home</title><ul>{MENU}</ul>" for host in ("example.org", "docs.example")},
    **{f"http://{host}.example.org/": "<title>Inside</title>" for host in ("wiki", "api")},
    **{f"http://shop.example/{path}": f"<title>Lamps</title><ul>{LISTING}</ul>" for path in ("", "lamps")},
    **{
        f"http://shop.example/lamps/{name.lower()}": f"<h1>{name}</h1><dl><dt>Maker<dd>Lumen Ltd<dt>Watts<dd>40</dl>"
        for name in LAMPS
    },
    "http://stats.example/": "<table><tr><th>Town<th>People<tr><td>Alby<td>1,250<tr><td>Bry<td>80</table>",
    "http://example.net/seals": f"<title>Seals</title><p>{SEA}",
}
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Recipes</H3><DL>
<DT><A HREF="http://example.org/{}">One</A><DT><A HREF="http://example.org/terns">Two</A></DL></DL>"""
FILES = {
    "README.md": "[a](docs/a.md)",
    "docs/a.md": "[home](http://example.org/)",
    "bookmarks.html": BOOKMARKS.format("seals"),
    "theirs.html": BOOKMARKS.format("otters"),
    "redirects.csv": "old_url\nexample.org/otters\n",
    "people.csv": "name,field\nAda Byron,mathematics\n",
    "cookies.txt": "wiki.example.org\tFALSE\t/\tFALSE\t0\tsession\tabcdefgh\n",
    # It stands for both files of that name: one of categories, and one of topics.
    "topics.csv": "url,category,topic,seeds,targets\n"
    + "".join(f"example.org/{name},Sea/{name},{name},example.org,example.org/{name}\n" for name in NAMES[:3]),
    "topics.jsonl": json.dumps({"topic": "otters", "seeds": ["example.org/rivers"], "targets": ["example.org/holts"]}),
}


@pytest.fixture
def prepared(cli, server, monkeypatch):
    """Fills the Web and the folder, and gives a store that has been in use."""
    demo = Path(squeal.__file__).parent / "cli/demo/web"
    for path in demo.rglob("*.html"):
        server.pages[f"http://{path.relative_to(demo).as_posix()}".removesuffix("index.html")] = path.read_text()
    server.pages |= WEB
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    for number in (1, 2):
        Path(f"crawl-{number}.warc.gz").write_bytes(response(f"http://example.org/old/{number}", f"<p>{SEA}"))
    monkeypatch.setenv("TOKEN", "abcdefgh")
    monkeypatch.setenv("SQUEAL_PEER_KEY", cli("peer", "key")[1].strip())
    Path("shore.html").write_text(BOOKMARKS.replace("example.org/{}", "tides.test/guide/crabs.html"))
    assert cli("bookmarks", "import", "shore.html")[0] == cli("crawl", "example.org")[0] == 0


@pytest.fixture
def with_peer(prepared, tmp_path, monkeypatch):
    command = [sys.executable, "-m", "squeal", "peer", "--share", "example.org", "--port", "0", "--offline"]
    shutil.copy(tmp_path / "web.db", tmp_path / "theirs.db")
    with subprocess.Popen([*command, "--db", "theirs.db"], stdout=subprocess.PIPE, text=True) as peer:
        monkeypatch.setenv("SQUEAL_PEERS", peer.stdout.readline().strip())
        monkeypatch.setenv("SQUEAL_HELPERS", "local,peers")
        yield
        peer.terminate()


def examples(page):
    """Yield the language and the text of each block. The test's proxy cannot tunnel, so they ask for plain HTTP."""
    text = page.read_text().replace("https://", "http://")
    yield from re.findall(
        r"^```(sh|console|sql|python|)\n(.*?)^```\n",
        re.sub(r"```(?:json|toml|nginx)\n.*?```", "", text, flags=re.S),
        re.S | re.M,
    )


def commands(block):
    for line in re.findall(r"""^(?:\$ )?squeal ((?:[^\n"'#>|]|"[^"]*"|'[^']*')*)""", block, re.M):
        yield [
            match
            for word in shlex.split(line)
            for match in ("*" in word and " " not in word and map(str, Path().glob(word))) or [word]
        ]


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=MARKS.get(page.stem, ()))
        for page in PAGES
        if page.stem not in ELSEWHERE and page.parent.name != "methods" and any(examples(page))
    ],
)
def test_the_examples_run(page, prepared, cli, web, request):
    if page.stem == "cluster":
        request.getfixturevalue("spark")
    if page.stem == "peers":
        request.getfixturevalue("with_peer")
    for language, block in examples(page):
        if language == "python":
            exec(block, {"web": web})
        elif language == "sql":
            status, _, err = cli("query", block.replace(":site", "'example.org'"))
            assert status == 0, (block, err)
        for words in commands(block):
            make_parser(words).parse_args(words)
            if not NOT_RUN.search(" ".join(words)):
                status, _, err = cli(*words)
                assert status in (0, 1), (words, err)  # 1 says that something is broken, or was not found
