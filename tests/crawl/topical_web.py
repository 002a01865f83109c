"""A small web on two subjects. Each has a chain of pages, a host for each, behind one portal."""

PORTAL = "http://portal.test/"
OTTERS = [f"http://otters{number}.test/" for number in range(8)]
TAXES = [f"http://taxes{number}.test/" for number in range(8)]

_OTTER_TEXT = "Otters hunt fish in rivers, and an otter's holt lies in the bank."
_TAX_TEXT = "Income brackets and deductions change with each budget of the treasury."


def paragraph(text, *links):
    return f"<p>{text} " + " ".join(f'<a href="{url}">{anchor}</a>' for url, anchor in links) + "</p>"


def two_subjects():
    pages = {
        PORTAL: paragraph("Forms for the year.", *((url, "income forms") for url in TAXES[:3]))
        + paragraph("River wildlife.", (OTTERS[0], "otters"))
    }
    for chain, text, anchor in ((OTTERS, _OTTER_TEXT, "more otters"), (TAXES, _TAX_TEXT, "more forms")):
        for number, url in enumerate(chain):
            pages[url] = paragraph(f"{text} Part {number}.", *((later, anchor) for later in chain[number + 1 :][:2]))
    return pages
