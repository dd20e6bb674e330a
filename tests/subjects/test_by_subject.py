import json
import re
import shutil
from pathlib import Path

import pytest

from anonymizer import Anonymizer
from anonymizer.engine import pool

CDA = (
    '<ClinicalDocument xmlns="urn:hl7-org:v3"><effectiveTime value="20240311"/><recordTarget><patientRole>'
    '<id root="2.16.840.1.113883.19.5" extension="6104482"/></patientRole></recordTarget></ClinicalDocument>'
)
VISITS = "mrn,seen\n6104482,2024-03-11\n6104995,2024-03-11\n"


def days_in(path):
    return {"".join(day) for day in re.findall(r"\b(202[345])-?(\d\d)-?(\d\d)", Path(path).read_text())}


@pytest.fixture
def cohort(files, patient, encounter, message):
    files(
        visits_csv=VISITS,
        people_ndjson=[patient("aa-17", "6104482")],
        encounters_ndjson=[encounter("e1", "aa-17")],
        notes_ndjson=[
            {
                "resourceType": "Provenance",
                "target": [{"reference": "Encounter/e1"}],
                "recorded": "2024-03-11T10:00:00Z",
            }
        ],
        feed_hl7=message("99-4410^^^LAB^PI~006104482^^^H^MR"),
        lab_hl7=message("99-4410^^^LAB^PI"),
        summary_xml=CDA,
        letter_txt="MRN: 6104482\nSeen on 2024-03-11.\n",
        stays_csv="encounter_id,mrn\n550012,6104482\n",
        claims_csv="claim_id,encounter_id\n880034,550012\n",
        charges_csv="claim_id,seen\n880034,2024-03-11\n",
    )


def test_one_visit_has_one_date_in_every_format(cohort, release, rows):
    assert "nobody" not in release("--by-subject").stderr
    first, second = (row["seen"].replace("-", "") for row in rows("out/visits.csv"))
    assert len({first, second, "20240311"}) == 3
    for name in "encounters.ndjson notes.ndjson feed.hl7 lab.hl7 summary.xml letter.txt charges.csv".split():
        assert days_in(f"out/{name}") == {first}, name


def test_neither_order_nor_workers_nor_later_files_change_a_release(
    cohort, files, release, message, monkeypatch
):
    release("--by-subject")
    first = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    shutil.move("in/people.ndjson", "in/a.ndjson")
    files(later_hl7=message("0001^^^X^PI~6104482^^^H^MR"), more_csv="mrn,seen\n6100001,2024-03-11\n")
    monkeypatch.setattr(pool, "WORK_PER_WORKER", 100)
    release("--by-subject", "--jobs", "2", out="again")
    first["a.ndjson"] = first.pop("people.ndjson")
    assert first.items() <= {path.name: path.read_bytes() for path in Path("again").iterdir()}.items()


def test_the_shift_is_that_of_a_released_run_by_record_number(files, release):
    files(visits_csv=VISITS)
    release("--by-subject"), release("--subject-field", "mrn", out="old")
    assert Path("out/visits.csv").read_text() == Path("old/visits.csv").read_text()
    assert "add --by-subject" in release(out="shared").stderr


def test_spellings_of_an_id_are_one_person(files, release, shifts):
    ids = "6104482", "006104482", "6104482.0", "610-44-82", "Z6104482", "1-23", "12-3"
    files(visits_csv="mrn,seen\n" + "".join(f"{value},2024-03-11\n" for value in ids))
    release("--by-subject")
    moved = shifts("out/visits.csv")
    assert len(set(moved[:5])) == 1 and moved[5] != moved[6]


def test_an_id_has_one_fake_in_a_table_and_in_fhir(files, release, rows):
    key = "7d41c0be-52aa-4e07-8a11-93c5d20f6e48"
    files(
        a_csv=f"Id,BIRTHDATE\n{key},1961-08-30\n",
        a_ndjson=[{"resourceType": "Patient", "id": key, "birthDate": "1961-08-30"}],
    )
    release("--by-subject")
    (row,), resource = rows("out/a.csv"), json.loads(Path("out/a.ndjson").read_text())
    assert (row["Id"], row["BIRTHDATE"]) == (resource["id"], resource["birthDate"]) and row["Id"] != key


