"""How well moved pages are found on real manuals that are crawled, reorganised, and asked about the same day.

python -m benchmarks.reorganised BUILT_SITE ... [--seed N] [--crawl-again]

Of every fourteen pages, two each are moved, rewritten and merged, three are deleted, and one is new. A page that is
moved keeps its text and gets a new folder. One that is rewritten also loses its name and half of its paragraphs, and a
third of the remaining words are replaced. One that is merged loses a quarter of its paragraphs, and becomes the last
section of another page. The links to all three kinds are mended.

Of the deleted pages, one is unlinked. The links to another are diverted to a page that stays. The third gives its place
to a look-alike, which has its text with other words for those of its heading. The new page is a real one, which is left
out of the old site.
"""

import argparse
import random
import re
import string
import tempfile
from copy import deepcopy
from functools import partial
from pathlib import Path

import lxml.html

import squeal
from benchmarks.common import show
from benchmarks.moved import answers_in, ask, count, is_right
from squeal.mining.rewrites import stem_of
from tests.server import Server

SITE = "http://manual.test/"
FATES = ("moved", "rewritten", "merged", "stays", "stays") * 2 + ("unlinked", "diverted", "imitated", "new")
CONTENT = ("//article", "//*[@role='main']", "//main", "//body", "/html")
GENERATED = re.compile(r"(^|/)(404|print|toc|search|genindex|py-modindex)\b|^_")


def read(folder):
    """Each page's tree by its URL, with absolute links."""
    pages = {}
    for path in sorted(folder.rglob("*.html")):
        name = path.relative_to(folder).as_posix()
        tree = lxml.html.document_fromstring(path.read_text())
        if not GENERATED.search(name) and not tree.xpath("//meta[@http-equiv='refresh']"):
            tree.make_links_absolute(SITE + name, handle_failures="discard")
            pages[(SITE + name).removesuffix("index.html")] = tree
    by_stem = {stem_of(url): url for url in pages}
    for tree in pages.values():
        tree.rewrite_links(partial(as_served, by_stem))
    return pages


def as_served(by_stem, link):
    """The link in the page's own spelling, without the folders under which the manual was built to be served."""
    url, mark, fragment = link.partition("#")
    parts = stem_of(url).removeprefix(SITE).split("/") if url.startswith(SITE) else []
    stems = [stem_of(url), *(SITE + "/".join(parts[skipped:]) for skipped in range(1, len(parts)))] if parts else []
    return next((by_stem[stem] + mark + fragment for stem in stems if stem in by_stem), link)


def content(tree):
    return next(found[0] for path in CONTENT if (found := tree.xpath(path)))


def folder_of(url):
    return url.rstrip("/").rpartition("/")[0]


def thin_out(element, share, rng):
    for paragraph in element.xpath(".//p | .//pre"):
        if rng.random() < share:
            paragraph.drop_tree()


def reword(element, vocabulary, rng):
    def word(match):
        return rng.choice(vocabulary) if rng.random() < 1 / 3 else match[0]

    for part in element.iter("*"):
        part.text, part.tail = (text and re.sub(r"\w+", word, text) for text in (part.text, part.tail))


def imitate(page, name):
    """Make a page describe something else in the same words, as the next one from its template would."""
    words = re.findall(r"\w+", content(page).xpath(".//h1")[0].text_content())
    subject = re.compile("|".join(rf"\b{word}\b" for word in words) or "$^", re.IGNORECASE)
    for part in page.iter("*"):
        part.text, part.tail = (text and subject.sub(name, text) for text in (part.text, part.tail))


def merge(page, host, fragment):
    section = deepcopy(content(page))
    section.tag = "section"
    section.attrib.clear()
    for heading in section.xpath(".//h1 | .//h2 | .//h3 | .//h4 | .//h5"):
        heading.tag = f"h{int(heading.tag[1]) + 1}"
    section.xpath(".//h2")[0].set("id", fragment)
    content(host).append(section)


