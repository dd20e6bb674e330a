import csv
import gzip
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer.core.csv_syntax import Dialect
from anonymizer.core.encoding import TextReader
from anonymizer.formats.archive import gzip_file as compressed
from anonymizer.formats.records import columns

ROWS = [
    ["MRN", "first_name", "last_name", "DOB", "zip", "status", "amount", "note"],
    ["0048213", "June", "Park", "1961-02-07", "60614", "open", "120,50", 'Saw "Park",\nfile 0048213; café'],
    ["0048214", "Tomas", "Okafor", "30.11.1975", "02139", "closed", "0089", "OKAFOR has jo@example.org"],
]
PLANTED = "0048213 0048214 June Park Tomas Okafor OKAFOR 1961 1975 60614 02139 jo@".split()


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def parsed(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), strict=True, **dialect))


@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [
        ("utf-8", {"lineterminator": "\n"}),
        ("utf-8-sig", {"delimiter": ";"}),
        ("utf-16", {"delimiter": "\t"}),
        ("cp1252", {"delimiter": "|", "quoting": csv.QUOTE_ALL}),
        ("utf-8", {"lineterminator": "\r", "quoting": csv.QUOTE_ALL}),
        ("utf-8", {"quotechar": "'", "quoting": csv.QUOTE_ALL}),
        ("utf-8", {"escapechar": "\\", "doublequote": False, "quoting": csv.QUOTE_ALL}),
    ],
)
def test_only_identifiers_change_in_any_dialect(rewrite, encoding, dialect):
    result = rewrite("t.csv", written(ROWS, **dialect).encode(encoding))
    start = ["[MEDICAL_RECORD_1]", "[PERSON_1]", "[PERSON_2]", "[DATE_TIME_1]", "[ADDRESS_1]"]
    expected = [
        ROWS[0],
        [*start, "open", "120,50", 'Saw "[PERSON_2]",\nfile [MEDICAL_RECORD_1]; café'],
        [*start, "closed", "0089", "[PERSON_2] has [EMAIL_ADDRESS_1]"],
    ]
    assert result.data == written(expected, **dialect).encode(encoding)
    assert not [value for value in PLANTED if value in result.data.decode(encoding) + result.stderr]


@given(
    st.lists(st.lists(st.text('a,"\n\r;é'), min_size=2, max_size=4), min_size=1),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 7),
)
def test_cells_agree_with_the_csv_module_however_the_bytes_arrive(rows, quoting, size):
    text = written(rows, quoting=quoting)
    source = io.BytesIO(text.encode())
    source.read1 = lambda _: source.read(size)
    found = list(Dialect().rows(TextReader(source).lines(1000, any_ending=True)))
    assert [row.cells for row in found] == rows
    assert "".join(",".join(row.spelt) + row.ending for row in found) == text


def test_titles_and_empty_and_ragged_rows(rewrite):
    text = "sep=;\nWard list\nPatient:;June Park\n\n"
    text += "surname;zip;status;note\nPark;60614\n\n;;;\nHill;02139;open;;x@example.org"
    assert rewrite("t.csv", text).stdout == (
        "sep=;\nWard list\nPatient:;[PERSON_1]\n\nsurname;zip;status;note\n[PERSON_1];[ADDRESS_1]\n\n;;;\n"
        "[PERSON_1];[ADDRESS_1];open;;[EMAIL_ADDRESS_1]"
    )


def test_without_a_header_the_sample_decides(rewrite):
    text = "June,Park,60614,open,12\nTomas,Okafor,02139,closed,7\nMaria,Nguyen,94110,open,31\n"
    rows = parsed(rewrite("t.csv", text).stdout)
    assert [row[:3] for row in rows] == [["[PERSON_1]", "[PERSON_2]", "[ADDRESS_1]"]] * 3
    assert [row[3:] for row in rows] == [["open", "12"], ["closed", "7"], ["open", "31"]]


def test_the_sample_can_overrule_a_vague_header(rewrite):
    text = "id,name,amount,has_email\n1,Aspirin,60614,yes\n2,Bandage,4417023,no\n3,Table salt,12,no\n"
    assert rewrite("t.csv", text).stdout == text


def test_a_stray_cell_in_a_harmless_column_is_scanned(rewrite):
    result = rewrite("t.csv", "status,amount\nopen,1\nask jo@example.org,call 312-555-0142\n")
    assert result.stdout.endswith("ask [EMAIL_ADDRESS_1],call [PHONE_NUMBER_1]\n")


