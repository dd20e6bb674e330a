"""The groups of RTF that stand outside its running text: properties, fields, comments, pictures and tables."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from anonymizer.formats.common.runs import Run, parted, text_of
from anonymizer.formats.layers.pieces import Packed, Passage, Piece, Sealed
from anonymizer.formats.layers.placing import span_in

PICTURES = {"pngblip": ".png", "jpegblip": ".jpg"}
# Each group in one of these is an entry of its own.
LISTS = {"revtbl": "reviser", "docvar": "staticval"}
_FILES = frozenset({"pict", "objdata", "fontfile"})
# Binary notes that an editor keeps for itself, and does without.
_STORES = frozenset({"datastore", "datafield", "password", "passwordhash", "svb"})
DATA = _FILES | _STORES
_LAYOUT = frozenset(
    """fonttbl colortbl stylesheet listtable listoverridetable rsidtbl latentstyles themedata colorschememapping
    generator xmlnstbl pgdsctbl sn blipuid pn pnseclvl objclass wgrffmtfilter fchars lchars atnref atrfstart
    atrfend""".split()
)
_TIMES = frozenset({"creatim", "revtim", "printim", "buptim"})
_LABELS = dict.fromkeys(("author", "operator", "manager", "atnauthor", "atnid", "reviser"), "PERSON")
_LABELS |= {"company": "ORGANIZATION"}
_PROSE = frozenset(
    "header headerl headerr headerf footer footerl footerr footerf footnote annotation shptxt doccomm".split()
)
_APART = frozenset(
    "info title subject keywords comment category propname staticval sv xe tc txe listtext pntext fldinst".split()
).union(DATA, _LAYOUT, _TIMES, _LABELS, _PROSE, LISTS)
_TIME = re.compile(r"\\yr([1-9]\d{3}) ?\\mo(\d\d?) ?\\dy(\d\d?)[^{}]*+")
_INSTRUCTION = re.compile(
    r'\A\s*+[A-Z]++\b|\\\*\s*+\w++|\\[@#]\s*+"[^"]*+"|(?<!\S)\\[a-z]\b|\b_[A-Z][a-z]+\d+'
)
_SAYS_NOTHING = re.compile(r"\W*(?:_[A-Z]\w+|Unknown|OLE_LINK\d+)?\W*")
_SHAPE_SETTING = re.compile(r"[-\d\s;,()]*")
_READABLE = re.compile(rb"[ -~]{6,}")


@dataclass(slots=True, repr=False)
class Destination:
    name: str
    start: int
    runs: list[Run] = field(default_factory=list)
    extension: str = ""

    def entered(self, word: str, start: int, *, starred: bool) -> "Destination":
        """Where the text of a group goes that begins with this word. An unknown one with a star is read apart."""
        if self.name in _LAYOUT or not (starred or word in _APART):
            return self
        return Destination(word, start)

    def pieces(self, source: str, end: int) -> Iterator[Piece]:
        name, text = self.name, text_of(self.runs)
        if name in DATA:
            yield from (self._data(run) for run in self.runs if run.text.strip() and run.escape)
        elif name in _TIMES:
            if time := _TIME.search(source, self.start, min(end, self.start + 200)):
                day = f"{time[1]}-{time[2]:0>2}-{time[3]:0>2}"
                yield Sealed(*time.span(), day, _as_time, {"label": "DATE_TIME", "prose": False})
        elif name == "atndate":
            yield from (
                Sealed(run.start, run.end, "", lambda _: " 0", unwanted=True) for run in self.runs[:1]
            )
        elif name == "fldinst":
            yield Passage(_without(self.runs, _INSTRUCTION), {"prose": False})
        elif name == "reviser" and not _SAYS_NOTHING.fullmatch(text):
            yield Passage(_without(self.runs, re.compile(r";\s*\Z")), {"label": "PERSON", "prose": False})
        elif not (name in _LAYOUT or (_SHAPE_SETTING if name == "sv" else _SAYS_NOTHING).fullmatch(text)):
            details = {"label": _LABELS.get(name), "hint": None} | (
                {} if name in _PROSE else {"prose": False}
            )
            yield Passage(parted(self.runs), details)

    def _data(self, run: Run) -> Piece:
        try:
            data = bytes.fromhex("".join(run.text.split()))
        except ValueError:
            data = b"\0"  # Damaged, so no format takes it.
        if self.name in _STORES:
            readable = b"\n".join(_READABLE.findall(data.replace(b"\0", b""))).decode()
            return Sealed(run.start, run.end, readable, lambda _: "", {"prose": False}, unwanted=True)
        name = f"picture{self.extension}" if self.name == "pict" else "object"
        return Packed(run.start, run.end, name, data, lambda new: "\n" + new.hex("\n", -64))


def _as_time(text: str) -> str:
    """A tag has no spelling here, so the time is left out."""
    try:
        day = datetime.date.fromisoformat(text)
    except ValueError:
        return ""
    return f"\\yr{day.year}\\mo{day.month}\\dy{day.day}"


def _without(runs: list[Run], syntax: re.Pattern[str]) -> list[Run]:
    """The runs, with what the pattern finds in their text read as spaces."""
    text = text_of(runs)
    blanked = syntax.sub(lambda found: "\0" * len(found[0]), text)
    kept, position = [], 0
    for run in runs:
        for part in re.finditer(r"\0+|[^\0]+", blanked[position : position + len(run.text)]):
            start, end = span_in(run, *part.span())
            is_syntax = part[0][0] == "\0"
            kept.append(
                Run(start, end, " ", None) if is_syntax else Run(start, end, part[0], run.escape, run.whole)
            )
        position += len(run.text)
    return kept
