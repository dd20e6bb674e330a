"""What the pipeline offers to a format while it works on one file.

A format is a module with one function:

    def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None

It reads documents from `source` and passes each to `job.handle`, which gives findings and edits. If
there is a `sink`, it then writes the document back. Without one (`detect`, `check`) it only reads.
"""

from collections.abc import Iterable, Iterator
from typing import IO, Protocol

from anonymizer.core.documents import Document, Handled
from anonymizer.core.encoding import Decoding
from anonymizer.core.spans import Finding
from anonymizer.core.whose import Whose
from anonymizer.formats.common.fields import FieldSelection
from anonymizer.policy import Policy


class Job(Protocol):
    policy: Policy
    fields: FieldSelection
    for_ids: bool  # True in the first pass, where a document need only say whose it is.
    plain_xml: bool  # True to read XML as the first release did, whatever standard it follows.
    decoding: Decoding  # To be passed to the decoder with any bytes of the file.

    @property
    def name(self) -> str:
        """The original name of the file or member being read. It must not reach a message."""

    def handle(self, document: Document) -> Handled:
        """The document's findings and, if the file is being rewritten, its edits."""

    def handle_each(self, documents: Iterable[Document]) -> Iterator[Handled]:
        """Handle documents that do not depend on one another, in order. It may read ahead and use workers."""

    def handle_member(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        """Pass an attachment or an archive's member through its own format. Raises `InputError` as any file does."""

    def handle_unpacked(self, name: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        """Go on with what a compressed file holds. That is no member, since it has no name of its own."""

    def hand_over(self, format: str, source: IO[bytes], sink: IO[bytes] | None) -> None:
        """Go on in another format, which the file turned out to be in."""

    def attach_to(self, whose: Whose | None) -> None:
        """Say whose record the members that are handled next are attached to."""

    def withdrew(self, record: Document | Whose, *, count: bool = True) -> bool:
        """Whether to leave a record out. To hand over one of a person who withdrew raises `Withdrawn`."""

    def rename(self, name: str) -> str:
        """The de-identified name or path for an attachment or member, apart from those given before."""

    def note_encoding(self, name: str, *, has_mark: bool) -> None:
        """Say what a text file was written in. Its output may not show that, if every accent was in a name."""

    def pseudonym(self, value: str) -> str:
        """A keyed digest in hex, for links that must survive between documents, such as message ids."""

    def describe_field(
        self, field: str, treatment: str, *, scanned: bool = True, holds: str = "", reason: str = ""
    ) -> None:
        """Say, for the summary and the report, how a column or key is treated and why. The job counts its cells."""

    def shown_field(self, field: str | None) -> str | None:
        """A column's or key's name as it may stand in a message."""

    def reject_record(self, message: str) -> None:
        """Raise `InputError` for a malformed record. Under `--on-error skip`, count it and return, to drop it."""

    def leave_out(self, reason: str) -> None:
        """Count a part of the file that the output lacks, so that the run ends with exit status 2."""

    def findings_in_name(self, name: str) -> list[Finding]:
        """What `rename` would hide in one part of a path."""

    def warn(self, message: str) -> None:
        """Show a message once. It must quote nothing from the file."""

    def count(self, event: str) -> None:
        """Count something for the report, such as "numbers turned into strings"."""
