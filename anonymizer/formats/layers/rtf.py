"""RTF in a text. Control words and groups stay as they are, and only the characters between them change."""

import codecs
import functools
import re
from dataclasses import dataclass, field, replace

from anonymizer.core.encoding import codec_name
from anonymizer.formats.common.runs import Escape, Run, parted
from anonymizer.formats.layers import rtf_destinations as destinations
from anonymizer.formats.layers.pieces import Passage, Piece, Sealed, around
from anonymizer.formats.layers.rtf_destinations import Destination

_OPENING = "{\\rtf"
_TOKEN = re.compile(
    r"(?P<text>[^\\{}\r\n]++)|\\(?P<word>[a-zA-Z]++)(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[\da-fA-F]{2})"
    r"|\\(?P<symbol>.)|(?P<open>\{)|(?P<close>\})|(?P<line_end>[\r\n]++)|\\",
    re.DOTALL,
)
_TELLING_WORD = re.compile(
    r"(?<!\\)\\(?:pard?|tab|plain|[bi]0|ulnone|ltrch|(?:fs|cf|f|lang)\d+)(?![a-zA-Z\d.:/_-])"
)
_DATA = re.compile(r"(?P<text>[^\\{}]++)")
_NEXT_BYTE = re.compile(r"[\r\n]*+(?:\\'([\da-fA-F]{2})|\\[\\{}]|[ -\[\]-z|~])")
_BYTES = re.compile(r"(?:\\'[\da-fA-F]{2}){1,64}")
_FALLBACK = re.compile(r"[\r\n]*+(?:\\'..|\\[\\{}~_-]|[^\\{}])")
_BREAKS = dict.fromkeys("par line row nestrow sect page column \n \r".split(" "), "\n")
_BREAKS |= dict.fromkeys(("tab", "cell", "nestcell"), "\t")
_CHARACTERS = {
    "\\": "\\",
    "{": "{",
    "}": "}",
    "~": " ",
    "_": "-",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
}
_CHARACTERS |= {
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "emspace": " ",
    "enspace": " ",
}
# The code page of each \fcharset, from the specification's table.
_CODE_PAGES = {128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGES |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850, 77: 10000}
_PACKED_TIMES = frozenset({"revdttm", "revdttmdel", "crdate", "prdate", "srdate", "trdate", "pnrdate"})
_CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}
_SEVERAL_BYTES = frozenset({932, 936, 949, 950, 1361, 65001})
_MAC = 10000


def codec_for(code_page: int) -> str:
    return "mac-roman" if code_page == _MAC else codec_name(f"cp{code_page}") or "cp1252"


def rich_text(text: str) -> list[Piece]:
    if "\\" not in text:
        return []
    pieces: list[Piece] = []
    holes: list[tuple[int, int]] = []
    while (start := text.find(_OPENING, holes[-1][1] if holes else 0)) >= 0:
        reader = _Reader(text)
        holes.append((start, reader.read(start + 1, len(text))))
        if reader.is_cut_short:
            reader = _Reader(text, is_part=True)
            reader.read(start + 1, len(text))
        pieces += reader.pieces
    return [around(text, holes), *pieces] if holes else _parts(text)


def _parts(text: str) -> list[Piece]:
    """Hospital systems cut a long note into rows, and only the first begins as RTF does."""
    if len(_TELLING_WORD.findall(text)) < 2:
        return []
    pieces: list[Piece] = []
    holes = [line.span() for line in re.finditer(r"[^\r\n]+", text) if _TELLING_WORD.search(line[0])]
    for start, end in holes:
        (reader := _Reader(text, is_part=True)).read(start, end)
        pieces += reader.pieces
    return [around(text, holes), *pieces]


@functools.cache
def _escape(fallbacks: int, after_word: bool) -> Escape:
    """A control word that only a backslash ended needs a space before whatever takes that one's place."""

    def spelt(character: re.Match[str]) -> str:
        if character[0] in "\\{}":
            return f"\\{character[0]}"
        units = memoryview(character[0].encode("utf-16", "surrogatepass")[2:]).cast("h")
        return "".join(f"\\u{unit}{'?' * fallbacks or ' '}" for unit in units)

    return lambda text: " " * after_word + re.sub(r"[\\{}]|[^ -~]", spelt, text)


@dataclass(slots=True)
class _Group:
    destination: Destination
    font: int | None = None
    fallbacks: int = 1  # How many characters follow each \u, for programs that do not know it.
    is_new: bool = True
    is_starred: bool = False