def test_known_values_are_hidden_even_among_amounts(rewrite, tmp_path):
    (tmp_path / "known.txt").write_text("441702\n")
    assert rewrite("t.csv", "amount\n441702\n9\n", "--known", "known.txt").stdout == "amount\n[ID_1]\n9\n"


def test_a_form_has_its_names_down_the_side(rewrite):
    result = rewrite("t.csv", "Last name,Park\nZip,60614\nStatus,open\nNote,Told Park to rest\n")
    assert (
        result.stdout == "Last name,[PERSON_1]\nZip,[ADDRESS_1]\nStatus,open\nNote,Told [PERSON_1] to rest\n"
    )


def test_headers_are_scanned(rewrite):
    assert "jo@" not in rewrite("t.csv", "date,total,jo@example.org\n,1,2\n").stdout


def test_old_ages_go_and_states_stay(rewrite):
    result = rewrite("t.csv", "age,state\n34,Georgia\n93,WA\n")
    assert result.stdout == "age,state\n34,Georgia\n[AGE_1],WA\n"


def test_surrogates_match_across_a_row(rewrite):
    row = parsed(rewrite("t.csv", written(ROWS), "--mode", "surrogate").stdout)[1]
    assert row[7] == f'Saw "{row[2]}",\nfile {row[0]}; café'
    assert row[2] != "Park" and row[0] != "0048213"


def test_the_policy_keeps_drops_and_labels(rewrite):
    policy = """[fields]
    last_name = { action = "drop" }
    zip = { action = "keep" }
    status = { label = "WARD" }
    amount = { action = "mask" }
    surnme = { action = "drop" }"""
    result = rewrite("t.csv", written(ROWS), policy=policy)
    header, row, _ = parsed(result.stdout)
    assert "last_name" not in header and "Park" not in result.stdout
    assert row[3:6] == ["60614", "[WARD_1]", "******"]
    assert "dropped: last_name" in result.stderr and "rule for the field surnme" in result.stderr


def test_check_sees_a_column_that_should_have_been_dropped(cli, tmp_path):
    (tmp_path / "t.csv").write_text("last_name,total\nPark,1\n")
    (tmp_path / "p.toml").write_text('version = 1\n[fields]\nlast_name = { action = "drop" }')
    assert cli("check", "t.csv", "--policy", "p.toml", "--model", "none").status == 1


def test_field_names_what_it_left_unscanned(rewrite):
    result = rewrite("t.csv", "zip,Note\n60614,jo@example.org\n", "--field", "note")
    assert result.stdout == "zip,Note\n60614,[EMAIL_ADDRESS_1]\n"
    assert "unscanned: zip" in result.stderr
    assert "no record has the field" in rewrite("t.csv", "zip\n1\n", "--field", "note", status=2).stderr


def test_text_spilt_into_an_unselected_column_is_scanned(rewrite):
    result = rewrite("t.csv", "note,status\nhi,open\nhello,jo@example.org,open\n", "--field", "note")
    assert "jo@" not in result.stdout


def test_detect_counts_data_rows(cli):
    result = cli("detect", "--model", "none", "--format", "csv", stdin="status,zip\nopen,\n\nopen, 60614\n")
    (finding,) = map(json.loads, result.stdout.splitlines())
    assert [finding[key] for key in ("record", "field", "start", "end")] == [2, "zip", 1, 6]


def test_a_table_in_a_pipe_is_recognized_and_prose_is_not(cli):
    table = cli("run", "--model", "none", stdin="last_name,zip\nPark,60614\n")
    assert (table.status, table.stdout) == (0, "last_name,zip\n[PERSON_1],[ADDRESS_1]\n")
    prose = cli("run", "--model", "none", stdin=(text := "Name, date, city\nall, of, them\n"))
    assert (prose.status, prose.stdout) == (0, text) and "fields" not in prose.stderr


def test_nothing_becomes_a_formula(rewrite):
    result = rewrite("t.csv", "note,total\njo@example.org=1+1,-5\n=SUM(A1),2\n", "--mode", "redact")
    assert result.stdout == "note,total\n'=1+1,-5\n=SUM(A1),2\n"


BROKEN = 'note,zip\nfine,60614\n"Okafor said,02139\nalso fine,94110\n'


