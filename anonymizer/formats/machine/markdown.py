"""Markdown: prose, in which each fenced block that names its language is read as that."""

import re
from typing import IO

from anonymizer.formats.common.job import Job
from anonymizer.formats.common.runs import Run
from anonymizer.formats.layers.pieces import Passage, Piece, around
from anonymizer.formats.machine.languages import layer_for
from anonymizer.formats.machine.reading import needs_no_lexer, process_blocks

_LANGUAGE = re.compile(r"[\s{.]*([\w+#-]{1,30})")


def fenced_blocks(text: str) -> list[Piece]:
    if "```" not in text and "~~~" not in text:
        return []
    from markdown_it import MarkdownIt

    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text)), len(text)]
    blocks: list[Piece] = []
    holes = []
    for token in MarkdownIt().disable("inline").parse(text):
        named = _LANGUAGE.match(token.info) if token.type == "fence" else None
        if not (named and token.map and (layer := layer_for(named[1].lower()))):
            continue
        first, last = token.map[0], token.map[1] - 1
        start, end = starts[first + 1], starts[last]
        # A fence that is never closed would make code of all the prose after it.
        if start < end and text[end : starts[last + 1]].lstrip().startswith(token.markup):
            blocks.append(Passage([Run(start, end, text[start:end])], layer=layer))
            opening = text.index(token.markup, starts[first])
            is_bare = token.info.strip() == named[1]
            holes.append((opening + len(token.markup) if is_bare else start, end))
    return [around(text, holes), *blocks] if blocks else []


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    if needs_no_lexer(sink, job):
        return job.hand_over("text", source, sink)
    process_blocks(source, sink, job, fenced_blocks)
