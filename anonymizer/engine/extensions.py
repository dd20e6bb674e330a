"""Tells a file's extension from the last word of its name, which may be a surname."""

import mimetypes
import re
from functools import cache

from anonymizer.detect.ner.lexicon import FIRST_NAME, SURNAME, load_lexicon
from anonymizer.formats.registry import FORMATS

_DOMAIN_ENDINGS = {"com", "org", "net", "edu", "gov", "uk"}
_DATA_FILES = """accdb arrow avro dicom docm dotx epub feather fhir gpkg hdf5 ipynb joblib numbers pages parquet pickle
    pptx rdata sas7bdat sas7bcat sqlite sqlite3 webp xlsb zsav zstd""".split()
_OWN = frozenset(extension[1:] for entry in FORMATS.values() for extension in entry.extensions)
_PACKED = {"gz", "bz2", "xz", "zst", "zip", "bak", "gpg", "enc"}
_LAST_TWO = re.compile(r"(?<=.)(?:\.(\w+))?\.([a-z]\w*|7z)\Z", re.IGNORECASE)


@cache
def _listed() -> frozenset[str]:
    """Those of our formats, of media types and of programming languages. No list of the system's is read."""
    from pygments.lexers import get_all_lexers

    globs = [glob for _, _, globs, _ in get_all_lexers(plugins=False) for glob in globs if glob[:2] == "*."]
    public = {name.rpartition(".")[2].lower() for name in (*globs, *mimetypes.MimeTypes().types_map[True])}
    return _OWN.union(_DATA_FILES, (name for name in public if len(name) < 4 or not _is_name(name)))


def _is_name(word: str) -> bool:
    entry = load_lexicon()[word]
    return bool(entry.lists & (FIRST_NAME | SURNAME)) and not entry.is_ordinary_word


def extension_of(name: str) -> str:
    """Any three letters are taken for one, but for a domain's ending. A longer one must be known."""
    if not (match := _LAST_TWO.search(name)):
        return ""
    inner, last = (match[1] or "").lower(), match[2].lower()
    if last in _DOMAIN_ENDINGS or (len(last) > 3 and last not in _OWN and last not in _listed()):
        return ""
    is_double = last in _PACKED or inner in (
        "txt",
        "csv",
        "tsv",
        "json",
        "jsonl",
        "ndjson",
        "log",
        "xml",
        "hl7",
    )
    return match[0] if is_double and inner in _listed() and not _is_name(inner) else f".{match[2]}"
