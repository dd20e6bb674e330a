import json
import random
import re
import tomllib
from pathlib import Path

import pytest

from anonymizer.engine.pipeline import Pipeline
from anonymizer.measure.canary_sample import draw_sample
from anonymizer.measure.canary_values import DATA, Inventor
from anonymizer.policy import load_policy
from models.ner.people import held_out

NOTE = "The wound is healing well. Mr Thaddeus Quill will come back if the swelling returns.\n"
KINDS = tomllib.loads((DATA / "wordings.toml").read_text(encoding="utf-8"))
POOLS = json.loads((DATA / "pools.json").read_text(encoding="utf-8"))
NAMES = [name for pool in POOLS["people"].values() for name in pool["given"] + pool["surnames"]]
TOWNS = [town for towns in POOLS["towns"].values() for town in towns]


@pytest.fixture
def canary(cli):
    Path("note.txt").write_text(NOTE * 40)
    return lambda *options: cli("canary", "--model", "none", "--count", 100, *options)


def caught(result):
    return {label: entry["caught"]["value"] for label, entry in json.loads(result.stdout)["labels"].items()}


def test_the_pools_are_held_out_of_training():
    assert len(NAMES) > 1500
    assert len(TOWNS) > 500
    assert all(map(held_out, NAMES + TOWNS))


def test_no_wording_is_in_the_training_documents():
    folder = Path(__file__).parents[2] / "models" / "documents"
    training = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*.txt")).lower()
    parts = [part for kind in KINDS.values() for wording in kind["wordings"] for part in wording.split("{}")]
    assert "the" in training
    assert [part for part in parts if len(part.split()) > 4 and part.lower() in training] == []


def test_every_form_and_wording_can_be_filled():
    inventor = Inventor(random.Random(0))
    for kind in KINDS.values():
        assert all(wording.count("{}") == 1 for wording in kind["wordings"])
        assert not any(re.search("[{}#]", inventor.filled(form)) for form in kind["forms"])


def test_the_estimate_follows_the_detector(canary):
    Path("towns.txt").write_text("\n".join(TOWNS), encoding="utf-8")
    assert caught(canary("note.txt", "--json"))["LOCATION"] < 0.5
    assert caught(canary("note.txt", "--json", "--known", "towns.txt"))["LOCATION"] == 1


def test_it_repeats_by_seed_and_shows_none_of_the_users_text(canary):
    first = canary("note.txt", "--show-misses")
    assert "100 identifiers planted" in first.stdout
    assert "in place of a name" in first.stdout
    assert not re.search("Thaddeus|Quill|swelling", first.stdout + first.stderr)
    assert first.stdout == canary("note.txt", "--show-misses").stdout
    assert first.stdout != canary("note.txt", "--show-misses", "--seed", 1).stdout
    assert [path.name for path in Path().iterdir()] == ["note.txt"]
    assert Path("note.txt").read_text() == NOTE * 40


def test_the_gate(canary):
    assert canary("note.txt", "--min-recall", 0.1).status == 0
    failed = canary("note.txt", "--min-recall", "PERSON=0.99")
    assert (failed.status, "PERSON recall is" in failed.stderr) == (1, True)
    Path("blob.txt").write_bytes(b"\0\1\2\0" * 50)
    assert canary("note.txt", "blob.txt", "--min-recall", 0.99).status == 2


def test_nothing_to_plant_in_is_an_error(canary):
    Path("empty.txt").write_text("\n")
    result = canary("empty.txt", "--min-recall", 0)
    assert (result.status, result.stdout, "no scanned text" in result.stderr) == (2, "", True)


def test_a_kept_label_is_not_planted(canary):
    Path("policy.toml").write_text('version = 1\n[labels]\nLOCATION = { action = "keep" }\n')
    assert set(KINDS) - set(caught(canary("note.txt", "--json", "--policy", "policy.toml"))) == {"LOCATION"}


def test_the_sample_is_even_and_keeps_to_the_chosen_field(tmp_path):
    path = tmp_path / "records.jsonl"
    records = ({"body": f"{n} is the number here", "other": NOTE} for n in range(1000))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    pipeline = Pipeline(load_policy("default", models=("none",), only_fields=("body",)))
    sample = draw_sample(pipeline, [path], 100, random.Random(0))
    numbers = [int(passage.text.split()[0]) for passage in sample.passages]
    assert (sample.available, len(set(numbers))) == (1000, 100)
    assert 35 < sum(number >= 500 for number in numbers) < 65


def test_damage_rises_with_a_policy_that_hides_harmless_words(canary):
    Path("known.txt").write_text("potassium\nboiler\nnginx\n")
    plain, wide = (
        json.loads(canary("note.txt", "--json", *more).stdout) for more in ((), ("--known", "known.txt"))
    )
    assert wide["damage"]["damaged"] == plain["damage"]["damaged"] + 3
