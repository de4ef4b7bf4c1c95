import json
import re
import stat

import pytest

from tests.deploy.conftest import ROOT


@pytest.fixture(scope="module")
def config(tmp_path_factory, make_secrets, compose):
    make_secrets(folder := tmp_path_factory.mktemp("compose"))
    return json.loads(compose(folder).stdout)


def test_nothing_starts_without_secrets(tmp_path, compose):
    refused = compose(tmp_path)
    assert refused.returncode != 0
    assert "make_secrets.py" in refused.stderr


def test_secrets_are_random_private_and_never_replaced(tmp_path_factory, make_secrets):
    files = []
    for _ in range(2):
        make_secrets(folder := tmp_path_factory.mktemp("secrets"))
        files.append(folder / ".env")
    texts = [file.read_text() for file in files]
    values = re.findall(r"=(\w{32,})\n", "".join(texts))
    assert len(set(values)) == "".join(texts).count("\n")
    assert stat.S_IMODE(files[0].stat().st_mode) == 0o600
    assert make_secrets(files[0].parent).returncode != 0
    assert files[0].read_text() == texts[0]


def test_only_the_three_servers_have_ports_and_those_are_on_loopback(config):
    ports = {name: each["ports"] for name, each in config["services"].items() if "ports" in each}
    assert ports.keys() == {"mlflow", "scoring", "web"}
    assert {port["host_ip"] for own in ports.values() for port in own} == {"127.0.0.1"}


def test_images_are_pinned(config):
    images = [each["image"] for each in config["services"].values() if "build" not in each]
    images += re.findall(r"^FROM (\S+)", (ROOT / "deploy" / "Dockerfile").read_text(), re.M)
    assert len(images) == 3
    assert all(re.search(r":\d+\.\d+", image) for image in images)


def test_data_is_in_named_volumes_and_servers_have_health_checks(config):
    services = config["services"]
    for name in ("database", "artifacts", "sweep"):
        assert [volume["type"] for volume in services[name]["volumes"]] == ["volume"]
    assert {name for name in services if "healthcheck" not in services[name]} == {"sweep"}
