"""What a body means. Each media type has a reader, and every reader gives a `Document`."""

from squeal.document.base import Document
from squeal.document.readers import read_html, read_response, read_stored

__all__ = ["Document", "read_html", "read_response", "read_stored"]
