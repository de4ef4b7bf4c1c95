import inspect
import re
from types import SimpleNamespace

import pytest

from experiments.config.grid import read_grid
from experiments.report import meanings
from experiments.report.sections import methods
from experiments.report.sections.references import REFERENCES, cited_in
from rockburst.cases.sources import TABLES
from rockburst.task.shipped import SHIPPED
from tests.conftest import SMALL

PIPELINE = """
pcasvm:
  _target_: sklearn.pipeline.Pipeline
  params:
    steps:
      - [pca, {_target_: sklearn.decomposition.PCA, n_components: 3}]
      - [clf, {_target_: sklearn.svm.SVC, C: 2.5}]
"""
SAMPLER = """
_target_: imblearn.FunctionSampler
func: {_target_: numpy.broadcast_arrays, _partial_: true}
kw_args: {subok: true}
"""


def shipped_options(group):
    return sorted(file.stem for file in (SHIPPED / group).glob("*.yaml"))


def described(*overrides):
    """The methods' paragraph on the model of a point, in which the first member has all weight."""
    (point,) = read_grid([*SMALL, *overrides]).points
    first = f"weight.{point.recipe.members[0].learner.name}"
    run = SimpleNamespace(
        name=point.name,
        recipe=point.recipe,
        params=point.params,
        task=point.dataset.cases.task,
        split="site",
        made_elsewhere=False,
        label=str,
        metric=lambda name: float(name == first),
    )
    return methods.describe_model(run)


def test_a_pipeline_and_a_function_sampler_are_told_by_their_parts_and_parameters(tmp_path):
    for path, text in {"learner/pcasvm.yaml": PIPELINE, "sampler/own.yaml": SAMPLER}.items():
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(text)
    text = described("--config-dir", str(tmp_path), "learner=pcasvm", "sampler=own")
    assert "principal component analysis, then a support vector machine" in text
    assert "PCA(n_components=3)" in text and "SVC(C=2.5)" in text
    assert "resampled, by the function numpy.broadcast_arrays" in text and "'subok': True" in text


def test_a_pool_without_a_fusion_is_said_to_use_its_best_member():
    text = described("learner=[lr,knn]", "fusion=none", "learner.lr.params.C=0.3")
    assert "the one member with the lowest RPS" in text and "lr 1.00, knn 0.00" in text
    assert "C=0.3" in text and "n_neighbors=15" in text and "fusion none" not in text


def test_every_shipped_learner_and_sampler_is_put_into_words():
    learners = read_grid([*SMALL, f"learner={','.join(shipped_options('learner'))}"]).points
    samplers = read_grid([*SMALL, f"sampler={','.join(shipped_options('sampler'))}"]).points
    task = learners[0].dataset.cases.task
    words = [meanings.learner_in_words(m.learner, task) for p in learners for m in p.recipe.members]
    words += [meanings.in_words(m.sampler) for p in samplers for m in p.recipe.members if m.sampler]
    assert len(words) > 30 and [each for each in words if " " not in each] == []


@pytest.mark.parametrize("source", TABLES.values())
def test_every_published_table_has_a_reference(source):
    assert len(cited_in([source])) == 1


def test_every_work_that_the_methods_can_cite_has_a_reference():
    code = inspect.getsource(methods) + inspect.getsource(meanings)
    works = set(re.findall(r"[A-Z]\w+(?: and [A-Z]\w+| et al\.)? (?:19|20)\d\d", code))
    assert len(works) > 15 and works <= set(REFERENCES)


def test_each_step_and_search_is_told_with_its_parameters():
    text = described(
        "learner=svm", "preprocess=[outliers,pca]", "tuning=genetic", "tuning.trials=8"
    )
    assert text.index("LocalOutlierFactor(n_neighbors=20)") < text.index("principal component")
    assert "preprocess.pca.n_components from 0.6 to 0.99" in text
    assert (
        "a genetic search, with a budget of 8 evaluations" in text and "population_size=5" in text
    )
