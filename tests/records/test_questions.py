"""What a code or a question says of its answer."""

import tomllib

import pytest

from anonymizer.formats.common import questions
from anonymizer.formats.common.questions import BIRTH, asked_for, label_of_answer
from anonymizer.formats.records.shapes import is_checked_code


@pytest.mark.parametrize(
    ("question", "answer", "unit", "label"),
    [
        ("45396-9", "219099999", "", "US_SSN"),
        ("184096005", "Summer", "", "PERSON"),
        ("What is your last name?", "Summer", "", "PERSON"),
        ("Patient's ZIP code:", "60614", "", "ADDRESS"),
        ("County of residence", "17031", "", "LOCATION"),
        ("Daytime phone #", "3125550142", "", "PHONE_NUMBER"),
        ("Date of birth", "7 Feb 1961", "", "DATE_TIME"),
        ("How old are you?", "93", "", "AGE"),
        ("Age", "93", "d", "AGE_UNDER_90"),
        ("Age", "1100", "mo", "AGE"),
        ("Age", "33000", "", "AGE"),
        ("Age", "400", "", "AGE_UNDER_90"),
        ("Implant", "(01)00844588003288(17)141120(21)10987654", "", "ID"),
        ("Series", "1.2.276.0.7230010.3.1.3.88412.7", "", "ID"),
        ("Class", "1.2.840.10008.5.1.4.1.1.2", "", None),
        ("Gestational age", "112", "", None),
        ("Cell number", "4200", "", None),
        ("IP", "3.4", "", None),
        ("Apt", "Negative", "", None),
        ("Glucose", "182", "mg/dL", None),
        ("Last name", "[PERSON_1]", "", None),
    ],
)
def test_an_answer_is_labelled_only_if_it_fits_its_question(question, answer, unit, label):
    assert label_of_answer(asked_for([question], [question]), answer, unit) == label


@pytest.mark.parametrize("wording", ["Birth date", "Year of birth", "When were you born?", "DOB"])
def test_births_are_told_from_other_dates(wording):
    assert asked_for(wordings=[wording]) == BIRTH
    assert asked_for(wordings=["Delivery date"]) == "DATE_TIME"


def test_every_listed_code_has_its_check_digit():
    codes = tomllib.loads(questions._TABLE.read_text())["codes"]
    dicom = {"110180", "112002", "121022"}
    assert [code for listed in codes.values() for code in listed if not is_checked_code(code)] == [
        code for code in codes["ID"] if code in dicom
    ]
