"""Reads the records of a release once without detection, to learn which ids are one person."""

import contextlib
from collections.abc import Iterable, Iterator

from anonymizer.core.documents import Handled
from anonymizer.core.errors import StopReading
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Observer, Place
from anonymizer.engine.ownership import whose_of
from anonymizer.engine.pipeline import read_only
from anonymizer.engine.pool import others_can_read
from anonymizer.engine.sources import STDIN, Source
from anonymizer.subjects.fields import could_tie
from anonymizer.subjects.people import People

_ONE_TABLE = ("csv", "tsv", "parquet")
_TITLE_ROWS = 50
_READ_ONCE = (
    "a pipe is read only once, so ids that only its other records tie together count as different people"
)


class _Learner(Observer):
    def __init__(self, people: People) -> None:
        self._people, self._idle_rows = people, 0

    def observe(self, place: Place, handled: Handled) -> None:
        document, whose = handled.document, whose_of(handled.document, place)
        record = next((segment.record for segment in document.segments), None)
        where = "!".join([place.shown, *place.members]) + (f" (record {record})" if record else "")
        for part in whose, *whose.parts:
            self._people.learn(part, where)
        if place.outer_format in _ONE_TABLE and not could_tie(document):
            self._idle_rows += 1
            if self._idle_rows > _TITLE_ROWS and (record or 0) <= self._idle_rows:
                raise StopReading


@contextlib.contextmanager
def knowing_people(
    names: NameScanner, sources: Iterable[Source], warnings: list[str], *, rewriting: bool
) -> Iterator[NameScanner]:
    """Gives a run's scanner of names a pipeline that knows who is who, if the policy asks for that."""
    policy = names.pipeline.policy
    # Where nothing is replaced, a subject matters only for the values that are known of each.
    if not policy.works_by_subject or not (rewriting or policy.known or policy.subjects):
        yield names
        return
    with contextlib.closing(People(policy, rewriting=rewriting)) as people:
        with people.registry.store.writing():
            for source in sources:
                if source.path != STDIN and others_can_read(source.path):
                    # A file that fails here fails again when it is rewritten, and is reported then.
                    with contextlib.suppress(StopReading):
                        FileJob(read_only, [_Learner(people)], names, source, for_ids=True).run()
                elif not source.problem and not source.skipped and _READ_ONCE not in warnings:
                    warnings.append(_READ_ONCE)
        people.settle()
        if people.two_issuers:
            warnings.append(
                f"{people.two_issuers} have one record number from two issuers, and count as one person; "
                "if they are two, run each site apart, with its own key"
            )
        names.pipeline = names.pipeline.knowing(people)
        yield names
        if unmet := people.unmet_withdrawals:
            warnings.append(
                f"--drop-subjects: no record was found for {unmet:,} of its ids; check their spelling"
            )
