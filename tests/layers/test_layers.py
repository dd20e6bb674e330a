import base64
import csv
import gzip
import html
import io
import json
import random
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer import Anonymizer
from anonymizer.formats.common import text as plain
from anonymizer.formats.layers import escapes

SENTENCE = "Ask Renée Ibáñez & call 415-555-0132 today."
TAGGED = "Ask [PERSON_1] & call [PHONE_NUMBER_1] today."


def b64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def as_csv(value):
    out = io.StringIO()
    csv.writer(out).writerows([["n", "remark"], [1, value]])
    return out.getvalue()


# Each has a way in and a way out.
LAYERS = {
    "entities": (lambda t: html.escape(t).encode("ascii", "xmlcharrefreplace").decode(), html.unescape),
    "percent": (lambda t: quote(t, safe=""), unquote),
    "base64": (b64, lambda t: base64.b64decode(t, validate=True).decode()),
    "wide base64": (lambda t: b64(t.encode("utf-16-le")), lambda t: base64.b64decode(t).decode("utf-16-le")),
    "json": (lambda t: json.dumps({"said": [t]}), lambda t: json.loads(t)["said"][0]),
}
HOSTS = {
    "a.txt": (lambda t: f"Got {t} back\n", lambda t: t[4:-6]),
    "a.csv": (as_csv, lambda t: list(csv.reader(io.StringIO(t)))[1][1]),
    "a.jsonl": (lambda t: json.dumps({"remark": t}) + "\n", lambda t: json.loads(t)["remark"]),
    "a.xml": (lambda t: f"<r><p>Got {html.escape(t)}</p></r>", lambda t: html.unescape(t[10:-8])),
}


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize("layer", LAYERS)
def test_every_layer_in_every_format(run, name, layer):
    (wrap, unwrap), (store, load) = LAYERS[layer], HOSTS[name]
    original = store(wrap(SENTENCE))
    output = run(original, name=name).stdout
    assert unwrap(load(output)) == TAGGED
    assert run(original, name=name, command="check").status == 1
    assert run(output, name=name, command="check").status == 0


@pytest.fixture(scope="module")
def tool():
    return Anonymizer(models=["none"], known=["Renée Ibáñez", "O'Dwyer"])


@given(st.lists(st.sampled_from(sorted(LAYERS)), max_size=4))
def test_layers_nest(tool, layers):
    text = SENTENCE
    for layer in layers:
        text = LAYERS[layer][0](text)
    text = tool.anonymize(text).text
    for layer in reversed(layers):
        text = LAYERS[layer][1](text)
    assert text == TAGGED


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("<p>To <b>Ren&eacute;e</b> Ib&aacute;&ntilde;ez.</p>", "<p>To <b>[PERSON_1]</b>.</p>"),
        ("<i>O&#39;Dwyer</i>&nbsp;<br>left", "<i>[PERSON_1]</i>&nbsp;<br>left"),
        (
            '<b>Renée</b> <a class="x" title="jo@example.org">Ibáñez</a>',
            '<b>[PERSON_1]</b><a class="x" title="[EMAIL_ADDRESS_1]"></a>',
        ),
        ("<r><surname>Vex</surname></r>", "<r><surname>[PERSON_1]</surname></r>"),
        ("<br> <jo@example.org>", "<br> <[EMAIL_ADDRESS_1]>"),
        (r"Write to ann\_lee@example.org \- soon", r"Write to [EMAIL_ADDRESS_1] \- soon"),
        ("GET /q?who=Ren%C3%A9e+Ib%C3%A1%C3%B1ez&n=1", "GET /q?who=%5BPERSON_1%5D&n=1"),
        ('sent {"mrn": 5520917, "dose": 12.5} ok', 'sent {"mrn": "[MEDICAL_RECORD_1]", "dose": 12.5} ok'),
        ('{"cut": [{"city": "Ulm"}, {"ci', '{"cut": [{"city": "[LOCATION_1]"}, {"ci'),
        (f"Authorization: Basic {b64('ann:correct-horse-9')}", "Authorization: Basic [SECRET_1]"),
        ("See https://example.org/a%20b?x=1&amp;y=2", "See [URL_1]"),
    ],
)
def test_replacements_leave_the_layer_valid(tool, original, expected):
    assert tool.anonymize(original).text == expected


