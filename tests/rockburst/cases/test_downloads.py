import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from experiments.config.datasets import Datasets
from rockburst.cases import downloads
from rockburst.cases.downloads import Publication, Unavailable, fetch
from rockburst.errors import UserError
from rockburst.task.loading import shipped_task
from rockburst.task.shipped import shipped

AUTO = shipped("data", "published") | {"kind": "auto"}
CONTENT = b"a,b\n1,2\n"
TABLE = Publication("table.csv", "岩爆 (1).csv", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def cache(tmp_path, monkeypatch, free_port):
    """An empty download folder, and a host at which nothing listens."""
    monkeypatch.delenv("ROCKBURST_DATA")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{free_port()}")
    return tmp_path / "cache" / "data"


@pytest.fixture
def hosted(cache, tmp_path, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        yield tmp_path / TABLE.path
        server.shutdown()


def test_a_file_is_downloaded_once(hosted):
    hosted.write_bytes(CONTENT)
    assert fetch(TABLE).read_bytes() == CONTENT
    hosted.unlink()
    assert fetch(TABLE).read_bytes() == CONTENT


def test_a_download_that_fails_its_checksum_is_discarded(hosted, cache):
    hosted.write_bytes(b"something else")
    with pytest.raises(UserError, match="checksum"):
        fetch(TABLE)
    assert not list(cache.iterdir())


def test_a_host_that_never_answers_is_given_up(cache, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr(downloads, "TIMEOUT", 0.2)
        with pytest.raises(Unavailable, match="ROCKBURST_DATA"):
            fetch(TABLE)


def test_with_no_network_auto_says_that_it_simulates_and_published_refuses(cache):
    datasets = Datasets()
    assert datasets.load(AUTO, shipped_task()).model_name == "rockburst-demo"
    assert "SIMULATED" in datasets.notices[-1]
    with pytest.raises(Unavailable):
        datasets.load(shipped("data", "published"), shipped_task())


def test_microseismic_cases_are_never_simulated(cache):
    with pytest.raises(Unavailable, match="microseismic91"):
        Datasets().load(AUTO, shipped_task("microseismic"))


@pytest.mark.parametrize("scheme", ["socks5", "socks", "http"])
def test_a_proxy_that_does_not_work_is_not_called_a_wrong_checksum(
    hosted, monkeypatch, free_port, scheme
):
    hosted.write_bytes(CONTENT)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{free_port()}")
    with pytest.raises(Unavailable, match="any proxy"):
        fetch(TABLE)


def test_a_changed_file_is_an_error_even_for_auto(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCKBURST_DATA", str(tmp_path))
    (tmp_path / downloads.ZHOU.file).write_bytes(CONTENT)
    with pytest.raises(UserError, match=r"zhou2016\.csv fails its checksum"):
        Datasets().load(AUTO, shipped_task())
