"""The real command, and `experiments.sweep`."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
import yaml

from experiments.config.grid import read_grid
from tests.conftest import SMALL

NO_PROMOTION = "+promotion.at_least.accuracy=1.1"  # saves the start of a new process
FILES = {
    "learner/deep": """
defaults: [rf, _self_]
rf: {params: {n_estimators: 5, max_depth: "${protocol.folds}"}}
""",
    "learner/bagged": """
bagged:
  _target_: sklearn.ensemble.BaggingClassifier
  params:
    n_estimators: 3
    random_state: ${seed}
    estimator: {_target_: sklearn.tree.DecisionTreeClassifier, max_depth: 1}
""",
    "features/two": "names: [stress_ratio, wet]",
    "experiment/own": """# @package _global_
defaults: [override /features: two]
seed: 3
""",
    "primary": "defaults: [config, _self_]\ncaution: {risk: 0.1}",
}


def sweep(workspace, *arguments):
    """Run the command, and give the runs that it added, by name."""
    done = workspace.run("experiments.run", "-m", "workers=1", NO_PROMOTION, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    with pytest.MonkeyPatch.context() as patch:
        runs = workspace.enter(patch).store.search("tags.comparison LIKE '%'")
        return {run.info.run_name: run.data for run in runs}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learner=xgboost +learner.xgboost.params.class_weight=balanced", "no parameter class_we"),
        ("learner=lightgbm +learner.lightgbm.params.subsample=0.5", "while subsample_freq is 0"),
        ("+data.path=cases.csv", "It needs data=file"),
        ("+promotion.qwk=0.9", "+promotion.at_least.qwk"),
        ("+learner.rf.max_depth=1", "learner.rf.params.max_depth"),
        ("data=published +data.rows=100", "It needs data=simulated"),
        ("+registry.nmae=x", "Did you mean registry.name?"),
        ("+features.outliers=iqr", "no setting features.outliers"),
        ("+protocol.test_size=0.3", "no setting protocol.test_size"),
        ("caution.cost=3", "caution.risk"),
        ("+caution.catch=0.9", "caution.risk"),
        ("learner=rf,lr sampler=smot", "There is no sampler=smot. Did you mean smote?"),
        ("--shell-completion", "--shell-completion"),
    ],
)
def test_a_setting_with_no_effect_is_refused_in_one_line(workspace, arguments, message):
    done = workspace.run("experiments.run", "data=simulated", *arguments.split())
    assert done.returncode == 1 and not done.stdout
    assert done.stderr.startswith("Error: ") and done.stderr.count("\n") == 1
    assert message in done.stderr
    assert not list(workspace.folder.iterdir())


def test_values_reach_a_papers_learner_a_swept_group_and_a_sampler(workspace):
    runs = sweep(
        workspace,
        *(*SMALL, "learner=rf,lr", "tuning=paper_ensembles", "sampler=smote"),
        *("learner.rf.params.min_samples_leaf=1,50", "learner.rf.params.n_estimators=5"),
        *("learner.lr.params.C=0.5", "+sampler.sampling_strategy=minority,auto"),
    ).values()
    fitted = {
        (
            run.params.get("rf.min_samples_leaf") or run.params["lr.C"],
            run.params["sampler.sampling_strategy"],
        ): run.metrics["rps"]
        for run in runs
    }
    assert fitted.keys() == {(v, s) for v in ("1", "50", "0.5") for s in ("minority", "auto")}
    assert len(set(fitted.values())) == 6


def test_a_preset_takes_an_override_and_each_subset_is_logged_as_it_is(workspace):
    subsets = ["stress_ratio,wet", "stress_ratio,brittleness,wet", "wet"]
    names = "features.names=" + ",".join(f"[{each}]" for each in subsets)
    runs = sweep(workspace, *SMALL, "experiment=best", "learner=[lr,nb]", "fusion.steps=10", names)
    greedy = [run.params for run in runs.values() if run.params["fusion"] == "greedy"]
    assert sorted(params["features.names"] for params in greedy) == sorted(subsets)
    assert len({params["features"] for params in greedy}) == 3
    assert {params["fusion.steps"] for params in greedy} == {"10"}


def test_own_files_work_as_in_hydra_and_a_colleague_can_rerun_them(
    workspace, new_workspace, simulated, monkeypatch
):
    for name, text in FILES.items():
        (path := workspace.folder / "mine" / f"{name}.yaml").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(text, "utf-8")
    table = simulated.rows[[*simulated.task.input_names, "site"]].assign(
        grade=np.array(simulated.task.grade_names)[simulated.rows["grade"]]
    )
    file = workspace.folder / "岩爆 (1).csv"
    table.rename(columns={"sigma_c": "甲列"}).to_csv(file, index=False)
    arguments = (
        *("--config-dir", "mine", "--config-name", "primary", "+experiment=own"),
        *("learner=deep,bagged", *SMALL[2:]),
        *("data=file", f"data.path={file}", "+data.columns.sigma_c=甲列"),
    )
    runs = sweep(workspace, *arguments)
    deep, bagged = (
        runs[f"{name}/none/none/two caution.risk=0.1 seed=3"] for name in ("deep", "bagged")
    )
    assert (deep.params["rf.max_depth"], deep.params["rf.min_samples_leaf"]) == ("3", "2")
    assert deep.params["learner.rf.seed_param"] == "random_state"
    assert bagged.params["bagged.random_state"] == "3"
    assert bagged.params["bagged.estimator.max_depth"] == "1"

    origin = read_grid(arguments).origin
    assert {
        f"mine/{name}.yaml": text for name, text in FILES.items()
    }.items() <= origin.files.items()
    assert {"python", "rockburst", "scikit-learn"} <= origin.versions.keys()
    elsewhere = new_workspace().enter(monkeypatch).folder
    for name, text in origin.files.items():
        (elsewhere / name).parent.mkdir(parents=True, exist_ok=True)
        (elsewhere / name).write_text(text, "utf-8")
    again = read_grid(shlex.split(origin.command)[3:])
    assert {point.key for point in again.points} == {run.tags["key"] for run in runs.values()}


def test_cfg_shows_each_point_that_would_run(workspace):
    done = workspace.run("experiments.run", "--cfg", "job", "experiment=best", "seed=0,1")
    shown = list(yaml.safe_load_all(done.stdout))
    assert len(shown) == 12 and not any("rf" in config["learner"] for config in shown)
    assert [config["seed"] for config in shown[:2]] == [0, 1]
    part = (
        "-p",
        "learner.rf.params",
        "--resolve",
        "learner.rf.params.n_estimators=${protocol.folds}",
    )
    done = workspace.run("experiments.run", "--cfg", "job", *part)
    assert yaml.safe_load(done.stdout) == {"n_estimators": 5, "min_samples_leaf": 2}
    assert not list(workspace.folder.iterdir())


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("--help", "smote_enn"),
        ("--cfg job fusion=stack_lr", "meta: lr"),
        ("--info defaults learner=basics,rf", "learner/knn"),
        ("--cfg hydra -p hydra.launcher hydra/launcher=basic", "BasicLauncher"),
    ],
)
def test_hydras_other_flags_answer(workspace, arguments, text):
    done = workspace.run("experiments.run", *arguments.split())
    assert done.returncode == 0 and text in done.stdout


SCRIPT = """
import gc, json, os, sys
def state():
    return gc.get_threshold(), [os.environ.get(f"{x}_NUM_THREADS") for x in ("OMP", "OPENBLAS")]
before = state()
import experiments
board = experiments.sweep(*sys.argv[1:])
with open("result.json", "w") as file:
    json.dump({"same": state() == before, "rps": list(board["rps"])}, file)
"""


def test_a_plain_script_gets_the_leaderboard_and_keeps_its_own_settings(workspace):
    (workspace.folder / "script.py").write_text(SCRIPT, "utf-8")
    unset = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"])
    done = workspace.run("script", *SMALL, "learner=nb,lr", "workers=1", NO_PROMOTION, env=unset)
    assert (done.returncode, done.stderr) == (0, "")
    result = json.loads((workspace.folder / "result.json").read_text("utf-8"))
    assert result["same"] and len(result["rps"]) == 2 and result["rps"] == sorted(result["rps"])


def test_importing_the_packages_prints_nothing_and_leaves_the_collector_alone():
    code = "import gc; t = gc.get_threshold(); import experiments; assert gc.get_threshold() == t"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_name_that_the_terminal_cannot_show_is_printed_with_escapes(workspace):
    arguments = ("--cfg", "job", "-p", "data.path", "data=file", "data.path=岩爆.csv")
    done = workspace.run("experiments.run", *arguments, env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stdout) == (0, "\\u5ca9\\u7206.csv\n")
