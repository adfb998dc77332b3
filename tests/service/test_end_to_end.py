"""The real commands, HTTP server, Redis, Celery worker and sandbox."""

import hashlib
import http.client
import json
import random
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from grader.client.messages import CourseInfo
from grader.intake.archive import pack
from tests.service.support import BELLMARK, CHEAP_SPEC, ROSTER, bellmark, environment, eventually, has_ended

ASSIGNMENT = "rl/hidden-rewards"


def children(service):
    """The live ones, by name: "redis" and "slot"."""
    alive = [child for child in psutil.Process(service.process.pid).children() if not has_ended(child)]
    return {"redis" if "redis" in " ".join(child.cmdline()) else "slot": child for child in alive}


def test_the_whole_flow_and_a_restart(serve, spec_and_sample, tmp_path):
    spec, sample = spec_and_sample
    service = serve(tmp_path / ("a long folder " * 10) / "data")
    assert (service.data / "admin-token").stat().st_mode & 0o777 == 0o600
    assert "already running" in bellmark("serve", "--data", service.data, "--port", 0, status=1).stderr

    service.run("course", "create", "rl", "--timezone", "Asia/Singapore")
    (roster := tmp_path / "roster.csv").write_bytes(ROSTER)
    tokens = {person["id"]: person["token"] for person in service.json("roster", "import", "rl", roster)}
    version = service.json("spec", "upload", "rl", spec, "--due", "2099-01-31 23:59", token=tokens["instructor"])
    assert (version["status"], version["due"]) == ("passed", "2099-01-31T23:59:00+08:00")

    home = {"XDG_CONFIG_HOME": str(tmp_path)}
    bellmark("login", service.url, stdin=tokens["001"] + "\n", **home)
    sent = bellmark("submit", ASSIGNMENT, sample, "--json", **home)
    report = json.loads(sent.stdout)
    assert report["status"] == "graded" and report["score"] > 0
    assert all(check["status"] != "failed" for check in report["checks"] if check["kind"] != "runtime")
    assert hashlib.sha256(pack(sample)).hexdigest() in sent.stderr and ".py" in sent.stderr
    assert not any(run["hidden"] for run in report["runs"])
    for_staff = service.json("report", report["id"], "--html", tmp_path / "report.html", token=tokens["ta"])
    assert for_staff["score"] == report["score"] and any(run["hidden"] for run in for_staff["runs"])
    assert "data:image/svg" in (tmp_path / "report.html").read_text()

    (junk := tmp_path / "junk.zip").write_text("no zip")
    assert service.json("submit", ASSIGNMENT, junk, token=tokens["002"])["status"] == "rejected"
    assert "practice" in bellmark("submit", ASSIGNMENT, sample, "--practice", **home).stdout.lower()
    scores = service.json("scores", ASSIGNMENT)
    assert [(row["score"], row["attempts"]) for row in scores] == [(report["score"], 1), (None, 0)]

    service.run("backup", tmp_path / "backup", "--data", service.data)
    family = service.descendants()
    assert service.stop() == 0
    eventually(lambda: all(map(has_ended, family)))
    log = service.log.read_text()
    events = [json.loads(line) for line in log.splitlines()]
    assert any(event["event"] == "job ended" for event in events)
    # Polling would hide a Celery worker that cannot start.
    assert [event for event in events if event["level"] in ("error", "critical")] == []
    assert not any(token in log for token in (*tokens.values(), service.admin_token))

    admin_token, service.workers = service.admin_token, 0
    service.start()
    assert service.admin_token == admin_token
    assert service.json("scores", ASSIGNMENT) == scores
    assert report["id"] in bellmark("scores", ASSIGNMENT, **home).stdout

    bellmark("restore", tmp_path / "backup", "--data", tmp_path / "restored")
    assert serve(tmp_path / "restored", workers=0).json("scores", ASSIGNMENT, token=tokens["ta"]) == scores


