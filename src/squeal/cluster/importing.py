"""Import archives into a lake, committing a group of files at a time, so that a long import can go on after a stop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from squeal.apps.archives.importing import CLOCK_ERROR
from squeal.apps.archives.redirects import NO_TARGET
from squeal.cluster import redirects, responses, storing
from squeal.cluster.import_task import ImportTask
from squeal.cluster.lake import Lake, ddl, filled
from squeal.cluster.sql.values import quoted
from squeal.pages.job import Job
from squeal.store.database import now

_FILES_FOR_EACH_CORE = 16  # in one commit
_FEWEST_FILES = 128  # executors may still be joining


@dataclass
class LakeImport:
    files: int = 0  # that were read
    known_files: int = 0  # that an earlier import had read
    pages: int = 0  # that are new, or newer than the lake's
    links: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # records, by reason
    unread: dict[str, str] = field(default_factory=dict)  # file -> why


def import_archives(lake: Lake, job: Job, sources: Mapping[str, str]) -> LakeImport:
    known = lake.log.sources()
    new = [source for source, identity in sources.items() if identity not in known]
    result = LakeImport(known_files=len(sources) - len(new))
    while new:
        job.check_cancelled()
        size = max(_FEWEST_FILES, _FILES_FOR_EACH_CORE * lake.spark.sparkContext.defaultParallelism)
        with lake.opened(may_be_new=True):
            _import_group(lake, job, new[:size], sources, result)
        del new[:size]
    job.state.failures += [f"{source}: {why}" for source, why in result.unread.items()]
    return result


def _import_group(
    lake: Lake, job: Job, group: Sequence[str], identities: Mapping[str, str], result: LakeImport
) -> None:
    names = lake.spark.range(0, len(group), 1, len(group))  # a task for each file
    files = names.selectExpr(f"get(array({', '.join(map(quoted, group))}), CAST(id AS INT)) AS source")
    found, _ = lake.keep(files.mapInArrow(ImportTask(job.settings, now() + CLOCK_ERROR), ddl(responses.COLUMNS)))
    for skipped, count, unread, error in lake.rows(
        f"SELECT skipped, count, unread, error FROM {found} WHERE id IS NULL"
    ):
        if unread:
            result.unread[unread] = error
        else:
            result.skipped[skipped] += count

    def missing(targets: str) -> str:
        given = {"id": "concat('missing ', url)", "url": "url", "final_url": "url", "at": "''", "verdict": "'error'"}
        given |= {"error": quoted(NO_TARGET), "is_asked": "false", "is_stored": "true"}
        return lake.view(f"SELECT {filled(responses.COLUMNS, given)} FROM {targets}")

    outcomes = redirects.follow_redirects(lake, found, "true", missing)
    with lake.writing() as write:
        written = storing.write_pages(lake, write, outcomes, followed=True)
        write.commit.sources = [identities[source] for source in group if source not in result.unread]
    result.files += len(write.commit.sources)
    result.pages += written.pages
    result.links += written.links
    job.tally.fetched += written.pages
