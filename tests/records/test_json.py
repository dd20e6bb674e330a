import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer.formats.common.runs import apply_patches
from anonymizer.formats.json.splitter import Splitter
from anonymizer.formats.records.json_syntax import parse, removals

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\,[]{}\né😀'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"]'), inner, max_size=3),
    max_leaves=8,
)


def test_everything_else_keeps_its_spelling(rewrite):
    line = (
        '{ "z":1.50e+3,"phone" : 3125550142, "ok":true,"zip":null,\t'
        '"note":"caf\\u00e9 \\/ \\ud83d\\ude00 jo\\u0040example.org\\n"}\r\n\r\n'
    )
    result = rewrite("t.jsonl", line)
    expected = line.replace("3125550142", '"[PHONE_NUMBER_1]"').replace(
        "jo\\u0040example.org", "[EMAIL_ADDRESS_1]"
    )
    assert result.stdout == expected
    assert "numbers turned into strings: 1" in result.stderr


@pytest.mark.parametrize("name", ["chats.jsonl", "members.json"])
def test_samples_keep_their_structure_and_lose_their_identifiers(rewrite, samples, name):
    def skeleton(text):
        parts = text.splitlines() if name.endswith("l") else [text]
        return [
            json.loads(
                part,
                object_pairs_hook=lambda pairs: (
                    [(k, v) for k, v in pairs if isinstance(v, list)] + [len(pairs)]
                ),
            )
            for part in parts
        ]

    text = (samples / name).read_text()
    result = rewrite(name, text)
    assert skeleton(result.stdout) == skeleton(text)
    for value in "June Park Tomas Okafor 7730415 3125550142 4471902 Alder".split():
        assert value not in result.stdout + result.stderr


def test_a_number_stays_a_number_where_it_can(rewrite):
    new = json.loads(rewrite("t.json", '{"mrn": 4417023}', "--mode", "surrogate").stdout)["mrn"]
    assert str(new) != "4417023" and isinstance(new, str if str(new).startswith("0") else int)


def test_keys_are_replaced_and_stay_apart(rewrite):
    text = '{"jo@example.org": 1, "al@example.org": 2, "patients": {"4417023": {"zip": "60614"}}}'
    result = rewrite("t.json", text, "--mode", "mask")
    assert list(json.loads(result.stdout).values())[:2] == [1, 2]
    assert not [value for value in ("@", "4417023", "60614") if value in result.stdout + result.stderr]


def test_field_paths(rewrite):
    text = '[{"to": "jo@example.org", "messages": [{"content": "jo@example.org", "from": "al@example.org"}]}]'
    result = rewrite("t.json", text, "--field", "messages[].content")
    assert result.stdout == text.replace('"content": "jo@example.org"', '"content": "[EMAIL_ADDRESS_1]"')
    assert "unscanned: to, messages[].from" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        '{"columns": ["surname", "total"], "data": [["Park", 60614]]}',
        '{"surname": {"0": "Park"}, "total": {"0": 60614}}',
        '[["surname", "total"], ["Park", 60614]]',
        '{"surname": "Park"}\n{"total": 60614}\n',
    ],
)
def test_other_layouts_of_a_table(rewrite, text):
    assert rewrite("t.json", text).stdout == text.replace("Park", "[PERSON_1]")


def test_a_dropped_key_still_clears_the_text_beside_it(rewrite):
    text = '{"note": "Told Okafor", "who": {"surname": "Okafor"}}'
    result = rewrite("t.json", text, policy='[fields]\nwho = { action = "drop" }')
    assert json.loads(result.stdout) == {"note": "Told [PERSON_1]"}


@given(st.lists(VALUES, min_size=1, max_size=4), st.sampled_from([None, 1]), st.integers(1, 9), st.data())
def test_splitting_and_removing_agree_with_the_json_module(values, indent, size, data):
    text = json.dumps(values, indent=indent)
    pieces = Splitter(text[n : n + size] for n in range(0, len(text), size)).pieces()
    assert [json.loads(piece.text) for piece in pieces if piece.kind == "element"] == values
    root, gone = parse(text), data.draw(st.sets(st.integers(0, len(values) - 1)))
    rest = apply_patches(text, removals(root, {root.children[n] for n in gone}))
    assert json.loads(rest) == [value for n, value in enumerate(values) if n not in gone]


def test_an_array_streams():
    def endless():
        yield "["
        while True:
            yield '{"a": 1},'

    pieces = Splitter(endless()).pieces()
    assert [next(pieces).text for _ in range(3)] == ["[", '{"a": 1}', '{"a": 1}']


@pytest.mark.parametrize(
    ("name", "text", "rest"),
    [
        ("t.jsonl", '{"a": 1}\n{"a": Okafor}\n{"a": 3}\n', '{"a": 1}\n{"a": 3}\n'),
        ("t.json", '[{"a": 1},\n{"a": Okafor},\n{"a": 3}]', '[{"a": 1},\n{"a": 3}]'),
        ("t.json", '[\n{"a": Okafor},{"a": 3}]', '[{"a": 3}]'),
    ],
)
def test_a_malformed_record_fails_or_is_dropped(rewrite, name, text, rest):
    failed = rewrite(name, text, status=2)
    assert "line 2" in failed.stderr and "Okafor" not in failed.stderr + failed.stdout
    skipped = rewrite(name, text, "--on-error", "skip", status=2)
    assert skipped.stdout == rest and "1 record dropped" in skipped.stderr


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.json", "[" * 5000, "nested deeper"),
        ("t.jsonl", "[" * 5000 + "]" * 5000, "nested deeper"),
        ("t.json", '[{"a": 1}', "cut short"),
        ("t.json", '[{"a": "b}]\n', "not closed"),
        ("t.json", '{"a": 1} Okafor', "not valid JSON"),
        ("t.json", '[{"a": 1},]', "a comma too many"),
        ("t.jsonl", "// note\n{}", "a comment"),
    ],
    ids=range(7),
)
def test_bad_json_names_its_cause(rewrite, name, text, cause):
    assert cause in rewrite(name, text, status=2).stderr


def test_the_record_of_a_finding_is_its_line(cli):
    result = cli(
        "detect",
        "--model",
        "none",
        "--field",
        "text",
        stdin='{"text": "a"}\n\n{"text": "\\tjo@example.org"}\n',
    )
    (finding,) = map(json.loads, result.stdout.splitlines())
    assert [finding[key] for key in ("record", "field", "start", "end")] == [3, "text", 1, 15]
