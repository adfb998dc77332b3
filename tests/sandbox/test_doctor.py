import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.errors import GraderError
from grader.sandbox import audit, cores, interpreter
from grader.sandbox.sandbox import Sandbox
from tests.sandbox.hosts import as_ordinary_user, home_in
from tests.sandbox.support import SPEC

BELLMARK = [sys.executable, "-P", "-c", "from grader.cli import main; main()"]


def doctor(*arguments, before=(), env=None):
    done = subprocess.run([*before, *BELLMARK, "doctor", "--json", *arguments], env=env, capture_output=True, text=True)
    assert not done.stderr
    answer = json.loads(done.stdout)
    assert done.returncode == (not answer["ok"])
    return {finding["name"]: finding for finding in answer["findings"]}


def faults(findings):
    return [name for name, finding in findings.items() if finding["status"] == "fault"]


def test_all_holds_for_an_ordinary_user_but_a_package_that_a_spec_names(tmp_path):
    (tmp_path / "spec.yaml").write_text(SPEC.format(cpu_seconds=1) + "packages: [numpy, not_installed_here]")
    arguments = "--spec", tmp_path, "--spec", "cliff-walking"
    findings = doctor(*arguments, before=as_ordinary_user(tmp_path), env=home_in(tmp_path))
    assert faults(findings) == ["contained"]
    assert "not_installed_here" in findings["contained"]["message"]
    for name in ("network", "memory", "python", "matlab", "torch", "redis-server", "cliff-walking"):
        assert findings[name]["status"] == "ok"


def test_every_guarantee_holds(each_lab):
    guarantees = [*audit.isolation(each_lab.sandbox), *audit.limits(each_lab.sandbox)]
    assert [guarantee.name for guarantee in guarantees if not guarantee.holds] == []


def test_without_bubblewrap_it_says_how_to_install_it_and_no_worker_starts(tmp_path):
    env = {**os.environ, "PATH": str(tmp_path)}
    findings = doctor(env=env)
    assert faults(findings) == ["sandbox"]
    assert "apt-get install bubblewrap" in findings["sandbox"]["remedy"]
    assert findings["redis-server"]["status"] == "absent"
    start = [sys.executable, "-c", "from grader.service.children import grading_slots; grading_slots(None, 1)"]
    assert "bubblewrap is missing" in subprocess.run(start, env=env, capture_output=True, text=True).stderr


def test_where_user_namespaces_are_off_it_says_how_to_turn_them_on(tmp_path):
    none_within = [shutil.which("bwrap"), "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    findings = doctor(before=[*as_ordinary_user(tmp_path), *none_within], env=home_in(tmp_path))
    assert faults(findings) == ["sandbox"]
    assert all(word in findings["sandbox"]["remedy"] for word in ("sysctl", "AppArmor", "container"))


def test_on_another_system_it_says_what_to_use(monkeypatch):
    monkeypatch.setattr(cores, "sys", type("System", (), {"platform": "darwin"}))
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 1
    assert "Grading needs Linux" in result.output and "WSL" in result.output and "1 fault to fix" in result.output


def test_the_audit_notices_a_filter_that_lets_all_through(monkeypatch):
    import pyseccomp

    with open(os.memfd_create("filter"), "w+b") as file:  # noqa: PTH123
        pyseccomp.SyscallFilter(pyseccomp.ALLOW).export_bpf(file)
        file.seek(0)
        rules = file.read()
    monkeypatch.setattr(interpreter, "seccomp_filter", lambda has_cgroup: rules)
    with Sandbox() as weakened:
        assert "system calls" in [guarantee.name for guarantee in audit.isolation(weakened) if not guarantee.holds]
    with pytest.raises(GraderError, match="system calls are filtered"):
        audit.require_isolation()
