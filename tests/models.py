"""Embedding models for tests: a tiny one in real ONNX format, and the default one if it has been downloaded."""

from pathlib import Path

import numpy as np
import onnx

# Read now, since the tests run with another home folder. `.ci/run` downloads the model.
from huggingface_hub.constants import HF_HUB_CACHE
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers


def write_model(folder, *meanings, only_english=False):
    """Write a model in which the words of each of `meanings` are synonyms, and all other words mean nothing."""
    if only_english:  # such a model has long English words whole, and spells out Russian ones
        meanings = (*meanings, "understanding government " + " ".join("правительство"))
    words = {word: place for place, meaning in enumerate(meanings, 1) for word in meaning.split()}
    table = np.eye(len(meanings) + 1, dtype=np.float32)[[0, *words.values()]]
    table[0] *= 0.01
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "synonyms",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["texts", "tokens", table.shape[1]])],
        [numpy_helper.from_array(table, "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "onnx/model.onnx")
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(["[UNK]", *words])}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    if only_english:
        letters = pre_tokenizers.Split(Regex(r"\p{Cyrillic}"), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Whitespace(), letters])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def default_model():
    """Return the folder of the real model, for tests that are marked `system`."""
    found = sorted(Path(HF_HUB_CACHE).glob("models--Xenova--all-MiniLM-L6-v2/snapshots/*/tokenizer.json"))
    assert found, "download the model as .ci/run does"
    return found[0].parent
