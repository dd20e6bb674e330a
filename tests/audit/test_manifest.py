import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from anonymizer.check.leftovers import left_over
from anonymizer.check.manifest import Excused, Manifest
from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.core.spans import Finding
from anonymizer.detect import models
from anonymizer.detect.detector import Detector, DocumentMemory
from anonymizer.formats.common import text
from anonymizer.policy import Policy

NOTE = "Seen on March 4, 2021. Write to kim@acme.org or call (415) 555-2671.\n"


def test_from_run_to_gate(cli, write, key, tmp_path):
    write("in/Eleanor_Voss/Voss_2021-03-04.txt", "Patient: Eleanor Voss\n" + NOTE)
    write("in/plain.txt", "Nothing to see.\n")
    assert cli("run", "in", "-o", "out", "--mode", "surrogate", "--report", "audit.json", *key).status == 0
    gate = "check", "out", "--manifest", "audit.json", "--key-file", "ci.key"
    assert cli("check", "out").status == 1
    assert cli(*gate).status == 0
    write("out/plain.txt", "Nothing to see.\nMrs. Margaret Thompson called.\n")
    result = cli(*gate)
    assert result.status == 1
    assert "MANIFEST changed" in result.stdout and "plain.txt:2:6: PERSON" in result.stdout
    write("out/blob.bin", b"\0\1\2\3\5" * 50)
    assert cli(*gate).status == 2


def test_added_missing_and_excluded_files(check, write, release, tmp_path):
    write("in/a.txt", NOTE)
    write("in/b.txt", NOTE)
    gate = release()
    (tmp_path / "out/b.txt").rename(tmp_path / "out/c.txt")
    lines = check(*gate).stdout
    assert "out/c.txt:1:1: MANIFEST added" in lines and "out/b.txt:1:1: MANIFEST missing" in lines
    assert "EMAIL_ADDRESS" in lines and "a.txt" not in lines
    assert check(*gate, "--exclude", "[bc].txt").status == 0


def test_a_miss_is_not_excused_even_where_it_equals_a_fake(cli, check, write, release, key):
    fake = cli("run", "--model", "none", "--mode", "surrogate", *key, stdin="kim@acme.org").stdout
    rows = [{"to": ["kim@acme.org", fake]}, {"to": [fake]}]
    write("in/a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    write("in/b.txt", f"kim@acme.org and {fake}")
    gate = release("--allow", write("allow.txt", fake))
    findings = json.loads(check(*gate, "--output-format", "json").stdout)["findings"]
    assert [(f["record"], f["column"]) for f in findings] == [
        (1, len(fake) + 13),
        (2, 9),
        (None, len(fake) + 6),
    ]


def test_a_miss_in_a_renamed_file_is_not_excused(check, write, release):
    write("in/2021-03-04 zorblat.txt", "fine")
    gate = release()
    assert check(*gate).status == 0
    assert "file's name" in check(*gate, "--known", write("known.txt", "zorblat")).stdout


def test_replaced_keys_repeated_paths_and_dropped_records(check, write, release):
    record = json.dumps({"kim@acme.org": [NOTE, NOTE, {"lee@acme.org": NOTE}]})
    write("in/a.jsonl", f"{record}\n{{broken\n\n{record}\n")
    assert check(*release("--on-error", "skip", status=2)).status == 0


def test_blocks_that_are_cut_elsewhere(check, write, release, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 1000)
    monkeypatch.setattr(text, "CONTEXT", 200)
    write("in/a.txt", "".join(f"see kim{n}@acme.org or call (415) 555-2{n:03} " for n in range(200)))
    gate = release()
    monkeypatch.setattr(text, "BLOCK", 777)
    assert check("out").status == 1
    assert check(*gate).status == 0


def test_tables_mail_and_nested_archives(check, write, release):
    def zipped(members):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    table = "last_name,dob,phone\nVoss,1961-03-04,+1 415 555 2671\nHill,1970-01-09,+1 415 555 2672\n"
    mail = f"From: Kim Voss <kim@acme.org>\nTo: lee@acme.org\nSubject: Visit\n\n{NOTE}"
    inner = zipped({"2021-03-04.txt": NOTE, "a.bin": b"\0\1\2\3\5" * 50, "b.csv": table})
    write("in/all.zip", zipped({"inner.zip": inner, "mail.eml": mail, "c.html": f"<p>{NOTE}</p>"}))
    gate = release(status=2)
    lines = check("out").stdout
    assert "member's name" in lines and "all.zip!inner.zip!b.csv:2:" in lines and "row 1, column dob" in lines
    result = check(*gate)
    assert (result.status, result.stdout) == (0, "")


def test_on_a_page_a_fake_is_excused_as_often_as_it_was_written(write, release, tmp_path):
    write("in/a.txt", "Write to kim@acme.org")
    release()
    fake = (tmp_path / "out/a.txt").read_text().split()[-1]
    manifest = Manifest(Path("audit.json"), Key.read(Path("ci.key")))
    page = Segment(f"Wr1te t o {fake.replace('@', ' @')}, {fake}")
    (excused,) = manifest.excuses(manifest.outputs[0]).on_page(page)
    assert (excused.start, excused.end) == (10, 11 + len(fake))


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--keep-stop-words"], 1)])
def test_only_full_noise_is_excused(check, write, release, options, status):
    write("in/a.txt", f"The invoice was late. {NOTE}")
    gate = release("--noise", "tem", "--epsilon", "3", *options)
    write(
        "words.toml", 'version = 1\n[[patterns]]\nname = "any"\nlabel = "WORD"\nregex = "^\\\\w{2,} \\\\w+"\n'
    )
    assert check(*gate, "--policy", "words.toml").status == status


def test_a_single_output_under_any_name(cli, check, write, key):
    result = cli("run", "--model", "none", "--mode", "surrogate", "--report", "audit.json", *key, stdin=NOTE)
    write("out/saved.txt", result.data)
    assert check("out/saved.txt", "--manifest", "audit.json", *key).status == 0
    assert check("out", "--manifest", "audit.json", *key).status == 0
    shutil.copy("out/saved.txt", "out/second.txt")
    assert "MANIFEST added" in check("out", "--manifest", "audit.json", *key).stdout


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda report: None, 0),
        (lambda report: report["files"].pop(), 2),
        (lambda report: report["files"][0].update(output="c.txt"), 2),
        (lambda report: report["files"][0]["replacements"][0].update(output_end=99), 2),
        (lambda report: report["files"][0]["noised"].append({"anchor": "0:0:99:"}), 2),
        (lambda report: report.update(schema_version=2), 2),
        (lambda report: report.update(files=3), 2),
    ],
)
def test_a_manifest_may_be_reformatted_but_not_edited(check, write, release, tmp_path, change, status):
    write("in/a.txt", NOTE)
    write("in/b.txt", NOTE)
    gate = release()
    change(report := json.loads((tmp_path / "audit.json").read_text()))
    write("audit.json", json.dumps(report, indent=4, sort_keys=True).encode("utf-16"))
    result = check(*gate)
    assert result.status == status and "internal error" not in result.stderr


