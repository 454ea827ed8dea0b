"""A loopback server that answers any request with `script(method, path, body)`."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def site(script):
    """The script gives a status, and bytes or JSON. Yields its `url`, `script` and `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            live.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            status, page = live.script(self.command, self.path, body)
            page = page if isinstance(page, bytes) else json.dumps(page).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        live = SimpleNamespace(url=url, script=script, requests=[])
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield live
        finally:
            server.shutdown()
