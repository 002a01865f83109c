"""The types that a connection's methods give. Import them from here: their own modules may move."""

from squeal.apps.archives.importing import ImportedArchive
from squeal.apps.ask import Answer, Indexed
from squeal.apps.audit.records import Audit, AuditFinding, AuditRule
from squeal.apps.bookmarks import (
    BookmarkCheck,
    BookmarkFile,
    BookmarkFinding,
    ExportedBookmarks,
    ImportedBookmarks,
    SavedBookmark,
)
from squeal.apps.check.records import CheckResult, LinkFinding
from squeal.apps.diff import Change, Diff, FieldChange, PageDiff
from squeal.apps.export.destination import Exported
from squeal.apps.extracting import Extracted, PageTable
from squeal.apps.homepage import HomePage, Reason
from squeal.apps.moved import Move, MoveFinding
from squeal.apps.peers import Peer
from squeal.apps.rank import RankedPage
from squeal.apps.reading import PageMarkdown
from squeal.apps.recommend.nightly import Night
from squeal.apps.redirects import RedirectMap
from squeal.apps.search import SearchResult
from squeal.apps.similar import SimilarPage
from squeal.apps.studies.crawlers import CrawlerPoint
from squeal.apps.studies.growth import DegreePoint, Growth, ModelFit, SimilarityBin
from squeal.apps.studies.locality.study import Figure, Locality
from squeal.apps.studies.peers import PeerPoint
from squeal.apps.watch.comparing import RowChange
from squeal.apps.watch.run import WatchCycle, WatchRun
from squeal.crawl.summary import CrawlSummary, ScoredPage, TopicalSummary
from squeal.document.article import ExtractedArticle, Section
from squeal.document.records import Record
from squeal.engine.importing import ImportedTable
from squeal.formats.bookmarks.profiles import BrowserProfile
from squeal.formats.redirect_maps import Redirect
from squeal.mining.mirrors import Mirror
from squeal.pages.job import Tally
from squeal.relations.entity import Entity
from squeal.store.duplicates import Duplicate
from squeal.store.housekeeping import Removed, StoreInfo
from squeal.store.recommendations import Recommendation
from squeal.store.watches import Watch

__all__ = [
    "Answer",
    "Audit",
    "AuditFinding",
    "AuditRule",
    "BookmarkCheck",
    "BookmarkFile",
    "BookmarkFinding",
    "BrowserProfile",
    "Change",
    "CheckResult",
    "CrawlSummary",
    "CrawlerPoint",
    "DegreePoint",
    "Diff",
    "Duplicate",
    "Entity",
    "Exported",
    "ExportedBookmarks",
    "Extracted",
    "ExtractedArticle",
    "FieldChange",
    "Figure",
    "Growth",
    "HomePage",
    "ImportedArchive",
    "ImportedBookmarks",
    "ImportedTable",
    "Indexed",
    "LinkFinding",
    "Locality",
    "Mirror",
    "ModelFit",
    "Move",
    "MoveFinding",
    "Night",
    "PageDiff",
    "PageMarkdown",
    "PageTable",
    "Peer",
    "PeerPoint",
    "RankedPage",
    "Reason",
    "Recommendation",
    "Record",
    "Redirect",
    "RedirectMap",
    "Removed",
    "RowChange",
    "SavedBookmark",
    "ScoredPage",
    "SearchResult",
    "Section",
    "SimilarPage",
    "SimilarityBin",
    "StoreInfo",
    "Tally",
    "TopicalSummary",
    "Watch",
    "WatchCycle",
    "WatchRun",
]
