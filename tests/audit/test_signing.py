"""What a privacy officer needs of the page before signing it."""

import hashlib
import html
import json
import re
from pathlib import Path

import pytest

from anonymizer.audit import people
from anonymizer.core.documents import Document, Segment
from anonymizer.core.keys import Key

VISITS = "mrn,visit_date,dose_mg,remark\n5520417,2021-05-06,20,a\n5520417,2021-06-07,30,b\n7730412,2021-05-06,20,c\n"
PROSE = "The ward was quiet and the patient slept well after the evening meal was served.\n\n" * 40


def words(path="audit.html"):
    body = Path(path).read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


@pytest.fixture
def run(cli, write):
    write("in/visits.csv", VISITS)
    write("in/note.txt", f"Seen on 3 March 2021. Mail kim@acme.org.\n\n{PROSE}")

    def run(*options, status=0):
        reports = "--report", "audit.html", "--report", "audit.json"
        result = cli("run", "in", "-o", "out", "--model", "none", *reports, *options)
        assert result.status == status, result.stderr
        return words()

    return run


def test_the_digest_is_that_of_sha256sum_and_of_check_and_outlasts_a_resume(run, check, key, write):
    write("p.toml", 'title = "Ward <7>"\npurpose = "Dosing study"\nrecipient = "Trials unit"')
    page = run("--policy", "p.toml", *key)
    lines = (
        f"{hashlib.sha256(p.read_bytes()).hexdigest()}  {p.name}\n" for p in sorted(Path("out").iterdir())
    )
    digest = hashlib.sha256("".join(lines).encode()).hexdigest()
    assert (
        f"Title Ward <7> Purpose Dosing study Recipient Trials unit SHA-256 of the release {digest}" in page
    )
    assert digest in check("out", "--manifest", "audit.json", *key).stderr
    assert digest in run("--policy", "p.toml", "--resume", *key)


def test_all_that_is_left_out_or_unread_is_listed(run, write):
    write("in/Quenby.png", b"x")
    write("in/drafts/a.txt", "x")
    write("in/rows.jsonl", '{"a": "b"}\n{broken\n')
    write("p.toml", '[fields]\nremark = { action = "keep" }\ndose_mg = { action = "drop" }')
    page = run(
        "--exclude", "quenby*", "--exclude", "drafts", "--policy", "p.toml", "--on-error", "skip", status=2
    )
    for expected in (
        "Excluded or skipped 2",
        "2 of 5 paths: .png (1), .txt (1) #1, #2",
        "#4 in/rows.jsonl (1 record)",
        "dropped #5 in/visits.csv: dose_mg",
        "whatever they hold #5 in/visits.csv: remark",
    ):
        assert expected in page
    both = (page + Path("audit.json").read_text()).lower()
    assert "--on-error" not in both and "quenby" not in both


def test_failed_files_of_one_shown_name_can_be_looked_up(run, write, cli):
    for number in "219-09-9999", "457-55-5462":
        write(f"in/{number} letter.docx", b"PK\3\4\0\0cut short")
    page = run(status=2)
    assert "#1 in/US_SSN letter.docx #2 in/US_SSN letter.docx" in page
    assert cli("audit", "--number", 2, "in").stdout == f"#2 {Path('in/457-55-5462 letter.docx')}\n"
    assert cli("audit", "--number", 9, "in").status == 2


def test_people_and_the_bounds_of_shifts_are_given_but_no_shift(run, write, key):
    write("map.csv", "mrn,shift_days\n5520417,-437\n")
    page = run("--mode", "surrogate", "--subjects", "map.csv", *key)
    assert "People 2," in page and "Records without a subject 1 of 4" in page
    assert "Between 1,000 days back and 1,000 days ahead" in page and not re.search(r"\b437\b", page)
    assert all("people" not in entry for entry in json.loads(Path("audit.json").read_text())["files"])


def test_many_people_are_estimated_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(people, "_MOST_KEPT", 500)
    total, key = people.Headcount(Key(bytes(32))), Key(bytes(32))
    for subjects in range(4000), range(3000, 5000):
        part = people.Headcount(key)
        for subject in subjects:
            part.count(Document([Segment("text")], str(subject)))
        total.join(part.share())
    assert len(total.share()[2]) <= 500 and total.describe()["is_estimate"]
    assert total.describe()["count"] == pytest.approx(5000, rel=0.15)


