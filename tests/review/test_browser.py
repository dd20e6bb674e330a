"""The review page in headless browsers. Each review ends with a run, whose output must be what the page showed."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from anonymizer.core.spans import Finding
from anonymizer.detect.detector import Detector
from anonymizer.measure.gold import read_gold
from tests.review.browsers import Chromium, Firefox, eventually

NOTE = "😀 Mail help@example.org or\r\nada@example.org. 😀 ask zorblat; zorblat knows prezorblatted. help@example.org"
PROGRAMS = {Chromium: ("chromium", "chromium-browser", "google-chrome"), Firefox: ("firefox-esr", "firefox")}
EDGES = """(value => {
    const nodes = document.createTreeWalker(document.getElementById("texts"), NodeFilter.SHOW_TEXT);
    while (!nodes.nextNode().data.includes(value));
    const node = nodes.currentNode, at = node.data.indexOf(value), range = new Range();
    node.parentElement.scrollIntoView({block: "center"});
    range.setStart(node, at);
    range.setEnd(node, at + value.length);
    const box = range.getBoundingClientRect(), y = box.top + box.height / 2;
    return [[box.left + 1, y], [box.right - 1, y]];
})"""
POINT = """(selector => {
    const element = document.querySelector(selector);
    element.scrollIntoView({block: "center"});
    const box = element.getClientRects()[0];
    return [box.left + 6, box.top + box.height / 2];
})"""
SHOWN = """[...document.querySelectorAll(".text")].map(
    text => [...text.childNodes].map(node => node.dataset?.becomes || node.textContent).join(""))"""


class Review:
    """What a reviewer does."""

    def __init__(self, browser, cli):
        self.browser, self.cli, self.press, self.js = browser, cli, browser.press, browser.js

    def open(self, text, name="note.txt", *options):
        self.input = name, "--model", "none", *options
        Path(name).write_bytes(text.encode())
        assert self.cli("detect", *self.input, "--review", "review.html", "--overwrite").status == 0
        self.browser.visit(Path("review.html").resolve().as_uri())

    def text(self, selector):
        return self.js(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent).join('|')")

    def click(self, selector):
        self.browser.click_at(self.js(f"{POINT}({selector!r})"))

    def edges(self, value):
        return self.js(f"{EDGES}({json.dumps(value)})")

    def select(self, value):
        self.browser.drag(*self.edges(value))

    def export(self, kind, name):
        self.browser.download(lambda: self.click(f"#export-{kind}"), name)
        return Path(name).read_text(encoding="utf-8")

    def labelled(self):
        self.export("labelled", "labelled.jsonl")
        documents = read_gold([Path("labelled.jsonl")], str)
        return [(d.text[s.start : s.end], s.label) for d in documents for s in d.spans]

    def save(self):
        self.browser.download(lambda: self.press("s"), "decisions.json")

    def load(self, path, answer):
        self.browser.upload("#file", path)
        eventually(lambda: answer in self.text("#status"))

    def run(self):
        self.save()
        result = self.cli("run", *self.input, "--decisions", "decisions.json")
        assert result.status == 0 and "did not show" not in result.stderr
        return result.stdout

    def run_as_shown(self):
        output = self.run()
        assert [output] == self.js(SHOWN)
        return output


@pytest.fixture(scope="module", params=PROGRAMS, ids=lambda kind: kind.__name__)
def browser(request, need, tmp_path_factory):
    program = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    need(program and importlib.util.find_spec("playwright"), f"{request.param.__name__} and playwright")
    with request.param.start(program, tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture
def page(browser, cli):
    yield Review(browser, cli)
    problems, browser.problems[:] = list(browser.problems), []
    assert problems == []


@pytest.fixture
def doubting(monkeypatch):
    """A detector with doubts about a text's first word."""
    scan = Detector.scan

    def doubt(self, document, memory):
        handled = scan(self, document, memory)
        for segment, result in handled.results.items():
            handled.results[segment] = result._replace(near_misses=(Finding(0, 4, "PERSON", 0.1, "model"),))
        return handled

    monkeypatch.setattr(Detector, "scan", doubt)


