import importlib.util
import io
import zipfile

import pytest

from anonymizer.formats.common import zip_container as archives


def packed(members, method=zipfile.ZIP_DEFLATED, comment=b""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.comment = comment
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert {member.date_time[0] for member in archive.infolist()} <= {1980}
        return {name: archive.read(name) for name in archive.namelist()}


def test_an_archive_is_walked_like_a_folder(rewrite, assert_clean):
    members = {
        "Maria Okafor/": "",
        "Maria Okafor/note.txt": "Seen: Maria Okafor",
        "../page.html": "<b>Mar</b>ia Okafor",
        "inner.zip": packed({"a.txt": "Peter Lindqvist"}),
        "call.mp3": b"\0\1Maria Okafor",
        ".git/config": "name = Maria Okafor",
    }
    output = rewrite("files.zip", packed(members, comment=b"Maria Okafor"), status=2)
    files = unpacked(output)
    assert_clean(output)
    assert unpacked(files.pop("inner.zip")) == {"a.txt": b"[PERSON_1]"}
    assert files == {"PERSON_1/note.txt": b"Seen: [PERSON_1]", "page.html": b"<b>[PERSON_1]</b>"}
    assert rewrite.stderr.count("archive member removed") == 2


@pytest.mark.parametrize(
    ("archive", "status"),
    [
        (packed({"a.txt": "fine"}), 0),
        (packed({"Maria Okafor.txt": "fine"}), 1),
        (packed({"Maria Okafor/": ""}), 1),
        (packed({"a.txt": "fine"}, comment=b"Maria Okafor"), 1),
        (packed({"a.bin": b"\0\1"}), 2),
    ],
    ids=["clean", "name", "folder", "comment", "unscannable"],
)
def test_check_sees_all_of_an_archive(cli, detection, tmp_path, archive, status):
    (tmp_path / "files.zip").write_bytes(archive)
    assert cli("check", "files.zip", *detection).status == status


def test_an_archive_passes_through_a_pipe(cli, detection):
    result = cli("run", *detection, stdin=packed({"a.txt": "Maria Okafor"}))
    assert unpacked(result.data) == {"a.txt": b"[PERSON_1]"}


def test_a_workbook_goes_to_its_own_format(rewrite, need):
    need(importlib.util.find_spec("openpyxl"), "openpyxl")
    import openpyxl

    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (["mrn", "note"], [4417023, "Seen: Maria Okafor"]):
        book.active.append(row)
    book.save(buffer)
    output = rewrite("visits.zip", buffer.getvalue(), "--field", "note")
    assert openpyxl.load_workbook(io.BytesIO(output)).active["B2"].value == "Seen: [PERSON_1]"


def test_refusals(refusal):
    plain = packed({"a.txt": "Maria Okafor"}, zipfile.ZIP_STORED)
    encrypted = bytearray(plain)
    encrypted[6] = encrypted[plain.index(b"PK\1\2") + 8] = 1
    assert "encrypted" in refusal("files.zip", bytes(encrypted))
    assert "truncated" in refusal("files.zip", plain[:-30])
    assert "damaged" in refusal("files.zip", plain.replace(b"Maria", b"Marie"))
    assert "deflate" in refusal("files.zip", packed({"a.txt": "a"}, zipfile.ZIP_BZIP2))
    assert "not supported" in refusal("slides.pptx", packed({"[Content_Types].xml": "<Types/>"}))
    assert "not supported" in refusal(
        "letter.odt", packed({"mimetype": "application/vnd.oasis.opendocument.text"})
    )


def test_limits(refusal, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    monkeypatch.setattr(archives, "MAX_TOTAL_BYTES", 1000)
    assert "limit" in refusal("files.zip", packed(dict.fromkeys("abc", "")))
    assert "limit" in refusal("files.zip", packed({"a": " " * 1001}))


def test_inner_archives_share_the_limits(rewrite, monkeypatch):
    monkeypatch.setattr(archives, "MAX_TOTAL_BYTES", 1000)
    inner = packed({"a.txt": " " * 500})
    assert list(unpacked(rewrite("files.zip", packed({"a.zip": inner, "b.zip": inner}), status=2))) == [
        "a.zip"
    ]


def test_nesting_is_bounded(rewrite):
    archive = b"Maria Okafor"
    for _ in range(12):
        archive = packed({"a": archive})
    rewrite("files.zip", archive, status=2)
    assert "nested deeper than the limit" in rewrite.stderr
