"""HL7 v2 and FHIR."""

import base64
import datetime
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from anonymizer.core.keys import Key

PLANTED = "june park daniel okafor tomas lakeview 48213 7730415 alder chicago 60614 5550142 555-0142".split()
PLANTED += ["19610207", "1961-02-07", "20240304", "2024-03-04"]
HEADER = "MSH|^~\\&|LAB||EHR||||ORU^R01|1|P|2.5.1\r"


def left_in(text):
    return [value for value in PLANTED if value in text.lower()]


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize("options", [(), ("--mode", "surrogate"), ("--mode", "mask"), ("--policy", "hipaa")])
def test_hl7_keeps_its_structure(rewrite, samples, package, options):
    hl7, data = package("hl7"), (samples / "result.hl7").read_bytes()
    Key(bytes(32)).write(Path("key"))  # With a fresh key, a fake could happen to hold a planted word.
    result = rewrite("t.hl7", data, *options, "--key-file", "key")
    old, new = hl7.parse(data.decode()), hl7.parse(result.stdout)

    def shape(part):
        return [shape(inner) for inner in part] if isinstance(part, list) else None

    assert shape(new) == shape(old)
    assert str(new.segment("OBX")) == str(old.segment("OBX"))
    assert new["PID.F7"].isdigit() and new["PID.F8"] == "F"
    assert "\\T\\ her husband" in result.stdout and "\\.br\\Recheck" in result.stdout
    assert not left_in(result.stdout + result.stderr)


def test_hl7_dates_shift_together(rewrite, samples):
    rows = [
        row.split("|")
        for row in rewrite(
            "t.hl7", (samples / "result.hl7").read_bytes(), "--mode", "surrogate"
        ).stdout.split("\r")
    ]
    sent, born = (datetime.date.fromisoformat(value[:8]) for value in (rows[0][6], rows[1][7]))
    assert sent - born == datetime.date(2024, 3, 4) - datetime.date(1961, 2, 7)
    assert rows[0][6].endswith("091500-0600")


def test_hl7_in_frames_with_other_line_ends_and_a_text_extension(rewrite):
    message = f"\x0b{HEADER}PID|1||||Park^June||19200101\rZPD|Park|x\\X40\\example.org\r\x1c\r".replace(
        "\r", "\r\n"
    )
    expected = message.replace("Park", "[PERSON_1]").replace("June", "[PERSON_2]").replace("19200101", "")
    assert (
        rewrite("t.txt", message * 2).stdout
        == expected.replace("x\\X40\\example.org", "[EMAIL_ADDRESS_1]") * 2
    )


def test_hl7_attachments_are_scanned_or_removed(rewrite):
    note, blob = encoded(b"Call 312-555-0142"), encoded(b"\0\1Park")
    result = rewrite(
        "t.hl7", f"{HEADER}OBX|1|ED|X||^TEXT^^Base64^{note}\rOBX|2|ED|X||^AP^bin^Base64^{blob}|\r"
    )
    assert encoded(b"Call [PHONE_NUMBER_1]") in result.stdout
    assert result.stdout.endswith("^Base64^|\r") and "attachments removed: 1" in result.stderr


def test_hl7_fields_in_the_policy(rewrite):
    policy = '[fields]\n"PID.5" = { action = "drop" }\n"PID.7" = { action = "keep" }'
    result = rewrite("t.hl7", f"{HEADER}PID|1||||Park^June||19610207\r", policy=policy)
    assert result.stdout.endswith("PID|1||||||19610207\r")


def test_a_broken_hl7_message_fails_or_is_dropped(rewrite):
    text = f"{HEADER}NTE|1||seen by\rOkafor today\r{HEADER}"
    assert "message 1 (line 3)" in rewrite("t.hl7", text, status=2).stderr
    assert rewrite("t.hl7", text, "--on-error", "skip", status=2).stdout == HEADER


@pytest.mark.parametrize(
    "options", [(), ("--mode", "surrogate"), ("--mode", "redact"), ("--policy", "hipaa")]
)
def test_fhir_stays_valid_and_resolves(rewrite, samples, package, options):
    result = rewrite("t.json", (samples / "bundle.json").read_bytes(), *options)
    package("fhir.resources.R4B.bundle").Bundle.model_validate_json(result.stdout)
    first, second = json.loads(result.stdout)["entry"]
    patient, report = first["resource"], second["resource"]
    assert report["subject"]["reference"] == f"Patient/{patient['id']}"
    assert first["fullUrl"].endswith(report["subject"]["reference"])
    assert report["code"]["coding"] == [
        {"system": "http://loinc.org", "code": "2345-7", "display": "Glucose"}
    ]
    assert "born" in "".join(ElementTree.fromstring(patient["text"]["div"]).itertext())
    attachment = base64.b64decode(report["presentedForm"][0]["data"]).decode()
    assert attachment.startswith("Result given") and not left_in(result.stdout + result.stderr + attachment)


def test_fhir_references_resolve_across_lines(rewrite):
    system = "https://lakeview.test/staff"
    resources = [
        {
            "resourceType": "Practitioner",
            "id": "okafor",
            "identifier": [{"system": system, "value": "7730415"}],
        },
        {
            "resourceType": "Encounter",
            "contained": [{"resourceType": "Location", "id": "alder"}],
            "location": [{"location": {"reference": "#alder"}}],
            "participant": [
                {"individual": {"reference": f"Practitioner?identifier={system}|7730415"}},
                {"individual": {"reference": "Practitioner/okafor/_history/2"}},
            ],
        },
    ]
    result = rewrite("t.ndjson", "".join(json.dumps(resource) + "\n" for resource in resources))
    doctor, visit = map(json.loads, result.stdout.splitlines())
    assert [each["individual"]["reference"] for each in visit["participant"]] == [
        "Practitioner?identifier={system}|{value}".format(**doctor["identifier"][0]),
        f"Practitioner/{doctor['id']}/_history/2",
    ]
    assert visit["location"][0]["location"]["reference"] == "#" + visit["contained"][0]["id"]
    assert not left_in(result.stdout)


def test_fhir_loses_what_cannot_be_scanned_or_held(rewrite, cli):
    patient = {
        "resourceType": "Patient",
        "birthDate": "1920-01-02",
        "photo": [{"contentType": "image/x-raw", "data": encoded(b"\0\1Park"), "hash": "abcd", "size": 6}],
        "extension": [
            {
                "url": "http://hl7.org/fhir/StructureDefinition/patient-mothersMaidenName",
                "valueString": "Park",
            }
        ],
    }
    new = json.loads(rewrite("t.json", json.dumps(patient)).stdout)
    assert "birthDate" not in new and new["photo"] == [{"contentType": "image/x-raw"}]
    assert new["extension"][0]["valueString"] == "[PERSON_1]"
    assert cli("check", "t.json", "--model", "none").status == 2


@pytest.mark.parametrize(("year", "left"), [("1920", ""), ("1990", "1990")])
def test_a_bare_year_of_birth_goes_only_if_it_shows_a_great_age(cli, year, left):
    message = f"MSH|^~\\&|||||||ADT^A01||P|2.5\rPID|1||||||{year}|F\r"
    assert cli("run", "--model", "none", stdin=message).stdout.endswith(f"PID|1||||||{left}|F\r")
