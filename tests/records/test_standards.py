"""Health records read by data type: what a standard calls a code stays, and what it calls an identifier goes."""

import base64
import datetime
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from anonymizer.core.keys import Key

HEADER = "MSH|^~\\&|LAB||EHR||||ORU^R01|1|P|2.5.1\r"
CDA = """<?xml version="1.0"?>
<!-- Written for Ottilie Marsden from 2.16.840.1.113883.10.20.22.1.2:2014-06-09 -->
<ClinicalDocument xmlns="urn:hl7-org:v3" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<templateId root="2.16.840.1.113883.10.20.22.1.2" extension="2014-06-09"/>
<id root="6f1b7c52-90aa-4c1e-8d52-0b6f1e2d9a77"/><effectiveTime value="20230412081500-0500"/>
<recordTarget><patientRole><id root="1.2.840.99871.4.2" extension="6620193"/>
<addr><streetAddressLine>17 Quarry Lane</streetAddressLine><city>Peoria</city><state>IL</state></addr>
<telecom use="HP" value="tel:+1(309)555-0117"/>
<patient><name><given>Ottilie</given><family>Marsden</family></name><birthTime value="19580923"/></patient>
</patientRole></recordTarget>
<component><structuredBody><component><section><title>Results</title>
<text><paragraph ID="note6620193">Told Marsden.</paragraph><table><tr><th>Name</th><th>Value</th></tr>
<tr><td ID="test1">Body mass index</td><td>31.2 kg/m2</td></tr></table></text>
<entry><observation classCode="OBS" moodCode="EVN">
<code code="39156-5" codeSystem="2.16.840.1.113883.6.1" displayName="Body mass index"/>
<text><reference value="#note6620193"/></text>
<effectiveTime><low value="202301"/><high value="99991231"/></effectiveTime>
<value xsi:type="PQ" value="31.2" unit="kg/m2"/></observation></entry>
<entry><observation><code code="39016-1"/><value xsi:type="PQ" value="97" unit="a"/></observation></entry>
<entry><observation><code code="45396-9"/><value xsi:type="INT" value="219099999"/></observation></entry>
</section></component></structuredBody></component></ClinicalDocument>"""
IN_CDA = "Ottilie Marsden Quarry Peoria 555-0117 6620193 99871 6f1b7c52 20230412 19580923 219099999".split()
MODES = [(), ("--mode", "surrogate"), ("--mode", "mask"), ("--mode", "redact"), ("--policy", "hipaa")]


def with_key(*options):
    Key(bytes(32)).write(Path("key"))
    return (*options, "--key-file", "key") if options else ()


def attributes(text, element, name):
    return [found.get(name) for found in ElementTree.fromstring(text).iter(f"{{urn:hl7-org:v3}}{element}")]


@pytest.mark.parametrize("options", MODES)
def test_cda_loses_identifiers_and_keeps_constants(rewrite, options):
    new = rewrite("t.xml", CDA, *with_key(*options)).stdout
    assert [value for value in [*IN_CDA, '"97"'] if value in new] == []
    for constant in (
        'value="31.2" unit="kg/m2"',
        "31.2 kg/m2",
        '"test1">Body mass index<',
        "99991231",
        ">IL<",
    ):
        assert constant in new
    assert new.count("2014-06-09") == 2
    assert attributes(new, "reference", "value") == ["#" + attributes(new, "paragraph", "ID")[0]]
    # What the schema allows in a root, a time and a number.
    assert all(re.fullmatch(r"[0-2](\.\d+)+|[0-9a-f-]{36}", root) for root in attributes(new, "id", "root"))
    assert all(re.fullmatch(r"\d{4,14}(-\d{4})?", t or "0000") for t in attributes(new, "birthTime", "value"))
    assert attributes(new, "value", "nullFlavor")[:2] == [None, "MSK"]


def test_cda_times_shift_together_and_keep_their_precision(rewrite):
    new = rewrite("t.xml", CDA.replace('value="97"', 'value="57"'), *with_key("--mode", "surrogate")).stdout
    written, born = attributes(new, "effectiveTime", "value")[0], attributes(new, "birthTime", "value")[0]
    gap = datetime.date.fromisoformat(written[:8]) - datetime.date.fromisoformat(born)
    assert gap == datetime.date(2023, 4, 12) - datetime.date(1958, 9, 23) and written[8:] == "081500-0500"
    assert re.fullmatch(r"(?!202301)20\d{4}", attributes(new, "low", "value")[0])


