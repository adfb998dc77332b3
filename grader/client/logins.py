"""Saved logins. A token opens one course on one server, so a person may hold several."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from grader.client.connection import checked_url
from grader.errors import BellmarkError


@dataclass(frozen=True)
class Login:
    url: str
    token: str
    course: str | None = None  # None when it is the admin's, or comes from the environment


def current_logins() -> list[Login]:
    """The logins that a command may use, newest first and all for one server."""
    url, token = os.environ.get("BELLMARK_URL"), os.environ.get("BELLMARK_TOKEN", "").strip()
    if url and token:
        return [Login(checked_url(url), token)]
    saved = _saved()
    if not url and not saved:
        raise BellmarkError("Run `bellmark login URL` first, or set BELLMARK_URL and BELLMARK_TOKEN.")
    url = checked_url(url) if url else saved[0].url
    logins = [Login(url, token)] if token else [login for login in saved if login.url == url]
    if not logins:
        raise BellmarkError(f"You have no login for {url}. Run `bellmark login {url}`, or set BELLMARK_TOKEN.")
    return logins


def save_login(login: Login) -> Path:
    others = [old for old in _saved() if (old.url, old.course) != (login.url, login.course)]
    path = _path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # mode 600
            json.dump([asdict(each) for each in (login, *others)], file, indent=2)
        Path(file.name).replace(path)
    except OSError as error:
        raise BellmarkError(f"Cannot save the login in {path}: {error.strerror}.") from error
    return path


def _path() -> Path:
    import platformdirs  # not needed when the environment gives the login

    return platformdirs.user_config_path("bellmark") / "logins.json"


def _saved() -> list[Login]:
    try:
        return [Login(**each) for each in json.loads(_path().read_bytes())]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, TypeError) as error:
        raise BellmarkError(f"Cannot read {_path()} ({error}). Delete it and log in again.") from error
