"""Commands come as JSON, and are answered with JSON."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable
from functools import partial
from types import UnionType
from typing import Any, get_args, get_origin

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

Json = dict[str, Any]
_LONGEST_COMMAND = 100_000
_SLOWEST_SECONDS = 10


class BadRequest(Exception):
    """No page of ours would send this."""


def as_json(content: object, status: int = 200) -> Response:
    """In ASCII, since a file's name may not be valid Unicode."""
    return Response(json.dumps(content), status, media_type=JSONResponse.media_type)


def commands(
    run: Callable[[str, object], Json], longest: int = _LONGEST_COMMAND
) -> Callable[[Request], Awaitable[Response]]:
    """The endpoint for a route with a `{name}`. `run` is given that name and the body, on a thread of its own."""

    async def endpoint(request: Request) -> Response:
        body = b""
        try:
            async with asyncio.timeout(_SLOWEST_SECONDS):
                async for chunk in request.stream():
                    if len(body := body + chunk) > longest:
                        return as_json({"error": "The command is too long."}, 413)
        except (TimeoutError, ClientDisconnect):
            return as_json({"error": "The command did not arrive."}, 408)
        try:
            details = json.loads(body)
        except (ValueError, RecursionError):
            return as_json({"error": "The command is not JSON."}, 400)
        try:
            return as_json(await run_in_threadpool(run, request.path_params["name"], details))
        except BadRequest as error:
            return as_json({"error": str(error)}, 400)

    return endpoint


def command_of(commands: object, name: str, details: object) -> Callable[[], Json | None]:
    """A public method, ready to be called with the arguments that came with a request."""
    command = getattr(commands, name) if name in vars(type(commands)) and name[0] != "_" else None
    if command is None or not isinstance(details, dict) or not _fits(command, details):
        raise BadRequest(f"There is no command `{name[:40]}` with those arguments.")
    return partial(command, **details)


def _fits(command: Callable[..., Any], details: Json) -> bool:
    def is_a(value: object, kind: Any) -> bool:
        if isinstance(value, list | dict):
            items = value.values() if isinstance(value, dict) else value
            return get_origin(kind) is type(value) and all(isinstance(item, str) for item in items)
        return type(value) in (get_args(kind) if get_origin(kind) is UnionType else (kind,))

    wanted = inspect.signature(command).parameters
    return wanted.keys() == details.keys() and all(is_a(details[name], wanted[name].annotation) for name in wanted)