def test_a_cda_body_that_is_not_xml_is_read_with_its_header(rewrite):
    note = base64.b64encode(b"Marsden is well.").decode()
    body = f'<nonXMLBody><text mediaType="text/plain" representation="B64">{note}</text></nonXMLBody>'
    new = rewrite("t.xml", re.sub("(?s)<structuredBody>.*</structuredBody>", body, CDA)).stdout
    assert re.fullmatch(rb"\[PERSON_\d\] is well.", base64.b64decode(re.search('B64">(.*?)<', new)[1]))


def test_hl7_codes_units_and_ranges_never_meet_the_model(rewrite):
    message = (
        f"{HEADER}OBR|1|||36643-5^XR Chest^LN\rOBX|1|NM|777-3^Platelets^LN||212000|/uL|150000-450000|N|||F\r"
        "DG1|1||G20^Parkinson Disease^I10^^^^2023-10-01\rRXA|0|1|||20030005^Moderna Spikevax^L|0.5|mL\r"
    )
    assert rewrite("t.hl7", message, model="default").stdout == message


@pytest.mark.parametrize(
    ("segment", "gone"),
    [
        ("PDA|||||88213^Lindqvist^Maja", ["88213", "Lindqvist", "Maja"]),
        ("ARQ" + "|" * 17 + "9 Mill Row^^Tring^^60601", ["Mill", "Tring", "60601"]),
        ("PID|1" + "|" * 11 + "17031", ["17031"]),
        ("OBX|1|NM|X^Patient age^L||34100|d", ["34100"]),
        ("OBX|1|ST|X^Last name^L||Summer", ["Summer"]),
        ("OBX|1|NM|42077-8||3095550117", ["3095550117"]),
        ("OBX|1|DT|21112-8||1921", ["1921"]),
        ("ZDS|1.2.276.0.7230010.3.1.3.88412.7^PACS", ["88412"]),
        ("OBX|1|TX|NOTE||Call 309-555-0117\rOBX|2|TX|NOTE||or 309-555-0118", ["0117", "0118"]),
    ],
)
def test_hl7_identifiers_go_by_type_or_by_question(rewrite, cli, segment, gone):
    new = rewrite("t.hl7", f"{HEADER}{segment}\r").stdout
    assert [value for value in gone if value in new] == [] and new.count("|") == (HEADER + segment).count("|")
    assert cli("check", "t.hl7", "--model", "none").status == 1


def answers(*pairs):
    items = [{"linkId": str(n), "text": text, "answer": [answer]} for n, (text, answer) in enumerate(pairs)]
    return {"resourceType": "QuestionnaireResponse", "status": "completed", "item": items}


RESOURCES = [
    {"resourceType": "Patient", "extension": [{"url": "latitude", "valueDecimal": -89.5889}]},
    {
        "resourceType": "Coverage",
        "status": "active",
        "class": [{"type": {"text": "group"}, "value": "6620193"}],
    }
    | {"beneficiary": {"display": "Ottilie"}, "payor": [{"display": "Lindqvist Mutual"}]},
    answers(("Surname", {"valueString": "Summer"}), ("Birth date", {"valueDate": "1921-03-09"})),
    answers(("Your age", {"valueInteger": 97}), ("Postal code", {"valueString": "60601"})),
    {"resourceType": "Location", "position": {"longitude": -89.5889, "latitude": 40.6936}},
    {"resourceType": "Slot", "schedule": {"display": "Dr. Lindqvist"}, "status": "free"}
    | {"start": "2023-04-12T08:00:00Z", "end": "2023-04-12T09:00:00Z"},
    {"resourceType": "Immunization", "status": "completed", "vaccineCode": {"text": "smallpox"}}
    | {"patient": {"display": "Ottilie"}, "occurrenceDateTime": "1921-05-01"},
    {"resourceType": "ImagingStudy", "status": "available", "subject": {"reference": "Patient/6620193"}}
    | {"series": [{"uid": "1.2.276.0.7230010.3.1.3.88412.7", "modality": {"code": "CT"}}]},
]


@pytest.mark.parametrize("options", MODES)
def test_fhir_answers_go_and_required_elements_stay_valid(rewrite, package, options):
    lines = "".join(json.dumps(resource) + "\n" for resource in RESOURCES)
    new = rewrite("t.ndjson", lines, *with_key(*options)).stdout
    for line in new.splitlines():
        name = json.loads(line)["resourceType"]
        getattr(package(f"fhir.resources.R4B.{name.lower()}"), name).model_validate_json(line)
    gone = [
        "Summer",
        '"1921',
        ": 97",
        '"60601',
        "89.58",
        "Lindqvist",
        "04-12",
        "Ottilie",
        "6620193",
        ".88412",
    ]
    assert [value for value in gone if value in new] == []


