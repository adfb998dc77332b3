"""The application on a real port, and a visitor who has no browser."""

import re
import socket
import threading
from contextlib import contextmanager

import uvicorn
from fastapi.testclient import TestClient

from tests.service.support import eventually

PLANNING = "/courses/rl/assignments/planning"
# Enough for two who have it to be an alike pair.
OWN_CODE = "".join(f"def f{n}(a):\n    return [a * {n} for _ in range({n}) if a > {n}] or {{a: a}}\n" for n in range(9))


@contextmanager
def serving(app):
    """Yields its address."""
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, timeout_keep_alive=600))
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


class Visitor(TestClient):
    """Has tried to sign in, and follows no redirect."""

    def __init__(self, school, who):
        super().__init__(school.http.app, follow_redirects=False)
        self.greeting = self.post("/sign-in", data={"token": school.tokens.get(who, who or "")})
        self.seal = "".join(re.findall(r'name="seal" value="(\w+)"', self.get("/courses").text)[:1])

    def send_form(self, path, fields=(), **options):
        return self.post(path, data={"seal": self.seal} | dict(fields), **options)
