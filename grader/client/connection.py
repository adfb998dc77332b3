"""HTTP to the service, on the standard library: importing httpx would double a command's start-up."""

import base64
import http.client
import ipaddress
import json
import os
import random
import re
import ssl
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote, urlencode, urlsplit

from grader.errors import BellmarkError

PATIENCE_SECONDS = 300  # for a server that has answered before, or asks us to wait
FIRST_CONTACT_SECONDS = 20  # for one that never has: the address may be wrong
FIRST_UPLOAD_SECONDS = 45  # but a submission should outlast a busy server's restart
TIMEOUT_SECONDS = 90
ASKS_TO_WAIT = (429, 503)
LOST_BY_A_PROXY = (502, 504)


class RefusedError(BellmarkError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def checked_url(url: str) -> str:
    """The server's address in one spelling, if a token may be sent there."""
    try:
        parts = urlsplit(url.strip())
        host, _ = parts.hostname, parts.port
        (host or "").encode("idna")  # as connecting will
    except ValueError as error:
        raise BellmarkError(f"{url!r} is not a server's address: {error}.") from error
    is_plain = re.fullmatch(r"[^\x00-\x20\x7f@]*", parts.netloc) and re.fullmatch("[!-~]*", parts.path)
    if parts.scheme not in ("http", "https") or not host or not is_plain or parts.query:
        raise BellmarkError("A server's address looks like https://grader.example.edu or http://127.0.0.1:8000.")
    if parts.scheme == "http" and not is_loopback(host):
        raise BellmarkError(f"Your token would travel to {host} unencrypted. Use the server's https:// address.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Connection:
    """One kept-alive connection. It follows no redirect, and waits out a busy or restarting server."""

    def __init__(self, url: str, on_wait: Callable[[str], None] = lambda reason: None) -> None:
        self.url = checked_url(url)
        self._on_wait = on_wait
        self._patience: float = FIRST_CONTACT_SECONDS
        parts = urlsplit(self.url)
        self._prefix, self._way = parts.path, ""
        if parts.scheme == "http":
            self._http = http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)
        elif proxy := _proxy_for(parts):
            self._http = http.client.HTTPSConnection(proxy.host, proxy.port, timeout=TIMEOUT_SECONDS, context=_tls())
            self._http.set_tunnel(parts.netloc, headers=proxy.headers)
            self._way = f" through the proxy {proxy.host}:{proxy.port}"
        else:
            self._http = http.client.HTTPSConnection(parts.netloc, timeout=TIMEOUT_SECONDS, context=_tls())

    def close(self) -> None:
        self._http.close()

    def request(
        self,
        method: str,
        path: str,
        token: str,
        *,
        query: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        repeatable: bool = True,
    ) -> bytes:
        """The answer's body. What is not `repeatable` is sent again only if it surely had no effect."""
        if not (token.isascii() and token.isprintable()):
            raise BellmarkError("That token has characters that no token has. Copy it again.")
        target = self._prefix + path + (f"?{urlencode(query, errors='replace')}" if query else "")
        headers = {"Authorization": f"Bearer {token}", **(headers or {})}
        started, pause, told = time.monotonic(), 0.1, ""
        while True:
            asked = 0.0
            try:
                response, content = self._exchange(method, target, headers, body, repeatable)
            except (OSError, http.client.HTTPException) as error:
                reason = f"Cannot reach {self.url}{self._way}: {error}."
            else:
                self._patience = PATIENCE_SECONDS
                if response.status < 300:
                    return content
                reason = _reason(response, content)
                if response.status not in ASKS_TO_WAIT + (LOST_BY_A_PROXY if repeatable else ()):
                    raise RefusedError(response.status, reason)
                retry_after = response.getheader("Retry-After", "")
                asked = float(retry_after) if retry_after.isdecimal() else 0.0
            # The jitter keeps a class that was cut off together from coming back together.
            delay = asked + pause * random.uniform(0.5, 1)
            patience = max(self._patience, FIRST_UPLOAD_SECONDS * ("Idempotency-Key" in headers))
            if time.monotonic() - started + delay > patience:
                raise BellmarkError(reason)
            if reason != told:
                self._on_wait(f"{reason} Trying again.")
            told, pause = reason, min(pause * 2, 3)
            self.close()
            time.sleep(delay)

    def _exchange(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None, repeatable: bool
    ) -> tuple[http.client.HTTPResponse, bytes]:
        if not repeatable:
            self.close()  # an idle connection that the server dropped would look like a lost answer
        try:
            if self._http.sock is None:
                self._http.connect()
        except ssl.SSLCertVerificationError as error:
            raise BellmarkError(
                f"The certificate of {self.url} is not trusted: {error.verify_message}. "
                "If your course has its own authority, set BELLMARK_CA_FILE to its certificate."
            ) from error
        try:
            self._http.request(method, target, body, headers)
            response = self._http.getresponse()
            return response, response.read()
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, TimeoutError) and "Idempotency-Key" in headers:
                self._patience = PATIENCE_SECONDS  # it took the connection, so it is there, and busy
            if repeatable:
                raise
            raise BellmarkError(
                f"The connection was lost before {self.url} answered, so the change may have been made. "
                "If it made tokens, `bellmark token reissue` replaces them."
            ) from error


@dataclass(frozen=True)
class _Proxy:
    host: str
    port: int
    headers: dict[str, str]


def _proxy_for(server: SplitResult) -> _Proxy | None:
    """From HTTPS_PROXY and NO_PROXY, or else the system's settings. It only tunnels, and so never sees a token."""
    if is_loopback(server.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    address = getproxies().get("https", "").strip()
    if not address or proxy_bypass(server.netloc):
        return None
    # The address is not quoted, since it may hold a password.
    unusable = BellmarkError("HTTPS_PROXY must look like http://proxy.example.edu:3128. Correct it, or unset it.")
    try:
        proxy = urlsplit(address if "://" in address else f"http://{address}")
        host, port = (proxy.hostname or "").encode("idna").decode(), proxy.port or 80
    except ValueError:
        raise unusable from None
    if proxy.scheme != "http" or not re.fullmatch("[!-~]+", host):
        raise unusable
    login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    return _Proxy(host, port, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})


def _tls() -> ssl.SSLContext:
    authority = os.environ.get("BELLMARK_CA_FILE") or None
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise BellmarkError(f"BELLMARK_CA_FILE ({authority}) is not a readable PEM certificate: {error}") from error
    if authority is None and sys.platform != "linux":
        import certifi  # python.org's Python for macOS comes with no authorities, and Windows may lack some

        context.load_verify_locations(certifi.where())
    return context


def _reason(response: http.client.HTTPResponse, content: bytes) -> str:
    if response.status < 400:
        return f"The server redirects to {response.getheader('Location')!r}. If you trust it, log in there."
    try:
        return str(json.loads(content)["detail"])
    except (ValueError, KeyError, TypeError):
        return f"The server answered with status {response.status}."
