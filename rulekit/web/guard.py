"""Only the workbench's own page may talk to it."""

from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Any web page can send requests to loopback, and by rebinding its own name it can read the answers too."""

    def __init__(self, app: ASGIApp, names: Sequence[str] = _NAMES, pages: str | None = None) -> None:
        """It answers to these host `names`. Other sites may link to `/`, and to any path that begins with `pages`."""
        self.app = app
        self.names = names
        self.pages = pages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = _objection(scope, self.names, self.pages) if scope["type"] == "http" else None
        answer = PlainTextResponse(objection, 403) if objection else self.app
        await answer(scope, receive, send_with_headers)


def _objection(scope: Scope, names: Sequence[str], pages: str | None) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    if host not in names and not (name in names and port.isdigit()):
        return f"The workbench answers only as {' or '.join(names[:2])}."
    is_page = scope["path"] == "/" or (pages is not None and scope["path"].startswith(pages))
    is_link = scope["method"] == "GET" and is_page and headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link
    if is_foreign or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return "The workbench answers only its own page."
    if scope["method"] == "POST" and headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        return "Commands are sent as application/json."
    return None
