"""Attachments, embedded files and members of archives: each is scanned, or else removed and reported."""

import io
import re

from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import AnonymizerError, DetectorError, InputError, Withdrawn
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.zip_container import STRAY_BYTES, Archive, member_name


class Members:
    """`noun` is what messages call one, such as "attachment".

    Where members are `essential`, as a folder's files are, losing one makes the output incomplete.
    """

    def __init__(self, job: Job, noun: str, *, rewrite: bool, essential: bool = False) -> None:
        self._essential = essential
        self._job, self._noun, self.rewrite = job, noun, rewrite
        self._unscanned: list[str] = []

    def handle(self, name: str, data: bytes) -> bytes | None:
        """The de-identified file, or None where it must be left out."""
        sink = io.BytesIO()
        try:
            self._job.handle_member(name, io.BytesIO(data), sink if self.rewrite else None)
        except DetectorError:
            raise
        except Withdrawn:
            self._job.count(f"{self._noun}s of people who withdrew, left out")
        except InputError as error:
            self.drop(str(error))
        except AnonymizerError as error:
            self.drop(f"{self._job.shown_field(name)}: {error}")
        else:
            return sink.getvalue()
        return None

    def drops_as_hidden(self, name: str) -> bool:
        """As a folder's dot-folders are never copied, neither are an archive's."""
        *folders, _ = name.replace("\\", "/").split("/")
        if is_hidden := any(f == "__MACOSX" or (f.startswith(".") and f.strip(".")) for f in folders):
            self.drop("it lies in a dot-folder or in __MACOSX, which are never copied", by_design=True)
        return is_hidden

    def rename(self, name: str) -> str:
        """The name that the file goes by in the output."""
        self.check_name(name)
        return self._job.rename(name) if self.rewrite else name

    def check_name(self, name: str) -> None:
        """Where nothing is rewritten, report what renaming would hide."""
        if not self.rewrite:
            segments = [
                Segment(
                    part[found.start : found.end], field=f"{self._noun} name", label=found.label, prose=False
                )
                for part in re.split(r"[/\\]", name)
                for found in self._job.findings_in_name(part)
            ]
            if segments:
                self._job.handle(Document(segments, continues=True, of_names=True))

    def check_container(self, archive: Archive) -> None:
        """Comments, empty folders and stray bytes are never written, but they are in a file that is checked."""
        if archive.has_stray_bytes:
            self.drop(STRAY_BYTES, by_design=True)
        if self.rewrite:
            return
        for folder in archive.folders:
            self.check_name(member_name(folder))
        if notes := [Segment(text, field="comment", prose=False) for text in archive.comments]:
            self._job.handle(Document(notes))

    def drop(self, reason: str, *, by_design: bool = False) -> None:
        """Account for something that is left out unscanned. The reason must quote nothing."""
        if self.rewrite:
            self._job.count(f"{self._noun}s removed")
            self._job.warn(f"{self._noun} removed: {reason}")
            if self._essential and not by_design:
                self._job.leave_out(reason)
        else:
            self._unscanned.append(reason)

    def finish(self) -> None:
        """Where nothing is rewritten, what went unscanned is still in the file, which therefore cannot pass."""
        if self._unscanned:
            more = f" (and {len(self._unscanned) - 1} more)" if self._unscanned[1:] else ""
            raise InputError(f"{self._noun} not scanned{more}: {self._unscanned[0]}")
