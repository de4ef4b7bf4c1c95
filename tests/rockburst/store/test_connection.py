from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from experiments.tracking.store import Store
from rockburst.errors import UserError
from rockburst.store.connection import explained, redact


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


def test_a_database_that_cannot_grow_is_called_a_full_disk(workspace):
    def forbid_growth(connection):
        """SQLite then fails as it does on a full disk. It keeps the pages that it has."""
        connection.exec_driver_sql("PRAGMA max_page_count = 1")

    client = Store.open(create=True).client
    event.listen(Engine, "engine_connect", forbid_growth)
    try:
        with pytest.raises(UserError, match=r"^The disk is full"), explained():
            client.create_experiment("large", tags={str(n): "x" * 4000 for n in range(100)})
    finally:
        event.remove(Engine, "engine_connect", forbid_growth)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_file_that_cannot_grow_is_called_a_full_disk():
    with pytest.raises(UserError, match=r"^The disk is full"), explained():
        Path("/dev/full").write_text("a model", "utf-8")
