"""`rockburst score`: how models and the criteria do on a table of graded cases."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from rockburst.app.report.terminal import aligned
from rockburst.app.scorecard import Scores, scorecard
from rockburst.cases.outside import MIN_GROUPS, read_outside
from rockburst.model.caveats import plan_record
from rockburst.store.loading import open_model
from rockburst.tables.options import ReadOptions
from rockburst.task.definition import Task
from rockburst.task.text import printable

GRADE_COLUMNS = {
    "accuracy": "accuracy",
    "qwk": "QWK",
    "rps": "RPS",
    "plan_covers": "plan covers",
    "plan_over_by_two": "two too high",
}
WARNING_COLUMNS = {
    "hits": "hits",
    "misses": "misses",
    "false_alarms": "false alarms",
    "hit_rate": "hit rate",
    "false_alarm_rate": "false-alarm rate",
    "alarm_precision": "precision",
    "average_precision": "average precision",
    "rps": "RPS",
}
FORMATS = {
    **dict.fromkeys(("hits", "misses", "false_alarms"), "{:,.0f}"),
    **dict.fromkeys(("qwk", "average_precision"), "{:z.2f}"),
    "rps": "{:.3f}",
    "range_width": "{:.1f}",
}
"""Every other score is a percentage."""


def score(path: Path, uris: Sequence[str], options: ReadOptions, form: str = "table") -> bool:
    """Print each model's scores. Returns whether every graded row could be scored.

    As JSON, one model gives an object and several give a list of them.
    """
    read = cache(lambda task, order: read_outside(path, task, options, order))
    cards, pages, notes, wrong = [], [], [], False
    legend: list[str] = []
    for loaded in map(open_model, uris):
        table = read(loaded.model.reading, loaded.model.card["params"].get("data.order"))
        card = {"model": loaded.name, **scorecard(loaded.model, table), "warnings": loaded.warnings}
        cards.append(card)
        pages.append("\n".join(_page(card, loaded.model.task)))
        legend += _legend(card)
        notes += [*table.notes, *loaded.warnings]
        if table.wrong:
            notes.append(f"These rows are not scored:\n{table.wrong}")
            wrong = True
    if form == "json":
        print(json.dumps(cards if len(cards) > 1 else cards[0], indent=1, allow_nan=False))
    else:
        print(*pages, "\n".join(dict.fromkeys(legend)), sep="\n\n")
    sys.stdout.flush()
    for line in "\n".join(dict.fromkeys(notes)).splitlines():
        print(printable(line), file=sys.stderr)
    return not wrong


def _page(card: Scores, task: Task) -> Iterator[str]:
    """Give the lines that describe one model's scores."""
    yield printable(f"{card['model']}, on the {card['cases']:,} graded cases of {card['file']}")
    near = "their inputs or their rock" if task.rock else "their inputs"
    titles = {
        "unseen_cases": "case(s) that are new to the model:",
        "seen_cases": f"case(s) that are no test, as it was trained on {near}, or nearly:",
    }
    for name, title in titles.items():
        part = card[name]
        if not part:
            continue
        yield from ("", f"{part['cases']:,} {title}", "", _scores(part, task), "")
        if len(task.grades) == 2:
            yield plan_record(part, task, card["risk"])
        else:
            yield _confusion(part, task)
    unit = card["resampled"]
    yield f"\nIn brackets: 95% intervals from resampling {MIN_GROUPS} or more {unit}s."
    if unit == "block":
        yield "A block is a run of neighbouring rows. Another site may lie outside these intervals."
    elif unit != "site":
        yield "The file has too few sites to resample, so another site may lie outside them."


def _legend(card: Scores) -> Iterator[str]:
    """Explain the words in a model's tables."""
    yield "RPS is the ranked probability score, where lower is better."
    if len(card["grades"]) == 2:
        yield "A hit is a case of the worse grade that was warned of, and a miss one that was not."
        yield "A false alarm is a warning of any other case, and its rate is among those cases."
        yield "Precision is the share of warnings that were hits. Its average is over all risks."
    else:
        yield "QWK is Cohen's kappa with quadratic weights."
        yield "A plan covers a case if it is at least the observed grade."
    if card["criteria"]:
        yield "A criterion's plan is its grade."
    if card["resampled"] == "block":
        yield "The guess is the recent frequency of each grade, updated after each row."
    else:
        yield "The guess gives every case the frequencies of the training cases' grades."


def _scores(part: Scores, task: Task) -> str:
    """Lay out the scores of the model, the criteria and the guess as a table."""
    worst, columns = task.grade_names[-1], WARNING_COLUMNS
    if len(task.grades) > 2:
        columns = GRADE_COLUMNS | {f"plan_{worst}_share": f"plan is {worst}"}
        columns |= {"range_coverage": "range holds", "range_width": "its width"}
    titles = {each.name: each.title or each.name for each in task.criteria}
    criteria = [(titles[name], scores) for name, scores in part["criteria"].items()]
    rows = [
        [title, f"{scores['cases']:,}", *(_cell(scores, name) for name in columns)]
        for title, scores in [("The model", part), *criteria, ("A guess", part["guess"])]
    ]
    return aligned([["", "cases", *columns.values()], *rows])


def _cell(scores: Scores, name: str) -> str:
    """Write one score, with its interval if it has one."""
    if name not in scores:
        return "-"
    figure = FORMATS.get(name, "{:.0%}").format
    ends = scores["intervals"].get(name)
    return figure(scores[name]) + (f" ({figure(ends[0])} to {figure(ends[1])})" if ends else "")


def _confusion(part: Scores, task: Task) -> str:
    """Lay out the confusion matrix, with a row for each observed grade."""
    counts = zip(task.grade_names, part["confusion"], strict=True)
    rows = [[f"observed {grade}", *map("{:,}".format, row)] for grade, row in counts]
    return aligned([["The model says", *task.grade_names], *rows])
