import csv
import datetime
import io
import json
import random
from collections import Counter
from pathlib import Path

import pytest

from anonymizer.check.closeness import Closeness
from anonymizer.generalize.amounts import read_amounts

RULES = "--model", "none", "--jobs", "1"


def staff(count=120):
    draw = random.Random(1)
    return [
        {
            "age": draw.randint(18, 97),
            "zip": draw.choice(["02139", "02141", "02467", "94110", "94612"]),
            "birth_date": f"{draw.randint(1950, 1990)}-03-{draw.randint(10, 28)}",
            "job": draw.choice(["nurse", "porter", "cook", "cook", ""]),
            "result": draw.choice(["low", "high", "normal"]),
        }
        for _ in range(count)
    ]


def save(name, rows):
    if name.endswith(".jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif name.endswith(".json"):
        Path(name).write_text(json.dumps(rows, indent=1))
    elif name.endswith(".xlsx"):
        book = pytest.importorskip("openpyxl").Workbook()
        for row in [list(rows[0]), *(list(row.values()) for row in rows)]:
            book.active.append(row)
        book.save(name)
    else:
        Path(name).write_text(
            "".join(",".join(map(str, row)) + "\n" for row in [rows[0], *map(dict.values, rows)])
        )


def generalized(cli, text, *options):
    Path("in.csv").write_text(text)
    done = cli("run", "in.csv", *RULES, *options)
    assert done.status == 0, done.stderr
    return list(csv.reader(io.StringIO(done.stdout)))[1:]


def breaches(cli, *arguments):
    lines = cli("check", *arguments, *RULES).stdout.splitlines()
    return [line for line in lines if " min-" in line or " max-t" in line]


@pytest.mark.parametrize(
    ("kind", "more"), [("csv", ()), ("json", ()), ("jsonl", ("--one-level", "age,zip")), ("xlsx", ())]
)
def test_what_run_writes_meets_the_thresholds_of_check(cli, kind, more):
    save(f"in.{kind}", staff())
    limits = "--quasi", "age,zip,birth_date,job", "--min-k", 4, "--sensitive", "result", "--min-l", 2
    assert breaches(cli, f"in.{kind}", *limits)
    done = cli("run", f"in.{kind}", "-o", f"out.{kind}", *RULES, *limits, *more)
    assert done.status == 0 and "information lost" in done.stderr, done.stderr
    checked = cli("check", f"out.{kind}", *RULES, *limits)
    assert checked.status == 0, checked.stdout


def test_ladders_show_neither_extremes_nor_what_the_policy_hides(cli):
    text = "age,zip,birth_date\n41,02139,3/9/1981\n43,2141,1983-05-06\n91,94110,1921-01-02\n104,94612,1910-07-08\n"
    young, old = ["40-44", "021**", "1980-1984"], ["90+", "94***"]
    rows = generalized(cli, text, "--quasi", "age,zip,birth_date", "--min-k", 2)
    assert rows[:2] == [young, young] and rows[2][:2] == old and rows[2][2].startswith("<=19")


def test_a_rare_category_and_a_name_are_never_listed(cli):
    text = "job,surname\ncook,Voss\ncook,Voss\ncook,Voss\nastronaut,Voss\nnurse,Voss\nnurse,Voss\n"
    rows = generalized(cli, text, "--quasi", "job,surname", "--min-k", 2)
    assert rows == [["cook", "[PERSON]"]] * 3 + [["*", "[PERSON]"]] * 3


def test_a_hierarchy_gives_the_terms(cli):
    Path("jobs.csv").write_text("nurse;care;*\nporter;care;*\ncook;food;*\nbaker;food;*\n")
    options = "--quasi", "job", "--min-k", 2, "--hierarchy", "job=jobs.csv"
    text = "job,n\nnurse,1\nporter,1\ncook,1\ncook,1\n"
    assert [row[0] for row in generalized(cli, text, *options)] == ["care", "care", "cook", "cook"]
    assert [row[0] for row in generalized(cli, text, *options, "--one-level", "job")] == ["care"] * 2 + [
        "food"
    ] * 2
    Path("in.csv").write_text(text + "juggler,1\n")
    done = cli("run", "in.csv", *RULES, *options)
    assert done.status == 2 and "row 5" in done.stderr and "juggler" not in done.stderr


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_one_level_drops_a_lone_row_to_save_a_level(cli, kind):
    save(f"in.{kind}", [{"age": age, "n": 1} for age in [30, 31] * 60 + [77]])
    done = cli("run", f"in.{kind}", *RULES, "--quasi", "age", "--min-k", 5, "--one-level", "age")
    assert "1 row dropped" in done.stderr and "77" not in done.stdout and done.stdout.count("31") == 60


def test_people_are_counted_and_not_their_rows(cli):
    text = "who,age\n" + "a1,41\n" * 3 + "b2,43\n" * 3
    limits = "--quasi", "age", "--min-k", 2
    assert {row[1] for row in generalized(cli, text, *limits)} == {"41", "43"}
    assert {row[1] for row in generalized(cli, text, *limits, "--subject-field", "who")} == {"40-44"}
    assert not breaches(cli, "in.csv", *limits)
    assert len(breaches(cli, "in.csv", *limits, "--subject-field", "who")) == 2


def test_free_text_does_not_repeat_what_was_generalized(cli):
    text = "age,sex,note\n41,F,A 41-year-old woman on 41 mg of it. She is forty-one.\n43,M,Seen and well today.\n"
    rows = generalized(cli, text, "--quasi", "age,sex", "--min-k", 2)
    assert rows[0][2] == "A [40-44]-year-old person on 41 mg of it. They are [40-44]."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--quasi", "age", "--min-k", 9), "--min-k cannot be reached"),
        (("--quasi", "age", "--sensitive", "result", "--min-l", 4), "--min-l cannot be reached"),
        (("--quasi", "age,height", "--min-k", 2), "no table has the column height"),
        (("--min-k", 2), "add --quasi"),
        (("b.csv", "--quasi", "age", "--min-k", 2), "a second table"),
    ],
)
def test_nothing_is_written_where_the_thresholds_cannot_hold(cli, options, message):
    save("a.csv", staff(8))
    save("b.csv", staff(8))
    done = cli("run", "a.csv", *options, "-o", "out", *RULES)
    assert done.status == 2 and message in done.stderr and not Path("out").exists()


