"""Small PDFs, written out by hand."""

from hashlib import md5

_PASSWORD_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")

PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def text(*lines, y=600, x=72, size=10):
    """Draw lines downwards from a baseline, in a font whose characters are 0.6 of its size wide."""
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    return f"BT /F {size} Tf {1.2 * size} TL {x} {y} Td {shown} ET\n"


def link(url, box):
    return f"<< /Type /Annot /Subtype /Link /Rect [{box}] /A << /S /URI /URI ({url}) >> >>"


def pdf(*pages, info="", links=None, outline=(), names=(), password=None, forms=()):
    """Return a file with these contents for its pages.

    `links` has annotations by page number, and `outline` has (title, page, view, children). Each of `forms` is the
    content of a form that may be drawn by `/X0 Do` and so on. Byte 1 in a text is the ligature fi.
    """
    objects = {}

    def add(body=""):
        objects[len(objects) + 1] = body
        return len(objects)

    def stream(content, entries=""):
        data = content.encode("latin-1")
        if password is not None:
            data = _rc4(md5(key + (len(objects) + 1).to_bytes(3, "little") + b"\0\0").digest()[:10], data)
        return add(f"<< {entries} /Length {len(data)} >>\nstream\n{data.decode('latin-1')}\nendstream")

    def entries(items, parent):
        numbers = [add() for _ in items]
        for index, (title, page, view, children) in enumerate(items):
            following = f"/Next {numbers[index + 1]} 0 R" if index + 1 < len(items) else ""
            own = f"/Title ({title}) /Parent {parent} 0 R /Dest [{kids[page - 1]} 0 R {view}] {following}"
            objects[numbers[index]] = f"<< {own} {entries(children, numbers[index])} >>"
        return f"/First {numbers[0]} 0 R /Last {numbers[-1]} 0 R" if numbers else ""

    catalog, tree, resources, root = add(), add(), add(), add()
    trailer = f"/Root {catalog} 0 R /Info {add(f'<< {info} >>')} 0 R"
    if password is not None:
        owner, permissions = b"o" * 32, (-4).to_bytes(4, "little", signed=True)
        key = md5((password.encode() + _PASSWORD_PADDING)[:32] + owner + permissions + b"id").digest()[:5]
        lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{owner.hex()}> /U <{_rc4(key, _PASSWORD_PADDING).hex()}> >>"
        trailer += f" /Encrypt {add(lock)} 0 R /ID [(id) (id)]"
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding << /Differences [1 /fi] >> >>"
    form = f"/Subtype /Form /BBox [0 0 612 792] /Resources {resources} 0 R"
    drawn = " ".join(f"/X{number} {stream(content, form)} 0 R" for number, content in enumerate(forms))
    objects[resources] = f"<< /Font << /F {add(font)} 0 R >> /XObject << {drawn} >> >>"
    kids = []
    for number, content in enumerate(pages, 1):
        annotations = " ".join(f"{add(each)} 0 R" for each in (links or {}).get(number, ()))
        own = f"/Contents {stream(content)} 0 R /Annots [{annotations}] /Resources {resources} 0 R"
        kids.append(add(f"<< /Type /Page /Parent {tree} 0 R /MediaBox [0 0 612 792] {own} >>"))
    objects[tree] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(f'{kid} 0 R' for kid in kids)}] >>"
    objects[root] = f"<< /Type /Outlines {entries(outline, root)} >>"
    named = " ".join(f"({name}) [{kids[0]} 0 R /Fit]" for name in sorted(names))
    parts = f"/Pages {tree} 0 R /Outlines {root} 0 R /Names << /Dests << /Names [{named}] >> >>"
    objects[catalog] = f"<< /Type /Catalog /Lang (en-GB) {parts} >>"

    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in objects.items():
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} {trailer} >>\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + table + end).encode("latin-1")


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    output, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        output.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(output)
