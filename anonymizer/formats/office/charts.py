"""Excel's number formats, and the numbers that a chart keeps beside its workbook."""

import re

from anonymizer.formats.common.runs import text_of
from anonymizer.formats.markup.xml_scanner import Node, Xml

_NOT_FORMAT_LETTERS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_PLOTTED, _PLACES = {"val", "yVal", "bubbleSize"}, {"cat", "xVal"}


def shows_a_date(number_format: str) -> bool:
    return bool(re.search("[yd]|mmm", _NOT_FORMAT_LETTERS.sub("", number_format).lower()))


def dates_and_quantities(xml: Xml, element: Node) -> tuple[list[Node], list[Node]]:
    """The points of a series' axis that are days, counted from 1900, and those that are amounts."""
    dates: list[Node] = []
    quantities: list[Node] = []
    for numbers in element.walk() if element.local in _PLOTTED | _PLACES else ():
        if numbers.local in ("numCache", "numLit"):
            shared = "".join(text_of(xml.runs(code)) for code in numbers.elements("formatCode"))
            for point in numbers.elements("pt"):
                if shows_a_date(xml.value(point, "formatCode") or shared):
                    dates.append(point)
                elif element.local in _PLOTTED and _holds_a_number(xml, point):
                    quantities.append(point)
    return dates, quantities


def _holds_a_number(xml: Xml, point: Node) -> bool:
    return bool(re.fullmatch(r"[-+\d.E]*", "".join(text_of(xml.runs(v)) for v in point.elements())))
