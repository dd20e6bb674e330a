"""The formats, and how to tell which one a file is in."""

import re
from pathlib import PurePath

from anonymizer.core.encoding import ascii_start
from anonymizer.core.errors import InputError
from anonymizer.formats import archive, health, json, layers, machine, mail, markup, office, pages, records
from anonymizer.formats.common.description import Format

_TEXT = Format("text", "common.text", (".txt", ".text"), in_place=True)
# Where two could claim a file, the earlier one has it.
_PACKAGES = records, json, health, office, pages, archive, mail, markup, layers, machine
FORMATS = {_TEXT.name: _TEXT} | {entry.name: entry for package in _PACKAGES for entry in package.FORMATS}
# Formats that can begin as readable text while hiding their content in an encoding of their own.
_UNSUPPORTED = re.compile(rb"%PDF-|%!PS")


def choose_format(name: str, head: bytes, forced: str | None = None) -> Format:
    suffix = PurePath(name).suffix.lower()
    # A workbook's first bytes may show no more than that it is a ZIP archive.
    if head.startswith(b"PK\x03\x04") and (forced == "xlsx" or suffix in FORMATS["xlsx"].extensions):
        return FORMATS["xlsx"]
    for entry in FORMATS.values():
        if entry.signature and re.match(entry.signature, head, re.DOTALL):
            return entry
    if _UNSUPPORTED.match(head):
        raise InputError("this kind of file is not supported; convert it to text, or leave it out")
    if forced:
        return FORMATS[forced]
    named = next((e for e in FORMATS.values() if suffix in e.extensions and not e.signature), None)
    if named and named.name not in ("text", "markdown"):
        return named
    start = ascii_start(head)
    candidates = [entry for entry in FORMATS.values() if entry.saved_as_text or not named]
    for entry in candidates:
        if entry.looks_like and re.match(entry.looks_like, start):
            return entry
    for entry in candidates:
        if entry.recognizes and entry.recognizes(start):
            return entry
    base = PurePath(name).name
    return named or next((e for e in candidates if e.file_names and re.fullmatch(e.file_names, base)), _TEXT)
