"""FHIR in XML comes out as it does in JSON."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

BUNDLE = """<?xml version="1.0" encoding="UTF-8"?>
<!-- Sent to ottilie@example.org -->
<Bundle xmlns="http://hl7.org/fhir"><type value="collection"/>
<entry><resource><Patient><id value="p1"/>
<text><status value="generated"/><div xmlns="http://www.w3.org/1999/xhtml"><p>Marsden &amp; son</p></div></text>
<identifier><value value="6620193"/></identifier><active value="true"/>
<name><family value="Marsden"><extension url="http://hl7.org/fhir/StructureDefinition/humanname-own-name">
<valueString value="Marsden"/></extension></family><given value="Ottilie"/><given value="June"/></name>
<birthDate value="1921-03-09"/></Patient></resource></entry>
<entry><resource><Patient><id value="p2"/><name><family value="Lindqvist"/></name></Patient></resource></entry>
<entry><resource><Observation><status value="final"/>
<code><coding><system value="http://snomed.info/sct"/><code value="271649006"/></coding></code>
<subject><reference value="Patient/p1"/></subject><effectiveDateTime value="2023-04-12"/>
<valueQuantity><value value="12150"/><unit value="kg/m2"/></valueQuantity></Observation></resource></entry>
<entry><resource><Observation><status value="final"/>
<code><coding><system value="http://loinc.org"/><code value="45401-7"/></coding></code>
<valueString value="60601"/></Observation></resource></entry>
<entry><resource><Location><position><longitude value="-89.5889"/><latitude value="40.6936"/></position>
</Location></resource></entry></Bundle>"""
KEPT = ['"271649006"', '"12150"', '"kg/m2"', '"http://loinc.org"', '<active value="true"/>', "&amp; son"]
GONE = ["Marsden", "ttilie", "June", "Lindqvist", "6620193", "1921", "04-12", '"60601', "89.58", '"p1"']


def values(text, name):
    return [
        found.get("value") for found in ElementTree.fromstring(text).iter(f"{{http://hl7.org/fhir}}{name}")
    ]


@pytest.fixture
def key(cli):
    cli("keygen", "key")
    return "--key-file", "key"


@pytest.mark.parametrize(
    "options", [(), ("--mode", "surrogate"), ("--mode", "redact"), ("--policy", "hipaa")]
)
def test_codes_stay_identifiers_go_and_references_resolve(rewrite, key, options):
    new = rewrite("t.xml", BUNDLE, *options, *(key if options else ())).stdout
    assert [value for value in KEPT if value not in new] == []
    assert [value for value in GONE if value in new] == []
    assert values(new, "reference") == [f"Patient/{values(new, 'id')[0]}"]
    assert 'value=""' not in new


def test_a_required_number_is_marked_as_masked(rewrite):
    assert re.search(
        r'<latitude><extension url="[^"]+data-absent-reason"><valueCode value="masked"/></extension></latitude>',
        rewrite("t.xml", BUNDLE).stdout,
    )


def test_a_patient_has_the_same_id_and_shift_as_in_json(rewrite, key):
    visit = {
        "resourceType": "Observation",
        "subject": {"reference": "Patient/p1"},
        "effectiveDateTime": "2023-04-12",
    }
    options = "--mode", "surrogate", *key
    in_json = json.loads(rewrite("t.json", json.dumps(visit), *options).stdout)
    in_xml = rewrite("t.xml", BUNDLE, *options).stdout
    assert values(in_xml, "reference") == [in_json["subject"]["reference"]]
    assert values(in_xml, "effectiveDateTime") == [in_json["effectiveDateTime"]]


def test_the_entries_of_one_who_withdrew_are_left_out(cli, key):
    Path("t.xml").write_text(BUNDLE)
    Path("gone.txt").write_text("6620193\n")
    result = cli("run", "t.xml", "--model", "none", "--by-subject", "--drop-subjects", "gone.txt", *key)
    assert result.status == 0, result.stderr
    assert len(values(result.stdout, "family")) == 1 and "271649006" not in result.stdout