def test_fhir_keeps_its_own_words(rewrite):
    race = {
        "url": "ombCategory",
        "valueCoding": {
            "system": "urn:oid:2.16.840.1.113883.6.238",
            "display": "White",
            "version": "2021-03-01",
        },
    }
    patient = {
        "resourceType": "Patient",
        "extension": [
            {"url": "http://hl7.org/fhir/us/core/StructureDefinition/us-core-race", "extension": [race]}
        ],
        "communication": [{"language": {"text": "Spanish (Mexico)"}}],
    }
    named = patient | {"name": [{"family": "White"}], "identifier": [{"value": "urn:uuid:6f1b7c52-90aa"}]}
    new = json.loads(rewrite("t.json", json.dumps(named), model="default").stdout)
    assert new | patient == new and new["name"] == [{"family": "[PERSON_1]"}]
    assert re.fullmatch(r"urn:uuid:00000000-[0-9a-f-]{27}", new["identifier"][0]["value"])


def test_hl7_is_read_in_the_character_set_that_it_declares(rewrite):
    header = HEADER.replace("\r", "||||||8859/2\r")
    Path("known").write_text("Łęcka\n", encoding="utf-8")
    message = f"{header}NTE|1||see Łęcka, caf\\XC3A9\\ \\X00\\\r"
    new = rewrite("t.hl7", message.encode("iso8859-2"), "--known", "known").data
    assert re.fullmatch(rb".*\|see \[\w+\], caf\\XC3A9\\ \\X00\\\r", new, re.DOTALL)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.hl7", "MSH|^~\\&|A\r" + ("NTE" + "|" * 100 + "\r") * 16_000),
        ("a.xml", f'<ClinicalDocument xmlns="urn:hl7-org:v3">{"<a/>" * 600_001}</ClinicalDocument>'),
    ],
    ids=["hl7", "cda"],
)
def test_a_record_too_large_for_memory_is_refused(rewrite, name, content):
    assert "over the limit of" in rewrite(name, content, status=2).stderr


def test_cda_keeps_what_validators_and_readers_go_by(rewrite):
    schema = "urn:hl7-org:v3 C:/Users/omarsden/CDA.xsd"
    rows = """<tr><td ID="ref_6620193">Tobacco</td></tr><tr><th>BMI</th></tr><tr><td>RBC</td></tr>
    <tr><td>99 mmol/l - 108 mmol/l</td></tr></table>"""
    entry = """<entry><observation><code code="LAB7" codeSystem="1.2.840.99871.7" displayName="RBC"/>
    <text><reference value="ref_6620193"/></text></observation></entry></section>"""
    source = CDA.replace('instance">', f'instance" xsi:schemaLocation="{schema}"><!-- HP is from HL7 -->')
    new = rewrite(
        "t.xml", source.replace("</table>", rows).replace("</section>", entry), model="default"
    ).stdout
    kept = [
        '"urn:hl7-org:v3 C:/',
        '/CDA.xsd"',
        "HP is from HL7",
        ">Tobacco<",
        ">BMI<",
        ">RBC<",
        ">99 mmol/l - 108",
    ]
    assert [value for value in kept if value not in new] == []
    assert "omarsden" not in new and "6620193" not in new
    assert attributes(new, "reference", "value")[1] in attributes(new, "td", "ID")


def test_hl7_keeps_countries_religions_and_the_type_of_an_area_code(rewrite):
    patient = "PID|1||6620193^^^MRN~219099999^^^USA^SS||||||||^^^^^USA||^PRN^PH^^^309^5550117||||Baptist\r"
    new = rewrite("t.hl7", HEADER + patient, *with_key("--mode", "surrogate"), model="default").stdout
    assert new.count("USA") == 2 and "^MRN~" in new and "|Baptist" in new
    assert re.search(r"\^PH\^\^\^(?!309)\d{3}\^\d{7}\|", new)


def test_a_person_in_a_coded_field_of_hl7_goes(rewrite):
    new = rewrite("t.hl7", f"{HEADER}OBR|1{'|' * 29}77^QUILLFEATHER^HOWARD H\r").stdout
    assert "QUILLFEATHER" not in new and "HOWARD" not in new


@pytest.mark.parametrize(
    ("system", "stays"),
    [
        ("https://healthterminologies.gov.au/fhir/CodeSystem/x-1", True),
        ("https://peoria.example.gov.au/x", False),
    ],
)
def test_a_national_code_system_stays(rewrite, system, stays):
    resource = {"resourceType": "Observation", "code": {"coding": [{"system": system, "code": "1"}]}}
    assert (system in rewrite("t.json", json.dumps(resource)).stdout) == stays
