"""Outline the sheets of an .xlsb file: their size and their hidden rows, but not their styles."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from rockburst.tables.formats.archive import Archive
from rockburst.tables.formats.outline import Outline

# The kinds of record, as numbered in Microsoft's specification [MS-XLSB].
_ROW, _SHARED_TEXT_CELL, _SHEET = 0, 7, 156
_FILLED_CELLS = range(2, 12)
_HIDDEN = 0x10


class XlsbOutlines:
    """Outlines each sheet of one file when it is asked for."""

    def __init__(self, archive: Archive) -> None:
        self.archive, self.parts = archive, {}
        links = archive.links(archive.workbook)
        for kind, record in self._records(archive.workbook):
            if kind == _SHEET:
                link = _text(record[8:])
                self.parts[_text(record[12 + 2 * len(link) :])] = links.get(link, "")
        shared = links.get("sharedStrings", "")
        texts = self._records(shared) if shared in archive else ()
        self.longest_shared_text = max((len(record) for _kind, record in texts), default=0)

    def __call__(self, name: str) -> Outline:
        outline, row, counted = Outline(has_formatting=False), 0, -1
        for kind, record in self._records(self.parts[name]):
            if kind == _ROW:
                outline.check(self.archive.path, self.archive.limits)
                row, flags = struct.unpack_from("<I7xB", record)
                if flags & _HIDDEN:
                    outline.hidden_rows.add(row)
            elif kind in _FILLED_CELLS:
                outline.cells += 1
                outline.width = max(outline.width, int.from_bytes(record[:4], "little") + 1)
                if kind == _SHARED_TEXT_CELL:
                    outline.repeated_text += self.longest_shared_text
                if counted != row:
                    outline.rows, outline.height = outline.rows + 1, max(outline.height, row + 1)
                    counted = row
        outline.check(self.archive.path, self.archive.limits)
        return outline

    def _records(self, part: str) -> Iterator[tuple[int, bytes]]:
        """The kind and the content of each record of a part."""
        with io.BufferedReader(self.archive.open(part)) as file:  # type: ignore[type-var]
            while file.peek(1):
                kind = _number(file)
                yield kind, file.read(_number(file))


def _number(file: BinaryIO) -> int:
    """Read a number of up to four bytes. Each has seven bits of it, and one that says "more"."""
    value = 0
    for shift in (0, 7, 14, 21):
        byte = file.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value


def _text(record: bytes) -> str:
    """Decode the UTF-16 string at the start of a record, after its four-byte length."""
    return record[4 : 4 + 2 * int.from_bytes(record[:4], "little")].decode("utf-16-le")
