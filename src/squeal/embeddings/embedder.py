"""The vectors of texts, as the tools ask for them: read from the store, or else made by the model and saved."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from squeal.embeddings.source import ModelFiles, Unavailable, model_files, model_name
from squeal.pages.job import Job
from squeal.store import vectors
from squeal.store.database import Store

if TYPE_CHECKING:
    from squeal.embeddings.model import Model
    from squeal.mining.dense import Vectors

_BATCH = 32  # texts between saves: about half a second's work, which is all that an interruption loses


class Text(NamedTuple):
    text: str
    document_id: int | None = None  # the vector is saved for as long as this document is; without one it is not


class Embedder:
    def __init__(self, model: Model, store: Store, job: Job) -> None:
        self.model, self._store, self._job = model, store, job

    def vectors(self, texts: Sequence[Text], *, in_bulk: bool = False) -> Vectors:
        """Return a row for each text. Only the first `model.MAX_TOKENS` tokens of a text count.

        A caller that embeds `in_bulk` does so in order to save the vectors, and reports its own progress.
        """
        import numpy as np

        by_digest = {vectors.digest(text.text): text for text in texts}
        known = vectors.saved(self._store, self.model.id, by_digest)
        missing = [(digest, text) for digest, text in by_digest.items() if digest not in known]
        for start in range(0, len(missing), _BATCH):
            self._job.check_cancelled()
            if start and not in_bulk:
                self._job.on_status(f"embedding {start:,} of {len(missing):,} texts")
            batch = missing[start : start + _BATCH]
            made = self.model.encode([text.text for _, text in batch])
            rows = [(digest, text.document_id, row.tobytes()) for (digest, text), row in zip(batch, made, strict=True)]
            vectors.save(self._store, self.model.id, rows, must=in_bulk)
            known.update((digest, vector) for digest, _, vector in rows)
        packed = b"".join(known[vectors.digest(text.text)] for text in texts)
        return np.frombuffer(packed, np.int8).reshape(len(texts), self.model.dimensions)


def open_embedder(store: Store, job: Job, *, may_download: bool = True) -> Embedder | None:
    """Return an embedder for the setting `model`, or None if there is none. If it cannot be had, a notice says why."""
    if (name := model_name(job.settings.model)) is None:
        return None
    try:
        files = model_files(name, job, may_download=may_download and not job.policy.dry_run)
    except Unavailable as reason:
        job.notice(f"going by words alone: {reason}")
        return None
    return Embedder(_load(files, files.weights.stat().st_mtime_ns), store, job)


@lru_cache(1)
def _load(files: ModelFiles, modified_at: int) -> Model:
    from squeal.embeddings.model import Model

    return Model(*files)
