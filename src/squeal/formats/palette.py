"""The colours that the workbench and the reports share, as a style sheet."""

from pathlib import Path

PALETTE = Path(__file__).with_suffix(".css")
