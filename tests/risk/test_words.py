import json
from pathlib import Path

import pytest

from anonymizer import Anonymizer
from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.generalize.rare import CommonWords, WordCounter
from anonymizer.policy import Policy

RULES = "--model", "none", "--jobs", "1"


@pytest.fixture
def notes(cli):
    rows = [
        ("a1", "The cellist was not paid 7,315 by zorblat. Mail jo@example.org"),
        ("a1", "The cellist was paid by mail."),
        ("b2", "The musician was paid by mail at jo@example.org"),
        ("c3", "The musician was paid by mail."),
    ]
    Path("in.jsonl").write_text("".join(json.dumps({"who": who, "text": text}) + "\n" for who, text in rows))
    return "run", "in.jsonl", "--field", "text", "--rare", 2, *RULES


def first_text(done):
    assert done.status == 0, done.stderr
    return json.loads(done.stdout.splitlines()[0])["text"]


def test_words_that_few_subjects_use_give_way(cli, notes):
    rest = " was not paid [NUMBER] by [WORD]. Mail [EMAIL_ADDRESS_1]"
    assert first_text(cli(*notes)) == "The cellist" + rest
    assert first_text(cli(*notes, "--subject-field", "who")) == "The musician" + rest


def test_a_term_too_far_from_its_word_gives_way_to_a_tag():
    words = CommonWords(frozenset({"object", "payment"}), 2)
    handled = words.rewrite(Handled.unchanged(Document([Segment("her mother and the Annuity")])))
    assert handled.only.output == "her [WORD] and the Payment"


def test_fakes_stay(cli, notes):
    assert "@example." in first_text(cli(*notes, "--mode", "surrogate"))


def test_a_pipe_takes_a_saved_list_which_holds_no_identifier(cli, notes):
    piped = "run", *RULES, "--rare", 2
    assert "--word-list" in cli(*piped, stdin="A paid zorblat.").stderr
    cli(*notes, "--word-list", "words.txt")
    assert Path("words.txt").read_text().splitlines()[1:] == ["cellist", "mail", "musician", "paid"]
    assert cli(*piped, "--word-list", "words.txt", stdin="A paid zorblat.").stdout == "A paid [WORD]."
    assert cli("run", *RULES, "--rare", 5, "--word-list", "words.txt", stdin="x").status == 2
    assert cli(*piped, "--word-list", "in.jsonl", stdin="x").status == 2


def test_a_vault_brings_rare_words_back(cli, notes):
    cli("keygen", "key")
    secrets = "--key-file", "key", "--vault", "vault"
    assert cli(*notes, "-o", "out.jsonl", "--report", "a.html", *secrets).status == 0
    assert cli("restore", "out.jsonl", *secrets).stdout == Path("in.jsonl").read_text()


def test_a_full_counter_forgets_rare_words_and_never_takes_one_for_common():
    counter = WordCounter(3, most_held=20)
    for n in range(50):
        counter.add(Handled.unchanged(Document([Segment(f"usual own{n} pair{n // 2}")])), n)
    assert counter.has_forgotten and counter.common_words().words == {"usual"}


@pytest.mark.parametrize(
    ("text", "neutral"),
    [
        (
            "She has told her brother, and he wasn't with her.",
            "They have told their sibling, and they weren't with them.",
        ),
        (
            "Mrs. Quenby's daughters hurt herself; the car is his.",
            "Mx. Quenby's children hurt themself; the car is theirs.",
        ),
        (
            "She denies pain, he also watches TV, she always goes; he thus left, and she as well.",
            "They deny pain, they also watch TV, they always go; they thus left, and they as well.",
        ),
        (
            "52F, then a 67 y/o M. Sex: F, a 5 m walk at 101 F.",
            "52X, then a 67 y/o X. Sex: X, a 5 m walk at 101 F.",
        ),
        ("MS and MR with HER2, HE, a block of the His bundle. I miss the theme.", None),
    ],
)
def test_words_of_gender_turn_neutral(text, neutral):
    policy = Policy(models=("none",), neutral_gender=True, allow_values=("Quenby",))
    assert Anonymizer(policy).anonymize(text).text == (neutral or text)


def test_a_title_in_any_case_turns_neutral_before_a_name_and_a_fake_name_gets_a_warning(cli):
    Path("p.toml").write_text('neutral_gender = true\nknown_values = ["Quenby"]\n')
    text = "mrs quenby and MR QUENBY miss the bus"
    assert cli("run", *RULES, "--policy", "p.toml", stdin=text).stdout.startswith(
        "mx [PERSON_1] and MX [PERSON_1] miss"
    )
    assert (
        "keeps the gender"
        in cli("run", *RULES, "--policy", "p.toml", "--mode", "surrogate", stdin=text).stderr
    )
