"""The public files: whose they are, where they live and how to get them."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs

from rockburst.errors import UserError

HOST = "https://raw.githubusercontent.com"
TIMEOUT = 4
_TABLES = "lamauamal/RockBurst/67069286a213663b923f896a30c63796ad163a85/static/data"
_RAW = (
    "aliirshad3098/RockBurst_Prediction_In_Tunnel/f512009816c650b91bc312e8e0b64783af0a9c2a/Data/Raw"
)


class Unavailable(UserError):
    """A published file is not at hand and cannot be downloaded."""


@dataclass(frozen=True)
class Publication:
    """A published file: its local name, its path on the host, and its checksum."""

    file: str
    path: str
    sha256: str


# Zhou, Li and Mitri (2016), doi:10.1061/(ASCE)CP.1943-5487.0000553
ZHOU = Publication(
    "zhou2016.csv",
    f"{_TABLES}/supplemental_data_cp.1943-5487.0000553_zhou.csv",
    "6a1a4720f930a9264b54ab80c71aa73eacb7a59156d7e276ff994498bf5a830c",
)
# Dong et al. (2013), Trans. Nonferrous Met. Soc. China 23, 472-477
DONG = Publication(
    "dong2013.csv",
    f"{_TABLES}/岩爆等级预测的随机森林模型及应用(英文)_董陇军.csv",
    "056e4e1376b3c07c078359144e645d1872db4ad83918501ff3ff36c305812434",
)
# Wang Yu, Xu Qiang et al. (2013), J. Jilin Univ. (Earth Sci. Ed.) 43(6)
RBF_AR = Publication(
    "rbf_ar.csv",
    f"{_TABLES}/工程岩爆灾害判别的RBF-AR耦合模型.csv",
    "7891820bc82a511c74f031ff04d7311355a289293caef1c856e6e062c949476b",
)
# Table S1 of "Long-term prediction modeling of shallow rockburst with small dataset based on
# machine learning"
SHALLOW = Publication(
    "shallow69.docx",
    f"{_RAW}/附表S1.docx",
    "f902d0b4e9a02b88744c50109a73ac10c96d80439b15a815c41578c4bd5e2748",
)
# Jinping II's monitored cases, as used by Liang et al. (2020), doi:10.1007/s11069-020-04255-7
MICROSEISMIC = Publication(
    "microseismic91.xlsx",
    f"{_RAW}/Rockburst_in_tunnel.xlsx",
    "f1c96478f7381051eeb35209260b9a69ae59e73b3bbb2efba72ca164e5d392a6",
)


def fetch(publication: Publication) -> Path:
    """Give the path of a published file, after downloading it if need be and checking it.

    A folder named by `ROCKBURST_DATA` is the user's: it is only read, and nothing is downloaded.
    """
    named = os.environ.get("ROCKBURST_DATA")
    path = Path(named or platformdirs.user_cache_path("rockburst") / "data") / publication.file
    if not path.is_file():
        if named:
            raise Unavailable(f"{path} is missing (ROCKBURST_DATA names its folder).")
        _download(publication, path)
    if hashlib.sha256(path.read_bytes()).hexdigest() != publication.sha256:
        raise UserError(f"{path} fails its checksum, so it is not the published file. Replace it.")
    return path


def _download(publication: Publication, path: Path) -> None:
    """Download a published file to this path, and refuse it if its checksum is wrong."""
    import pooch

    url = f"{HOST}/{quote(publication.path)}"

    def transfer(*arguments: Any) -> None:
        # pooch reports a wrong checksum as a ValueError, which a wrong proxy raises too.
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT)(*arguments)
        except (OSError, ValueError) as error:
            raise _unavailable(publication, error) from error

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(
            url,
            f"sha256:{publication.sha256}",
            fname=path.name,
            path=path.parent,
            downloader=transfer,
        )
    except ValueError as error:
        raise UserError(f"The download of {url} fails its checksum, and was discarded.") from error
    except OSError as error:  # the folder cannot be written
        raise _unavailable(publication, error) from error


def _unavailable(publication: Publication, error: Exception) -> Unavailable:
    """Make the error that says that a download failed, and what the user can do."""
    return Unavailable(
        f"{publication.file} could not be downloaded ({type(error).__name__}). "
        "Check the network and any proxy, or set ROCKBURST_DATA to a folder that holds the file."
    )
