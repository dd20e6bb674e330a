"""What holds over a whole document: its line ends, its labels, and its way of writing dates."""

import re

import pytest

from anonymizer import Anonymizer
from anonymizer.core.spans import Finding
from anonymizer.detect.entities import Entities
from anonymizer.detect.filters import is_dropped
from anonymizer.detect.refine import refine
from anonymizer.detect.text import Text

RULES_ONLY = Anonymizer(models=["none"])


def unmarked(marked):
    return re.sub("[«»]", "", marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Ring «(212)»\n«555-0171» on «4 June»\r\n«2020».",
        "> call «212-555»-\n> «0171»",
        "Seen by Dr. «Krish»-\n«nan» at a well-\nknown place.",
        "«Oct 11» 08:00:01 gw queue 14\n«Oct 11» 08:00:02 gw idle",
        "born «O7/l2/l984», acct «9O4l 5512», but O2 2l and I10-I15",
        "ToMrs«Lindqvist» and «AliceThornton»hasleft on«June9» in getJuneTotal",
        "Email«ana.voss@example.org» or «contactus.now@example.org»",
    ],
)
def test_the_rules_hide_what_is_marked(marked):
    text = unmarked(marked)
    assert [text[f.start : f.end] for f in RULES_ONLY.detect(text)] == re.findall("«([^»]*)»", marked)


@pytest.mark.parametrize(
    ("marked", "is_date"),
    [
        ("Rash ~«2/12», itchy.", False),
        ("Recheck 6/52. Cream twice a day, «5/7».", False),
        ("Admitted 5/3, scan «5/7», home 5/19.", True),
        ("Admitted 2/19. Last «2/12» before that.", True),
        ("Rebooked for «3/12».", True),
        ("Recheck 6/52. Seen on «3/12».", True),
        ("Recheck 6/52. Scan «03/12».", True),
        ("Grip «4/5» today.", False),
        ("In 4/17, fell «4/5» at home.", True),
    ],
)
def test_a_pair_is_judged_by_its_neighbours_and_its_document(marked, is_date):
    found = Finding(marked.index("«"), marked.index("»") - 1, "DATE_TIME", 0.7, "model")
    assert is_dropped(Text(unmarked(marked)), found) != is_date


@pytest.mark.parametrize(
    ("label", "marked", "hidden"),
    [
        ("PERSON", "Seen: Sharp, «Miriam»; next", ["Sharp, Miriam"]),
        ("PERSON", "Fine, «Miriam», go ahead.", ["Miriam"]),
        ("ADDRESS", "at «Mill Lane» 14b, upstairs", ["Mill Lane 14b"]),
        ("ADDRESS", "at 1952 «Mill Lane» today", ["1952 Mill Lane"]),
        ("ADDRESS", "at «Mill Lane» 3 times", ["Mill Lane"]),
        ("ORGANIZATION", "at «Orlane and banks» here", ["Orlane"]),
        ("PERSON", "Yours,\n«R. Quill»/mkp\n", ["R. Quill", "mkp"]),
        ("LOCATION", "to «Graz», Austria, 8010.", ["Graz", "8010"]),
        ("LOCATION", "in «Graz», Austria 2010.", ["Graz"]),
    ],
)
def test_a_models_finding_takes_in_the_rest_of_its_value(label, marked, hidden):
    text, found = unmarked(marked), Finding(marked.index("«"), marked.index("»") - 1, label, 0.9, "model")
    assert [text[f.start : f.end] for f in refine(Text(text), [found], bytearray(len(text)))] == hidden


def test_one_value_keeps_one_label_from_block_to_block():
    def mention(label, score, value="Arden"):
        return Finding(0, 5, label, score, "model"), value

    entities = Entities()
    first = [mention("PERSON", 0.5), mention("LOCATION", 0.9, "ARDEN"), mention("PERSON", 0.9, "Quill")]
    assert entities.labelled_alike(first) == ["LOCATION", "LOCATION", "PERSON"]
    assert entities.labelled_alike([mention("PERSON", 1.0)]) == ["LOCATION"]


@pytest.fixture
def shifted(cli, tmp_path):
    cli("keygen", "key")
    return lambda text: (
        cli("run", "--model", "none", "--mode", "surrogate", "--key-file", "key", stdin=text).stdout
    )


def test_a_lone_day_moves_with_its_month(shifted):
    days = re.findall(r"\d+\w\w", shifted("From June 9th to June 20th. I leave on the 9th."))
    assert len(days) == 3
    assert days[0] == days[2]


def test_only_the_birth_date_of_an_old_person_is_tagged(shifted):
    assert shifted("DOB 02/03/1930\nSeen 04/15/2023, aged 93.").count("[DATE_TIME") == 1


def test_a_wrapped_date_keeps_its_line_end_whether_shifted_or_tagged(shifted):
    assert shifted("Seen 4 June\n2020. Born 4 June\n1901.").count("\n") == 2


def test_a_doubtful_finding_can_get_a_tag_in_place_of_a_surrogate(cli, tmp_path):
    (tmp_path / "gaps.toml").write_text('mode = "surrogate"\nmodels = ["none"]\nsurrogate_threshold = 0.8\n')
    cli("keygen", "key")
    output = cli("run", "--policy", "gaps.toml", "--key-file", "key", stdin="On 3/16, ann@quill.org").stdout
    assert re.fullmatch(r"On \[DATE_TIME_1], (?!ann@quill)\S+@\S+", output)
