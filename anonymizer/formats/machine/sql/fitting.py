"""Makes a replacement fit its column, since a database refuses a tag for a date, and one tag for two keys."""

import re
from collections.abc import Callable

from anonymizer.formats.machine.sql.schema import Declared

Pseudonym = Callable[[str], str]

_COUNTED_TAG = re.compile(r"\[([A-Z][A-Z_]*?)(?:_\d+)?\]")
_DATE = r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+ ?(?:Z|[+-][\d:]+)?)?|\d{4}/\d\d?/\d\d?(?: [\d:.]+)?|\d{8}"
_FORMS = {
    "integer": r"-?\d+",
    "number": r"-?\d+(?:\.\d+)?",
    "date": _DATE,
    "uuid": r"[\da-fA-F-]{32,36}",
    "inet": r"[\da-fA-F]*[.:][\da-fA-F.:/]+",
}
# MySQL's TIMESTAMP begins with 1970, and a time zone must not take it below that.
_BLANKS = {"integer": "0", "number": "0", "date": "1970-01-02", "inet": "0.0.0.0"}
_ROUNDS = 4


def _shuffled(number: int, pseudonym: Pseudonym) -> int:
    """Another number of as many bits, one to one, so that a key stays unique and fits every type that it did."""
    if number < 2:
        return number
    bits = number.bit_length() - 1
    rest = number - (1 << bits)
    for step in range(_ROUNDS):
        low = (bits + step % 2) // 2
        left, right = rest >> low, rest & ((1 << low) - 1)
        mask = int(pseudonym(f"{bits} {step} {right}"), 16) & ((1 << (bits - low)) - 1)
        rest = (right << (bits - low)) | (left ^ mask)
    return (1 << bits) + rest


def fitted(new: str, old: str, declared: Declared, is_key: bool, pseudonym: Pseudonym) -> str | None:
    """None stands for NULL."""
    kind, is_key = declared.kind, is_key or declared.is_unique or bool(declared.key_of)
    # SQLite lets a value outgrow its type, so the original counts too.
    room = max(declared.bits, int(old).bit_length() if re.fullmatch(r"\d{1,30}", old) else 0)
    if kind == "integer" and re.fullmatch(r"\d{1,30}", new) and int(new).bit_length() <= room:
        return new
    if kind in ("integer", "number") and is_key and old.isdecimal() and len(old) < 30:
        if kind == "number" and new.isdecimal():
            return new
        # A fake that is too large gives way to a negative number, which no other fake can be.
        return f"{'-' * (new.isdecimal() and not declared.is_unsigned)}{_shuffled(int(old), pseudonym)}"
    if kind == "date" and re.fullmatch(r"\d{4}(?:-\d\d)?", new):
        return f"{new}-01-01"[:10]
    if kind in _FORMS:
        if kind != "integer" and re.fullmatch(_FORMS[kind], new):
            return new
        return _BLANKS.get(kind, new) if declared.is_required else None
    if is_key and (tag := _COUNTED_TAG.fullmatch(new)):
        new = f"[{tag[1]}_{pseudonym(old)[:16]}]"
    elif declared.is_unique and kind == "text" and not any(map(str.isalnum, new)):
        new = f"[ID_{pseudonym(old)[:16]}]"
    if kind == "unknown" and not declared.is_required:
        return None
    if not declared.length or len(new) <= max(declared.length, len(old)):
        return new
    if is_key and new.startswith("["):
        return pseudonym(old)[: declared.length]
    return "*" * min(declared.length, 3) if re.fullmatch(r"\[\w+\]", new) else new[: declared.length]
