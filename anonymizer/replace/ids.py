"""Fakes for ids: the same shape, and one to one.

Ids fall into classes by shape and by validity, and each class is permuted within itself. A fake that lands
in another class is permuted again until it is back, which keeps the mapping one to one.
"""

import re
import unicodedata
from string import ascii_lowercase

from anonymizer.core.checksums import iban_remainder, is_valid
from anonymizer.replace.keyed import Keyed

_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f]{12,}")
_IBAN = re.compile(r"[a-z]{2}\d\d[a-z\d]{10,30}")
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]")
_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[a-z]")


def fake_digits(keyed: Keyed, digits: str) -> str:
    """Zeros in front stay and no new ones come, so 00417 still joins with 417, and a number stays a number."""
    number = digits.lstrip("0")
    if not number:
        return digits
    least = 10 ** (len(number) - 1)
    return str(least + keyed.successor(int(number) - least, 9 * least, "digits")).zfill(len(digits))


def fake_letters(keyed: Keyed, letters: str) -> str:
    number = 0
    for letter in letters:
        number = number * 26 + ascii_lowercase.index(letter)
    number = keyed.successor(number, 26 ** len(letters), "letters") if letters else 0
    return "".join(ascii_lowercase[number // 26**place % 26] for place in reversed(range(len(letters))))


def _fake_hex(keyed: Keyed, code: str) -> str:
    return format(keyed.successor(int(code, 16), 16 ** len(code), "hex"), f"0{len(code)}x")


def _fake_mixed(keyed: Keyed, code: str) -> str:
    """Digits and letters map apart, so that MRN-4417023 and 4417023 keep the same digits."""
    if code.isdigit():
        return fake_digits(keyed, code)
    digits = iter(fake_digits(keyed, _LETTER.sub("", code)))
    letters = iter(fake_letters(keyed, _DIGIT.sub("", code)))
    return "".join(next(digits if character.isdigit() else letters) for character in code)


def _fake_iban(keyed: Keyed, code: str) -> str:
    account = _fake_mixed(keyed, code[4:])
    check = 98 - iban_remainder(f"{code[:2]}00{account}")
    return f"{code[:2]}{check:02}{account}"


def _fake_code(keyed: Keyed, label: str, code: str, one_case: bool) -> str:
    if label == "IBAN_CODE" and _IBAN.fullmatch(code) and iban_remainder(code) == 1:
        return _fake_iban(keyed, code)
    if label == "MAC_ADDRESS" and re.fullmatch(r"[\da-f]+", code):
        return _fake_hex(keyed, code)

    def kind(code: str) -> tuple[bool, bool, str]:
        network = code[0] if label == "CREDIT_CARD" and len(code) > 11 else ""
        return one_case and bool(_HEX.fullmatch(code)), is_valid(label, code), network

    wanted = kind(code)
    step = _fake_hex if wanted[0] else _fake_mixed
    fake = step(keyed, code)
    while kind(fake) != wanted:
        fake = step(keyed, fake)
    return fake


def fake_id(keyed: Keyed, label: str, value: str) -> str | None:
    if value.isascii() and value.isdigit():
        return _fake_code(keyed, label, value, one_case=True)
    value = unicodedata.normalize("NFKC", value)
    characters = "".join(filter(str.isalnum, value))
    if not characters or not characters.isascii():
        return None
    upper = characters.isupper()
    fake = iter(_fake_code(keyed, label, characters.lower(), upper or characters == characters.lower()))
    return _ALPHANUMERIC.sub(
        lambda old: next(fake).upper() if upper or old[0].isupper() else next(fake), value
    )
