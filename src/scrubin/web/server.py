"""`scrubin.serve`: the app on a loopback port."""

import asyncio
import gc
import os
import secrets
import socket
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn

from scrubin.errors import ScrubinError, reading
from scrubin.library.folders import remember_folder
from scrubin.library.store import Library, Named
from scrubin.pack import Pack
from scrubin.web.app import create_app
from scrubin.web.guard import Guard
from scrubin.web.site import Settings

_USUAL_PORT = 8765
_MOST_CONNECTIONS = 500


def _token() -> str:
    token = os.environ.get("SCRUBIN_TOKEN") or secrets.token_urlsafe(32)
    if len(token) < 20 or not (token.isascii() and token.replace("-", "").replace("_", "").isalnum()):
        raise ScrubinError("SCRUBIN_TOKEN must be 20 or more letters, digits, hyphens or underscores")
    return token


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(ScrubinError):
            return _listen(_USUAL_PORT)
    with reading(f"port {port}"):
        listener = socket.create_server(("127.0.0.1", port or 0))
    # asyncio sets this only on sockets that it made. Without it a short reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """Listens at once. `run()` blocks until `should_exit` is set."""

    def __init__(self, settings: Settings, port: int | None) -> None:
        self.token, self.library, self.app = _token(), settings.library, create_app(settings)
        self._socket = _listen(port)
        self.origin = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.address = f"{self.origin}/?token={self.token}"
        config = uvicorn.Config(
            Guard(self.app, self.token),
            http="h11",  # It limits a request's line and headers.
            ws="none",
            lifespan="on",
            proxy_headers=False,
            limit_concurrency=_MOST_CONNECTIONS,
            access_log=False,  # It would hold the token, and searches.
            log_config=None,
        )
        super().__init__(config)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        super().run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.to_thread(self.app.state.site.close)
        # A paused video or a stalled viewer would hold its connection, and so the server, for ever.
        await asyncio.sleep(0.1)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def serve(
    library: Named = None,
    port: int | None = None,
    *,
    folder: Sequence[str | Path] = (),
    pack: Sequence[str | Path] = (),
    upload_limit: float = 50,
    device: str | None = None,
    browser: bool = False,
) -> None:
    """Serves the review app on this machine, prints its address with the access token, and blocks until Ctrl-C.

    `folder` lists folders of recordings that the page may add from, and `pack` more packs that it may use.
    `upload_limit` is in gigabytes. The default `port` is 8765, or any free one if that is taken.
    """
    if not 0 < upload_limit < 1e6:
        raise ScrubinError(f"--upload-limit is a positive number of gigabytes, not {upload_limit:g}")
    packs = [Pack.open(each) for each in pack]
    opened = Library.of(library, create=True)
    opened.sweep()
    for each in folder:
        remember_folder(opened, each)
    server = Server(Settings(opened, packs, round(upload_limit * 1e9), device), port)
    print(f"Open {server.address}", flush=True)
    if browser:
        webbrowser.open(server.address)
    gc.freeze()  # Or every few cases that are opened wait for a pass over all that was imported.
    with suppress(KeyboardInterrupt):
        server.run()
