"""A small shop for the tests of watches, and a way to run one."""

import csv
import io

SHOP = "http://shop.test/"
ITEMS = "SELECT css(html, 'b') AS name, number(css(html, 'i')) AS price"
LIST = f"{ITEMS} FROM record WHERE url = '{SHOP}' AND selector = '.item'"
PAGED = f"{ITEMS} FROM pagination p JOIN record r ON r.url = p.page_url WHERE p.url = '{SHOP}' AND selector = '.item'"
DETAILS = f"""SELECT l.anchor AS name, number(css(p.contents, 'i')) AS price
    FROM link l JOIN page p ON p.url = l.dest_url WHERE l.source_url = '{SHOP}'"""


def listing(next_page=None, advert="", **prices):
    items = "".join(f"<li class=item><b>{name}</b> <i>{price}</i>" for name, price in prices.items())
    pager = f'<a rel=next href="{next_page}">Next</a>' if next_page else ""
    return f"<title>Shop</title><aside>{advert}</aside><ul>{items}</ul>{pager}"


def with_details(**prices):
    pages = {f"{SHOP}{name}": f"<title>{name}</title><i>{price}</i>" for name, price in prices.items()}
    return pages | {SHOP: "<title>Shop</title>" + "".join(f"<a href={name}>{name}</a> " for name in prices)}


def watcher(cli, sql, key="name"):
    """Return a function that runs the watch, and gives its status, its rows as lines of text, and its stderr."""

    def run(*flags):
        status, out, err = cli("watch", sql, "--key", key, "--once", *flags)
        return status, [" ".join(row).strip() for row in csv.reader(io.StringIO(out))][1:], err

    return run
