"""A sentence-embedding model in ONNX format, which turns texts into vectors."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from squeal.document.worker import usable_cores
from squeal.errors import DataError
from squeal.mining.dense import Vectors, quantized

MAX_TOKENS = 128  # of a text; the default model was trained on no more
_MAX_CHARACTERS = 20 * MAX_TOKENS  # spares tokenizing what would be cut off


class Model:
    """A transformer whose token vectors are averaged (mean pooling), unless it gives one vector for a text itself."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the library reports to its maker once it is imported
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # `encode` gives each core a text of its own instead
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
            self._truncation = Truncation(MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._inputs = [one.name for one in self._session.get_inputs()]
            self.dimensions = len(self._vector("a trial"))
        except Exception as error:  # neither library has a base class for its errors
            raise DataError(f"cannot use the model in {tokenizer.parent}: {error}") from None
        self._reads_only_english = self._pieces("understanding government") == 2 and self._pieces("правительство") > 6
        with weights.open("rb") as file:
            # Vectors are saved under this, so that a model keeps them when it is moved or renamed.
            self.id = int.from_bytes(hashlib.file_digest(file, "sha256").digest()[:8], signed=True)

    def reads(self, language: str, text: str = "") -> bool:
        """Return whether a language is one of the model's. English is often just assumed, so a text's letters count."""
        letters = [character for character in text if character.isalpha()]
        is_english = language == "en" and sum(map(str.isascii, letters)) >= 0.9 * len(letters)
        return is_english or not self._reads_only_english

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Return a vector for each text. Texts are run one by one, so none is padded or affected by another."""
        with ThreadPoolExecutor(usable_cores()) as threads:
            vectors = list(threads.map(self._vector, texts))
        return quantized(np.reshape(vectors, (len(texts), self.dimensions)))

    def _pieces(self, text: str) -> int:
        """Count a text's distinct tokens. A vocabulary has whole words of its own languages, and spells out others."""
        return len(set(self._tokenizer.encode(text, add_special_tokens=False, padding=None).ids))

    def _vector(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text[:_MAX_CHARACTERS], padding=None, truncation=self._truncation).ids])
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {name: known[name].astype(np.int64) for name in self._inputs})
        output: np.ndarray = outputs[0][0]
        return output.sum(axis=0) if output.ndim == 2 else output  # which has the direction of the mean
