"""Answers as a table to read in a terminal."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from rich.cells import cell_len

from rockburst.tables.table import Table

SHOWN = 1_000
LEGEND = (
    "Stresses in MPa. N, L, M, S: none, light, moderate, strong. "
    "Criteria: Russenes, Wang, energy index, brittleness."
)


def print_answers(table: Table, answers: pd.DataFrame) -> None:
    labels, task = table.labels, table.task
    lines = [["row", str(labels.name), *task.input_names, "grade", "plan_for", "range"]]
    lines[0] += [" N%  L%  M%  S%", "criteria", "flags"]
    for position, (row, answer) in enumerate(answers.head(SHOWN).to_dict("index").items()):
        line = [str(row), labels[row][:30], *map(figure, table.measured.values[position])]
        if answer["problem"]:
            line += ["-"] * 5 + [f"NOT GRADED: {answer['problem']}"]
        else:
            line += [answer["grade"], answer["plan_for"], grade_range(answer)]
            line.append(" ".join(f"{100 * answer[name]:3.0f}" for name in task.probability_names))
            line.append(" ".join(answer[c.name][:1].upper() or "-" for c in task.criteria))
            line.append(answer["flags"])
        lines.append(line)
    print(aligned(lines), LEGEND, sep="\n\n")
    if len(answers) > SHOWN:
        print(f"Only the first {SHOWN:,} rows are shown. --output or --format csv gives them all.")


def aligned(lines: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        for line in cells
    )
    return "\n".join("  ".join(line).rstrip() for line in padded)


def printable(text: str) -> str:
    """Control characters in a user's text would move the cursor or recolour the screen."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def figure(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.4g}"


def grade_range(answer: dict) -> str:
    return " to ".join(dict.fromkeys([answer["grade_low"], answer["grade_high"]]))
