"""The files under a model's `data/model`. Every later release must still read each format."""

import gzip
import io
import json
import sysconfig
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.model.held_out import HeldOut
from rockburst.store.errors import DamagedModel, UnsuitableMachine
from rockburst.store.snapshot import ARCHIVE, SOURCE, zipped
from rockburst.tables.files import Files

FORMAT = 3
UNREADABLE = (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)
"""What reading a file raises if it is cut short or overwritten."""


def model_files(
    card: dict[str, Any],
    cases: bytes,
    source: bytes,
    fusion: bytes,
    held_out: HeldOut,
    members: list[bytes | None],
) -> Files:
    """Make the two files of a model in today's format.

    Args:
        card: What describes the model, as JSON values.
        cases: The training cases, as CSV.
        source: The modules that the model needs, as a zip file.
        fusion: From `packing.pack`.
        held_out: The answers on which the model's caution is calibrated.
        members: Each from `packing.pack`, or None if the fusion does not use it.
    """
    packed = {f"member-{index}.pkl.gz": member for index, member in enumerate(members)}
    names = [name if member else None for name, member in packed.items()]
    rows = {name: array for name, array in asdict(held_out.rows).items() if array is not None}
    np.savez(arrays := io.BytesIO(), probabilities=held_out.probabilities, **rows)
    archived = {
        "cases.csv": cases,
        "held_out.npz": arrays.getvalue(),
        SOURCE: source,
        "fusion.pkl.gz": fusion,
        **{name: member for name, member in packed.items() if member},
    }
    card = card | {"format": FORMAT, "members": names, "platform": sysconfig.get_platform()}
    return {
        "card.json": json.dumps(card, indent=1).encode(),
        ARCHIVE: zipped(archived, zipfile.ZIP_STORED),  # The large ones are compressed already.
    }


def read_model_files(folder: Path) -> Files:
    """Read the files of the model in this MLflow folder, of any format, with its archive opened.

    Every format has `card.json`, `cases.csv`, its members, and its code as `source.zip`.

    Raises:
        DamagedModel: A file is gone, or fails its checksum.
        UnsuitableMachine: The model is of a later format, or this machine cannot read a file.
    """
    try:
        return _read(folder)
    except FileNotFoundError as error:
        raise DamagedModel(f"its file {Path(error.filename).name} is gone") from None
    except (gzip.BadGzipFile, *UNREADABLE) as error:
        raise DamagedModel(f"one of its files is damaged ({error})") from None
    except OSError as error:
        raise UnsuitableMachine(f"this machine cannot read its files ({error})") from None


def read_held_out(files: Files) -> HeldOut:
    """Read the answers on which a model's caution is calibrated."""
    arrays = dict(np.load(io.BytesIO(files["held_out.npz"])))
    return HeldOut(probabilities=arrays.pop("probabilities"), rows=Rows(**arrays))


def _read(folder: Path) -> Files:
    """Read a stored model's files by name, as its format lays them out, with checksums."""
    data, code = folder / "data" / "model", folder / "code"
    files = {"card.json": (data / "card.json").read_bytes()}
    card = json.loads(files["card.json"])
    if card["format"] > FORMAT:
        raise UnsuitableMachine(
            f"it has format {card['format']}, and this rockburst reads up to format {FORMAT}. "
            "Upgrade rockburst"
        )
    members = list(filter(None, card["members"]))
    if card["format"] == FORMAT:
        with zipfile.ZipFile(data / ARCHIVE) as archive:
            names = ["cases.csv", "held_out.npz", SOURCE, "fusion.pkl.gz", *members]
            return files | {name: archive.read(name) for name in names}

    if card["format"] == 1:
        names = ["head.pkl.gz"]
        modules = [code / "rockburst" / "model.py", *code.rglob("*.py")]
        sources = {file.relative_to(code).as_posix(): file.read_bytes() for file in modules}
        files[SOURCE] = zipped(sources, zipfile.ZIP_STORED)
    else:
        names = ["fusion.pkl.gz", "held_out.npz"]
        files[SOURCE] = (code / SOURCE).read_bytes()
    for name in ["cases.csv", *names, *members]:
        files[name] = (data / name).read_bytes()
    _verify_checksums(files)
    return files


def _verify_checksums(files: Files) -> None:
    """Raise if a compressed file is not whole. Since format 3, the archive checks them all."""
    for name, content in files.items():
        if name.endswith(".gz") and not gzip.decompress(content):
            raise ValueError(f"{name} is empty")
        if name.endswith((".zip", ".npz")) and zipfile.ZipFile(io.BytesIO(content)).testzip():
            raise ValueError(f"{name} fails its checksum")
