import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer.replace.pools import FOLDER, Pools
from anonymizer.replace.replacer import CLASH
from anonymizer.replace.words import plain

PATIENT = Path(__file__).parents[2] / "sample_data" / "patient"


@pytest.mark.parametrize("key", range(4))
def test_forms_of_a_name_match_across_documents(fake, key):
    first, last = fake("PERSON", "Eleanor Voss", key=key).split()
    middle = fake("PERSON", "Mary", key=key)[0]
    expected = {
        "VOSS, ELEANOR M.": f"{last}, {first} {middle}.".upper(),
        "Mrs. Voss": f"Mrs. {last}",
        "E. Voss": f"{first[0]}. {last}",
        "voss's": f"{last.lower()}'s",
        "Dr. Eleanor\nVöss, MD": f"Dr. {first}\n{last}, MD",
        "Vo\u200bss": last,
        "EV": first[0] + last[0],
    }
    assert {form: fake("PERSON", form, key=key) for form in expected} == expected
    assert fake("EMAIL_ADDRESS", "evoss@mail.org", key=key).startswith(f"{first[0]}{last}@example.".lower())
    assert fake("USERNAME", "eleanor.voss", key=key) == f"{first}.{last}".lower()
    assert fake("PERSON", "Martin Voss", key=key).split()[1] == last


def test_a_lone_cell_matches_free_text(fake):
    assert fake("PERSON", "June", hint="first_name") == fake("PERSON", "June Carter").split()[0]


@pytest.mark.parametrize(("name", "gender"), [("Eleanor", "female"), ("Priya", "female"), ("Samuel", "male")])
def test_gender_is_kept(fake, name, gender):
    pools = Pools("en_US")
    assert all(pools.kind(plain(fake("PERSON", name, key=key))).startswith(gender) for key in range(6))


@given(st.from_regex(r"[A-ZÉØЖ][a-zéüж]{0,9}", fullmatch=True))
def test_no_name_keeps_even_its_initial(fake, name):
    assert plain(fake("PERSON", name))[0] != plain(name)[0]


def test_a_fake_that_is_a_real_name_there_becomes_a_tag(fake, rewrite):
    document = rewrite(("PERSON", "Voss"), ("PERSON", fake("PERSON", "Voss")))
    assert next(iter(document)).output == "[PERSON_1]"
    assert document.notices.count(CLASH) == 1


def test_two_people_never_merge(fake, fakes):
    by_fake = {}
    for name in Pools("en_US").names("surname", "b"):
        if (other := by_fake.setdefault(fake("PERSON", name), name)) != name:
            break
    assert fakes("PERSON", other, name, other) == [fake("PERSON", other), "[PERSON_1]", fake("PERSON", other)]


def test_scope_narrows_linkage(fake, fakes):
    assert fake("PERSON", "Voss", subject="a") == fake("PERSON", "Voss", subject="b")
    by_subject = [fake("PERSON", "Voss", subject=s, scope="subject") for s in ("a", " A", "b")]
    assert by_subject[0] == by_subject[1] != by_subject[2]
    one, two = (fakes("PERSON", "Voss", other, "Voss", scope="document") for other in ("Ann", "Bob"))
    assert one[0] == one[2] != two[0]


def test_every_locale_has_names_for_every_letter():
    for path in FOLDER.glob("*_*.json.gz"):
        pools = Pools(path.name.partition(".")[0])
        kinds = "female male either surname female_or_surname male_or_surname".split()
        assert sorted("".join(pools.bands)) == list("abcdefghijklmnopqrstuvwxyz")
        assert all(pools.names(kind, letter) for kind in kinds for letter in "".join(pools.bands)), path.name
        assert len(pools.cities) > 1


def test_five_notes_come_out_as_one_patient(cli, tmp_path):
    (tmp_path / "known.csv").write_text("name\nEleanor Voss\nMartin Voss\n")
    (tmp_path / "key").write_text(f"anonymizer-key-v1:{'A' * 43}=")
    options = "--mode surrogate --model none --known known.csv --key-file key".split()
    done = cli("run", PATIENT, "-o", "out", *options)
    notes = [path.read_text() for path in sorted((tmp_path / "out").iterdir())]
    first, last = re.search(r"Patient: (\w+) (\w+)", notes[0]).groups()
    assert f"{last}, {first}".upper() in notes[1] and f"{last.lower()}'s" in notes[2]
    assert f"{first[0]}. {last}" in notes[3] and f"{first[0]}{last}@".lower() in notes[4]
    assert len({re.search(r"(?i)mrn:? (\d+)", note)[1] for note in notes[:4]}) == 1
    assert not re.search(r"(?i)voss|eleanor|4417023|\[", "".join(notes))
    assert "one known date reveals them all" in done.stderr
    assert cli("run", PATIENT / "4-discharge.txt", *options).stdout == notes[3]


@pytest.mark.parametrize(
    "name",
    [
        "Jin Du Chen",
        "Mary Della Smith",
        "NGUYEN VAN MINH",
        "li bin wang",
        "Mary Della Van Dyke",
        "Herr, John",
    ],
)
def test_a_particle_or_title_that_could_be_a_name_is_replaced(fake, name):
    new = fake("PERSON", name).split()
    assert len(new) == len(name.split()) and set(new).isdisjoint(name.split())


def test_sure_particles_stay_and_hashes_ignore_their_case(fake):
    assert " van " in fake("PERSON", "Anna van Berg") and " DE LA " in fake("PERSON", "ANA DE LA CRUZ")
    assert fake("PERSON", "Anna van Berg", mode="hash") == fake("PERSON", "ANNA VAN BERG", mode="hash")
