"""Cells that only their column, or only a closer look, shows to be identifiers."""

import csv
import datetime
import io
import json
import re

import pytest

YEAR = "reference_year = 2026"


@pytest.fixture
def column(rewrite):
    """The cells of one column as they come out, without the numbers of their tags."""

    def run(name, *cells, policy=YEAR):
        text = "".join(f"open,{cell}\n" for cell in cells)
        header, *rows = csv.reader(
            io.StringIO(rewrite("t.csv", f"status,{name}\n{text}", policy=policy).stdout)
        )
        assert header == ["status", name]
        return [re.sub(r"\[(\w+)_\d+\]", r"\1", row[1]) for row in rows]

    return run


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        ("time_of_birth", "19610207", "DATE_TIME"),
        ("time_of_death", "202001011430", "DATE_TIME"),
        ("time_admitted", "20190304", "DATE_TIME"),
        ("valid_to_date", "20190304", "DATE_TIME"),
        ("num_tel", "0612345678", "PHONE_NUMBER"),
        ("time_entry_id", "4417023", "ID"),
        ("num_dossier", "4417023", "ID"),
        ("amount", "4111111111111111", "CREDIT_CARD"),
        ("total", "5500 0000 0000 0004", "CREDIT_CARD"),
        ("amount", "937.264.8841", "PHONE_NUMBER"),
        ("birth_year", "1936", "DATE_TIME"),
        ("yob", "1930.0", "DATE_TIME"),
        ("BIRTHYR", "30", "DATE_TIME"),
        ("dob", "1930", "DATE_TIME"),
        ("month_of_birth", "2", "DATE_TIME"),
        ("dob_dd", "7", "DATE_TIME"),
        ("gps_x", "41.92134", "LOCATION"),
        ("long", "-87.65123", "LOCATION"),
        ("password", "!@#$%^&*", "SECRET"),
        ("password", "unknown", "SECRET"),
        ("PTFNAME", "Will", "PERSON"),
        ("MBRLASTNM", "Hope", "PERSON"),
        ("AGEYRS", "91", "AGE"),
        ("MR#", "4418", "MEDICAL_RECORD"),
        ("SS#", "6789", "US_SSN"),
        ("HOMEZIP", "60614", "ADDRESS"),
    ],
)
def test_hidden(column, name, cell, expected):
    assert column(name, cell) == [expected]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("num_patients", "4417023"),
        ("num_children", "2"),
        ("time_spent", "86400123"),
        ("time_of_birth", "14:32"),
        ("amount", "4111111111111112"),
        ("birth_year", "1937"),
        ("year_built", "1930"),
        ("birth_weight", "1930"),
        ("admit_days", "12"),
        ("score", "41.92134"),
        ("urine_ph", "6.5"),
        ("password", "********"),
    ],
)
def test_kept(column, name, cell):
    assert column(name, cell) == [cell]


def test_an_old_birth_year_stays_where_ages_do(column):
    assert column("birth_year", "1930", policy='[labels]\nAGE = { action = "keep" }') == ["1930"]


def test_surnames_that_look_like_placeholders(column):
    assert column("last_name", "Null", "True", "Park", "NULL", "N/A") == [*["PERSON"] * 3, "NULL", "N/A"]
    assert column("last_name", "NULL", "PARK") == ["PERSON"] * 2
    assert column("middle_name", *["NULL"] * 3, "ANN") == [*["NULL"] * 3, "PERSON"]
    assert column("emergency_contact", "True", "False") == ["True", "False"]


def test_a_counter_shelters_no_real_id(column):
    counts = [str(n) for n in range(1, 2500, 2)]
    assert column("id", *counts, "4417023", "P4418", "2501") == [*counts, "ID", "ID", "2501"]


