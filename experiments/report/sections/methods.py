"""A short account of how the shown run was made and tested, with citations, for a paper."""

from experiments.report.shown import Shown
from rockburst.cases.sources import SIMULATED, TABLES
from rockburst.learning.recipe import Component

LIBRARIES = {
    "xgboost": "Chen and Guestrin 2016",
    "lightgbm": "Ke et al. 2017",
    "catboost": "Prokhorenkova et al. 2018",
}
"""The learners that have a paper of their own to cite."""
SPLITS = {
    "site": "Whole sites were assigned to {folds} folds (Roberts et al. 2017)",
    "rock": "Cases of one rock were kept together in {folds} folds, which does not test a new site",
    "case": "Cases were assigned to {folds} folds at random, which does not test a new site",
    "clean": "Cases were assigned to {folds} folds at random. This is LEAKY, as a rock can be on "
    "both sides",
    "paper": "All rows, repeats included, were resampled, and a random fifth was then held out. "
    "This is LEAKY, and serves only for comparison with papers that do the same",
}


def account(shown: Shown, titles: list[str]) -> list[str]:
    """The paragraphs for one dataset. `titles` are those of the figures that were drawn."""
    return [_cases(shown), _model(shown), _test(shown), _explanations(titles)]


def _cases(shown: Shown) -> str:
    cases, task = shown.cases, shown.task
    files = (source.partition(": ")[0] for source in cases["source"].unique())
    sources = "; ".join(dict.fromkeys(TABLES.get(name, name) for name in files))
    origin = "SIMULATED cases" if sources == SIMULATED else f"distinct cases ({sources})"
    sites = f" from {cases['site'].nunique():,} sites" * (shown.split == "site")
    grades = (f"{name} {sum(cases['grade'] == n):,}" for n, name in enumerate(task.grade_names))
    return (
        f"The data were {len(cases):,} {origin}{sites}, after {len(shown.rows) - len(cases):,} "
        f"repeated rows were set aside. Their grades were {', '.join(grades)}."
    )


def _model(shown: Shown) -> str:
    recipe, params = shown.recipe, shown.entry.run.data.params
    first = recipe.members[0]
    learners = [
        member.learner.name
        + f" ({LIBRARIES.get(member.learner.name)})" * (member.learner.name in LIBRARIES)
        for member in recipe.members
    ]
    sentences = [
        f"The model {shown.entry.name} used the features "
        f"{', '.join(map(shown.label, first.features))} and the "
        f"learner{'s' * (len(learners) > 1)} {', '.join(learners)}, "
        "through scikit-learn's interface (Pedregosa et al. 2011)."
    ]
    if recipe.meta:
        sentences.append(
            f"A meta-model, {recipe.meta.name}, was stacked on their out-of-fold probabilities "
            "(Wolpert 1992)."
        )
    elif len(learners) > 1:
        sentences.append(f"Their probabilities were joined by the fusion {params['fusion']}.")
    if first.sampler:
        rows = "All rows" if shown.split == "paper" else "Only the training rows of each fit"
        sentences.append(f"{rows} were resampled by {_sampler(first.sampler)}.")
    if tuning := next((member.tuning for member in recipe.members if member.tuning), None):
        sentences.append(
            f"Parameters were chosen by {tuning.metric} on inner folds of the training rows, in a "
            f"search of {tuning.trials} trials by {tuning.search.target} (Akiba et al. 2019)."
        )
    return " ".join(sentences)


def _sampler(sampler: Component) -> str:
    cited = " (Lemaitre et al. 2017)" * sampler.target.startswith("imblearn.")
    return sampler.target.rpartition(".")[2] + cited


def _test(shown: Shown) -> str:
    params, seeds = shown.entry.run.data.params, len(shown.entry.runs)
    rivals, repeats = len(shown.board.entries), int(params["protocol.repeats"])
    sentences = [
        f"{SPLITS[shown.split].format(folds=params['protocol.folds'])}.",
        f"Scores are means over {repeats} such splits." * (repeats > 1),
        f"Each fit was made with {seeds} seeds, whose scores were averaged." * (seeds > 1),
        "Recipes were ranked by the ranked probability score (Epstein 1969), and agreement was "
        "measured by quadratic weighted kappa (Cohen 1968).",
        "The 95% intervals come from drawing whole sites with replacement, or whole rocks or cases "
        "where no site is named (Field and Welsh 2007).",
    ]
    if rivals > 1 and params["protocol"] != "paper":
        corrected = shown.board.corrected(shown.board.entries)
        sentences.append(
            f"{rivals:,} recipes were compared on the same folds. Corrected for that choice "
            f"(Tsamardinos et al. 2018), the best has an RPS of {corrected['rps']:.3f} and an "
            f"accuracy of {corrected['accuracy']:.2f}."
        )
    return " ".join(filter(None, sentences))


def _explanations(titles: list[str]) -> str:
    sentences = {
        "Permutation importance": "Importances are the rise in the ranked probability score on "
        "held-out rows when one feature is permuted (Breiman 2001).",
        "SHAP summary": "SHAP values of the measured inputs come from Kernel SHAP on the final "
        "model (Lundberg and Lee 2017).",
        "Partial dependence": "Partial dependence follows Friedman 2001.",
    }
    return " ".join(sentence for title, sentence in sentences.items() if title in titles)
