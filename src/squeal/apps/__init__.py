"""The tools that rest on the relations."""

from squeal.apps.ask import PASSAGE
from squeal.apps.audit.relations import AUDIT
from squeal.apps.health import HEALTH
from squeal.apps.homepage import HOMEPAGE
from squeal.apps.moved import MOVED, SUCCESSOR
from squeal.apps.recommend import RECOMMENDATION
from squeal.apps.similar import SIMILAR
from squeal.apps.watch import WATCH, WATCH_CHANGE
from squeal.relations import RELATIONS as BUILT_IN

RELATIONS = (
    *BUILT_IN,
    PASSAGE,
    SIMILAR,
    HOMEPAGE,
    HEALTH,
    MOVED,
    SUCCESSOR,
    RECOMMENDATION,
    WATCH,
    WATCH_CHANGE,
    *AUDIT,
)
