import io
import tarfile
from pathlib import Path

import pytest

RULES = "--model", "none"


def packed(files, mode="w", owner="idarrow"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.uname, member.uid, member.mtime = owner, 1007, 1_700_000_000
            if content is None:
                member.type, member.linkname = tarfile.SYMTYPE, "/home/idarrow"
            member.size = len(content or b"")
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tar.gz", "w:gz"), ("a.tgz", "w:gz")])
def test_members_are_rewritten_and_owners_go(cli, name, mode):
    files = {
        "./notes/jo@fernwick.io.txt": b"Mail jo@fernwick.io",
        "t.csv": b"ssn,n\n529-44-8173,3\n",
        ".git/a": b"x",
    }
    Path(name).write_bytes(packed(files, mode))
    assert cli("run", name, "-o", f"out/{name}", *RULES).status == 0
    with tarfile.open(f"out/{name}", mode.replace("w", "r")) as archive:
        assert {member.name: archive.extractfile(member).read() for member in archive} == {
            "notes/EMAIL_ADDRESS_1.txt": b"Mail [EMAIL_ADDRESS_1]",
            "t.csv": b"ssn,n\n[US_SSN_1],3\n",
        }
        assert {(member.uname, member.uid, member.mtime) for member in archive} == {("", 0, 0)}
    assert cli("check", "out", *RULES).status == 0


def test_check_reports_an_owner(cli):
    for owner, status in ("idarrow", 1), ("root", 0):
        assert cli("check", "-", *RULES, stdin=packed({"a.txt": b"clean"}, owner=owner)).status == status


def test_what_cannot_be_read_never_passes(cli):
    whole = packed({"a.txt": b"clean", "b.txt": b"clean"}, owner="root")
    damaged = whole[:1024] + b"x" * 512 + whole[1536:]
    for data in whole[:600], whole[:1024], whole[:1100], damaged, whole + whole, packed({"link": None}):
        assert cli("check", "-", *RULES, stdin=data).status == 2
