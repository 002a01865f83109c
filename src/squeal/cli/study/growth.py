from __future__ import annotations

import argparse

from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.cli.study.tables import add_output, show

TABLES = ("summary", "degrees", "similarities")

_PARAMETERS = {
    "psi": "in the two mixtures, the weight of what is not degree (default: 0.2 0.8)",
    "alpha": "how fast the chance of a link falls with lexical distance (default: 1.7)",
    "beta": "in copying, the share of links that go to a random page (default: 0.2 0.8)",
    "phi": "in the trade-off, the weight of lexical distance against hops (default: 0.01 1)",
    "rho": "in local-content, the lexical distance within which degree counts (default: 4 19)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    for name, meaning in _PARAMETERS.items():
        add(f"--{name}", type=float, nargs="+", action="extend", metavar="X", help=meaning)
    add("--max-pages", type=positive, default=5000, metavar="N", help="sample a larger store (default: 5000)")
    add_output(parser, TABLES)


def run(arguments: argparse.Namespace) -> int:
    names = (*_PARAMETERS, "max_pages", "random_seed", "plot")
    options = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    with connect(arguments) as web, Report(arguments) as report:
        report.status("reading the pages")
        return show(report, web.study_growth(listener=report, **options), arguments.table)
