"""What is known of each language: word lists, cues, months and filters."""

from dataclasses import replace

from anonymizer.language.base import Language
from anonymizer.language.cues import words
from anonymizer.language.dutch import DUTCH
from anonymizer.language.english import ENGLISH
from anonymizer.language.evidence import SCRIPTS
from anonymizer.language.french import FRENCH
from anonymizer.language.german import GERMAN
from anonymizer.language.italian import ITALIAN
from anonymizer.language.portuguese import PORTUGUESE
from anonymizer.language.spanish import SPANISH

__all__ = ["ENGLISH", "LANGUAGES", "Language", "language_for", "read_by"]

LANGUAGES = {
    language.code: language for language in (ENGLISH, GERMAN, SPANISH, FRENCH, ITALIAN, DUTCH, PORTUGUESE)
}
_OTHER_TITLES = words(
    "pan pani pán paní panna slečna herr fru fröken rouva herra bayan domnul doamna gospodin"
)
_OTHER_LATIN = replace(ENGLISH, titles=ENGLISH.titles | _OTHER_TITLES)


def read_by(code: str) -> Language:
    """Whose rules read text in a language. Without a module they are the English ones."""
    return LANGUAGES.get(code) or (ENGLISH if code in SCRIPTS else _OTHER_LATIN)


def language_for(code: str) -> Language:
    """Of a language without a module nothing is known, so none of its words can rule a finding out."""
    return LANGUAGES.get(code) or Language(code)
