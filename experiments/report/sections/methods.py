"""A draft of a paper's methods: how the reported run was made and tested, with citations."""

from collections.abc import Collection
from dataclasses import replace

from experiments.report import meanings, pictures
from experiments.report.runs import ReportedRun
from experiments.report.sections.comparison import FRIEDMAN
from rockburst.cases.sources import SIMULATED, TABLES
from rockburst.learning.recipe import Component, MemberRecipe

SPLITS = {
    "site": "Whole sites were assigned to {folds} folds (Roberts et al. 2017)",
    "time": "Each of {folds} consecutive folds was forecast from earlier cases alone",
    "rock": "Cases of one rock were kept together in {folds} folds, which does not test a new site",
    "case": "Cases were assigned to {folds} folds at random, which does not test a new site",
    "clean": "Cases were assigned to {folds} folds at random. This is LEAKY, as a rock can be on "
    "both sides",
    "paper": "All rows, repeats included, were resampled, and a random fifth was then held out. "
    "This is LEAKY, and serves only for comparison with papers that do the same",
}
ANALYSES = {
    "The effect of": "A difference between models has a 95% t interval, whose standard error comes "
    "from the same draws, and whose degrees of freedom from the effective number of sites "
    "(Kish 1965).",
    FRIEDMAN: "Models were also ranked within each site, and compared by the Friedman test with "
    "Nemenyi's test of each pair (Demšar 2006).",
    "Permutation importance": "Importances are the rise in the ranked probability score on "
    "held-out rows when one feature is permuted (Breiman 2001).",
    "SHAP summary": "SHAP values of the measured inputs come from Kernel SHAP on the final model "
    "(Lundberg and Lee 2017).",
    "Partial dependence": "Partial dependence shows the final model's mean answer as one input "
    "changes (Friedman 2001).",
}
"""By the start of a section's title, the sentence that the methods need if the report has it."""


def paragraphs(reported: ReportedRun, titles: Collection[str]) -> list[str]:
    """Write the methods for one dataset. `titles` are those of the sections that were drawn."""
    analyses = [
        sentence
        for start, sentence in ANALYSES.items()
        if any(title.startswith(start) for title in titles)
    ]
    written = [_cases(reported), describe_model(reported), _test(reported), " ".join(analyses)]
    return [paragraph for paragraph in written if paragraph]


def _cases(reported: ReportedRun) -> str:
    """Write the sentences on how many cases there were, their sources and their grades."""
    cases, task = reported.cases, reported.task
    files = (source.partition(": ")[0] for source in cases["source"].unique())
    sources = "; ".join(dict.fromkeys(TABLES.get(name, name) for name in files))
    origin = "SIMULATED cases" if sources == SIMULATED else f"distinct cases ({sources})"
    if reported.split == "site":
        origin += f" from {cases['site'].nunique():,} sites"
    repeats = len(reported.rows) - len(cases)
    if repeats:
        origin += f", after {repeats:,} repeated rows were set aside"
    grades = (f"{name} {sum(cases['grade'] == n):,}" for n, name in enumerate(task.grade_names))
    return f"The data were {len(cases):,} {origin}. Their grades were {', '.join(grades)}."


def describe_model(reported: ReportedRun) -> str:
    """Say how the model was fitted: each of its parts, with the parameters."""
    if reported.made_elsewhere:
        return (
            f"The model {reported.name} was fitted by another program, and only its held-out "
            "probabilities were scored here. Nothing here checks how it was fitted."
        )
    recipe, first = reported.recipe, reported.recipe.members[0]
    sentences = [
        f"The model {reported.name} used the features "
        f"{', '.join(map(reported.label, first.features))}, and was fitted through scikit-learn's "
        "interface (Pedregosa et al. 2011)."
    ]
    searched = first.tuning.space if first.tuning else {}
    for number, step in enumerate(first.preprocess, start=1):
        parts = [meanings.in_words(step), _details(step, searched=step.own(searched))]
        if step.scale:
            parts.append("on standardised features")
        sentences.append(
            f"Preprocessing step {number}, fitted on the training rows of each fit alone, was "
            f"{', '.join(parts)}."
        )
    if first.sampler:
        rows = "All rows" if reported.split == "paper" else "Only the training rows of each fit"
        sampler = f"{meanings.in_words(first.sampler)}, {_details(first.sampler)}"
        sentences.append(f"{rows} were resampled, by {sampler}.")
    sentences += [_learner(reported, member) for member in recipe.members]
    if recipe.meta:
        stack = f"{meanings.fusion_in_words(recipe)} (Wolpert 1992)"
        sentences.append(f"The answer came from {stack}, {_details(recipe.meta)}.")
    elif len(recipe.members) > 1:
        sentences.append(f"The answer came from {meanings.fusion_in_words(recipe)}.")
        sentences.append(_weights(reported))
    return " ".join(sentences)


