"""Learn a query from example pages. The induction is in document/wrappers; here its rules become SQL."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.apps.extracting import Extracted
from squeal.apps.extracting.columns import conversions
from squeal.apps.extracting.queries import identifier
from squeal.apps.extracting.views import run_query, save_view
from squeal.document.wrappers.induction import Example, Fit, Value, fit, induce
from squeal.document.wrappers.places import nearest_text, places
from squeal.document.wrappers.rules import ExamplePage, Rule
from squeal.document.wrappers.selectors import BY_POSITION
from squeal.engine.engine import Engine
from squeal.errors import DataError, ProgrammingError
from squeal.pages.problems import SHELL, STILL_EMPTY
from squeal.planner.tokens import quote_name, quote_text
from squeal.relations.relation import Context
from squeal.store.renderings import is_rendered

_SIGNATURE = "-- Learned from "  # tells a view that may be learned again from one that the user wrote

_PAGES_WITH_ENTITIES = """(
  SELECT url, final_url, contents,
    (SELECT json_group_object(e.type, json(e.data)) FROM entity e WHERE e.url = p.url AND e.type NOTNULL) AS entities
  FROM page p
)"""


class Given(NamedTuple):
    """One example as the user gave it, checked."""

    url: str  # as typed
    values: dict[str, Value]


def checked_examples(examples: Iterable[Mapping[str, object]] | Mapping[str, object]) -> list[Given]:
    """Return the examples in one form, or raise an error that names what is wrong with them."""
    given = []
    for example in [examples] if isinstance(examples, Mapping) else examples:
        if not isinstance(example, Mapping) or not isinstance(url := example.get("url"), str):
            raise ProgrammingError("each example needs a url and some fields: {'url': ..., 'price': '4.50'}")
        values = {field: _checked_value(field, value) for field, value in example.items() if field != "url"}
        given.append(Given(url, values))
    fields = dict.fromkeys(field for one in given for field in one.values)
    if not fields:
        raise ProgrammingError("there is nothing to learn: give a page and a value on it, such as price=4.50")
    taken = {"url"}
    for field in fields:
        if field.lower() in taken:
            raise ProgrammingError(f"the field {field!r} has the name of another column")
        taken.add(field.lower())
    lists = {field for one in given for field, value in one.values.items() if isinstance(value, list)}
    for _, values in given:  # one value of a field that is a list elsewhere is a list of one
        values.update({field: [text] for field in lists if isinstance(text := values.get(field), str)})
    return given


def learn_view(engine: Engine, context: Context, name: str, given: Sequence[Given], partial: bool) -> Extracted:
    """Make the view, and return its rows for the examples."""
    given = [Given(urls.web_url(url, keep_route=True), values) for url, values in given]
    existing = engine.catalog.view("main", name)
    sql = _learn_query(context, given, partial)
    context.job.require_complete("no view was made")
    save_view(engine, context.job, name, sql, replace=_SIGNATURE in (existing or ""))
    if existing and not existing.endswith(sql):
        context.job.notice(f"the view {name} was learned before, and has been replaced")
    addresses = ", ".join(dict.fromkeys(quote_text(example.url) for example in given))
    return run_query(engine, context.job, f"{sql} AND url IN ({addresses})")


def number_calls(learned: Extracted) -> list[str]:
    """Return the SQL that converts each column whose examples are amounts.

    The view gives text, which to SQLite is greater than any number: `price > 100` would hold for every page.
    """
    texts = {name: [row[index] for row in learned.rows if row[index]] for index, name in enumerate(learned.columns)}
    return [call.format(identifier(name)) for name, call in conversions(texts, None, lambda _: None).items()]


def _learn_query(context: Context, given: Sequence[Given], partial: bool) -> str:
    """Return a query of `url` and each field, which ends in a WHERE clause."""
    examples = [Example(_read(context, url), values) for url, values in given]
    learned = induce(examples)
    columns = ["url"]
    for field, rules in learned.items():
        having = [
            (url, page, value)
            for (url, _), (page, values) in zip(given, examples, strict=True)
            if (value := values.get(field))
        ]
        if rules:
            for url, page, value in having:
                if doubt := _doubt(page, rules, value):
                    context.job.notice(f"{field!r} on {url} {doubt}")
            columns.append(f"{_field_sql(field, rules, having)} AS {quote_name(field)}")
        elif partial:
            context.job.notice(f"{_why_not(field, having)}; its column is null")
            columns.append(f"NULL AS {quote_name(field)}")
        else:
            raise DataError(_why_not(field, having))
    uses_entities = any(rule.language == "entity" for rules in learned.values() for rule in rules)
    return "SELECT {}\n  {}\nFROM {}\nWHERE contents IS NOT NULL".format(
        _SIGNATURE + given[0].url,
        ",\n  ".join(columns),
        _PAGES_WITH_ENTITIES if uses_entities else "page",
    )


def _checked_value(field: object, value: object) -> Value:
    if not isinstance(field, str) or not field.strip() or not field.isprintable():
        raise ProgrammingError(f"{field!r} cannot be the name of a field")
    items = [] if value is None else value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise ProgrammingError(f"the field {field!r} must be a text, a list of texts or None, not {value!r:.60}")
    texts = [text for item in items if (text := str(item).strip())]
    return texts if isinstance(value, list | tuple) else next(iter(texts), None)


def _read(context: Context, url: str) -> ExamplePage:
    context.job.check_cancelled()
    (page,) = context.fetch([url])
    if (document := context.document(page)) is None:
        raise DataError(f"cannot learn from {url}: {page.error or page.verdict}")
    if document.tree is None:
        raise DataError(f"cannot learn from {url}: it is not HTML")
    if document.facts.needs_javascript:
        context.job.report_page(url, STILL_EMPTY if is_rendered(context.store, page.document_id) else SHELL)
    return ExamplePage(document)


_Having = Sequence[tuple[str, ExamplePage, str | list[str]]]  # (URL, page, value) of each example with some field


def _doubt(page: ExamplePage, rules: Sequence[Rule], value: Value) -> str | None:
    fits = [fit(page, rule, value) for rule in rules]
    if Fit.LONGER_LIST in fits:
        return "has more items than were given, and the view gives them all"
    if Fit.FIRST_OF_SEVERAL in fits or any(BY_POSITION in rule.selector for rule in rules):
        return "is known only by its position, so check it on other pages"
    return None


def _why_not(field: str, having: _Having) -> str:
    for url, page, value in having:
        for item in [value] if isinstance(value, str) else value:
            if not places(page, item):
                nearest = nearest_text(page, item)
                hint = f"the nearest text is {nearest!r}" if nearest else "it has no text"
                return f"the value {item!r:.200} of {field!r} is not on {url}; {hint}"
    if not having:
        return f"no example gives a value for {field!r}"
    if len(having) > 1:
        return f"no selector gives the values of {field!r} on all the examples"
    if isinstance(having[0][2], list):
        return f"no selector gives just those items of {field!r}; give them in the page's order, from the first"
    return f"the value of {field!r} is on {having[0][0]}, but nothing around it tells it from other texts"


def _field_sql(field: str, rules: Sequence[Rule], having: _Having) -> str:
    pages, is_list = [page for _, page, _ in having], isinstance(having[0][2], list)
    ways = [(_list_sql if is_list else _value_sql)(rule, pages) for rule in rules]
    if len(ways) > 1:
        nothing = "'[]'" if is_list else "''"
        ways = ["coalesce({})".format(", ".join(f"nullif({way}, {nothing})" for way in ways))]
    return f"expect({ways[0]}, {quote_text(field)}, url)"


def _value_sql(rule: Rule, pages: Sequence[ExamplePage]) -> str:
    if rule.language == "entity":
        return _refined(f"CAST(entities ->> {quote_text(rule.selector)} AS TEXT)", rule, pages)
    if rule.language == "xpath" and rule.selector.endswith("text()[1]"):
        rule = rule._replace(selector=f"normalize-space({rule.selector})")
    return _refined(_call(rule.language, rule), rule, pages)


def _list_sql(rule: Rule, pages: Sequence[ExamplePage]) -> str:
    if rule.language == "entity":
        array, _, inside = rule.selector.partition("[*]")
        source, item = f"entities, {quote_text(array)}", "CAST(atom AS TEXT)"
        if inside:
            item = f"CAST(iif(atom ISNULL, value ->> {quote_text('$' + inside)}, NULL) AS TEXT)"
    else:
        source, item = _call(f"{rule.language}_all", rule), "value"
        if not (rule.is_url or rule.pattern or any("" in page.values(rule) for page in pages)):
            return source
    item = _refined(item, rule, pages)
    return f"(SELECT json_group_array(item) FROM (SELECT {item} AS item FROM json_each({source})) WHERE item <> '')"


def _call(function: str, rule: Rule) -> str:
    return "{}(contents, {})".format(
        function, ", ".join(map(quote_text, filter(None, [rule.selector, rule.attribute])))
    )


def _refined(sql: str, rule: Rule, pages: Sequence[ExamplePage]) -> str:
    if rule.is_url:
        stated = "url(coalesce(css(contents, 'base[href]', 'href'), ''), final_url)"
        return f"url(nullif({sql}, ''), {stated if any(page.stated_base for page in pages) else 'final_url'})"
    return f"regexp_extract({sql}, {quote_text(rule.pattern)})" if rule.pattern else sql
