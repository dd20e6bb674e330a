import csv
import io
import re
import sys

import pytest

from anonymizer import Anonymizer
from anonymizer.engine.pipeline import Pipeline
from anonymizer.policy import FieldRule, Policy
from anonymizer.terms.reading import gather


def rows(result):
    assert result.status == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def gathered(*paths, **settings):
    policy = Policy(**{"models": ("none",), "subject_field": "id"} | settings)
    people, _ = gather(Pipeline(policy), paths, None, [""])
    return ["\n".join(person[""]).split() for person in people]


def test_terms_come_with_the_number_of_people_commonest_first(terms, write, crowd):
    result = terms(write(crowd * 2 + [{"id": f"q{n}", "text": "pain"} for n in range(40)]))
    counts = {row["term"]: int(row["count"]) for row in rows(result)}
    assert result.stdout.startswith("term,count\npain,")
    assert list(counts.items()) == sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    assert set(counts) == {"reports", "chest", "pain", "reports chest", "chest pain", "reports chest pain"}
    assert abs(counts["pain"] - 100) < 15 and abs(counts["chest pain"] - 60) < 15
    assert re.fullmatch(r"6 terms at epsilon 20 and delta 1e-07 [^\d]+\d\n", result.stderr)


def test_a_name_that_everyone_uses_is_cut_out_and_no_phrase_spans_it(cli, write):
    text = "Saw Dr. Margit Thornquist today, rang 503-555-0147 twice about [PERSON_1]."
    path = write({"id": f"p{n}", "text": text} for n in range(60))
    found = {row["term"] for row in rows(cli("terms", path, "--epsilon", 20, "--subject-field", "id"))}
    assert found == {"saw", "dr", "saw dr", "today", "rang", "twice", "about"}


def test_one_person_is_one_across_records_files_and_spellings(write, tmp_path):
    (tmp_path / "b.csv").write_text("Export of notes\n\nID;Text\n00417;second\n417.0;third\n")
    (tmp_path / "note-417.txt").write_text("fourth")
    paths = write([{"id": 417, "text": "first"}]), tmp_path / "b.csv", tmp_path / "note-417.txt"
    assert gathered(*paths, subject_pattern=r"note-(\d+)") == [["first", "second", "third", "fourth"]]


def test_the_users_map_ties_ids_and_withdrawals_hold(terms, write, crowd, tmp_path):
    (tmp_path / "map.csv").write_text(
        ",".join(f"id{n}" for n in range(60)) + "\n" + ",".join(f"p{n}" for n in range(60)) + "\n"
    )
    assert rows(terms(write(crowd), "--subjects", "map.csv")) == []
    (tmp_path / "gone.txt").write_text("\n".join(f"p{n}" for n in range(1, 60)))
    assert rows(terms("in.jsonl", "--drop-subjects", "gone.txt")) == []


def test_a_mails_sender_is_known_by_address(tmp_path):
    mail = "From x Mon Jan  1 00:00:00 2024\nFrom: {}\nSubject: refill\n\nurgent\n\n"
    senders = "Jo Bloggs <jo@example.org>", "JO@example.org", "Jo Bloggs <other@example.org>"
    (tmp_path / "a.mbox").write_text("".join(map(mail.format, senders)))
    assert gathered(tmp_path / "a.mbox", subject_field="From") == [
        ["refill", "urgent"] * 2,
        ["refill", "urgent"],
    ]


def test_other_peoples_records_do_not_change_how_one_is_read(write):
    own = {"id": "p1", "x": "Pending Review"}
    names = [f"{a} {b}" for a in ("Mary", "John", "Linda", "Robert") for b in ("Smith", "Jones", "Garcia")]
    others = [{"id": f"q{n}", "x": name} for n, name in enumerate(names)]
    assert gathered(write([*others, own]))[-1] == gathered(write([own]))[0] == ["pending", "review"]


