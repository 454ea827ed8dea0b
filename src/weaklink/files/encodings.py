"""Telling how text was saved."""

import codecs
import re
import unicodedata
from contextlib import suppress
from itertools import pairwise

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# What Windows and older Macs save, commonest first.
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "cp950", "mac_roman"),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp850"),
)
_SAMPLE_BYTES = 20_000
_BESIDE_LETTERS = frozenset("‘’“”„«»–—…°²³®™´¿¡·\xa0\xad")


def unicode_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark shows, or the zero bytes of unmarked UTF-16."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:2000:2], data[1:2000:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 3 and low.count(0) <= len(low) / 20:
            return encoding
    return None


def is_mostly_utf8(data: bytes) -> bool:
    """Whether data that is not valid UTF-8 is damaged UTF-8, rather than another encoding."""
    text = data.decode(errors="replace")
    bad = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - bad > 2 * bad


def guess_code_page(data: bytes) -> str:
    """The likeliest legacy encoding."""
    sample = _sample(data)
    readings = {}
    for page in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            readings[page] = _oddities(codecs.getincrementaldecoder(page)().decode(sample))
    fewest = min(readings.values())
    plausible = [page for page, count in readings.items() if count == fewest]
    # Statistics are no guide on a few accents, so a sound Latin reading is taken as it stands.
    if plausible[0] in ("cp1252", "cp1250"):
        return plausible[0]

    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=plausible).best()
    return best.encoding if best else plausible[0]


def _sample(data: bytes) -> bytes:
    """The first lines that are not plain ASCII."""
    lines = (line for line in data.splitlines() if not line.isascii())
    words = (word for line in lines for word in line.split() if not word.isascii())
    sample = bytearray()
    for word in words:
        sample += word + b" "
        if len(sample) > _SAMPLE_BYTES:
            break
    return bytes(sample[:_SAMPLE_BYTES])


def _oddities(text: str) -> int:
    """How often the text does what writing does not, as it will in the wrong code page."""
    accent_runs = len(re.findall("[À-ž]{4}", text))
    return accent_runs + sum(_is_odd(*pair) for pair in pairwise(text))


def _script(letter: str) -> str:
    """Japanese mixes its three, so they count as one."""
    if letter < "\u0250":
        return "LATIN"
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA", "IDEOGRAPHIC")) else name


def _is_odd(first: str, second: str) -> bool:
    if (first + second).isascii():
        return False
    if first.isalpha() and second.isalpha():
        return _script(first) != _script(second) or (first.islower() and second.isupper())
    if not (first.isalpha() or second.isalpha()):
        return False
    other = second if first.isalpha() else first
    is_usual = other.isascii() or other in _BESIDE_LETTERS or other >= "\u3000"
    return not is_usual and not unicodedata.category(other).startswith("M")
