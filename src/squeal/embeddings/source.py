"""Where the setting `model` leads: to a folder, or to a model of the Hugging Face hub, which is downloaded once."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from squeal.errors import Cancelled, DataError, missing_extra
from squeal.pages.job import Job
from squeal.settings import DEFAULT_MODEL

# The first that a model has is used: eight-bit weights are a quarter of the size, and twice as fast.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx")
TOKENIZER = "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path


class Unavailable(Exception):
    """The model cannot be had just now, so the work goes on without it."""


def model_name(setting: str | None) -> str | None:
    """Return the name or folder of the model to use, or None for none."""
    if setting and setting.lower() == "none":
        return None
    if all(map(find_spec, _LIBRARIES)):
        return setting or DEFAULT_MODEL
    if setting:
        raise missing_extra(f"the model {setting}", "embeddings")
    return None


def model_files(name: str, job: Job, *, may_download: bool) -> ModelFiles:
    if (folder := Path(name).expanduser()).is_dir():
        return _in_folder(folder)
    if not _HUB_NAME.fullmatch(name):
        raise DataError(f"the model {name} is neither a folder nor a name on the hub, such as {DEFAULT_MODEL}")
    if cached := _cached(name):
        return cached
    if not may_download:
        raise Unavailable(f"the model {name} is not downloaded yet; squeal index gets it")
    if job.settings.offline:
        raise Unavailable(f"the model {name} is not downloaded yet, and offline is on")
    return _download(name, job)


def _in_folder(folder: Path) -> ModelFiles:
    weights = next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)
    if weights is None or not (folder / TOKENIZER).is_file():
        raise DataError(f"the model's folder {folder} lacks {TOKENIZER if weights else WEIGHTS[-1]}")
    return ModelFiles(weights.absolute(), (folder / TOKENIZER).absolute())


def _cached(name: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer, *weights = (try_to_load_from_cache(name, file) for file in (TOKENIZER, *WEIGHTS))
    found = [Path(path) for path in weights if isinstance(path, str)]
    return ModelFiles(found[0], Path(tokenizer)) if found and isinstance(tokenizer, str) else None


def _download(name: str, job: Job) -> ModelFiles:
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError

    class Progress(hub.utils.tqdm):  # type: ignore[misc,name-defined]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            super().update(n)
            job.check_cancelled()
            job.on_status(f"downloading the model {name}: {self.n / 1e6:.0f} of {(self.total or 0) / 1e6:.0f} MB")

    def get(file: str) -> Path:
        # The download would retry for half a minute, and that at every question while the hub cannot be reached.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, file), library_name="squeal")
        return Path(hub.hf_hub_download(name, file, tqdm_class=Progress, library_name="squeal"))

    job.on_status(f"downloading the model {name}")
    try:
        for file in WEIGHTS:
            with suppress(RemoteEntryNotFoundError):
                files = ModelFiles(get(file), get(TOKENIZER))
                job.notice(f"downloaded the model {name} to {hub.constants.HF_HUB_CACHE}")
                return files
    except RepositoryNotFoundError:
        raise DataError(f"the model {name} is not a folder, and the hub has no public model of that name") from None
    except Cancelled:
        raise
    except Exception as error:  # the hub's client lets through the errors of whichever HTTP library it uses
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise Unavailable(f"the model {name} could not be downloaded ({cause})") from None
    raise DataError(f"the model {name} lacks {WEIGHTS[-1]} or {TOKENIZER}; choose one in ONNX format")