def test_a_real_id_in_a_required_parquet_counter_goes(rewrite, package):
    arrow, parquet = package("pyarrow"), package("pyarrow.parquet")
    counts, sink = list(range(1, 201)), io.BytesIO()
    schema = arrow.schema([arrow.field("id", arrow.int64(), nullable=False)])
    parquet.write_table(arrow.table({"id": [*counts, 4417023]}, schema), sink)
    result = rewrite("t.parquet", sink.getvalue())
    assert parquet.read_table(io.BytesIO(result.data))["id"].to_pylist() == [*counts, None]


def test_run_together_headers_are_no_names(rewrite):
    header = "BIRTHDT,DEATHDT,BRTHDTC,PTLNAME,AGEYRS,PT_ADMDT\n"
    text = header + "19610201,20200101,1961-02-01,Park,58,20190304\n"
    assert rewrite("t.csv", text, model="default").stdout == header + (
        "[DATE_TIME_1],[DATE_TIME_2],[DATE_TIME_3],[PERSON_1],58,[DATE_TIME_4]\n"
    )


def test_dates_and_places_in_parts(rewrite):
    record = {
        "dob": {"year": 1961, "month": 2, "day": 7},
        "mother": {"born": {"y": 1930, "m": 4, "d": 9}},
        "location": [41.92134, -87.65123],
        "gps": {"x": 41.92134, "y": -87.65123, "accuracy": 4.25},
    }
    new = rewrite("t.json", json.dumps(record), policy=YEAR).stdout
    assert json.loads(re.sub(r"\[(\w+)_\d+\]", r"\1", new)) == {
        "dob": {"year": 1961, "month": "DATE_TIME", "day": "DATE_TIME"},
        "mother": {"born": dict.fromkeys("ymd", "DATE_TIME")},
        "location": ["LOCATION"] * 2,
        "gps": {"x": "LOCATION", "y": "LOCATION", "accuracy": 4.25},
    }


@pytest.mark.parametrize(
    ("code", "value", "stays"),
    [
        ("30525-0", {"valueQuantity": {"value": 94, "unit": "years"}}, False),
        ("30525-0", {"valueQuantity": {"value": 94}}, False),
        ("30525-0", {"valueInteger": 94}, False),
        ("30525-0", {"valueString": "94"}, False),
        ("2345-7", {"component": [{"code": {"text": "Age at onset"}, "valueInteger": 94}]}, False),
        ("2345-7", {"valueRange": {"low": {"value": 94, "code": "a"}}}, False),
        ("30525-0", {"valueQuantity": {"value": 94, "code": "d"}}, True),
        ("2345-7", {"valueQuantity": {"value": 94, "unit": "mg/dL"}}, True),
        ("2345-7", {"valueInteger": 94}, True),
    ],
)
def test_fhir_observations_of_age(rewrite, code, value, stays):
    coding = {"system": "http://loinc.org", "code": code}
    resource = {"resourceType": "Observation", "code": {"coding": [coding]}, **value}
    assert ("94" in rewrite("t.json", json.dumps(resource)).stdout) == stays


@pytest.mark.parametrize(("year", "expected"), [("1930", None), ("1961", "1961")])
def test_fhir_birth_year(rewrite, year, expected):
    patient = json.dumps({"resourceType": "Patient", "birthDate": year})
    assert json.loads(rewrite("t.json", patient, policy=YEAR).stdout).get("birthDate") == expected


@pytest.mark.parametrize(
    ("header", "spelling", "locale", "days"),
    [
        ("dob", "%d/%m/%Y", "en_US", (3, 25)),
        ("dob", "%m/%d/%Y", "en_GB", (3, 25)),
        ("dob (dd/mm/yyyy)", "%d/%m/%Y", "en_US", (3, 5)),
    ],
)
def test_a_column_settles_the_order_of_day_and_month(rewrite, header, spelling, locale, days):
    text = "\n".join([header, *(datetime.date(1961, 4, day).strftime(spelling) for day in days)])
    result = rewrite("t.csv", text, "--mode", "surrogate", "--locale", locale, policy=YEAR)
    first, second = (datetime.datetime.strptime(cell, spelling) for cell in result.stdout.splitlines()[1:])
    assert (second - first).days == days[1] - days[0] and "day-month" not in result.stderr
