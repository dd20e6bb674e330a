"""Document memory and tag numbers. No model runs here, so only memory can find the bare mentions."""

import pytest

from anonymizer import Anonymizer
from anonymizer.core.spans import Finding
from anonymizer.detect.memory import Memory
from anonymizer.detect.text import Text
from anonymizer.formats.common import text as text_format

RULES_ONLY = Anonymizer(models=["none"])


def tagged(text):
    return RULES_ONLY.anonymize(text).text


@pytest.mark.parametrize("mention", ["Kowalczyk", "KOWALCZYK", "kowalczyk", "Zofia", "zófia"])
def test_any_part_in_any_case_is_the_same_person_even_before_the_full_name(mention):
    assert (
        tagged(f"{mention}'s chart. Mrs. Zofia Kowalczyk agreed.")
        == "[PERSON_1]'s chart. Mrs. [PERSON_1] agreed."
    )


@pytest.mark.parametrize(
    "mention", ["Kowalcyzk", "Kowalzyk", "Kowallczyk", "zkowalczyk", "zkowalcz", "kowalczyk88"]
)
def test_slips_and_logins_are_found(mention):
    assert mention not in tagged(f"Mrs. Zofia Kowalczyk agreed, and {mention} signed.")


def test_initials_that_sign_off_after_the_last_sentence_are_found():
    assert "zk" not in tagged("Will do. zk\nMrs. Zofia Kowalczyk")
    assert "zk" in tagged("It runs on zk\nMrs. Zofia Kowalczyk")


def test_a_name_that_is_also_a_word_takes_only_the_name_along():
    assert (
        tagged("Mr. Mark Hope came. Mark the box; we hope he will mark it. Ask Mark. Hope called.")
        == "Mr. [PERSON_1] came. Mark the box; we hope he will mark it. Ask [PERSON_1]. [PERSON_1] called."
    )


def test_an_eponym_stays_beside_its_namesake():
    assert tagged("Dr. Foley placed a Foley catheter.") == "Dr. [PERSON_1] placed a Foley catheter."


def test_a_surname_that_two_people_share_gets_its_own_number():
    assert tagged("Mr. Ivo Novak, Mrs. Jana Novak, then Novak, Ivo.").count("PERSON_1") == 2
    assert tagged("Mr. Ivo Novak, Mrs. Jana Novak, then Novak.").endswith("[PERSON_3].")


def test_a_number_found_by_its_cue_is_found_without_it():
    assert tagged("MRN 4417023. See 4417023, not 44170235.") == (
        "MRN [MEDICAL_RECORD_1]. See [MEDICAL_RECORD_1], not 44170235."
    )


def test_separators_tell_dates_apart_but_not_phones():
    assert tagged("1/12/2020, 11/2/2020; 415-555-0132, (415) 555 0132") == (
        "[DATE_TIME_1], [DATE_TIME_2]; [PHONE_NUMBER_1], [PHONE_NUMBER_1]"
    )


def test_documents_share_nothing():
    tagged("Mrs. Zofia Kowalczyk")
    assert tagged("Kowalczyk") == "Kowalczyk"


@pytest.mark.parametrize("filler", ["word ", "x"])
@pytest.mark.parametrize("padding", range(60, 100, 3))
def test_a_block_border_changes_nothing(monkeypatch, filler, padding):
    text = (filler * 100)[:padding] + " Mrs. Zofia Kowalczyk, (415) 555-0132 " + "word " * 60 + "kowalczyk"
    whole = RULES_ONLY.anonymize(text)
    monkeypatch.setattr(text_format, "BLOCK", 100)
    monkeypatch.setattr(text_format, "CONTEXT", 60)
    assert RULES_ONLY.anonymize(text) == whole
    assert whole.text.count("[PERSON_1]") == 2


@pytest.mark.parametrize("ending", ["Done. -{}", "Done.\n> {}\n", "Done. ~ {}."])
@pytest.mark.parametrize("initials", ["ZK", "zmk"])
def test_initials_that_sign_a_line_are_found(ending, initials):
    assert initials not in tagged("Name: Kowalczyk, Zofia Maria\n" + ending.format(initials))


def test_an_abbreviation_stays_beside_a_person_with_those_initials():
    assert tagged("Mr. Bogdan Pawlak has a low BP today.") == "Mr. [PERSON_1] has a low BP today."


@pytest.mark.parametrize(
    ("known", "label", "later", "recalled"),
    [
        ("R.T", "PERSON", "Then R.T. left, as did R.S. and the U.S. team.", ["R.T"]),
        ("E", "PERSON", "They asked E. about E. coli and vitamin E.", ["E"]),
        ("Zorvane Freight Ltd", "ORGANIZATION", "We paid Zorvane for freight.", ["Zorvane"]),
        ("Red Door Bakery Ltd", "ORGANIZATION", "We sued Red Door over a red door.", ["Red Door"]),
        ("Danish Freight Ltd", "ORGANIZATION", "She is Danish.", []),
    ],
)
def test_initials_and_the_short_names_of_organizations_spread(known, label, later, recalled):
    memory = Memory()
    memory.learn(Text(known), [Finding(0, len(known), label, 0.95, "model")])
    found = memory.recall(Text(later), bytearray(len(later)), set())
    assert [later[f.start : f.end] for f in found] == recalled
