"""A paper's tables and pictures, each beside what holds at a new site.

A section appears if the sweep has the runs for it, so a study's preset needs no code.
"""

import re
from collections.abc import Iterator

import pandas as pd

from experiments.config.options import Config
from experiments.report import charts
from experiments.report.charts import Section
from experiments.report.findings import RUNGS, Findings, prefixed
from experiments.tracking.store import model_of
from rockburst.loading import open_model

Twins = dict[str, pd.DataFrame]
SHOWN = 100


def sections(findings: Findings, paper: Config) -> Iterator[Section]:
    if twins := findings.twins:
        yield from _headline(findings)
        yield from _ladder(findings)
        yield from _training(twins)
        yield from _gains(twins)
        yield from _subsets(twins)
        yield from _importances(twins, paper.get("importance"))
        yield from _sampling(twins, paper.get("kappa", {}))
        yield from _field_cases(twins, paper.get("field_cases"))


def _models(twins: Twins) -> pd.DataFrame:
    """The paper's models in its order, without their feature subsets, under distinct labels."""
    rows = pd.concat(twins.values())
    rows = rows[~rows.index.duplicated()]
    order = {model: _paper_order(name) for model, name in rows["paper_name"].items()}
    rows = rows.loc[sorted(order, key=lambda model: (order[model], model))]
    names = rows["paper_name"].mask(rows["paper_name"] == "", rows.index.to_series())
    rows = rows[rows["published"].notna() | ~names.isin(names[rows["published"].notna()])]
    names = names[rows.index]
    single = (rows["fusion"] == "none") & (rows["paper_name"] != "")
    names = names.mask(single, names + " (" + rows["learner"] + ")")
    return rows.assign(label=names.mask(names.duplicated(keep=False), rows.index.to_series()))


def _paper_order(name: str) -> tuple:
    numbered = re.fullmatch(r"(\D*)(\d*)", name)
    word, number = numbered.groups() if numbered else (name, "")
    return not name, word.casefold(), int(number or 0)