def test_only_text_counts(write):
    record = {
        "id": "a1",
        "last_name": "Rose",
        "chief_complaint": "flu",
        "secret_plan": "kept",
        "gone": "dropped",
    }
    record["note"] = "Für =SUM 2 B12, 1/2 007 don\u2019t"
    fields = {"gone": FieldRule("drop"), "secret_plan": FieldRule("keep")}
    assert gathered(write([record]), fields=fields) == [["flu", "für", "sum", "2", "b12", "don't"]]
    assert gathered(write([record]), only_fields=("chief_complaint",)) == [["flu"]]


def test_the_syntax_of_a_dump_is_not_the_first_persons(tmp_path):
    (tmp_path / "a.sql").write_text("INSERT INTO t (id, note) VALUES (1, 'flu'), (2, 'cough');")
    assert gathered(tmp_path / "a.sql", subject_field="t.id") == [["flu"], ["cough"]]


def test_each_listed_category_gets_every_term_and_no_other_shows(terms, write, crowd):
    wards = [record | {"ward": " north"} for record in crowd] + [{"id": "q", "ward": "X", "text": "pain"}]
    result = terms(write(wards), "--category-field", "ward", "--category", "North", "--category", "=South")
    counts = {row["category"]: int(row["count"]) for row in rows(result) if row["term"] == "pain"}
    assert counts.keys() == {"North", "'=South"} and counts["North"] > 45 > 15 > counts["'=South"]
    assert "north" not in {row["term"] for row in rows(result)}
    assert "not among those listed" in result.stderr


def test_records_without_an_id_are_left_out(terms, write, crowd):
    result = terms(write(crowd + [{"id": value, "text": "zebra"} for value in (None, "", "n/a") * 40]))
    assert "zebra" not in result.stdout and "with no id" in result.stderr


@pytest.mark.parametrize(
    "content, arguments, message",
    [
        ('{"id": "a", "text": "zebra"}\n{"id": "b", "text": "zeb', [], "line 2"),
        ('{"id": ["a", "b"], "text": "zebra"}', [], "several people"),
        ('{"who": "a", "text": "zebra"}', [], "--subject-field"),
        ("", [], "no text could be counted"),
        ("", ["--category-field", "ward"], "go together"),
        ("", ["--category-field", "ward", "--category", "a", "--category", "A"], "give each once"),
        ("", ["--epsilon", "nan"], "--epsilon must lie"),
        ("", ["--delta", "0.01"], "--delta must lie"),
        ("", ["-o", "in.jsonl", "--overwrite"], "overlaps the input"),
        ("", ["--budget", "3"], "add --ledger"),
    ],
)
def test_refusals_release_nothing(terms, tmp_path, content, arguments, message):
    (tmp_path / "in.jsonl").write_text(content)
    result = terms("in.jsonl", "-o", "out.csv", *arguments)
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr and "zebra" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_a_person_must_be_named(cli):
    assert "add --subject-field" in cli("terms", "--epsilon", 3, "--model", "none").stderr


def test_too_much_text_is_refused(terms, write, crowd, monkeypatch):
    monkeypatch.setattr("anonymizer.terms.reading.MOST_CHARACTERS", 1000)
    assert "over the limit" in terms(write(crowd)).stderr


def test_a_missing_extra_is_named(terms, monkeypatch):
    monkeypatch.setitem(sys.modules, "opendp.mod", None)
    assert 'pip install ".[terms]"' in terms(epsilon=7).stderr


def test_the_library_writes_a_file_that_a_spreadsheet_reads_as_unicode(write, tmp_path):
    path = write({"id": f"p{n}", "text": "übel"} for n in range(60))
    result = Anonymizer(models=["none"]).terms(path, tmp_path / "out.csv", epsilon=20, subject_field="id")
    ((term, count),) = result.rows
    assert (tmp_path / "out.csv").read_bytes() == f"\ufeffterm,count\n{term},{count}\n".encode()
    assert term == "übel" and term not in repr(result)
