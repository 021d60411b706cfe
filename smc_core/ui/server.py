"""What the web server does beyond Streamlit's own. `app.py` hands it to `st.App`."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

_MONTH = 30 * 24 * 3600


async def _let_plotly_be_cached(request: Request, respond: RequestResponseEndpoint) -> Response:
    """Streamlit gives it no lifetime, so every new tab would fetch and compile its 5 MB again."""
    response = await respond(request)
    if request.url.path.endswith("/plotly.min.js") and response.status_code == 200:
        response.headers["Cache-Control"] = f"public, max-age={_MONTH}"
    return response


@asynccontextmanager
async def _open_a_tab(_: Any) -> AsyncIterator[None]:
    """Streamlit does this for a plain script, but not for an `st.App`."""
    if not st.get_option("server.headless"):
        port, base = st.get_option("server.port"), st.get_option("server.baseUrlPath").strip("/")
        Thread(
            target=webbrowser.open, args=[f"http://localhost:{port}/{base}"], daemon=True
        ).start()
    yield


OPTIONS: dict[str, Any] = {
    "middleware": [Middleware(BaseHTTPMiddleware, dispatch=_let_plotly_be_cached)],
    "lifespan": _open_a_tab,
}
