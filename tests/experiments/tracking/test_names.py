from hypothesis import given, settings
from hypothesis import strategies as st
from mlflow.utils.validation import _validate_logged_model_name, _validate_metric

from experiments.tracking import names

HEADERS = st.text("ab./ %:(σ岩'\"\\\n", min_size=1) | st.text(min_size=245, max_size=260)


@settings(derandomize=True, database=None, deadline=None)
@given(HEADERS, HEADERS)
def test_any_header_gives_names_that_mlflow_accepts_and_can_tell_apart(one, other):
    _validate_metric(names.key(one), 0.0, 0, 0)
    _validate_logged_model_name(names.model_name(one))
    assert (names.key(one) == names.key(other)) == (one == other)


def test_a_name_that_mlflow_accepts_is_kept():
    assert names.key("importance.σθ/σc 埋深") == "importance.σθ/σc 埋深"


def test_long_values_that_differ_at_their_ends_stay_different():
    one, other = names.params({"one": "x" * 9000 + "1", "other": "x" * 9000 + "2"})
    assert one.value != other.value and len(one.value) == 6000
