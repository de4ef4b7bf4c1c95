"""`rockburst score`: how models and the criteria do on a table of graded cases."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from rockburst.app.report.terminal import aligned
from rockburst.app.scorecard import Scores, scorecard
from rockburst.cases.outside import MIN_GROUPS, read_outside
from rockburst.store.loading import open_model
from rockburst.tables.options import ReadOptions
from rockburst.task.definition import Task
from rockburst.task.text import printable

COLUMNS = {"accuracy": "accuracy", "qwk": "QWK", "rps": "RPS", "plan_covers": "plan covers"}
LEGEND = (
    "QWK is Cohen's kappa with quadratic weights, and RPS the ranked probability score, where "
    "lower is better.\nA plan covers a case if it is at least the observed grade. A criterion's "
    "plan is its grade.\nThe guess gives every case the frequencies of the training cases' grades."
)


def score(path: Path, uris: Sequence[str], options: ReadOptions, form: str = "table") -> bool:
    """Print each model's scores. Returns whether every graded row could be scored.

    As JSON, one model gives an object and several give a list of them.
    """
    read = cache(lambda task: read_outside(path, task, options))
    cards, pages, notes, wrong = [], [], [], False
    for loaded in map(open_model, uris):
        table = read(loaded.model.reading)
        card = {"model": loaded.name, **scorecard(loaded.model, table), "warnings": loaded.warnings}
        cards.append(card)
        pages.append("\n".join(_page(card, loaded.model.task)))
        notes += [*table.notes, *loaded.warnings]
        if table.wrong:
            notes.append(f"These rows are not scored:\n{table.wrong}")
            wrong = True
    if form == "json":
        print(json.dumps(cards if len(cards) > 1 else cards[0], indent=1, allow_nan=False))
    else:
        print(*pages, LEGEND, sep="\n\n")
    sys.stdout.flush()
    for line in "\n".join(dict.fromkeys(notes)).splitlines():
        print(printable(line), file=sys.stderr)
    return not wrong


def _page(card: Scores, task: Task) -> Iterator[str]:
    yield printable(f"{card['model']}, on the {card['cases']:,} graded cases of {card['file']}")
    near = "their inputs or their rock" if task.rock else "their inputs"
    titles = {
        "unseen_cases": "case(s) that are new to the model:",
        "seen_cases": f"case(s) that are no test, as it was trained on {near}, or nearly:",
    }
    for name, title in titles.items():
        if part := card[name]:
            yield from ("", f"{part['cases']:,} {title}", "", _scores(part, task))
            yield from ("", _confusion(part, task))
    unit = card["resampled"]
    yield f"\nIn brackets: 95% intervals from resampling {MIN_GROUPS} or more {unit}s."
    if unit != "site":
        yield "The file has too few sites to resample, so another site may lie outside them."


def _scores(part: Scores, task: Task) -> str:
    worst = task.grade_names[-1]
    columns = COLUMNS | {"plan_over_by_two": "two too high"} if len(task.grades) > 2 else COLUMNS
    columns = columns | {f"plan_{worst}_share": f"plan is {worst}"}
    columns |= {"range_coverage": "range holds", "range_width": "its width"}
    titles = {each.name: each.title or each.name for each in task.criteria}
    criteria = [(titles[name], scores) for name, scores in part["criteria"].items()]
    rows = [
        [title, f"{scores['cases']:,}", *(_cell(scores, name) for name in columns)]
        for title, scores in [("The model", part), *criteria, ("A guess", part["guess"])]
    ]
    return aligned([["", "cases", *columns.values()], *rows])


def _cell(scores: Scores, name: str) -> str:
    if name not in scores:
        return "-"
    figure = {"qwk": "{:z.2f}", "rps": "{:.3f}", "range_width": "{:.1f}"}.get(name, "{:.0%}").format
    ends = scores["intervals"].get(name)
    return figure(scores[name]) + (f" ({figure(ends[0])} to {figure(ends[1])})" if ends else "")


def _confusion(part: Scores, task: Task) -> str:
    counts = zip(task.grade_names, part["confusion"], strict=True)
    rows = [[f"observed {grade}", *map("{:,}".format, row)] for grade, row in counts]
    return aligned([["The model says", *task.grade_names], *rows])
