"""Renders one page of a PDF."""

import ctypes
import math
from collections.abc import Iterator

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from anonymizer.core.errors import InputError
from anonymizer.formats.pages.intake import require_few_pixels
from anonymizer.formats.pages.words import Bounds, Box

TEXT_DPI, SCAN_DPI = 200, 300
_USUAL_PIXELS = 20_000_000
# PDFium itself draws no form that is nested deeper.
_FORM_DEPTH = 64
_TILE = 8  # Pixels: well under the height of a letter.
_NEVER_COVER = pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_TEXT


class Page:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.handle = page
        self.objects = list(page.get_objects(max_depth=_FORM_DEPTH))
        self.texts = [item for item in self.objects if item.type == pdfium.FPDF_PAGEOBJ_TEXT]
        self.images = [item for item in self.objects if item.type == pdfium.FPDF_PAGEOBJ_IMAGE]
        self.points: tuple[float, float] = page.get_size()
        width, height = self.points
        left, bottom, right, top = page.get_bbox()
        if min(width, height, right - left, top - bottom) <= 0:
            raise InputError(
                "its crop box leaves nothing to show; open the PDF in a viewer and print it to a new one"
            )
        require_few_pixels(width, height)
        dpi = SCAN_DPI if self.images and not self.texts else TEXT_DPI
        self._scale = min(dpi / 72, max(1, math.sqrt(_USUAL_PIXELS / (width * height))))
        self.size = math.ceil(width * self._scale), math.ceil(height * self._scale)
        self.to_pixels = self._placement()
        self._covers = list(self._annotation_covers())

    def _placement(self) -> pypdfium2.PdfMatrix:
        """Takes in the page's rotation and crop box."""
        left, bottom, right, top = self.handle.get_bbox()
        matrix = pypdfium2.PdfMatrix().translate(-left, -top).scale(1 / (right - left), -1 / (top - bottom))
        for _ in range(self.handle.get_rotation() // 90):
            matrix = matrix.multiply(pypdfium2.PdfMatrix(0, 1, -1, 0, 1, 0))
        return matrix.scale(*self.size)

    def bounds(self, left: float, bottom: float, right: float, top: float) -> Bounds:
        return Box(*self.to_pixels.on_rect(left, bottom, right, top)).bounds()

    def picture_boxes(self) -> list[Box]:
        """Where the pictures lie on the page. One inside a form has its bounds in that form's own space."""
        boxes = []
        for image in self.images:
            rectangle, form = image.get_bounds(), image.container
            while form:
                rectangle, form = form.get_matrix().on_rect(*rectangle), form.container
            left, top, right, bottom = self.bounds(*rectangle)
            boxes.append(Box(left, top, min(right, self.size[0]), min(bottom, self.size[1])))
        return [box for box in boxes if box.width > 0 and box.height > 0]

    def _render(self, *, annotations: bool = False) -> Image.Image:
        bitmap = self.handle.render(
            self._scale, may_draw_forms=False, draw_annots=annotations, rev_byteorder=True, prefer_bgrx=True
        )
        # In mode RGBX the picture shares the bitmap's buffer, which Python owns. A copy costs as much as drawing.
        picture: Image.Image = bitmap.to_pil()
        bitmap.close()
        return picture

    def picture(self) -> Image.Image:
        picture = self._render()
        for cover in self._covers:
            ImageDraw.Draw(picture).rectangle(cover, "black")
        return picture

    def background(self) -> Image.Image | None:
        """The page without its text, or None if that leaves nothing."""
        if len(self.texts) == len(self.objects) and not self._covers:
            return None
        try:
            for item in self.texts:
                pdfium.FPDFPageObj_SetIsActive(item, False)
            return self.picture()
        finally:
            for item in self.texts:
                pdfium.FPDFPageObj_SetIsActive(item, True)

    def has_curves(self) -> bool:
        """Letters that were turned into outlines have curves. The rules of a table do not."""
        return any(
            pdfium.FPDFPathSegment_GetType(pdfium.FPDFPath_GetPathSegment(item, index))
            == pdfium.FPDF_SEGMENT_BEZIERTO
            for item in self.objects
            if item.type == pdfium.FPDF_PAGEOBJ_PATH
            for index in range(pdfium.FPDFPath_CountSegments(item))
        )

    def take_stand_in_text(self) -> list[str]:
        """Remove each ActualText, which would replace the letters that the page shows, and return them."""
        texts, length = [], ctypes.c_ulong()
        for item in self.texts:
            for index in reversed(range(pdfium.FPDFPageObj_CountMarks(item))):
                mark = pdfium.FPDFPageObj_GetMark(item, index)
                if pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, length):
                    value = (ctypes.c_ubyte * length.value)()
                    pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", value, len(value), length)
                    data = bytes(value)
                    texts.append(data.decode("utf-16" if data[:2] == b"\xfe\xff" else "latin-1", "replace"))
                    pdfium.FPDFPageObj_RemoveMark(item, mark)
        return [text for text in dict.fromkeys(texts) if len(text) > 3]

    def _annotation_covers(self) -> Iterator[Bounds]:
        """People black out text with annotations. Dropping those must not bring the text back."""
        areas = list(self._annotation_areas())
        if not areas:
            return
        plain, annotated = self._render().convert("L"), self._render(annotations=True).convert("L")
        for area, marked_for_redaction in areas:
            before, after = (
                np.asarray(picture.crop(area).filter(ImageFilter.FIND_EDGES))[1:-1, 1:-1] > 48
                for picture in (plain, annotated)
            )
            if marked_for_redaction or (before & after).sum() < 0.5 * before.sum():
                yield area
            else:
                yield from _covered_tiles(before, after, *area[:2])

    def _annotation_areas(self) -> Iterator[tuple[Bounds, bool]]:
        for index in range(pdfium.FPDFPage_GetAnnotCount(self.handle)):
            annotation = pdfium.FPDFPage_GetAnnot(self.handle, index)
            kind, rect, quad = (
                pdfium.FPDFAnnot_GetSubtype(annotation),
                pdfium.FS_RECTF(),
                pdfium.FS_QUADPOINTSF(),
            )
            areas: list[Bounds] = []
            while pdfium.FPDFAnnot_GetAttachmentPoints(annotation, len(areas), quad):
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                areas.append(self.bounds(min(xs), min(ys), max(xs), max(ys)))
            if not areas and pdfium.FPDFAnnot_GetRect(annotation, rect):
                areas.append(self.bounds(rect.left, rect.bottom, rect.right, rect.top))
            pdfium.FPDFPage_CloseAnnot(annotation)
            for left, top, right, bottom in areas:
                right, bottom = min(right, self.size[0]), min(bottom, self.size[1])
                if kind not in _NEVER_COVER and left < right and top < bottom:
                    yield (left, top, right, bottom), kind == pdfium.FPDF_ANNOT_REDACT


def _covered_tiles(
    before: NDArray[np.bool_], after: NDArray[np.bool_], left: int, top: int
) -> Iterator[Bounds]:
    """Where all edges have gone. The strokes of a pen fill little of the rectangle around them."""
    rows, columns = (side // _TILE for side in before.shape)
    had_edges, has_edges = (
        edges[: rows * _TILE, : columns * _TILE].reshape(rows, _TILE, columns, _TILE).any((1, 3))
        for edges in (before, after)
    )
    for row, column in np.argwhere(had_edges & ~has_edges).tolist():
        x, y = left + column * _TILE, top + row * _TILE
        yield Box(x, y, x + _TILE, y + _TILE).grown(_TILE + 2).bounds()
