"""What the recipe reads for each language: public corpora, Faker's lists and the words of the lexicon."""

import importlib
import json
import zlib
from pathlib import Path
from typing import Any

from models.ner.sources import json_lines

LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
# Percent of a language's pieces. Templates make up the rest.
CORPORA = {
    "de": {"germeval_de": 28, "uner_pud_de": 4, "multiconer2_de": 3},
    "es": {"meddocan_es": 31, "ud_silver_es": 7, "multiconer1_es": 4, "multiconer2_es": 1},
    "fr": {"winer_fr": 27, "popcorn_fr": 6, "multiconer2_fr": 2},
    "it": {"ud_silver_it": 24, "multiconer2_it": 4},
    "nl": {"ud_silver_nl": 18, "openboek_nl": 8, "multiconer1_nl": 8},
    "pt": {"uner_bosque_pt": 21, "lener_pt": 15, "uner_pud_pt": 3, "multiconer2_pt": 1},
}
# A locale is named as often as it should be drawn.
LOCALES = {
    "de": ["de_DE"] * 4 + ["de_AT", "de_CH"],
    "es": ["es_ES"] * 4 + ["es_MX", "es_CO", "es_AR", "es_CL"],
    "fr": ["fr_FR"] * 6 + ["fr_CA", "fr_CH"],
    "it": ["it_IT"],
    "nl": ["nl_NL", "nl_NL", "nl_BE"],
    "pt": ["pt_BR", "pt_PT"],
}


def records(corpora: Path, corpus: str, *, held_out: bool = False) -> list[dict[str, Any]]:
    """One document in ten is never trained on."""
    return [
        record
        for record in json_lines(corpora / f"train/{corpus}.jsonl")
        if (zlib.crc32(str(record["id"]).encode()) % 10 == 0) == held_out
    ]


def _faker_lists(provider: str, language: str, *names: str) -> list[str]:
    found: set[str] = set()
    for locale in set(LOCALES[language]):
        source = importlib.import_module(f"faker.providers.{provider}.{locale}").Provider
        for name in names:
            found.update(item for item in getattr(source, name, ()) if isinstance(item, str))
    return sorted(found)


def faker_names(language: str) -> list[list[str]]:
    """Women's names, men's names and surnames."""
    kinds = ("first_names_female", "first_names_male", "last_names")
    return [_faker_lists("person", language, kind) for kind in kinds]


def faker_towns(language: str) -> list[str]:
    return _faker_lists("address", language, "cities", "concelhos", "freguesias", "bairros")


def lexicon_words(work: Path, language: str) -> list[tuple[str, int, str, int]]:
    """Each word's spelling, rank, kind and cluster, the most frequent first."""
    words: list[tuple[str, int, str, int]] = json.loads((work / f"words_{language}.json").read_bytes())
    return words
