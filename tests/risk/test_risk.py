import json
from pathlib import Path

import pytest

from anonymizer.disclosure.features import sentences
from anonymizer.disclosure.scorer import flagged
from anonymizer.measure.linkage import link

HOBBIES = ["falconry", "glassblowing", "orienteering", "taxidermy"]


@pytest.fixture
def folders(cli):
    for folder, wording in ("release", "[PERSON_1] is fond of {}."), ("public", "A prize for {} was given."):
        Path(folder).mkdir()
        for n, hobby in enumerate(HOBBIES):
            Path(folder, f"{n}.txt").write_text(wording.format(hobby))
    return "risk", "release", "--background", "public"


def test_file_names_give_the_pairs_and_the_share_gates(cli, folders):
    done = cli(*folders, "--output-format", "json", "--max-linked", 0.5)
    report = json.loads(done.stdout)
    assert (done.status, report["linked"], report["chance"]) == (1, 1, 0.25)
    assert 0.4 < report["interval"][0] < 0.6 and len(report["release_digest"]) == 64


def test_text_that_tells_nothing_links_by_chance_and_the_id_does_not_help(cli):
    Path("a.csv").write_text("id,text\n" + "".join(f"case{n}x,Nothing to say\n" for n in range(4)))
    done = cli("risk", "a.csv", "--background", "a.csv", "--subject-field", "id", "--max-linked", 0.25)
    assert (
        done.status == 0
        and "linked: 0.250" in done.stdout
        and "only that this attacker failed" in done.stdout
    )
    assert "--subject-field" in cli("risk", "a.csv", "--background", "a.csv").stderr


def test_the_stronger_attacker_counts():
    result = link([(hobby, f"{hobby}ish") for hobby in HOBBIES], {hobby: hobby for hobby in HOBBIES})
    assert (result.attacker, result.linked.value) == ("character n-grams", 1)
    assert result.by_attacker["words"].value == 0.25


def test_an_attacker_who_knows_the_release_sees_through_its_boilerplate():
    release = [(hobby, f"{hobby} header footer preamble") for hobby in HOBBIES * 3]
    result = link(release, {hobby: hobby for hobby in HOBBIES} | {"other": "header footer preamble"})
    assert (result.by_attacker["words"].value, result.knowing_the_release.value) == (0, 1)


def test_a_gate_that_measured_nothing_does_not_pass(cli, folders):
    assert cli("risk", "release", "--max-linked", 0.5).status == 2
    Path("public/4.json").write_text("{broken")
    assert cli(*folders, "--max-linked", 1).status == 2


def test_places_and_categories_are_printed_and_text_only_on_request(cli):
    Path("a.txt").write_text("The printer is on the left.\nShe was treated for leukemia as a girl.\n")
    plain = cli("risk", "a.txt").stdout
    assert "a.txt:2 (characters 28-67): health" in plain and "a.txt:1" not in plain
    assert "leukemia" not in plain + cli("risk", "a.txt", "--output-format", "json").stdout
    assert "leukemia" in cli("risk", "a.txt", "--show-values").stdout


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("He has lymphoma and emphysema.", "health"),
        ("She is a veterinarian and was a librarian.", "job"),
        ("He was indicted for extortion.", "crime"),
        ("She is an agnostic, and he is an anarchist.", "belief"),
    ],
)
def test_words_that_the_scorer_was_not_taught_are_flagged(text, category):
    assert [sentence.categories[0] for sentence in flagged(f"Please close the door. {text}")] == [category]


def test_greetings_names_and_numbers_are_not_flagged():
    assert not flagged(
        "Hey Wendeline!\nWhich plan are you on?\nThe part is RX-4471, at 19.99 each.\nty gustav"
    )


def test_titles_and_initials_end_no_sentence():
    text = "Mr. J. Voss came. He left!\nNext line"
    assert [text[a:b] for a, b in sentences(text)] == ["Mr. J. Voss came.", "He left!", "Next line"]


def test_canary_reports_recall_by_the_origin_of_names(cli):
    Path("a.txt").write_text("The parcel was left at the side door of the building on that day.\n" * 20)
    report = json.loads(cli("canary", "a.txt", "--model", "none", "--count", 200, "--json").stdout)
    origins = report["origins"].values()
    recalls = [origin["caught"]["value"] for origin in origins]
    assert len(recalls) > 3 and report["origin_gap"] == pytest.approx(max(recalls) - min(recalls))
    assert sum(origin["planted"] for origin in origins) == report["labels"]["PERSON"]["planted"]
