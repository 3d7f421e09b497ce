"""The page on which rules are written. These routes read and write the folder, so they are for the host alone."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from rulekit import limits
from rulekit.i18n import _
from rulekit.web.assets import page
from rulekit.web.authoring.desk import WritingDesk
from rulekit.web.protocol import commands
from rulekit.web.workbench import Workbench

_LONGEST_COMMAND = 4 * limits.FILE_BYTES  # JSON spells some characters out


def routes(workbench: Workbench, report_policy: str) -> list[Route]:
    desk = WritingDesk(workbench)

    def report(request: Request) -> Response:
        html = desk.report()
        if html is None:
            return PlainTextResponse(_("No report is ready."), 404)
        return HTMLResponse(html, headers={"content-security-policy": report_policy})

    return [
        Route("/write", page("write.html")),
        Route("/write/report", report),
        Route("/api/write/{name}", commands(desk.run, _LONGEST_COMMAND), methods=["POST"]),
    ]
