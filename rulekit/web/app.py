"""The routes, and a server for them on loopback."""

import socket
from collections.abc import Callable
from functools import partial

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from rulekit.errors import RulekitError
from rulekit.present.rulebook import rulebook_html
from rulekit.web import asking
from rulekit.web.assets import asset_routes, page
from rulekit.web.commands import Desk
from rulekit.web.guard import Guard
from rulekit.web.paper import PaperDesk
from rulekit.web.protocol import as_json, commands
from rulekit.web.workbench import Workbench

USUAL_PORT = 8765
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
        return as_json(desk.update(request.query_params.get("since", "")))

    def rulebook(request: Request) -> Response:
        with workbench.working():
            try:
                return HTMLResponse(rulebook_html(workbench.playing.game))
            except RulekitError as error:
                return PlainTextResponse(str(error), 404)

    def report(request: Request) -> Response:
        if not (workbench.comparison and workbench.comparison.result):
            return PlainTextResponse("No comparison has finished.", 404)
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
        Route("/rulebook", rulebook),
        Route("/report", report),
        *asset_routes(),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


def listen(port: int | None) -> socket.socket:
    """A socket on loopback. With no port given, it takes the usual one, or any if that is busy."""
    try:
        return socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise RulekitError(
            f"Cannot listen on port {port}: {error.strerror or error}. Choose another with --port."
        ) from None


def server_for(workbench: Workbench) -> uvicorn.Server:
    options = uvicorn.Config(create_app(workbench), log_level="warning", ws="none", lifespan="off", proxy_headers=False)
    options.timeout_graceful_shutdown = 2
    return uvicorn.Server(options)


def serve(workbench: Workbench, port: int | None, announce: Callable[[str], object]) -> None:
    """Serve until interrupted. `announce` is given the address as soon as it can be opened."""
    try:
        with listen(port) as listener:
            announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/")
            server_for(workbench).run([listener])
    finally:
        workbench.close()
