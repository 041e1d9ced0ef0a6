"""The table in a browser: one page, and one address that takes its messages."""

import json
import secrets
import socket
import threading
import webbrowser
from typing import Any
from urllib.parse import urljoin

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, NotFound
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from redpoint_env.util.checks import whole_number
from redpoint_env.util.text import printable
from redpoint_training.table.host import Host
from redpoint_training.table.messages import LARGEST_MESSAGE
from redpoint_training.table.page import page
from redpoint_training.table.room import Room
from redpoint_training.table.words import language_of, terminal_words

LOOPBACK, PORT = "127.0.0.1", 8052
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _Handler(WSGIRequestHandler):
    timeout = 60  # A connection that falls silent is let go.

    def log(self, *_: Any) -> None:
        """The terminal is for the address."""


def listen(
    table: Host, host: str, port: int, lang: str | None, ticket: str | None = None
) -> tuple[BaseWSGIServer, str]:
    """A server that answers once `serve_forever` is called, and its address, secret included.

    The first request for the path `ticket` is sent on to that address.
    """
    html = page({"lang": language_of(lang), "id": secrets.token_hex(4)})
    secret, tickets = table.room.store.secret(), {ticket: True}

    @Request.application
    def application(request: Request) -> Response:
        if tickets.pop(request.path, False):
            return Response(status=303, headers=_HEADERS | {"Location": f"/?token={secret}"})
        if not secrets.compare_digest(request.args.get("token", "").encode(), secret.encode()):
            raise Forbidden("Open the whole address that redpoint printed, with its token.")
        if (request.method, request.path) in (("GET", "/"), ("HEAD", "/")):
            return Response(html, mimetype="text/html", headers=_HEADERS)
        if (request.method, request.path) != ("POST", "/table"):
            raise NotFound
        request.max_content_length = LARGEST_MESSAGE
        reply = json.dumps(table.answer(request.get_data()), allow_nan=False)
        return Response(reply, mimetype="application/json", headers=_HEADERS)

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, whole_number("port", port, 0, 65535)), family=family)
    except OSError as error:
        advice = "choose another --port, or 0 for any free one"
        raise OSError(f"cannot listen on {host}, port {port} ({error}); {advice}") from None
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    with listener:
        options: dict[str, Any] = {"request_handler": _Handler, "fd": listener.fileno()}
        server = make_server(host, port, application, threaded=True, **options)
        return server, f"http://{name}:{listener.getsockname()[1]}/?token={secret}"


def serve(
    *, host: str = LOOPBACK, port: int = PORT, lang: str | None = None, **options: Any
) -> None:
    """Print the table's address, open it, and answer until Ctrl-C. `options` are `Room`'s."""
    say, room = terminal_words(lang), Room(**options)
    ticket = f"/{secrets.token_hex(16)}"  # Other users can read the browser's command line.
    server, address = listen(Host(room), host, port, lang, ticket)
    kept = [say("keptIn", printable(room.store.path))] if room.store.path else []
    print(say("servedAt", address), *kept, say("toStop"), sep="\n", flush=True)
    threading.Thread(target=webbrowser.open, args=(urljoin(address, ticket),), daemon=True).start()
    server.serve_forever()
    room.store.catch_up()
    if unkept := room.store.unkept:
        print(say("notKeptAtAll", unkept.deals, unkept.file, say(unkept.cause, unkept.detail)))
