"""Says whose each document of one file is."""

from pathlib import Path, PurePosixPath

from anonymizer.core.documents import Document
from anonymizer.core.errors import InputError, Withdrawn
from anonymizer.core.whose import Whose
from anonymizer.engine.observers import Place
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import subject_in_path
from anonymizer.subjects.fields import named_subject, read_fields

WITHDRAWN_RECORDS = "records of people who withdrew, left out"
WITHDRAWN_FILES = "files of people who withdrew, left out"
_ONE_DOCUMENT = ("cda", "json", "fhir")
_FALLS_BACK = (
    "--subject-field names no field of some files ({}); they took their own subject, if they have one"
)


def whose_of(document: Document, place: Place) -> Whose:
    """A standard's format says whose a record is. In any other, the names of the fields do."""
    return read_fields(document, PurePosixPath(place.name).name.partition(".")[0])


class Ownership:
    def __init__(self, pipeline: Pipeline, path: Path) -> None:
        self._policy, self._people = pipeline.policy, pipeline.people
        self._in_path = subject_in_path(self._policy, path)
        self.subject = pipeline.subject(self._in_path)  # Of the file as a whole.
        self.attached_to: Whose | None = None  # The record that the next attachments belong to.
        self._last: str | None = None
        self._formats: dict[str, bool] = {}  # Whether any document of each had a field of --subject-field.
        self._has_records = self._has_own = False
        self.has_others = False  # Whether the file may hold records of anyone who did not withdraw.

    def assign(self, document: Document, place: Place) -> None:
        if document.is_assigned:
            return
        document.is_assigned = True
        named = (
            self._named(document, place) if self._policy.subject_fields and not document.of_names else None
        )
        if self._people is None:
            document.subject = named or document.subject or self._in_path
        elif document.continues and self._last and not (named or place.format.has_fields):
            document.subject = self._last
        else:
            # A standard's ids say more than the first of them, which its format takes for the subject.
            document.subject = named or (
                None if document.whose and not document.whose.by_fields else document.subject
            )
            self._people.assign(document, whose_of(document, place), self._around(place))
            self._last = self._last if document.of_names else document.subject
        self._has_own |= document.subject is not None

    def _named(self, document: Document, place: Place) -> str | None:
        fields, kind = self._policy.subject_fields, place.format
        if self._formats.get(kind.name) and kind.has_fields and len(fields) == 1 and not self._people:
            return None  # Its format has taken it.
        named = named_subject(document, fields)
        self._formats[kind.name] = self._formats.get(kind.name, False) or bool(named)
        self._has_records |= kind.has_fields and any(s.record and s.field for s in document.segments[:1])
        return None if document.subject and len(fields) == 1 and not self._people else named

    def _around(self, place: Place) -> str | None:
        assert self._people
        if not place.members:
            return self._in_path
        attached = self.attached_to and self._people.owner(self.attached_to)
        return attached or subject_in_path(self._policy, Path(place.name)) or self._in_path

    def withdrew(self, whose: Document | Whose, place: Place) -> bool:
        """Ask about a document before its parts."""
        if self._people is None or self._policy.drop_subjects is None:
            return False
        if isinstance(whose, Whose):
            return self._people.withdrew(whose.subject)
        self.assign(whose, place)
        return self._people.withdrew(whose.subject)

    def refuse_withdrawn(self, document: Document, place: Place) -> None:
        """For a document that its format did not leave out by itself."""
        if self._people and self._policy.drop_subjects:
            parts = {segment.whose.subject for segment in document.segments if segment.whose}
            if any(map(self._people.withdrew, parts | {document.subject})):
                may_go_on = place.format.has_fields and place.format.name not in _ONE_DOCUMENT
                self.has_others |= may_go_on or len((parts | {document.subject}) - {None}) > 1
                raise Withdrawn
            self.has_others |= place.format.has_fields and any(
                segment.record for segment in document.segments
            )

    def finish(self, *, alone: bool) -> list[str]:
        """Gives warnings. A table that is a run's only input, and is nobody's, shows that the field is misspelt."""
        if (
            self._formats
            and not any(self._formats.values())
            and alone
            and self._has_records
            and not self._has_own
        ):
            raise InputError(
                "no record has the field that --subject-field names; check it, or use --by-subject"
            )
        return [_FALLS_BACK.format(name) for name, has_field in self._formats.items() if not has_field]
