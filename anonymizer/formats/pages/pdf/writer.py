"""Writes a PDF in one pass, a page at a time. The libraries want a whole file in memory, or a seekable one."""

import io
import itertools
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import IO

from PIL import Image

from anonymizer.formats.pages.redaction import Piece
from anonymizer.formats.pages.words import turned

LABEL_ENCODING = "cp1252"
_CATALOG, _PAGES, _FONTS = 1, 2, 3
# Every glyph of Courier is this wide, so no font file is needed to make a word fit its box.
_ADVANCE = 0.6
_NARROWEST_LABEL = 0.55
# The text layer has a font for each 94 characters, on the codes of printable ASCII.
_CODES = range(0x21, 0x7F)
# LibreOffice ignores the invisible mode of text, but not its opacity.
_OPACITIES = "/ExtGState <</Clear <</ca 0>> /Solid <</ca 1>>>>"
_TO_UNICODE = (
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Layer def /CMapType 2 def\n"
    "1 begincodespacerange <00> <ff> endcodespacerange\n{count} beginbfchar\n{pairs}\nendbfchar\n"
    "endcmap CMapName currentdict /CMap defineresource pop end end"
)


def _whole_words(pieces: Sequence[Piece]) -> list[Piece]:
    """A word that changed font midway is set in one go, or a search would not find it."""
    words: list[Piece] = []
    for piece in pieces:
        if (
            words
            and piece.glued
            and not (piece.covers or words[-1].covers)
            and words[-1].box.is_beside(piece.box)
        ):
            words[-1] = replace(
                words[-1], text=words[-1].text + piece.text, box=words[-1].box.union(piece.box)
            )
        elif piece.text:
            words.append(piece)
    return words


def _packed(picture: Image.Image, photographic: bool) -> tuple[str, bytes]:
    """The entries and the stream of an image object."""
    red, green, blue = (picture.getchannel(channel) for channel in "RGB")
    picture = red if red == green == blue else picture.convert("RGB")
    data, encoding = zlib.compress(picture.tobytes(), 3), "FlateDecode"
    if photographic:
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
        if jpeg.tell() < len(data) / 2:
            data, encoding = jpeg.getvalue(), "DCTDecode"
    colours = "DeviceGray" if picture.mode == "L" else "DeviceRGB"
    entries = (
        f"/Type /XObject /Subtype /Image /Width {picture.width} /Height {picture.height} "
        f"/ColorSpace /{colours} /BitsPerComponent 8 /Filter /{encoding}"
    )
    return entries, data


