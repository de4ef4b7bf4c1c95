import pytest

from rockburst.store.connection import redact


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at https://ann:p@ss/w@host:5000/x now", "at https://host:5000/x now"),
        ("postgresql://host/db?password=s3cret&ssl=1", "postgresql://host/db?password=&ssl=1"),
        (
            "'setup=[export MLFLOW_TRACKING_PASSWORD=s3cret ]'",
            "'setup=[export MLFLOW_TRACKING_PASSWORD= ]'",
        ),
        (
            'env:\n  AWS_SECRET_ACCESS_KEY: "s3 cret"\n  A: 1',
            "env:\n  AWS_SECRET_ACCESS_KEY: \n  A: 1",
        ),
        ("learner=rf data.path=a@b.csv", "learner=rf data.path=a@b.csv"),
    ],
)
def test_secrets_are_cut_out_and_the_rest_is_kept(text, shown):
    assert redact(text) == shown
