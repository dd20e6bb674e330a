import json
from pathlib import Path

import pytest

from anonymizer.core.errors import AnonymizerError
from anonymizer.measure.gold import read_gold

SAMPLES = Path(__file__).parents[2] / "sample_data" / "gold"
TEXT = "Zoë 😀 Quill\nleft Oslo."
MENTIONS = [("Quill", "PERSON"), ("Oslo", "LOCATION")]
XML = f"<d><TEXT><![CDATA[{TEXT}]]></TEXT>\n<TAGS>\n%s\n</TAGS></d>"


def line(*spans, **more):
    return (
        json.dumps(
            {
                "text": TEXT,
                "spans": [dict(zip(("start", "end", "label", "optional"), s, strict=False)) for s in spans],
            }
            | more
        )
        + "\n"
    )


FORMATS = {
    "jsonl": {"a.jsonl": "\n" + line((17.0, 21, "city"), (6, 11, "PER"))},
    "brat": {
        "a.txt": TEXT,
        "a.ann": "T1\tPerson 6 11\tQuill\nR1\tFrom Arg1:T1 Arg2:T2\nT2\tGPE 17 21\tOslo\n#1\tAnnotatorNotes T1\tx\n",
        "annotation.conf": "[entities]",
    },
    "i2b2": {
        "a.xml": XML
        % '<NAME start="6" end="11" text="Quill" TYPE="PATIENT"/><LOCATION start="17" end="21" text="Oslo"/>'
    },
    "inline": {
        "a.xml": '<R><RECORD><TEXT>&amp; <PHI TYPE="DOCTOR">Quill</PHI> <PHI TYPE="CITY">Oslo</PHI></TEXT></RECORD></R>'
    },
    "conll": {
        "a.conll": "-DOCSTART- -X- O O\n\nQuill NNP B-NP I-PER\nleft VBD B-VP O\nOslo NNP B-NP I-LOC\n"
    },
    "numbered": {"train.txt": "# text = x\n1\tQuill\tS-PER\t-\n2\t#\tO\t-\n3\tOslo\tU-LOC\t-\n"},
}


@pytest.fixture
def read(tmp_path):
    def read_files(files, encoding="utf-8", newline="\n", **options):
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding=encoding, newline=newline)
        return read_gold([tmp_path], lambda path: Path(path).name, **options)

    return read_files


def mentions(documents):
    return [(d.text[s.start : s.end], s.label) for d in documents for s in d.spans]


@pytest.mark.parametrize("saved", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_mentions_however_it_was_saved(read, format, saved):
    assert mentions(read(FORMATS[format], *saved)) == MENTIONS


def test_xml_offsets_may_count_windows_line_ends(read):
    files = {"a.xml": XML % '<LOCATION start="18" end="22" text="Oslo"/>'}
    assert mentions(read(files, newline="\r\n")) == [("Oslo", "LOCATION")]


def test_brat_fragments_are_mentions(read):
    files = {"a.txt": TEXT, "a.ann": "T1\tPER 0 3;6 11\tZoë Quill\n"}
    assert mentions(read(files)) == [("Zoë", "PERSON"), ("Quill", "PERSON")]


def test_conll_joins_tokens_and_keeps_neighbouring_names_apart(read):
    first, second = read({"a.iob": "Ann B-PER\nLee I-PER\nBo B-PER\n's O\n. O\n\nCy I-PER\n"})
    assert (first.text, first.judge) == ("Ann Lee Bo's.", "names")
    assert [value for value, _ in mentions([first, second])] == ["Ann Lee", "Bo", "Cy"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.jsonl": line() + line((6, 99, "PER"))}, "a.jsonl, line 2: the span 6-99 is empty or outside"),
        ({"a.jsonl": line((-1, 3, "PER"))}, "line 1: the span -1-3"),
        ({"a.jsonl": line((3, 4, "PER"))}, "only white space"),
        ({"a.jsonl": line(("6", 11, "PER"))}, "whole numbers"),
        ({"a.jsonl": line((6, 11, ""))}, "needs a label"),
        ({"a.jsonl": line((6, 11, "PER", "no"))}, "true or false"),
        ({"a.jsonl": line((0, 11, "PER"), (6, 16, "PER"))}, "line 1: the span 6-16 overlaps 0-11"),
        ({"a.jsonl": line(judge=["Quill"])}, '"judge" must be'),
        ({"a.jsonl": line() + '{"text": "Quill'}, "line 2: not valid JSON"),
        ({"a.jsonl": "[" * 100_000}, "line 1: not valid JSON"),
        ({"a.jsonl": '{"text": "Quill"}'}, '"spans" list'),
        ({"a.txt": TEXT, "a.ann": "T1\tPER 6 11\tQuill\nT2\tLOC 16 20\tOslo"}, "a.ann, line 2: the text at"),
        ({"a.txt": TEXT, "a.ann": "Quill 6 11"}, "a.ann, line 1: not a brat"),
        ({"a.ann": "T1\tPER 6 11\tQuill"}, "a.ann: brat needs"),
        ({"a.txt": TEXT}, "a.txt, line 1: unknown format"),
        ({"a.xml": XML % '<NAME start="5" end="10" text="Quill"/>'}, "a.xml, line 4: the text at"),
        ({"a.xml": XML % "<NAME"}, "line 5: not well-formed"),
        ({"a.xml": "<note><text>Quill</text></note>"}, "not i2b2-style"),
        ({"a.xml": '<!DOCTYPE d [<!ENTITY a "Quill">]>' + XML % ""}, "entities are not read"),
        ({"a.conll": "a B-NP O\nb B-NP O\nQuill B-NP PER\n"}, "line 3: column 3 needs a tag"),
        ({"a.jsonl": ""}, "no labelled document"),
    ],
)
def test_a_fault_is_named_by_file_and_line_without_content(read, files, message):
    with pytest.raises(AnonymizerError) as error:
        read(files)
    assert message in str(error.value)
    assert "Quill" not in str(error.value)


def test_overlaps_pass_where_allowed_or_optional(read):
    assert len(mentions(read({"a.jsonl": line((0, 11, "PER"), (6, 11, "PER"))}, allow_overlaps=True))) == 2
    assert len(mentions(read({"a.jsonl": line((0, 11, "PER", True), (6, 11, "PER"))}))) == 2


def test_the_samples_cover_all_four_formats():
    documents = read_gold([SAMPLES], str)
    assert {Path(document.source).suffix for document in documents} == {".jsonl", ".ann", ".xml", ".conll"}
    assert "Oyelaran" not in repr(documents)