def test_children_are_restarted_and_do_not_outlive_a_kill(serve, tmp_path):
    service = serve()
    with closing(service.client()) as client:
        eventually(lambda: client.status().workers)
        first = children(service)
        for child in first.values():
            child.kill()
        eventually(lambda: len(client.status().workers) == 2)
    assert children(service).keys() == first.keys() == {"redis", "slot"}

    service.enrol("rl", 1)
    service.run("spec", "upload", "rl", CHEAP_SPEC)
    (sleeper := tmp_path / "sleeper").mkdir()
    (sleeper / "solution.py").write_text("import time\ndef value_iteration(P, R, gamma):\n    time.sleep(60)\n")
    service.run("submit", f"rl/{CHEAP_SPEC.name}", sleeper, "--no-wait")

    def while_it_runs():
        with suppress(psutil.NoSuchProcess):
            family = service.descendants()
            return any(each.name() == "cat" for each in family) and family

    family = eventually(while_it_runs)
    service.process.kill()
    eventually(lambda: all(map(has_ended, family)))


def test_a_stop_answers_those_who_wait_and_tells_an_uploader_to_send_again(serve):
    service = serve(workers=0)
    service.enrol("rl", 1)
    with closing(service.client()) as client:
        version = client.upload_spec("rl", pack(CHEAP_SPEC)).id
    poll, upload = (http.client.HTTPConnection("127.0.0.1", service.port, timeout=60) for _ in range(2))
    headers = {"Authorization": f"Bearer {service.admin_token}"}
    with closing(poll), closing(upload):
        poll.request("GET", f"/api/spec-versions/{version}?wait=60", headers=headers)
        upload.request("POST", "/api/courses/rl/specs", b"half", headers | {"Content-Length": "8"})
        service.run("status")  # answered after the server has read both
        assert service.stop() == 0
        assert (poll.getresponse().status, upload.getresponse().status) == (200, 504)


def test_a_separate_worker_on_postgresql_and_a_spec_that_fails(serve, postgres, redis_server, tmp_path):
    shared = {"BELLMARK_DATABASE_URL": postgres.new_database(), "BELLMARK_BROKER_URL": redis_server.url}
    service = serve(workers=0, **shared)
    assert httpx.get(f"{service.url}/healthz", trust_env=False).status_code == 200
    assert service.descendants() == []
    spec, sample = CHEAP_SPEC, CHEAP_SPEC / "samples" / "right" / "vectorised"
    command = [*BELLMARK, "worker", "--workers", "1", "--data", tmp_path / "no shared disk"]
    with closing(service.client()) as client:
        client.create_course(CourseInfo(name="rl"))
        version = client.upload_spec("rl", pack(spec))
        assert not version.progress.has_worker
        with subprocess.Popen(command, env=environment(**shared)) as worker:
            try:
                assert client.await_version(version, print).status == "passed"
                assert "this host: 1." in bellmark("worker", "--check", **shared).stdout
                broken = shutil.copytree(spec, tmp_path / spec.name)
                for file in (broken / "samples").rglob("*.py"):
                    file.write_text("raise ValueError\n")
                refusal = service.run("spec", "upload", "rl", broken, status=1).stderr
                assert "did not go live" in refusal and sample.name in refusal

                redis_server.stop()
                state = client.submit("rl", spec.name, sample.name, pack(sample))
                assert client.await_report(state, print).report.status == "graded"
            finally:
                worker.terminate()
        assert worker.returncode == 0
        assert client.status().workers == ()
    assert "No slot" in bellmark("worker", "--check", status=1, **shared).stderr


def test_a_disk_that_really_fills_gives_a_clear_refusal_and_recovers(serve, tmp_path):
    """The database is on a small file system in memory, which only the service has mounted."""
    (disk := tmp_path / "disk").mkdir()
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--size", str(8 * 2**20), "--tmpfs", disk]
    service = serve(prefix=small_disk, BELLMARK_DATABASE_URL=f"sqlite:///{disk}/bellmark.db")
    filler = Path(f"/proc/{service.descendants()[0].pid}/root{disk}/filler")
    (token,) = service.enrol("rl", 1)
    service.run("spec", "upload", "rl", CHEAP_SPEC)
    sample = shutil.copytree(CHEAP_SPEC / "samples" / "right" / "vectorised", tmp_path / "work")
    (sample / "data.bin").write_bytes(random.Random(0).randbytes(2**20))
    submit = ("submit", f"rl/{CHEAP_SPEC.name}", sample)

    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(8 * 2**20))
    assert "disk is full" in service.run(*submit, token=token, status=1).stderr
    assert service.json("scores", submit[1])[0]["status"] == "missing"
    filler.unlink()
    assert service.json(*submit, token=token)["score"] == 100
