import io
import re
import socket
import tempfile

import pytest

from rockburst.app.cli import main
from rockburst.app.web import rock
from rockburst.app.web.champion import Champion
from rockburst.app.web.routes import MAX_UPLOAD, create_app

TABLE = "chainage,σθ,σc,σt,Wet\n0-100,130,150,8,9\n"
ROCK = {"input.sigma_theta": "60", "input.sigma_c": "110-140", "input.wet": "4"}


@pytest.fixture(scope="module")
def client(champion):
    return create_app(Champion(champion), ["Tunnels.example:443"]).test_client()


def upload(client, content, name="table.csv", **fields):
    content = content if isinstance(content, bytes) else content.encode()
    return client.post("/report", data={"file": (io.BytesIO(content), name), **fields})


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("127.0.0.1", 200),
        ("[::1]:8050", 200),
        ("tunnels.example", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
    ],
)
def test_it_answers_only_to_its_own_names(client, host, status):
    assert client.get("/health", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "https://tunnels.example"}, 200),
        ({"Origin": "https://tunnels.example", "Host": "tunnels.example"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_it_takes_files_only_from_its_own_page(client, headers, status):
    files = {"file": (io.BytesIO(TABLE.encode()), "table.csv")}
    assert client.post("/report", data=files, headers=headers).status_code == status


@pytest.mark.parametrize("content", [TABLE, "", "no,table\n1,2", b"\x00\xff" * 9])
def test_no_upload_is_kept_or_named_by_its_place(client, content, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    answer = upload(client, content, "../隧道 <b>.csv")
    assert answer.status_code == (200 if content == TABLE else 422)
    assert "隧道 _b_.csv" in answer.text and str(tmp_path) not in answer.text
    assert list(tmp_path.iterdir()) == []


def test_a_large_upload_is_refused(client):
    answer = upload(client, b"1" * MAX_UPLOAD)
    assert answer.status_code == 413 and "10 MB" in answer.text


def test_a_user_cannot_choose_the_model(client, champion):
    assert f"Model: {champion}," in upload(client, TABLE, model="models:/other/1").text


def test_it_asks_for_an_encoding_and_a_grade_scale(client):
    def post(answers):
        log = io.BytesIO("σθ,σc,岩爆等级\n60,120,2\n70,120,3".encode("gbk"))
        return upload(client, TABLE, observed=(log, "log.csv"), **answers).text

    assert 'name="observed.encoding"' in post({})
    assert 'name="observed.grades" value="1-4"' in post({"observed.encoding": "gbk"})
    assert "Learned from 2 logged" in post({"observed.encoding": "gbk", "observed.grades": "1-4"})


def test_one_file_can_be_the_table_and_the_log(client):
    both = "chainage,σθ,σc,grade\n0-100,130,150,strong\n100-130,130,150,"
    page = upload(client, both, observed=(io.BytesIO(both.encode()), "table.csv")).text
    assert "30 m in all" in page and "Already driven, and not in the totals" in page


def test_the_form_agrees_with_a_table_of_the_same_rock(client):
    share = re.search(r"strong ([\d]+%)", client.get("/rock", query_string=ROCK).text)[1]
    assert f'<td class="n">{share}</td>' in upload(client, "σθ,σc,Wet\n60,110-140,4").text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"input.sigma_c": "<i>"}, "σc: &#39;&lt;i&gt;&#39; is not a number"),
        ({"input.sigma_theta": ""}, "σθ: missing"),
        ({"risk": "much"}, "The risk is"),
        ({"risk": "nan"}, "The risk is"),
    ],
)
def test_the_form_says_what_is_wrong(client, change, message):
    answer = client.get("/rock", query_string=ROCK | change)
    assert answer.status_code == 422 and message in answer.text and "row" not in answer.text


def test_the_form_follows_the_task(two_grades):
    client = create_app(Champion(two_grades)).test_client()
    assert '<select name="input.seam">' in client.get("/").text
    answer = client.get("/rock", query_string={"input.trend": "-9", "input.seam": "A"})
    assert '<span id="plan"><span class="chip g0">calm' in answer.text


@pytest.mark.parametrize("spelling", ["{}", "{}-{}", "{} ± 3"])
def test_the_band_of_plans_agrees_with_the_verdict_at_every_load(champion, spelling):
    model = Champion(champion).serving.loaded.model
    plans = set()
    for load in range(10, 130, 3):
        shown = rock.graded(model, ROCK | {"input.sigma_theta": spelling.format(load, load + 20)})
        curve = shown["curve"]
        if curve["here"] is not None:
            under_the_line = [plan for start, plan in curve["plans"] if start <= curve["here"]][-1]
            assert under_the_line == shown["answer"].plan_for[0]
            plans.add(under_the_line)
    assert len(plans) > 1


def test_a_port_that_is_taken_is_refused(champion, capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["web", "--model", champion, "--port", str(taken.getsockname()[1])]) == 2
    assert "Try --port" in capfd.readouterr().err
