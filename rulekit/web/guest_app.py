"""The routes that the local network can reach. This is an app of its own, so none of the host's is among them."""

from collections.abc import Awaitable, Callable
from functools import partial

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rulekit.i18n import _
from rulekit.web.assets import asset_routes, page
from rulekit.web.guard import Guard
from rulekit.web.guest_desk import GuestDesk
from rulekit.web.invitations import Invitations
from rulekit.web.protocol import Json, as_json, commands
from rulekit.web.rates import Allowance
from rulekit.web.workbench import Workbench

LONGEST_COMMAND = 4096
REQUESTS = (30, 150)  # from one address: each second, and at once
COMMANDS = (8, 40)  # for one seat, from anywhere
_FILES = ("workbench.css", "guest.js", "dom.js", "hands.js", "link.js", "log.js", "table.js", "words.js")

_Endpoint = Callable[[Request], Awaitable[Response]]


def create_guest_app(workbench: Workbench, invitations: Invitations) -> Starlette:
    desks: dict[int, GuestDesk] = {}
    allowance = Allowance(*COMMANDS)

    def at_desk(token: str, job: Callable[[GuestDesk], Json]) -> Json:
        with workbench.working():
            # The host may have withdrawn the link while this request waited.
            if (seat := invitations.seat_of(token)) is None:
                return {"error": _no_such_link()}
            if invitations.hear_from(seat):
                workbench.changed()
            return job(desks.setdefault(seat, GuestDesk(workbench, invitations, seat)))

    def invited(endpoint: _Endpoint) -> _Endpoint:
        async def checked(request: Request) -> Response:
            if invitations.seat_of(request.path_params["token"]) is not None:
                return await endpoint(request)
            is_api = "/api/" in request.url.path
            return as_json({"error": _no_such_link()}, 403) if is_api else PlainTextResponse(_no_such_link(), 403)

        return checked

    async def front(request: Request) -> Response:
        return page("guest.html")(request)

    async def state(request: Request) -> Response:
        query = request.query_params
        update = partial(GuestDesk.update, since=query.get("since", ""), narrow="narrow" in query)
        return as_json(await run_in_threadpool(at_desk, request.path_params["token"], update))

    async def command(request: Request) -> Response:
        token = request.path_params["token"]
        if not allowance.allows(token):
            return _too_many()
        endpoint = commands(lambda name, details: at_desk(token, lambda desk: desk.run(name, details)), LONGEST_COMMAND)
        return await endpoint(request)

    routes = [
        Route("/seat/{token}/", invited(front)),
        Route("/seat/{token}/api/state", invited(state)),
        Route("/seat/{token}/api/{name}", invited(command), methods=["POST"]),
        *asset_routes(only=_FILES),
    ]
    name = invitations.origin.removeprefix("http://").rpartition(":")[0]
    return Starlette(routes=routes, middleware=[Middleware(Guard, names=[name], pages="/seat/"), Middleware(_Limited)])


class _Limited:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.allowance = Allowance(*REQUESTS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        address = (scope.get("client") or [""])[0]
        answer = self.app if self.allowance.allows(address) else _too_many()
        await answer(scope, receive, send)


def _no_such_link() -> str:
    return _("This link is not valid. Ask the host for a new one.")


def _too_many() -> Response:
    response = as_json({"error": _("Too many requests. Wait a moment.")}, 429)
    response.headers["retry-after"] = "1"
    return response
