"""A document a line: {"text", "spans": [{"start", "end", "label", "optional"?}], "judge"?, "hint"?}."""

import json
from collections.abc import Iterator

from anonymizer.core.errors import InputError
from anonymizer.measure.gold.document import JUDGES, GoldDocument, GoldSpan, checked_span


def read(content: str) -> Iterator[GoldDocument]:
    # Not splitlines: JSON may hold U+2028 unescaped.
    for line, source in enumerate(content.split("\n"), 1):
        if not source.strip():
            continue
        try:
            record = json.loads(source)
        except (ValueError, RecursionError):
            raise InputError(f"line {line}: not valid JSON; write one whole document a line") from None
        match record:
            case {"text": str(text), "spans": list(spans)}:
                judge, hint = record.get("judge", "all"), record.get("hint")
            case _:
                raise InputError(f'line {line}: a document needs a "text" string and a "spans" list')
        if judge not in JUDGES:
            raise InputError(f'line {line}: "judge" must be one of {", ".join(JUDGES)}')
        if not isinstance(hint, str | None):
            raise InputError(f'line {line}: "hint" must be a string')
        yield GoldDocument(text, [_span(span, line) for span in spans], judge, hint)


def _span(span: object, line: int) -> GoldSpan:
    if not isinstance(span, dict):
        raise InputError(f'line {line}: each span must be an object with "start", "end" and "label"')
    if not isinstance(optional := span.get("optional", False), bool):
        raise InputError(f'line {line}: "optional" must be true or false')
    return checked_span(span.get("start"), span.get("end"), span.get("label"), line, optional)
