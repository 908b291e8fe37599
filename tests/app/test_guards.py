"""What keeps the app safe on a shared computer. Every request goes to a server that the test started."""

import io
import os
import re
import socket
import subprocess
import sys
from urllib.parse import urlencode

import duckdb
import psutil
import pytest
from serving import served
from support import DATA
from werkzeug.datastructures import FileStorage

from gaintree.app.workspace import UPLOAD_LIMIT

SECRET = "the-secret-cell"
MARKUP = "<img src=x onerror=alert(1)>"


def upload(content, name):
    return FileStorage(io.BytesIO(content), name)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Its system folder for temporary files is one that the tests can watch."""
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "system").mkdir()
    (folder / "secret.csv").write_text(f"a,play\n{SECRET},yes\nother,no\n")
    (folder / "secret.sql").write_text(f"select '{SECRET}' as a, play from weather")
    with served(folder, env=os.environ | {"TMPDIR": str(folder / "system")}) as server:
        yield server


@pytest.fixture(scope="module")
def weather(app):
    return app.post("/start", {"example": "weather"}).work


def test_it_listens_on_this_computer_alone(app):
    listening = [each for each in psutil.Process(app.process_id).net_connections() if each.status == "LISTEN"]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", app.port)]


def test_a_request_needs_the_token_or_its_cookie(app, weather):
    for path in (
        "/",
        "/?token=wrong",
        "/?token=%E8%A5%BF",
        f"/tree/{weather}",
        f"/download/{weather}/run.duckdb",
    ):
        refused = app.ask("GET", path, Cookie=None)
        assert (refused.status, "Set-Cookie" in refused.headers, "weather" in refused.text) == (
            403,
            False,
            False,
        )
    assert app.ask("GET", "/", Cookie=f"gaintree-{app.port}=wrong").status == 403
    assert app.ask("POST", f"/start?token={app.token}", "example=weather", Cookie=None).status == 403
    admitted = app.ask("GET", f"/?token={app.token}", Cookie=None, Origin=None)
    cookie, *attributes = admitted.headers["Set-Cookie"].split("; ")
    assert admitted.headers["Location"] == "/"
    assert {"HttpOnly", "SameSite=Lax"} <= set(attributes)
    assert app.ask("GET", "/", Cookie=cookie).status == 200


def test_a_wrong_host_or_origin_is_refused(app):
    assert app.ask("GET", "/", Host=f"rebound.example:{app.port}", Origin=None).status == 403
    assert app.ask("GET", "/", Host=f"localhost:{app.port}", Origin=None).status == 200
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for origin in (None, "null", "http://other.example", f"http://127.0.0.1:{app.port + 1}"):
        assert app.ask("POST", "/start", "example=weather", Origin=origin, **form).status == 403
    assert app.ask("GET", "/", Origin="http://other.example").status == 403
    assert app.ask("POST", "/start", "example=weather", **form).status == 303


def test_the_upload_limit_is_stated_and_kept(app):
    assert UPLOAD_LIMIT == 2**30
    assert "Up to 1 GB" in app.get("/").text
    assert app.ask("POST", "/start", **{"Content-Length": str(2 * UPLOAD_LIMIT)}).status == 413


def test_names_and_cells_stay_text(app):
    rows = f"{MARKUP},--ignore x,{{{{7*7}}}}\n" + f"{MARKUP},a,</script>\nb,a,{{n}}\nb,c,{{n}}\n" * 2
    table = app.post("/start", {"file": upload(rows.encode(), f"../../{MARKUP}.csv"), "then": "table"})
    refused = app.post(f"/table/{table.work}", {"target": f"{MARKUP} --cv 3"})
    query = urlencode({"query": "from data"})
    pages = (f"/tree/{table.work}", f"/tree/{table.work}/node/0", f"/use/{table.work}?{query}", "/")
    for page in (table, refused, *map(app.get, pages)):
        assert page.status == (422 if page is refused else 200)
        assert "<img" not in page.text
        assert "img src=x" in page.text
        assert "script-src 'nonce-" in page.headers["Content-Security-Policy"]
    assert "{{7*7}}" in table.text
    assert 'name="cv" value="3"' not in refused.text
    [saved] = app.folder.rglob("*img*.csv")
    assert saved.parent.parent == app.folder / "out" / "app" / "uploads"
    assert (
        app.get(f"/download/{table.work}/report.html").headers["Content-Disposition"].startswith("attachment")
    )


def test_typed_sql_and_options_reach_no_other_file(app, weather):
    secret = (app.folder / "secret.csv").as_posix()
    for fields in (
        {"query": f"from read_csv('{secret}')"},
        {"query": "from 'out/app/uploads/examples/../../../../secret.csv'"},
        {"query": "secret.sql"},
        {"derive": f"stolen=(select min(a) from read_csv('{secret}'))"},
    ):
        answer = app.post(f"/table/{weather}", fields)
        assert (answer.status, SECRET in answer.text) == (422, False), fields
    assert app.post(f"/table/{weather}", {"query": "from weather where windy"}).status == 200
    for fields in ({"test": secret}, {"validation": secret}):
        assert "secret" not in app.get(f"/use/{app.post(f'/table/{weather}', fields).work}").text
    for fields in ({"out": "elsewhere"}, {"+test": secret}, {f"={secret}": "test"}, {"tuning": "x"}):
        assert app.post(f"/table/{weather}", fields).status == 400
    for fields in ({"run": ".."}, {"example": "../../../../secret"}):
        assert app.post("/start", fields).status == 404
    for query in (f"from '{secret}'", "from glob('*')", "copy data to 'stolen.csv'"):
        assert 'role="alert"' in app.get(f"/use/{weather}?{urlencode({'query': query})}").text
        assert app.get(f"/download/{weather}/query.csv?{urlencode({'query': query})}").status == 422


def test_a_query_that_turns_on_logging_does_not_end_the_server(app, weather):
    query = {"query": f"from enable_logging(storage='file', storage_path='{app.folder.as_posix()}/logs')"}
    for answer in (
        app.get(f"/use/{weather}?{urlencode(query)}"),
        app.get(f"/download/{weather}/query.csv?{urlencode(query)}"),
        app.post(f"/table/{weather}", query),
    ):
        assert "has been locked" in answer.text


def test_a_view_in_an_uploaded_database_reaches_no_other_file(app, tmp_path):
    with duckdb.connect(tmp_path / "views.duckdb") as database:
        database.execute(f"create view rows as from '{(app.folder / 'secret.csv').as_posix()}'")
    answer = app.post("/start", {"file": upload((tmp_path / "views.duckdb").read_bytes(), "views.duckdb")})
    assert (answer.status, SECRET in answer.text) == (422, False)
    assert re.search("Cannot access file [^ ]*secret.csv", answer.text)


def test_typed_sql_reaches_no_server(app, weather):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        query = {"query": f"from read_csv('http://127.0.0.1:{listener.getsockname()[1]}/a.csv')"}
        assert "disabled by configuration" in app.post(f"/table/{weather}", query).text
        assert 'role="alert"' in app.get(f"/use/{weather}?{urlencode(query)}").text
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_it_writes_only_under_out(app, weather):
    assert app.get(f"/download/{weather}/workings.xlsx").body.startswith(b"PK")
    rows = upload((DATA / "weather.csv").read_bytes(), "new.csv")
    assert "14 rows have" in app.post(f"/use/{weather}/predict", {"file": rows}).text
    others = [path.name for path in app.folder.rglob("*") if not path.is_relative_to(app.folder / "out")]
    assert sorted(others) == ["secret.csv", "secret.sql", "system"]
    assert os.name == "nt" or (app.folder / "out" / "app").stat().st_mode & 0o077 == 0


def test_a_port_that_is_taken_gets_a_message(app, tmp_path):
    taken = subprocess.run(
        [sys.executable, "-m", "gaintree", "app", "--no-browser", "--port", str(app.port)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (taken.returncode, f"Can't listen on port {app.port}" in taken.stderr) == (2, True)


def test_no_other_command_imports_the_framework():
    code = "import sys, gaintree.cli.commands; sys.exit('flask' in sys.modules or 'waitress' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows hides a program's arguments from other users")
def test_the_token_is_not_among_the_browsers_arguments(tmp_path, visit):
    # This stands in for a browser, and prints what it is asked to open.
    environment = os.environ | {"BROWSER": "echo %s"}
    line = [sys.executable, "-m", "gaintree", "app", "--port", "0"]
    with subprocess.Popen(line, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, opened = (server.stdout.readline().strip() for _line in range(2))
            forward = tmp_path / "out" / "app" / "open.html"
            assert (opened, forward.stat().st_mode & 0o077) == (forward.as_uri(), 0)
            page = visit(forward)
            page.wait_for_selector("#text")
            assert address.startswith(page.url)
        finally:
            server.terminate()
