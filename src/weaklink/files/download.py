"""Downloads, within limits on size and time, and from public addresses unless allowed."""

import http.client
import ipaddress
import os
import socket
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from weaklink.errors import WeaklinkError
from weaklink.files import limits
from weaklink.version import __version__

_REDIRECTS = (301, 302, 303, 307, 308)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class DownloadError(WeaklinkError):
    """A download failed. The message names the address and the cause."""


class _Refused(Exception):
    """The cause of a failure, to follow "Cannot download URL:"."""


def cache_folder() -> Path:
    """Where downloads that every store can share are kept."""
    if chosen := os.environ.get("WEAKLINK_CACHE"):
        return Path(chosen).expanduser()
    usual = {"darwin": "Library/Caches", "win32": "AppData/Local"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual) / "weaklink"


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        # These forms reach the IPv4 address inside them.
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def download(url: str, *, allow_private: bool, max_bytes: int, seconds: float) -> bytes:
    transfer = _Transfer(allow_private, seconds)
    watchdog = threading.Timer(seconds, transfer.hang_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        data = transfer.fetch(url, max_bytes)
        if transfer.seconds_left() > 0:
            return data
    except (_Refused, OSError, http.client.HTTPException, ValueError) as error:
        if transfer.seconds_left() > 0:
            cause = getattr(error, "reason", None) or error
            raise DownloadError(f"Cannot download {url}: {cause}.") from None
    finally:
        watchdog.cancel()
        transfer.hang_up()
    raise DownloadError(f"Cannot download {url}: it took more than {seconds:g} seconds.")


class _Transfer(urllib.request.AbstractHTTPHandler):
    """One download. It makes its own connections, so the address checked is the one used."""

    def __init__(self, allow_private: bool, seconds: float) -> None:
        super().__init__()
        self._allow_private = allow_private
        self._deadline = time.monotonic() + seconds
        self._sockets: list[socket.socket] = []
        # With no other handlers, there are no other schemes and no unchecked redirects.
        self._opener = urllib.request.OpenerDirector()
        self._opener.addheaders = [("User-Agent", f"weaklink/{__version__}")]
        self._opener.add_handler(urllib.request.ProxyHandler())
        self._opener.add_handler(self)

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def hang_up(self) -> None:
        """End any read in progress, however slowly the server feeds it."""
        with suppress(IndexError):
            while True:
                with self._sockets.pop() as connection, suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def fetch(self, url: str, max_bytes: int) -> bytes:
        for _ in range(limits.MAX_REDIRECTS + 1):
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise _Refused(f"{url} is not an http or https address")
            safe = "%/:=&?~+!$,;'@()*[]"
            parts = parts._replace(path=quote(parts.path, safe), query=quote(parts.query, safe))
            with self._opener.open(parts.geturl()) as response:
                if response.status not in _REDIRECTS or "Location" not in response.headers:
                    return _read_body(response, max_bytes)
                # Headers are read as Latin-1, but servers write addresses in UTF-8.
                location = response.headers["Location"].encode("latin-1").decode(errors="replace")
                url = urljoin(url, location)
        raise _Refused(f"it redirects more than {limits.MAX_REDIRECTS} times")

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        target = unquote(urlsplit(request.full_url).hostname or "")
        by_proxy = request.has_proxy() or getattr(request, "_tunnel_host", None)
        connect = partial(self._connect, target if by_proxy else None)

        def make_connection(host: str, **options: Any) -> http.client.HTTPConnection:
            secure = request.type == "https"
            kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
            connection = kind(host, **options)
            connection._create_connection = connect  # type: ignore[attr-defined]
            return connection

        return self.do_open(make_connection, request)

    https_open = http_open
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def _connect(self, proxied: str | None, server: tuple[str, int], *_: Any) -> socket.socket:
        """Connect to a server, which is a proxy if there is a `proxied` host behind it."""
        host, port = server
        if proxied is None:
            addresses = self._checked_addresses(host)
        else:  # The user's own proxy. It may know names that this machine does not.
            with suppress(socket.gaierror):
                self._checked_addresses(proxied)
            addresses = [host]
        failure = OSError("it has no address")
        for left, address in zip(range(len(addresses), 0, -1), addresses, strict=True):
            try:
                wait = max(self.seconds_left() / left, 0.001)
                connection = socket.create_connection((address, port), wait)
            except OSError as error:
                failure = error
                continue
            connection.settimeout(max(self.seconds_left(), 0.001))
            self._sockets.append(connection.dup())  # TLS takes the original over
            return connection
        raise failure

    def _checked_addresses(self, host: str) -> list[str]:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = [str(entry[4][0]) for entry in found]
        if not self._allow_private and not all(map(is_public, addresses)):
            raise _Refused(f"{host} is a private address. To allow it, add --allow-private-urls")
        return addresses


def _read_body(response: http.client.HTTPResponse, max_bytes: int) -> bytes:
    if response.status != 200:
        raise _Refused(f"the server answered {response.status} {response.reason}".rstrip())
    too_large = _Refused(f"it is larger than the limit of {limits.in_megabytes(max_bytes)}")
    if (response.length or 0) > max_bytes:
        raise too_large
    body = bytearray()
    while chunk := response.read(2**16):
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    if response.length:
        raise _Refused("the connection closed before the end of the file")
    return bytes(body)
