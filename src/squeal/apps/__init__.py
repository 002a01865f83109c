"""The tools that rest on the relations."""

from squeal.apps.health import HEALTH
from squeal.apps.moved import MOVED
from squeal.relations import RELATIONS as BUILT_IN

RELATIONS = (*BUILT_IN, HEALTH, MOVED)
