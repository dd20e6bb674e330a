"""A transcript that repeats its text word by word. The words are read as one text, since none says much alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from anonymizer.core.documents import Document, Handled, Segment
from anonymizer.formats.records.json_record import JsonRecord, Place
from anonymizer.formats.records.json_syntax import Node

HAS_WORDS = '"words"'
READ_SINGLY = (
    "a transcript of over 4 MB had its words read one by one, so what its text lost may remain in them; "
    "split it, or drop the words under [fields]"
)
_WORD_PATH = re.compile(r"(?:.*\.)?words\[\](?:\.(?:word|text|punctuated_word|value))?")
_TEXT_KEYS = "text", "transcript"
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_MOST_TOKENS = 40

Change = tuple[int, int, str]


@dataclass(repr=False)
class _Words:
    """Those of one array, under one key. Each has its container, and its start in the joined text."""

    segment: Segment
    nodes: list[tuple[Node, Node, int]] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    length: int = 0

    def add(self, node: Node, parent: Node) -> None:
        gap = " " * bool(self.length and not node.text[0].isspace())
        self.nodes.append((node, parent, self.length + len(gap)))
        self.parts += gap, node.text
        self.length += len(gap) + len(node.text)


class TranscriptRecord(JsonRecord):
    def read(self, samples: Mapping[str, Sequence[str]], header: Sequence[str] = ()) -> Document:
        self._words: dict[tuple[Node, str], _Words] = {}
        self._arrays: dict[Node, Node] = {}
        self._texts: list[Segment] = []
        self._note_arrays(self.root)
        document = super().read(samples, header)
        for words in self._words.values():
            words.segment.text = "".join(words.parts)
        return document

    def _note_arrays(self, node: Node) -> None:
        for child in node.children:
            if node.kind == "array":
                self._arrays[child] = node
            self._note_arrays(child)

    def read_value(self, place: Place, samples: Mapping[str, Sequence[str]]) -> None:
        node, parent, path, key, _ = place
        if not (parent and node.kind == "string" and _WORD_PATH.fullmatch(path)):
            super().read_value(place, samples)
            if key in _TEXT_KEYS:
                self._texts.append(self.document.segments[-1])
        elif node.text:
            array = self._arrays.get(parent if node.key else node, parent)
            if (array, key) not in self._words:
                column = self.columns.fixed(path, None, reason="the words of a transcript")
                self._words[array, key] = _Words(self.segment(node, column, "words"))
            self._words[array, key].add(node, parent)

    def output(self, handled: Handled) -> str:
        hidden = {
            "".join(_TOKEN.findall(result.text[edit.start : edit.end].casefold())): edit.replacement
            for result in map(handled.__getitem__, self._texts)
            for edit in result.edits
            if edit.finding
        }
        beginnings = {value[:length] for value in hidden for length in range(1, min(len(value), 200) + 1)}
        for words in self._words.values():
            own = [(edit.start, edit.end, edit.replacement) for edit in handled[words.segment].edits]
            repeated = _repeated(words.segment.text, hidden, beginnings) if words.segment.scan else ()
            for node, parent, text in _spread(words, _merged(own, list(repeated))):
                self.rewrite(node, parent, lambda _, text=text: text)  # type: ignore[misc]
        return super().output(handled)


def _repeated(text: str, hidden: dict[str, str], beginnings: set[str]) -> Iterator[Change]:
    """Where the words spell what the text lost. They often lack its capitals and its punctuation."""
    tokens = list(_TOKEN.finditer(text))
    for index, first in enumerate(tokens):
        spelt = ""
        for token in tokens[index : index + _MOST_TOKENS]:
            if (spelt := spelt + token[0].casefold()) not in beginnings:
                break
            if spelt in hidden:
                yield first.start(), token.end(), hidden[spelt]


def _merged(own: list[Change], repeated: list[Change]) -> list[Change]:
    """In order and apart. Two that overlap become one, with the replacement of the first."""
    merged: list[Change] = []
    for start, end, new in sorted(repeated + own, key=lambda change: (change[0], -change[1])):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), merged[-1][2]
        else:
            merged.append((start, end, new))
    return merged


def _spread(words: _Words, changes: list[Change]) -> Iterator[tuple[Node, Node, str]]:
    """Each word takes one word of a replacement, and the last takes the rest. Those left over become empty."""
    index, rest = 0, None
    for node, parent, start in words.nodes:
        text, end, position = "", start + len(node.text), start
        while index < len(changes) and changes[index][0] < end:
            low, high, new = changes[index]
            new = new if rest is None else rest
            text += words.segment.text[position : max(low, position)]
            if low < start:
                text += node.text[: len(node.text) - len(node.text.lstrip())] * bool(new)
            position = min(high, end)
            if high > end:
                share, _, rest = new.partition(" ")
                text += share
                break
            text, index, rest = text + new, index + 1, None
        if position > start:
            yield node, parent, text + words.segment.text[position:end]
