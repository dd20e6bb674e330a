"""ZIP archives, walked like folders. Office files are ZIP archives too, and are handed on from here."""

import io
from typing import IO

from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.zip_container import (
    Archive,
    ArchiveWriter,
    is_link,
    member_name,
    open_archive,
    read_whole,
)
from anonymizer.formats.office import docx
from anonymizer.formats.office.package import Package, office_kind

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_REMEDY = "save it as DOCX, XLSX or PDF without a password"


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    stream = source if source.seekable() else io.BytesIO(read_whole(source))
    start = stream.tell()
    if stream.read(4) == _COMPOUND_FILE:
        raise InputError(f"is an encrypted Office file, or one in an old binary format; {_REMEDY}")
    with open_archive(stream) as archive:
        kind = office_kind(archive)
        if kind == "docx":
            return docx.process_package(Package(archive, job, rewrite=sink is not None), sink)
        if kind is None:
            return _walk(archive, sink, job)
    if kind != "xlsx":
        raise InputError(f"PowerPoint, OpenDocument and other such packages are not supported; {_REMEDY}")
    stream.seek(start)
    from anonymizer.formats.office import xlsx

    return xlsx.process(stream, sink, job)


def _walk(archive: Archive, sink: IO[bytes] | None, job: Job) -> None:
    members = Members(job, "archive member", rewrite=sink is not None, essential=True)
    writer = ArchiveWriter(sink) if sink else None
    for member in archive.members:
        name = member_name(member)
        if members.drops_as_hidden(name):
            continue
        if is_link(member):
            members.drop(f"{job.shown_field(name)}: a link, not followed; pack its target instead")
        elif (data := members.handle(name, archive.read(member))) is not None:
            new_name = members.rename(name)
            if writer:
                writer.add(new_name, data)
    members.check_container(archive)
    members.finish()
    if writer:
        writer.finish()
