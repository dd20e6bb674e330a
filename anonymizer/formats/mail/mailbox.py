"""A message (.eml) or a mailbox of them (mbox). Each message is a document."""

import codecs
import io
import itertools
import re
from collections.abc import Iterator
from typing import IO

from anonymizer.core.documents import Document
from anonymizer.core.encoding import MARKS, decode
from anonymizer.core.errors import DetectorError, InputError, Withdrawn
from anonymizer.core.streams import peek
from anonymizer.formats.common.job import Job
from anonymizer.formats.common.members import Members
from anonymizer.formats.common.zip_container import read_whole
from anonymizer.formats.mail.message import MessageReader
from anonymizer.formats.mail.part import HEADER
from anonymizer.formats.markup import html_file
from anonymizer.formats.markup.values import Values

MAX_MESSAGE_BYTES = 100 << 20
# The line that starts a message in a mailbox repeats its sender and date, and must keep this shape.
_NEUTRAL_START = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970"
# Programs spell its date in many ways, and not all quote a body's "From ", so a header must follow it.
_START = re.compile(rb"From (?=.{0,300}\b\d{4}\b)\S.{0,300}? \d\d?:\d\d|From (?:- ?|\S+@\S+)?\r?\n")


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    head, source = peek(source)
    if re.match(rb"\s*<[!?a-zA-Z]", head):
        html_file.process(source, sink, job)
        return
    members = Members(job, "attachment", rewrite=sink is not None)
    if head.startswith(tuple(MARKS)) and not head.startswith(codecs.BOM_UTF8):
        # An editor saved it so. No mail program reads UTF-16, so it comes out as UTF-8.
        text = decode(read_whole(source, MAX_MESSAGE_BYTES), job.decoding)[0]
        head, source = peek(io.BytesIO(text.lstrip("\ufeff").encode()))
    lead = re.match(rb"(?:%s)?\s*" % codecs.BOM_UTF8, head)
    output = source.read(lead.end() if lead else 0)
    if re.match(rb"[^\n]*\r[^\n]", head):
        raise InputError("its lines end in a bare carriage return; save it with LF or CRLF line ends")
    if head[len(output) :].startswith(b"From "):
        for number, (start, data) in enumerate(_messages(source), 1):
            output += _mailbox_entry(start, data, number, Values(job, members))
            if sink:
                sink.write(output)
            output = b""
    else:
        output += _message(read_whole(source, MAX_MESSAGE_BYTES), None, Values(job, members))
    members.finish()
    if sink:
        sink.write(output)
        sink.flush()


def _messages(source: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    start, message = source.readline(MAX_MESSAGE_BYTES), io.BytesIO()
    lines = iter(lambda: source.readline(MAX_MESSAGE_BYTES), b"")
    for line, following in itertools.pairwise(itertools.chain(lines, [b""])):
        if _START.match(line) and HEADER.match(following):
            yield start, message.getvalue()
            start, message = line, io.BytesIO()
        elif message.write(line) and message.tell() >= MAX_MESSAGE_BYTES:
            raise InputError(f"a message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MB; remove it")
    yield start, message.getvalue()


def _mailbox_entry(start: bytes, data: bytes, number: int, values: Values) -> bytes:
    line_end = b"\r\n" if start.endswith(b"\r\n") else b"\n"
    if start.rstrip() != _NEUTRAL_START:
        values.flag(start[5:].decode(errors="replace"), "envelope", "ID")
    # The blank line in front of the next message belongs to the mailbox.
    blank = line_end if data.endswith(line_end * 2) else b""
    try:
        output = _message(data.removesuffix(blank), number, values)
    except DetectorError:
        raise
    except Withdrawn:
        values.job.count("messages of people who withdrew, left out")
        return b""
    except InputError as error:
        values.job.reject_record(f"message {number}: {error}")
        return b""
    return _NEUTRAL_START + line_end + re.sub(rb"(?m)^From ", b">From ", output) + blank


def _message(data: bytes, number: int | None, values: Values) -> bytes:
    line_end = b"\r\n" if data.partition(b"\n")[0].endswith(b"\r") else b"\n"
    write = MessageReader(values, line_end).read(data)
    for segment in values.segments:
        segment.record = number
    handled = values.job.handle(Document(values.segments))
    return write(handled) if values.members.rewrite else b""
