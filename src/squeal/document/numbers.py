"""Numbers as pages write them: with currencies, units, separators of thousands and either decimal mark."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import NamedTuple

DECIMAL_MARKS = (".", ",")
_MAX_LENGTH = 200  # characters; a longer text is prose that happens to hold a number

_CURRENCY_WORDS = frozenset(
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF RON RUB UAH TRY INR BRL MXN ZAR KRW SGD HKD "  # noqa: SIM905
    "kr Kr zł Kč Ft lei руб грн TL Rs Rp RM Fr 円 元 원".split()
)
_SAME_MEANING = str.maketrans("−–‒－’٫٬٪．，％（）０１２３４５６７８９", "----'.,%.,%()0123456789")
# Any other digit, before or after, means that the text holds a range, a date, a time or several numbers.
_ONE_NUMBER = re.compile(r"(\D*?)((?:(?<![\w.])[.,])?\d+(?:[., ']\d+)*)([eE][-+]?\d{1,3})?(\D*)")
_NOTATIONS = {
    # Thousands are in groups of three, or of two and then three as in India.
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{others}])(?:(?:\d{{3}}\1)*|(?:\d\d,)+)\d{{3}})(?:[{mark}]\d+)?",
    )
    for mark, others in ((".", ", '"), (",", ". '"))
}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_SIGNS = re.compile(r"[-+()]")
# With one of these, the digits alone are not the amount.
_MULTIPLIER = re.compile(
    r"[kmbKMBT]\b|\s*(?:(?:[kM]|MM|Mds?|Cr)\b(?!/)|[万億亿千만억兆]"
    r"|(?i:(?:bn|bln|mn|tn|trn|tsd|tys|mil|mill|mio|mrd|mln|mld|mdr|mkr|млн|млрд|трлн|тыс)\b"
    r"|thousand|hundred|dozen|lakh|crore|(?:m|b|tr)ill?[ijoóa]))"
)
_MONEY_MULTIPLIER = re.compile(r"\s*(?:[mbKBT]|mm|cr)\b(?![/²³])")  # without a currency, these may be units
_NOT_EXACT = re.compile(r"[<>≤≥^±×⁄▲△▼▽↓]")  # an arrow may stand for a sign, and ▲ is a minus in Japan
_POWER_OR_FRACTION = re.compile(r"\d\s?[⁰¹²³⁴-⁹⁻₀-₉¼-¾⅐-⅞]|^[¼-¾⅐-⅞]")


class Numeral(NamedTuple):
    """The one number of a text, before it is known which mark is the decimal one."""

    digits: str  # with their marks
    exponent: str
    is_negative: bool
    before: str  # what stands around it, without signs and brackets
    after: str

    def value(self, decimal_mark: str) -> int | float | None:
        """Return the number, or None if it is not well formed with this decimal mark."""
        if not _NOTATIONS[decimal_mark].fullmatch(self.digits):
            return None
        plain = self.digits.translate(_TO_PLAIN[decimal_mark]) + self.exponent
        amount = int(plain) if plain.isdecimal() and int(plain) < 2**63 else float(plain)
        return (-amount if self.is_negative else amount) if math.isfinite(amount) else None

    def likely_value(self) -> int | float | None:
        """Return the number by the only mark that fits. `1,234` and `1.234` fit both, and are read as in English."""
        with_point, with_comma = map(self.value, DECIMAL_MARKS)
        if with_point is None or with_comma is None or with_point == with_comma:
            return with_comma if with_point is None else with_point
        # English has no price such as 1.234 €, 1,234 € or R$ 1.234.
        is_foreign = is_currency(self.after) and not self.after.isupper() and self.after not in "円元원"
        is_odd_price = "." in self.digits and (is_currency(self.before) or is_currency(self.after))
        return None if is_foreign or (is_odd_price and self.before != "$") else with_point


def read_numeral(text: str) -> Numeral | None:
    """Return the number in a text, or None unless it has exactly one and that is a plain amount."""
    if len(text) > _MAX_LENGTH or _POWER_OR_FRACTION.search(text):
        return None
    text = " ".join(text.translate(_SAME_MEANING).split())
    if not (match := _ONE_NUMBER.fullmatch(text)):
        return None
    before, digits, exponent, after = match.groups("")
    if not (before or after):
        return Numeral(digits, exponent, False, "", "")
    after = re.sub(r"^[.,]-+", "", after)  # 12,- is a round price
    if _NOT_EXACT.search(before + after) or _MULTIPLIER.match(after) or after.startswith(("-", "+")):
        return None
    if (word := re.search(r"([^\W\d]+)-?$", before)) and not is_currency(word[1]):
        return None  # A4 and COVID-19 are names
    bare_before, bare_after = (_SIGNS.sub("", side).strip() for side in (before, after))
    if _MONEY_MULTIPLIER.match(after) and (is_currency(bare_before) or is_currency(bare_after[1:].strip())):
        return None
    if bare_before.lower().endswith(("minus", "negative")):
        return None
    is_alone = all(not side or side == "%" or is_currency(side) for side in (bare_before, bare_after))
    has_minus = before.endswith("-") or ("-" in before and (is_alone or re.search(r"-[^\w\s]$", before) is not None))
    in_brackets = is_alone and "(" in before and ")" in after  # as accountants write a loss
    return Numeral(digits, exponent, has_minus or in_brackets, bare_before, bare_after)


def parse_number(text: str, decimal_mark: str | None = None) -> int | float | None:
    """Return the one number in a text, or None when unsure.

    >>> [parse_number(text) for text in ("$1,234.50", "1.234,50 €", "(12)", "12%", "3 to 5", "1.2M")]
    [1234.5, 1234.5, -12, 12, None, None]
    """
    numeral = read_numeral(text)
    return numeral and (numeral.value(decimal_mark) if decimal_mark else numeral.likely_value())


def is_currency(text: str) -> bool:
    """Return whether a text is just the sign or the short name of a currency, such as €, US$, USD $, CHF or kr."""
    signs = [char for char in text if unicodedata.category(char) == "Sc"]
    if len(signs) == 1:
        return bool(re.fullmatch(r"[A-Z]{0,3}", text.replace(signs[0], "").strip()))
    return text.rstrip(".") in _CURRENCY_WORDS
