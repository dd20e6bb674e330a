import errno
import hashlib
import os
from pathlib import Path

import pytest

from anonymizer.batch import journal
from anonymizer.detect.models import load_model
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.output import DigestingSink
from anonymizer.engine.sources import UNFINISHED

RUN = ("run", "in", "-o", "out", "--model", "none")


@pytest.fixture
def interrupted(cli, monkeypatch):
    """Runs a command line until Ctrl-C comes in the given document."""

    def run(at, *arguments):
        handle, documents = FileJob.handle, iter(range(1, at + 1))

        def counted(job, document):
            if next(documents) == at:
                raise KeyboardInterrupt
            return handle(job, document)

        with monkeypatch.context() as patch:
            patch.setattr(FileJob, "handle", counted)
            assert cli(*arguments).stderr == "error: interrupted\n"

    return run


def inodes():
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in Path("out").rglob("*.txt")}


@pytest.mark.parametrize("flags", [(), ("--mode", "surrogate", "--key-file", "key")])
def test_a_resumed_run_ends_as_an_unbroken_one(cli, notes, interrupted, tree, report, flags):
    notes()
    cli("keygen", "key")
    cli("run", "in", "-o", "whole", "--model", "none", "--report", "whole.json", *flags)
    interrupted(6, *RUN, "--report", "a.json", *flags)
    before = inodes()
    assert len(before) == 5 and len(tree("out")) == 6 and not Path("a.json").exists()
    assert "--resume" in cli(*RUN, *flags).stderr
    assert "has not finished" in cli("check", "out", "--model", "none").stderr
    result = cli(*RUN, "--report", "a.json", "--resume", *flags)
    assert result.status == 0 and "12 files done (5 kept" in result.stderr
    assert before.items() <= inodes().items()
    assert tree("out") == tree("whole") and report("a.json") == report("whole.json")


def test_only_what_is_missing_or_changed_is_redone(cli, notes, tree):
    source = notes()[0]
    cli(*RUN)
    outputs, status = sorted(inodes()), source.stat()
    source.write_text(source.read_text().replace("Write", "Reply"))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    outputs[-1].unlink()
    outputs[-2].write_text("")
    assert "(9 kept" in cli(*RUN, "--resume").stderr
    cli("run", "in", "-o", "whole", "--model", "none")
    assert tree("out") == tree("whole")


def test_a_report_asked_for_late_is_complete(cli, notes, report):
    notes()
    cli(*RUN)
    assert cli(*RUN, "--resume", "--report", "a.json").status == 0
    assert [len(file["replacements"]) for file in report("a.json")["files"]] == [3] * 12


@pytest.mark.parametrize("finished", [False, True])
def test_another_policy_list_or_key_is_refused(cli, notes, interrupted, tree, finished):
    notes()
    for name in ("key", "other"):
        cli("keygen", name)
    Path("known.txt").write_text("Quill\n")
    first = (*RUN, "--known", "known.txt")
    cli(*first, "--key-file", "key") if finished else interrupted(3, *first, "--key-file", "key")
    before = tree("out")
    assert "different key" in cli(*first, "--resume", "--key-file", "other").stderr
    assert "different key" in cli(*first, "--resume").stderr
    assert "different policy" in cli(*first, "--resume", "--key-file", "key", "--mode", "mask").stderr
    Path("known.txt").write_text("Voss\n")
    assert "different policy" in cli(*first, "--resume", "--key-file", "key").stderr
    assert tree("out") == before
    Path("known.txt").write_text("Quill\n")
    assert cli(*first, "--resume", "--key-file", "key", "--jobs", 1).status == 0


def test_what_cannot_be_resumed_is_refused(cli, notes, monkeypatch, tree):
    notes()
    assert "key that you keep" in cli(*RUN, "--resume", "--mode", "surrogate").stderr
    assert "pipe" in cli("run", "-o", "a.txt", "--resume", "--model", "none").stderr
    Path("out").mkdir()
    Path("out/mine.txt").write_text("mine")
    assert "no record" in cli(*RUN, "--resume").stderr and tree("out") == {"mine.txt": b"mine"}
    with monkeypatch.context() as patch:
        patch.setattr(journal, "FORMAT_VERSION", 2)
        cli(*RUN, "--overwrite")
    assert "later release" in cli(*RUN, "--resume").stderr


def test_one_file_is_kept_if_it_is_done(cli, notes):
    arguments = ("run", notes()[0], "-o", "a.txt", "--model", "none", "--resume")
    assert "kept" not in cli(*arguments).stderr
    assert "(1 kept" in cli(*arguments).stderr


def test_the_journal_reveals_nothing_and_survives_a_torn_end(cli, notes, interrupted):
    source = notes()[0]
    interrupted(6, *RUN, "--report", "a.json")
    content = Path("out", UNFINISHED).read_bytes()
    hashes = [hashlib.sha256(data).hexdigest()[:16] for data in (source.read_bytes(), source.name.encode())]
    assert not [text for text in ("5520900", "ward0", "EMAIL", *hashes) if text.encode() in content]
    Path("out", UNFINISHED).write_bytes(content[:-9])
    assert "(4 kept" in cli(*RUN, "--resume").stderr
    assert "(12 kept" in cli(*RUN, "--resume").stderr


