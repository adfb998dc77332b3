"""Starts the service, and plays a small class: each student hands in one sample of every bundled spec."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.spec.loading import bundled_names, load_spec
from grader.spec.samples import right_samples, wrong_samples

OUTPUT = Path("demo-output")
SERVICE = OUTPUT / "service"
BELLMARK = os.path.relpath(Path(sys.executable).with_name("bellmark"))
COURSE = "demo"
SAMPLES_OF_A_KIND = 3
START_SECONDS = 120


def bellmark(*arguments: object, token: str) -> Any:
    command = [BELLMARK, *map(str, arguments), "--json"]
    done = subprocess.run(command, env=os.environ | {"BELLMARK_TOKEN": token}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


@contextmanager
def service() -> Iterator[str]:
    """Yields the admin's token."""
    log = OUTPUT / "service.log"
    own_settings = {name: value for name, value in os.environ.items() if not name.startswith("BELLMARK_")}
    with log.open("w") as file:
        command = [BELLMARK, "serve", "--data", str(SERVICE), "--port", "0"]
        server = subprocess.Popen(command, stdout=file, stderr=file, env=own_settings)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The service did not start:\n{log.read_text()}")
            time.sleep(0.1)
        os.environ["BELLMARK_URL"] = address[0]
        yield (SERVICE / "admin-token").read_text().strip()
    finally:
        server.terminate()
        server.wait()


def enrol(admin: str) -> dict[str, str]:
    """Each person's token, by id."""
    rows = [f"s{n},s{n}@example.edu,Student {n},student" for n in range(1, 2 * SAMPLES_OF_A_KIND + 1)]
    roster = OUTPUT / "roster.csv"
    roster.write_text("\n".join(["id,email,name,role", "ta,ta@example.edu,TA 1,ta", *rows]))
    bellmark("course", "create", COURSE, token=admin)
    return {person["id"]: person["token"] for person in bellmark("roster", "import", COURSE, roster, token=admin)}


def play(name: str, admin: str, tokens: dict[str, str]) -> None:
    spec = load_spec(name)
    print(f"\n{name}: {spec.title}", flush=True)
    bellmark("spec", "upload", COURSE, name, token=admin)
    (folder := OUTPUT / name).mkdir()
    samples = right_samples(spec)[:SAMPLES_OF_A_KIND] + wrong_samples(spec)[:SAMPLES_OF_A_KIND]
    sent = {}
    for number, sample in enumerate(samples, 1):
        (path := folder / f"{sample.name.replace('/', '-')}.zip").write_bytes(sample.archive)
        sent[path] = bellmark("submit", f"{COURSE}/{name}", path, "--no-wait", token=tokens[f"s{number}"])["id"]
    for sample, (path, submission) in zip(samples, sent.items(), strict=True):
        report = bellmark("report", submission, "--wait", "--html", path.with_suffix(".html"), token=tokens["ta"])
        if report["status"] != "graded":
            sys.exit(f"{path} was not graded. {report['message']}")
        messages = {check["id"]: check["message"] for check in report["checks"]}
        fault = messages[sample.expected.fails] if sample.expected else ""
        score = f"{report['score']:g} + {report['open_points']:g} for a TA"
        print(f"  {path.stem:<28}{report['language'] or '':<8}{score:>20}  {fault}".rstrip(), flush=True)


def main() -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    print("Starting the service. Each spec is verified when it is uploaded, and then its samples are handed in.")
    with service() as admin:
        tokens = enrol(admin)
        for name in sys.argv[1:] or bundled_names():
            play(name, admin, tokens)
    print(f"""
The reports are in {OUTPUT}/*/*.html. To see this class in the staff pages, run

    {BELLMARK} serve --data {SERVICE}

then open http://127.0.0.1:8000 and sign in with the token in {SERVICE / "admin-token"}.""")


if __name__ == "__main__":
    main()