@pytest.mark.parametrize(
    "text",
    ["R&D; 5%20 of a <b>bold</b> \\*claim\\*", "getElementsByTagName=1", b64("Nothing to see in here.")],
)
def test_text_without_identifiers_keeps_its_spelling(tool, text):
    assert tool.anonymize(text).text == text


def test_signs_that_begin_no_escape_make_no_layer():
    assert escapes.percent("LIKE '%415-555-0132%'") == escapes.markdown(r"C:\Users\ann\.ssh") == []


def test_offsets_are_those_of_the_text_as_it_is_spelt(tool):
    text = "<p>To Ren&eacute;e <b>Ib&aacute;&ntilde;ez</b></p>"
    (finding,) = tool.detect(text)
    assert text[finding.start : finding.end] == "Ren&eacute;e <b>Ib&aacute;&ntilde;ez"


def test_too_many_layers_are_refused(run):
    text = SENTENCE
    for _ in range(9):
        text = b64(text)
    result = run(text)
    assert result.status == 2 and "limit of 8 layers" in result.stderr


@pytest.mark.parametrize("encode", [b64, lambda data: base64.encodebytes(data).decode()])
def test_a_file_in_base64_goes_through_its_format_across_blocks(run, monkeypatch, encode):
    monkeypatch.setattr(plain, "BLOCK", 1000)
    monkeypatch.setattr(plain, "CONTEXT", 100)
    filler = random.Random(1).choices(["it", "is", "so", "and", "then", "no"], k=6000)
    packed = gzip.compress(f"{SENTENCE} {' '.join(filler)}".encode())
    output = run(f"Attached: ({encode(packed)}) for O'Dwyer").stdout
    assert output.endswith(") for [PERSON_1]")
    assert gzip.decompress(base64.b64decode(output[11:-16])).decode().startswith(TAGGED)


def test_a_file_that_cannot_be_read_is_removed(run, tool):
    text = f"![scan](data:image/x-unknown;base64,{b64(random.Random(1).randbytes(900))}) ends."
    expected = "![scan](data:image/x-unknown;base64,) ends."
    result = run(text, name="a.md")
    assert result.stdout == expected and "embedded file removed" in result.stderr
    assert run(text, name="a.md", command="check").status == 2
    assert run(expected, name="a.md", command="check").status == 0
    result = tool.anonymize(text)
    assert result.text == expected and "embedded file removed" in result.warnings[0]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_the_manifest_and_the_vault_agree_with_the_run(cli, run, name):
    parts = [wrap(SENTENCE) for wrap, _ in LAYERS.values()] + [b64(gzip.compress(SENTENCE.encode()))]
    original, out, key = HOSTS[name][0](" or ".join(parts)), f"out{name[1:]}", ("--key-file", "k")
    run(original, *key, "--mode", "surrogate", "--vault", "v", "--report", "r.json", "-o", out, name=name)
    assert cli("check", out, "--model", "none").status == 1
    assert cli("check", out, "--model", "none", "--manifest", "r.json", *key).status == 0
    assert cli("restore", out, "--vault", "v", *key).stdout == original


def test_new_text_gets_back_a_value_without_its_layers(cli, run):
    tagged = run(LAYERS["entities"][0](SENTENCE), "--key-file", "k", "--vault", "v").stdout
    answer = f"Yes. {html.unescape(tagged)}"
    assert cli("restore", "--vault", "v", "--key-file", "k", stdin=answer).stdout == f"Yes. {SENTENCE}"


def test_encrypted_values_come_back_inside_their_layers(cli, run):
    original = b64(json.dumps({"said": SENTENCE}))
    output = run(original, "--key-file", "k", "--mode", "encrypt").stdout
    assert output != original and cli("restore", "--key-file", "k", stdin=output).stdout == original


def test_workers_give_the_same_output(run, monkeypatch):
    monkeypatch.setattr("anonymizer.engine.pool.WORK_PER_WORKER", 1)
    rows = "".join(json.dumps({"remark": wrap(SENTENCE)}) + "\n" for wrap, _ in LAYERS.values())
    run(rows, "--jobs", "2", "-o", "out.jsonl", name="a.jsonl")
    lines = Path("out.jsonl").read_text().splitlines()
    values = [
        unwrap(json.loads(line)["remark"]) for line, (_, unwrap) in zip(lines, LAYERS.values(), strict=True)
    ]
    assert values == [TAGGED] * len(LAYERS)
