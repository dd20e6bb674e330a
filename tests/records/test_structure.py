"""Codes and measurements stay and identifiers go, because a schema, a heading or a neighbour says which is which."""

import csv
import datetime
import io
import json
from pathlib import Path

import pytest

from anonymizer import Anonymizer
from anonymizer.detect.firm import FIRM_RULES
from anonymizer.detect.rules import rules_for
from anonymizer.formats.common.fields import field_matches
from anonymizer.formats.records.schemas import recognize, schemas_of
from anonymizer.language import ENGLISH
from anonymizer.policy import Policy


@pytest.fixture
def table(cli, tmp_path):
    cli("keygen", "key")

    def run(text, *options, name="t.csv", mode="surrogate"):
        (tmp_path / name).write_text(text)
        result = cli("run", name, "--model", "none", "--mode", mode, "--key-file", "key", *options)
        assert result.status == 0, result.stderr
        return list(csv.DictReader(io.StringIO(result.stdout))) if name.endswith("csv") else result.stdout

    return run


@pytest.fixture
def scanned(monkeypatch):
    """The texts that reach the full set of detectors."""
    from anonymizer.detect.detector import Detector

    seen, propose = [], Detector._propose
    monkeypatch.setattr(
        Detector, "_propose", lambda self, scan: seen.append(scan.text.text) or propose(self, scan)
    )
    return seen


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("drug_concept_id", "40163924"),
        ("REASONCODE", "428191000124101"),
        ("ndc", "0093-7214-01"),
        ("VALUEUOM", "mL/min/1.73m2"),
        ("reference_range", "135-145"),
        ("test", "Cl"),
        ("ProductName", "Aunt Millie's Rye"),
        ("CategoryID", "4400172"),
        ("UnitsInStock", "1200417"),
        ("quantity", "12 boxes x 6 tins"),
        ("hb_a1c_v2", "6.5"),
        ("end_date", "9999-12-31"),
        ("patient_id", "0"),
        ("drugstopoffset", "12150"),
        ("routeadmin", "IVPB"),
        ("admissiondxname", "No"),
        ("icd9code", "V58.61"),
        ("dose_val_rx", "1400-2900"),
        ("itemid (source)", "221906"),
        ("shown_as", "G/DL"),
        ("region", "Midwest"),
        ("ICD9_DGNS_CD_1", "41401"),
        ("PROD_SRVC_ID", "00093721401"),
        ("place_of_service_code", "21"),
        ("MEDREIMB_IP", "21932"),
        ("diag_1", "41401"),
        ("LBORRES", "29175"),
        ("LBSTRESN", "119973"),
        ("AEPTCD", "10028813"),
        ("address", "Not applicable"),
    ],
)
def test_an_explained_cell_stays_and_meets_no_model(table, scanned, tmp_path, name, cell):
    (tmp_path / "known.txt").write_text("Tomas Okafor\n")
    assert table(f"status,{name}\nopen,{cell}\n", "--known", "known.txt") == [{"status": "open", name: cell}]
    assert not [text for text in scanned if text.endswith(f": {cell}")]


@pytest.mark.parametrize(
    "stray", ["jo@example.org", "312-555-0142", "4111111111111111", "536-90-4399", "2019-03-04", "Dr. Okafor"]
)
def test_a_stray_identifier_among_codes_goes(table, stray):
    new = table(f"icd10,total\nE11.9,1\nI10,2\nJ45,2\n{stray},3\n", mode="tag")
    assert new[0]["icd10"] == "E11.9" and "[" in new[3]["icd10"]


def test_a_code_loses_its_rows_full_name_but_not_a_word_of_it(table):
    (row,) = table("first_name,last_name,race,product_name\nAnn,White,White,Mug for Ann White\n", mode="tag")
    assert row["race"] == "White" and "White" not in row["product_name"]


def test_the_firm_rules_exist():
    assert {rule.name for rule in rules_for(ENGLISH)} >= FIRM_RULES


def test_headers_change_only_on_firm_evidence(table):
    assert [*table("date,Apgar,charlson_index\n,1,2\n")[0]] == ["date", "Apgar", "charlson_index"]
    assert {*table("date,Tomas,Priya,Dmitri\n,1,2,3\n")[0]}.isdisjoint(["Tomas", "Priya", "Dmitri"])


