"""The client against a scripted server on loopback."""

import json
import select
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.client import connection
from grader.client.api import Client, rest_in_queue
from grader.client.connection import checked_url
from grader.client.logins import Login, current_logins, save_login
from grader.client.messages import CourseInfo
from grader.errors import BellmarkError
from tests.service.support import bellmark

DROP, STALL = None, "until the client hangs up"
ME = (200, {}, {"role": "admin"})


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self.headers)
        if (step := self.server.script.pop(0)) is STALL:
            self.rfile.read(1)
        elif step is not DROP:
            status, headers, body = step
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = answer

    def do_CONNECT(self):
        """As a proxy, which reaches only this host."""
        self.server.seen.append(self.headers)
        self.send_response(status := self.server.script.pop(0))
        self.end_headers()
        if status == 200:
            with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as server:
                other = {server: self.connection, self.connection: server}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ExitStack() as stack:

        def start(*script, tls=None):
            http = stack.enter_context(HTTPServer(("127.0.0.1", 0), Scripted))
            if tls:
                http.socket = tls.wrap_socket(http.socket, server_side=True)
            http.script, http.seen = list(script), []
            http.url = f"{'https' if tls else 'http'}://127.0.0.1:{http.server_port}"
            http.client = lambda: stack.enter_context(closing(Client([Login(http.url, "token")])))
            threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(http.shutdown)
            return http

        yield start


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in ("URL", "TOKEN", "CA_FILE"):
        monkeypatch.delenv(f"BELLMARK_{name}", raising=False)
    for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def tls(tmp_path):
    """For a server whose certificate is certificate.pem."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def test_an_upload_is_retried_under_one_key_and_its_receipt_checked(server, monkeypatch):
    monkeypatch.setattr(connection.time, "sleep", (pauses := []).append)
    receipt = {
        "id": "1",
        "course": "c",
        "assignment": "a",
        "arrived_at": 0,
        "sha256": "0",
        "size": 1,
        "late": False,
    }
    report = {"submission": "a.zip", "spec": "a", "status": "queued"}
    stored = (201, {}, {"receipt": receipt, "report": report, "progress": None})
    http = server(DROP, (429, {"Retry-After": "7"}, {}), (503, {}, {}), stored)
    with pytest.raises(BellmarkError, match="other content"):
        http.client().submit("c", "a", "a.zip", b"zip")
    assert len(http.seen) == 4 and len({headers["Idempotency-Key"] for headers in http.seen}) == 1
    assert 7 < pauses[1] < 8


def test_a_submission_waits_longer_than_other_requests_for_a_server_that_has_never_answered(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses)))
    with pytest.raises(BellmarkError, match="Cannot reach"):
        server(*[DROP] * 100).client().identity()
    assert 17 <= sum(pauses) <= 20
    pauses.clear()
    with pytest.raises(BellmarkError, match="Cannot reach"):
        server(*[DROP] * 100).client().submit("c", "a", "a.zip", b"zip")
    assert 42 <= sum(pauses) <= 45


def test_an_upload_that_a_busy_server_is_slow_to_answer_is_sent_again(server, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 1)
    for name in ("FIRST_CONTACT_SECONDS", "FIRST_UPLOAD_SECONDS"):
        monkeypatch.setattr(connection, name, 0.5)
    with pytest.raises(BellmarkError, match="It is closed"):
        server(STALL, *[(409, {}, {"detail": "It is closed."})] * 9).client().submit("c", "a", "a.zip", b"zip")


@pytest.mark.parametrize(
    ("before", "after", "seconds"),
    [(1000, 950, 237.5), (1000, 500, 50 / 3), (201, 200, 50), (200, 200, 0), (200, None, 0)],
)
def test_a_client_far_back_in_the_queue_rests_for_part_of_its_wait(before, after, seconds):
    assert rest_in_queue(before, after) == pytest.approx(seconds)


def test_what_cannot_be_repeated_is_not(server):
    with pytest.raises(BellmarkError, match="may have been made"):
        server(DROP).client().create_course(CourseInfo(name="c"))


def test_it_gives_up_when_asked_to_wait_too_long(server):
    with pytest.raises(BellmarkError, match="Wait an hour"):
        server((429, {"Retry-After": "3600"}, {"detail": "Wait an hour."})).client().identity()


def test_a_redirect_is_not_followed(server):
    elsewhere = server(ME)
    with pytest.raises(BellmarkError, match="redirects"):
        server((307, {"Location": elsewhere.url}, {})).client().identity()
    assert elsewhere.seen == []


@pytest.mark.parametrize(
    "url",
    [
        "http://grader.example",
        "http://127.0.0.1.example",
        "http://localhost@grader.example",
        "grader.example",
        "",
    ],
)
def test_no_address_that_would_expose_the_token_is_accepted(url):
    """Only the text is checked here: nothing is contacted."""
    with pytest.raises(BellmarkError):
        checked_url(url)


@pytest.mark.parametrize(
    "url", ["https://grader example", "https://grader..example", "https://a.example/a b", "https://a.example/\u200b"]
)
def test_a_mistyped_address_is_refused_before_it_is_used(url):
    with pytest.raises(BellmarkError, match="server's address"):
        checked_url(url)


def test_a_saved_token_goes_to_its_own_server_alone(server, monkeypatch):
    home, other = server(), server()
    assert save_login(Login(home.url, "saved", "rl")).stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("BELLMARK_URL", home.url.upper() + "/")
    assert [login.token for login in current_logins()] == ["saved"]
    monkeypatch.setenv("BELLMARK_URL", other.url)
    with pytest.raises(BellmarkError, match="no login"):
        current_logins()


def test_of_several_logins_refusals_the_one_that_knows_the_id_is_shown(server):
    http = server((404, {}, {"detail": "No such id."}), (403, {}, {"detail": "Only staff."}))
    save_login(Login(http.url, "first", "rl"))
    save_login(Login(http.url, "second", "ml"))
    with closing(Client(current_logins())) as client, pytest.raises(BellmarkError, match="Only staff"):
        client.retry_submission("id")


def test_a_token_file_may_begin_with_a_byte_order_mark(server):
    http = server(ME)
    assert CliRunner().invoke(main, ["login", http.url], input=b"\xef\xbb\xbfsecret\r\n").exit_code == 0
    assert [login.token for login in current_logins()] == ["secret"]
    assert "Copy it again" in CliRunner().invoke(main, ["login", http.url], input="secret".encode("utf-16")).stderr


def test_each_course_uses_its_own_login(server):
    http = server((200, {}, {"count": 0}), (404, {}, {}), (200, {}, {"count": 1}))
    save_login(Login(http.url, "first", "rl"))
    save_login(Login(http.url, "second", "ml"))
    with closing(Client(current_logins())) as client:
        client.retry_assignment("RL", "task")
        client.retry_submission("id")
    assert [headers["Authorization"].split()[1] for headers in http.seen] == ["first", "second", "first"]


def test_a_private_authority_is_trusted_only_when_named(server, tls, tmp_path, monkeypatch):
    http = server(ME, tls=tls)
    with pytest.raises(BellmarkError, match="BELLMARK_CA_FILE"):
        http.client().identity()
    assert http.seen == []
    monkeypatch.setenv("BELLMARK_CA_FILE", str(tmp_path / "certificate.pem"))
    assert http.client().identity().role == "admin"


def test_a_proxy_tunnels_to_all_but_this_host_and_those_exempted(server, tls, tmp_path, monkeypatch):
    http, proxy = server(ME, DROP, ME, ME, tls=tls), server(200, 200)
    monkeypatch.setenv("BELLMARK_CA_FILE", str(tmp_path / "certificate.pem"))
    monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//me:p%40ss@"))
    assert http.client().identity().role == "admin" and proxy.seen == []

    monkeypatch.setattr(connection, "is_loopback", lambda host: False)  # as if the server were elsewhere
    assert http.client().identity().role == "admin"
    assert [headers["Proxy-Authorization"] for headers in proxy.seen] == ["Basic bWU6cEBzcw=="] * 2
    assert not any("Authorization" in headers for headers in proxy.seen)
    assert not any("Proxy-Authorization" in headers for headers in http.seen)

    monkeypatch.setenv("NO_PROXY", "localhost, 127.0.0.1")
    assert http.client().identity().role == "admin" and len(proxy.seen) == 2


def test_a_proxys_fault_names_the_proxy_but_not_its_password(server, monkeypatch):
    address = server(407).url.removeprefix("http://")
    monkeypatch.setattr(connection, "is_loopback", lambda host: False)
    monkeypatch.setattr(connection, "FIRST_CONTACT_SECONDS", 0)
    for proxy, cause in (
        (f"me:secret@{address}", f"through the proxy {address}: .*407"),
        (f"socks5://me:secret@{address}", "HTTPS_PROXY must look like"),
        (f"http://me:secret@{address}x", "HTTPS_PROXY must look like"),
    ):
        monkeypatch.setenv("https_proxy", proxy)
        with pytest.raises(BellmarkError, match=cause) as raised:
            Client([Login(f"https://{address}", "token")]).identity()
        assert "secret" not in str(raised.value)


def test_the_servers_words_cannot_drive_the_terminal(server):
    http = server((422, {}, {"detail": "bad \x1b]0;title\x07"}))
    assert "\\x1b" in bellmark("status", status=1, BELLMARK_URL=http.url, BELLMARK_TOKEN="t").stderr


def test_wrong_usage_exits_with_2():
    assert "COURSE/ASSIGNMENT" in bellmark("scores", "no-slash", status=2).stderr


def test_client_commands_load_nothing_of_the_servers():
    program = (
        "import sys; from grader.cli.remote import people, scores, status, submit; "
        "from grader.cli.local import service, similar;"
        "print({'numpy', 'sqlalchemy', 'celery', 'fastapi'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
