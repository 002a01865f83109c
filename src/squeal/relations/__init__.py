"""The built-in tables, a file each."""

from squeal.relations.att import ATT
from squeal.relations.bookmark import BOOKMARK
from squeal.relations.cell import CELL
from squeal.relations.element import ELEMENT
from squeal.relations.header import HEADER
from squeal.relations.hits import HITS
from squeal.relations.link import LINK
from squeal.relations.lists import LIST
from squeal.relations.metadata import METADATA
from squeal.relations.near_duplicate import NEAR_DUPLICATE
from squeal.relations.page import PAGE
from squeal.relations.page_version import PAGE_VERSION
from squeal.relations.pagerank import PAGERANK
from squeal.relations.parse import PARSE
from squeal.relations.rcontains import RCONTAINS
from squeal.relations.redirect import REDIRECT
from squeal.relations.relevance import RELEVANCE
from squeal.relations.resource import RESOURCE
from squeal.relations.rlink import RLINK
from squeal.relations.sitemap import SITEMAP
from squeal.relations.snapshot import SNAPSHOT
from squeal.relations.spam_signal import SPAM_SIGNAL
from squeal.relations.tag import TAG
from squeal.relations.urls import URLS
from squeal.relations.valstring import VALSTRING

RELATIONS = (
    PAGE,
    LINK,
    REDIRECT,
    RESOURCE,
    ELEMENT,
    CELL,
    METADATA,
    SITEMAP,
    TAG,
    ATT,
    HEADER,
    LIST,
    PARSE,
    RCONTAINS,
    RLINK,
    SNAPSHOT,
    PAGE_VERSION,
    PAGERANK,
    HITS,
    SPAM_SIGNAL,
    RELEVANCE,
    NEAR_DUPLICATE,
    BOOKMARK,
    URLS,
    VALSTRING,
)
