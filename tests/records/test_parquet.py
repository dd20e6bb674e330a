import datetime
import decimal
import io
import sys

import pytest

PLANTED = [b"Okafor", b"Park", b"60614", b"jo@example", b"078-05-1120"]


@pytest.fixture
def pa(package):
    package("pyarrow.parquet")
    return package("pyarrow")


@pytest.fixture
def table(pa):
    person = pa.struct(
        [("surname", pa.string()), ("emails", pa.list_(pa.large_string())), ("born", pa.date32())]
    )
    seen = datetime.datetime(2024, 3, 4, 9, 15, tzinfo=datetime.UTC)
    columns = {
        "mrn": pa.array([4417023, None, 4417025]),
        "last_name": pa.array(["Park", "Okafor", None]).dictionary_encode(),
        "seen": pa.array([seen, None, seen], pa.timestamp("ns", "UTC")),
        "amount": pa.array([decimal.Decimal("60.10"), None, decimal.Decimal("2.00")]),
        "kin": pa.array(
            [[{"surname": "Park", "emails": ["jo@example.org"], "born": seen.date()}], None, [None]],
            pa.list_(person),
        ),
        "extra": pa.array(
            [[("zip", "60614"), ("jo@example.org", "x")], None, []], pa.map_(pa.string(), pa.string())
        ),
        "note": pa.array([b"Told Park", b"SSN 078-05-1120", None]),
        "pair": pa.array([[1.5, 2], [3, 4], [5, 6]], pa.list_(pa.float32(), 2)),
    }
    return pa.table(columns, metadata={"author": "jo@example.org"})


def packed(pa, table):
    data = io.BytesIO()
    pa.parquet.write_table(table, data, row_group_size=2, compression="NONE")
    return data.getvalue()


def test_schema_and_row_groups_are_kept(rewrite, pa, table):
    data = packed(pa, table)
    result = rewrite("t.parquet", data)
    file = pa.parquet.ParquetFile(io.BytesIO(result.data))
    assert file.schema_arrow == pa.parquet.read_schema(io.BytesIO(data)) and file.num_row_groups == 2
    first, second, third = file.read().to_pylist()
    assert first == {
        "mrn": None,
        "last_name": "[PERSON_1]",
        "seen": None,
        "amount": decimal.Decimal("60.10"),
        "kin": [{"surname": "[PERSON_1]", "emails": ["[EMAIL_ADDRESS_1]"], "born": None}],
        "extra": [("zip", "[ADDRESS_1]"), ("[EMAIL_ADDRESS_1]", "x")],
        "note": b"Told [PERSON_1]",
        "pair": [1.5, 2],
    }
    assert (second["kin"], second["extra"], third["kin"], third["extra"]) == (None, None, [None], [])
    assert "turned into nulls: 5" in result.stderr
    assert all(value in data and value not in result.data for value in PLANTED)
    assert (4417023).to_bytes(8, "little") not in result.data


def test_surrogates_keep_their_types_in_a_pipe(cli, pa, table):
    result = cli("run", "--model", "none", "--mode", "surrogate", stdin=packed(pa, table))
    first = pa.parquet.read_table(io.BytesIO(result.data)).to_pylist()[0]
    assert first["seen"].date() == first["kin"][0]["born"] != datetime.date(2024, 3, 4)
    assert first["seen"].time() == datetime.time(9, 15) and first["mrn"] != 4417023


def test_many_batches_and_a_required_column(rewrite, pa):
    schema = pa.schema([pa.field("zip", pa.int32(), nullable=False), ("totals", pa.list_(pa.int16()))])
    totals = [[n] * (n % 3) for n in range(1100)]
    data = io.BytesIO()
    pa.parquet.write_table(pa.table([[60614] * 1100, totals], schema=schema), data)
    new = pa.parquet.read_table(io.BytesIO(rewrite("t.parquet", data.getvalue(), check=False).data))
    assert new.to_pydict() == {"zip": [None] * 1100, "totals": totals}


