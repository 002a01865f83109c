"""Propose a new link for a broken one to a file, and verify it by the rules that found the old one broken."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import quote, unquote

from squeal.apps.check.files import Files, file_at
from squeal.apps.check.generators.base import Generator
from squeal.apps.check.records import Missing, Resolved, Target
from squeal.apps.check.references import path_and_fragment
from squeal.apps.check.repairs.clues import LIKELY, POSSIBLE, page_of
from squeal.apps.check.repairs.locator import Locator
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence

WITHOUT_THE_FRAGMENT = 0.5  # a confidence
_SIMILAR_FRAGMENTS = 0.8  # difflib's ratio


class Proposals:
    def __init__(self, files: Files, resolved: Sequence[Resolved], notice: Callable[[str], None]) -> None:
        self._files = files
        self._locator = Locator(files, resolved, notice)

    def added_to(
        self, problem: Diagnosis, generator: Generator, page: Path, link: Occurrence, to: Target | Missing
    ) -> Diagnosis:
        """Add the new reference as `new_address`. It has a fragment only if that is to change."""
        if problem.verdict == "missing_file":
            return self._for_file(problem, generator, page, link, to)
        if problem.verdict == "missing_fragment" and (file := file_at(Path(to.address))):
            return self._for_fragment(problem, generator, page, link, file, unquote(to.fragment))
        return problem

    def _for_file(
        self, problem: Diagnosis, generator: Generator, page: Path, link: Occurrence, to: Target | Missing
    ) -> Diagnosis:
        guess = self._locator.find(Path(to.address), page, path_and_fragment(link.reference)[0], to.fragment)
        if not guess or (guess.path == page and not to.fragment and guess.confidence < 1):
            return problem
        if not (verified := self._verified(generator, page, link, guess.path)):
            return problem
        reference, has_fragment = verified
        why = guess.why if has_fragment else f"{guess.why}, but the fragment is not found there".lstrip(", ")
        confidence = guess.confidence if has_fragment else WITHOUT_THE_FRAGMENT
        if not generator.can_verify(page, link):
            confidence = min(confidence, LIKELY)
        return Diagnosis(problem.verdict, "; ".join(filter(None, (problem.reason, why))), reference, confidence)

    def _for_fragment(
        self, problem: Diagnosis, generator: Generator, page: Path, link: Occurrence, file: Path, fragment: str
    ) -> Diagnosis:
        """Offer a similar anchor, or the one other page that has this one. Neither is sure."""
        anchors = sorted(generator.scanned(file).targets or ()) if generator.owns(file) else []
        if "#" in link.reference and (similar := get_close_matches(fragment, anchors, 1, _SIMILAR_FRAGMENTS)):
            reference = f"{link.reference.strip().partition('#')[0]}#{quote(similar[0], safe=':')}"
            return Diagnosis(problem.verdict, f"{problem.reason}; one has a similar name", reference, POSSIBLE)
        holders = self._locator.clues.with_anchors({fragment})
        if len(holders) == 1 and (verified := self._verified(generator, page, link, holders.pop())) and verified[1]:
            return Diagnosis(problem.verdict, f"{problem.reason}; another page has it", verified[0], POSSIBLE)
        return problem

    def _verified(self, generator: Generator, page: Path, link: Occurrence, target: Path) -> tuple[str, bool] | None:
        """Return a reference that leads to the target, and whether the link's fragment is surely there."""
        if not (reference := generator.spell(page, link, target)):
            return None
        whole = reference + "".join(link.reference.strip().partition("#")[1:])
        to = generator.resolve(page, link._replace(reference=whole))
        if not (isinstance(to, Target) and to.is_file and page_of(Path(to.address)) == page_of(target)):
            return None
        if self._files.problem(generator, to._replace(fragment="")):
            return None
        return reference, not self._files.problem(generator, to)
