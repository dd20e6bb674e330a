"""The locale of each mention under `--locale auto`."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from anonymizer.core.documents import Handled, HandledSegment
from anonymizer.core.spans import Finding
from anonymizer.language import ENGLISH, LANGUAGES

AUTO, USUAL = "auto", "en_US"
_MOST_ENTITIES = 50_000
_LONGEST_CELL = 40


@lru_cache(maxsize=4096)
def _languages_of_field(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:100]).casefold()
    plain = " ".join(
        re.findall("[a-z]+", unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode())
    )
    return [
        code
        for code, language in LANGUAGES.items()
        if language is not ENGLISH
        and any(re.fullmatch(each, plain) for each in language.sure_fields.values())
    ]


class Locales:
    """Those of one document. Whoever appears in two languages keeps the fake of the first."""

    def __init__(self) -> None:
        self._of_entity: dict[tuple[str, int | None], str] = {}
        self._of_fields = "en"

    def study(self, handled: Handled) -> None:
        """A name or a date in a cell has no language, but the names of the record's fields may."""
        hints = (result.segment.hint for result in handled)
        votes = Counter(code for hint in hints if hint for code in _languages_of_field(hint))
        self._of_fields = votes.most_common(1)[0][0] if votes else "en"

    def of(self, result: HandledSegment, finding: Finding) -> str:
        code = result.language_at(finding.start)
        if code == "en" and (result.segment.label or len(result.text) <= _LONGEST_CELL):
            code = self._of_fields
        locale = LANGUAGES.get(code, ENGLISH).locale or USUAL
        if finding.label == "DATE_TIME":
            return locale
        if len(self._of_entity) < _MOST_ENTITIES:
            self._of_entity.setdefault((finding.label, finding.entity), locale)
        return self._of_entity.get((finding.label, finding.entity), locale)
