"""The built-in tables, a file each."""

from squeal.relations.link import LINK
from squeal.relations.page import PAGE
from squeal.relations.page_version import PAGE_VERSION
from squeal.relations.redirect import REDIRECT
from squeal.relations.resource import RESOURCE
from squeal.relations.urls import URLS
from squeal.relations.valstring import VALSTRING

RELATIONS = (PAGE, LINK, REDIRECT, RESOURCE, PAGE_VERSION, URLS, VALSTRING)
