"""The people of one release: learns which ids are one person, and then says whose each record is."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import AnonymizerError, ContradictionError
from anonymizer.core.lists import rows_of
from anonymizer.core.whose import PERSON, Key, Whose
from anonymizer.detect.hints import meaning_of_field
from anonymizer.policy import Policy
from anonymizer.subjects.crosswalk import Crosswalk
from anonymizer.subjects.fields import stated_number
from anonymizer.subjects.ids import for_shift, issuer_of, look_alike, normal
from anonymizer.subjects.registry import Person, Registry
from anonymizer.subjects.user_map import read_map

# Which id stands for a person. A record number comes first, since it is the one that most systems share.
_RANKS = {"map": -2, "number": 0, "key": 1, "other": 2}
_REMEDY = "mend the data, or say who is who with --subjects"
_MOST_REMEMBERED = 20_000
# A shorter id in running text is as likely to be the number of a visit.
_LEAST_TELLING = 6


def _ranked(whose: Whose) -> list[tuple[int, int, str]]:
    return sorted(
        (_RANKS[kind], len(value), value) for given, kind, _ in whose.ids if (value := normal(given))
    )


def _spelt(keys: list[Key]) -> list[str]:
    return [f"{kind}/{value}" for kind, given in keys if (value := normal(given))]


class People:
    """Workers get a copy, which shares its files."""

    def __init__(self, policy: Policy, *, rewriting: bool) -> None:
        self.registry = Registry()
        self.crosswalk = (
            Crosswalk(policy.crosswalk, self.registry) if policy.crosswalk and rewriting else None
        )
        self._withdrawals = policy.drop_subjects if rewriting else None
        self._has_study_ids = self.crosswalk is not None
        self.two_issuers: str | None = None  # The first places where one record number has two.
        self._learnt: set[tuple[object, ...]] = set()
        with self.registry.store.writing():
            for listed in read_map(policy.subjects) if policy.subjects else ():
                person = Person(
                    _RANKS["map"], listed.ids[0], listed.study_id, listed.shift_days, listed.place
                )
                self._check_listing(listed.ids, listed.study_id, listed.place)
                self.registry.tie(listed.ids, person, listed.place)
                self._has_study_ids |= listed.study_id is not None
            if self.crosswalk:
                self.crosswalk.load()

    def _check_listing(self, ids: list[str], study_id: str | None, place: str) -> None:
        if other := next(filter(None, map(self.registry.root, ids)), None):
            raise AnonymizerError(f"{place} and {other.in_map} share an id; give each person one row")
        if study_id and (earlier := self.registry.other_number(study_id, "study id", ids, place)):
            raise AnonymizerError(f"{place} and {earlier} share a study_id; give each person one row")

    def learn(self, whose: Whose, place: str) -> None:
        """The first pass. `place` quotes nothing."""
        if (seen := (*whose.ids, *whose.keys, *whose.refers)) in self._learnt:
            return
        if len(self._learnt) >= _MOST_REMEMBERED:
            self._learnt.clear()
        self._learnt.add(seen)
        self.two_issuers = self.two_issuers or self._second_issuer(whose, place)
        ranked = _ranked(whose)
        if len(values := {value for _, _, value in ranked}) > 1:
            contradiction = next(self._contradictions(whose, place), None)
            person = Person(ranked[0][0], ranked[0][2], contradiction=contradiction)
            self.registry.tie(list(values), person, place)
        for key in _spelt(whose.keys):
            for target in (
                [ranked[0][2]] if ranked else (target for target in _spelt(whose.refers) if target != key)
            ):
                self.registry.point(key, target, place, is_person=bool(ranked))

    def _second_issuer(self, whose: Whose, place: str) -> str | None:
        issuers = defaultdict(list)
        for given, kind, issuer in whose.ids:
            form, name = issuer_of(issuer) if kind == "number" and issuer else ("", "")
            if name and (value := normal(given)):
                issuers[value, form].append(name)
        for (value, form), names in issuers.items():
            if earlier := self.registry.other_number(value, f"issuers by {form}", names, place):
                return f"{earlier} and {place}"
        return None

    def _contradictions(self, whose: Whose, place: str) -> Iterator[str]:
        """One record may list two numbers of a person, as after a merge. Two that never meet belong to two people."""
        numbers = defaultdict(list)
        for given, kind, issuer in whose.ids:
            if kind == "number" and (value := normal(given)):
                numbers[issuer].append(value)
        for given, kind, _ in whose.ids:
            if (
                kind == "key"
                and (key := normal(given))
                and not getattr(self.registry.root(key), "in_map", None)
            ):
                for issuer, own in numbers.items():
                    if earlier := self.registry.other_number(key, issuer, own, place):
                        yield f"{earlier} and {place} give one patient id two record numbers"

    def settle(self) -> None:
        """Ends the first pass."""
        self._learnt.clear()
        with self.registry.store.writing():
            for value in _listed_ids(self._withdrawals) if self._withdrawals else ():
                digest = self.registry.store.digest(self.subject(value))
                self.registry.store.execute("INSERT OR IGNORE INTO withdrawn VALUES (?, 0)", digest)

    def close(self) -> None:
        if self.crosswalk:
            self.crosswalk.close()
        self.registry.store.close()

    def subject(self, given: str) -> str:
        """The id that stands for the person who has this one."""
        value = normal(given) or given
        return person.subject if (person := self.registry.person(value)) else value

    def _checked(self, given: str) -> str:
        if (person := self.registry.person(subject := self.subject(given))) and person.contradiction:
            raise ContradictionError(f"ids contradict each other: {person.contradiction}; {_REMEDY}")
        return subject

    def owner(self, whose: Whose) -> str | None:
        if ranked := _ranked(whose):
            return self._checked(ranked[0][2])
        places = {
            self._checked(value): place for value, place in self.registry.owners(_spelt(whose.refers)).items()
        }
        if len(places) > 1:
            first, second = sorted(places.values())[:2]
            raise ContradictionError(
                f"ids contradict each other: {first} and {second} give its visit or claim to two people; {_REMEDY}"
            )
        return next(iter(places), None)

    def assign(self, document: Document, whose: Whose, around: str | None) -> None:
        """Give the document its subject. `around` is that of its path, or of the record that it is attached to."""
        if document.subject and normal(document.subject):
            document.subject = self._checked(document.subject)
            return
        subject = self.owner(whose)
        for part in whose.parts:
            part.subject = self.owner(part) or (part.within and part.within.subject) or subject
        subjects = {part.subject for part in whose.parts} - {None}
        if subject or subjects:
            document.subject = subject or (subjects.pop() if len(subjects) == 1 else None)
            return
        stated, around = stated_number(document), around and self._checked(around)
        stated = stated and self._checked(stated)
        if stated and around and stated != around and look_alike(stated, around):
            raise ContradictionError(
                f"ids contradict each other: it states another record number than its path or record; {_REMEDY}"
            )
        document.subject = around or stated

    def withdrew(self, subject: str | None) -> bool:
        if subject is None or self._withdrawals is None:
            return False
        store, digest = self.registry.store, self.registry.store.digest(subject)
        if (met := store.value("SELECT met FROM withdrawn WHERE subject = ?", digest)) == 0:
            with store.writing():
                store.execute("UPDATE withdrawn SET met = 1 WHERE subject = ?", digest)
        return met is not None

    @property
    def unmet_withdrawals(self) -> int:
        return int(self.registry.store.value("SELECT count(*) FROM withdrawn WHERE met = 0"))

    def shift(self, subject: str) -> int | str:
        """The days that the user's map gives, or else the subject to derive them from."""
        person = self.registry.person(subject)
        return person.shift_days if person and person.shift_days else for_shift(subject)

    def study_id(self, segment: Segment, label: str, given: str, subject: str | None) -> str | None:
        """What stands for a person's id or another key, if anything does."""
        if not self._has_study_ids or label not in ("ID", "MEDICAL_RECORD") or not (value := normal(given)):
            return None
        person = self.registry.person(value)
        stands_for = person.subject if person else value
        is_telling = len(value) >= _LEAST_TELLING and (person or stands_for == subject)
        if label == "MEDICAL_RECORD" or segment.key_of == PERSON or is_telling:
            if person and person.study_id and not (self.crosswalk and person.in_crosswalk):
                return person.study_id
            if self.crosswalk:
                study_id = self.crosswalk.code(
                    "person", stands_for, given if value == stands_for else stands_for
                )
                self.crosswalk.add_alias(value, given, study_id)
                return study_id
        return self.crosswalk.code("key", value, given) if self.crosswalk and segment.label else None


def _listed_ids(path: Path) -> Iterator[str]:
    """An id a line or, in a table, the columns that hold ids. A header is no id, since it has no digit."""
    rows = (cells for _, cells in rows_of(path, "--drop-subjects", lambda row: 0))
    first = next(rows, [])
    is_header = not any(c.isdigit() for cell in first for c in cell) and any(map(meaning_of_field, first))
    meanings = [meaning_of_field(cell) if is_header and len(first) > 1 else None for cell in first]
    skipped = {
        n
        for n, meaning in enumerate(meanings)
        if meaning and meaning.sure and meaning.kind not in ("ID", "MEDICAL_RECORD")
    }
    for cells in rows if is_header else itertools.chain([first], rows):
        yield from (cell for n, cell in enumerate(cells) if n not in skipped and normal(cell))
