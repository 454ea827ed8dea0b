"""What the adapters on official SDKs share: one HTTP client that keeps our rules for them."""

import re
from abc import abstractmethod
from typing import Any, Generic, TypeVar

import httpx2

from weaklink.models.base import Accepts, Fault
from weaklink.models.endpoints import Endpoint
from weaklink.models.proxies import proxy_for
from weaklink.models.remote import RemoteAdapter, Response, read_limited, well_formed
from weaklink.records import Json

# Given no key, an SDK looks for one itself. It gets this, and the client puts in the real one.
PLACEHOLDER_KEY = "set-by-the-client"

_KEY_HEADERS = re.compile(r"authorization|(x-|x-goog-)?api-key")
# SDKs add headers from the environment too: accounts, and gateways' credentials.
_PLAIN_HEADERS = re.compile(
    r"host|accept.*|content-.*|connection|user-agent|anthropic-version|x-stainless-.*"
)

Sdk = TypeVar("Sdk")


class _ErrorStatus(Exception):
    """Carries an error response past the SDK, so that all providers' are read in one place."""

    def __init__(self, response: Response) -> None:
        self.response = response


class _Client(httpx2.AsyncClient):
    """Sends the endpoint's credentials and no others, follows no redirect, and limits replies."""

    def __init__(self, endpoint: Endpoint) -> None:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        transport = httpx2.AsyncHTTPTransport(limits=limits, proxy=proxy_for(endpoint.url))
        super().__init__(transport=transport)
        self._endpoint = endpoint

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        for name in list(request.headers):
            allowed = self._endpoint.trusted or _PLAIN_HEADERS.fullmatch(name)
            if _KEY_HEADERS.fullmatch(name) or not allowed:
                del request.headers[name]
        request.headers.update(self._endpoint.headers)
        if self._endpoint.query:
            request.url = request.url.copy_merge_params(self._endpoint.query)
        # How long a reply may take is the engine's to say.
        request.extensions["timeout"] = httpx2.Timeout(None, connect=30).as_dict()
        response = await super().send(request, stream=True, follow_redirects=False)
        try:
            content = await read_limited(response.aiter_bytes())
        finally:
            await response.aclose()
        if not response.is_success:
            raise _ErrorStatus(Response(response.status_code, response.headers, content))
        headers = response.headers.copy()
        headers.pop("content-encoding", None)  # already undone
        return httpx2.Response(
            response.status_code, headers=headers, content=content, request=request
        )


class SdkAdapter(RemoteAdapter, Generic[Sdk]):
    """The SDK, with its retries off, supplies routes and versions. Bodies stay plain JSON, so that
    what a provider wants echoed, and parameters newer than the SDK, pass unchanged."""

    def __init__(self, endpoint: Endpoint, name: str, accepts: Accepts) -> None:
        super().__init__(endpoint, name, accepts)
        self._open: tuple[_Client, Sdk] | None = None

    @abstractmethod
    def open_sdk(self, client: httpx2.AsyncClient) -> Sdk:
        """Import the SDK, set it up on this client, and return the part that `call` uses."""

    @abstractmethod
    async def call(self, sdk: Sdk, body: Json) -> Response:
        """Send the body through the SDK."""

    def check_ready(self) -> None:
        super().check_ready()
        self._sdk()  # importing it takes seconds, which should not count against a time-out

    def _sdk(self) -> Sdk:
        if self._open is None:
            client = _Client(self.endpoint)
            self._open = client, self.open_sdk(client)
        return self._open[1]

    async def send(self, body: Json) -> Response:
        try:
            return await self.call(self._sdk(), well_formed(body))
        except Exception as error:
            cause = _from_client(error)
            if cause is None:
                raise
        if isinstance(cause, _ErrorStatus):
            return cause.response
        if isinstance(cause, Fault):
            raise cause from None
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            raise self.no_connection(str(cause) or type(cause).__name__)
        raise self.broken_connection(cause)

    async def close(self) -> None:
        if self._open is not None:
            (client, _), self._open = self._open, None
            await client.aclose()


def _from_client(error: BaseException | None) -> BaseException | None:
    """What the client raised, which SDKs wrap in errors of their own."""
    while error and not isinstance(error, _ErrorStatus | Fault | httpx2.RequestError):
        error = error.__cause__
    return error
