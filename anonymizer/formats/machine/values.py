"""How a string of a program, or a value of a setting, is read."""

import re
from functools import lru_cache
from typing import Any

from anonymizer.detect.hints import meaning_of_field, tidy_field_name
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.rules.accounts import SHARED_ACCOUNTS
from anonymizer.formats.common.context import label_for
from anonymizer.formats.common.runs import Escape, Run, decoded_runs
from anonymizer.formats.records import shapes
from anonymizer.formats.records.readers import NAMING, reader_for
from anonymizer.language import ENGLISH

_ESCAPE = re.compile(
    r"\\(?:u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|x[\da-fA-F]{2}"
    r"|[Nu]\{[\w -]{1,80}\}|\r\n|.)",
    re.DOTALL,
)
AS_SYNTAX: dict[str, Any] = {"hint": None, "prose": False, "coded": True}  # Only firm rules read it.
_LONGEST_WORD = 200
# A bare `name` is that of a job, a package or a variable far more often than of a person.
_NAME_OF_A_PART = re.compile(
    r"name|(?:.* )?(?:app|application|bucket|chart|class|cluster|container|database|db|image|job|module|package|queue"
    r"|release|secret|service|table|topic|volume) name"
)
_ACCOUNT_KEY = re.compile(r"(?:.* )?(?:user|author|owner|maintainer)")
_HOST_KEY = re.compile(r"(?:.* )?(?:host(?: ?name)?|server|domain|fqdn)s?(?: \d+)?")
_HOST = re.compile(r"(?:[a-z\d-]{1,63}\.){1,8}(?!js\Z|py\Z|ts\Z)[a-z]{2,20}")
_SECRET_KEY = re.compile(
    r"\b(?:secret|password|token|salt)\b(?!.*\b(?:name|type|file|path|hasher|algorithm)\Z)"
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])[A-Za-z\d][A-Za-z\d+/=]{9,}")
_LOGIN = re.compile(r"[a-z][a-z\d]{2,30}(?:\.[a-z]{2,30})?")
_ALPHABET = re.compile(r"(?i)(?:abcdef[a-z]*+)?(?:01234567(?:89)?|1234567890)(?:abcdef[a-z]*+)?\W*")
_NAME_ALONE = re.compile(r"[^\W\d_]++(?:['’,-][^\W\d_]++)*+")
# The machine itself, and no record on it.
_OWN_MACHINE = re.compile(
    r"(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:/v\d|/api|/health\w?|/)*"
)
_IDENTIFIER = re.compile(
    r"(?<![\w@])(?=[A-Za-z_]{0,60}?(?:[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z]_[A-Za-z]))[A-Za-z_]{6,80}+(?![\w@])"
)
_CALL_OR_FILE = re.compile(r"(?<![\w.@])[A-Za-z_][\w.]{0,80}+(?:(?=\(\))|(?<=\.py)|(?<=\.js))")
_WORD = re.compile(r"[^\W\d_]{3,}")


def _unescaped(escape: str) -> str:
    if escape[1] in "uUx" and len(escape) > 2 and "{" not in escape:
        units = "".join(chr(int(digits[1:], 16)) for digits in escape.split("\\")[1:])
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1] if escape[1] in "\\'\"/" else " ")


def backslash_runs(source: str, start: int, end: int, escape: Escape) -> list[Run]:
    """A string with the escapes of C. One that is none of them, as in a Windows path, is read as it is spelt."""
    runs = decoded_runs(source, start, end, _ESCAPE, _unescaped, escape)
    for run in runs:
        if run.whole and run.text == " ":
            is_letter = run.end - run.start == 2 and source[run.start + 1] not in "\n\r0abfv"
            run.text, run.whole = (source[run.start : run.end], False) if is_letter else (" ", True)
    return runs


@lru_cache(maxsize=8192)
def _is_machine_word(value: str) -> bool:
    """A key, path, pattern or option: words that the model, out of context, would take for names."""
    if len(value.split()) > 1:
        return not _WORD.search(value)
    if _NAME_ALONE.fullmatch(value):
        entry = load_lexicon()[value]
        is_unheard_of = value.istitle() and not entry.casing
        return not (is_unheard_of or shapes.is_evidently(value) or shapes.names_someone(value))
    return not shapes.names_someone(value)


@lru_cache(maxsize=8192)
def _is_made_of_words(identifier: str) -> bool:
    words = tidy_field_name(identifier).split()
    is_name = any(map(shapes.is_name_word, [identifier, *words])) or shapes.names_someone(
        " ".join(words).title()
    )
    return not is_name and all(load_lexicon()[word].casing or len(word) < 5 for word in words)


def program_words(text: str) -> frozenset[str]:
    """Such as `earlyWake` or `retry_count`, which the model takes for logins."""
    named = (name for name in _CALL_OR_FILE.findall(text) if not shapes.could_identify(tidy_field_name(name)))
    return frozenset([*filter(_is_made_of_words, _IDENTIFIER.findall(text)), *named])


def _label_by_key(value: str, key: str, labels: bool) -> str | None:
    meaning, words = meaning_of_field(key), tidy_field_name(key)
    label = label_for(key, value) if meaning else None
    is_name = label in ("PERSON", "LOCATION") and not value.islower() and shapes.could_be_name(value)
    if label and (labels or is_name) and (label := reader_for(label)(value)):
        return "PERSON" if label == "USERNAME" and " " in value else label
    if labels and _RANDOM.fullmatch(value) and _SECRET_KEY.search(words):
        return "SECRET"
    if _HOST_KEY.fullmatch(words) and _HOST.fullmatch(value):
        return "URL"
    names_someone = meaning and meaning.kind in NAMING and (labels or meaning.kind == "USERNAME")
    is_account = _ACCOUNT_KEY.fullmatch(words) or (names_someone and not _NAME_OF_A_PART.fullmatch(words))
    is_login = is_account and _LOGIN.fullmatch(value) and not load_lexicon()[value].is_ordinary_word
    return "USERNAME" if is_login and value not in SHARED_ACCOUNTS else None


def details_of(value: str, key: str | None, *, labels: bool = False) -> dict[str, Any]:
    """With `labels`, a key such as `surname` settles what its value is. A variable's name is only a hint."""
    value, key = value.strip(), key or ""
    meaning = meaning_of_field(key)
    is_naming = meaning and meaning.kind in NAMING
    is_alphabet = not meaning and _ALPHABET.fullmatch(value)
    if is_alphabet or (is_naming and value in SHARED_ACCOUNTS) or _OWN_MACHINE.fullmatch(value):
        return AS_SYNTAX
    details: dict[str, Any] = {"hint": key if meaning else None, "prose": value.count(" ") > 3}
    if key and (label := _label_by_key(value, key, labels)):
        return details | {"label": label}
    is_word = _is_machine_word(value) if len(value) <= _LONGEST_WORD else " " not in value
    if is_word and is_naming:
        is_word = not (value.istitle() and shapes.could_be_name(value))
        details["hint"] = None if is_word else key
    if key and not details["hint"] and (is_word or ENGLISH.secret.regex.search(key.lower())):
        # Rules know more keys than the table of fields does, such as DB_PASS and GITHUB_TOKEN.
        details["before"] = f'{key}="'
    return details | {"ruled": is_word, "code_names": program_words(value)}
