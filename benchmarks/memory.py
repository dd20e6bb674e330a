"""Peak memory of `anonymizer run` on each format that is not read line by line, at one size and at ten times it.

python -m benchmarks.memory --megabytes 1
python -m benchmarks.memory --at-limit html

The inputs are dense: short records, each with a name, a number, a date and a phone of its own.
"""

import argparse
import io
import itertools
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from faker import Faker

from anonymizer.formats.markup.xml_scanner import MAX_MARKUP_BYTES
from anonymizer.formats.office.package import MAX_XML_BYTES

Row = dict[str, str]
CAP = 2 << 30
_SAMPLES = Path(__file__).parents[1] / "sample_data"
_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def rows() -> Iterator[Row]:
    faker, draw = Faker("en_US"), random.Random(0)
    faker.seed_instance(0)
    first, last = ([make() for _ in range(2000)] for make in (faker.first_name, faker.last_name))
    for number in itertools.count(4_000_000):
        yield {
            "patient_name": f"{draw.choice(first)} {draw.choice(last)}",
            "mrn": str(number),
            "dob": f"{draw.randrange(1940, 2010)}-{draw.randrange(1, 13):02}-{draw.randrange(1, 29):02}",
            "note": f"Seen today and doing well. Call 415-555-{draw.randrange(10_000):04} with the result.",
        }


def body(size: int, spell: Callable[[Row], str], separator: str = "\n") -> str:
    """Records of just under `size` characters in all."""
    text = io.StringIO()
    for row in rows():
        if text.tell() > size - 100_000 * (size > 20 << 20):
            break
        text.write(separator * bool(text.tell()) + spell(row))
    return text.getvalue()


def cells(template: str, row: Row) -> str:
    return "".join(template.format(name=name, value=value) for name, value in row.items())


def entry(row: Row) -> str:
    patient = {"resourceType": "Patient", "id": row["mrn"], "name": [{"text": row["patient_name"]}]}
    return json.dumps({"resource": patient | {"birthDate": row["dob"]}})


def package(sample: Path, part: str, xml: str) -> bytes:
    with (
        zipfile.ZipFile(sample) as old,
        zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, xml if name == part else old.read(name))
    return data.getvalue()


def word(size: int) -> bytes:
    run = '<w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">{name}: {value} </w:t></w:r>'
    text = body(size, lambda row: f"<w:p>{cells(run, row)}</w:p>", "")
    xml = f"<w:document {_WORD}><w:body>{text}</w:body></w:document>"
    return package(min(_SAMPLES.rglob("*.docx")), "word/document.xml", xml)


def excel(size: int) -> bytes:
    cell = '<c t="inlineStr"><is><t>{%s}</t></is></c>'
    header = f"<row>{cells(cell % 'name', next(rows()))}</row>"
    text = body(size, lambda row: f"<row>{cells(cell % 'value', row)}</row>", "")
    xml = f"<worksheet><sheetData>{header}{text}</sheetData></worksheet>"
    return package(min(_SAMPLES.rglob("*.xlsx")), "xl/worksheets/sheet1.xml", xml)


def page(size: int) -> str:
    return f"<html><table>{body(size, lambda row: '<tr>' + cells('<td><b>{name}</b>: {value}</td>', row))}</table>"


INPUTS: dict[str, Callable[[int], str | bytes]] = {
    "array.json": lambda size: f'{{"data": [{body(size, json.dumps, ",")}]}}',
    "object.json": lambda size: f"{{{body(size, lambda row: json.dumps({row['mrn']: row})[1:-1], ',')}}}",
    "bundle.json": lambda size: f'{{"resourceType": "Bundle", "entry": [{body(size, entry, ",")}]}}',
    "html": page,
    "xml": lambda size: (
        f"<a>{body(size, lambda row: '<b>' + cells('<{name}>{value}</{name}>', row) + '</b>')}</a>"
    ),
    "docx": word,
    "xlsx": excel,
}
LIMITS = {"html": MAX_MARKUP_BYTES, "xml": MAX_MARKUP_BYTES, "docx": MAX_MARKUP_BYTES, "xlsx": MAX_XML_BYTES}


def peak(kind: str, size: int, program: list[str]) -> float:
    """Megabytes, start-up included. The run's address space is capped."""
    with tempfile.TemporaryDirectory() as folder:
        # A process inherits its parent's peak, so another one makes the input.
        path = Path(folder, f"input.{kind}")
        subprocess.run(
            [sys.executable, "-m", __spec__.name, kind, "--write", str(size), str(path)], check=True
        )
        process = subprocess.Popen(
            [*program, "run", str(path), "--model", "none", "--jobs", "1"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status and process.stderr:
            raise SystemExit(process.stderr.read().decode())
    return usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "kinds", nargs="*", metavar="KIND", help=f"of {', '.join(INPUTS)}; all if none is named"
    )
    parser.add_argument("--megabytes", type=float, default=1, help="the smaller size, unpacked")
    parser.add_argument("--at-limit", action="store_true", help="run one input of the largest size allowed")
    parser.add_argument("--program", help="another installation's command, to measure in place of this one")
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        content = INPUTS[options.kinds[0]](int(options.write[0]))
        Path(options.write[1]).write_bytes(content.encode() if isinstance(content, str) else content)
        return
    program = [options.program] if options.program else [sys.executable, "-m", "anonymizer"]
    for kind in options.kinds or (LIMITS if options.at_limit else INPUTS):
        if options.at_limit:
            print(
                f"{kind}: {peak(kind, LIMITS[kind], program):.0f} MB at {LIMITS[kind] >> 20} MB", flush=True
            )
            continue
        size = options.megabytes
        small, large = (peak(kind, int(times * size * (1 << 20)), program) for times in (1, 10))
        print(
            f"{kind}: {small:.0f} MB at {size:g} MB, {large:.0f} MB at {10 * size:g} MB; "
            f"{(large - small) / (9 * size):.1f} MB for each further MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
