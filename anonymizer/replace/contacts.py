"""Fakes for phone numbers and network addresses, from ranges that reach nobody."""

import ipaddress
import re
import unicodedata

from anonymizer.replace.ids import fake_digits
from anonymizer.replace.keyed import Keyed
from anonymizer.replace.words import cased_like, word_set

_AREA_CODES = """202 205 206 207 208 212 213 214 215 216 217 218 219 301 302 303 304 305 307 308 309 312 313 314 315
316 317 318 319 401 402 404 405 406 408 410 412 413 414 415 417 419 501 502 503 504 505 507 508 509 512 513 515
516 517 518 601 602 603 605 606 607 608 609 612 614 615 616 617 618 619 701 702 703 704 706 707 708 712""".split()
_TWO_DIGIT_COUNTRIES = word_set(
    """20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 60 61 62 63 64 65 66
    81 82 84 86 90 91 92 93 94 95 98"""
)
# How the numbers begin that regulators keep for fiction, by country code and length: mobile, then fixed.
_FICTION = {
    ("44", 10): ("7", "7700900", "2079460"),
    ("33", 9): ("67", "63998", "19900"),
    ("61", 9): ("", "", "25550"),
    ("49", 10): ("", "", "3023125"),
}
_CALLING_CODES = {"FR": "33", "AU": "61", "DE": "49"}
_EXTENSION = re.compile(r"(?i)\s?(?:x|ext\.?|extension|#)\s?(?=\d{1,6}\Z)")
_DOCUMENTATION_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
_URL = re.compile(r"(?is)(?P<start>(?:https?://|ftps?://)?(?:www\.)?)(?P<host>[^/?#]*)(?P<rest>.*)")


def _national_number(keyed: Keyed, country: str, number: str) -> str:
    if country == "1" and len(number) in (7, 10):
        area = _AREA_CODES[keyed.below(len(_AREA_CODES), "area", number[:3])] if len(number) == 10 else ""
        line = keyed.below(100, "line", number[-7:])
        return f"{area}55501{(line + (number[-7:] == f'55501{line:02}')) % 100:02}"
    # Where no range is set aside, no subscriber's number begins with three zeros.
    mobile_starts, mobile, fixed = _FICTION.get((country, len(number)), ("", "", "000"))
    start = mobile if number[0] in mobile_starts else fixed
    return (start + str(keyed.below(10**30, "phone", number)).zfill(30))[: len(number)]


def fake_phone(keyed: Keyed, value: str, locale: str) -> str | None:
    main, *extension = _EXTENSION.split(value := unicodedata.normalize("NFKC", value))
    digits = "".join(filter(str.isalnum, main))
    if value.isascii() and value.isdigit() and len(value) < 4:
        # HL7 gives an area code and an extension fields of their own, which must stay numbers.
        area = _AREA_CODES[keyed.below(len(_AREA_CODES), "area", value)]
        return area if len(value) == 3 and area != value else fake_digits(keyed, value)
    if not (
        digits.isascii() and digits.isdigit() and 4 <= len(digits) <= 20 and "".join(extension).isascii()
    ):
        return None
    kept = 2 if digits.startswith("00") else 0
    if kept or "+" in main:
        length = 1 if digits[kept] in "17" else 2 if digits[kept : kept + 2] in _TWO_DIGIT_COUNTRIES else 3
        country = digits[kept : kept + length]
        kept += length + ("(0)" in main)
    elif digits[0] == "0":
        country, kept = _CALLING_CODES.get(locale[-2:], "44"), 1
    else:
        country, kept = "1", int(len(digits) == 11 and digits[0] == "1")
    if len(digits) - kept < 4:
        return None
    fake = iter(
        digits[:kept]
        + _national_number(keyed, country, digits[kept:])
        + fake_digits(keyed, "".join(extension))
    )
    return re.sub(r"\d", lambda _: next(fake), value)


def fake_domain(keyed: Keyed, domain: str) -> str:
    return cased_like(
        domain, ("example.com", "example.org", "example.net")[keyed.below(3, "domain", domain.lower())]
    )


def fake_url(keyed: Keyed, value: str) -> str:
    url = _URL.match(value)
    assert url
    host = url["host"].lower()
    path = f"/{keyed.code(8, 'path', host + url['rest'])}" if len(url["rest"]) > 1 else url["rest"]
    return f"{url['start']}{keyed.code(6, 'host', host)}.{fake_domain(keyed, host)}{path}"


def fake_ip(keyed: Keyed, value: str) -> str | None:
    if parts := re.fullmatch(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})([:/]\d{1,5})?", value):
        address = ".".join(str(int(part)) for part in parts.groups()[:4])
        network, host = divmod(keyed.below(3 * 254, "ipv4", address), 254)
        return f"{_DOCUMENTATION_NETWORKS[network]}.{host + 1}{parts[5] or ''}"
    try:
        groups = keyed.digest("ipv6", ipaddress.IPv6Address(value).packed.hex())[:8].hex(":", 2)
    except ValueError:
        return None
    return cased_like(value, "2001:db8::" + ":".join(group.lstrip("0") or "0" for group in groups.split(":")))