def reorganise(old, rng):
    """The new pages, and the cases. The pages that are to be new are taken out of `old`."""
    pages = deepcopy(old)
    vocabulary = re.findall(r"\w+", " ".join(content(tree).text_content() for tree in old.values()))
    changeable = [url for url, tree in old.items() if url != SITE and content(tree).xpath(".//h1")]
    rng.shuffle(changeable)
    fates = {url: FATES[n % len(FATES)] for n, url in enumerate(changeable)}
    hosts, cases = [url for url in fates if fates[url] == "stays"], {}
    for number, (url, fate) in enumerate(fates.items()):
        if fate in ("stays", "new"):
            continue
        page, new, fragment, stand_in, name = pages.pop(url), None, None, None, None
        neighbours = [host for host in hosts if folder_of(host) == folder_of(url)] or hosts
        if fate == "moved":
            new = f"{SITE}part-{number % 3}/{url.removeprefix(SITE)}"
        elif fate == "rewritten":
            new = f"{SITE}part-{number % 3}/page-{number}.html"
            thin_out(content(page), 1 / 2, rng)
            reword(content(page), vocabulary, rng)
        elif fate == "merged":
            new = rng.choice(neighbours)
            fragment = f"section-{number}"
            thin_out(content(page), 1 / 4, rng)
            merge(page, pages[new], fragment)
        elif fate == "diverted":
            stand_in = rng.choice(neighbours)
        elif fate == "imitated":
            name = "".join(rng.choices(string.ascii_lowercase, k=7))
            stand_in = f"{folder_of(url)}/{name}.html"
            imitate(page, name)
            pages[stand_in] = page
        if fate in ("moved", "rewritten"):
            pages[new] = page
        cases[url] = {"dead": url, "kind": fate, "new": new, "fragment": fragment, "stand_in": stand_in, "name": name}
    for tree in pages.values():
        mend_links(tree, cases)
    leave_out(old, {url for url in fates if fates[url] == "new"})
    return pages, list(cases.values())


def leave_out(pages, urls):
    for url in urls:
        del pages[url]
    for tree in pages.values():
        for link in tree.xpath("//a[@href]"):
            if link.get("href").partition("#")[0] in urls:
                link.drop_tag()


def mend_links(tree, cases):
    """Half of the merged pages are linked without their fragment, so that it has to be found from the text."""
    for link in tree.xpath("//a[@href]"):
        url, _, fragment = link.get("href").partition("#")
        if (case := cases.get(url)) and case["new"]:
            fragment = fragment or (case["fragment"] if len(url) % 2 else None)
            link.set("href", case["new"] + (f"#{fragment}" if fragment else ""))
        elif case and case["stand_in"]:
            link.set("href", case["stand_in"])
            if case["name"]:
                link[:], link.text = [], case["name"]
        elif case:
            link.drop_tag()


def publish(server, pages, store=None):
    server.pages = {url: lxml.html.tostring(tree) for url, tree in pages.items()}
    if store:
        with squeal.connect(store, proxy=server.url, delay=0, max_age=0) as web:
            web.crawl(list(pages), depth=0, max_pages=len(pages))


def trial(folder, seed, crawls_again):
    old = read(folder)
    new, cases = reorganise(old, random.Random(seed))
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        store = Path(scratch, "manual.db")
        publish(server, old, store)
        publish(server, new, store if crawls_again else None)
        with squeal.connect(store, proxy=server.url, delay=0, max_age=0) as web:
            web.crawl([case["dead"] for case in cases], depth=0)  # as a check of links would find them dead
        return sorted(cases, key=lambda case: FATES.index(case["kind"])), ask(store, server.url, cases)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--crawl-again", action="store_true", help="crawl the new site before asking")
    arguments = parser.parse_args()
    all_cases, all_found = [], {}
    for folder in arguments.sites:
        cases, found = trial(folder, arguments.seed, arguments.crawl_again)
        count(str(folder), cases, found)
        all_cases += [case | {"dead": (folder, case["dead"])} for case in cases]
        all_found |= {(folder, url): rows for url, rows in found.items()}
    count("all", all_cases, all_found)
    answers = answers_in(all_found)
    right = [(case["fragment"], answers[case["dead"]].fragment) for case in all_cases if is_right(case, answers)]
    merged = [(wanted, given) for wanted, given in right if wanted]
    show("  right fragments", f"{sum(wanted == given for wanted, given in merged)}/{len(merged)}")
    for fate in "unlinked", "diverted", "imitated":
        answered = [case["dead"] in answers for case in all_cases if case["kind"] == fate]
        show(f"  deleted and {fate}, but answered", f"{sum(answered)}/{len(answered)}")
    show("  wrong fragments", sum(given not in (None, wanted) for wanted, given in right))


if __name__ == "__main__":
    main()