def test_dropping_at_any_depth(rewrite, pa, table):
    policy = '[fields]\nmrn = { action = "drop" }\n"kin[].born" = { action = "drop" }'
    new = pa.parquet.read_table(io.BytesIO(rewrite("t.parquet", packed(pa, table), policy=policy).data))
    assert "mrn" not in new.column_names and list(new.to_pylist()[0]["kin"][0]) == ["surname", "emails"]


def test_an_empty_table_keeps_its_schema(rewrite, pa, table):
    data = packed(pa, table.slice(0, 0))
    result = rewrite("t.parquet", data, check=False)
    assert pa.parquet.read_schema(io.BytesIO(result.data)) == pa.parquet.read_schema(io.BytesIO(data))


def test_what_cannot_be_read_is_refused(rewrite, pa, table):
    assert (
        "binary data" in rewrite("t.parquet", packed(pa, pa.table({"scan": [b"\xff\xfe"]})), status=2).stderr
    )
    assert "damaged" in rewrite("t.parquet", packed(pa, table)[:-30], status=2).stderr


def test_a_missing_library_gives_the_install_command(rewrite, monkeypatch):
    for name in ("parquet", "arrow_leaves"):
        monkeypatch.delitem(sys.modules, f"anonymizer.formats.records.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install ".[parquet]"' in rewrite("t.parquet", b"PAR1\x15\0PAR1", status=2).stderr


def test_what_pandas_keeps_in_the_metadata(rewrite, pa, package):
    pd = package("pandas")
    frame = pd.DataFrame({"total": [1, 2]}, index=pd.RangeIndex(4417023, 4417025, name="mrn"))
    frame.attrs["owner"] = "Okafor"
    data = rewrite("t.parquet", frame.to_parquet()).data
    new = pd.read_parquet(io.BytesIO(data))
    assert (new.to_dict(), new.attrs) == ({"total": {0: 1, 1: 2}}, {})
    assert b"441702" not in data and b"Okafor" not in data


def saved(pa, table, **options):
    pa.parquet.write_table(table, data := io.BytesIO(), **options)
    return data.getvalue()


def test_keys_name_values_at_any_depth_of_maps(rewrite, pa):
    flat = pa.map_(pa.string(), pa.string())
    table = pa.table(
        {
            "maps": pa.array(
                [[("a", []), ("kin", [("colour", "Rose"), ("surname", "Winter")])]],
                pa.map_(pa.string(), flat),
            ),
            "lists": pa.array([[("surname", ["Spring"])]], pa.map_(pa.string(), pa.list_(pa.string()))),
        }
    )
    new = pa.parquet.read_table(io.BytesIO(rewrite("t.parquet", saved(pa, table)).data))
    assert new.to_pylist() == [
        {
            "maps": [("a", []), ("kin", [("colour", "Rose"), ("surname", "[PERSON_1]")])],
            "lists": [("surname", ["[PERSON_2]"])],
        }
    ]


def test_only_a_required_column_that_needs_it_becomes_optional(rewrite, pa):
    schema = pa.schema([pa.field(name, pa.int64(), nullable=False) for name in ("reading", "pulse")])
    table = pa.table([[5, 17, 4111111111111111], [60, 72, 81]], schema=schema)
    new = pa.parquet.read_table(io.BytesIO(rewrite("t.parquet", saved(pa, table, row_group_size=2)).data))
    assert new.to_pydict() == {"reading": [5, 17, None], "pulse": [60, 72, 81]}
    assert [field.nullable for field in new.schema] == [True, False]


def test_the_lz4_of_older_writers(rewrite, pa):
    data = saved(pa, pa.table({"surname": ["Winter"]}), compression="LZ4")
    # In the footer, the codec follows the column's path. 7 is LZ4_RAW and 5 is LZ4, each stored doubled.
    legacy = data.replace(b"surname\x15\x0e", b"surname\x15\x0a")
    assert legacy != data
    new = pa.parquet.read_table(io.BytesIO(rewrite("t.parquet", legacy).data))
    assert new.to_pydict() == {"surname": ["[PERSON_1]"]}
