"""What the rules and filters ask of a language. english/ shows each field in use, and any may be left out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from anonymizer.core.spans import Finding
from anonymizer.language.cues import Cue, Words, bundled_list

# What a field can hold besides an identifier.
QUANTITY, CATEGORY, PROSE = "quantity", "category", "prose"
_NO_WORDS: Words = frozenset()
_NO_CUE = Cue()


class Passage:
    """A text in one language."""

    def __init__(self, text: str, language: "Language") -> None:
        self.text, self.language = text, language
        # The dotted capital I is the one letter that grows in lower case, which would shift every offset.
        self.lower = text.replace("İ", "i").lower()

    def preceding(self, position: int, length: int = 40) -> str:
        """The lower-cased text just before a position."""
        return self.lower[max(0, position - length) : position]

    def following(self, position: int, length: int = 40) -> str:
        return self.lower[position : position + length]


@dataclass(frozen=True)
class Filter:
    """Drops a model's finding with one of `labels` (any, if empty) where all that is given fits.

    In `example`, «this» is dropped and ‹this› is kept.
    """

    name: str
    labels: str
    example: str
    check: Callable[[Passage, Finding], object] | None = None
    value: Cue | None = None
    before: Cue | None = None
    after: Cue | None = None

    def drops(self, text: Passage, finding: Finding) -> bool:
        return bool(
            (self.value is None or self.value.regex.fullmatch(text.lower[finding.start : finding.end]))
            and (self.before is None or self.before.ends(text.preceding(finding.start)))
            and (self.after is None or self.after.begins(text.lower, finding.end))
            and (self.check is None or self.check(text, finding))
        )


@dataclass(frozen=True, eq=False, repr=False)
class Language:
    code: str
    locale: str = ""  # That of its surrogates, with --locale auto.
    filters: tuple[Filter, ...] = ()
    common_words: Words = _NO_WORDS
    # Files of data/lists, under REGION, NRP, PROFESSION and DRUG.
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # What the name of a column says, surely or probably: a label or kind, and a pattern without accents.
    sure_fields: Mapping[str, str] = field(default_factory=dict)
    likely_fields: Mapping[str, str] = field(default_factory=dict)
    birth_fields: Cue = _NO_CUE

    capital_nouns: bool = False  # If so, a capital is no sign of a name.
    titles: Words = _NO_WORDS
    false_titles: Words = _NO_WORDS  # As written. They abbreviate something else at the end of a sentence.
    qualifications: Words = _NO_WORDS  # As written.
    particles: Words = _NO_WORDS
    roles: Words = _NO_WORDS  # What a transcript calls a speaker whom it does not name.
    not_name_parts: Words = _NO_WORDS
    before_name: Cue = _NO_CUE  # As written: a field with its colon, or a salutation.
    after_subject: Cue = _NO_CUE  # Shows that the first word of a sentence is a name.
    after_eponym: Cue = _NO_CUE
    institutions: Words = _NO_WORDS
    legal_forms: Words = _NO_WORDS

    roads: Words = _NO_WORDS
    not_in_road_names: Words = _NO_WORDS
    flats: Words = _NO_WORDS
    street: Cue = _NO_CUE  # As written, where it is not "12 High Street".
    post_box: Cue = _NO_CUE
    postcode: Cue = _NO_CUE
    postcode_before_town: Cue = _NO_CUE  # As written.
    postcode_alone: Cue = _NO_CUE  # As written. Nothing else has its shape.
    districts: Words = _NO_WORDS
    state_codes: Words = _NO_WORDS  # As written. A five-digit postcode follows them.
    province_codes: Words = _NO_WORDS
    states_or_cities: Words = _NO_WORDS
    before_region: Cue = _NO_CUE

    months: Words = _NO_WORDS
    wordlike_months: Cue = _NO_CUE  # As written.
    ordinal_ending: Cue = _NO_CUE
    spelled_days: Cue = _NO_CUE
    spelled_years: Cue = _NO_CUE
    weekdays: Cue = _NO_CUE
    dotted_dates: bool = False  # "3.5." is a day and a month.
    before_day: Cue = _NO_CUE
    before_month: Cue = _NO_CUE
    before_year: Cue = _NO_CUE
    ranges: Cue = _NO_CUE
    lone_day: Cue = _NO_CUE  # With a group named value.
    before_date: Cue = _NO_CUE
    before_fraction: Cue = _NO_CUE
    after_fraction: Cue = _NO_CUE
    before_law: Cue = _NO_CUE

    before_age: Cue = _NO_CUE
    after_age: Cue = _NO_CUE
    birthday: Cue = _NO_CUE
    after_infant_age: Cue = _NO_CUE
    aged_things: Cue = _NO_CUE
    young_ages: Cue = _NO_CUE
    old_ages: Cue = _NO_CUE
    old_age_stems: Cue = _NO_CUE  # An age in words that holds none of these is under 90.
    old_decade: Cue = _NO_CUE  # With a group named value.

    spoken_numbers: Cue = _NO_CUE
    counting: str = ""  # The words that a number is read out in, from zero upwards.
    spoken_at: Cue = _NO_CUE
    spoken_dot: Cue = _NO_CUE
    phone: Cue = _NO_CUE
    local_phone: Cue = _NO_CUE  # A shape that needs no cue.
    extension: Cue = _NO_CUE
    number_words: Cue = _NO_CUE  # "No.", which makes a weak cue strong.
    linking_verbs: Cue = _NO_CUE
    strong_id_cues: Words = _NO_WORDS  # These name a number by themselves.
    weak_id_cues: Words = _NO_WORDS  # These need one of `number_words` after them, or a long code.
    record_number: Cue = _NO_CUE
    land_parcel: Cue = _NO_CUE
    last_digits: Cue = _NO_CUE
    secret: Cue = _NO_CUE
    secret_verbs: Cue = _NO_CUE
    passwords: Words = _NO_WORDS
    pin: Cue = _NO_CUE
    units: Cue = _NO_CUE
    counters: Cue = _NO_CUE
    before_version: Cue = _NO_CUE

    def listed(self, kind: str) -> list[str]:
        return [entry for name in self.lists.get(kind, ()) for entry in bundled_list(name)]