def test_decisions_outlast_an_export_and_a_reload_and_reach_the_run(page, cli):
    page.open(NOTE)
    assert page.text(".text") == NOTE
    page.click(".text .found")
    page.select("zorbla")
    page.press("m")
    assert page.text("#totals") == "1 finding · 2 rejected · 0 near misses · 2 misses marked"
    expected = NOTE.replace("ada@example.org", "[EMAIL_ADDRESS_1]").replace(" zorblat", " [PERSON_1]")
    assert page.run_as_shown() == expected
    assert not page.browser.reload_warns()

    Path("other.json").write_text('{"anonymizer_decisions": 1, "marked": [], "texts": {"a.0": {}}}')
    page.load("other.json", "for other texts")
    page.load("note.txt", "damaged")
    page.load("decisions.json", "Loaded")
    assert page.js(SHOWN) == [expected] and page.text("#done") == "4 of 5 checked"
    assert page.labelled() == [("ada@example.org", "EMAIL_ADDRESS"), *[("zorblat", "PERSON")] * 2]
    page.click(".text .found.on")
    assert page.export("allow", "allow.txt") == "help@example.org\nada@example.org\n"
    assert page.browser.reload_warns()


def test_dragging_or_double_clicking_a_finding_relabels_it_with_the_chosen_label(page, cli):
    page.open("Ring 202-555-0143 or ada@example.org, ask zorblat. Again: 202-555-0143.")
    page.browser.click_at(page.edges("example")[0], times=2)
    page.click("h1")
    page.select("202-555-0143")
    assert "0 rejected" in page.text("#totals")
    page.press("l", "u", "m")
    page.select("zorblat")
    page.click("#label")
    page.press("Escape", "m")
    assert page.export("known", "known.txt") == "202-555-0143\tURL\nzorblat\tURL\n"
    expected = "Ring [URL_1] or [EMAIL_ADDRESS_1], ask [URL_2]. Again: [URL_1]."
    assert page.run_as_shown() == cli("run", *page.input, "--known", "known.txt").stdout == expected


def test_a_rejected_finding_keeps_a_mark_inside_it(page, cli):
    page.open("She lives at 218 Alder Street now.")
    page.click(".text .found")
    page.select("Alder")
    page.click("#mark")
    assert page.export("allow", "allow.txt") == "218 Alder Street\n"
    page.export("known", "known.txt")
    by_lists = cli("run", *page.input, "--allow", "allow.txt", "--known", "known.txt").stdout
    assert page.run_as_shown() == by_lists == "She lives at 218 [PERSON_1] Street now."


def test_a_mark_grows_over_a_finding_and_can_be_taken_back(page):
    page.open("Ring 202-555-0143 now.")
    page.select("555")
    page.press("m")
    assert page.js(SHOWN) == ["Ring [PERSON_1] now."]
    page.press("x")
    assert page.js(SHOWN) == ["Ring [PHONE_NUMBER_1] now."]
    page.press("u")
    assert page.run_as_shown() == "Ring [PERSON_1] now."


def test_a_near_miss_is_hidden_wherever_it_stands(page, doubting):
    page.open("wren is aware. Tell wren, not the wrens.")
    page.click(".text .near")
    assert page.labelled() == [("wren", "PERSON")] * 2
    assert page.run_as_shown() == "[PERSON_1] is aware. Tell [PERSON_1], not the wrens."


def test_a_mark_reaches_capitals_and_wrapped_lines_but_no_common_word_or_decimal(page):
    page.open("Troponin rose. TROPONIN, troponin. Bed 103, pulse 103.5, by Zor Blat and Zor\nBlat.")
    for selection in "103", "Zor Blat", "Troponi":
        page.select(selection)
        page.press("m")
    assert "1 mention in lower case kept" in page.text("#status")
    assert page.run_as_shown() == (
        "[PERSON_1] rose. [PERSON_1], troponin. Bed [PERSON_2], pulse 103.5, by [PERSON_3] and [PERSON_4]\n[PERSON_5]."
    )


def test_a_review_goes_on_where_it_stopped_and_its_marks_reach_new_texts(page):
    rows = "".join(f'{{"body": "ask zorblat or p{n}@example.org please"}}\n' for n in range(3))
    page.open(rows, "notes.jsonl")
    page.select("zorblat")
    page.press("m")
    page.browser.click_at(page.edges("please")[0])
    page.press("j", "j")
    assert page.text(":focus") == "p1@example.org"
    page.press("v", "v")
    assert page.text(":focus") == "p1@example.org"
    page.save()
    page.open(rows + '{"body": "and zorblat again"}\n', "notes.jsonl")
    page.load("decisions.json", "New or changed since: 1")
    assert page.text(":focus") == "p1@example.org"
    page.press("a")
    assert page.text("#done").startswith("7 of 7")
    assert [json.loads(line)["body"] for line in page.run().splitlines()] == page.js(SHOWN)
    assert page.js(SHOWN)[-1] == "and [PERSON_1] again"


