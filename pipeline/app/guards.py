"""Who may use the server: the browser that was given the printed address, from the app's own pages."""

import secrets

from flask import Flask, Response, abort, g, redirect, request
from werkzeug import Response as AnyResponse

from ..base.messages import _

HOST = "127.0.0.1"
_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_NOT_INVITED = _("Open the address that gaintree printed when it started. It changes at each start.")


def guard(app: Flask, port: int, token: str) -> None:
    # Any other name may be one that an attacker's DNS points at this computer.
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
    # A cookie is shared by all the ports of a host, so each server has a name of its own.
    cookie = f"gaintree-{port}"

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), token.encode())

    @app.before_request
    def admit() -> AnyResponse | None:
        host, is_reading = request.headers.get("Host"), request.method in ("GET", "HEAD")
        # Browsers name the origin of every request that could change something.
        origin = request.headers.get("Origin", f"http://{host}" if is_reading else None)
        if host not in hosts or origin != f"http://{host}":
            abort(403, _NOT_INVITED)
        if is_reading and is_token(request.args.get("token")):
            # The token leaves the address, so that no screenshot or bookmark holds it.
            response = redirect("/" + request.path.lstrip("/\\"))
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            return response
        if not is_token(request.cookies.get(cookie)):
            abort(403, _NOT_INVITED)
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY.format(nonce=nonce())
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Referrer-Policy"] = "same-origin"
        # Pages hold users' rows, which must not stay in the browser of a shared computer.
        response.headers["Cache-Control"] = "no-store"
        return response


def nonce() -> str:
    """What marks the scripts of this response as the app's own."""
    return str(g.setdefault("nonce", secrets.token_urlsafe(16)))
