import json
import random
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from anonymizer import Anonymizer, AnonymizerError
from anonymizer.embed.encoder import Encoder
from anonymizer.embed.erasure import Eraser, Moments, load_eraser

SAMPLES = Path(__file__).parents[2] / "sample_data"
TEXTS = ["write to jo@example.org about the cough", "", "the rash has gone from both arms"]
TAGGED = ["write to [EMAIL_ADDRESS_1] about the cough", *TEXTS[1:]]


@pytest.fixture
def embed(cli, encoder):
    def run(*arguments, stdin=b""):
        options = "-o", "out.npy", "--encoder", encoder, "--model", "none", "--overwrite"
        return cli("embed", *options, *arguments, stdin=stdin)

    return run


@pytest.fixture(scope="module")
def encode(encoder):
    return Encoder(str(encoder), 1).encode


def written(done):
    assert done.status == 0, done.stderr
    return np.load("out.npy")


def lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def notes(count, seed):
    """Smokers use more of the letter z."""
    draw = random.Random(seed)
    for n in range(count):
        letters = "abcdefghijklmnopqrstuvwxy" + "z" * (8 if n % 2 else 1)
        yield {"text": " ".join("".join(draw.choices(letters, k=5)) for _ in range(12)), "smoker": n % 2 == 1}


def gap(vectors):
    return np.linalg.norm(vectors[::2].mean(axis=0) - vectors[1::2].mean(axis=0))


@pytest.mark.parametrize("fields", [(), ("--field", "note")])
@pytest.mark.parametrize("kind", ["csv", "csv.gz", "jsonl", "json", "parquet", "xlsx"])
def test_each_record_has_the_row_of_its_deidentified_text(embed, encode, kind, fields):
    table, name = pd.DataFrame({"mrn": ["4417023", "4417024", "4417025"], "note": TEXTS}), f"in.{kind}"
    if "json" in kind:
        table.replace("", None).to_json(name, orient="records", lines=kind == "jsonl")
    else:
        {"parquet": table.to_parquet, "xlsx": table.to_excel}.get(kind, table.to_csv)(name, index=False)
    done = embed(name, *fields)
    assert np.allclose(written(done), encode(TAGGED), atol=1e-6)
    assert "1 record had no text" in done.stderr


def test_an_empty_object_has_a_row_and_a_blank_line_has_none(embed, encode):
    done = embed("--format", "jsonl", stdin='{}\n\n{"text": "half a pair \\ud83d of it"}\n')
    assert np.allclose(written(done), encode(["", "half a pair ? of it"]), atol=1e-6)


def test_a_record_is_skipped_only_where_the_rows_are_listed(embed):
    Path("in.jsonl").write_text('{"text": \n{"text": "all is well"}\n')
    assert "--rows" in embed("in.jsonl", "--on-error", "skip").stderr
    assert not Path("out.npy").exists()
    assert embed("in.jsonl", "--on-error", "skip", "--rows", "rows.jsonl").status == 2
    assert (len(np.load("out.npy")), json.loads(Path("rows.jsonl").read_text())["record"]) == (1, 2)


def test_sheets_do_not_share_rows(embed, encode):
    book = openpyxl.Workbook()
    for sheet, text in (book.active, TEXTS[0]), (book.create_sheet(), TEXTS[2]):
        sheet.append(["note", "dose"])
        sheet.append([text, 5])
    book.save("in.xlsx")
    assert np.allclose(written(embed("in.xlsx")), encode(TAGGED[::2]), atol=1e-6)


def test_files_and_members_are_records_and_their_names_are_hidden(embed, encode):
    Path("in").mkdir()
    Path("in/a jo@example.org.txt").write_text(TEXTS[0])
    Path("in/b.txt").touch()
    with zipfile.ZipFile("in/c.zip", "w") as archive:
        archive.writestr("one.txt", TEXTS[2])
        archive.writestr("two.txt", TEXTS[0])
    assert np.allclose(written(embed("in", "--rows", "rows.jsonl")), encode([*TAGGED, TAGGED[0]]), atol=1e-6)
    listed = Path("rows.jsonl").read_text()
    assert json.loads(listed.splitlines()[3]) == {"row": 3, "source": "in/c.zip!two.txt", "record": None}
    assert "jo@" not in listed


