"""tar archives, walked like folders and read as a stream."""

import io
import tarfile
from collections.abc import Callable, Iterator
from typing import IO, cast

from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.zip_container import DAMAGED, STRAY_BYTES, shared_budget

MAX_HEADER_BYTES = 1 << 20
_IMPERSONAL = frozenset(
    {"", "root", "wheel", "staff", "users", "admin", "nobody", "nogroup", "runner", "docker"}
)
# The other extended headers hold comments and a file's attributes.
_PLAIN_HEADERS = frozenset(
    {"path", "linkpath", "uname", "gname", "uid", "gid", "size", "mtime", "atime", "ctime"}
)


class _Watched:
    """`tarfile` takes a damaged header for the archive's end, and reads an extended one of any size."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self.allowance = MAX_HEADER_BYTES
        self.last = b""

    def read(self, size: int) -> bytes:
        self.allowance -= size
        if self.allowance < 0:
            raise InputError("has a member's header larger than the limit of 1 MB; unpack it first")
        self.last = self._source.read(size)
        return self.last


def _entries(
    source: IO[bytes], spend: Callable[[list[int]], None]
) -> Iterator[tuple[tarfile.TarInfo, bytes]]:
    watched = _Watched(source)
    try:
        with tarfile.open(
            mode="r|", fileobj=cast("IO[bytes]", watched), bufsize=tarfile.BLOCKSIZE
        ) as archive:
            for member in archive:
                spend([member.size])
                watched.allowance = member.size + MAX_HEADER_BYTES
                content = archive.extractfile(member) if member.isfile() else None
                yield member, content.read() if content else b""
                member.pax_headers = {}  # The archive keeps every member that it has met.
    except (tarfile.TarError, ValueError, RecursionError):
        raise InputError(DAMAGED) from None
    if watched.last != bytes(tarfile.BLOCKSIZE):
        raise InputError(DAMAGED)


def _notes(member: tarfile.TarInfo) -> Iterator[tuple[str, str, str | None]]:
    """What is never written, but is in a file that is checked: its field, its text and its label."""
    yield from (
        ("owner", name, "USERNAME") for name in (member.uname, member.gname) if name not in _IMPERSONAL
    )
    for key, value in member.pax_headers.items():
        if key not in _PLAIN_HEADERS:
            yield "comment", value.encode(errors="replace").decode(), None


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    with shared_budget() as budget:
        _walk(source, sink, job, budget.spend)


def _walk(source: IO[bytes], sink: IO[bytes] | None, job: Job, spend: Callable[[list[int]], None]) -> None:
    members = Members(job, "archive member", rewrite=sink is not None, essential=True)
    notes: dict[tuple[str, str, str | None], None] = {}
    for member, content in _entries(source, spend):
        name = member.name.removeprefix("./")
        if sink is None:
            notes |= dict.fromkeys(_notes(member))
        if member.isdir():
            members.check_name(name)
        elif not member.isfile():
            members.drop(
                f"{job.shown_field(name)}: a link or a device, not followed; pack its target instead"
            )
        elif not members.drops_as_hidden(name) and (data := members.handle(name, content)) is not None:
            new_name = members.rename(name)
            if sink:
                _write(sink, new_name, data, is_program=bool(member.mode & 0o100))
    if any(block.strip(b"\0") for block in iter(lambda: source.read(io.DEFAULT_BUFFER_SIZE), b"")):
        members.drop(STRAY_BYTES, by_design=True)
    if notes:
        job.handle(
            Document([Segment(text, field=field, label=label, prose=False) for field, text, label in notes])
        )
    members.finish()
    if sink:
        sink.write(bytes(2 * tarfile.BLOCKSIZE))
        sink.flush()


def _write(sink: IO[bytes], name: str, data: bytes, *, is_program: bool) -> None:
    """With no owner and no date."""
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(data), 0o755 if is_program else 0o644
    for part in member.tobuf(tarfile.PAX_FORMAT, "utf-8"), data, bytes(-len(data) % tarfile.BLOCKSIZE):
        sink.write(part)
