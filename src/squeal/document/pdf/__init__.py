"""The reader of PDF.

PDFium is native code and is not thread-safe, so only a worker process loads it. There `pdfium.py` lists the lines on
each page, and `layout.py` and `outline.py` make paragraphs and sections of them. The result is the plain structure of
`model.py`, which the store keeps and from which `reader.py` gives every part.
"""
