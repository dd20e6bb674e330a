"""What scanning and typesetting do to a text: misread letters, lost spaces, and lines cut short."""

import random
import re
from bisect import bisect_right
from itertools import accumulate

from anonymizer.train.examples import LabelledText, Span

Edit = tuple[int, int, str]

_MISREAD = dict(
    pair.split(">")
    for pair in "l>1 i>l I>l 1>l 0>O O>0 o>0 5>S S>5 8>B B>8 m>rn rn>m e>c d>cl h>b 2>Z".split()
)
_MISREADABLE = re.compile("|".join(sorted(_MISREAD, reverse=True)))
_LONG_WORD = re.compile(r"[A-Za-z]{6,}")


def edited(document: LabelledText, edits: list[Edit]) -> LabelledText:
    """A span grows and shrinks with the edits inside it."""
    ends = [end for _, end, _ in edits]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]

    def place(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset)]

    def moved(spans: list[Span]) -> list[Span]:
        return [Span(place(start), place(end), label) for start, end, label in spans]

    kept = zip([0, *ends], [*edits, (len(document.text), 0, "")], strict=True)
    text = "".join(document.text[position:start] + new for position, (start, _, new) in kept)
    return LabelledText(text, moved(document.spans), moved(document.open_spans))


def misread(document: LabelledText, generator: random.Random) -> LabelledText:
    edits = [
        (*match.span(), _MISREAD[match[0]])
        for match in _MISREADABLE.finditer(document.text)
        if generator.random() < (0.2 if match[0].isdigit() else 0.05)
    ]
    return edited(document, edits)


def glued(document: LabelledText, generator: random.Random) -> LabelledText:
    spaces = re.finditer(" ", document.text)
    return edited(document, [(*space.span(), "") for space in spaces if generator.random() < 0.12])


def wrapped(document: LabelledText, generator: random.Random) -> LabelledText:
    """Names are hyphenated far more often than chance would have it, or the model would hardly meet one."""
    text, edits = document.text, list[Edit]()
    names = {span.start for span in document.spans if span.label in ("PERSON", "LOCATION", "ORGANIZATION")}
    width, line_start = generator.randint(35, 80), 0
    for word in re.finditer(r"\n|(?<= )\S+", text):
        if word[0] == "\n":
            line_start = word.end()
        elif word.end() - line_start > width or (word.start() in names and generator.random() < 0.3):
            line_start = word.start()
            if (letters := _LONG_WORD.match(word[0])) and generator.random() < 0.7:
                cut = word.start() + generator.randint(2, letters.end() - 3)
                edits.append((cut, cut, "-\n"))
            else:
                edits.append((word.start() - 1, word.start(), "\n"))
    return edited(document, edits)