def test_mail_stays_linked_across_an_interruption_without_a_key(cli, interrupted, tree):
    Path("in").mkdir()
    for name in ("a.eml", "c.eml"):
        Path("in", name).write_text("Message-ID: <17@example.org>\nSubject: hello\n\nhello\n")
    Path("in/b.txt").write_text("hello")
    interrupted(2, *RUN)
    assert "(1 kept" in cli(*RUN, "--resume").stderr
    assert tree("out")["a.eml"] == tree("out")["c.eml"]
    Path("out/c.eml").unlink()
    assert cli(*RUN, "--resume").status == 0
    assert tree("out")["a.eml"] == tree("out")["c.eml"]


def test_a_full_disk_stops_the_run_and_leaves_no_partial_file(cli, notes, monkeypatch, tree):
    notes()
    write = DigestingSink.write

    def write_until_full(sink, data):
        if len(inodes()) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(sink, data)

    with monkeypatch.context() as patch:
        patch.setattr(DigestingSink, "write", write_until_full)
        result = cli(*RUN)
    assert result.status == 2 and result.stderr.count("\n") == 1 and "disk is full" in result.stderr
    assert len(tree("out")) == 4 and UNFINISHED in tree("out")
    assert "12 files done (3 kept" in cli(*RUN, "--resume").stderr


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
def test_stale_files_are_listed_and_left(cli, notes, flag):
    sources = notes()
    cli(*RUN)
    sources[-1].write_bytes(b"\0\1\2")
    Path("out/old_5520917.txt").write_text("old")
    result = cli(*RUN, flag)
    assert result.status == 2 and "2 stale files" in result.stderr and "stale: old_ID.txt" in result.stderr
    assert len(inodes()) == 13


def test_links_lead_neither_out_of_the_input_nor_out_of_the_output(cli, notes, tree):
    notes(3)
    Path("elsewhere").mkdir()
    Path("elsewhere/secret.txt").write_text("outside")
    Path("in/link.txt").symlink_to("../elsewhere/secret.txt")
    Path("out").mkdir()
    Path("out/ward0").symlink_to("../elsewhere")
    result = cli(*RUN, "--overwrite")
    assert result.status == 2 and "not followed" in result.stderr and "stands in the way" in result.stderr
    assert tree("elsewhere") == {"secret.txt": b"outside"} and not Path("out/link.txt").exists()


def test_files_that_an_older_vault_lacks_are_done_again(cli, notes):
    source = notes()[0]
    cli("keygen", "key")
    options = (*RUN, "--key-file", "key", "--vault", "vault")
    cli(*options)
    backup = Path("vault").read_bytes()
    source.write_text("Write to late@example.org\n")
    cli(*options, "--resume")
    Path("vault").write_bytes(backup)
    assert "(11 kept" in cli(*options, "--resume").stderr
    assert "(12 kept" in cli(*options, "--resume").stderr
    (output,) = (path for path in inodes() if "MRN" not in path.read_text())
    assert cli("restore", output, "--key-file", "key", "--vault", "vault").stdout == source.read_text()


@pytest.mark.parametrize("name", ["a.json", "a.html"])
def test_resuming_replaces_a_report_and_no_other_file(cli, notes, name):
    notes()
    Path(name).write_text("mine")
    assert "no report" in cli(*RUN, "--resume", "--report", name).stderr
    assert Path(name).read_text() == "mine"
    Path(name).unlink()
    assert [cli(*RUN, "--resume", "--report", name).status for _ in range(2)] == [0, 0]


def test_the_report_follows_an_input_that_has_moved(cli, notes):
    notes()
    cli(*RUN, "--report", "a.json")
    Path("in").rename("moved")
    assert "12 kept" in cli("run", "moved", *RUN[2:], "--report", "a.json", "--resume").stderr
    assert Path("a.json").read_text().count('"moved/') == 12


def test_an_empty_folder_is_stale_unless_a_failed_file_left_it(cli, notes):
    notes()
    Path("in/bad").mkdir()
    Path("in/bad/a.txt").write_bytes(b"\0\1\2" * 9)
    Path("out/earlier").mkdir(parents=True)
    result = cli(*RUN, "--overwrite")
    assert [line for line in result.stderr.splitlines() if line.startswith("stale")] == ["stale: earlier"]


@pytest.mark.parametrize("flags", [(), ("--by-subject",)])
def test_fhir_stays_linked_across_an_interruption_without_a_key(cli, interrupted, flags):
    Path("in").mkdir()
    for name in "ab":
        Path(f"in/{name}.json").write_text('{"resourceType": "Patient", "id": "p17"}')
    interrupted(4 if flags else 2, *RUN, *flags)
    assert "(1 kept" in cli(*RUN, *flags, "--resume").stderr
    assert Path("out/a.json").read_text() == Path("out/b.json").read_text() != Path("in/a.json").read_text()


def test_a_run_of_the_first_bundled_model_resumes_with_a_warning(cli, notes, interrupted, monkeypatch):
    notes()
    with monkeypatch.context() as patch:
        patch.setattr(load_model("default"), "name", "anonymizer-en-1")
        interrupted(3, "run", "in", "-o", "out", "--jobs", "1")
    monkeypatch.setattr(load_model("default"), "name", "later")
    result = cli("run", "in", "-o", "out", "--jobs", "1", "--resume")
    assert result.status == 0 and "(2 kept" in result.stderr and "older bundled model" in result.stderr
