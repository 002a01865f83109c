"""Check a small project in which each line that should be reported ends in BROKEN or UNKNOWN."""

import re
from contextlib import chdir
from pathlib import Path
from textwrap import dedent

from squeal.apps.check.records import BROKEN


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).removeprefix("\n"), newline="")


def check_marked(connect, folder, files):
    write(folder, files)
    with chdir(folder):
        result = connect(offline=True).check([Path()])
    marked = {
        (name, number, mark[0])
        for name in files
        for number, line in enumerate((folder / name).read_text().split("\n"), 1)
        if (mark := re.search("(BROKEN|UNKNOWN)$", line))
    }
    found = {(each.source, each.line, "BROKEN" if each.verdict in BROKEN else "UNKNOWN") for each in result.findings}
    assert found == marked, f"not marked: {found - marked}; not found: {marked - found}"
    assert result.links
    return result


def repaired(connect, folder, files, name):
    """Return the text of a file after the repairs."""
    write(folder, files)
    with chdir(folder):
        connect(offline=True).check([Path()], fix=True, write=True)
    return (folder / name).read_bytes().decode()
