"""The table in a browser: a web server with one page, and one path that takes its messages.

Every request must carry a secret, which is the `token` in the address that is printed.
"""

import json
import secrets
import socket
import threading
import webbrowser
from urllib.parse import urljoin

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, NotFound
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from redpoint_env.util.checks import whole_number
from redpoint_env.util.text import printable
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.sittings.store import Store, data_folder
from redpoint_training.table.web.backend import Backend
from redpoint_training.table.web.bundle import bundled_page
from redpoint_training.table.web.messages import LARGEST_MESSAGE
from redpoint_training.table.words import language_of, terminal_phrases

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8052
_HIGHEST_PORT = 65535
_EVERY_INTERFACE = ("0.0.0.0", "::")
_SECRET_BYTES = 24
_OWNER_ONLY = 0o600
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def serve(
    manager: SittingManager,
    *,
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    lang: str | None = None,
) -> None:
    """Print the table's address, open it in a browser, and answer until Ctrl-C."""
    phrase = terminal_phrases(lang)
    store = manager.store
    # Other users can read the browser's command line, so the secret must not be on it.
    one_time_path = f"/{secrets.token_hex(16)}"
    server, address = listen(Backend(manager), host, port, lang, one_time_path)

    lines = [phrase("servedAt", address)]
    if store.path:
        lines.append(phrase("keptIn", printable(store.path)))
    lines.append(phrase("toStop"))
    print("\n".join(lines), flush=True)
    # On a thread, because opening some browsers does not return until they close.
    one_time_address = urljoin(address, one_time_path)
    threading.Thread(target=webbrowser.open, args=(one_time_address,), daemon=True).start()
    server.serve_forever()

    store.flush()
    if store.unkept:
        cause = phrase(store.unkept.cause, store.unkept.detail)
        print(phrase("notKeptAtAll", store.unkept.deals, store.unkept.file, cause))


def listen(
    backend: Backend, host: str, port: int, lang: str | None, one_time_path: str | None = None
) -> tuple[BaseWSGIServer, str]:
    """A server that answers once `serve_forever` is called, and its address, secret included.

    The first request for `one_time_path` needs no secret, and is sent on to that address.
    """
    boot = {"lang": language_of(lang), "id": secrets.token_hex(4)}
    html = bundled_page(boot, has_server=True)
    secret = secret_for(backend.manager.store)
    site = _Site(backend, html, secret, one_time_path)
    with _listening_socket(host, port) as listener:
        server = make_server(
            host,
            port,
            Request.application(site.respond),
            threaded=True,
            request_handler=_QuietHandler,
            fd=listener.fileno(),  # The server takes a copy of it.
        )
        actual_port = listener.getsockname()[1]  # Port 0 has become a free one.
    return server, f"http://{_host_in_address(host)}:{actual_port}/?token={secret}"


def secret_for(store: Store) -> str:
    """The secret of a table's address.

    It lasts from one start to the next, so that an open page can carry on. But a table that keeps
    no deals keeps no secret either.
    """
    new_secret = secrets.token_hex(_SECRET_BYTES)
    if store.path is None:
        return new_secret
    file = data_folder() / "secret"
    file.touch(_OWNER_ONLY)
    if len(file.read_text().strip()) < len(new_secret):  # It is new, or it was cut short.
        file.write_text(new_secret)
    return file.read_text().strip()


class _Site:
    """What the server does with each request."""

    def __init__(self, backend: Backend, html: str, secret: str, one_time_path: str | None) -> None:
        self._backend = backend
        self._html = html
        self._secret = secret
        self._one_time_path = one_time_path
        self._lock = threading.Lock()

    def respond(self, request: Request) -> Response:
        if self._use_one_time_path(request.path):
            return Response(status=303, headers=_HEADERS | {"Location": f"/?token={self._secret}"})
        token = request.args.get("token", "")
        if not secrets.compare_digest(token.encode(), self._secret.encode()):
            raise Forbidden("Open the whole address that redpoint printed, with its token.")
        if request.path == "/" and request.method in ("GET", "HEAD"):
            return Response(self._html, mimetype="text/html", headers=_HEADERS)
        if request.path == "/table" and request.method == "POST":
            request.max_content_length = LARGEST_MESSAGE
            reply = json.dumps(self._backend.answer(request.get_data()), allow_nan=False)
            return Response(reply, mimetype="application/json", headers=_HEADERS)
        raise NotFound

    def _use_one_time_path(self, path: str) -> bool:
        """Whether this is the one-time path. If so, it is used up."""
        with self._lock:  # Each request has a thread of its own.
            if path != self._one_time_path:
                return False
            self._one_time_path = None
            return True


class _QuietHandler(WSGIRequestHandler):
    timeout = 60  # Seconds until a connection that has fallen silent is let go.

    def log(self, *_: object) -> None:
        """Print nothing, so that the address stays in sight in the terminal."""


def _listening_socket(host: str, port: int) -> socket.socket:
    """Open the socket here: if Werkzeug opens it and fails, it ends the whole program."""
    port = whole_number("port", port, 0, _HIGHEST_PORT)
    family = socket.AF_INET6 if _is_ipv6(host) else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        advice = "choose another --port, or 0 for any free one"
        raise OSError(f"cannot listen on {host}, port {port} ({error}); {advice}") from None


def _host_in_address(host: str) -> str:
    if host in _EVERY_INTERFACE:
        return "localhost"
    if _is_ipv6(host):
        return f"[{host}]"
    return host


def _is_ipv6(host: str) -> bool:
    return ":" in host