def test_a_mailbox_has_a_row_for_each_message(embed):
    done = embed(SAMPLES / "documents/thread.mbox")
    assert len(written(done)) == 2
    assert "attachments" in done.stderr


@pytest.mark.parametrize("action", ["drop", "keep"])
@pytest.mark.parametrize("fields", [(), ("--field", "*")])
def test_a_dropped_or_unscanned_field_is_never_embedded(embed, encode, action, fields):
    Path("policy.toml").write_text(f'[fields]\nother = {{ action = "{action}" }}')
    name = lines("in.jsonl", [{"note": TEXTS[2], "other": TEXTS[0]}])
    assert np.allclose(written(embed(name, "--policy", "policy.toml", *fields)), encode(TEXTS[2:]), atol=1e-6)


@pytest.mark.parametrize("words", [100, 15_000])
def test_all_of_a_long_text_counts(encode, words):
    long, short = encode(["aaaa " * words + "zzzz " * words, "aaaa zzzz " * 25])
    assert np.allclose(long, short, atol=0.01)


def test_a_record_in_several_blocks_is_one_row(embed, encode, monkeypatch):
    monkeypatch.setattr("anonymizer.formats.common.text.BLOCK", 2000)
    monkeypatch.setattr("anonymizer.embed.records._BATCH_CHARACTERS", 1000)
    text = "aaaa " * 1000 + "zzzz " * 1000
    assert np.allclose(written(embed(stdin=text)), encode([text]), atol=0.01)


def test_erasure_evens_the_means_and_carries_over_to_a_later_batch(embed, encode):
    first, later = lines("first.jsonl", notes(800, 1)), lines("later.jsonl", notes(400, 2))
    plain = encode([note["text"] for note in notes(400, 2)])
    erased = written(embed(first, "--field", "text", "--erase", "smoker", "--erasure", "map.json"))
    saved = Path("map.json").read_bytes()
    assert gap(erased) < 1e-5 < 0.3 < gap(plain)
    assert b"true" not in saved
    assert np.array_equal(written(embed(first, "--erasure", "map.json")), erased)
    assert gap(written(embed(later, "--erase", "smoker", "--erasure", "map.json"))) < gap(plain) / 4
    assert Path("map.json").read_bytes() == saved
    assert "other fields" in embed(later, "--erase", "text", "--erasure", "map.json").stderr


@pytest.mark.parametrize("kind", ["csv", "parquet", "excel"])
def test_a_column_outside_field_can_be_erased(embed, kind):
    getattr(pd.DataFrame(notes(100, 1)), f"to_{kind}")(
        name := f"in.{kind.replace('excel', 'xlsx')}", index=False
    )
    assert gap(written(embed(name, "--field", "text", "--erase", "Smoker"))) < 1e-5


def test_the_erased_field_is_no_part_of_the_text_and_empty_rows_stay_empty(embed, encode):
    groups = ["the first of them", " The First of them", "and then the second"]
    name = lines("in.jsonl", [{"note": text, "group": group} for text in TEXTS for group in groups])
    done = embed(name, "--erase", "group")
    assert np.allclose(written(done), encode(TAGGED).repeat(3, axis=0), atol=1e-6)
    assert "fit it to more" in done.stderr


def test_the_map_is_the_published_closed_form():
    draw = np.random.default_rng(0)
    labels = draw.integers(3, size=500)
    members = np.eye(3)[labels]
    vectors = (
        (draw.normal(size=(500, 8)) + members @ draw.normal(size=(3, 8))) @ draw.normal(size=(8, 8))
    ).astype("f")
    moments = Moments(8)
    for part in np.array_split(np.arange(500), 3):
        moments.add(vectors[part], labels[part, None].tolist())
    centred = vectors - vectors.mean(axis=0, dtype="d")
    variances, axes = np.linalg.eigh(centred.T @ centred)
    whiten = axes / np.sqrt(variances) @ axes.T
    cross = whiten @ centred.T @ members
    projection = np.linalg.inv(whiten) @ cross @ np.linalg.pinv(cross, 1e-8) @ whiten
    assert len(moments.fit().write) == 2
    assert np.allclose(moments.fit().apply(vectors), vectors - centred @ projection.T, atol=1e-4)


