"""The host's routes, which are on loopback only, and the servers."""

import errno
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.present.rulebook import rulebook_html
from rulekit.web import asking, authoring
from rulekit.web.assets import asset_routes, page
from rulekit.web.commands import Desk
from rulekit.web.guard import Guard
from rulekit.web.guest_app import create_guest_app
from rulekit.web.paper import PaperDesk
from rulekit.web.protocol import as_json, commands
from rulekit.web.workbench import Workbench

USUAL_PORT = 8765
USUAL_GUEST_PORT = 8766
_MOST_CONNECTIONS = 200  # of guests. A browser opens six
_LONGEST_HEADERS = 16_384
_LOOPBACK = "127.0.0.1"
# The report has a script of its own, which the sandbox keeps away from the workbench.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)


def create_app(workbench: Workbench) -> Starlette:
    desk = Desk(workbench)
    paper = PaperDesk(workbench)

    def state(request: Request) -> Response:
        return as_json(desk.update(request.query_params.get("since", ""), narrow="narrow" in request.query_params))

    def rulebook(request: Request) -> Response:
        with workbench.working():
            try:
                return HTMLResponse(rulebook_html(workbench.playing.game))
            except RulekitError as error:
                return PlainTextResponse(str(error), 404)

    def report(request: Request) -> Response:
        if not (workbench.comparison and workbench.comparison.result):
            return PlainTextResponse(_("No comparison has finished."), 404)
        from rulekit.present.report import report_page  # it needs NumPy, which the first page does not

        with workbench.working():
            page = report_page(workbench.comparison.result)
        return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})

    routes = [
        Route("/", page("index.html")),
        Route("/api/state", state),
        Route("/api/{name}", commands(desk.run), methods=["POST"]),
        Route("/paper", page("paper.html")),
        Route("/api/paper/{name}", commands(paper.run), methods=["POST"]),
        Route("/ask", page("ask.html")),
        Route("/api/ask/{name}", commands(partial(asking.run, workbench)), methods=["POST"]),
        *authoring.routes(workbench, _REPORT_POLICY),
        Route("/rulebook", rulebook),
        Route("/report", report),
        *asset_routes(),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


def listen(port: int | None, address: str = _LOOPBACK, *, for_guests: bool = False) -> socket.socket:
    """With no port given, it takes the usual one, or any if that is busy."""
    usual, option = (USUAL_GUEST_PORT, "--guest-port") if for_guests else (USUAL_PORT, "--port")
    try:
        return socket.create_server((address, usual if port is None else port))
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise RulekitError(f"{address} is not an address of this machine.") from None
        if port is None:
            return listen(0, address, for_guests=for_guests)
        reason = error.strerror or error
        raise RulekitError(f"Cannot listen on port {port}: {reason}. Choose another with {option}.") from None


def origin_of(listener: socket.socket) -> str:
    return "http://{}:{}".format(*listener.getsockname())


def server_for(workbench: Workbench) -> uvicorn.Server:
    return uvicorn.Server(_options(create_app(workbench)))


def _options(app: Starlette) -> uvicorn.Config:
    options = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", proxy_headers=False)
    options.timeout_graceful_shutdown = 2
    return options


@contextmanager
def receiving_guests(workbench: Workbench, listener: socket.socket) -> Iterator[None]:
    """Meanwhile their server runs, on a thread of its own, so that no crowd there can shut the host out."""
    assert workbench.invitations
    options = _options(create_guest_app(workbench, workbench.invitations))
    options.limit_concurrency = _MOST_CONNECTIONS
    options.http = "h11"
    options.h11_max_incomplete_event_size = _LONGEST_HEADERS
    server = uvicorn.Server(options)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)


def serve(
    workbench: Workbench, port: int | None, announce: Callable[[str], object], guests: socket.socket | None = None
) -> None:
    """Serve until interrupted. `announce` is given the address as soon as it can be opened."""
    try:
        with listen(port) as listener, receiving_guests(workbench, guests) if guests else nullcontext():
            announce(f"{origin_of(listener)}/")
            server_for(workbench).run([listener])
    finally:
        workbench.close()
