"""Whether a number would pass a reader's test. Each takes its letters, in lower case, and digits alone."""

import re
from collections.abc import Callable

_VERHOEFF_STEP = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)


def passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _weighted(digits: str, *weights: int) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=False))


def _verhoeff(digits: str) -> bool:
    check = 0
    for position, digit in enumerate(map(int, reversed(digits))):
        for _ in range(position % 8):
            digit = _VERHOEFF_STEP[digit]
        # Multiplication in the dihedral group of order 10.
        check = (check + digit if check < 5 else check - digit) % 5 + 5 * ((check < 5) != (digit < 5))
    return check == 0


def is_snomed_code(code: str) -> bool:
    """A concept's code ends in its partition, 00 or 10, and a check digit."""
    return bool(re.fullmatch(r"[1-9][0-9]{2,14}[01]0[0-9]", code)) and _verhoeff(code)


def _spanish(code: str) -> bool:
    number = int(code[:-1].translate(str.maketrans("xyz", "012")))
    return "trwagmyfpdxbnjzsqvhlcke"[number % 23] == code[-1]


def iban_remainder(code: str) -> int:
    return int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97


_CHECKS: dict[str, tuple[str, Callable[[str], bool]]] = {
    "CREDIT_CARD": (r"\d{12,19}", passes_luhn),
    "US_SSN": (r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}", bool),
    "US_NPI": (r"[12]\d{9}", lambda code: passes_luhn(f"80840{code}")),
    "MEDICAL_LICENSE": (r"[a-z]{2}\d{7}", lambda code: _weighted(code[2:], 1, 2, 1, 2, 1, 2, -1) % 10 == 0),
    "UK_NHS": (r"\d{10}", lambda code: _weighted(code, *range(10, 0, -1)) % 11 == 0),
    "UK_NINO": (r"(?!bg|gb|nk|kn|nt|tn|zz)[^dfiquv\d][^dfioquv\d]\d{6}[a-d]", bool),
    "ES_NIF": (r"\d{8}[a-z]", _spanish),
    "ES_NIE": (r"[xyz]\d{7}[a-z]", _spanish),
    "IN_AADHAAR": (r"[2-9]\d{11}", _verhoeff),
    "PL_PESEL": (r"\d{11}", lambda code: _weighted(code, 1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1) % 10 == 0),
    "AU_TFN": (r"\d{9}", lambda code: _weighted(code, 1, 4, 3, 7, 5, 8, 6, 9, 10) % 11 == 0),
    "AU_ABN": (r"\d{11}", lambda code: _weighted(code, 10, *range(1, 20, 2)) % 89 == 10),
    "AU_MEDICARE": (r"[2-6]\d{9}", lambda code: _weighted(code, 1, 3, 7, 9, 1, 3, 7, 9, -1) % 10 == 0),
}


def is_valid(label: str, code: str) -> bool:
    """False where the label has no test."""
    if label not in _CHECKS:
        return False
    shape, check = _CHECKS[label]
    return bool(re.fullmatch(shape, code)) and check(code)
