"""A model as files. Every later release must still read each format that was released."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from rockburst.errors import UserError
from rockburst.evaluation.fits import unpack
from rockburst.model.fitted import Model

FORMAT = 1


def model_files(
    card: dict[str, Any], cases: bytes, head: bytes, members: list[bytes | None]
) -> dict[str, bytes]:
    """The files of a model, by name. `cases` is CSV; the head and the members are packed."""
    stored = [member and f"member-{index}.pkl.gz" for index, member in enumerate(members)]
    return {
        "card.json": json.dumps({**card, "format": FORMAT, "members": stored}, indent=1).encode(),
        "cases.csv": cases,
        "head.pkl.gz": head,
        **{name: member for name, member in zip(stored, members, strict=True) if name and member},
    }


def load(folder: Path) -> Model:
    card = json.loads((folder / "card.json").read_bytes())
    if card["format"] > FORMAT:
        raise UserError(
            f"This model has format {card['format']}, and this rockburst reads up to format "
            f"{FORMAT}. Upgrade rockburst."
        )
    return Model(
        members=[name and unpack((folder / name).read_bytes()) for name in card["members"]],
        head=unpack((folder / "head.pkl.gz").read_bytes()),
        cases=pd.read_csv(
            folder / "cases.csv",
            dtype={"site": str, "source": str},
            keep_default_na=False,
        ),
        card=card,
    )