def test_the_attribute_is_not_left_in_a_tiny_or_constant_coordinate():
    vectors = np.random.default_rng(0).normal(size=(400, 8)) + np.arange(400)[:, None] % 2
    vectors = (vectors * [1, 1e-33, 1, 1e-8, 1, 0, 0, 1] + [0, 0, 0, 0, 0, 0, 0.3, 0]).astype("f")
    moments = Moments(8)
    moments.add(vectors, ([n % 2] for n in range(400)))
    erased = moments.fit().apply(vectors).astype("d")
    assert np.array_equal(erased[:, 5:7], vectors[:, 5:7])
    varying = np.delete(erased, [5, 6], axis=1)
    assert gap(varying / varying.std(axis=0)) < 1e-5


def test_a_map_of_version_1_opens(tmp_path):
    (tmp_path / "map.json").write_text(
        '{"format_version": 1, "fields": ["sex"], "encoder": "e", '
        '"mean": [1, 0], "read": [[1], [0]], "write": [[1, 0]]}'
    )
    eraser, fields = load_eraser(tmp_path / "map.json", "e", 2)
    assert (eraser.apply(np.array([[5.0, 2.0]])).tolist(), fields) == ([[1, 2]], ["sex"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["broken.jsonl"], "line 2"),
        (["in.jsonl", "missing.jsonl"], "No such file"),
        (["in.jsonl", "--field", "body"], "no record has the field"),
        (["in.jsonl", "--erase", "sex"], "no record has a value"),
        (["in.jsonl", "--erase", "id"], "distinct values"),
        (["in.jsonl", "--erase", "site"], "nothing to erase"),
        (["in.jsonl", "--erase", "text"], "no text"),
        (["in.jsonl", "--erasure", "none.json"], "does not exist"),
        (["in.jsonl", "--erasure", "broken.jsonl"], "damaged"),
        (["in.jsonl", "--erasure", "newer.json"], "newer release"),
        (["in.jsonl", "--erasure", "other.json"], "another encoder"),
        (["in.jsonl", "--rows", "in.jsonl"], "overlaps"),
        (["in.jsonl", "--rows", "out.npy"], "overlaps"),
        (["in.jsonl", "--encoder", "./models/mine"], "no such model"),
        (["in.jsonl", "--encoder", "."], "model.onnx"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_the_earlier_output(embed, arguments, message):
    lines("in.jsonl", ({"text": TEXTS[2], "id": n, "site": "x"} for n in range(20)))
    Path("broken.jsonl").write_text('{"text": "fine"}\n{"text": \n')
    Path("newer.json").write_text('{"format_version": 2}')
    Path("other.json").write_bytes(Eraser(*np.zeros((3, 1))).saved(["site"], "other"))
    Path("out.npy").write_text("earlier")
    done = embed(*arguments)
    assert (done.status, Path("out.npy").read_text()) == (2, "earlier")
    assert message in done.stderr


def test_a_classifier_or_a_damaged_model_is_refused(embed, make_encoder, tmp_path):
    folder = make_encoder(tmp_path / "model", output="logits")
    assert "classifier" in embed("--encoder", folder, stdin="a").stderr
    (folder / "onnx/model.onnx").write_text("cut short")
    assert "damaged" in embed("--encoder", folder, stdin="a").stderr


def test_the_library_fetches_one_revision_and_does_not_overwrite(encoder, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda name, revision, **_: asked.append(revision) or encoder
    )
    arguments = SAMPLES / "notes/tickets.jsonl", tmp_path / "out.npy"
    done = Anonymizer(models=["none"]).embed(*arguments)
    assert done.ok
    assert np.load(tmp_path / "out.npy").shape == (done.rows, done.width) == (2, 32)
    assert len(asked[0]) == 40
    with pytest.raises(AnonymizerError, match="--overwrite"):
        Anonymizer(models=["none"]).embed(*arguments)