class PdfWriter:
    def __init__(self, sink: IO[bytes]) -> None:
        self._sink, self._length = sink, 0
        self._offsets: dict[int, int] = {}
        self._numbers = itertools.count(_FONTS + 1)
        self._pages: list[int] = []
        self._unfinished: tuple[Future[tuple[str, bytes]], str, tuple[float, float]] | None = None
        self._characters = {chr(code): index for index, code in enumerate(_CODES)}

    def _write(self, data: bytes) -> None:
        self._sink.write(data)
        self._length += len(data)

    def _add(self, entries: str, stream: bytes | None = None, number: int | None = None) -> int:
        if not self._length:
            self._write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
        number = number or next(self._numbers)
        self._offsets[number] = self._length
        if stream is None:
            self._write(f"{number} 0 obj\n<<{entries}>>\nendobj\n".encode())
        else:
            head = f"{number} 0 obj\n<<{entries} /Length {len(stream)}>>\nstream\n"
            self._write(head.encode() + stream + b"\nendstream\nendobj\n")
        return number

    def add_page(
        self,
        picture: Image.Image,
        points: tuple[float, float],
        pieces: Sequence[Piece],
        *,
        photographic: bool,
    ) -> None:
        """`picture` is already painted. Labels are set as visible text, and all other words as invisible."""
        commands = "\n".join(self._commands(picture.size, points, pieces))
        self._finish_page()
        # Packing pixels does not need the interpreter, so it goes on while the next page is drawn.
        packer = ThreadPoolExecutor(1)
        self._unfinished = packer.submit(_packed, picture, photographic), commands, points
        packer.shutdown(wait=False)

    def _finish_page(self) -> None:
        if self._unfinished is None:
            return
        packed, commands, (width, height) = self._unfinished
        image, self._unfinished = self._add(*packed.result()), None
        content = self._add("/Filter /FlateDecode", zlib.compress(commands.encode()))
        page = (
            f"/Type /Page /Parent {_PAGES} 0 R /MediaBox [0 0 {width:.3f} {height:.3f}] /Contents {content} 0 R "
            f"/Resources <</Font {_FONTS} 0 R /XObject <</Page {image} 0 R>> {_OPACITIES}>>"
        )
        self._pages.append(self._add(page))

    def _commands(
        self, pixels: tuple[int, int], points: tuple[float, float], pieces: Sequence[Piece]
    ) -> Iterator[str]:
        (columns, rows), (width, height) = pixels, points
        yield f"q {width:.3f} 0 0 {height:.3f} 0 0 cm /Page Do Q"
        yield f"{width / columns:.6f} 0 0 {-height / rows:.6f} 0 {height:.3f} cm BT"
        worded = _whole_words(pieces)
        for piece, following in zip(worded, [*worded[1:], None], strict=False):
            if not piece.box.angle and piece.box.right > columns:
                piece = replace(piece, box=piece.box._replace(right=columns))
            yield from self._set(piece, following)
        yield "ET"

    def _set(self, piece: Piece, following: Piece | None) -> Iterator[str]:
        box, size = piece.box, max(1, piece.box.height)
        left, right = box.left, box.right
        spaced = following is not None and not following.glued
        if following and box.is_beside(following.box) and following.box.left > right and not spaced:
            right = following.box.left
        em = max(0.1, right - left) / len(piece.text) / _ADVANCE
        if piece.covers:
            # A label is not stretched, unless a gap after it would part it from its comma.
            em = min(em, size if spaced else 1.5 * size)
            size, right = min(size, em / _NARROWEST_LABEL), left + em * _ADVANCE * len(piece.text)
        # Readers order text by its baseline, so a small label keeps that of its line.
        x, y = turned(left, box.bottom - 0.22 * box.height, box.angle)
        matrix = *turned(em, 0, box.angle), *turned(0, -size, box.angle), x, y
        yield " ".join(f"{value:.2f}" for value in matrix) + " Tm"
        if piece.covers:
            yield f"/Solid gs 0 Tr /Label 1 Tf <{piece.text.encode(LABEL_ENCODING, 'replace').hex()}> Tj"
        else:
            indexes = [self._characters.setdefault(c, len(self._characters)) for c in piece.text]
            for font, run in itertools.groupby(indexes, lambda index: index // len(_CODES)):
                yield f"/Clear gs 3 Tr /F{font} 1 Tf <{bytes(_CODES[index % len(_CODES)] for index in run).hex()}> Tj"
        if spaced and following and box.is_beside(following.box) and following.box.left > right:
            yield f"3 Tr /F0 1 Tf {100 * (following.box.left - right) / (em * _ADVANCE):.1f} Tz ( ) Tj 100 Tz"

    def _add_font(self, name: str, characters: Sequence[str] = ()) -> int:
        entries = f"/Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding"
        if characters:
            pairs = [
                f"<{code:02x}> <{c.encode('utf-16-be').hex()}>"
                for code, c in zip(_CODES, characters, strict=False)
            ]
            table = _TO_UNICODE.format(count=len(pairs) + 1, pairs="\n".join(["<20> <0020>", *pairs]))
            entries += f" /ToUnicode {self._add('', table.encode())} 0 R"
        return self._add(entries)

    def close(self) -> None:
        self._finish_page()
        characters, fonts = list(self._characters), [f"/Label {self._add_font('Courier-Bold')} 0 R"]
        for font, start in enumerate(range(0, len(characters), len(_CODES))):
            fonts.append(f"/F{font} {self._add_font('Courier', characters[start : start + len(_CODES)])} 0 R")
        self._add(" ".join(fonts), number=_FONTS)
        kids = " ".join(f"{page} 0 R" for page in self._pages)
        self._add(f"/Type /Pages /Count {len(self._pages)} /Kids [{kids}]", number=_PAGES)
        self._add(f"/Type /Catalog /Pages {_PAGES} 0 R", number=_CATALOG)
        size = len(self._offsets) + 1
        rows = "".join(f"{offset:010d} 00000 n \n" for _, offset in sorted(self._offsets.items()))
        self._write(
            f"xref\n0 {size}\n0000000000 65535 f \n{rows}"
            f"trailer\n<</Size {size} /Root {_CATALOG} 0 R>>\nstartxref\n{self._length}\n%%EOF\n".encode()
        )
