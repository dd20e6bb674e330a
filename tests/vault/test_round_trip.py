import json
from pathlib import Path

import pytest

from anonymizer import Anonymizer

AWKWARD = 'Zoë "Zo" O\\Hara'


@pytest.fixture
def make(cli):
    cli("keygen", "key")
    return lambda **settings: Anonymizer(models=["none"], vault="vault", key_file="key", **settings)


@pytest.mark.parametrize("mode", ["tag", "surrogate", "encrypt"])
def test_a_stream_restores_what_is_cut_anywhere(make, mode):
    tool = make(mode=mode, known=["Imke Darrow"])
    text = "Ask Imke Darrow (imke@fernwick.io) by March 8, 2021 or [see below]. Imke Darrow"
    safe = tool.anonymize(text).text
    assert "Darrow" not in safe
    for chunks in [safe, *([safe[:cut], safe[cut:]] for cut in range(0, len(safe), 3))]:
        assert "".join(tool.restore_stream(chunks)) == text


def test_a_stream_holds_back_only_what_may_begin_a_tag(make):
    tool = make()
    tag, stream = tool.replace("Imke Darrow", "PERSON").text, tool.restore_stream()
    chunks = ["Hello", f" [1] to {tag[:5]}", tag[5:], " and\n[PERSON_aaaaa", "aaaaa] [PER"]
    assert list(map(stream.feed, chunks)) == [
        "Hello",
        " [1] to ",
        "Imke Darrow",
        " and\n",
        "[PERSON_aaaaaaaaaa] ",
    ]
    assert stream.finish() == "[PER"
    assert stream.restored == 1 and stream.notes[0].endswith("1, at line 2:1")


@pytest.mark.parametrize(
    ("spelt", "restored"),
    [
        (r"Dear \[PERSON\_{}\],", "Dear Jo Ash,"),
        (r"Dear PERSON\_{},", "Dear Jo Ash,"),
        (r"Dear \\[PERSON\\_{}\\],", "Dear Jo Ash,"),
        ("https://a.example/?q=%5BPERSON_{}%5D", "https://a.example/?q=Jo%20Ash"),
        ("q=%5bPERSON%5F{}%5d", "q=Jo%20Ash"),
        ("&#91;PERSON_{}&#93;", "Jo Ash"),
        (r"CORP\[PERSON_{}]\a", r"CORP\Jo Ash\a"),
    ],
)
def test_an_escaped_tag_comes_back_or_is_listed(make, spelt, restored):
    tool = make()
    text = spelt.format(tool.replace("Jo Ash", "PERSON").text[8:-1])
    assert "".join(tool.restore_stream(text)) == restored
    assert tool.restore(text).text == restored
    if not spelt.startswith("Dear PERSON"):
        assert "does not hold" in tool.restore(spelt.format("a" * 10)).notes[0]


@pytest.mark.parametrize("flags", [(), ("--stream",)])
def test_an_original_is_escaped_for_each_level_of_json(cli, make, flags):
    tag = make().replace(AWKWARD, "PERSON").text

    def call(name):
        return {"say": name, "arguments": json.dumps({"who": name, "more": json.dumps([name])})}

    def restored(text):
        return cli("restore", *flags, "--vault", "vault", "--key-file", "key", stdin=text).stdout

    outer = json.loads(restored(json.dumps(call(tag))))
    inner = json.loads(outer["arguments"])
    assert [outer["say"], inner["who"], *json.loads(inner["more"])] == [AWKWARD] * 3
    prose, array, after = restored(f'He said "{tag}":\n["{tag}"]\n{tag}').split("\n")
    assert (prose, json.loads(array), after) == (f'He said "{AWKWARD}":', [AWKWARD], AWKWARD)


def test_a_later_part_of_a_name_gets_the_tag_of_the_whole(make):
    tag = make(known=["Imke Darrow"]).anonymize("I am Imke Darrow", subject="7").text[5:]
    later = make()
    assert later.anonymize("Thanks, Imke!", subject="7").text == f"Thanks, {tag}!"
    assert later.restore(f"Hi {tag}").text == "Hi Imke Darrow"
    assert tag not in make(known=["Imke"]).anonymize("Thanks, Imke!", subject="8").text
    namesake = make(known=["Imke Holm"]).anonymize("Imke Holm", subject="7").text
    assert later.anonymize("Imke", subject="7").text not in (tag, namesake, "Imke")


def test_the_records_of_one_subject_share_their_names(cli, make):
    rows = [{"chat": "a", "note": "Ask Dr. Imke Darrow."}, {"chat": "a", "note": "Ask Imke."}]
    Path("chats.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = "--model", "none", "--subject-field", "chat", "--vault", "vault", "--key-file", "key"
    first, second = (
        json.loads(line)["note"] for line in cli("run", "chats.jsonl", *flags).stdout.splitlines()
    )
    assert second == first.replace("Dr. ", "")


@pytest.mark.parametrize("original", ['p%41"x', r"ab\_c", r"CORP\u0041b", r"x\"y&amp;"])
def test_an_original_that_looks_escaped_is_escaped_all_the_same(make, original):
    tool = make()
    tag = tool.replace(original, "SECRET").text
    restored = tool.restore(json.dumps({"said": tag, "arguments": json.dumps({"pw": tag})})).text
    assert json.loads(restored)["said"] == json.loads(json.loads(restored)["arguments"])["pw"] == original