def test_a_manifest_needs_the_key_of_its_run(cli, check, write, release):
    write("in/a.txt", NOTE)
    gate = release()[:3]
    cli("keygen", "other.key")
    cli("run", "in", "-o", "keyless", "--model", "none", "--report", "keyless.json")
    for arguments, message in [
        (gate, "needs the key"),
        ((*gate, "--key-file", "other.key"), "another key"),
        (("keyless", "--manifest", "keyless.json", "--key-file", "ci.key"), "without a key"),
    ]:
        result = check(*arguments)
        assert result.status == 2 and message in result.stderr
    with pytest.raises(AnonymizerError, match="needs the key"):
        Manifest(Path("audit.json"), Key.generate(throwaway=True))


@pytest.mark.parametrize(("known", "left"), [(("Ann Lee",), []), (("Ann Lee", "Lee"), ["Lee"])])
def test_what_runs_on_from_a_fake_counts_only_if_found_alone(known, left):
    detector = Detector(Policy(models=("none",), known_values=known))
    document = Document([segment := Segment("we met Ann Lee today")])
    (findings,) = left_over(detector.scan(document, DocumentMemory()), [[Excused(7, 10, "PERSON")]], detector)
    assert [segment.text[f.start : f.end] for f in findings] == left


def test_a_version_1_manifest_still_opens(check, key):
    stored = Path(__file__).parent / "version_1"
    assert check(stored / "note.txt").status == 1
    assert check(stored / "note.txt", "--manifest", stored / "audit.json", *key).status == 0


class Suggestible:
    """A model that sees a name in "zorblat" only once the email beside it has gone."""

    name, language, labels, threshold, score = "suggestible", "en", ("PERSON",), 0.25, 0.4

    def find(self, text, threshold):
        places = [] if "kim@acme.org" in text else re.finditer("Zorblat", text)
        return [Finding(*place.span(), "PERSON", self.score, "model") for place in places]


@pytest.fixture
def second_look(cli, write, key, monkeypatch):
    model = Suggestible()
    monkeypatch.setattr(models, "load_model", lambda name: model)
    write("in/a.txt", "Ask kim@acme.org about Zorblat soon.\n")
    assert cli("run", "in", "-o", "out", "--mode", "surrogate", "--report", "audit.json", *key).status == 0
    return model, ("check", "out", "--manifest", "audit.json", "--key-file", "ci.key")


def test_a_doubt_that_only_the_fakes_raise_is_a_warning(cli, second_look):
    _, gate = second_look
    result = cli(*gate)
    assert result.status == 0
    assert "doubtful: out/a.txt:1:" in result.stderr and "Zorblat" not in result.stderr + result.stdout


@pytest.mark.parametrize(
    ("change", "flags"), [({"score": 0.9}, ()), ({"name": "newer"}, ()), ({}, ("--threshold", "0.3"))]
)
def test_a_clear_finding_or_another_detector_still_fails(cli, second_look, change, flags):
    model, gate = second_look
    vars(model).update(change)
    result = cli(*gate, *flags)
    assert result.status == 1 and "PERSON model" in result.stdout


def test_a_doubt_counts_in_a_file_that_was_changed(cli, write, second_look):
    write("out/a.txt", "Ask about Zorblat soon.\n")
    assert "PERSON model" in cli(*second_look[1]).stdout
