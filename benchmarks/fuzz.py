"""Mutates the sample files and checks and rewrites each mutant, under a cap on time and memory.

A refusal is fine. A fault is any other exception, a hang, a blow-up, or an output that cannot be read again.
The same arguments give the same mutants. The sample pages are left out unless --only names them, since OCR is
slow; those of `page_mutants` need none.

python -m benchmarks.fuzz [--rounds 200] [--seed 0] [--only GLOB] [--keep FOLDER]
"""

import argparse
import contextlib
import copy
import gzip
import html
import io
import json
import random
import re
import resource
import signal
import sys
import traceback
import zipfile
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, Any

from anonymizer.core.errors import DetectorError, InputError
from anonymizer.engine.file_job import FileJob
from anonymizer.engine.names import NameScanner
from anonymizer.engine.output import DigestingSink
from anonymizer.engine.pipeline import Pipeline
from anonymizer.engine.sources import Source
from anonymizer.policy import Policy
from benchmarks.page_mutants import mutated_page, page_seeds

SAMPLES = Path(__file__).parents[1] / "sample_data"
CPU_SECONDS, MEMORY_GROWTH, ADDRESS_SPACE = 5, 200 << 20, 4 << 30
_NEED_OCR = ("letter.pdf", "scan.png")
_PAGE_STARTS = (b"%PDF", b"\x89PNG", b"\xff\xd8", b"II*")
_LONGEST_RUN = 40_000
_TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_VALUE = re.compile(rb'"[^"\n]*"|(?<=>)[^<]+|(?<=: )[^\r\n]+|(?<=[|,^])[^|,^\r\n]*|\d+')
_XML_VALUE = re.compile(rb'(?<==")(?!http://)[^"]*|(?<=>)[^<]+(?=</)')
_AWKWARD = [
    *rb'" \' , ; | ^ ~ \ & < > </ /> = : @ % { } [ ] ( ) [] {} "" null true 0 -1 1e999 [[]] [null]'.split(),
    *rb"<!-- --> <![CDATA[ ]]> <? <!DOCTYPE &#0; &#xD800; &#99999999999; &amp; <script> <a <p> <td>".split(),
    *rb"\ud800 \u0000 \X00\ \.br\ =?utf-8?b? =?x?q?=FF?= ?= =FF -- %ff 0000-00-00 9999-12-31 XFD9999999".split(),
    *(b"", b"\0", b"\r", b"\n", b"\r\n\r\n", b"\t", b" ", b"\xff", b"\nFrom ", b"9" * 5000),
    *(character.encode() for character in "é²İ٣\u0301\u2028\ufeff😀"),
]


class _OutOfTime(BaseException):
    """Not an `Exception`, which a format might turn into a refusal."""


def _zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def seeds() -> Iterator[tuple[str, bytes]]:
    files = {
        path.name: path.read_bytes()
        for folder in ("notes", "records", "documents")
        for path in sorted((SAMPLES / folder).iterdir())
        if path.is_file()
    }
    yield from files.items()
    yield "visits.csv.gz", gzip.compress(files["visits.csv"], mtime=0)
    yield "both.zip", _zipped({name: files[name] for name in ("visits.csv", "refill.eml")})
    yield from page_seeds()


def _reshaped(root: Any, generator: random.Random) -> Any:
    """Valid JSON with one value out of place, which gets past the syntax check to the readers behind it."""
    places: list[tuple[Any, Any]] = []
    pending = [top := [root]]
    while pending:
        parent = pending.pop()
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            places.append((parent, key))
            if isinstance(parent[key], dict | list):
                pending.append(parent[key])
    (parent, key), (other, other_key) = generator.choice(places), generator.choice(places)
    text = generator.choice(_AWKWARD).decode(errors="surrogateescape")
    old, borrowed = parent[key], copy.deepcopy(other[other_key])
    parent[key] = generator.choice(
        [
            None,
            True,
            -1,
            5520917,
            1e30,
            [],
            {},
            [old],
            {text: old},
            borrowed,
            text,
            f"{old}{text}",
            text * 4000,
        ]
    )
    return top[0]


def _mutated_within(data: bytes, generator: random.Random) -> bytes:
    """Changes a value and keeps the syntax of JSON or XML. Raises ValueError for other files."""
    if data.startswith(b"<") and (values := list(_XML_VALUE.finditer(data))):
        for value in sorted(generator.sample(values, min(2, len(values))), key=re.Match.start, reverse=True):
            awkward = generator.choice(_AWKWARD) * generator.choice([1, 1, 1, 1000])
            escaped = html.escape(awkward[:_LONGEST_RUN].decode(errors="ignore")).encode()
            new = generator.choice([escaped, value[0] + escaped, generator.choice(values)[0]])
            data = data[: value.start()] + new + data[value.end() :]
        return data
    records = (
        [data] if data.count(b"\n") > 1 and not data.split(b"\n")[0].endswith(b"}") else data.splitlines()
    )
    return "\n".join(json.dumps(_reshaped(json.loads(record), generator)) for record in records).encode()


