"""What the server tells the browser with each page: who it is, and that it may load nothing from elsewhere."""

import re
import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treegrowth.ui.streamlit_internals import plotly_scripts

COOKIE = "treegrowth_learner"
_COOKIE_SECONDS = 400 * 24 * 3600
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
_MOST_KEYS_WAITING = 100
_keys_waiting: dict[str, str] = {}
"""By token: the key that was in a browser's address, until its page is drawn."""


def take_key(token: str) -> str | None:
    """The key that this browser has just arrived with, if any. It is given only once."""
    return _keys_waiting.pop(token, None)


def _without_key(request: HTTPConnection, token: str) -> RedirectResponse:
    """After a redirect the address with the key is not among those that Back returns to."""
    _keys_waiting[token] = request.query_params["key"]
    for oldest in list(_keys_waiting)[:-_MOST_KEYS_WAITING]:
        take_key(oldest)
    page, query = quote(request.url.path.rpartition("/")[2]), request.url.remove_query_params("key").query
    return RedirectResponse(f"./{page}?{query}".removesuffix("?"), 303)


def token_or_new(cookie: object) -> str:
    """The token in a cookie, or a new one if it holds none."""
    return cookie if isinstance(cookie, str) and re.fullmatch(r"[0-9a-f]{32}", cookie) else secrets.token_hex(16)


class BrowserHeaders:
    """Middleware that sets the cookie and the content policy, and takes the instructor's key out of the address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Handle one request."""
        # A page that the browser has cached is answered with 304, and needs its cookie all the same.
        if scope["type"] != "http" or "text/html" not in (request := HTTPConnection(scope)).headers.get("accept", ""):
            return await self.app(scope, receive, send)
        token = token_or_new(request.cookies.get(COOKIE))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                secure = "; Secure" if scope["scheme"] == "https" else ""
                cookie = f"{COOKIE}={token}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
                headers.append("Set-Cookie", cookie)
                headers["Content-Security-Policy"] = _POLICY
                for script in plotly_scripts():
                    headers.append("Link", f"<{script}>; rel=modulepreload; fetchpriority=low")
            await send(message)

        answer = _without_key(request, token) if "key" in request.query_params else self.app
        await answer(scope, receive, send_with_headers)
