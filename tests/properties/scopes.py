"""SQLite's rules for names, so that a generated query can spell a column in every way that still means it."""

from dataclasses import dataclass, field, replace

# A name tells its kind of value: a URL, a number or a word. Few names, and the relations' own, make for clashes.
NAMES = {"u": ["url", "url", "u", "source_url", "dest_url"], "n": ["n", "position", "status"], "w": ["word", "title"]}
KINDS = {name: kind for kind, names in NAMES.items() for name in names}
KINDS |= {"final_url": "u", "value": "u", "level": "n", "anchor": "w", "column1": "u", "column2": "n"}


@dataclass(eq=False)
class Source:
    sql: str
    columns: list  # those that queries use
    key: str | None = None  # the column that must be bound
    others: tuple = ()  # more names that it has
    alias: str = ""

    def has(self, name):
        return name in self.columns or name in self.others


@dataclass
class Scope:
    sources: list
    outer: "Scope | None"
    results: tuple = ()  # the aliases of the result columns
    merged: set = field(default_factory=set)  # (source, name) on the right of a USING
    usable: list | None = None  # (source, name), if not all columns may be used
    aliases_are_usable: bool = False

    def only(self, sources):
        return replace(self, usable=[(source, name) for source in sources for name in source.columns])

    def owners(self, name):
        """Return the sources that a name could mean."""
        return [source for source in self.sources if source.has(name) and (source, name) not in self.merged]

    def spellings(self, source, name):
        """Return the ways to write one of this scope's own columns."""
        is_alone = sum(other.has(name) for other in self.sources) == 1
        return [f"{source.alias}.{name}", *[name] * is_alone]

    def own_values(self, kind):
        usable = self.only(self.sources).usable if self.usable is None else self.usable
        found = [text for source, name in usable if KINDS[name] == kind for text in self.spellings(source, name)]
        for name in sorted({name for _, name in self.merged if KINDS[name] == kind}):
            is_usable = all((source, name) in usable for source in self.sources if source.has(name))
            found += [name] * 2 * (is_usable and len(self.owners(name)) == 1)
        if self.aliases_are_usable:
            found += [name for name in self.results if KINDS[name] == kind and not self.owners(name)]
        return found

    def values(self, kind):
        """Return the spellings of all the columns of a kind that can be used here, those of outer queries too."""
        outer = self.outer.values(kind) if self.outer else []
        return self.own_values(kind) * 2 + [text for text in dict.fromkeys(outer) if not self.hides(text)]

    def hides(self, text):
        alias, _, name = text.rpartition(".")
        if alias:
            return any(source.alias == alias and source.has(name) for source in self.sources)
        return name in self.results or bool(self.owners(name))
