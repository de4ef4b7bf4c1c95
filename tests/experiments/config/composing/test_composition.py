import pytest
from hydra import compose, initialize_config_dir
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from experiments.config.arguments import parse_arguments
from experiments.config.options import choices
from experiments.config.request import Request
from rockburst.task.shipped import SHIPPED

FILES = {
    "learner__deep": """
defaults: [rf, _self_]
rf:
  params: {max_depth: 3, random_state: "${seed}"}
  space: {max_features: {high: 0.5}}
""",
    "learner__bagged": """
bagged:
  _target_: sklearn.ensemble.BaggingClassifier
  params:
    n_estimators: ${protocol.folds}
    max_samples: ${.n_estimators}
    estimator: {_target_: sklearn.tree.DecisionTreeClassifier, max_depth: 2}
""",
    "learner__sampled": """# @package _global_
defaults: [nb@learner, _self_, override /sampler: smote]
""",
    "learner__paired": "defaults: [nb, /sampler/smote@_global_.sampler, _self_]",
    "experiment__strict": """# @package _global_
defaults: [override /learner: lr, override /protocol: rock]
seed: 7
strength: 0.25
learner: {lr: {params: {C: "${strength}"}}}
""",
    "extras__quick": "# @package _global_\nprotocol: {repeats: 1}",
    "special__lr_smote": "# @package _global_\nsampler: {k_neighbors: 2}",
    "own": "defaults: [config, _self_, override learner: nb]\nseed: 4",
    "specialised": """
defaults:
  - _self_
  - sampler: none
  - learner: rf
  - optional special: ${learner}_${sampler}
""",
}


def ours(*arguments):
    request = Request(parse_arguments(arguments))
    return [request.composer.resolve(each.config) for each in request.compositions()]


def hydras(overrides, folder=None, name="config"):
    path = [f"hydra.searchpath=['file://{SHIPPED}']"] if name != "config" else []
    path = path or [f"hydra.searchpath=['file://{folder}']"] * bool(folder)
    with initialize_config_dir(str(SHIPPED if name == "config" else folder), version_base="1.3"):
        return OmegaConf.to_container(compose(name, [*path, *overrides]), resolve=True)


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("config", "learner=deep seed=5 learner.rf.params.min_samples_leaf=9"),
        ("config", "learner=[bagged,lr] fusion=stack_deep protocol.folds=4"),
        ("config", "learner=sampled fusion=greedy"),
        ("config", "learner=sampled sampler=adasyn"),
        ("config", "learner=[sampled,lr] features=raw"),
        ("config", "learner=paired tuning=tpe"),
        ("config", "experiment=strict"),
        ("config", "experiment=strict strength=2 learner=[lr,nb] protocol=paper"),
        ("config", "+extras=quick protocol=rock ~learner.rf.params.n_estimators"),
        ("config", "+data.columns={wet:W} features=m2 features.names.0=wet ++seed=1"),
        ("own", "sampler=smote"),
        ("specialised", "learner=lr sampler=smote"),
    ],
)
def test_a_point_is_what_hydra_composes(mine, name, overrides):
    flag = mine(**FILES)
    (config,) = ours(*flag, "--config-name", name, *overrides.split())
    assert config == hydras(overrides.split(), flag[1], name)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(
    st.fixed_dictionaries(
        {
            group: st.sampled_from(choices(group))
            for group in ("task", "data", "sampler", "learner", "fusion", "tuning", "protocol")
        }
    )
)
def test_any_choice_of_options_is_what_hydra_composes(chosen):
    overrides = [f"{group}={name}" for group, name in chosen.items()]
    assert ours(*overrides) == [hydras(overrides)]


def test_the_points_of_a_sweep_do_not_alter_each_other():
    swept = ours("learner=rf,lr", "learner.lr.params.C=0.5,2", "sampler=smote,none")
    assert swept[1] == hydras(["learner=rf"])
    assert swept[4] == hydras(["learner=lr", "learner.lr.params.C=0.5", "sampler=smote"])


def test_hydra_is_asked_again_only_for_options_that_a_preset_reaches_into(mine, monkeypatch):
    asked = []

    def counted(*arguments, **options):
        asked.append(arguments)
        return compose(*arguments, **options)

    monkeypatch.setattr("experiments.config.composing.through_hydra.compose", counted)
    axes = ["learner=rf,basics,ordinal", "sampler=none,smote", "features=m1,raw", "seed=range(10)"]
    assert len(ours(*mine(**FILES), *axes)) == 120
    assert len(asked) == 1
    assert len(ours(*mine(**FILES), *axes, "experiment=strict")) == 120
    assert len(asked) == 1 + (1 + 3)  # the preset, and each of the learners


def test_a_sweep_inside_another_hydra_application_leaves_that_one_working(mine):
    flag = mine(app="answer: 42")
    with initialize_config_dir(flag[1], version_base="1.3"):
        assert ours(*flag, "seed=3")[0]["seed"] == 3
        assert compose("app").answer == 42


def test_a_preset_may_choose_a_pool(mine, points):
    flag = mine(experiment__own="# @package _global_\ndefaults: [override /learner: [nb, lr]]")
    (point,) = points(*flag, "experiment=own")
    assert point.name == "nb+lr/none/none/m1"


def test_a_file_of_the_users_replaces_a_shipped_one_of_its_name(mine):
    (config,) = ours(*mine(features__m2="names: [wet]"), "features=m2")
    assert config["features"] == {"names": ["wet"]}