@dataclass(repr=False)
class _Reader:
    text: str
    is_part: bool = False  # True where it may not be RTF throughout, so that a line end must part words.
    is_cut_short: bool = False
    pieces: list[Piece] = field(default_factory=list)
    _groups: list[_Group] = field(default_factory=list)
    _fonts: dict[int | None, int] = field(default_factory=dict)
    _code_page: int = 1252
    _default_font: int | None = None
    _open_word_end: int = -1

    def read(self, position: int, end: int) -> int:
        """Read from inside a document's first brace, and say where it ends."""
        body = Destination("body", position)
        self._groups.append(_Group(body))
        while self._groups and position < end:
            holds_data = self._groups[-1].destination.name in destinations.DATA
            token = (holds_data and _DATA.match(self.text, position, end)) or _TOKEN.match(
                self.text, position, end
            )
            assert token
            position = self._take(token)
        self.is_cut_short = bool(self._groups)
        while self._groups:
            self._close(position)
        self.pieces.insert(0, Passage(parted(body.runs)))
        return position

    def _take(self, token: re.Match[str]) -> int:
        group, kind, end = self._groups[-1], token.lastgroup, token.end()
        if kind == "text":
            self._add(token.start(), end, token[0], whole=False)
        elif kind == "byte":
            end = self._bytes(token)
        elif kind == "open":
            self._groups.append(replace(group, is_new=True, is_starred=False))
            if inner := destinations.LISTS.get(group.destination.name):
                self._groups[-1].destination = Destination(inner, end)
        elif kind == "close" and not (self.is_part and len(self._groups) == 1):
            self._close(token.start())
        elif kind == "line_end":
            group.destination.runs += [Run(token.start(), end, "\n", None)] * self.is_part
        elif kind == "symbol" and token["symbol"] == "*":
            group.is_starred = True
        elif kind in ("word", "number", "symbol"):
            end = self._control(token, group)
            group.is_new = False
        return end

    def _close(self, position: int) -> None:
        destination = self._groups.pop().destination
        if self._groups and self._groups[-1].destination is not destination:
            self.pieces += destination.pieces(self.text, position)

    def _control(self, token: re.Match[str], group: _Group) -> int:
        word, number = token["word"] or token["symbol"], int(token["number"] or 0)
        if word == "u" and token["number"]:
            return self._unicode(token, number % 0x10000)
        if word in _CHARACTERS:
            self._add(*token.span(), _CHARACTERS[word])
            return token.end()
        if word in _BREAKS:
            group.destination.runs.append(Run(*token.span(), _BREAKS[word], None))
        elif word in _PACKED_TIMES and number:
            self.pieces.append(Sealed(*token.span("number"), "", lambda _: "0", unwanted=True))
        elif word == "uc":
            group.fallbacks = min(max(number, 0), 4)
        elif word in ("f", "plain"):
            group.font = number if word == "f" else None
        elif word == "deff":
            self._default_font = number
        elif word == "ansicpg" or word in _CHARACTER_SETS:
            self._code_page = _CHARACTER_SETS.get(word, number)
        elif word == "cpg" or (word == "fcharset" and number in _CODE_PAGES):
            self._fonts[group.font] = number if word == "cpg" else _CODE_PAGES[number]
        elif group.is_new and len(self._groups) > 1:
            group.destination = group.destination.entered(word, token.end(), starred=group.is_starred)
        elif word in destinations.PICTURES:
            group.destination.extension = destinations.PICTURES[word]
        if token["word"] and not token[0].endswith(" "):
            self._open_word_end = token.end()
        return token.end()

    def _add(self, start: int, end: int, text: str, *, whole: bool = True) -> None:
        group = self._groups[-1]
        after_word = start == self._open_word_end
        if after_word and not whole and len(text) > 1 and group.destination.name not in destinations.DATA:
            width = (end - start) // len(text)
            self._add(start, start + width, text[0])
            start, text, after_word = start + width, text[1:], False
        group.destination.runs.append(Run(start, end, text, _escape(group.fallbacks, after_word), whole))
        group.is_new = group.is_new and text.isspace()

    def _unicode(self, token: re.Match[str], unit: int) -> int:
        group, start, end, character = self._groups[-1], token.start(), token.end(), chr(unit)
        for _ in range(group.fallbacks):
            fallback = _FALLBACK.match(self.text, end)
            end = fallback.end() if fallback else end
        runs = group.destination.runs
        if (
            0xDC00 <= unit <= 0xDFFF
            and runs
            and runs[-1].end == start
            and "\ud800" <= runs[-1].text < "\udc00"
        ):
            runs[-1].text = (runs[-1].text + character).encode("utf-16", "surrogatepass").decode("utf-16")
            runs[-1].end = end
        else:
            self._add(start, end, character)
        return end

    def _bytes(self, token: re.Match[str]) -> int:
        """Characters of one byte each, or one of an Asian code page, which takes a second."""
        font = self._groups[-1].font
        code_page = self._fonts.get(self._default_font if font is None else font, self._code_page)
        decoder = _decoder(code_page)("replace")
        if code_page not in _SEVERAL_BYTES:
            escapes = _BYTES.match(self.text, token.start()) or token
            text = decoder.decode(bytes.fromhex(escapes[0].replace("\\'", "")))
            if 4 * len(text) == len(escapes[0]):
                self._add(*escapes.span(), text, whole=False)
                return escapes.end()
            decoder.reset()
        character, end = decoder.decode(bytes.fromhex(token["byte"])), token.end()
        while not character and (more := _NEXT_BYTE.match(self.text, end)):
            character = decoder.decode(bytes.fromhex(more[1]) if more[1] else more[0][-1].encode())
            end = more.end()
        self._add(token.start(), end, character[:1] or "\ufffd")
        return end


@functools.lru_cache(maxsize=64)
def _decoder(code_page: int) -> type[codecs.IncrementalDecoder]:
    return codecs.getincrementaldecoder(codec_for(code_page))  # type: ignore[return-value]
