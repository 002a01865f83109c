"""The rows that HELP and DESCRIBE show."""

from __future__ import annotations

import apsw

from squeal.engine.engine import Engine, Result
from squeal.errors import Mistake, ProgrammingError, did_you_mean
from squeal.language.syntax import DefFunc
from squeal.language.variables import Definitions

STATEMENTS = {
    "SELECT ...": "any SQLite query; fetches the pages that it needs",
    "MSELECT ...": "the same, from the store alone",
    "EXPLAIN statement": "the steps, and what each would fetch",
    "CREATE [OR REPLACE] TABLE t ...": "a table of your own; `#t` is temporary",
    "CREATE [OR REPLACE] VIEW v AS ...": "a named query, which may read relations",
    "INSERT, UPDATE, DELETE, DROP": "on your own tables",
    "PRINT e": "show a value; `? e` is short for it",
    "LET x = e [ELSE e2]": "set a variable, to `e2` if `e` is null",
    "DEFFUNC f(a, b) e": "a function of one expression, usable in SQL",
    "DEFPROC p(a, b) ... ENDPROC": "a procedure, called as `p(1, 'x')`",
    "IF e THEN ... [ELSE ...] ENDIF": "run statements if `e` is true",
    "RETURN": "leave the procedure",
    "FETCH t(column = e) [FROM ...]": "fill a relation, or call a procedure, for each row",
    "DESCRIBE t": "the columns of a relation, table or view",
    "HELP [name]": "about a statement, relation, function or procedure",
    "INPUT 'file'": "run the statements in a file",
    "OUTPUT ['file']": "send results to a file, or back to the screen",
    "QUIT": "stop; so does `EXIT`",
}


def describe(engine: Engine, name: str) -> Result:
    catalog, columns = engine.catalog, ["column", "type", "defining", "meaning"]
    if catalog.relation(name.lower()):
        relation = catalog.relations[name.lower()]
        return Result(
            columns, [(c.name, c.type, int(c.name in relation.defining), c.meaning) for c in relation.columns]
        )
    if name.lower() not in map(str.lower, catalog.user_tables()):
        raise ProgrammingError(
            f"no such table: {name}{did_you_mean(name, [*catalog.user_tables(), *catalog.relations])}",
            mistake=Mistake.UNKNOWN_TABLE,
        )
    try:
        return Result(columns, engine.store.rows("SELECT name, type, 0, NULL FROM pragma_table_info(?)", (name,)))
    except apsw.SQLError as error:
        raise ProgrammingError(f"the view {name} no longer works: {error}") from None


def help_on(engine: Engine, defined: Definitions, topic: str) -> Result:
    """List the statements, relations, functions, tables and procedures named `topic`, or all if it is empty."""
    entries = [
        (usage.replace(",", "").split()[0], "statement", usage, meaning) for usage, meaning in STATEMENTS.items()
    ]
    for relation in engine.catalog.relations.values():
        listed = ", ".join(column.name + "*" * (column.name in relation.defining) for column in relation.columns)
        usage = f"{relation.name}({listed})" if topic else relation.name
        entries.append((relation.name, "relation", usage, relation.meaning))
    entries += [(f.name, "function", f.usage, f.meaning) for f in engine.functions if f.meaning]
    entries += [(name, "table", name, "yours; DESCRIBE shows its columns") for name in engine.catalog.user_tables()]
    for name, definition in (defined.functions | defined.procedures).items():
        kind = "function" if isinstance(definition, DefFunc) else "procedure"
        meaning = definition.whole.text if topic else "yours"
        entries.append((name, kind, f"{definition.name}({', '.join(definition.parameters)})", meaning))
    if topic:
        names = [entry[0] for entry in entries]
        words = {usage: usage.replace(",", "").upper().split() for usage in STATEMENTS}
        entries = [e for e in entries if e[0].lower() == topic.lower() or topic.upper() in words.get(e[2], ())[:4]]
        if not entries:
            raise ProgrammingError(f"no help on {topic}{did_you_mean(topic, names)}; HELP alone lists everything")
    return Result(["kind", "usage", "meaning"], [entry[1:] for entry in entries])
