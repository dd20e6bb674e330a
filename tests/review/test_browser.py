"""The review page in headless Chromium."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from anonymizer.core.documents import Handled, HandledSegment
from anonymizer.core.spans import Finding
from anonymizer.detect.detector import Detector
from anonymizer.measure.gold import read_gold

NOTE = "😀 Mail help@example.org or\r\nada@example.org. 😀 ask zorblat; zorblat knows prezorblatted. help@example.org"
SELECT = """([value]) => {
    const nodes = document.createTreeWalker(document.getElementById("texts"), NodeFilter.SHOW_TEXT);
    while (!nodes.nextNode().data.includes(value));
    const node = nodes.currentNode, at = node.data.indexOf(value);
    getSelection().setBaseAndExtent(node, at, node, at + value.length);
}"""


@pytest.fixture(scope="module")
def browser(need):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    need(program and importlib.util.find_spec("playwright"), "Chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def review(browser, cli):
    """Opens the page for a text, and fails on any script error, blocked content or further request."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", problems.append)
    page.on("console", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/review.html") or problems.append(request))

    def open_page(text, name="note.txt"):
        Path(name).write_bytes(text.encode())
        assert cli("detect", name, "--model", "none", "--review", "review.html").status == 0
        page.goto(Path("review.html").resolve().as_uri())
        return page

    yield open_page
    page.close()
    assert problems == []


def export(page, kind):
    with page.expect_download() as download:
        page.click(f"#export-{kind}")
    download.value.save_as(path := Path(download.value.suggested_filename))
    return path


def labelled(page):
    documents = read_gold([export(page, "labelled")], str)
    return [(d.text[s.start : s.end], s.label) for d in documents for s in d.spans]


def test_decisions_come_back_as_lists_and_labels(review, cli):
    page = review(NOTE)
    assert page.text_content(".text") == NOTE
    page.click(".text .found >> nth=0")
    page.evaluate(SELECT, [" zorblat"])
    page.select_option("#label", "USERNAME")
    page.click("#mark")
    assert page.text_content("#totals") == "1 finding · 2 rejected · 0 near misses · 2 misses marked"
    assert labelled(page) == [("ada@example.org", "EMAIL_ADDRESS"), *[("zorblat", "USERNAME")] * 2]
    lists = "--allow", export(page, "allow"), "--known", export(page, "known")
    assert cli("evaluate", "labelled.jsonl", "--model", "none", "--min-recall", 1).status == 1
    overall = json.loads(cli("evaluate", "labelled.jsonl", "--model", "none", "--json", *lists).stdout)[
        "overall"
    ]
    assert (overall["recall"]["value"], overall["precision"]["value"]) == (1, 1)


def test_a_value_still_hidden_elsewhere_is_never_allowed(review):
    page = review(NOTE)
    page.uncheck("#everywhere")
    page.press(".text .found >> nth=0", "Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert export(page, "allow").read_text() == "ada@example.org\n"
    assert "1 value left out" in page.text_content("#status")


def test_a_mark_grows_over_a_finding_and_can_be_undone(review):
    page = review("Ring 202-555-0143 now.")
    page.evaluate(SELECT, ["555"])
    page.keyboard.press("m")
    assert labelled(page) == [("202-555-0143", "PERSON")]
    page.click(".text .added")
    assert labelled(page) == [("202-555-0143", "PHONE_NUMBER")]


def test_a_near_miss_is_shown_and_can_be_accepted(review, monkeypatch):
    def doubt_first_word(self, document, memory):
        (segment,), miss = document.segments, Finding(0, 4, "PERSON", 0.1, "model")
        return Handled(document, {segment: HandledSegment(segment, near_misses=(miss,))})

    monkeypatch.setattr(Detector, "scan", doubt_first_word)
    page = review("wren is aware")
    assert labelled(page) == []
    page.click(".text .near")
    assert export(page, "known").read_text() == "wren\n"


def test_markup_in_a_document_stays_text(review):
    markup = "</script><script>alert(1)</script><!--<script><img src=x onerror=alert(2)> $script &amp; \u2028"
    page = review(json.dumps({markup: markup}) + "\n", "notes.jsonl")
    assert page.locator(".text").last.text_content() == markup
    assert page.locator(".field").last.text_content() == markup
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert "Sensitive" in page.text_content("#sensitive")


def test_only_opened_pages_are_exported_as_labels(review):
    page = review('{"body": "mail ada@example.org"}\n' * 250, "notes.jsonl")
    assert len(labelled(page)) == 200
    assert "1 unopened page left out" in page.text_content("#status")
    page.click("#next")
    assert len(labelled(page)) == 250
