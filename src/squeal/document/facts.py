"""TRANSITIONAL: these are in base.py."""

from squeal.document.base import Facts as Facts
from squeal.document.base import LinkRow as LinkRow
