import json
import random
from pathlib import Path

import pytest

from anonymizer.core.spans import Finding
from anonymizer.measure.evaluate import Evaluation
from anonymizer.measure.gold import GoldDocument, GoldSpan
from anonymizer.measure.shares import Share

TEXT = "Dr Ada Quill's nurse left Norway on 3 May 2020 with 4417023"


def at(value):
    return TEXT.index(value), TEXT.index(value) + len(value)


def scored(gold, found, judge="all"):
    result = Evaluation()
    spans = [GoldSpan(*at(value), *rest) for value, *rest in gold]
    result.add(GoldDocument(TEXT, spans, judge), [Finding(*at(v), label, 1, "") for v, label in found])
    return result


@pytest.mark.parametrize(
    ("gold", "found", "caught"),
    [
        (("Dr Ada Quill's", "PERSON"), ("Ada Quill", "PERSON"), 1),
        (("Ada Quill", "PERSON"), ("Ada Quill", "LOCATION"), 1),
        (("Ada Quill", "PERSON"), ("Quill", "PERSON"), 0),
        (("Ada Quill", "PERSON"), ("Ada Quil", "PERSON"), 0),
        (("3 May 2020", "DATE_TIME"), ("3 May", "DATE_TIME"), 1),
        (("3 May 2020", "DATE_TIME"), ("May 2020", "DATE_TIME"), 0),
    ],
)
def test_a_mention_is_caught_only_if_all_its_telling_words_are_hidden(gold, found, caught):
    result = scored([gold], [found])
    assert (result.overall.recall.hits, result.overall.recall.trials) == (caught, 1)
    assert [miss.partly_hidden for miss in result.misses] == [True] * (1 - caught)


@pytest.mark.parametrize(("judge", "precision", "f1"), [("all", 2 / 4, 2 / 4), ("names", 2 / 3, 2 / 3)])
def test_precision_and_f1_by_hand(judge, precision, f1):
    gold = [("Ada Quill", "PERSON"), ("Norway", "REGION", True)]
    found = [("Ada Quill", "PERSON"), ("nurse", "PERSON"), ("Norway", "LOCATION"), ("4417023", "ID")]
    overall = scored(gold, found, judge).overall
    assert overall.precision.estimate().value == pytest.approx(precision)
    assert overall.strict_f1().value == pytest.approx(f1)


def test_partial_labels_give_recall_alone():
    overall = scored([("Ada Quill", "PERSON")], [("nurse", "PERSON")], "none").overall
    assert (overall.recall.trials, overall.precision.estimate(), overall.strict_f1()) == (1, None, None)


def test_independent_trials_give_wilsons_interval():
    share = Share()
    share.add_document(81, 263)
    # Newcombe 1998, table I.
    assert (share.estimate().low, share.estimate().high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_intervals_hold_when_whole_documents_fail_together():
    generator, covered = random.Random(0), 0
    for _ in range(400):
        share = Share()
        for _ in range(60):
            mentions = generator.randint(1, 20)
            share.add_document(mentions * (generator.random() < 0.8), mentions)
        covered += share.estimate().low <= 0.8 <= share.estimate().high
    assert 0.91 < covered / 400 < 0.99


@pytest.fixture
def evaluate(cli):
    spans = [(5, 20, "EMAIL"), (25, 31, "PER"), (37, 42, "PROFESSION"), (48, 59, "ID")]
    record = {
        "text": "mail ada@example.org for qu\x1bill, the baker, SSN 078-05-1120",
        "spans": [{"start": start, "end": end, "label": label} for start, end, label in spans],
    }
    Path("gold.jsonl").write_text("\n" + json.dumps(record))
    return lambda *options: cli("evaluate", "gold.jsonl", "--model", "none", *options)


def test_the_table_and_json_agree(evaluate):
    report = json.loads(evaluate("--json").stdout)
    assert report["overall"]["recall"]["value"] == 0.5
    assert report["labels"]["ID"]["strict_f1"]["value"] == 1
    table = evaluate()
    assert "all 4 2 0.500 [0.150-0.850]" in " ".join(table.stdout.split())
    assert "does not look for PROFESSION" in table.stderr


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--min-recall 0.5", 0),
        ("--min-recall 0.51", 1),
        ("--min-recall 0.6 --optional profession", 0),
        ("--min-recall email=1", 0),
        ("--min-recall 0.1 --min-recall PERSON=0.1", 1),
        ("--min-recall URL=0.5", 2),
        ("--min-recall 95", 2),
        ("--min-recall nan", 2),
        ("--optional PERSN", 2),
        ("--judge some", 2),
        ("--format csv", 2),
        ("absent.jsonl", 2),
    ],
)
def test_exit_status(evaluate, options, status):
    result = evaluate(*options.split())
    assert result.status == status
    assert "internal error" not in result.stderr


def test_misses_show_their_text_only_on_request(evaluate):
    hidden = evaluate("--show-misses").stdout
    assert "gold.jsonl:2: PERSON 25-31 missed\n" in hidden
    assert "baker" not in hidden + evaluate("--show-misses", "--json").stdout
    assert "missed: qu\\x1bill\n" in evaluate("--show-misses", "--show-values").stdout


def test_a_set_without_labels_cannot_pass(cli):
    result = cli("evaluate", "-", "--model", "none", "--min-recall", "0", stdin='{"text": "a", "spans": []}')
    assert (result.status, "no required span" in result.stderr) == (2, True)


def test_a_file_name_in_an_error_is_de_identified(cli):
    Path("ada@example.org.jsonl").write_text("{")
    result = cli("evaluate", "ada@example.org.jsonl", "--model", "none")
    assert "line 1: not valid JSON" in result.stderr
    assert "ada@" not in result.stderr


def test_damage_counts_the_unlabelled_words_that_were_hidden():
    result = scored([("Ada Quill", "PERSON")], [("Ada Quill", "PERSON"), ("nurse left", "PERSON")])
    assert (result.damage.hits, result.damage.trials, result.documents_damaged) == (2, 13, 1)
    assert scored([("Ada Quill", "PERSON")], [("nurse", "PERSON")], "none").damage.estimate() is None
