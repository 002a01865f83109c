"""Find the bookmarks in a ZIP file, such as Pocket's download or Safari's export."""

from __future__ import annotations

import io
import re
import zipfile
import zlib

from squeal.document.files import Unreadable
from squeal.formats.bookmarks.collection import MAX_BYTES, too_big
from squeal.wording import some_of

# The first kind that is there counts. Safari's export has its passwords beside its bookmarks, in a CSV with URLs.
_KINDS = (r"part_\d+\.csv", r".*\.(?:html?|xbel)", r"(?!.*password).*\.(?:csv|json)")


def unpack_download(data: bytes, notices: list[str]) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = {
                one.filename: one for one in archive.infolist() if not one.is_dir() and not _is_hidden(one.filename)
            }
            if "[Content_Types].xml" in files or "mimetype" in files:
                raise Unreadable("it is a workbook or a document; save it as CSV")
            chosen = _bookmark_files(sorted(files))
            if sum(files[name].file_size for name in chosen) > MAX_BYTES:
                raise too_big()
            if others := sorted(files.keys() - set(chosen)):
                notices.append(f"these files in it were not read: {some_of(others, 5)}")
            return {name: archive.read(name) for name in chosen}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, ValueError, OSError) as error:
        raise Unreadable(f"it is a damaged or encrypted ZIP file; unpack it, if you can ({error})") from None


def _bookmark_files(paths: list[str]) -> list[str]:
    for kind in _KINDS:
        if found := [path for path in paths if re.fullmatch(kind, path.rpartition("/")[2], re.IGNORECASE)]:
            return found
    raise Unreadable("it is a ZIP file with no HTML, XBEL, CSV or JSON file in it")


def _is_hidden(path: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.split("/"))