@pytest.mark.parametrize("mode", ["surrogate", "hash"])
def test_keys_join_whatever_their_columns_are_called(table, mode):
    staff = table("id,last_name,reports_to\n3,Okafor,4\n4,Nguyen,\n", name="a.csv", mode=mode)
    orders = table("id,employee_id,total\n" + "".join(f"{n},3,1\n" for n in range(1, 1202, 4)), mode=mode)
    lines = table("order_id,product_id,created_by\n1201,50417,4\n5,50418,4\n", name="b.csv", mode=mode)
    products = table("id,name\n50417,Jack Plane\n50418,Saw\n", name="products.csv", mode=mode)
    assert orders[0]["employee_id"] == staff[0]["id"] != "3"
    assert staff[0]["reports_to"] == lines[0]["created_by"] == staff[1]["id"]
    assert [line["order_id"] for line in lines] == [orders[-1]["id"], orders[1]["id"]]
    assert [line["product_id"] for line in lines] == [row["id"] for row in products] == ["50417", "50418"]


def test_the_parts_of_a_date_follow_it(table):
    text = "birth_year,birth_month,birth_day,dob\n1970,01,01,1970-01-01\n1970,12,31,\n1921,3,4,1921-03-04\n"
    first, second, old = table(text)
    dates = [datetime.date(*map(int, [*row.values()][:3])) for row in (first, second)]
    assert dates[0].isoformat() == first["dob"] != "1970-01-01" and (dates[1] - dates[0]).days == 364
    assert all(cell.startswith("[") for cell in old.values())


def test_a_day_count_moves_with_the_dates(table):
    (row,) = table("seen_date,seen_date_real\n2020-06-01,65531.02\n")
    shift = (datetime.date.fromisoformat(row["seen_date"]) - datetime.date(2020, 6, 1)).days
    assert row["seen_date_real"] == f"{65531 + shift}.02"


@pytest.mark.parametrize(
    ("name", "cell", "goes"),
    [
        ("age_in_days", "33300", True),
        ("age_in_days", "32000", False),
        ("age_months", "1100", True),
        ("county_fips", "17031", True),
        ("device", "(01)00812345678901(21)AB4471", True),
        ("image", "1.2.826.0.1.3680043.8.498.4471", True),
        ("sop_code", "1.2.840.10008.5.1.4.1.1.2", False),
    ],
)
def test_what_only_tables_hold(table, name, cell, goes):
    assert table(f"status,{name}\nopen,{cell}\n", mode="tag")[0][name].startswith("[") == goes


ANSWERS = [
    {"code": "45396-9", "question": "", "value": "536904399"},
    {"code": "", "question": "Mother's maiden name", "value": "Hope"},
    {"code": "30525-0", "question": "", "value": "93"},
    {"code": "777-3", "question": "Platelets", "value": "253904"},
    {"code": "8867-4", "question": "Heart rate", "value": "93"},
]


@pytest.mark.parametrize("kind", ["csv", "json", "parquet", "frame"])
def test_a_question_says_what_its_answer_is(table, rewrite, package, kind):
    if kind == "csv":
        new = table("\n".join(map(",".join, [ANSWERS[0], *(row.values() for row in ANSWERS)])), mode="tag")
    elif kind == "json":
        sparse = [{key: value for key, value in row.items() if value} for row in ANSWERS]
        new = json.loads(table(json.dumps({"rows": sparse}), name="t.json", mode="tag"))["rows"]
    elif kind == "parquet":
        parquet, sink = package("pyarrow.parquet"), io.BytesIO()
        parquet.write_table(package("pyarrow").Table.from_pylist(ANSWERS), sink)
        new = parquet.read_table(io.BytesIO(rewrite("t.parquet", sink.getvalue()).data)).to_pylist()
    else:
        frame = package("pandas").DataFrame(ANSWERS)
        anonymize = package("anonymizer.integrations.pandas").anonymize_frame
        new = anonymize(frame, Anonymizer(models=["none"])).to_dict("records")
    assert [row["value"] for row in new] == ["[US_SSN_1]", "[PERSON_1]", "[AGE_1]", "253904", "93"]


def test_the_lines_of_a_note_are_read_together(rewrite):
    text = "note_id,line,text\n7,1,Ring 312-555-\n7,2,0142 before June\n7,3,14 please\n8,1,In June\n8,3,14 came\n"
    assert [row["text"] for row in rows(rewrite("t.csv", text).stdout)] == [
        "Ring [PHONE_NUMBER_1]",
        " before [DATE_TIME_1]",
        " please",
        "In June",
        "14 came",
    ]


def test_the_lines_of_a_note_in_json(rewrite):
    lines = [{"note_id": 7, "line": n, "text": text} for n, text in enumerate(["Ring 312-555-", "0142 now"])]
    new = json.loads(rewrite("t.json", json.dumps(lines)).stdout)
    assert [line["text"] for line in new] == ["Ring [PHONE_NUMBER_1]", " now"]


def test_an_email_under_address_stays_an_email(table):
    assert "@example" in table('{"address": "kit.b@posteo.de"}', name="t.json")