def _side_by_side(twins: Twins, metric: str, models: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame({title: rows[metric] for title, rows in twins.items()}, models.index)
    return table.set_axis(models["label"])


def _headline(findings: Findings) -> Iterator[Section]:
    models = _models(twins := findings.twins)
    table = _side_by_side(twins, "accuracy", models)
    table.insert(0, "published", models["published"].to_numpy())
    (panel,) = charts.listed(min(len(table), SHOWN), width=8)
    charts.dots(panel, table.head(SHOWN).dropna(axis=1, how="all"), "accuracy")
    spreads = {}
    for model, entry in twins["reproduced"]["entry"].items() if "reproduced" in twins else ():
        if model in models.index:
            splits = findings.stored(entry, "repeats")["accuracy"]
            label, published = models.at[model, "label"], models.at[model, "published"]
            low, high, below = splits.min(), splits.max(), (splits.round(4) < published).sum()
            panel.hlines(table.index.get_loc(label), low, high, charts.COLOURS["reproduced"], lw=1)
            spreads[label] = {
                "its splits": f"{low:.2f} to {high:.2f}",
                "published is above": f"{below} of {len(splits)}" * pd.notna(published),
            }
    yield Section(
        "Published, reproduced, and at a new site",
        "Accuracy. Reproduced is the mean over random splits under the paper's protocol, and its "
        "line runs from the lowest split to the highest. The paper reports one split.",
        charts.svg(panel),
        table.join(pd.DataFrame(spreads).T).rename_axis("model").reset_index(),
    )
    others = {
        f"{metric}, {title}": values
        for metric in ("precision", "recall", "f1", "kappa")
        for title, values in _side_by_side(twins, metric, models).items()
    }
    yield Section(
        "The paper's other scores",
        "Precision, recall and F1 are weighted by grade.",
        table=pd.DataFrame(others).rename_axis("model").reset_index(),
    )


def _ladder(findings: Findings) -> Iterator[Section]:
    rungs = findings.table.pivot_table("accuracy", "rung", "model").reindex(list(RUNGS))
    table = rungs.dropna(axis=1, thresh=3).dropna(how="all").rename(index=RUNGS).iloc[:, :4]
    if not table.empty:
        (panel,) = charts.panels(width=8, height=2.2)
        yield Section(
            "The ladder: accuracy as each leak is closed",
            "The recipes stay the same. Only the test changes.",
            charts.svg(charts.dots(panel, table, "accuracy")),
            table.rename_axis("test").reset_index(),
        )


def _training(twins: Twins) -> Iterator[Section]:
    models = _models(twins)
    if len(models := models[models["fusion"] == "none"].head(SHOWN)):
        table = _side_by_side(twins, "accuracy", models)
        table["on its training rows"] = models["train_accuracy"].to_numpy()
        (panel,) = charts.listed(len(table), width=8)
        yield Section(
            "Training against test accuracy",
            "Of the single learners.",
            charts.svg(charts.dots(panel, table, "accuracy")),
        )


def gain(rows: pd.DataFrame) -> pd.Series:
    """Each model's accuracy less that of its best member alone, if the sweep has them all."""
    setting = ["sampler", "features", "tuning"]
    alone = rows[rows["fusion"] == "none"].pivot_table("accuracy", setting, "learner")
    members = prefixed(rows, "weight").notna()
    scores = alone.reindex(pd.MultiIndex.from_frame(rows[setting]), columns=members.columns)
    best = scores.set_axis(rows.index).where(members, 0).max(axis=1, skipna=False)
    return rows["accuracy"] - best


def _gains(twins: Twins) -> Iterator[Section]:
    models = _models(twins)
    gains = {title: rows.assign(gain=gain(rows)) for title, rows in twins.items()}
    table = _side_by_side(gains, "gain", models[models["fusion"] != "none"]).dropna(how="all")
    if len(table):
        (panel,) = charts.listed(min(len(table), SHOWN), width=8)
        charts.dots(panel, table.head(SHOWN), "gain in accuracy").axvline(0, c="k", lw=0.6)
        better = " and ".join(f"{(table[title] > 0).sum()} {title}" for title in table)
        yield Section(
            "The gain of each fusion over its best member",
            f"Of {len(table)} fusions, those that beat their best member number {better}. That "
            "member is picked with hindsight, which flatters it.",
            charts.svg(panel),
        )


def _subsets(twins: Twins) -> Iterator[Section]:
    tables = {
        title: rows[rows["paper_name"] != ""]
        .pivot_table("accuracy", "paper_name", "features")
        .dropna(thresh=2)
        for title, rows in twins.items()
    }
    if all(len(table) for table in tables.values()):
        panels = charts.panels(len(tables), height=1 + 0.3 * max(map(len, tables.values())))
        for panel, (title, table) in zip(panels, tables.items(), strict=True):
            table = table.loc[sorted(table.index, key=_paper_order)]
            charts.heatmap(panel, table, ".3f", cmap="Blues").set_title(title)
        yield Section(
            "Feature subsets",
            "Accuracy. m1 has all six features. m2 lacks σθ/σc, m3 σθ, m4 σc/σt, m5 σt and m6 Wet.",
            charts.svg(panels[0]),
        )


def _importances(twins: Twins, published: dict[str, float] | None) -> Iterator[Section]:
    """The paper's picture is of the learners on which it also tries subsets."""
    rows, models = next(iter(twins.values())), _models(twins)
    varied = rows.loc[rows["paper_name"].duplicated() & (rows["paper_name"] != ""), "paper_name"]
    models = models[models["paper_name"].isin(varied) & (models["fusion"] == "none")]
    if published and len(models):
        table = prefixed(models.set_index("label"), "paper_importance").T
        table = table.assign(mean=table.mean(axis=1), published=pd.Series(published))
        (panel,) = charts.panels(width=9, height=2.6)
        yield Section(
            "Feature importance",
            "Each ensemble's own measure, as shares, and their mean beside the published mean.",
            charts.svg(charts.dots(panel, table, "importance")),
            table.rename_axis("feature").reset_index(),
        )


def _sampling(twins: Twins, published: dict[str, float]) -> Iterator[Section]:
    tables = {
        title: rows[rows["fusion"] == "none"].pivot_table("kappa", "learner", "sampler").dropna()
        for title, rows in twins.items()
    }
    if all(len(table.columns) > 1 and len(table) for table in tables.values()):
        learners = next(iter(tables.values())).index
        panels = charts.listed(len(learners), len(tables))
        for panel, (title, table) in zip(panels, tables.items(), strict=True):
            charts.dots(panel, table.reindex(learners), "Cohen's kappa", panel is panels[0])
            panel.set_title(title)
        means = {"published": published} | {title: each.mean() for title, each in tables.items()}
        yield Section(
            "Kappa with and without sampling",
            "The table gives the mean over the learners. Under the paper's protocol, oversampling "
            "also changes the test rows.",
            charts.svg(panels[0]),
            pd.DataFrame(means).rename_axis("sampler").reset_index(),
        )


def _field_cases(twins: Twins, cases: list[Config] | None) -> Iterator[Section]:
    *_, rows = twins.values()
    models = _models({"": rows})
    if cases and len(models := models[models["paper_name"] != ""]):
        given = pd.DataFrame(cases)
        columns = ["grade", "plan_for", "grade_low", "grade_high"]
        tables = []
        for label, entry in zip(models["label"], models["entry"], strict=True):
            model = open_model(f"models:/{model_of(entry.run)}").model
            answers = model.predict(given[list(model.task.input_names)])
            tables.append(given.assign(model=label).join(answers[columns]))
        table = pd.concat(tables)
        right = (table["grade"] == table["observed"]).sum()
        yield Section(
            "The paper's field cases",
            f"Predicted by the logged models. {right} of these {len(table)} grades are right.",
            table=table.astype(dict.fromkeys(given, str)),
        )
