"""A large value is read in parts. The sizes at which that begins are made tiny here."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer.formats.json import splitter

PEOPLE = [
    {"surname": name, "mrn": f"44170{n}", "dose": 2.5} for n, name in enumerate(["Winter", "Frost"] * 3)
]
HIDDEN = {"surname": "[PERSON_1]", "mrn": "[MEDICAL_RECORD_1]", "dose": 2.5}


@pytest.fixture(autouse=True)
def _tiny(monkeypatch):
    for name, value in {"LARGE": 120, "_MANY_COMMAS": 1, "_MEMBERS_LENGTH": 40}.items():
        monkeypatch.setattr(splitter, name, value)


@pytest.mark.parametrize("indent", [None, 2])
def test_the_records_of_an_array_stand_alone_at_any_depth(rewrite, indent):
    def export(rows):
        return json.dumps([{"n": 1}, {"page": 1, "body": {"data": rows, "more": False}}, 7], indent=indent)

    assert rewrite("a.json", export(PEOPLE)).stdout == export([HIDDEN] * 6)


def test_a_persons_name_is_remembered_in_their_records(rewrite):
    record = {"surname": "Thrupp", "visits": [{"note": "Thrupp is well today"}] * 9}
    new = json.loads(rewrite("a.json", json.dumps(record)).stdout)
    assert new == {"surname": "[PERSON_1]", "visits": [{"note": "[PERSON_1] is well today"}] * 9}


def test_each_record_has_its_own_subject(rewrite, cli):
    rows = [row | {"dob": "1980-03-04"} for row in PEOPLE]
    cli("keygen", "key")
    options = "--mode", "surrogate", "--key-file", "key", "--subject-field"
    flat = rewrite("a.json", json.dumps(rows), *options, "mrn").stdout
    nested = rewrite("a.json", json.dumps({"data": rows}), *options, "data[].mrn").stdout
    assert json.loads(nested) == {"data": json.loads(flat)}


def test_columns_name_rows_and_dropped_parts_go(rewrite):
    table = {"old": PEOPLE, "columns": ["surname", "dose"], "data": [["Winter", 2.5]] * 12, "last": PEOPLE}
    policy = "[fields]\nold = {action = 'drop'}\nlast = {action = 'drop'}"
    new = json.loads(rewrite("a.json", json.dumps(table), policy=policy).stdout)
    assert new == {"columns": ["surname", "dose"], "data": [["[PERSON_1]", 2.5]] * 12}


def test_keys_stay_apart_across_parts(rewrite):
    value = {f"user{n}@example.org": n for n in range(10, 30)}
    new = rewrite("a.json", json.dumps(value), "--mode", "mask").stdout
    assert list(json.loads(new).values()) == list(value.values()) and "user" not in new


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_bundle_comes_out_as_it_does_whole(rewrite, cli, monkeypatch, sort_keys):
    patient = {
        "resourceType": "Patient",
        "id": "p7",
        "name": [{"family": "Thrupp"}],
        "birthDate": "1980-03-04",
    }
    visit = {
        "resourceType": "Condition",
        "subject": {"reference": "Patient/p7"},
        "note": [{"text": "Thrupp ok"}],
    }
    entries = [{"resource": r} for r in (patient, *[visit | {"recordedDate": "2020-05-06"}] * 3)]
    bundle = json.dumps(
        {"resourceType": "Bundle", "type": "collection", "entry": entries}, sort_keys=sort_keys
    )
    cli("keygen", "key")
    options = "a.json", bundle, "--mode", "surrogate", "--key-file", "key"
    monkeypatch.setattr(splitter, "LARGE", 300)
    assert sum(piece.kind == "item" for piece in splitter.Splitter([bundle]).pieces()) == 4
    in_parts = rewrite(*options).stdout
    monkeypatch.setattr(splitter, "LARGE", 10**6)
    assert in_parts == rewrite(*options).stdout and "Thrupp" not in in_parts


@pytest.mark.parametrize("ending", [",]}", "}}", "]", ",,1]}", ' {"a": 1}]}', '] "b": 1}'])
def test_damage_is_refused(rewrite, ending):
    text = json.dumps({"data": PEOPLE}).removesuffix("]}") + ending
    assert "not valid JSON" in rewrite("a.json", text, status=2).stderr


VALUES = st.recursive(
    st.integers(0, 9) | st.text('a,"]{ ', max_size=30),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.text("ab:[", max_size=3), inner),
    max_leaves=60,
)


def test_harmless_values_keep_every_byte(rewrite):
    @given(st.lists(VALUES, min_size=4), st.sampled_from([None, 1]))
    def check(values, indent):
        text = json.dumps({"a": values, "b": [values]}, indent=indent, separators=(" , ", ": "))
        assert rewrite("a.json", text, check=False).stdout == text

    check()
