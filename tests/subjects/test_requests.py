"""Finding a person again, leaving one out, and keeping one in."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from anonymizer import Anonymizer

PEOPLE = """mrn,first_name,last_name,address,phone
6104482,Wilhelmina,Ostrander,18 Tamarack Road,503-555-0147
6104995,Wilhelmina,Ostrander,7 Quince Street,503-555-0148
6105000,Tom,Ostrander,9 Elm Avenue,503-555-0149
"""


@pytest.fixture
def find(cli):
    def run(query, index="index", key="key", status=0):
        result = cli("find", "--index", index, "--key-file", key, stdin=query)
        assert result.status == status, result.stderr
        run.said = result.stderr
        return [tuple(json.loads(line).values()) for line in result.stdout.splitlines()]

    return run


@pytest.fixture
def indexed(files, release):
    files(
        people_csv=PEOPLE,
        labs_csv='mrn,patient_name\n6104482,"Ostrander, W."\n6104482,\n',
        bad_json='{"name": "Wilhelmina Ostrander"} {',
    )
    release("--by-subject", "--index", "index", status=2)


def test_a_name_finds_its_forms_and_lists_namesakes_apart(indexed, find):
    assert find("Wilhelmina Ostrander\n") == [
        ("people.csv", 1, "full", 1),
        ("people.csv", 2, "full", 2),
        ("labs.csv", 1, "partial", 1),
    ]
    assert "1 place with others" in find.said and "cannot find what detection missed" in find.said
    assert len(find("OSTRANDER")) == 4 and find("Nobody Known") == []


@pytest.mark.parametrize("query", ["18 Tamarack Rd, Salem", "+1 (503) 555 0147"])
def test_an_address_or_a_phone_is_found_in_another_spelling(indexed, find, query):
    assert [place[:2] for place in find(query)] == [("people.csv", 1)]


def test_an_id_finds_every_record_of_the_person(indexed, find):
    assert [place[:2] for place in find("006104482")] == [("labs.csv", 1), ("labs.csv", 2), ("people.csv", 1)]
    assert len(Anonymizer(models=["none"], key_file="key").find("index", "6104482").places) == 3


def test_the_index_shows_nothing_and_opens_with_the_full_key_alone(indexed, find, cli, files, release):
    data = Path("index").read_bytes()
    assert not any(word in data.lower() for word in (b"ostrander", b"6104482", b"people.csv"))
    cli("keygen", "ci.key", "--check-only", "--key-file", "key"), cli("keygen", "other.key")
    for key, cause in ("ci.key", "check-only"), ("other.key", "another key"):
        assert not find("Ostrander", key=key, status=2) and cause in find.said
    for damaged, cause in (data[:-128], "damaged"), (data.replace(b"index 1", b"index 2"), "later release"):
        Path("damaged").write_bytes(damaged)
        assert not find("Ostrander", "damaged", status=2) and cause in find.said
    files(people_csv=PEOPLE[: PEOPLE.index("6104995")])
    assert "--index exists" in release("--index", "index", out="small", status=2).stderr
    assert "keep it apart" in release("--index", "small/index", out="small", status=2).stderr
    release("--index", "second", out="small", status=2)
    assert len(Path("second").read_bytes()) == len(data)


def test_an_index_of_version_1_still_opens(files, find):
    assert find("Tom Ostrander", Path(__file__).with_name("format-1.index")) == [("people.csv", 3, "full", 1)]


def test_people_who_withdrew_are_left_out_of_every_format(
    files, release, rows, patient, encounter, message, find
):
    resources = [patient("aa-17", "6104482"), encounter("e1", "aa-17"), patient("bb-18", "6104995")]
    files(
        people_csv=PEOPLE,
        bulk_ndjson=resources,
        bundle_json=[
            {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": r} for r in resources]}
        ],
        list_json=[[{"mrn": "6104482"}, {"mrn": "6104995"}, {"mrn": "6104482"}]],
        feed_hl7=message("6104482") + message("6104995"),
        hers_txt="MRN: 6104482\n",
    )
    with zipfile.ZipFile("in/letters.zip", "w") as archive:
        archive.writestr("a.txt", "MRN: 6104482\n"), archive.writestr("b.txt", "MRN: 6104995\n")
    pq.write_table(pa.table({"mrn": [6104482, 6104995], "dose": [1, 2]}), "in/doses.parquet")
    book = openpyxl.Workbook()
    for row in ("mrn", "remark"), (6104482, "walks daily"), (6104995, "swims"):
        book.active.append(row)
    book.save("in/book.xlsx")
    Path("gone.txt").write_text("aa-17\n7000001\n")
    errors = release("--drop-subjects", "gone.txt", "--index", "index").stderr
    assert "records of people who withdrew, left out: 10" in errors, errors
    assert "no record was found for 1 " in errors
    assert len(rows("out/people.csv")) == 2 and not Path("out/hers.txt").exists()
    assert (
        Path("out/bulk.ndjson").read_text().count("\n") == Path("out/feed.hl7").read_text().count("PID") == 1
    )
    assert len(json.loads(Path("out/bundle.json").read_text())["entry"]) == 1
    assert len(json.loads(Path("out/list.json").read_text())) == 1
    assert zipfile.ZipFile("out/letters.zip").namelist() == ["b.txt"]
    assert pq.read_table("out/doses.parquet")["dose"].to_pylist() == [2]
    with zipfile.ZipFile("out/book.xlsx") as written:
        parts = b"".join(map(written.read, written.namelist()))
    assert b"swims" in parts and b"walks" not in parts
    assert not find("6104482") and find("Tom Ostrander")[0][:2] == ("people.csv", 2)


@pytest.fixture
def request_of(cli):
    Path("her.txt").write_text(
        "Odile Marchetti\nodile.m@example.org\n+1 503 555 0147\n18 Tamarack Road, Salem, OR 97301\n"
    )
    return lambda text, *flags: cli("run", "--keep-person", "her.txt", *flags, stdin=text)


def test_only_the_requester_stays(request_of):
    hers = "Odile Marchetti wrote. Ms. Marchetti and Odile are on 503-555-0147, at 18 Tamarack Road, Salem, OR 97301."
    others = (
        "Her brother Tom Marchetti called Odile Brandt on 503-555-0199. Mr. Marchetti left. Then Odile left."
    )
    result = request_of(f"{hers}\n{others}\nMs. Marchetti agreed.")
    first, second, third = result.stdout.splitlines()
    assert (first, third) == (hers, "Ms. Marchetti agreed.")
    assert not any(word in second for word in ("Tom", "Marchetti", "Odile", "Brandt", "0199"))
    assert "could be the kept person or somebody else: 1" in result.stderr


def test_a_short_name_is_not_hers_without_evidence_and_her_signature_is(request_of):
    assert "Odile" not in request_of("Thanks, Odile, for the cake.").stdout
    mail = "From: Odile Marchetti <odile.m@example.org>\nMIME-Version: 1.0\n\n"
    mail += "Odile Brandt says hello.\n\nRegards,\nOdile\n"
    output = request_of(mail, "--format", "eml").stdout
    assert output.startswith(mail[:44]) and output.endswith("\nOdile\n") and "Brandt" not in output