def test_a_click_on_a_row_decides_nothing_and_its_example_can_be_marked(page):
    page.open("It was a long and quiet night on the ward, and then zorblat wrote to ada@example.org.")
    page.press("v")
    page.click(".facts")
    page.select("zorbla")
    page.press("m")
    assert page.text(".value .span") == "ada@example.org|zorblat" and "0 rejected" in page.text("#totals")
    page.press("v")
    assert page.run_as_shown().endswith("then [PERSON_1] wrote to [EMAIL_ADDRESS_1].")


def test_a_date_that_cannot_hold_a_tag_is_shown_as_what_it_becomes(page):
    page.open('{"resourceType": "Patient", "birthDate": "1980-05-06"}', "patient.json")
    assert "(cut to the year)" in page.js(SHOWN) and '"birthDate": "1980"' in page.run()


def test_one_mention_can_be_decided_alone(page):
    page.open(NOTE, "note.txt", "--mode", "mask")
    page.click("#everywhere")
    page.press("j", "Enter", "Tab", "Space")
    assert page.export("allow", "allow.txt") == "ada@example.org\n"
    assert "1 value left out" in page.text("#status")
    assert page.run_as_shown().count("help@example.org") == 1


def test_a_table_is_reviewed_by_value_with_the_keys(page):
    rows = [f"{'ada' if n % 5 else 'bo'}@example.org,{n}.5" for n in range(210)]
    page.open("\n".join(["email,weight_kg", *rows, ""]), "visits.csv")
    assert page.text("#kept li").startswith("weight_kg: numbers kept")
    page.press("v")
    assert page.text(".value .span") == "ada@example.org|bo@example.org"
    assert page.text(".becomes") == "→ [EMAIL_ADDRESS_1]|→ [EMAIL_ADDRESS_1]"
    page.press("j", "j")
    assert page.text("#done") == "168 of 210 checked · not saved"
    page.press("x")
    assert page.text(":focus .facts").startswith("42 mentions") and page.text(":focus .becomes") == "kept"
    page.press("v")
    page.labelled()
    assert "unopened page" in page.text("#status")
    page.press("n")
    assert page.text("#position").startswith("Page 2")
    kept = (row.replace("ada@example.org", "[EMAIL_ADDRESS_1]") for row in rows)
    assert page.run().splitlines()[1:] == list(kept)


def test_doubtful_values_come_first(page, doubting):
    page.open("wren wrote to ada@example.org and ada@example.org.")
    page.press("v", "j", "x")
    assert page.text(".value .span") == "wren|ada@example.org" and page.text(":focus .span") == "wren"
    page.press("v")
    assert page.run_as_shown().startswith("[PERSON_1] wrote")


@pytest.mark.parametrize("size", [(640, 360), (960, 540)], ids=["laptop", "desktop"])
def test_the_header_never_covers_the_focus_at_twice_the_size(page, size):
    page.open("".join(f"Mail p{n}@example.org.\n\n\n" for n in range(12)))
    page.browser.resize(*size)
    is_seen = "(box => document.elementFromPoint(box.left + 4, box.top + 4) === document.activeElement)"
    page.press(*"j" * 12)
    for key in "kkkkk":
        page.press(key)
        assert page.js(f"{is_seen}(document.activeElement.getClientRects()[0])")
    assert page.js(
        "['mark', 'done'].every(id => (box => box.top >= 0 && box.bottom <= innerHeight)"
        "(document.getElementById(id).getBoundingClientRect()))"
    )
    page.browser.resize(1280, 720)


def test_a_telling_sentence_is_shown_with_its_kind(page):
    telling = "She was diagnosed with breast cancer and lost her job as a teacher."
    page.open(f"Press the button to go on. {telling}")
    assert page.text(".telling li").endswith(f": {telling}") and "health" in page.text(".telling b")
    assert "button" not in page.text(".telling")


def test_markup_in_a_document_stays_text(page):
    markup = "</script <!--<script <img src=x onerror=alert(2) $script \u2028 end"
    page.open(json.dumps({markup: markup}) + "\n", "notes.jsonl")
    assert page.text(".field").endswith(markup) and "onerror=alert(2)" in page.text(".text")
    assert page.js("[document.images.length, document.scripts.length]") == [0, 2]
    assert "Sensitive" in page.text("#sensitive")
