"""A number that rises whenever the stored pages change, so that results made from them can tell they are stale."""

from squeal.store.database import Store


def generation(store: Store) -> int:
    return int(store.value("SELECT state FROM squeal_derived WHERE name = 'generation'") or 0)


def note_change(store: Store) -> None:
    store.rows("INSERT INTO squeal_derived VALUES ('generation', 1) ON CONFLICT DO UPDATE SET state = state + 1")
