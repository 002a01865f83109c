"""Finding things on the Web: broken links, pages that moved, similar pages and home pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from squeal.apps import homepage, moved, similar
from squeal.apps.check import generators
from squeal.apps.homepage import HomePage
from squeal.apps.moved import Move, MoveFinding
from squeal.apps.similar import SimilarPage
from squeal.connection.arguments import (
    MIN_CONFIDENCE,
    Limit,
    MinConfidence,
    PathLike,
    Paths,
    Texts,
    listed,
    listed_paths,
    optional_path,
)
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.permissions import Permission
from squeal.relations.relation import Context
from squeal.urls import is_http, web_url

if TYPE_CHECKING:
    from squeal.apps.check.records import CheckResult

_Title = Annotated[str | None, Arg("the page's title, or words from it", "WORDS")]
_Technique = Annotated[
    str | None, Arg("use one technique alone (default: all together)", choices=(moved.DEFAULT, *moved.METHODS))
]
_Generator = Annotated[str | None, Arg("recognise only this site generator, or none", choices=generators.CHOICES)]
_WITHOUT = Arg(
    f"leave out a page, a host or a kind of evidence ({', '.join(homepage.KINDS)}); may be repeated", "SOURCE"
)


class FindingMethods(BaseConnection):
    @operation(needs=())  # files are refused below, since a target may be a URL
    def check(
        self,
        targets: Annotated[Paths, Arg("files, folders, or sites to crawl under the URL's folder", "PATH-OR-URL")],
        *,
        root: Annotated[PathLike | None, Arg("where links that begin with / lead from", "FOLDER")] = None,
        generator: _Generator = None,
        ignore: Annotated[Texts, Arg("check no link in which this occurs", "REGEX")] = (),
        baseline: Annotated[PathLike | None, Arg("known failures, which do not fail the check")] = None,
        update_baseline: Annotated[bool, Arg("write the present failures to the baseline")] = False,
        fix: Annotated[bool, Arg("find new addresses, and print a patch for the files")] = False,
        write: Annotated[bool, Arg("with --fix: apply the patch")] = False,
        min_confidence: MinConfidence = MIN_CONFIDENCE,
        max_pages: Annotated[int, Arg("of a site")] = 20_000,
        listener: Listener | None = None,
    ) -> CheckResult:
        """Find the broken links of a site or of files, and repair them."""
        from squeal.apps.check.checker import Checker
        from squeal.apps.check.records import Options

        options = Options(
            root=optional_path(root),
            ignore=listed(ignore),
            baseline=optional_path(baseline),
            update_baseline=update_baseline,
            fix=fix,
            write=write,
            min_confidence=min_confidence,
            max_pages=max_pages,
            generator=generator,
        )
        given = listed_paths(targets)
        sites = [target for target in given if is_http(target)]
        if Permission.FILES in self.settings.denied and (sites != given or root or baseline or write):
            raise Permission.FILES.refusal("only a URL that begins with http:// or https:// may be checked, not files")
        return self._perform(
            lambda context: Checker(context, given, options).run(), listener, written=sites, may_be_partial=True
        )

    @operation()
    def moved(
        self, url: str, hint: _Title = None, method: _Technique = None, *, listener: Listener | None = None
    ) -> list[Move]:
        """List where a page is now, best first. The list is empty if the URL works, or the evidence is not clear."""
        from squeal.apps.moved.finder import find_moved, with_asked_fragment
        from squeal.apps.moved.triage import refetch

        old_url = web_url(url)

        def work(context: Context) -> list[Move]:
            refetch(context, [old_url])
            moves = find_moved(context, [old_url], {old_url: hint or ""}, method)[old_url]
            return [with_asked_fragment(context, move, url) for move in moves]

        return self._perform(work, listener, written=[url])

    @operation(progress="looking")
    def trace_moves(
        self,
        urls: Annotated[Sequence[str], Arg("an address that no longer works", "URL")],
        hint: _Title = None,
        method: _Technique = None,
        *,
        listener: Listener | None = None,
    ) -> list[MoveFinding]:
        """Find the new addresses of dead URLs.

        Where there is no answer, the finding says why and gives an archived copy.
        """
        from squeal.apps.moved.finder import trace, with_asked_fragment
        from squeal.apps.moved.triage import refetch

        typed = listed(urls)
        wanted = list(map(web_url, typed))

        def work(context: Context) -> list[MoveFinding]:
            refetch(context, wanted)
            as_typed = dict(zip(wanted, typed, strict=True))
            return [
                one._replace(moves=[with_asked_fragment(context, move, as_typed[one.old_url]) for move in one.moves])
                for one in trace(context, wanted, dict.fromkeys(wanted, hint or ""), method)
            ]

        return self._perform(work, listener, written=typed)

    @operation(route=True, progress="comparing")
    def similar(
        self,
        urls: Annotated[str | Sequence[str], Arg("a seed; several are taken together", "URL")],
        method: Annotated[str | None, Arg("the default mixes links and text", choices=similar.METHODS)] = None,
        *,
        limit: Limit = 10,
        keyword: Annotated[str | None, Arg("only pages whose text has these words, in this order", "WORDS")] = None,
        by_host: Annotated[bool, Arg("show hosts, with the sum of their pages' scores")] = False,
        link_back: Annotated[bool, Arg("only pages that link to a seed")] = False,
        other_sites: Annotated[bool, Arg("leave out the seeds' own sites")] = False,
        listener: Listener | None = None,
    ) -> list[SimilarPage]:
        """Find pages like the given ones, best first."""
        from squeal.apps.similar.finder import similar_to_all

        typed = listed(urls)
        seed_urls = list(dict.fromkeys(map(web_url, typed)))
        if not seed_urls:
            raise ProgrammingError("similar needs at least one URL")
        variations = similar.Variations(keyword, by_host, link_back, other_sites)
        return self._perform(
            lambda context: similar_to_all(context, seed_urls, method, variations, limit), listener, written=typed
        )

    @operation(route=True, columns=("rank", "url", "score", "reason"), progress="looking")
    def homepage(
        self,
        name: Annotated[str, Arg("of one person or organisation", words=True)],
        hint: Annotated[str | None, Arg("what tells namesakes apart, such as a place or a subject", "WORDS")] = None,
        method: Annotated[str | None, Arg("thesis has the points of 1998", choices=homepage.METHODS)] = None,
        *,
        without: Annotated[str | Sequence[str], _WITHOUT] = (),
        listener: Listener | None = None,
    ) -> list[HomePage]:
        """Find the home page of a person or an organisation.

        The best comes first, and the list is empty if none is found. For many names, join the `homepage` table.
        """
        from squeal.apps.homepage.finder import find_home_page

        question = homepage.Question(name, hint)
        return self._perform(
            lambda context: find_home_page(context, question, method, without), listener, written=listed(without)
        )
