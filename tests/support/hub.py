"""A stand-in for huggingface.co, which the real client talks to."""

import shutil
import threading
from contextlib import contextmanager
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        self.server.asked.append((repository, name))
        commit, folder = self.server.repositories.get(repository, (None, None))
        if not commit:
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        if revision not in ("main", commit):
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        if name in self.server.refused:
            return self.answer(self.server.refused[name], {})
        if not (folder / name).is_file():
            return self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        size, tag = (folder / name).stat().st_size, sha1(f"{commit}/{name}".encode()).hexdigest()
        self.answer(200, {"X-Repo-Commit": commit, "ETag": tag, "Content-Length": size})
        return folder / name

    def do_GET(self):
        with self.do_HEAD().open("rb") as file:
            shutil.copyfileobj(file, self.wfile)

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cache, self.repositories, self.asked, self.refused = cache, {}, [], {}

    def publish(self, repository, folder, commit="a" * 40):
        self.repositories[repository] = commit, folder

    def go_down(self):
        self.shutdown()
        self.server_close()


@contextmanager
def serving(cache, monkeypatch):
    hub = Hub(cache)
    address = f"http://127.0.0.1:{hub.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield hub
    finally:
        hub.go_down()