def test_a_malformed_row_is_an_error_with_its_place(rewrite):
    result = rewrite("t.csv", BROKEN, status=2)
    assert "t.csv: row 2 (line 3)" in result.stderr and "Okafor" not in result.stderr + result.stdout


def test_skip_drops_it_and_goes_on(rewrite):
    result = rewrite("t.csv", BROKEN, "--on-error", "skip", status=2)
    assert result.stdout == "note,zip\nfine,[ADDRESS_1]\nalso fine,[ADDRESS_1]\n"
    assert "1 record dropped" in result.stderr


def test_a_large_cell_is_read_and_one_past_the_limit_refused(rewrite, monkeypatch):
    text = 'note,total\n"' + "all is well\n" * 12_000 + 'jo@example.org",1\n'
    assert rewrite("t.csv", text, check=False).stdout == text.replace("jo@example.org", "[EMAIL_ADDRESS_1]")
    monkeypatch.setattr(columns, "MAX_CELL", 1000)
    assert "limit" in rewrite("t.csv", text, status=2).stderr


def test_empty_input_gives_empty_output(rewrite):
    assert [rewrite(name, "", check=False).data for name in ("t.csv", "t.json", "t.hl7")] == [b""] * 3


def test_gzip_in_and_out_without_the_original_name(rewrite):
    packed = io.BytesIO()
    with gzip.GzipFile("Okafor.csv", "wb", fileobj=packed) as file:
        file.write(written(ROWS).encode())
    result = rewrite("t.csv.gz", packed.getvalue())
    assert gzip.decompress(result.data) == rewrite("t.csv", written(ROWS)).data
    assert b"Okafor" not in result.data
    assert "cut short" in rewrite("t.csv.gz", packed.getvalue()[:-20], status=2).stderr


def test_a_gzip_bomb_is_refused(rewrite, monkeypatch):
    monkeypatch.setattr(compressed, "_FREE_SIZE", 10_000)
    assert "times its size" in rewrite("t.csv.gz", gzip.compress(b"a" * 5_000_000), status=2).stderr


def test_names_that_are_also_words_go_from_their_own_row(rewrite):
    notes = "June came. PARK slept; june park; we park here on June 3; zip 60614"
    result = rewrite(
        "t.csv", f"first_name,last_name,zip,note\nJune,Park,60614,{notes}\nAl,Roe,02139,Park here\n"
    )
    assert [row[3] for row in parsed(result.stdout)[1:]] == [
        "[PERSON_1] came. [PERSON_1] slept; [PERSON_1]; we park here on [DATE_TIME_1]; zip [ADDRESS_1]",
        "Park here",
    ]


def test_an_action_on_a_field_reaches_a_label_that_is_kept_elsewhere(rewrite):
    result = rewrite("t.csv", "age,total\n34,34\n", policy='[fields]\nage = { action = "age_band" }')
    assert parsed(result.stdout)[1] == ["30-39", "34"]


def test_a_column_of_people_may_hold_their_numbers_or_logins(rewrite):
    result = rewrite("t.csv", "patient,created_by,sales_to_date\nP0412,tokafor,1200\nP0413,jpark2,90\n")
    assert parsed(result.stdout)[1:] == [["[ID_1]", "[USERNAME_1]", "1200"], ["[ID_1]", "[USERNAME_1]", "90"]]


def test_a_few_repeated_postcodes_under_a_meaningless_header_are_no_categories(cli):
    rows = "".join(f"open,{60611 + n % 3}\n" for n in range(40))
    output = cli("run", "--format", "csv", "--model", "none", stdin="status,col9\n" + rows).stdout
    assert output == "status,col9\n" + "open,[ADDRESS_1]\n" * 40


def test_a_table_saved_as_txt_is_read_as_a_table(cli, tmp_path):
    (tmp_path / "export.txt").write_text("last_name\tMRN\nPark\t4417\n")
    assert cli("run", "export.txt").stdout == "last_name\tMRN\n[PERSON_1]\t[MEDICAL_RECORD_1]\n"


def test_an_id_that_pandas_wrote_as_a_float_is_found_in_its_row(cli):
    output = cli(
        "run", "--format", "csv", "--model", "none", stdin="mrn,note\n4417023.0,see 4417023 again\n"
    ).stdout
    assert re.sub(r"_\d", "", output) == "mrn,note\n[MEDICAL_RECORD],see [MEDICAL_RECORD] again\n"