def _mutated_once(data: bytes, generator: random.Random) -> bytes:
    kind = generator.choice(["value", "value", "insert", "token", "flip", "cut", "copy", "repeat", "end"])
    spans = [match.span() for match in (_VALUE if kind == "value" else _TOKEN).finditer(data)] or [(0, 0)]
    index = generator.randrange(len(spans))
    start, end = spans[index]
    stretch_end = spans[min(len(spans) - 1, index + generator.randrange(20))][1]
    awkward = generator.choice(_AWKWARD)
    if kind == "value":
        new = generator.choice([awkward, b'"%s"' % awkward, data[slice(*generator.choice(spans))]])
    elif kind in ("insert", "token"):
        new, end = awkward, start if kind == "insert" else end
    elif kind == "flip":
        new, end = generator.randbytes(1), start + 1
    elif kind in ("cut", "end"):
        new, end = b"", stretch_end if kind == "cut" else len(data)
    elif kind == "copy":
        new, start = data[start:stretch_end], generator.choice(spans)[0]
        end = start
    else:
        unit = generator.choice([awkward, data[start:stretch_end]]) or b"a"
        new, end = unit * (generator.choice([50, 500, _LONGEST_RUN]) // len(unit) + 1), start
    return data[:start] + new + data[end:]


def mutated(data: bytes, generator: random.Random) -> bytes:
    """An archive mostly has one member changed, since its checksums would stop any other mutant at the door."""
    if data.startswith(_PAGE_STARTS):
        return mutated_page(data, generator, _mutated_once)
    if data.startswith(b"PK") and generator.random() < 0.85:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = generator.choice(list(members))
        return _zipped(members | {name: mutated(members[name], generator)})
    if data.startswith(b"\x1f\x8b") and generator.random() < 0.5:
        return gzip.compress(mutated(gzip.decompress(data), generator), mtime=0)
    if generator.random() < 0.6:
        with contextlib.suppress(ValueError):
            return _mutated_within(data, generator)
    for _ in range(generator.choice([1, 1, 2, 4])):
        data = _mutated_once(data, generator)
    return data


def _read(names: NameScanner, name: str, data: bytes, sink: IO[bytes] | None) -> None:
    """As `run`, but no exception is turned into a message."""
    handler = names.pipeline.rewrite if sink else names.pipeline.detect
    job = FileJob(handler, [], names, Source(Path(name), (name,)))
    job.process(io.BufferedReader(io.BytesIO(data)), sink and DigestingSink(sink))  # type: ignore[arg-type]


def _rewritten(names: NameScanner, name: str, data: bytes) -> bytes:
    _read(names, name, data, output := io.BytesIO())
    return output.getvalue()


def _check(names: NameScanner, name: str, data: bytes) -> None:
    """`check` reads parts of a file that `run` only drops."""
    try:
        _read(names, name, data, None)
    except DetectorError:
        raise
    except InputError:
        pass


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _place(error: BaseException) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if "anonymizer" in Path(frame.filename).parts
    ]
    return f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "?"


def verdict(names: NameScanner, name: str, data: bytes) -> str:
    """Gives "written", "refused", or a fault."""
    peak, output = _peak_bytes(), None
    signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        _check(names, name, data)
        output = _rewritten(names, name, data)
        _rewritten(names, name, output)
        result = "written"
    except DetectorError as error:
        result = f"a detector failed at {_place(error.__context__ or error)}"
    except InputError as error:
        result = "refused" if output is None else f"its output is refused at {_place(error)}"
    except (Exception, _OutOfTime) as error:
        result = f"{type(error).__name__} at {_place(error)}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "memory blew up" if _peak_bytes() - peak > MEMORY_GROWTH else result


def _stop(*_: object) -> None:
    raise _OutOfTime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="mutants of each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", help="a glob for the names of the files")
    parser.add_argument("--keep", type=Path, help="a folder for the first mutant that shows each fault")
    arguments = parser.parse_args()
    with contextlib.suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    scanners = [NameScanner(Pipeline(Policy(models=("none",), mode=mode))) for mode in ("tag", "surrogate")]
    faults: set[str] = set()
    for name, data in seeds():
        if not (fnmatch(name, arguments.only) if arguments.only else name not in _NEED_OCR):
            continue
        for names in scanners:
            _rewritten(names, name, data)  # Loads what the format needs, outside the caps.
        counts: Counter[str] = Counter()
        for number in range(arguments.rounds):
            mutant = mutated(data, random.Random(f"{arguments.seed}/{name}/{number}"))
            result = verdict(scanners[number % 2], name, mutant)
            counts[result if result in ("written", "refused") else "faults"] += 1
            if result not in ("written", "refused", *faults):
                faults.add(result)
                print(f"FAULT {name}, mutant {number}: {result}", flush=True)
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    (arguments.keep / f"{arguments.seed}-{number}-{name}").write_bytes(mutant)
        print(f"{name}: {', '.join(f'{count} {what}' for what, count in sorted(counts.items()))}", flush=True)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