def _details(component: Component, searched: Collection[str] = ()) -> str:
    """Give a component's parameters as code, less the searched ones, and the works to cite."""
    fixed = {name: value for name, value in component.params.items() if name not in searched}
    works = "; ".join(meanings.citations(component))
    code = f"built as {meanings.as_code(replace(component, params=fixed))}"
    return f"{code} ({works})" if works else code


def _learner(reported: ReportedRun, member: MemberRecipe) -> str:
    """Describe one learner with its parameters, and the search that chose any of them."""
    learner, tuning = member.learner, member.tuning
    space = tuning.space if tuning else {}
    parts = [meanings.learner_in_words(learner, reported.task), _details(learner, searched=space)]
    if learner.scale:
        parts.append("on standardised features")
    if learner.balanced:
        parts.append("with each grade given the same weight")
    if learner.site_weights:
        parts.append("with each case weighted down by the size of its site")
    sentences = [f"The learner {learner.name} was {', '.join(parts)}."]
    if tuning:
        ranges = "; ".join(f"{name} {_range(values)}" for name, values in space.items())
        chosen = ", ".join(
            f"{name} = {_rounded(reported.params.get(f'{learner.name}.{name}', 'unknown'))}"
            for name in space
        )
        sentences.append(
            f"Some parameters ({ranges}) were chosen by {meanings.search_in_words(tuning)}, "
            f"{_details(tuning.search)}. It was scored by {tuning.metric} on inner folds of the "
            f"training rows, and run anew for each test fold. The final model has {chosen}."
        )
    return " ".join(sentences)


def _range(values: list | dict) -> str:
    """Put the values that a search may give one parameter into words."""
    if isinstance(values, list):
        return f"among {', '.join(map(str, values))}"
    words = f"from {values['low']:g} to {values['high']:g}"
    if values.get("step"):
        words += f" in steps of {values['step']:g}"
    return f"{words} on a logarithmic scale" if values.get("log") else words


def _rounded(value: str) -> str:
    """Round a logged value to four digits, if it is a number."""
    try:
        return f"{float(value):.4g}"
    except ValueError:
        return value


def _weights(reported: ReportedRun) -> str:
    """Write the sentence that gives each learner's weight in the final ensemble."""
    weights = (f"{name} {weight:.2f}" for name, weight in pictures.weights(reported).items())
    return f"In the final model, the weights were {', '.join(weights)}."


def _test(reported: ReportedRun) -> str:
    """Write the paragraph on how the model was tested and ranked, and what it scored."""
    params, seeds = reported.params, len(reported.entry.runs)
    sentences = [f"{SPLITS[reported.split].format(folds=params['protocol.folds'])}."]
    if reported.split == "time":
        sentences.append(
            f"The gap before each forecast was {params['protocol.gap']} cases. The "
            "baseline was the recent frequency of each grade, updated after each case."
        )
    if params.get("protocol.learning") == "True":
        sentences.append("Within a fold, the model was updated with each case as it arrived.")
    if len(reported.tests) > seeds:
        sentences.append(f"Scores are means over {len(reported.tests) // seeds} such splits.")
    if seeds > 1:
        sentences.append(f"Each fit was made with {seeds} seeds, whose scores were averaged.")
    sentences += [
        "Models were ranked by the ranked probability score, RPS (Epstein 1969), and agreement was "
        "measured by quadratic weighted kappa (Cohen 1968).",
        f"This model had an RPS of {reported.metric('rps'):.3f} and an accuracy of "
        f"{reported.metric('accuracy'):.2f}.",
    ]
    if reported.corrected and len(reported.board.entries) > 1:
        sentences.append(
            "Corrected for its having been chosen among several (Tsamardinos et al. 2018), these "
            f"are {reported.corrected['rps']:.3f} and {reported.corrected['accuracy']:.2f}."
        )
    groups = "whole sites, or whole rocks or cases where no site is named"
    if reported.split == "time":
        groups = "blocks of neighbouring cases"
    sentences.append(
        f"A score's 95% percentile interval comes from drawing {groups}, with replacement "
        "(Field and Welsh 2007)."
    )
    return " ".join(sentences)