def test_t_closeness_has_the_distances_of_its_paper(cli):
    salaries = Closeness(Counter(map(str, range(3, 12))))
    assert salaries.distance(Counter(["3", "4", "5"])) == pytest.approx(0.375)
    assert salaries.distance(Counter(["6", "8", "11"])) == pytest.approx(0.167, abs=0.001)
    Path("t.csv").write_text("band,ward\nx,A\nx,A\ny,A\ny,B\ny,B\ny,A\n")
    found = breaches(cli, "t.csv", "--quasi", "band", "--sensitive", "ward", "--max-t", 0.2)
    assert len(found) == 1 and "t is 0.333, above 0.2" in found[0]


def test_the_amounts_beside_the_quasi_identifiers_stay(cli):
    rows = [[str(40 + n % 2), str(203417 + 911 * n), "0" if n % 10 else "14093"] for n in range(40)]
    text = "age,surveywgt,windfall\n" + "".join(",".join(row) + "\n" for row in rows)
    Path("in.csv").write_text(text)
    done = cli("run", "in.csv", *RULES, "--quasi", "age", "--min-k", 2)
    assert done.stdout == text and "scanned" not in done.stderr


def test_no_range_starts_with_a_sign_and_short_postcodes_keep_only_their_district(cli):
    rows = generalized(cli, "t,postcode\n-3,M1 1AE\n2,M1 1BX\n", "--quasi", "t,postcode", "--min-k", 2)
    assert rows == [["from -5 to 4", "M1***"]] * 2


