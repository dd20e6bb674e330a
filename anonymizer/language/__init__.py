"""What is known of each language: word lists, cues, months and filters."""

from anonymizer.language.base import Language
from anonymizer.language.dutch import DUTCH
from anonymizer.language.english import ENGLISH
from anonymizer.language.evidence import SCRIPTS
from anonymizer.language.french import FRENCH
from anonymizer.language.german import GERMAN
from anonymizer.language.italian import ITALIAN
from anonymizer.language.other_latin import OTHER_LATIN
from anonymizer.language.portuguese import PORTUGUESE
from anonymizer.language.spanish import SPANISH

__all__ = ["ENGLISH", "LANGUAGES", "Language", "language_for", "read_by"]

LANGUAGES = {
    language.code: language for language in (ENGLISH, GERMAN, SPANISH, FRENCH, ITALIAN, DUTCH, PORTUGUESE)
}


def read_by(code: str) -> Language:
    """Whose rules read text in a language. Without a module they are the English ones."""
    return LANGUAGES.get(code) or (ENGLISH if code in SCRIPTS else OTHER_LATIN)


def language_for(code: str) -> Language:
    """Of a language without a module nothing is known, so none of its words can rule a finding out."""
    return LANGUAGES.get(code) or Language(code)