def test_each_entry_of_a_bundle_has_its_own_person(files, release, rows, encounter):
    entries = [{"resource": encounter(f"e{key}", key)} for key in ("6104482", "6104995")]
    files(visits_csv=VISITS, all_json=[{"resourceType": "Bundle", "type": "searchset", "entry": entries}])
    release("--by-subject")
    starts = [e["resource"]["period"]["start"] for e in json.loads(Path("out/all.json").read_text())["entry"]]
    assert starts == [row["seen"] for row in rows("out/visits.csv")]


def test_a_map_ties_ids_and_gives_study_ids_shifts_and_names(files, release, rows, shifts):
    note = "Foley catheter in."
    files(
        a_csv=f"mrn,seen,note\n6104482,2024-03-11,{note}\n6104995,2024-03-11,{note}\n",
        b_csv="patient_id,seen\nx9,2024-03-11\n",
    )
    Path("map.csv").write_text(
        "Cohort\n\nMRN;lab id;Study ID;shift_days;last_name\n6104482;x9;S-1;-10;Foley\n"
    )
    release("--subjects", "map.csv")
    (hers, other), (linked,) = rows("out/a.csv"), rows("out/b.csv")
    assert (hers["mrn"], linked["patient_id"]) == ("S-1", "S-1") and other["mrn"].isdigit()
    assert shifts("out/a.csv")[0] == shifts("out/b.csv")[0] == -10
    assert "Foley" not in hers["note"] and other["note"] == note


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("mrn,other_id\n6104482,x9\n6104995,x9\n", "line 3 and --subjects, line 2 share an id"),
        ("mrn,study_id\n6104482,S1\n6104995,S1\n", "share a study_id"),
        ("mrn,shift_days\n6104482,0\n", "line 2: shift_days"),
        ("mrn,study_id\n6104482,=A1\n", "line 2: a study_id"),
        ("6104482,x9\n", "needs a header"),
    ],
)
def test_a_faulty_map_is_refused_without_a_value(files, release, content, cause):
    files(visits_csv=VISITS)
    Path("map.csv").write_text(content)
    errors = release("--subjects", "map.csv", status=2).stderr
    assert cause in errors and "6104" not in errors and not Path("out/visits.csv").exists()


def test_a_rosters_names_count_for_their_own_subject_or_for_nobodys_notes(files, release):
    files(**dict.fromkeys(("p__1__a_txt", "p__2__a_txt", "loose_txt"), "Graves disease, says Graves.\n"))
    Path("roster.csv").write_text("subject,last_name\n1,Graves\n2,Ostrander\n")
    Path("p.toml").write_text("subject_pattern = 'p/(\\d+)/'")
    release("--policy", "p.toml", "--known", "roster.csv")
    kept = ["Graves" in Path("out", name).read_text() for name in ("p/1/a.txt", "p/2/a.txt", "loose.txt")]
    assert kept == [False, True, False]


def test_contradictions_fail_their_files_and_give_places_only(files, release, patient):
    files(
        a_ndjson=[patient("aa-17", "6104482")],
        b_ndjson=[patient("bb-18", "6107000"), patient("aa-17", "6104995")],
        stays_csv="encounter_id,mrn\n550012,6200001\n550012,6200002\n",
        charges_csv="encounter_id,seen\n550012,2024-03-11\n",
        p__6300001__note_txt="MRN: 6300002\n",
    )
    Path("p.toml").write_text("subject_pattern = 'p/(\\d+)/'")
    errors = release("--by-subject", "--policy", "p.toml", status=2).stderr
    assert (
        "in/a.ndjson (record 1) and in/b.ndjson (record 2) give one patient id two record numbers" in errors
    )
    assert "to two people" in errors and "another record number" in errors
    assert not re.search(r"6[123]0\d{4}|aa-17|550012", errors)
    assert [path.name for path in Path("out").rglob("*.*")] == ["stays.csv"]


