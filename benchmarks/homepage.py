"""How often the first answer is the right home page, on four universities of 1997.

python -m benchmarks.homepage WEBS [--store FILE] [--misses]
"""

import argparse
import json
import random
import re
import shutil
import tempfile
import time
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command
from squeal.urls import normalize

FIRST = "SELECT name, url FROM homepage WHERE rank = 1 AND name IN (SELECT value FROM json_each(?)) "
FIRST += "AND method = ? AND without = ?"
RUNS = [
    ("thesis", ""),
    ("thesis", "title"),
    ("default", ""),
    ("default", "title"),
    ("default", "title heading text metadata"),
    ("default", "anchor"),
]
FORMS = {"Family, Given": "{2}, {0}", "G. Family": "{0[0]}. {2}"}


def plain(url):
    return re.sub(r"/(?:(?:index|home|welcome)\.html)?$", "", normalize(url), flags=re.IGNORECASE)


def first_answers(web, names, method="default", without=""):
    return dict(web.execute(FIRST, (json.dumps(names), method, without)).fetchall())


def shortest_titles(web, names):
    titles = web.execute("SELECT title, url FROM page WHERE title NOT NULL ORDER BY length(title), url").fetchall()
    found = {name: next((url for title, url in titles if name.lower() in title.lower()), None) for name in names}
    return {name: url for name, url in found.items() if url}


def strangers(names):
    """One person's given name with another's family name. Hardly any of these people exist."""
    families = [name.split()[-1] for name in names]
    random.Random(0).shuffle(families)
    return sorted({f"{name.split()[0]} {family}" for name, family in zip(names, families, strict=True)} - set(names))


def show_row(label, key, answers, show_misses):
    right = [name in answers and plain(answers[name]) in wanted for name, wanted in key]
    shares = [sum(part) / len(part) for part in (right, right[::2], right[1::2])] + [len(answers) / len(key)]
    print(f"| {label} | " + " | ".join(f"{share:.3f}" for share in shares) + " |", flush=True)
    for (name, wanted), is_right in zip(key[::2], right[::2], strict=True) if show_misses else ():
        if not is_right:
            print(f"    {name}: {answers.get(name)}, not {' or '.join(wanted)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("--store", type=Path, help="a store that campus.warc.gz was imported into; it is copied")
    parser.add_argument("--misses", action="store_true", help="list those of the even cases")
    arguments = parser.parse_args()
    cases = map(json.loads, (arguments.webs / "campus.homepages.jsonl").read_text().splitlines())
    key = [(case["name"], set(map(plain, case["urls"]))) for case in cases]
    names = [name for name, _ in key]
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "campus.db")
        if arguments.store:
            shutil.copy(arguments.store, store)
        else:
            command(SQUEAL, "import", arguments.webs / "campus.warc.gz", "--db", store, "--offline")()
        with squeal.connect(store, offline=True, helpers="local") as web:
            unknown = strangers(names)
            for state in ("building the index", "again"):
                began = time.perf_counter()
                answers = first_answers(web, (names + unknown)[:500])
                print(f"500 names, {state}: {time.perf_counter() - began:.1f} s")
            print(f"made-up names answered: {len(first_answers(web, unknown))} of {len(unknown)}\n")
            print("| method | first right | even cases | odd cases | answered |\n|---|---|---|---|---|")
            show_row("the shortest title that holds the name", key, shortest_titles(web, names), False)
            for method, without in RUNS:
                answers = first_answers(web, names, method, without)
                label = f"`{method}`" + f", without {without}" * bool(without)
                show_row(label, key, answers, arguments.misses and (method, without) == ("default", ""))
            for label, form in FORMS.items():
                asked = {name: form.format(*name.rpartition(" ")) for name in names}
                answers = first_answers(web, list(asked.values()))
                answers = {name: answers[typed] for name, typed in asked.items() if typed in answers}
                show_row(f'`default`, asked as "{label}"', key, answers, False)


if __name__ == "__main__":
    main()