def test_omop_is_known_by_its_header(table):
    concept = (
        "CONCEPT_ID,CONCEPT_NAME,DOMAIN_ID,VALID_START_DATE\n4110056,Graves disease,Condition,2002-01-31\n"
    )
    assert table(concept) == rows(concept)
    (link,) = table("domain_concept_id_1,fact_id_1,domain_concept_id_2,fact_id_2\n56,7,56,7\n")
    (person,) = table("person_id,gender_concept_id,year_of_birth,person_source_value\n7,8532,1980,abc\n")
    assert link["fact_id_1"] == person["person_id"] != "7" and person["person_source_value"] != "abc"


@pytest.mark.parametrize(
    ("header", "title", "patient", "links"),
    [
        ("note_nlp_id note_id section_concept_id", "OMOP CDM 5.4, note_nlp", None, {"note_id": "note"}),
        ("person_id local_concept_id a b c", "OMOP CDM 5.4", "person_id", {"person_id": "person"}),
        (
            "PATIENT ENCOUNTER CODE UDI",
            "Synthea, devices",
            "PATIENT",
            {"PATIENT": "patients", "ENCOUNTER": "encounters"},
        ),
        ("study_id redcap_event_name hb", "REDCap", "study_id", {}),
    ],
)
def test_a_schema_names_the_patient_and_the_links(header, title, patient, links):
    match = recognize(header.split(), schemas_of(Policy()))
    assert (match.title, match.patient, match.links) == (title, patient, links)


def test_an_older_synthea_table_is_known():
    match = recognize("PATIENT START_YEAR END_YEAR PAYER OWNERSHIP".split(), schemas_of(Policy()))
    assert match.holds["OWNERSHIP"] == "codes"


def test_a_common_header_is_no_schema():
    assert recognize("id name address city state zip phone".split(), schemas_of(Policy())) is None


def test_a_user_adds_a_schema(cli, table):
    Path("p.toml").write_text('schemas = ["own.toml"]')
    schema = 'version = 1\nname = "Own"\n[tables.t]\nneeds = ["pno"]\ncolumns = { pno = "ID", phone = "%s" }'
    Path("own.toml").write_text(schema % "codes")
    assert table("pno,phone\n12,4471\n", "--policy", "p.toml", mode="tag") == [
        {"pno": "[ID_1]", "phone": "4471"}
    ]
    Path("own.toml").write_text(schema % "codez")
    result = cli("run", "t.csv", "--policy", "p.toml", "--model", "none")
    assert result.status == 2 and "did you mean codes" in result.stderr


@pytest.mark.parametrize(
    ("name", "path", "matches"),
    [
        ("*_concept_id", "Drug_Concept_ID", True),
        ("*_concept_id", "rows[].a_concept_id", True),
        ("*_id", "a_identity", False),
        ("dx?_*", "dx1_code", True),
        ("smoker?", "smokers", False),
        ("tags[]", "tags[].name", True),
    ],
)
def test_globs(name, path, matches):
    assert field_matches(name, path) == matches


def test_our_own_tag_names_no_field(rewrite):
    assert rewrite("t.csv", "mrn,note\n4417023,hello\n").stdout == "mrn,note\n[MEDICAL_RECORD_1],hello\n"


def test_dates_of_a_later_century_are_dates_under_any_name(table):
    (row,) = table("dod,dod_ssn\n2165-08-12 00:00:00,2165-08-12 00:00:00\n")
    assert row["dod"] == row["dod_ssn"] != "2165-08-12 00:00:00"


def test_a_row_with_an_unquoted_comma_keeps_its_columns(table):
    text = "supplier_id,address,zip,country\n13,Elm St. 4,60601,Italy\n14,Viale Dante, 75,48100,Italy\n"
    row = list(table(text)[1].values())
    assert (row[0], row[-1]) == ("14", ["Italy"]) and "48100" not in row and "Viale Dante" not in row


@pytest.mark.parametrize(
    "name",
    ["BENE_HIC_NUM", "billing_tin", "NationalIDNumber", "hospno", "zip_plus4", "customer_zip_code_prefix"],
)
def test_a_number_that_only_its_header_gives_away(table, name):
    assert table(f"status,{name}\nopen,4355\n")[0][name] != "4355"


def test_the_value_of_an_identifier_goes_from_any_json(table):
    assert "0048213" not in table('{"identifier": [{"use": "usual", "value": "0048213"}]}', name="t.json")


@pytest.mark.parametrize(("cell", "status"), [("LLC", 0), ("Lindqvist LLC", 1)])
def test_a_legal_form_alone_passes_the_gate(cli, cell, status):
    Path("t.csv").write_text(f"status,company\nopen,{cell}\n")
    assert cli("check", "t.csv", "--model", "none").status == status
