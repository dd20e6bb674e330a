"""Notebooks, subtitles and diffs, and what all these formats share with plain text."""

import difflib
import json
import subprocess

import nbformat
import pytest
import srt
import webvtt
from nbformat import v4

CELL_ID = "0b5f6c1e-8a52-4c7d-9d3e-2f6a1b7c4e90"
SRT = """\
94
00:10:05,000 --> 00:10:06,000
This is <i>Imke Darrow</i> on 503 284

95
00:10:06,000 --> 00:10:07,000
7716
"""


def notebook():
    table = "   city    zip  total\n0  Bath  94110  94111\n"
    outputs = [
        v4.new_output("stream", text=table),
        v4.new_output(
            "display_data", {"text/html": "<b>Imke Darrow</b>", "application/json": {"zip": 94110}}
        ),
        v4.new_output("error", ename="OSError", evalue="", traceback=["\x1b[31m/home/idarrow/a\x1b[0m"]),
    ]
    cells = [
        v4.new_markdown_cell("By Sean O'Brien", id="intro"),
        v4.new_code_cell("who = 'Sean O\\'Brien'\nday = 2021-10-14", id=CELL_ID, outputs=outputs),
    ]
    return nbformat.writes(v4.new_notebook(cells=cells, metadata={"authors": [{"name": "Imke Darrow"}]}))


def test_a_notebook_stays_valid(run):
    output = run("study.ipynb", notebook()).stdout
    nbformat.validate(json.loads(output))
    intro, cell = nbformat.reads(output, 4).cells
    assert (intro.source, cell.id) == ("By [PERSON_1]", CELL_ID)
    assert cell.source == "who = '[PERSON_1]'\nday = 2021-10-14"
    assert cell.outputs[0].text == "   city    zip  total\n0  [LOCATION_1]  [ADDRESS_1]  94111\n"
    assert cell.outputs[2].traceback == ["\x1b[31m/home/[USERNAME_1]/a\x1b[0m"]
    assert "Darrow" not in output and "94110" not in output


@pytest.mark.parametrize("text", [SRT, SRT.replace("284\n", "284 \n")])
def test_srt_is_read_across_cues(run, text):
    before, after = list(srt.parse(text)), list(srt.parse(run("talk.srt", text).stdout))
    assert [(c.index, c.start, c.end) for c in after] == [(c.index, c.start, c.end) for c in before]
    assert [cue.content.strip() for cue in after] == ["This is <i>[PERSON_1]</i> on [PHONE_NUMBER_1]", "..."]


def test_vtt_loses_its_voices(run):
    text = (
        "WEBVTT\n\nNOTE by Imke Darrow\n\n00:01.000 --> 00:02.000 align:start\n<v Hope Young>Tea &amp; cake\n"
    )
    output = run("talk.vtt", text).stdout
    (cue,) = webvtt.from_string(output)
    assert (cue.start, cue.voice, cue.text) == ("00:00:01.000", "[PERSON_2]", "Tea &amp; cake")
    assert "Darrow" not in output


def test_a_diff_applies_to_the_rewritten_file(run, tmp_path):
    old = "owner = 'Sean O\\'Brien'\nday = 2021-10-14\n-1\n"
    new = old.replace("-1\n", "mail = 'imke@fernwick.io'\n")
    lines = difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a/a.py", "b/a.py")
    patch, wanted = run("a.patch", "".join(lines)).stdout, run("a.py", new).stdout
    (tmp_path / "a.py").write_text(run("a.py", old).stdout)
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "a.py").read_text() == wanted
    assert "Brien" not in patch and "fernwick" not in patch


FILES = {
    "a.py": "who = 'Sean O\\'Brien'\ncard = 4111111111111111\n",
    "a.yaml": "to: Dear Sean O'Brien\r\nphone: 503-284-7716\r\n",
    "a.log": "Jul  6 14:56:48 tern sshd[12]: Invalid user hope from 10.2.3.4\n",
    "a.srt": SRT,
    "a.ipynb": notebook(),
    "a.sql": "CREATE TABLE p (dob date, zip char(5));\nINSERT INTO p VALUES ('1984-05-03','94110'),(NULL,'10115');\n",
}


@pytest.mark.parametrize("mode", ["tag", "surrogate"])
@pytest.mark.parametrize("name", FILES)
def test_an_output_restores_and_passes_by_its_manifest(run, cli, key, name, mode):
    run(name, FILES[name], *key, "--mode", mode, "--vault", "v", "--report", "r.json", "-o", f"out-{name}")
    assert cli("restore", f"out-{name}", *key, "--vault", "v").stdout == FILES[name]
    assert cli("check", name, "--model", "none").status == 1
    checked = cli("check", f"out-{name}", "--model", "none", *key, "--manifest", "r.json")
    assert checked.status == 0, checked.stdout


@pytest.mark.parametrize("options", [("--format", "text"), ("--line-buffered",)])
def test_what_was_written_as_plain_text_still_restores_when_edited(run, cli, key, tmp_path, options):
    text = "to: Imke Darrow\nphone: 503-284-7716\n"
    output = run("a.yaml", text, *key, "--vault", "v", *options).stdout
    assert output.startswith("to: [PERSON_")
    (tmp_path / "edited.yaml").write_text(output + "more: 1\n")
    assert cli("restore", "edited.yaml", *key, "--vault", "v").stdout == text + "more: 1\n"


def test_detect_gives_positions_in_the_file(cli, tmp_path):
    text = "a: 1\nmail: 'imke@fernwick.io'\n"
    (tmp_path / "a.yaml").write_text(text)
    found = json.loads(cli("detect", "a.yaml", "--model", "none").stdout)
    assert text[found["start"] : found["end"]] == "imke@fernwick.io"


def test_a_hunk_of_yaml_that_begins_deeper_than_it_ends_is_read_by_its_keys(run):
    patch = "--- a/a.yaml\n+++ b/a.yaml\n@@ -4,2 +4,2 @@\n-    surname: {}\n+    surname: x\n  port: 5432\n"
    patch = patch.replace("surname: x", "size: 3")
    assert run("a.patch", patch.format("Young")).stdout == patch.format('"[PERSON_1]"')


@pytest.mark.parametrize(("column", "second"), [("channel", "[PERSON_2]"), ("patient_id", "[PERSON_1]")])
def test_speakers_stay_apart_in_a_table_unless_its_rows_are_patients(run, column, second):
    rows = [f"2024-03-01 10:00,{name},ok," for name in ("Imke Darrow", "Sean O'Brien", "Imke Darrow")]
    output = run("chat.csv", "\n".join([f"timestamp,author,text,{column}", *rows])).stdout
    assert [line.split(",")[1] for line in output.splitlines()[1:]] == ["[PERSON_1]", second, "[PERSON_1]"]
