import json
from pathlib import Path

import pytest

RULES = "--model", "none"
TURNS = [
    {"user": "U07HD3K9PWA", "text": "<@U02BN6V4CXE> any news?", "ts": "1700000300.000200"},
    {
        "user": "U02BN6V4CXE",
        "text": "soon <@U07HD3K9PWA>",
        "ts": "1700000900.000100",
        "thread_ts": "1700000300.000200",
    },
]


def rewritten(cli, value, *flags):
    Path("in.json").write_text(json.dumps(value))
    result = cli("run", "in.json", *RULES, *flags)
    assert result.status == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("mode", ["tag", "surrogate"])
def test_speakers_stay_apart_and_mentions_match(cli, mode):
    first, second = rewritten(cli, TURNS, "--mode", mode)
    assert len({first["user"], second["user"], *(turn["user"] for turn in TURNS)}) == 4
    assert (first["text"], second["text"]) == (f"<@{second['user']}> any news?", f"soon <@{first['user']}>")
    assert first["ts"] == second["thread_ts"] != second["ts"]


def test_epoch_times_shift_as_dates_do(cli):
    from datetime import date

    given = {"date": "2023-11-14", "ts": "1700000300.000200", "timestamp_ms": 1700000300123}
    new = rewritten(cli, given, "--mode", "surrogate")
    seconds = (date.fromisoformat(new["date"]) - date(2023, 11, 14)).days * 86_400
    assert seconds and new["ts"] == f"{1700000300 + seconds}.000200"
    assert new["timestamp_ms"] == 1700000300123 + 1000 * seconds


def test_words_lose_what_the_text_lost(cli):
    text = "Ask Dr. Quill, SSN 612-55-3094 thanks"
    words = [
        {"word": word, "start": n} for n, word in enumerate("ask dr quill ssn 612 55 3094 thanks".split())
    ]
    new = rewritten(cli, {"text": text, "words": words})
    assert new["text"] == "Ask Dr. [PERSON_1], SSN [US_SSN_1] thanks"
    assert [w["word"] for w in new["words"]] == [
        "ask",
        "dr",
        "[PERSON_1]",
        "ssn",
        "[US_SSN_1]",
        "",
        "",
        "thanks",
    ]
    assert [w["start"] for w in new["words"]] == list(range(8))
    assert cli("check", "-", *RULES, stdin=json.dumps(new)).status == 0
    assert cli("check", "-", *RULES, stdin=json.dumps(new | {"words": words})).status == 1


def test_a_fake_is_shared_out_over_its_words_and_passes_its_manifest(cli):
    cli("keygen", "key")
    Path("in.json").write_text(json.dumps({"words": [" Call", " 415", " 555", " 2671."]}))
    flags = *RULES, "--key-file", "key"
    cli("run", "in.json", "-o", "out.json", "--mode", "surrogate", "--report", "audit.json", *flags)
    words = json.loads(Path("out.json").read_text())["words"]
    assert list(map(len, words)) == [5, 4, 4, 6] and words[3].startswith(" 01")
    assert cli("check", "out.json", "--manifest", "audit.json", *flags).status == 0


def test_a_long_transcript_is_not_cut_from_its_words(cli, monkeypatch):
    monkeypatch.setattr("anonymizer.formats.json.splitter.LARGE", 200)
    monkeypatch.setattr("anonymizer.formats.json.splitter._MANY_COMMAS", 2)
    text = "my SSN is 612 55 3094 " + "and so on " * 5
    given = {"words": [{"word": word} for word in text.split()], "text": text}
    assert "3094" not in json.dumps(rewritten(cli, given))
    monkeypatch.setattr("anonymizer.formats.json.splitter._LONG_TRANSCRIPT", 300)
    assert "one by one" in cli("run", "in.json", *RULES).stderr