def test_hipaa_lists_the_18_kinds_and_each_table_says_what_was_done(run, write):
    write("in/other.csv", "email\nkim@acme.org\n")
    page = run("--policy", "hipaa")
    assert re.findall(r" ([A-R])\. [A-Z]", page) == list("ABCDEFGHIJKLMNOPQR")
    for expected in (
        "F. Email addresses 2",
        "Biometric identifiers not handled",
        "visit_date Dates: cut to the year 3 3",
        "dose_mg numbers kept 3 0",
        "other.csv : 1 column",
    ):
        assert expected in page
    assert "Safe Harbor" not in run("--overwrite")


def test_dates_of_a_health_record_are_not_called_tags_and_no_field_of_a_wide_one_is_cut(run, write):
    patients = ({"resourceType": "Patient", "birthDate": day} for day in ("1980-05-06", "1921-05-06"))
    write("in/people.ndjson", "".join(f"{json.dumps(patient)}\n" for patient in patients))
    write("in/wide.csv", ",".join(f"dose_{n}" for n in range(400)) + "\n" + ",".join(["2.5"] * 400) + "\n")
    page = run()
    assert "birthDate Dates: cut to the year (1); removed (1) 2 2" in page
    assert "numbers kept. Changed: 0 of 400 cells. dose_0, dose_1" in page and "dose_399" in page


def test_the_two_causes_of_a_tagged_date_are_told_apart_and_no_given_option_is_advised(run, write, key):
    write("in/old.txt", "Born on 4 April 1921. Due 02/30/2021 and 02/31/2021.")
    page = run("--mode", "surrogate", "--subject-field", "mrn", *key)
    assert "could show an age over 89: 1" in page and "could not be read: 2" in page
    assert "all move by the same number of days" in page and "name the subject with" not in page


def test_results_are_shown_for_their_own_data_only(run, cli, check, write):
    run()

    def hand_in(*results):
        options = [
            option for n, result in enumerate(results) for option in ("--result", write(f"{n}.json", result))
        ]
        return cli("audit", "audit.json", "-o", "signed.html", "--overwrite", *options)

    def canary(*options):
        return cli("canary", "in", "--model", "none", "--count", 100, "--json", *options).stdout

    assert hand_in().status == 0 and words("signed.html") == words()
    checked = check("out", "--output-format", "json").stdout
    assert hand_in(checked, canary()).status == 0
    assert re.search(r"\(check\) Passed: 2 files.*\(canary\) [\d.]+% \(95% interval", words("signed.html"))
    assert "did not look with" not in words("signed.html")
    assert hand_in(check("out", "--output-format", "json", "--only", "SECRET").stdout).status == 0
    assert "It did not look with the run's own" in words("signed.html")
    assert "for other data" in hand_in(canary("--policy", "strict")).stderr
    write("in/note.txt", PROSE)
    write("out/note.txt", "Mail kim@acme.org.")
    for other in canary(), check("out", "--output-format", "json").stdout:
        refused = hand_in(other)
        assert refused.status == 2 and "for other data" in refused.stderr
    assert "not the JSON of" in hand_in("[]").stderr and "second result" in hand_in(checked, checked).stderr


def test_risk_and_generalizing_are_reported(cli, write):
    write(
        "in/a.csv",
        "age,remark\n" + "".join(f"{age},She slept well after the meal.\n" for age in range(30, 50)),
    )
    options = "--model", "none", "--quasi", "age", "--min-k", 5, "--report", "audit.json"
    assert cli("run", "in", "-o", "out", *options).status == 0
    write("risk.json", cli("risk", "out", "--output-format", "json").stdout)
    assert cli("audit", "audit.json", "-o", "audit.html", "--result", "risk.json").status == 0
    assert "1 column, to k = 5" in words() and "Linkage was not measured" in words()
    write("other.json", cli("risk", "in", "--output-format", "json").stdout)
    assert "for other data" in cli("audit", "audit.json", "-o", "b.html", "--result", "other.json").stderr


def test_a_failed_check_stands_at_the_top_without_its_values(run, cli, check, write):
    run("--allow", write("allow.txt", "kim@acme.org"))
    write("check.json", check("out", "--output-format", "json", "--show-values").stdout)
    assert cli("audit", "audit.json", "-o", "signed.html", "--result", "check.json").status == 0
    page = words("signed.html")
    assert "The check did not pass" in page and "EMAIL_ADDRESS 1" in page and "kim@" not in page


def test_a_report_of_the_first_release_gives_a_page(cli):
    assert cli("audit", Path(__file__).parent / "version_1/audit.json", "-o", "old.html").status == 0
    assert "Files written 1" in words("old.html") and "release not recorded" in words("old.html")
    assert "Excluded or skipped" not in words("old.html")
