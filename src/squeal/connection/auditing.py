"""Finding the faults of a site."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from squeal.apps.audit.records import MAX_PAGES, Audit, AuditRule, Options
from squeal.connection.arguments import PathLike, Paths, Texts, listed, listed_paths
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.language.listener import Listener
from squeal.urls import web_url

_SCOPE = Arg("crawl under the start page's folder, on its host, or in its domain", choices=("dir", "host", "site"))


class AuditMethods(BaseConnection):
    @operation()
    def audit(
        self,
        url: Annotated[str, Arg("the start page")],
        *,
        report: Annotated[PathLike | None, Arg("also write a page with charts and what changed", "FILE.html")] = None,
        external: Annotated[bool, Arg("do not check links to other sites, or files that come from them")] = True,
        scope: Annotated[str, _SCOPE] = "dir",
        exclude: Annotated[Texts, Arg("neither crawl nor check a URL in which this occurs", "REGEX")] = (),
        max_pages: Annotated[int, Arg("crawl at most this many", least=1)] = MAX_PAGES,
        rules: Annotated[Paths, Arg("add the .sql files there; each replaces a rule of its name", "FOLDER")] = (),
        only: Annotated[Texts, Arg("run just these rules", "RULE")] = (),
        skip: Annotated[Texts, Arg("turn these rules off", "RULE")] = (),
        listener: Listener | None = None,
    ) -> Audit:
        """Crawl a site and find its faults, by rules that are short SQL files."""
        from squeal.apps.audit.auditor import audit
        from squeal.apps.audit.report import render
        from squeal.apps.export.destination import replacing

        site, chosen = web_url(url), self.audit_rules(rules, only=only, skip=skip)
        options = Options(scope, listed(exclude), external, max_pages)
        # The report is opened first, so that a wrong path does not cost a whole crawl.
        with replacing(Path(report), self._store.path) if report else nullcontext() as file:
            result = self._perform(
                lambda context: audit(self._engine, context, site, chosen, options),
                listener,
                written=[url],
                may_be_partial=True,
            )
            if file:
                file.write(render(result).encode(errors="replace"))
        return result

    @staticmethod
    def audit_rules(rules: Paths = (), *, only: Texts = (), skip: Texts = ()) -> list[AuditRule]:
        """Return the rules that `audit` would run, given the same arguments."""
        from squeal.apps.audit.rulebook import chosen_rules

        return chosen_rules(map(Path, listed_paths(rules)), listed(only), listed(skip))
