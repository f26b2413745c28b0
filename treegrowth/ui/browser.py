"""What the server tells the browser with each page: who it is, and that it may load nothing from elsewhere."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "treegrowth_learner"
_COOKIE_SECONDS = 400 * 24 * 3600
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


def token_or_new(cookie: object) -> str:
    return cookie if isinstance(cookie, str) and re.fullmatch(r"[0-9a-f]{32}", cookie) else secrets.token_hex(16)


class BrowserHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A page that the browser has cached is answered with 304, and needs its cookie all the same.
                if "text/html" in HTTPConnection(scope).headers.get("accept", ""):
                    token = token_or_new(HTTPConnection(scope).cookies.get(COOKIE))
                    secure = "; Secure" if scope["scheme"] == "https" else ""
                    cookie = f"{COOKIE}={token}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
                    headers.append("Set-Cookie", cookie)
                    headers["Content-Security-Policy"] = _POLICY
            await send(message)

        await self.app(scope, receive, send_with_headers)
