"""The table in a browser: one page, and one address that takes its messages."""

import contextlib
import ipaddress
import json
import socket
import threading
import webbrowser
from typing import Any
from urllib.parse import urlsplit

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, NotFound, UnsupportedMediaType
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from redpoint_env.records import Record, RecordWriter
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath
from redpoint_training.table.host import Host
from redpoint_training.table.messages import LARGEST_MESSAGE
from redpoint_training.table.page import page
from redpoint_training.table.terminal.phrases import language_of

LOOPBACK, PORT = "127.0.0.1", 8052
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _Handler(WSGIRequestHandler):
    timeout = 60  # A connection that falls silent is let go.

    def log(self, *_: Any) -> None:
        """The terminal is for the address, and for a bot's errors."""


def _is_ours(request: Request, listening_on: str) -> bool:
    """Another site can send its own Origin here, or point its own name at this machine."""
    host = request.headers.get("Host", "")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return False
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if name in ("localhost", listening_on.lower()):
            return True
        return ipaddress.ip_address(name).is_loopback or listening_on in ("0.0.0.0", "::")
    except ValueError:
        return False


def listen(table: Host, host: str, port: int, lang: str | None) -> BaseWSGIServer:
    """A server that has its port, and answers once `serve_forever` is called."""
    html = page({"lang": language_of(lang)})

    @Request.application
    def application(request: Request) -> Response:
        if not _is_ours(request, host):
            raise Forbidden("This table answers only its own page.")
        if (request.method, request.path) in (("GET", "/"), ("HEAD", "/")):
            return Response(html, mimetype="text/html", headers=_HEADERS)
        if (request.method, request.path) != ("POST", "/table"):
            raise NotFound
        if request.mimetype != "application/json":
            raise UnsupportedMediaType
        request.max_content_length = LARGEST_MESSAGE
        reply = json.dumps(table.answer(request.get_data()), allow_nan=False)
        return Response(reply, mimetype="application/json", headers=_HEADERS)

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, whole_number("port", port, 0, 65535)), family=family)
    except OSError as error:
        advice = "choose another --port, or 0 for any free one"
        raise OSError(f"cannot listen on {host}, port {port} ({error}); {advice}") from None
    with listener:
        options: dict[str, Any] = {"request_handler": _Handler, "fd": listener.fileno()}
        return make_server(host, port, application, threaded=True, **options)


def serve(
    *,
    host: str = LOOPBACK,
    port: int = PORT,
    lang: str | None = None,
    record: StrPath | None = None,
    **options: Any,
) -> list[Record]:
    """Print the table's address, open it, and answer until Ctrl-C. `options` are `Host`'s."""
    table = Host(**options)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(listen(table, host, port, lang))
        if record is not None:
            table.keep = stack.enter_context(RecordWriter(record)).write
        name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = f"http://{name}:{server.socket.getsockname()[1]}/"
        print(f"The table is at {address}\nPress Ctrl-C to stop.", flush=True)
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()
    return table.finished