def test_subject_fields_repeat_and_a_file_without_them_takes_its_own(files, release, rows, message):
    files(
        a_csv="who,seen\n6104482,2024-03-11\n",
        b_csv="client,seen\n6104482,2024-03-11\n",
        c_hl7=message("6104482"),
        d_xml="<visit><client>6104482</client><date>2024-03-11</date></visit>",
        page_html="<p>Hello</p>",
        codes_csv="code,meaning\n1,yes\n",
    )
    errors = release("--subject-field", "who", "--subject-field", "client").stderr
    assert len({frozenset(days_in(f"out/{name}")) for name in ("a.csv", "b.csv", "c.hl7", "d.xml")}) == 1
    assert all(f"no field of some files ({kind})" in errors for kind in ("hl7", "csv", "html"))


@pytest.mark.parametrize(("wanted", "status"), [("shift", 0), ("tag", 0), ("error", 2)])
def test_dates_that_belong_to_nobody(files, release, wanted, status):
    files(visits_csv=VISITS, memo_txt="Closed on 2024-03-11 and 2024-03-12.\n")
    Path("p.toml").write_text(f'by_subject = true\ndates_without_subject = "{wanted}"')
    errors = release("--policy", "p.toml", status=status).stderr
    assert (
        "memo.txt: has a date that belongs to nobody" if status else "2 dates without a subject in memo.txt"
    ) in errors
    assert Path("out/visits.csv").exists()
    assert status or ("[DATE_TIME_1]" in Path("out/memo.txt").read_text()) == (wanted == "tag")


def test_the_library_knows_spellings_too(files):
    Path("p.toml").write_text('by_subject = true\nmode = "surrogate"')
    tool = Anonymizer("p.toml", models=["none"], key_file="key")
    assert len({tool.anonymize("On 2024-03-11", subject=s).text for s in ("6104482", "06104482.0")}) == 1


def test_a_limited_data_set_keeps_dates_and_postcodes(cli):
    text = "Seen 2024-03-11, aged 93, MRN 6104482, of 12 Alder Road, Salem, OR 97301. Call 503-555-0147."
    output = cli("run", "--policy", "hipaa-limited", stdin=text).stdout
    assert all(part in output for part in ("2024-03-11", "93", "Salem, OR 97301"))
    assert not any(part in output for part in ("6104482", "Alder", "0147"))


def test_restore_turns_back_the_ids_of_fhir(files, release, cli, encounter):
    files(visits_ndjson=[encounter("e1", "aa-17")])
    release("--vault", "vault", mode=())
    reference = json.loads(Path("out/visits.ndjson").read_text())["subject"]["reference"]
    assert (
        cli("restore", "--vault", "vault", "--key-file", "key", stdin=f"See {reference}.").stdout
        == "See Patient/aa-17."
    )
    restored = json.loads(cli("restore", "out/visits.ndjson", "--vault", "vault", "--key-file", "key").stdout)
    assert (restored["id"], restored["subject"]["reference"]) == ("e1", "Patient/aa-17")


@pytest.mark.parametrize(
    ("issuer", "warns"), [("EAST", True), ("west", False), ("&1.2.840.99871&ISO", False)]
)
def test_one_number_from_two_issuers_is_warned_of(files, release, message, issuer, warns):
    files(a_hl7=message("6104482^^^WEST^MR"), b_hl7=message(f"6104482^^^{issuer}^MR"), c_xml=CDA)
    errors = release("--by-subject").stderr
    assert ("in/a.hl7 (record 1) and in/b.hl7 (record 1) have one record number from two" in errors) == warns
    assert ("two issuers" in errors) == warns and "6104482" not in errors
