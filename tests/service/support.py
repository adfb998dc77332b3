"""Real servers for tests: PostgreSQL, Redis and `bellmark serve`, each private to the test that starts it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg
import redis

from grader.client.api import Client
from grader.client.logins import Login
from grader.client.messages import CourseInfo

SPECS = Path(__file__).parents[2] / "specs"
CHEAP_SPEC = Path(__file__).parents[2] / "benchmarks" / "value-iteration"
BELLMARK = [sys.executable, "-P", "-c", "from grader.cli import main; main(prog_name='bellmark')"]
NOBODY = 65534
ROSTER = b"""id,email,name,role
001,student-001@example.edu,Student 001,student
002,student-002@example.edu,Student 002,student
ta,ta@example.edu,TA,ta
instructor,instructor@example.edu,Instructor,instructor
"""


def eventually(condition, seconds=60):
    """The first true value of `condition()`. The limit is only there to end a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return value


def environment(**variables):
    """This process's environment, without any service that the developer has set up."""
    return {name: value for name, value in os.environ.items() if not name.startswith("BELLMARK_")} | variables


def bellmark(*arguments, status=0, stdin="", timeout=300, **variables):
    done = subprocess.run(
        [*BELLMARK, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(**variables),
        timeout=timeout,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def small_spec(folder):
    """A copy of hidden-rewards with one Python sample, so that it verifies quickly. Gives (spec, sample)."""
    original = SPECS / "hidden-rewards"
    spec = shutil.copytree(original, folder / original.name, ignore=shutil.ignore_patterns("samples"))
    right = sorted((original / "samples" / "right").iterdir())
    sample = next(each for each in right if any(each.rglob("*.py")) and not any(each.rglob("*.m")))
    return spec, shutil.copytree(sample, spec / "samples" / "right" / sample.name)


class Postgres:
    """A cluster on a unix socket. PostgreSQL will not run as root, so root starts it as nobody."""

    def __init__(self, fsync=False):
        self._fsync = fsync
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert found, "These tests need PostgreSQL: sudo apt install postgresql"
        self._programs = Path(found).parent
        self._folder = Path(tempfile.mkdtemp(prefix="bellmark-pg-"))
        self._user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        if self._user:
            os.chown(self._folder, NOBODY, NOBODY)
        self._run("initdb", "--username=bellmark", "--auth=trust", "--no-sync", "-E", "UTF8", "--locale=C")
        self.start()

    def start(self):
        options = f"-c listen_addresses= -k {self._folder} -c fsync={self._fsync} -c shared_buffers=16MB"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode", "immediate")

    def close(self):
        with suppress(subprocess.CalledProcessError):  # a test may have left it stopped
            self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://bellmark@/{name}?host={self._folder}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._folder / "data", *arguments]
        subprocess.run(command, cwd=self._folder, check=True, stdout=subprocess.DEVNULL, **self._user)


class Redis:
    """It keeps nothing, so a stop also loses its data."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="bellmark-redis-"))
        self._socket = self._folder / "redis.sock"
        self.url = f"redis+socket://{self._socket}"
        self.client = redis.Redis(unix_socket_path=str(self._socket))
        self.start()

    def start(self):
        command = ["redis-server", "--port", "0", "--unixsocket", self._socket, "--save", ""]
        self.process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        eventually(self._socket.exists)

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._socket.unlink(missing_ok=True)

    def close(self):
        self.client.close()
        self.stop()
        shutil.rmtree(self._folder)


class Served:
    """`bellmark serve` as a process. It keeps its address across restarts."""

    def __init__(self, data, workers=1, prefix=(), command=BELLMARK, **variables):
        self.data, self.workers, self.command, self.variables = data, workers, [*prefix, *command], variables
        self.log = data.parent / f"{data.name}.log"
        self.port = 0
        self.start()

    def start(self):
        options = ["--data", self.data, "--port", str(self.port), "--workers", str(self.workers)]
        self.data.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", *options],
                env=environment(**self.variables),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        greeting = self.process.stdout.readline()
        assert greeting.startswith("Bellmark is at"), self.log.read_text()
        self.url = greeting.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        self.admin_token = (self.data / "admin-token").read_text().strip()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=60)
        return self.process.returncode

    def close(self):
        if self.process.poll() is None:
            self.stop()

    def enrol(self, course, size):
        """Makes a course, and gives its students' tokens."""
        rows = "".join(f"{n:04},student-{n:04}@example.edu\n" for n in range(size))
        with closing(self.client()) as client:
            client.create_course(CourseInfo(name=course))
            return [person.token for person in client.import_roster(course, f"id,email\n{rows}".encode())]

    def client(self, token=None, on_wait=lambda reason: None):
        return Client([Login(self.url, token or self.admin_token)], on_wait)

    def run(self, *arguments, token=None, **options):
        """A command as the admin, or as the holder of `token`."""
        return bellmark(*arguments, BELLMARK_URL=self.url, BELLMARK_TOKEN=token or self.admin_token, **options)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)
