"""The zip archive that holds an .xlsx, .xlsb or .ods workbook."""

import posixpath
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from rockburst.tables.limits import Limits, TooLarge
from rockburst.task.language import _

MAX_COMPRESSION = 200
"""Workbooks unpack to between 5 and 100 times their size."""
SMALL = 10_000_000
"""This many bytes are unpacked whatever their compression."""


class Archive:
    """The parts of a zipped workbook. Writers differ in the case and the slashes of their names."""

    def __init__(self, path: Path, zipped: ZipFile, limits: Limits) -> None:
        """Refuse an archive that is too large when unpacked, before any part is read."""
        self.path, self.limits, self._zipped = path, limits, zipped
        self._members = {_normalised_path(member.filename): member for member in zipped.infolist()}
        unpacked = sum(member.file_size for member in zipped.infolist())
        limits.check(path, bytes=unpacked)
        if unpacked > max(SMALL, MAX_COMPRESSION * path.stat().st_size):
            raise TooLarge(
                _(
                    "{file} unpacks to more than {limit} times its size, which is the limit. "
                    "Save the table as a CSV file."
                ).format(file=path.name, limit=MAX_COMPRESSION)
            )

    def __contains__(self, part: str) -> bool:
        return _normalised_path(part) in self._members

    def open(self, part: str) -> IO[bytes]:
        """Open a part for reading. A `KeyError` says that there is none."""
        return self._zipped.open(self._members[_normalised_path(part)])

    def read(self, part: str) -> bytes:
        """Read a whole part."""
        with self.open(part) as file:
            return file.read()

    def links(self, part: str) -> dict[str, str]:
        """List the parts that this one refers to: each by its id, and by its kind (`styles`)."""
        folder, name = posixpath.split(part)
        listing, links = posixpath.join(folder, "_rels", f"{name}.rels"), {}
        for link in ElementTree.fromstring(self.read(listing)) if listing in self else ():
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
            links[link.get("Id", "")] = links[posixpath.basename(link.get("Type", ""))] = target
        return links

    @property
    def workbook(self) -> str:
        """The part of an Excel file that lists the sheets."""
        return self.links("").get("officeDocument", "xl/workbook.xml")


def _normalised_path(name: str) -> str:
    """Write a path in a zip file in lower case, with forward slashes and none in front."""
    return name.replace("\\", "/").lstrip("/").lower()
