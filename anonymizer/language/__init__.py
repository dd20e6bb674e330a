"""What is known of each language: word lists, cues, months and filters."""

from anonymizer.language.base import Language
from anonymizer.language.english import ENGLISH

__all__ = ["ENGLISH", "LANGUAGES", "Language", "language_for"]

LANGUAGES = {language.code: language for language in (ENGLISH,)}


def language_for(code: str) -> Language:
    """Of a language without a module nothing is known, so none of its words can rule a finding out."""
    return LANGUAGES.get(code) or Language(code)
