"""The frozen lists that fakes are drawn from. models/pools/README.md says how they were made."""

import gzip
import itertools
import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.settings import suggestion

FOLDER = Path(__file__).parents[1] / "data" / "pools" / "v1"
_USUAL_COUNTRY = {"en": "US", "sv": "SE", "da": "DK", "cs": "CZ", "ja": "JP", "ko": "KR", "zh": "CN"}


def _read(name: str) -> Any:
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def known_locale(name: str) -> str:
    """Also takes es, es-es and es_ES.UTF-8 for es_ES."""
    language, _, country = name.partition(".")[0].replace("-", "_").lower().partition("_")
    locale = f"{language}_{(country or _USUAL_COUNTRY.get(language, language)).upper()}"
    locales = [path.name.partition(".")[0] for path in FOLDER.glob("*_*.json.gz")]
    if locale not in locales:
        raise AnonymizerError(f"--locale is unknown; {suggestion(locale, locales)}")
    return locale


def _kinds_by_name(names_by_kind: dict[str, str]) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for kind, names in sorted(names_by_kind.items()):
        kinds.update(zip(names.split(), itertools.repeat(kind)))
    return kinds


@cache
def _kinds() -> dict[str, str]:
    return _kinds_by_name(_read("kinds"))


class Pools:
    def __init__(self, locale: str) -> None:
        content = _read(locale)
        self._local_kinds = _kinds_by_name(content.get("kinds", {}))
        if "names" not in content:
            content = _read("en_US") | content
        self.cities: list[str] = content["cities"]
        self.initials: dict[str, str] = content["initials"]
        self.bands: list[str] = content["bands"]
        self._names: dict[str, dict[str, list[str]]] = {
            kind: {letter: names.split() for letter, names in pool.items()}
            for kind, pool in content["names"].items()
        }

    @cached_property
    def surnames(self) -> list[str]:
        return [name for letter in self.bands[0] for name in self._names["surname"][letter]]

    def kind(self, name: str) -> str | None:
        """female, male, either, surname, female_or_surname or male_or_surname, for a plain name on the lists."""
        return self._local_kinds.get(name) or _kinds().get(name)

    def names(self, kind: str, letter: str) -> list[str]:
        if kind == "either" and kind not in self._names:
            return self._names["female"][letter] + self._names["male"][letter]
        return self._names[kind][letter]
