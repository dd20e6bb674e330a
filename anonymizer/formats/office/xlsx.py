"""Excel workbooks. Parts are edited in place, so styles and layout stay as they were."""

from typing import IO

from anonymizer.core.documents import Document, Segment
from anonymizer.core.errors import InputError
from anonymizer.formats.common.job import Job
from anonymizer.formats.office.package import Package, open_package
from anonymizer.formats.office.package_parts import read_common_parts, scan_embedded
from anonymizer.formats.office.xlsx_cells import CellReader, SharedStrings, date_styles
from anonymizer.formats.office.xlsx_formulas import Names
from anonymizer.formats.office.xlsx_parts import PartReader, collect_names
from anonymizer.formats.office.xlsx_sheet import Sheet
from anonymizer.formats.records.columns import Columns

# By the kind of relationship that leads to them. A part of any other kind is removed and reported.
_READ = frozenset(
    """officeDocument styles theme themeOverride table drawing vmlDrawing chart chartEx chartsheet chartStyle
    chartColorStyle chartUserShapes person externalLink connections queryTable ctrlProp sheetMetadata diagramData
    diagramLayout diagramQuickStyle diagramColors diagramDrawing""".split()
)
# These hold whole copies of the data, in an order that replacements would break. What they show stays in the cells.
_PIVOTS = frozenset(
    "pivotCacheDefinition pivotCacheRecords pivotTable slicer slicerCache timeline timelineCache".split()
)
_EMBEDDED = frozenset({"image", "package", "oleObject"})
_CELLS = frozenset({"worksheet", "sharedStrings", "comments", "threadedComment"})


def _sort_parts(package: Package) -> dict[str, str]:
    """Remove what cannot stay, before anything that refers to it is read. Gives the kind of each part left."""
    kinds = {link.target: link.kind for link in package.relationships if link.target in package.unread}
    for part, kind in kinds.items():
        if kind == "calcChain":
            package.remove(part)
        elif kind in _PIVOTS and package.embedded.rewrite:
            package.remove(part)
            if kind == "pivotTable":
                package.job.count("pivot tables turned into plain cells")
        elif kind in _EMBEDDED:
            scan_embedded(package, part)
        elif kind not in _READ | _PIVOTS | _CELLS:
            package.drop(part)
        elif kind == "vmlDrawing":
            try:
                package.xml(part)
            except InputError:
                package.drop(part)  # Excel writes some of these as loose HTML.
    return {
        part: kind for part, kind in kinds.items() if part not in package.removed and kind not in _EMBEDDED
    }


def process(source: IO[bytes], sink: IO[bytes] | None, job: Job) -> None:
    with open_package(source, job, rewrite=sink is not None) as package:
        read_common_parts(package)
        kinds = _sort_parts(package)

        def parts(kind: str) -> list[str]:
            return [part for part in kinds if kinds[part] == kind]

        if (
            len(parts("officeDocument")) != 1
            or (book := package.xml(parts("officeDocument")[0])).root.local != "workbook"
        ):
            raise InputError("is not an Excel workbook; save it as .xlsx")
        names = Names()
        for xml in [book, *map(package.xml, parts("table"))]:
            collect_names(xml, names)
        names.settle(job)

        strings = SharedStrings(next(map(package.xml, parts("sharedStrings")), None))
        cells = CellReader(
            strings,
            {style for part in parts("styles") for style in date_styles(package.xml(part))},
            from_1904=any(
                book.value(node, "date1904") in ("1", "true") for node in book.root.elements("workbookPr")
            ),
        )
        targets = {
            link.id: link.target for link in package.relationships if link.owner in parts("officeDocument")
        }
        order = [targets.get(book.value(node, "id")) for node in book.root.walk() if node.local == "sheet"]
        sheets = sorted(
            parts("worksheet"), key=lambda part: order.index(part) if part in order else len(order)
        )
        columns = Columns(job, rewriting=sink is not None)
        for number, part in enumerate(sheets, 1):
            Sheet(package, part, f"sheet {number}!" if len(sheets) > 1 else "", cells, names).process(columns)
        columns.warn_of_unused_rules()

        for part, kind in kinds.items():
            if kind not in _CELLS:
                reader = PartReader(package, names, part, "workbook" if kind == "officeDocument" else kind)
                for node in package.xml(part).tree.children:
                    reader.read(node)
        if sink is None:
            package.segments += (Segment(text, field="unused string") for text in strings.unshown())
        else:
            strings.clear_unshown()
        package.finish(job.handle(Document(package.segments)), sink)
