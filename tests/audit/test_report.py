import io
import json
import tracemalloc
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest

from anonymizer.audit.entry import EntryWriter, spool
from anonymizer.audit.report import Report
from anonymizer.core.documents import Document, Handled, HandledSegment, Segment
from anonymizer.core.keys import Key
from anonymizer.core.spans import Edit, Finding
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.observers import Place
from anonymizer.engine.outcome import FileOutcome, Summary
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import Source, find_sources
from anonymizer.formats.registry import FORMATS
from anonymizer.policy import Policy

SSN, EMAIL = "219-09-9999", "kim@acme.org"
SCHEMA = json.loads(files("anonymizer").joinpath("data/schemas/report-1.schema.json").read_text())


def closed(schema):
    """The schema with no room for properties that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "required" in schema else {}
    return {name: closed(value) for name, value in schema.items()} | extra


@pytest.fixture
def reports(cli, write, tmp_path):
    write(f"in/{SSN}.txt", f"Her SSN is {SSN}, and mail goes to {EMAIL}.")
    write(f"in/{SSN}/b.jsonl", json.dumps({EMAIL: f"SSN {SSN}"}) + "\n")
    write(f"in/<script>{SSN}.jsonl", json.dumps({"body": f"SSN {SSN}"}) + "\n{broken\n")
    write("in/.git/HEAD", "ref")

    def run(*options):
        both = "--report", "a.json", "--report", "a.html"
        assert cli("run", "in", "-o", "out", "--model", "none", *both, *options).status == 2
        return (tmp_path / "a.json").read_text(), (tmp_path / "a.html").read_text()

    return run


@pytest.mark.parametrize("options", ["", "--key-file project.key --noise tem --epsilon 3", "--on-error skip"])
def test_the_report_follows_its_schema(reports, key, options):
    jsonschema.validate(json.loads(reports(*options.split())[0]), closed(SCHEMA))


@pytest.mark.parametrize("options", ["", "--show-values", "--show-values --field body"])
def test_no_original_value_reaches_a_report(reports, options):
    for report in reports(*options.split()):
        assert SSN not in report and EMAIL not in report


def test_positions_are_those_of_the_output_and_a_failed_file_has_none(reports, tmp_path):
    entries = json.loads(reports()[0])["files"]
    (failed,) = (entry for entry in entries if entry["status"] == "failed")
    assert failed["replacements"] == [] and failed["counts"] == {}
    (note,) = (entry for entry in entries if entry["format"] == "text")
    output = (tmp_path / "out" / note["output"]).read_text()
    tags = [output[item["output_start"] : item["output_end"]] for item in note["replacements"]]
    assert tags == ["[US_SSN_1]", "[EMAIL_ADDRESS_1]"]


def test_the_page_tells_the_whole_run_and_stands_alone(reports):
    page = reports("--noise", "tem", "--epsilon", "3")[1]
    for expected in (
        "Incomplete",
        "Social Security numbers",
        "not valid JSON",
        "redrawn at random",
        "cannot promise",
    ):
        assert expected in page
    assert "&lt;script&gt;" in page
    assert not any(part in page for part in ("<script", "href=", "src=", "url(", "line 2", "output_start"))


def add_entry(report, writer, outcome):
    with spool() as entry:
        writer.finish(outcome, entry)
        entry.seek(0)
        report.append(entry)


def test_the_page_stays_small_for_10000_files(tmp_path):
    pipeline = Pipeline(Policy(models=("none",)))
    writer = EntryWriter(NameScanner(pipeline))
    with Report(pipeline, [tmp_path / "a.html"]) as report:
        for n in range(10_000):
            add_entry(report, writer, FileOutcome(f"{n}.txt", "failed", f"line {n}: not valid JSON"))
        report.finish(Summary())
    page = (tmp_path / "a.html").read_text()
    assert len(page) < 20_000 and "10,000 paths" in page and "and 9,800 more" in page


def test_entries_made_elsewhere_give_a_valid_manifest(check, write, key):
    for name in "ab":
        write(f"in/{name}.txt", f"Mail {name}{EMAIL}.")
    pipeline = Pipeline(Policy(models=("none",), mode="surrogate"), Key.read(Path("project.key")))
    writer, entries = EntryWriter(NameScanner(pipeline)), io.BytesIO()
    for source in find_sources([Path("in")]):
        job = FileJob(pipeline.rewrite, [writer], NameScanner(pipeline), source)
        job.outcome.output = source.path.name
        writer.finish(job.run(lambda job=job: write(f"out/{job.name}", "").open("wb")), entries)
    writer.close()
    entries.seek(0)
    with Report(pipeline, [Path("audit.json")]) as report:
        assert [report.append(entries).counts for _ in "ab"] == [{"EMAIL_ADDRESS": 1}] * 2
        report.finish(Summary())
    assert check("out", "--manifest", "audit.json", *key).status == 0


def test_findings_are_not_held_in_memory(tmp_path):
    pipeline = Pipeline(Policy(models=("none",)))
    writer = EntryWriter(NameScanner(pipeline))
    place = Place(Source(Path("a"), ("a",)), "a", "a", FORMATS["text"], "text")
    edit = Edit(0, 1, "[ID_1]", 0, Finding(0, 1, "ID", 1.0, "r" * 2000), "tag")
    with Report(pipeline, [tmp_path / "a.json"]) as report:
        tracemalloc.start()
        for record in range(5000):
            cell = Segment("7", record)
            writer.observe(place, Handled(Document([cell]), {cell: HandledSegment(cell, edits=(edit,))}))
        add_entry(report, writer, FileOutcome("a"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        report.finish(Summary())
    assert peak < 4e6 < 10e6 < (tmp_path / "a.json").stat().st_size


def test_an_unknown_kind_of_report_is_refused(cli, tmp_path):
    result = cli("run", "--model", "none", "--report", "audit.pdf", stdin="text")
    assert result.status == 2 and ".json or .html" in result.stderr and not list(tmp_path.iterdir())
