"""What a page is made of: its template, the static files, and rulekit's sentences in the language in force."""

import json
from collections.abc import Callable, Container
from functools import cache, partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from rulekit import i18n
from rulekit.present.templating import html_environment

_STATIC = Path(__file__).parent / "static"
# Not from `mimetypes`: on Windows it reads the registry, which may call a script plain text, and then it is not run.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def page(template: str, **values: object) -> Callable[[Request], Response]:
    """The endpoint for a file of `templates/`."""
    return lambda request: HTMLResponse(html_environment("rulekit.web").get_template(template).render(values))


def asset_routes(only: Container[str] | None = None) -> list[Route]:
    return [Route("/static/catalogue.js", _catalogue), Route("/static/{name:path}", partial(_static_file, only))]


def _static_file(only: Container[str] | None, request: Request) -> Response:
    name = request.path_params["name"]
    files = {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES}
    if (path := files.get(name)) and (only is None or name in only):
        return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])
    return PlainTextResponse("Not Found", 404)


def _catalogue(request: Request) -> Response:
    return Response(_catalogue_module(i18n.language()), media_type=_MEDIA_TYPES[".js"])


@cache
def _catalogue_module(code: str) -> str:
    """What `words.js` imports: the forms of each sentence, and which of them goes with a count."""
    forms = {}
    plural = "n != 1"
    for path in sorted(i18n.LOCALE.glob(f"{code}/*.po")):
        from babel.messages.pofile import read_po  # as in `i18n`

        with path.open("rb") as file:
            messages = read_po(file, locale=code)
        plural = messages.plural_expr  # an expression of C, which JavaScript reads alike
        for message in messages:
            if message.id and message.string and not message.fuzzy:
                english = message.id if isinstance(message.id, str) else message.id[0]
                key = f"{message.context}\x04{english}" if message.context else english
                forms[key] = [message.string] if isinstance(message.string, str) else list(message.string)
    return (
        f"export const forms = new Map({json.dumps(list(forms.items()))});\n"
        f"export const plural = (n) => Number({plural});\n"
    )
