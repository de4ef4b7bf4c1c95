"""The report's opening: what was compared, what was found, and what each name means."""

from collections.abc import Iterator

import pandas as pd

from experiments.config.point import MODEL_AXES
from experiments.report import meanings
from experiments.report.findings import Findings
from experiments.report.runs import StoredRun
from experiments.report.section import Section
from experiments.report.sections.results import which_helped
from experiments.selection.standings import CAPTIONS
from rockburst.task.text import some

NAMES_LISTED = 40
"""For each axis, the most names that are explained."""
AXES = {
    "learner": "the kind of model",
    "sampler": "how the grades are evened out among the training cases",
    "fusion": "how several learners give one answer",
    "features": "the quantities that the learners see",
}
"""The parts of a model's name, in their order."""


def sections(findings: Findings) -> Iterator[Section]:
    """Give the summary and the table of names."""
    yield _summary(findings)
    yield _names(findings)


def _summary(findings: Findings) -> Section:
    """Write the report's opening: the data, the main model's scores and what helped."""
    reported = findings.reported
    models, task = len(reported.board.entries), reported.task
    subject = "one model that grades" if models == 1 else f"{models:,} models that grade"
    paragraphs = [
        f"This report is on {subject} a case as {', '.join(task.grade_names[:-1])} or "
        f"{task.grade_names[-1]}. The data are {len(reported.cases):,} cases whose grades are "
        f"known ({findings.dataset}), {CAPTIONS[reported.split]}. The main score is the ranked "
        "probability score (RPS), which is the error of a model's probabilities: 0 is perfect, and "
        "lower is better.",
        f"{reported.role} is {reported.name}. Its RPS is {reported.metric('rps'):.3f}, against "
        f"{reported.metric('frequency_rps'):.3f} for guessing from how common each grade is. Its "
        f"most likely grade was right for {reported.metric('accuracy'):.0%} of the tested cases.",
        *(which_helped(factor, rows) for factor, rows in findings.effects.items()),
    ]
    return Section("What was compared, and what was found", "\n".join(paragraphs))


def _names(findings: Findings) -> Section:
    """Make the table that explains each learner, sampler and other name in the sweep."""
    runs = [StoredRun(findings.store, entry) for each in findings.boards for entry in each.entries]
    own_runs = [run for run in runs if not run.made_elsewhere]
    rows = [
        ("model", run.name, "probabilities from another program, which were only scored here")
        for run in runs
        if run.made_elsewhere
    ]
    for axis in MODEL_AXES:
        # The best run with each name is its example.
        examples = {run.params[axis]: run for run in reversed(own_runs)}
        if axis not in AXES and set(examples) == {"none"}:
            continue
        listed = sorted(examples.items())[:NAMES_LISTED]
        rows += [(axis, name, _meaning(axis, name, run)) for name, run in listed]
        if axis == "learner":
            members = {m.learner.name: m.learner for _, run in listed for m in run.recipe.members}
            rows += [
                ("member", name, meanings.learner_in_words(learner, runs[0].task))
                for name, learner in members.items()
                if name not in examples
            ]
    task = findings.reported.task
    rows += [
        ("quantity", task[name].symbol, task[name].title)
        for name in task.feature_names
        if task[name].symbol and task[name].title
    ]
    parts = "; ".join(f"the {axis} is {meaning}" for axis, meaning in AXES.items())
    text = f"A model is named {'/'.join(AXES)}: {parts}. Anything unusual follows that name."
    table = pd.DataFrame(rows, columns=["part", "name", "meaning"])
    return Section("What the names mean", text, table=table)


def _meaning(axis: str, name: str, run: StoredRun) -> str:
    """Say what one name on one axis means, from a run that has it."""
    recipe, member = run.recipe, run.recipe.members[0]
    match axis:
        case "learner" if len(recipe.members) > 1:
            return f"a pool of the learners {some([each.learner.name for each in recipe.members])}"
        case "learner":
            return meanings.learner_in_words(member.learner, run.task)
        case "sampler" if member.sampler:
            return meanings.in_words(member.sampler)
        case "sampler":
            return "the training cases are used as they are"
        case "preprocess" if member.preprocess:
            steps = ", then ".join(map(meanings.in_words, member.preprocess))
            return f"{steps}, fitted on the training cases"
        case "preprocess":
            return "the learners see the features as they are"
        case "fusion" if name == "none":
            return f"a single learner as it is; of a pool, {meanings.fusion_in_words(recipe)}"
        case "fusion":
            return meanings.fusion_in_words(recipe)
        case "features":
            return some([run.task[feature].label for feature in member.features])
    tuning = next((each.tuning for each in recipe.members if each.tuning), None)
    if tuning:
        return f"the parameters are chosen by {meanings.search_in_words(tuning)}"
    if name.startswith("paper_"):
        return "the parameters that the paper gives"
    return "the learner's parameters are fixed, with no search"
