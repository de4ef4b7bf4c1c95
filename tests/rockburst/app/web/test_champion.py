import io
import socket
import threading

import pytest

from rockburst.app.web import champion as following
from rockburst.app.web.champion import Champion
from rockburst.app.web.routes import create_app

TABLE = "chainage,σθ,σc,σt,Wet\n0-100,130,150,8,9\n"


@pytest.fixture
def served(registry):
    """A champion that has found version 1, and its page."""
    registry.promote()
    champion = Champion(registry.uri)
    champion.refresh()
    return champion, create_app(champion).test_client()


def upload(client, address="/report", **fields):
    return client.post(address, data={"file": (io.BytesIO(TABLE.encode()), "table.csv"), **fields})


def test_it_waits_for_a_champion_and_then_follows_it(registry):
    champion = Champion(registry.uri)
    client = create_app(champion).test_client()
    champion.refresh()
    assert client.get("/health").json == {"status": "no model", "model": None}
    assert "python -m experiments.run -m experiment=best" in client.get("/").text
    assert upload(client).status_code == 503
    for version in ("rockburst-demo version 1", "rockburst-demo version 2"):
        registry.promote()
        champion.refresh()
        assert client.get("/health").json == {"status": "ok", "model": version}
        assert version in upload(client).text
    assert upload(client, "/workbook", shown="rockburst-demo version 1").status_code == 409
    assert upload(client, "/workbook", shown="rockburst-demo version 2").status_code == 200


@pytest.mark.parametrize("how", ["deleted", "damaged"])
def test_a_withdrawn_model_stops_answering(served, registry, how):
    champion, client = served
    if how == "deleted":
        registry.withdraw()
    else:
        registry.promote(damaged=True)
    champion.refresh()
    assert client.get("/health").json == {"status": "no model", "model": None}
    assert upload(client).status_code == client.get("/rock").status_code == 503
    assert 'id="no-model"' in client.get("/").text


def test_an_outage_keeps_the_model_and_the_page_says_so(served, workspace):
    champion, client = served
    database = workspace.folder / "mlflow.db"
    away = database.rename(workspace.folder / "away.db")
    champion.refresh()
    assert client.get("/health").json["status"] == "unconfirmed"
    assert "may have been withdrawn" in client.get("/").text
    assert "rockburst-demo version 1" in upload(client).text

    away.rename(database)
    champion.refresh()
    assert "may have been withdrawn" not in client.get("/").text


def test_no_request_waits_for_a_registry_that_stalls(served, monkeypatch):
    champion, client = served
    monkeypatch.setattr(following, "SILENCE_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{stalled.getsockname()[1]}")
        asking = threading.Thread(target=champion.refresh)
        asking.start()
        with stalled.accept()[0]:
            assert client.get("/health").json["status"] == "unconfirmed"
            assert "may have been withdrawn" in client.get("/serving").text
            assert asking.is_alive()
    asking.join()
