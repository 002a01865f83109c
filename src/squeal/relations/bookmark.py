from squeal.relations.relation import Column, Relation
from squeal.store import views


def _joined(names: str, separator: str) -> str:
    return f"(SELECT coalesce(group_concat(value, '{separator}' ORDER BY key), '') FROM json_each({names}))"


BOOKMARK = Relation(
    "bookmark",
    "Everyone's imported [bookmarks](bookmarks.md). It never fetches.",
    [
        Column("url", "URL", "the page, without the fragment, so that it joins with `page`", "b.url"),
        Column("title", "TEXT", "its name in the collection", "b.title"),
        Column("folder", "TEXT", "such as `Food/Bread`; empty at the top", _joined("b.folder", "/")),
        Column("tags", "TEXT", "with commas between them; empty if it has none", _joined("b.tags", ",")),
        Column("note", "TEXT", "its description", "b.note"),
        Column("added_at", "TEXT", "when it was saved (UTC)", views.timestamp("b.added_at")),
        Column("owner", "TEXT", "whose collection it is in", "b.owner"),
        Column("href", "TEXT", "the address as it was saved, with any fragment", "coalesce(b.href, b.url)"),
        Column("folder_list", "TEXT", "`folder` as a JSON list, for names that hold a slash", "b.folder"),
        Column("tag_list", "TEXT", "`tags` as a JSON list", "b.tags"),
    ],
    stored=views.BOOKMARKS,
    source="{rows} b",
    covers="what `squeal bookmarks import` has read",
    over_store=True,
    is_personal=True,
)

BOOKMARK_ENTRY = Relation(
    "bookmark_entry",
    "All that the collections hold: bookmarks, folders and separators. It never fetches.",
    [
        Column("id", "INTEGER", "rises in the order of the collection", "b.id"),
        Column("kind", "TEXT", "bookmark, folder or separator", "b.kind"),
        Column("url", "URL", "as in `bookmark`; null for the other kinds", "nullif(b.url, '')"),
        *(column for column in BOOKMARK.columns if column.name not in ("url", "href")),
        Column("href", "TEXT", "as in `bookmark`", "coalesce(b.href, nullif(b.url, ''))"),
        Column("keyword", "TEXT", "what opens it from a browser's address bar", "b.keyword"),
        Column("flags", "TEXT", "any of private, toolbar and unread, with commas between", _joined("b.flags", ",")),
        Column("icon", "TEXT", "its icon as a `data:` URL, if its file had one", "b.attributes ->> 'icon'"),
    ],
    stored=views.BOOKMARK_ENTRIES,
    source="{rows} b",
    covers="what `squeal bookmarks import` has read",
    over_store=True,
    is_personal=True,
)