def test_amounts_and_ages_with_a_unit_become_ranges(cli):
    text = 'age,pay\n41 years,"$52,310.00"\n43y,"$58,020.1249999999982"\n'
    assert generalized(cli, text, "--quasi", "age,pay", "--min-k", 2) == [["40-44", "$52000-<59000"]] * 2


def test_an_age_that_the_policy_hides_shows_no_more_than_its_decade(cli):
    rows = generalized(
        cli, "age,n\n" + "41,1\n47,1\n" * 2, "--quasi", "age", "--min-k", 2, "--policy", "strict"
    )
    assert {row[0] for row in rows} == {"40-49"}


def test_a_note_of_one_word_is_no_echo_and_a_denial_stays(cli):
    text = "age,smoker,note\n41,No,41yo\n43,Yes,Came in and was seen\n44,No,There is no fever today\n"
    rows = generalized(cli, text, "--quasi", "age,smoker", "--min-k", 3)
    assert [row[2] for row in rows] == ["[40-44]yo", "Came in and was seen", "There is no fever today"]


def test_a_column_that_repeats_a_generalized_one_gets_a_warning_until_it_is_dropped(cli):
    Path("in.csv").write_text("education,grade,n\n" + "12th,8,1\n" * 9 + "college,13,1\n" * 3)
    Path("p.toml").write_text('[fields]\ngrade = { action = "drop" }\n')
    arguments = "run", "in.csv", *RULES, "--quasi", "education", "--min-k"
    assert "grade still gives away the exact education" in cli(*arguments, 4).stderr
    assert "gives away" not in cli(*arguments, 3).stderr + cli(*arguments, 4, "--policy", "p.toml").stderr


def test_values_that_rare_makes_alike_are_one_for_min_l(cli):
    rows = "".join(f"41,The patient has a case of {word}\n" for word in ("zorblat", "quenmire"))
    Path("in.csv").write_text("age,note\n" + rows)
    arguments = "run", "in.csv", *RULES, "--quasi", "age", "--sensitive", "note", "--min-l", 2
    assert cli(*arguments).status == 0
    assert "--min-l cannot be reached" in cli(*arguments, "--rare", 2, "--word-list", "words.txt").stderr
    assert not Path("words.txt").exists()


def test_an_age_in_months_is_not_cut_off_at_ninety(cli):
    rows = generalized(cli, "age_months,n\n101,1\n103,1\n", "--quasi", "age_months", "--min-k", 2)
    assert rows[0][0] == "100-104"


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.080,5", "71,5", "1 200"], [1080.5, 71.5, 1200]),
        (["1.080", "980"], [1080, 980]),
        (["1.080", "1.2", "1,200", "n/a"], [1.08, 1.2, 1200, None]),
        (["70 kg", "72 kg", "160 lb", "9.3.1981"], [70, 72, None, None]),
    ],
)
def test_numbers_are_read_as_their_column_writes_them(texts, numbers):
    assert [n and float(n) for n in read_amounts(texts, [1] * len(texts))[0]] == numbers


def test_the_dates_of_a_sheet_become_years_and_emptied_cells_are_counted(cli):
    days = [datetime.date(1981, 3, 9), datetime.date(1983, 5, 16)]
    save("in.xlsx", [{"birth_date": day, "age": age} for day, age in zip(days, [41, None], strict=True)])
    done = cli("run", "in.xlsx", "-o", "out.xlsx", *RULES, "--quasi", "birth_date,age", "--min-k", 2)
    sheet = pytest.importorskip("openpyxl").load_workbook("out.xlsx").active
    assert [(born, age or None) for born, age in sheet.values][1:] == [("1980-1984", None)] * 2
    assert "are unknown: 1" in done.stderr
